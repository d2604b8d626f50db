"""MCTS and PUCT, and star pruning."""

import math
import random

import numpy as np
import pytest

import plywise as pw
from plywise.engines import textbook
from support import Graph, RarelyBuggy, Ring, Subtraction, random_graph, sample, wander


def opposed(rng):
    payoff = rng.choice([-1, -0.5, 0, 0.25, 1])
    return payoff, -payoff


@pytest.mark.parametrize("native", [True, False])
@pytest.mark.parametrize("rave", [False, True])
def test_wins_and_losses_are_proven(native, rave):
    won, lost = (pw.search(Subtraction(n), nodes=50_000, native=native, rave=rave) for n in (10, 8))
    assert (won.method, won.move, won.value, won.proven) == ("mcts", 2, 1, True)
    assert (lost.value, lost.proven, lost.plies) == (-1, True, 4)
    assert pw.outcome(Subtraction(10).after(*won.line)) == (1, -1)


@pytest.mark.parametrize("players", [2, 3])
def test_what_is_proven_is_true(players):
    payoff = opposed if players == 2 else lambda rng: [rng.random() for _ in range(players)]
    graph, proofs = random_graph(3, payoff, players), 0
    for game in map(graph.at, range(40, 70)):
        result = pw.search(game, method="mcts", nodes=20_000)
        if result.proven:
            proofs += 1
            assert list(result.values) == textbook.maxn(game, math.inf)
    assert proofs > 20


@pytest.mark.parametrize("scale", [1e-9, 1, 1e200, math.inf])
def test_payoffs_on_any_scale(scale):
    class Scaled(type(pw.load("connect-four"))):
        utility_bounds = None

        def utility(self, player):
            return [0, scale, -scale][super().utility(player)]

    for method in ("uct", "mcts"):
        assert pw.search(Scaled().after(4, 4, 5), method=method, nodes=20_000).move in (3, 6)


@pytest.mark.parametrize("threads", [1, 3])
def test_visits_add_up_and_runs_repeat(threads):
    first, second = (
        pw.search(pw.load("connect-four"), method="mcts", nodes=5000, threads=threads, seed=4)
        for _ in range(2)
    )
    assert first.nodes == sum(each.visits for each in first.moves.values()) == 5000
    assert first.moves == second.moves


@pytest.mark.parametrize("native", [True, False])
@pytest.mark.parametrize("spec", ["connect-four", "go:size=4"])
def test_a_player_keeps_its_tree(spec, native):
    game, player = pw.load(spec).after(), pw.player("mcts", nodes=600, native=native)
    game = game.after(*player.search(game).line[:2])
    again = player.search(game)
    assert sum(each.visits for each in again.moves.values()) > again.nodes == 600
    game.after(*again.line)
    player.new_game()
    assert sum(each.visits for each in player.search(game).moves.values()) == 600


def test_a_full_tree_stops_growing():
    result = pw.search(pw.load("connect-four"), method="mcts", nodes=200_000, memory="1MB")
    assert (result.nodes, result.move) == (200_000, 4)


def test_dice_and_cycles():
    game = pw.load("pig", target=20, position="0,0,18,1")
    assert pw.search(game, nodes=20_000).values == pytest.approx(pw.solve(game).values, abs=0.05)
    assert pw.search(Ring(), nodes=300).move == "step"


def test_rave_is_on_where_it_helps():
    result = pw.match(sample("hex5"), ["mcts:nodes=150", "mcts:nodes=150,rave=false"], games=60)
    assert result.score_interval[0] > 0.5


class Guided(Subtraction):
    def playout_move(self, random):
        return self.stones % 4 or None


@pytest.mark.parametrize("native", [True, False])
def test_a_playout_policy_is_used_by_mcts_alone(native):
    guided = pw.search(Guided(201), nodes=3, native=native)
    assert [each.value for each in guided.moves.values()] == [1, -1, -1]
    plain = pw.search(Guided(201), method="uct", nodes=300, native=native)
    assert abs(plain.moves[2].value) < 0.5


def test_an_illegal_playout_move_is_reported():
    class Misguided(Subtraction):
        def playout_move(self, random):
            return 3

    with pytest.raises(pw.RulesError, match="not a legal move"):
        pw.search(Misguided(), nodes=10)
    assert not pw.check(Misguided()).ok


class Counted(Subtraction):
    def features(self, player):
        return {"stones": self.stones, "mine": player == self.turn, "seat": player}


@pytest.mark.parametrize("native", [True, False])
def test_a_network_guides_puct(native):
    game, sizes = Counted(1002), []
    assert pw.encoding(game).moves == (1, 2, 3)

    def network(features, legal):
        sizes.append(len(features))
        assert (features[:, 1] == 1).all()
        assert legal.tolist() == [[True, True, True, False]] * len(legal)
        first = np.where(features[:, 0] % 4, 1, -1) * (1 - 2 * features[:, 2])
        return legal, np.stack([first, -first], axis=1)

    result = pw.search(game, network=network, nodes=400, batch=8, native=native)
    assert (result.method, result.move, result.moves[2].visits > 300) == ("puct", 2, True)
    assert 1 < max(sizes) <= 8
    assert result.nodes == sum(each.visits for each in result.moves.values()) == 400


def test_priors_go_to_the_moves_that_the_encoding_names():
    game = wander(pw.load("go", size=5), 3, seed=0)
    encoding, seen = pw.encoding(game), []
    favourite = pw.legal_moves(game)[7]

    def network(features, legal):
        seen.append((features[0], legal[0]))
        priors = np.full(legal.shape, 1e-6)
        priors[:, encoding.number(favourite)] = 1
        return priors, np.zeros((len(legal), 2))

    assert pw.search(game, network=network, nodes=50, batch=1).moves[favourite].visits == 50
    np.testing.assert_array_equal(seen[0][0], encoding.features(game))
    np.testing.assert_array_equal(seen[0][1], encoding.legal(game))


@pytest.mark.parametrize(
    "answer", [None, ([[1]], [[0, 0]]), ([[1, 1, -1, 0]], [[0, 0]]), ([[1] * 4], [[math.nan, 0]])]
)
def test_a_networks_bad_answer_is_named(answer):
    with pytest.raises(pw.FormatError, match="network= must return"):
        pw.search(Counted(), network=lambda features, legal: answer, nodes=5)


class Bounded(Graph):
    utility_bounds = (-1, 1)


@pytest.mark.parametrize("seed", range(6))
def test_star_pruning_equals_its_twin(seed):
    rng, plain = random.Random(seed), random_graph(seed, opposed, chance=0.45)
    reach = 3 if seed == 5 else 1  # Estimates outside the bounds must not be pruned by them.
    estimates = [(value := rng.uniform(-reach, reach), -value) for _ in plain.movers]
    graph = Bounded(plain.children, plain.movers, plain.payoffs, estimates)
    for game in map(graph.at, range(13)):
        player = max(game.to_move(), 0)
        for depth in (1, 2, 3, 5, 8):
            expected = pytest.approx(textbook.expectiminimax(game, depth, player), abs=1e-12)
            for switches in ({}, {"table": False}, {"ordering": False, "deepening": False}):
                result = pw.search(game, depth=depth, **switches)
                assert result.value == expected
                if result.move is not None:
                    assert (
                        textbook.expectiminimax(game.after(result.move), depth - 1, player)
                        == expected
                    )


def test_star_pruning_on_backgammon():
    game = wander(pw.load("backgammon"), 15, seed=3)
    assert pw.search(game, depth=3, evaluate=type(game).evaluate).value == pytest.approx(
        textbook.expectiminimax(game, 3, game.to_move())
    )
    pruned, whole = (
        pw.search(game, depth=4, method=method) for method in ("expectiminimax", "maxn")
    )
    assert pruned.value == pytest.approx(whole.value)
    assert pruned.nodes < whole.nodes / 2


@pytest.mark.parametrize("name", ["kalah", "othello_bits", "nim3p", "tictactoe_xo"])
def test_native_playouts_are_the_same_games(name):
    native, plain = (
        pw.search(sample(name), method="uct", nodes=60, native=n) for n in ("require", False)
    )
    assert native.moves == plain.moves


class Jugs(pw.Game):
    """Measure four litres. Filling a full jug changes nothing."""

    players = 1

    def __init__(self):
        self.held = [0, 0]

    def to_move(self):
        return 0

    def legal_moves(self):
        acts = ("fill", "empty", "pour")
        return [] if 4 in self.held else [(act, jug) for act in acts for jug in (0, 1)]

    def play(self, move):
        (act, jug), sizes = move, (3, 5)
        poured = min(self.held[jug], sizes[1 - jug] - self.held[1 - jug]) * (act == "pour")
        self.held[1 - jug] += poured
        self.held[jug] = {"fill": sizes[jug], "empty": 0, "pour": self.held[jug] - poured}[act]

    def utility(self, player):
        return 1


@pytest.mark.parametrize("seed", range(5))
def test_a_puzzle_is_not_played_in_circles(seed):
    game = Jugs()
    while pw.legal_moves(game) and len(pw.history(game)) < 200:
        game = game.after(pw.search(game, nodes=100, seed=seed).move)
    assert 4 in game.held


def test_a_bug_deep_in_a_playout_shows_its_line():
    game = RarelyBuggy(200)
    with pytest.raises(pw.RulesError, match="IndexError") as caught:
        pw.search(game, nodes=100_000)
    assert caught.value.moves[-9:] == (3,) * 9


@pytest.mark.parametrize("players", [2, 3])
def test_what_threads_prove_on_one_tree_is_true(players):
    payoff = opposed if players == 2 else lambda rng: [rng.random() for _ in range(players)]
    graph, proofs = random_graph(3, payoff, players), 0
    for game in map(graph.at, range(30, 70)):
        result = pw.search(game, method="mcts", seconds=0.05, threads=3)
        if result.proven:
            proofs += 1
            assert list(result.values) == textbook.maxn(game, math.inf)
    assert proofs > 20


@pytest.mark.parametrize("memory", ["1MB", None])
def test_threads_keep_their_tree_through_a_game(memory):
    game, player = sample("hex5"), pw.player("mcts", seconds=0.02, threads=4, memory=memory)
    while pw.legal_moves(game):
        found = player.search(game)
        game.after(*found.line)
        if found.proven and len(pw.history(game)) > 12:
            assert found.values == pw.solve(game).values
        game = game.after(found.move)


def test_a_bug_that_any_thread_meets_is_reported():
    with pytest.raises(pw.RulesError, match="IndexError"):
        pw.search(RarelyBuggy(200), seconds=60, threads=2)


class Residues(pw.Game):
    """A line's payoff says nothing of its neighbours'."""

    players = 1

    def __init__(self):
        self.number, self.steps = 1, 0

    def to_move(self):
        return 0

    def legal_moves(self):
        return [2, 3, 5] if self.steps < 7 else []

    def play(self, move):
        self.number, self.steps = (self.number * move + 1) % 101, self.steps + 1

    def utility(self, player):
        return -self.number


def test_a_small_puzzle_is_searched_to_its_end():
    result = pw.search(Residues(), nodes=5000)
    assert result.proven and result.value == pw.solve(Residues()).value
