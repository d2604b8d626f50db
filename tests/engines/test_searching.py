"""Limits, interruption, options, and players."""

import copy
import json
import os
import signal
import subprocess
import sys
import threading

import pytest

import plywise as pw
from plywise.compiler.finding import rules_for
from plywise.engines import textbook
from plywise.runtime.evaluation import Evaluation
from support import TESTS, BadIndex, Corridor, Ring, Subtraction, sample

METHODS = ["minimax", "alphabeta", "maxn", "uct"]


@pytest.mark.parametrize("native", [True, False])
@pytest.mark.parametrize(
    "limit", [{"seconds": 0}, {"seconds": 0.001}, {"nodes": 0}, {"nodes": 1}, {"nodes": 9}]
)
def test_any_limit_gives_a_legal_move(limit, native):
    cases = [(pw.load("reversi"), method) for method in METHODS] + [(sample("nim3p"), "maxn")]
    for game, method in cases:
        result = pw.search(game, method=method, native=native, **limit)
        assert result.move in pw.legal_moves(game)
        assert result.nodes <= limit.get("nodes", result.nodes)


def test_depth_zero_is_the_evaluation():
    game = pw.load("connect-four").after(4, 1)
    result = pw.search(game, depth=0)
    assert result.value == pytest.approx(game.evaluate(0))
    assert result.move in pw.legal_moves(game)


def test_a_finished_game():
    result = pw.search(Subtraction(1).after(1))
    assert (result.move, result.value, result.values, result.proven) == (None, -1, (1, -1), True)


def test_a_search_leaves_its_argument_alone_and_repeats():
    game = sample("kalah").after(2)
    before = copy.deepcopy(vars(game))
    first, second = (pw.search(game, nodes=20_000) for _ in range(2))
    assert vars(game) == before
    assert (first.line, first.value, first.depth) == (second.line, second.value, second.depth)


@pytest.mark.parametrize("method", ["alphabeta", "uct"])
def test_stop_and_progress(method):
    stop, seen = threading.Event(), []

    def watch(result):
        seen.append(result)
        if len(seen) == 3:
            stop.set()

    result = pw.search(pw.load("connect-four"), method=method, stop=stop, on_progress=watch)
    assert len(seen) == 3
    assert seen[0].nodes < seen[1].nodes < seen[2].nodes <= result.nodes
    assert not result.interrupted


def press_ctrl_c_soon():
    threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()


@pytest.mark.parametrize("native", [True, False])
def test_ctrl_c_gives_the_best_move_so_far(native):
    game = pw.load("connect-four")
    pw.prepare(game, native=native)
    press_ctrl_c_soon()
    result = pw.search(game, depth=42, native=native)
    assert result.interrupted
    assert result.depth > 0
    assert result.move in pw.legal_moves(game)


class Spinning(Corridor):
    def at_the_end(self):
        while self.steps:
            self.cells[0] ^= 1


@pytest.mark.parametrize("native", [True, False])
def test_rules_that_loop_for_ever_can_be_ended(native):
    pw.prepare(Spinning(), depth=40, native=native)
    assert pw.search(Spinning(), depth=40, seconds=0.2, native=native).depth < 30
    press_ctrl_c_soon()
    assert pw.search(Spinning(), depth=40, native=native).interrupted
    pw.perft(Spinning(), 1, native=native)
    press_ctrl_c_soon()
    with pytest.raises(KeyboardInterrupt):
        pw.perft(Spinning(), 40, native=native)


class Raising(Corridor):
    def at_the_end(self):
        raise ValueError(f"no way past {self.steps}")


class Recursing(Corridor):
    def at_the_end(self):
        return 1 + self.at_the_end()


class ByZero(Corridor):
    def at_the_end(self):
        self.steps //= self.cells[0]


@pytest.mark.parametrize("native", [True, False])
@pytest.mark.parametrize(
    ("cls", "line", "error"),
    [
        (BadIndex, "self.cells[self.steps] = 1", "IndexError"),
        (Raising, "raise ValueError", "no way past 30"),
        (Recursing, "return 1 + self.at_the_end()", "RecursionError"),
        (ByZero, "self.steps //= self.cells[0]", "ZeroDivisionError"),
    ],
)
def test_a_bug_shows_the_users_line_and_the_moves(cls, line, error, native):
    for run in (
        lambda: pw.search(cls(), depth=40, native=native),
        lambda: pw.perft(cls(), 40, native=native),
    ):
        with pytest.raises(pw.RulesError) as caught:
            run()
        message = str(caught.value)
        assert line in message
        assert error in message
        assert "go " * 29 in message
        assert "site-packages" not in message
        assert "plywise/" not in message.replace(__file__, "")
        assert caught.value.moves[:29] == ("go",) * 29


class Hoarding(Corridor):
    def at_the_end(self):
        hoard = []
        while self.steps:
            hoard.append(self.steps)


def test_rules_that_build_without_end_are_refused():
    with pytest.raises(pw.LimitExceeded, match="Does a loop never end"):
        pw.search(Hoarding(), depth=40)


class Wide(Ring):
    def legal_moves(self):
        return range(5000)

    def play(self, move):
        self.place, self.turn = (self.place * 31 + move) % 1_000_003, 1 - self.turn


MEMORY_PROBE = """
import resource, plywise as pw
from engines import test_searching
game = test_searching.Wide()
for method in ("alphabeta", "uct"):
    pw.search(game, method=method, nodes=10, memory="16MB")
before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
for method in ("alphabeta", "uct"):
    assert pw.search(game, method=method, seconds=1, memory="16MB").move in range(5000)
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="ru_maxrss is in kilobytes only on Linux")
def test_an_endless_wide_game_keeps_to_its_memory():
    grown = subprocess.check_output([sys.executable, "-c", MEMORY_PROBE], cwd=TESTS)
    assert int(grown) < 24 * 1024


def test_a_depth_that_does_not_fit_says_so():
    with pytest.raises(pw.LimitExceeded, match="memory="):
        pw.search(Wide(), depth=50, deepening=False, memory="4MB")
    with pytest.raises(pw.LimitExceeded, match="2000 plies"):
        pw.perft(Ring(), 5000)


def centre_only(game, player):
    return (game.discs[player] & game.middle).bit_count() - (
        game.discs[1 - player] & game.middle
    ).bit_count()


@pytest.mark.parametrize("native", ["require", False])
def test_evaluate_and_weights(native, tmp_path):
    game = pw.load("connect-four").after(4, 3, 4)
    weights = dict.fromkeys(game.feature_weights, 0) | {"centre": 1}
    path = tmp_path / "weights.json"
    path.write_text(json.dumps(weights))
    options = [
        {"evaluate": centre_only},
        {"weights": weights},
        {"weights": list(weights.values())},
        {"weights": path},
    ]
    assert {pw.search(game, depth=3, native=native, **each).value for each in options} == {-1}
    own = pw.search(game, depth=3, native=native, table=False).value
    assert own == pytest.approx(textbook.minimax(game, 3, 1)[1])


class Featured(Subtraction):
    feature_weights = {"stones": 0.01, "on move": 0.5}  # noqa: RUF012

    def features(self, player):
        return {"on move": player == self.turn, "stones": self.stones}


def test_features_by_name():
    assert pw.search(Featured(), depth=1, native="require").value == pytest.approx(0.2)
    assert pw.search(Featured(), depth=1, weights={"stones": -1}).value == -18


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"depht": 3}, "Did you mean 'depth'"),
        ({"method": "alpha-beta"}, "Did you mean 'alphabeta'"),
        ({"depth": -1}, "whole number"),
        ({"depth": 2.5}, "whole number"),
        ({"seconds": float("nan")}, "seconds must be"),
        ({"memory": "lots"}, "512MB"),
        ({"memory": 64}, "64MB"),
        ({"weights": {"center": 1}}, "Did you mean 'centre'"),
        ({"weights": [1, 2]}, "156 weights"),
        ({"native": "maybe"}, "require"),
        ({"method": "uct", "depth": 3}, "no use for depth"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(pw.FormatError, match=message):
        pw.search(pw.load("connect-four"), **options)


def test_two_threads_search_at_once():
    game, results = pw.load("reversi"), []
    threads = [
        threading.Thread(target=lambda: results.append(pw.search(game, depth=7))) for _ in range(2)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert [each.line for each in results] == [pw.search(game, depth=7).line] * 2


def test_a_player_keeps_its_table_until_a_new_game():
    game = pw.load("connect-four")
    with pw.player("alphabeta:depth=9") as player:
        first, second = player.search(game).nodes, player.search(game).nodes
        player.new_game()
        assert second < first / 2
        assert player.search(game).nodes == first


def test_a_high_level_beats_a_low_one():
    for strong_seat in (0, 1):
        players = [pw.player("auto:level=6", seed=1), pw.player("auto", level=1, seed=1)][
            :: 1 - 2 * strong_seat
        ]
        game = pw.load("connect-four")
        while pw.outcome(game) is None:
            game = game.after(players[game.to_move()].choose(game))
        assert pw.outcome(game)[strong_seat] == 1


def test_players_from_text_and_functions(tmp_path):
    game, mine = pw.load("connect-four"), tmp_path / "my evaluation.py"
    mine.write_text("def evaluate(game, player):\n    return game.discs[player] & 1\n")
    assert pw.player(f"alphabeta:depth=1,evaluate={mine}").choose(game) == 1
    assert pw.player(lambda position: "7").choose(game) == 7
    assert len({pw.player("random", seed=seed).choose(game) for seed in range(40)}) == 7
    with pytest.raises(pw.IllegalMove):
        pw.player(lambda position: 9).choose(game)
    with pytest.raises(pw.FormatError, match="Did you mean 'random'"):
        pw.player("randon")
    with pytest.raises(pw.FormatError, match="from 1 to 10"):
        pw.player("auto:level=11")


def test_engines_are_compiled_once_and_say_so(tmp_path):
    command = [sys.executable, "-m", "plywise", "perft", "nim", "--depth", "2"]
    environment = os.environ | {"PLYWISE_CACHE": str(tmp_path)}
    first, second = (
        subprocess.run(command, env=environment, capture_output=True, text=True) for _ in range(2)
    )
    assert first.stdout == second.stdout == "113\n"
    assert "Compiling the perft engine" in first.stderr
    assert "Compiling" not in second.stderr


def test_importing_loads_nothing_heavy():
    probe = (
        "import sys, plywise; plywise.load('nim'); print({'numpy', "
        "'numba', 'rich'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", probe], text=True) == "set()\n"


class Thousands(pw.Game):
    def __init__(self):
        self.plies, self.last = 0, 0

    def to_move(self):
        return self.plies % 2

    def legal_moves(self):
        return range(3000) if self.plies < 2 and self.last != 2718 else []

    def play(self, move):
        self.plies, self.last = self.plies + 1, move

    def utility(self, player):
        return (1 if player == 0 else -1) * (self.plies == 1)


@pytest.mark.parametrize("method", ["alphabeta", "mcts"])
def test_a_position_with_thousands_of_moves(method):
    result = pw.search(Thousands(), method=method, nodes=100_000)
    assert (result.move, result.value, len(result.moves)) == (2718, 1, 3000)
    assert result.moves[2718].value == 1 and result.moves[7].name == "7"


def test_rules_that_call_a_class_method_are_kept_between_searches():
    game = sample("konane")  # It calls `chain.from_iterable`.
    first, second = (rules_for(game, Evaluation()) for _ in range(2))
    first.open(game, (), (), "require")
    assert first is second is rules_for(game, Evaluation())
