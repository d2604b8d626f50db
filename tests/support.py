"""Games and helpers that several test files use."""

import json
import random
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from typer.testing import CliRunner

import plywise as pw
from plywise.cli.main import app

TESTS = Path(__file__).parent
ROOT = TESTS.parent
DATA = ROOT.parent / "shared" / "data"
PLAIN = {"table": False, "ordering": False, "quiescence": False, "deepening": False}


def run(*arguments, typed=None):
    return CliRunner().invoke(app, list(map(str, arguments)), input=typed, catch_exceptions=False)


def is_running(pid):
    """A process that has been killed may take a moment to go."""
    with suppress(psutil.NoSuchProcess):
        for _ in range(200):
            if psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE:
                break
            time.sleep(0.01)
        else:
            return True
    return False


def data_file(name):
    if not (DATA / name).exists():
        pytest.skip(f"The reference data is not at {DATA}.")
    return DATA / name


def samples(folder):
    return json.loads((TESTS / folder / "expected.json").read_text())


def sample(name):
    folder = "first_try" if name in samples("first_try") else "second_try"
    return pw.load(f"{TESTS / folder / name}.py:{samples(folder)[name]['class']}")


def with_recipe(trained, **recipe):
    stored = trained.weights.stored
    details = stored.details | {"recipe": {"judge": "network"} | recipe}
    return type(trained.weights)(type(stored)(stored.kind, 1, stored.game, details, stored.arrays))


def wander(game, plies, seed):
    """The position after some seeded random moves, stopping short of the end."""
    rng = random.Random(seed)
    for _ in range(plies):
        following = game.after(rng.choice(pw.legal_moves(game)))
        if pw.outcome(following) is not None:
            break
        game = following
    return game


class Graph(pw.Game):
    """A game given as tables. Many games can share them, and so one compilation, by their roots."""

    def __init__(self, children, movers, payoffs, estimates, node=0, players=2):
        self.children, self.movers, self.payoffs, self.estimates = (
            children,
            movers,
            payoffs,
            estimates,
        )
        self.node, self.players = node, players

    def to_move(self):
        return self.movers[self.node]

    def legal_moves(self):
        return range(len(self.children[self.node]))

    def play(self, move):
        self.node = self.children[self.node][move]

    def utility(self, player):
        return self.payoffs[self.node][player]

    def evaluate(self, player):
        return self.estimates[self.node][player]

    def __deepcopy__(self, memo):
        return self.at(self.node)

    def at(self, node):
        return type(self)(
            self.children, self.movers, self.payoffs, self.estimates, node, self.players
        )


def random_graph(seed, payoff, players=2, chance=0.0, size=90):
    """No cycles, but transpositions, extra turns, and endings at every depth."""
    rng = random.Random(seed)
    children, movers, payoffs, estimates = [], [], [], []
    for node in range(size):
        later = range(node + 5, min(node + 22, size))
        ends = node > 12 and rng.random() < 0.15
        children.append([] if ends else rng.sample(later, min(len(later), rng.randint(1, 3))))
        movers.append(pw.CHANCE if rng.random() < chance else rng.randrange(players))
        payoffs.append(payoff(rng))
        estimates.append(
            tuple(rng.choice([-1e9, -3.5, 0.0, 0.25, 2.0, 1e9]) for _ in range(players))
        )
    children[0] = list(range(1, 13))  # So that a profile from the root sees every test's start.
    return Graph(children, movers, payoffs, estimates, players=players)


class Subtraction(pw.Game):
    def __init__(self, stones=21):
        self.stones = stones
        self.turn = 0

    def to_move(self):
        return self.turn

    def legal_moves(self):
        return [n for n in (1, 2, 3) if n <= self.stones]

    def play(self, move):
        self.stones -= move
        self.turn = 1 - self.turn

    def utility(self, player):
        return -1 if player == self.turn else 1


class RarelyBuggy(Subtraction):
    """It raises after nine 3s in a row, which no profiled game has."""

    def __init__(self, stones):
        super().__init__(stones)
        self.run = 0

    def play(self, move):
        self.run = self.run + 1 if move == 3 else 0
        self.stones -= move + [0][self.run == 9]
        self.turn = 1 - self.turn


class Ring(pw.Game):
    """Each player may step round a ring, or resign."""

    def __init__(self, size=3):
        self.size, self.place, self.turn, self.resigned = size, 0, 0, False

    def to_move(self):
        return self.turn

    def legal_moves(self):
        return [] if self.resigned else ["resign", "step"]

    def play(self, move):
        self.resigned = move == "resign"
        self.place, self.turn = (self.place + 1) % self.size, 1 - self.turn

    def utility(self, player):
        return 1 if player == self.turn else -1


class Corridor(pw.Game):
    """Random play never gets to the end of it, so only a search meets what `at_the_end` does."""

    def __init__(self):
        self.steps, self.over, self.cells = 0, False, [0, 0]

    def to_move(self):
        return 0

    def legal_moves(self):
        return [] if self.over else ["stop", "go"]

    def play(self, move):
        self.steps += 1
        self.over = move == "stop" or self.steps == 30
        if self.steps == 30:
            self.at_the_end()

    def utility(self, player):
        return (1 if self.steps == 30 else -1) * (1 - 2 * player)

    def at_the_end(self):
        pass


class BadIndex(Corridor):
    def at_the_end(self):
        self.cells[self.steps] = 1


class Gamble(pw.Game):
    """Three times, take 1 or toss a coin for 0 or 4."""

    players, feature_weights = 1, (0.0, 0.0)

    def __init__(self):
        self.left, self.total, self.tossing = 3, 0, False

    def to_move(self):
        return pw.CHANCE if self.tossing else 0

    def legal_moves(self):
        return [0, 4] if self.tossing else [-1, 1] * (self.left > 0)

    def play(self, move):
        self.tossing = move < 0
        self.left, self.total = self.left - (move >= 0), self.total + max(move, 0)

    def utility(self, player):
        return self.total

    def features(self, player):
        return self.total, self.left
