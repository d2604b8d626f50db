"""Minimax and alpha-beta against their textbook twins, and against known counts."""

import itertools
import math

import pytest

import plywise as pw
from plywise.engines import textbook
from support import PLAIN, Graph, Ring, Subtraction, random_graph, sample, wander


def opposed(*values):
    return lambda rng: (value := rng.choice(values), -value)


PAYOFFS = {
    "win, draw, loss": opposed(-1, 0, 1),
    "margins": opposed(*range(-5, 6)),
    "infinite": opposed(-math.inf, 0, math.inf),
    "huge and close": opposed(-1e15 - 1, -1e15, 1e15, 1e15 + 1),
    "tiny": opposed(-1e-300, 0.0, 1e-300, 2e-300),
    "one or nothing": lambda rng: (value := rng.choice([0, 0.5, 1]), 1 - value),
}
SWITCHES = [dict(zip(PLAIN, on, strict=True)) for on in itertools.product([False, True], repeat=4)]


def assert_is_minimax(game, result, depth):
    (margin, distance), value = textbook.minimax(game, depth, game.to_move())
    assert result.value == value
    assert result.plies == (abs(distance) if margin else None)
    after = textbook.minimax(
        textbook.successor(game, result.move), depth - 1, game.to_move(), ply=1
    )
    assert after == ((margin, distance), value)


@pytest.mark.parametrize("native", [True, False])
@pytest.mark.parametrize("scale", PAYOFFS)
def test_random_graphs(scale, native):
    graph = random_graph(scale, PAYOFFS[scale])
    pw.prepare(graph, native=native)
    for game in map(graph.at, range(13)):
        for depth in range(1, 8):
            plain = pw.search(game, depth=depth, method="alphabeta", native=native, **PLAIN)
            full = pw.search(game, depth=depth, method="minimax", native=native)
            assert_is_minimax(game, plain, depth)
            assert (plain.move, plain.value, plain.native) == (full.move, full.value, native)
            leaves = []
            textbook.alphabeta(game, depth, game.to_move(), leaves=leaves)
            assert plain.leaves == len(leaves) <= full.leaves
        for switches in SWITCHES if native else SWITCHES[-1:]:
            result = pw.search(game, depth=100, method="alphabeta", native=native, **switches)
            assert_is_minimax(game, result, 100)
            assert result.proven


@pytest.mark.parametrize(
    "name", ["kalah", "isolation", "connect_four_lists", "dots_and_boxes", "othello_bits"]
)
def test_random_positions_at_every_depth(name):
    for seed in range(4):
        game = wander(sample(name), 6 + 3 * seed, seed)
        for depth in range(1, 5):
            assert_is_minimax(game, pw.search(game, depth=depth, **PLAIN), depth)


def test_extra_turns_and_transpositions_to_the_end():
    for seed in range(6):
        game = wander(sample("dots_and_boxes"), 5, seed)
        assert_is_minimax(game, pw.search(game, depth=12), 12)


class Uniform(pw.Game):
    """Each move adds a digit to the leaf's value, so later moves are all better or all worse."""

    def __init__(self, branching, height, best_first):
        self.branching, self.height, self.sign = branching, height, -1 if best_first else 1
        self.ply = self.score = 0

    def to_move(self):
        return self.ply % 2

    def legal_moves(self):
        return range(self.branching if self.ply < self.height else 0)

    def play(self, move):
        self.score = self.score * 2 * self.branching + self.sign * move * (-1) ** self.ply
        self.ply += 1

    def utility(self, player):
        return self.score * (-1) ** player


@pytest.mark.parametrize(("b", "h"), [(2, 7), (3, 4), (5, 5), (4, 1)])
def test_leaves_of_a_uniform_tree(b, h):
    worst, best = (pw.search(Uniform(b, h, order), depth=h, **PLAIN) for order in (False, True))
    assert worst.leaves == b**h
    assert best.leaves == b ** math.ceil(h / 2) + b ** (h // 2) - 1


@pytest.mark.parametrize("make", [lambda: pw.load("tic-tac-toe"), lambda: sample("tictactoe_xo")])
def test_tic_tac_toe_tree(make):
    result = pw.search(make(), method="minimax")
    assert (result.nodes, result.leaves, result.depth) == (549_946, 255_168, 9)
    assert (result.value, result.proven) == (0, True)


def test_every_tic_tac_toe_position_through_one_table():
    values, positions = {}, {}

    def solve(game):
        key = tuple(game.marks)
        if key not in values:
            children = (
                [] if game.is_over() else [textbook.successor(game, m) for m in game.legal_moves()]
            )
            values[key] = max(
                (-solve(child) for child in children), default=game.utility(game.turn)
            )
            positions[key] = game
        return values[key]

    solve(pw.load("tic-tac-toe"))
    assert len(values) == 5478
    player = pw.player("alphabeta:depth=9")
    assert {key: player.search(game).value for key, game in positions.items()} == values


def test_a_lost_engine_keeps_defending():
    result = pw.search(pw.load("tic-tac-toe").after(0, 1, 3))
    assert (result.move, result.value, result.plies) == (6, -1, 4)


def test_the_fastest_win():
    result = pw.search(Subtraction(), depth=30)
    assert (result.move, result.value, result.plies, result.proven) == (1, 1, 11, True)
    assert pw.outcome(Subtraction().after(*result.line)) == (1, -1)


def test_a_small_win_is_no_proof_while_a_rare_big_one_may_exist():
    """Random play never finds the end of the long corridor."""
    length = 30
    children = [[1, 2], []] + [[1, node + 1] for node in range(2, length)] + [[]]
    payoffs = [(1, -1)] * length + [(5, -5)]
    game = Graph(children, [0] * (length + 1), payoffs, [(0, 0)] * (length + 1))
    result = pw.search(game, depth=100)
    assert (result.value, result.move, result.proven) == (5, 1, True)
    early = pw.search(game, depth=3)
    assert (early.value, early.plies, early.proven) == (1, 1, False)


def test_a_win_is_proven_where_the_source_shows_that_none_is_bigger():
    result = pw.search(sample("connect_four_lists").after(3, 3, 4, 4))
    assert (result.value, result.plies, result.depth, result.proven) == (1000, 3, 3, True)


class LargeBoard(Subtraction):
    repetition = "draw"

    def __init__(self):
        super().__init__()
        self.cells = [0] * 5000

    def legal_moves(self):
        return [self.cells.index(0)] if not self.cells[9] else []

    def play(self, move):
        self.cells[move] = 1


def test_a_large_attribute_counts_for_repetition_and_history():
    game = LargeBoard().after(0, 1, 2, 3)
    assert pw.outcome(game) is None
    game.play(4)
    with pytest.raises(pw.RulesError, match="stale"):
        pw.history(game)


def test_all_moves_are_exact():
    game = pw.load("tic-tac-toe").after(0)
    values = {move: each.value for move, each in pw.search(game, all_moves=True).moves.items()}
    assert values == {move: 0 if move == 4 else -1 for move in range(1, 9)}


class Captures(Subtraction):
    """Taking the bait looks good for one ply, and the forced reply takes back more."""

    def __init__(self):
        self.turn, self.score, self.exposed = 0, 0, False

    def legal_moves(self):
        return ["quiet", "recapture" if self.exposed else "bait"]

    def noisy_moves(self):
        return ["recapture"] if self.exposed else []

    def play(self, move):
        self.score += {"quiet": 0, "bait": 1, "recapture": 5}[move] * (1 - 2 * self.turn)
        self.turn, self.exposed = 1 - self.turn, move == "bait"

    def evaluate(self, player):
        return self.score * (1 - 2 * player)


@pytest.mark.parametrize("native", [True, False])
def test_quiescence_sees_past_the_horizon(native):
    assert pw.search(Captures(), depth=1, quiescence=False, native=native).move == "bait"
    assert pw.search(Captures(), depth=1, native=native).move == "quiet"


def test_each_technique_saves_nodes():
    game = pw.load("connect-four").after(4, 4)
    nodes = [pw.search(game, depth=8, **off).nodes for off in ({}, {"table": False}, PLAIN)]
    assert nodes == sorted(set(nodes))


class DrawnRing(Ring):
    repetition = "draw"


class ForbiddenRing(Ring):
    repetition = "forbidden"

    def legal_moves(self):
        return ["step"]

    def utility(self, player):
        return -1 if player == self.turn else 1


@pytest.mark.parametrize("native", [True, False])
def test_repetition_draws_on_history_and_path(native):
    result = pw.search(DrawnRing(), depth=50, native=native)
    assert (result.move, result.value, result.proven, len(result.line)) == ("step", 0, True, 12)
    late = DrawnRing().after(*["step"] * 10)
    assert pw.search(late, depth=50, native=native).line == ["step"] * 2
    assert [pw.perft(late, depth, native=native) for depth in (1, 2, 3)] == [2, 2, 0]
    assert pw.outcome(late) is None
    assert pw.outcome(late.after("step", "step")) == (0, 0)


@pytest.mark.parametrize("native", [True, False])
def test_forbidden_repetition(native):
    result = pw.search(ForbiddenRing(), depth=50, native=native)
    assert (result.value, result.plies) == (1, 5)
    assert pw.search(ForbiddenRing(), method="uct", nodes=20, native=native).value == 1
    stuck = ForbiddenRing().after(*["step"] * 5)
    assert pw.outcome(stuck) == (1, -1)
    with pytest.raises(pw.IllegalMove, match="would repeat"):
        stuck.after("step")


def test_a_stale_history_is_refused_where_it_matters():
    game = DrawnRing().after("step")
    game.play("step")
    with pytest.raises(pw.RulesError, match="stale"):
        pw.search(game, depth=2)
    harmless = Ring().after("step")
    harmless.play("step")
    assert pw.search(harmless, depth=2).move == "step"


@pytest.mark.parametrize("threads", [2, 5])
def test_threads_that_share_moves_out_miss_none(threads):
    for seed in range(6):
        game = wander(sample("dots_and_boxes"), 2, seed)
        found = pw.search(game, method="alphabeta", depth=10, threads=threads)
        assert found.proven and found.value == pw.solve(game).value
        assert pw.solve(game.after(found.move)).values == found.values


def test_the_table_grows_whichever_thread_fills_it():
    game = pw.load("connect-four")
    for _ in range(5):
        player = pw.player("alphabeta", depth=12, threads=4)
        player.search(game)
        assert player._memory["transpositions"][1]._status["mask"][0] > 10_000
