"""Training with no method, and what `auto` makes of an evaluation."""

import itertools
import json
import math
import runpy
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context

import numpy as np
import pytest

import plywise as pw
from plywise.arena.duels import varied_opening
from plywise.engines.networks import pattern_kernel
from plywise.engines.networks.opening import network_in
from plywise.engines.run.path import SPREAD
from plywise.engines.search.recipe import Recipe
from plywise.learn.racing.board import board_of
from plywise.learn.racing.race import Race
from support import ROOT, TESTS, Gamble, Subtraction, run, sample, with_recipe
from tabletop import Market, Stakes


@pytest.fixture(scope="module")
def subtraction(tmp_path_factory):
    out = tmp_path_factory.mktemp("racing") / "stones.weights"
    return pw.train(Subtraction(), games=400, out=out, threads=1), out


def test_values_and_priors_are_those_of_the_solution(subtraction):
    trained, _ = subtraction
    guided, right = with_recipe(trained, finds_endings=False), 0
    for taken in range(1, 9):
        game = Subtraction().after(*[1] * taken)
        solved = pw.solve(game)
        estimate = trained.weights.guide.estimate(game, game.to_move())
        right += math.copysign(1, estimate) == solved.value
        if solved.value > 0:  # One simulation follows the prior.
            assert pw.search(game, weights=guided, nodes=1).move == solved.move
    assert right == 8


def test_the_file_serves_every_way_of_playing(subtraction, tmp_path):
    _, out = subtraction
    game = Subtraction().after(2)
    best = pw.solve(game).move
    assert pw.player(f"auto:weights={out},nodes=300").choose(game) == best
    by_depth = pw.search(game, weights=out, depth=1)
    assert (by_depth.method, by_depth.move) == ("alphabeta", best)
    assert pw.explain(game, weights=out, depth=1).value == pytest.approx(by_depth.value, abs=1e-4)
    with pytest.raises(pw.FormatError, match="was trained"):
        pw.search(sample("kalah"), weights=out)


def test_a_position_with_no_history_is_played_as_well(subtraction):
    guided, game = with_recipe(subtraction[0]), Subtraction()
    game.play(2)
    found, known = (pw.search(g, weights=guided, nodes=30) for g in (game, Subtraction().after(2)))
    assert found.moves == known.moves


def test_a_guided_search_repeats_and_is_the_same_interpreted(subtraction):
    guided = with_recipe(subtraction[0], value_share=0.5)
    found = [
        pw.search(Subtraction(), weights=guided, nodes=40, seed=1, native=native).moves
        for native in (True, True, False)
    ]
    assert found[0] == found[1] == found[2]


def test_a_run_goes_on_from_its_checkpoint(subtraction):
    trained, out = subtraction
    more = pw.train(Subtraction(), games=440, out=out, threads=2)
    assert more.curve[: len(trained.curve)] == trained.curve and more.curve[-1].games == 440


def test_expected_payoffs_are_learnt_with_dice(tmp_path):
    pw.train(Gamble(), seconds=600, games=16, out=tmp_path / "w", threads=1)
    trained = pw.train(Gamble(), games=800, out=tmp_path / "w", threads=1)  # It is still no `tune`.
    assert trained.weights.guide.estimate(Gamble(), 0) == pytest.approx(6, abs=0.7)
    assert set(trained.weights.details["linear"]) == {"0", "1"}


@pytest.mark.parametrize(
    "game", [Market(), sample("nim3p"), Stakes(2)], ids=lambda game: type(game).__name__
)
def test_any_kind_of_game_gets_a_player(game):
    trained = pw.train(game, games=32, threads=2)
    assert (trained.weights.guide is None) == isinstance(game, pw.Simultaneous)
    assert trained.strength.rounds > 0 and "untrained auto" in trained.opponent
    assert not pw.match(
        game, ["auto:nodes=5", pw.player("auto", weights=trained.weights, nodes=20)], games=2
    ).forfeits


def test_games_are_played_in_other_processes():
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        trained = pw.train(Subtraction(), games=16, executor=pool, threads=1)
    assert trained.curve[-1].games == 16 and trained.weights.arrays["move_rows"].any()


def test_a_bot_carries_the_network(tmp_path):
    game = pw.load(ROOT / "examples" / "harvest.py")
    guided = with_recipe(pw.train(game, games=16, threads=1))
    biases = guided.arrays["move_biases"].reshape(2, -1)
    biases[:, guided.details["moves"].index("work")] = 50
    guided.details["recipe"]["priors"] = 1e9
    pw.export(game, tmp_path / "bot.py", weights=guided)
    bot = runpy.run_path(str(tmp_path / "bot.py"))
    position = bot["new_game"]()
    for name in ("Scarecrow", "Orchard", "Manor"):
        position.play(next(card for card in position.legal_moves() if card.name == name))
    assert bot["choose"](position, 0.02) == "work"  # With no network it buys the orchard.


def test_a_player_that_is_no_better_is_not_recommended(tmp_path):
    words = "train", TESTS / "first_try" / "tictactoe_xo.py", "--games", 8, "--json", "--out"
    done = run(*words, tmp_path / "w")
    assert json.loads(done.stdout)["curve"][-1]["games"] == 8
    assert "against the untrained auto" in done.stderr and "auto:weights" not in done.stderr


def test_a_race_finds_the_best_of_its_kinds():
    kinds = [Recipe(judge, by_depth=True) for judge in ("rules", "features", "network")]
    elo, rng = dict(zip(kinds, (0, 1.2, 0.4), strict=True)), np.random.default_rng(0)
    wins = 0
    for _ in range(50):
        race = Race(kinds, 0.5)
        for _ in range(30):
            one, other = race.challenger([]), race.champion
            chance = 1 / (1 + math.exp(elo[other] - elo[one]))
            race.note(one, other, (rng.binomial(2, chance, 2) / 2).tolist())
        race.finish()
        wins += race.champion == kinds[1]
    assert wins >= 47


class Misjudged(type(sample("hex5"))):
    def evaluate(self, player):
        return 0.01 * self.grid[0].count(player + 1)


def test_auto_does_not_trust_a_poor_evaluation():
    assert pw.search(Misjudged(7), seconds=0.01).method == "mcts"
    assert pw.search(Misjudged(7), depth=2).method == "alphabeta"
    assert pw.search(Misjudged(7), nodes=100).method == "alphabeta"


def test_an_evaluation_that_fails_is_no_obstacle_to_mcts():
    class Broken(Subtraction):
        def evaluate(self, player):
            raise KeyError(player)

    assert pw.search(Broken(), method="mcts", nodes=50).native


@pytest.fixture(scope="module")
def hex5():
    return pw.train(sample("hex5"), games=1600, simulations=16, threads=1)


def test_patterns_alone_make_better_playouts(hex5):
    common = {"value_share": 0, "priors": 0, "exploration": 0.5, "rave": False}
    players = {
        name: pw.player("auto", nodes=30, weights=with_recipe(hex5, **common, **own))
        for name, own in {"patterns": {"patterns": True}, "random": {"rivals": 1}}.items()
    }
    assert pw.match(sample("hex5"), players, games=200, openings=2).score_interval[0] > 0.5


def test_patterns_are_the_same_in_every_search(hex5, tmp_path):
    game, guided = sample("hex5").after(12, 7), with_recipe(hex5, value_share=0.5, patterns=True)
    found = [pw.search(game, weights=guided, nodes=20, native=each).moves for each in (True, False)]
    assert found[0] == found[1]
    best = max(hex5.weights.guide.estimate(game.after(move), 0) for move in pw.legal_moves(game))
    assert pw.search(game, weights=guided, depth=1).value == pytest.approx(best, abs=1e-5)
    pw.export(sample("hex5"), tmp_path / "bot.py", weights=guided)
    assert runpy.run_path(str(tmp_path / "bot.py"))["choose"](game, 0.02) in pw.legal_moves(game)


class Codes(pw.Game):
    """Each names two digits and a letter. A player scores for a 3 first, and for an "e"."""

    def __init__(self):
        self.scores, self.turn = [0, 0], 0

    def to_move(self):
        return self.turn % 2

    def legal_moves(self):
        return [(a, b, c) for a in range(7) for b in range(7) for c in "abcde" if self.turn < 4]

    def play(self, move):
        self.scores[self.turn % 2] += (move[0] == 3) + (move[2] == "e")
        self.turn += 1

    def utility(self, player):
        return self.scores[player] - self.scores[1 - player]


def test_a_policy_learns_the_parts_of_many_moves():
    trained = pw.train(Codes(), games=1200, threads=1)
    assert len(trained.weights.arrays["move_rows"]) == 2 * (7 + 7 + 5)
    move = pw.search(Codes(), weights=with_recipe(trained), nodes=1).move
    assert (move[0], move[2]) == (3, "e")


class Nested(pw.Game):
    """A mark says which of nine small boards the next goes in. One is closed by its second mark."""

    def __init__(self):
        self.boards, self.owners = [[0] * 9 for _ in range(9)], [0] * 9
        self.due, self.turn = [4], 0

    def to_move(self):
        return self.turn

    def legal_moves(self):
        board = self.due[0]
        return [
            (board, n) for n in range(9) if not self.boards[board][n] and not self.owners[board]
        ]

    def play(self, move):
        board, cell = move
        self.owners[board] = (self.turn + 1) * any(self.boards[board])
        self.boards[board][cell], self.due[0], self.turn = self.turn + 1, cell, 1 - self.turn

    def utility(self, player):
        return 1 if player != self.turn else -1


def test_nine_lists_of_nine_are_read_as_boards_within_a_board():
    board, names = board_of(Nested(), "structure"), pw.encoding(Nested(), "structure").feature_names
    assert board.is_nested and len(board.symmetries) == 7
    assert names[board.grid[0, 1, 3]].startswith("boards[1][3]")
    assert names[board.grid[0, 2, 0]].startswith("boards[0][6]")
    assert not board_of(sample("hex5"), "structure").is_nested


@pytest.mark.parametrize(
    ("name", "plies"), [("reversi", 6), ("connect-four", 4), ("gomoku", 2), ("tic-tac-toe", 2)]
)
def test_a_test_of_strength_has_thousands_of_openings_if_the_game_is_long_enough(name, plies):
    assert varied_opening(pw.load(name)) == plies


def test_patterns_are_hashed_as_their_definition_says():
    """In Python's own ints, so that no compiler has a say in what a stored file means."""

    def wrapped(number):
        return (number + 2**63) % 2**64 - 2**63

    def weight(key, kind):
        slot = wrapped((key + kind * pattern_kernel._SALT) * SPREAD) >> 64 - pattern_kernel.BITS
        return float(table[slot])

    game, trained = sample("hex5").after(12, 7), network_in(TESTS / "stored" / "patterns-1.plywise")
    table, inputs = trained.arrays["patterns"], trained.guide.inputs(game)
    planes = inputs.of(game, 0)[trained.arrays["grid"]]
    codes = np.tensordot(np.arange(1, len(planes) + 1) ** 3, planes, 1).astype(int)
    board, total = np.pad(codes, 2, constant_values=255), 0.0
    for row, column in itertools.product(range(2, 7), repeat=2):
        above, own, below = (
            int.from_bytes(bytes(each), "little")
            for each in board[row - 1 : row + 2, column - 1 : column + 2].tolist()
        )
        two = above | own << 24
        total += weight((two ^ wrapped(two * SPREAD) >> 24) + below * SPREAD, 6)
        for way, (down, across) in enumerate([(0, 1), (1, -1), (1, 0), (1, 1)]):
            line = [board[row + away * down, column + away * across] for away in range(-2, 3)]
            total += weight(int.from_bytes(bytes(line), "big"), 7 + way)
    stored = trained.stored
    blank = type(trained)(replace(stored, arrays={**stored.arrays, "patterns": 0 * table}))
    with_them, without = (each.guide._outputs(game, 0, inputs)[0] for each in (trained, blank))
    assert with_them - without == pytest.approx(total, abs=1e-5) and abs(total) > 1e-3
