"""Max^n, expectiminimax and UCT, and how `auto` chooses."""

import math
import random

import pytest

import plywise as pw
from plywise.engines import textbook
from support import Graph, Ring, Subtraction, random_graph, sample

EVERY_METHOD = ["minimax", "alphabeta", "expectiminimax", "maxn", "uct"]


def limits(method):
    return {"method": method} | ({"nodes": 2000} if method == "uct" else {"depth": 8})


def tree(children, movers, payoffs, players=2):
    rows = [payoffs.get(node, (0,) * players) for node in range(len(children))]
    return Graph(children, movers, rows, [(0,) * players] * len(children), players=players)


@pytest.mark.parametrize("native", [True, False])
@pytest.mark.parametrize(("players", "chance"), [(3, 0), (2, 0), (3, 0.3)])
def test_maxn_equals_its_twin(players, chance, native):
    graph = random_graph(
        players, lambda rng: tuple(rng.randint(0, 4) for _ in range(players)), players, chance
    )
    pw.prepare(graph, native=native)
    for game in map(graph.at, range(13)):
        for depth in (1, 2, 3, 5, 30):
            result = pw.search(game, depth=depth, method="maxn", native=native)
            assert result.values == pytest.approx(textbook.maxn(game, depth))
        assert result.proven


@pytest.mark.parametrize("native", [True, False])
def test_expectiminimax_equals_its_twin(native):
    graph = random_graph(7, lambda rng: (value := rng.uniform(-3, 3), -value), chance=0.35)
    pw.prepare(graph, native=native)
    for game in map(graph.at, range(13)):
        for depth in (1, 2, 4, 30):
            result = pw.search(game, depth=depth, native=native)
            assert result.method == "expectiminimax"
            assert result.value == pytest.approx(
                textbook.expectiminimax(game, depth, max(game.to_move(), 0))
            )


@pytest.mark.parametrize("method", EVERY_METHOD)
def test_an_extra_turn_keeps_its_sign(method):
    game = tree([[1, 2], [], [3, 4], [], []], [0] * 5, {3: (-1, 1), 4: (1, -1)})
    result = pw.search(game, **limits(method))
    assert result.move == 1
    assert result.value == pytest.approx(1, abs=0.05)


class Gamble(pw.Game):
    def __init__(self, prize=1):
        self.stage, self.prize = "choose", prize

    def to_move(self):
        return pw.CHANCE if self.stage == "gamble" else 0

    def legal_moves(self):
        return {"choose": ("sure", "gamble"), "gamble": ("win", "lose")}.get(self.stage, ())

    def chances(self):
        return [("win", 0.9), ("lose", 0.1)]

    def play(self, move):
        self.stage = move

    def utility(self, player):
        return {"sure": 0.4, "win": self.prize, "lose": -self.prize}[self.stage] * (1 - 2 * player)


@pytest.mark.parametrize("method", ["expectiminimax", "maxn", "uct"])
def test_chance_is_not_a_player(method):
    result = pw.search(Gamble(), **limits(method))
    at_chance = pw.search(Gamble().after("gamble"), **limits(method))
    assert (result.move, at_chance.move) == ("gamble", None)
    assert [result.value, at_chance.value] == pytest.approx(
        [0.8, 0.8], abs=0.05 if method == "uct" else 1e-12
    )


@pytest.mark.parametrize("method", ["expectiminimax", "uct"])
def test_infinite_payoffs_average_to_a_number(method):
    result = pw.search(Gamble(math.inf), **limits(method))
    assert result.move == "gamble"
    assert 0.4 < result.value < math.inf


@pytest.mark.parametrize("method", EVERY_METHOD)
def test_search_never_leaves_a_cycle(method):
    assert pw.search(Ring(), method=method, nodes=3000).move == "step"


@pytest.mark.parametrize(
    ("moves", "answer"), [((0, 4, 1), 2), ((8, 0, 5, 1), 2), ((4, 0, 8, 1), 2)]
)
def test_uct_plays_for_the_right_side(moves, answer):
    assert pw.search(pw.load("tic-tac-toe").after(*moves), method="uct", nodes=3000).move == answer


def test_uct_spends_its_visits_as_its_twin_does():
    game = sample("tictactoe_xo").after((0, 0), (1, 1), (0, 1))
    result, twin = (
        pw.search(game, method="uct", nodes=1500),
        textbook.uct(game, 1500, random.Random(0)),
    )
    assert result.nodes == sum(each.visits for each in result.moves.values()) == 1500
    for move, child in twin.children.items():
        assert result.moves[move].visits == pytest.approx(child.visits, abs=60)


def test_uct_repeats_with_a_seed():
    def visits(seed, **options):
        return [
            m.visits
            for m in pw.search(sample("hex5"), nodes=700, seed=seed, **options).moves.values()
        ]

    assert (
        visits(1) == visits(1, on_progress=lambda _: None) == visits(1, native=False) != visits(2)
    )


def test_a_puzzle_prefers_the_shorter_solution():
    game = tree([[1, 3], [2], [3], []], [0] * 4, {3: (1,)}, players=1)
    result = pw.search(game, depth=5)
    assert (result.method, result.line, result.values) == ("maxn", [1], (1,))
    assert pw.search(game, method="uct", nodes=50).move == 1


class StillChance(Gamble):
    def to_move(self):
        return 0 if self.stage in ("choose", "sure") else pw.CHANCE


@pytest.mark.parametrize("native", [True, False])
def test_no_legal_moves_ends_a_game_whatever_chances_says(native):
    assert pw.search(StillChance(), depth=9, native=native).value == pytest.approx(0.8)


@pytest.mark.parametrize(
    ("make", "method"),
    [
        (Subtraction, "mcts"),
        (lambda: sample("kalah"), "alphabeta"),
        (lambda: sample("pig_to_20"), "mcts"),
        (lambda: sample("royal_ur"), "expectiminimax"),
        (lambda: sample("penguin_fish"), "maxn"),
        (lambda: pw.load("tic-tac-toe"), "alphabeta"),
    ],
)
def test_auto(make, method):
    assert pw.search(make(), nodes=200).method == method


class Hidden(Subtraction):
    def observe(self, player):
        return player


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (Gamble, "chance"),
        (lambda: sample("nim3p"), "3 players"),
        (lambda: tree([[1, 2], [], []], [0] * 3, {1: (1, 1), 2: (0, 3)}), "constant"),
        (Hidden, "hides information"),
    ],
)
def test_a_method_that_cannot_be_right_refuses(make, reason):
    with pytest.raises(pw.Unsupported, match=reason):
        pw.search(make(), method="alphabeta", depth=3)


def corridor(last_mover, last_payoffs):
    """The profile sees two opposed players. What lies at the end of the corridor is a surprise."""
    length = 30
    children = (
        [[1, 2], []]
        + [[1, node + 1] for node in range(2, length)]
        + [[length + 1, length + 2], [], []]
    )
    payoffs = {1: (-1, 1), length + 1: last_payoffs[0], length + 2: last_payoffs[1]}
    return tree(children, [0] * length + [last_mover, 0, 0], payoffs)


@pytest.mark.parametrize("native", [True, False])
def test_what_profiling_learnt_is_checked_in_the_search(native):
    result = pw.search(corridor(1, [(2, 2), (0, 1)]), depth=40, native=native)
    assert (result.method, result.values) == ("maxn", (2, 2))
    result = pw.search(corridor(pw.CHANCE, [(1, -1), (0, 0)]), depth=40, native=native)
    assert (result.method, result.value) == ("expectiminimax", 0.5)
