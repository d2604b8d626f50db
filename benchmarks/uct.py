"""Plain UCT beside OpenSpiel's C++ MCTSBot, one rollout a simulation, and then on two threads.

`strength` plays our default MCTS against that bot, at equal time.
"""

import math
import time

import pyspiel
from measuring import FIRST_TRY, link_engines, print_header, print_row, run_chosen, side_by_side

import plywise as pw

# isort: split
import spiel

GAMES = [
    ("connect-four", "connect_four", 50_000),
    ("reversi", "othello", 5_000),
    ("go:size=9", "go(board_size=9)", 10_000),
    (str(FIRST_TRY / "connect_four_lists.py"), "connect_four", 50_000),
]
_MEMORY_MB = 1000


def their_bot(game, simulations, seed=1, solve=False):
    rollouts = pyspiel.RandomRolloutEvaluator(1, seed)
    return pyspiel.MCTSBot(
        game, rollouts, math.sqrt(2), simulations, _MEMORY_MB, solve, seed, False
    )


def speed():
    print_header(
        "Simulations a second of CPU time, from the first position",
        "Game",
        "Simulations",
        "OpenSpiel",
        "Plywise",
        "Ratio",
    )
    for spec, name, simulations in GAMES:
        ours, theirs = pw.load(spec), pyspiel.load_game(name)
        pw.search(ours, method="uct", nodes=1)
        link_engines()
        (_, peer), (_, own) = side_by_side(
            lambda g=theirs, n=simulations: their_bot(g, n).step(g.new_initial_state()),
            lambda g=ours, n=simulations: pw.search(g, method="uct", nodes=n),
        )
        print_row(
            spec.rpartition("/")[2],
            f"{simulations:,}",
            f"{simulations / peer:,.0f}",
            f"{simulations / own:,.0f}",
            f"{peer / own:.1f}x",
        )


def threads():
    print_header(
        "Simulations in one second of wall-clock time, the best of three",
        "Game",
        "One thread",
        "Two",
        "Ratio",
    )
    for spec, _, _ in GAMES[:3]:
        runs = [
            [pw.search(pw.load(spec), method="uct", seconds=1, threads=n).nodes for n in (1, 2)]
            for _ in range(3)
        ]
        one, two = map(max, zip(*runs, strict=True))
        print_row(spec, f"{one:,}", f"{two:,}", f"{two / one:.2f}x")


class TheirPlayer(pw.Player):
    """Its simulations are set, move by move, so that it uses the time given. Its solver is on."""

    def __init__(self, name, seconds):
        self.name, self.seconds, self.simulations, self.seed = name, seconds, 100, 0

    def choose(self, game):
        state, self.seed = spiel.state_of(self.name, game), self.seed + 1
        began = time.perf_counter()
        bot = their_bot(state.get_game(), self.simulations, self.seed, solve=True)
        root = bot.mcts_search(state)
        used = time.perf_counter() - began
        self.simulations = max(int(self.simulations * min(self.seconds / used, 1.5)), 50)
        # Its Go may repeat a position, and ours may not. Then it plays its next choice.
        by_visits = sorted(root.children, key=lambda child: -child.explore_count)
        moves = (spiel.move_of(state, child.action) for child in (root.best_child(), *by_visits))
        return next(move for move in moves if move in pw.legal_moves(game))

    def prepare(self, game):
        self.simulations = 100
        for _ in range(12):
            self.choose(game)


def strength(seconds=0.05, games=40):
    print_header(
        f"Default MCTS against that bot, {seconds} s a move",
        "Game",
        "Games",
        "Score",
        "95% interval",
    )
    for spec, name, _ in GAMES[:3]:
        peer = TheirPlayer(name.replace("=9", "=9,max_game_length=1000"), seconds)
        result = pw.match(pw.load(spec), [f"mcts:seconds={seconds}", peer], games=games, seed=1)
        assert not result.forfeits, result.forfeits
        print_row(
            spec, games, f"{result.score:.0%}", "{:.0%} to {:.0%}".format(*result.score_interval)
        )


if __name__ == "__main__":
    run_chosen(speed, threads, strength)
