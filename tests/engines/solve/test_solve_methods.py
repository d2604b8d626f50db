"""Every way of solving, against its textbook twin on random games."""

import contextlib
import gc
import math
import random

import pytest

import plywise as pw
from plywise.engines import textbook
from plywise.engines.run.workspace import Workspace
from plywise.engines.solve import textbook as twins
from support import Graph, Ring, Subtraction, random_graph, sample, wander

STARTS = range(13)


def won_or_lost(rng):
    payoff = rng.choice([-1, -1, 0, 1, 1])
    return payoff, -payoff


def points(rng):
    payoff = rng.randint(0, 12)
    return payoff, 12 - payoff


def fractions(rng):
    payoff = rng.choice([rng.uniform(-3, 3), rng.uniform(-1e6, 1e6), 0.1, 0.0])
    return payoff, -payoff


def cyclic_graph(seed, payoff, players=2, chance=0.0, size=40, endings=0.2):
    rng = random.Random(seed)
    children = [
        []
        if node > 12 and rng.random() < endings
        else rng.sample(range(1, size), rng.randint(1, 3))
        for node in range(size)
    ]
    children[0], children[12] = list(range(1, 13)), []
    movers = [pw.CHANCE if rng.random() < chance else rng.randrange(players) for _ in range(size)]
    payoffs = [payoff(rng) for _ in range(size)]
    return Graph(children, movers, payoffs, payoffs, players=players)


def truth(game, player, ply=0):
    (margin, distance), value = textbook.alphabeta(game, math.inf, player, ply)
    return value, abs(distance) if margin else None


@pytest.mark.parametrize("payoff", [won_or_lost, points, fractions])
@pytest.mark.parametrize("seed", range(2))
def test_every_move_of_a_random_game(payoff, seed):
    graph = random_graph(seed, payoff)
    for game in map(graph.at, STARTS):
        player = game.to_move()
        expected = {m: truth(game.after(m), player, 1) for m in game.legal_moves()}
        for method in ("alphabeta", "dfpn", "retrograde", "backward-induction"):
            result = pw.solve(game, method=method, all_moves=True)
            assert (result.value, result.plies) == truth(game, player) == expected[result.move]
            assert {m: (each.value, each.plies) for m, each in result.moves.items()} == expected
        assert pw.solve(game, method="value-iteration").value == truth(game, player)[0]


def test_proof_numbers_agree_with_their_twin():
    graph = random_graph(7, won_or_lost)
    for game in map(graph.at, STARTS):
        values = pw.solve(game, method="dfpn", shortest=False).values
        assert [value > 0 for value in values] == [
            twins.proof_number_search(game, p) for p in (0, 1)
        ]


def test_the_example_of_the_design():
    for native in (True, False):
        result = pw.solve(Subtraction(), native=native)
        assert (result.value, result.values, result.move, result.plies) == (1, (1, -1), 1, 11)
        assert result.native == native


def decided(game, known):
    winner, plies = known.get(game.key(), (None, None))
    return (0 if winner is None else 1 if winner == game.to_move() else -1), plies


@pytest.mark.parametrize("seed", range(6))
def test_games_with_cycles(seed):
    graph = cyclic_graph(seed, won_or_lost)
    known = twins.retrograde(graph)
    for game in map(graph.at, range(12)):
        for method in ("auto", "alphabeta", "dfpn", "retrograde"):
            result = pw.solve(game, method=method)
            value, plies = decided(game, known)
            assert (result.value, result.plies) == (value, plies), (method, game.node)
            winner, left = known.get(game.after(result.move).key(), (None, None))
            assert left == (plies and plies - 1)
            assert winner == known.get(game.key(), (None,))[0]
        assert pw.solve(game, method="value-iteration").value == pytest.approx(value, abs=1e-9)


def test_search_agrees_with_retrograde_analysis_on_all_of_mu_torere():
    start = sample("mu_torere")
    solution, known = pw.solve_all(start), twins.retrograde(start)
    assert len(solution) == len(twins.reachable(start)[0])
    with pw.player("perfect", method="alphabeta") as searcher:
        for game in map(solution.position, range(len(solution))):
            stored, searched = solution.result(game), searcher.search(game)
            assert (stored.value, stored.plies) == decided(game, known)
            assert (searched.value, searched.plies) == (stored.value, stored.plies)


@pytest.mark.parametrize("seed", [0, 5])
def test_chance_and_cycles(seed):
    graph = cyclic_graph(seed, won_or_lost, chance=0.4)
    expected, solution = twins.value_iteration(graph, 8000, discount=0.9995), pw.solve_all(graph)
    for game in map(solution.position, range(len(solution))):
        result = solution.result(game)
        assert result.values[0] == pytest.approx(expected[game.key()], abs=0.02)
        assert result.error < 1e-9
        if result.move is not None:
            assert result.moves[result.move].value == pytest.approx(result.value, abs=1e-9)


@pytest.mark.parametrize(("players", "chance"), [(1, 0), (1, 0.3), (2, 0), (3, 0), (4, 0.3)])
def test_backward_induction(players, chance):
    graph = random_graph(
        5, lambda rng: [rng.randint(0, 5) for _ in range(players)], players, chance
    )
    for game in map(graph.at, STARTS):
        assert pw.solve(game).values == pytest.approx(textbook.maxn(game, math.inf))


class Jugs(pw.Game):
    players = 1

    def __init__(self):
        self.water = [0, 0]

    def to_move(self):
        return 0

    def legal_moves(self):
        return (
            []
            if 4 in self.water
            else [(verb, jug) for verb in ("fill", "empty", "pour") for jug in (0, 1)]
        )

    def play(self, move):
        verb, jug = move
        sizes = (3, 5)
        poured = min(self.water[jug], sizes[1 - jug] - self.water[1 - jug]) * (verb == "pour")
        self.water[1 - jug] += poured
        self.water[jug] = {"fill": sizes[jug], "empty": 0, "pour": self.water[jug] - poured}[verb]

    def utility(self, player):
        return 1


def test_a_puzzle_gets_its_shortest_solution():
    result = pw.solve(Jugs())
    assert (result.value, result.plies, result.move) == (1, 6, ("fill", 1))


def with_rule(rule, count=3):
    return type("Repeating", (Graph,), {"repetition": rule, "repetition_count": count})


def by_every_line(game, player, ply=0):
    payoffs = pw.outcome(game)
    if payoffs is not None:
        return payoffs[player], -ply * payoffs[player]
    results = [by_every_line(game.after(move), player, ply + 1) for move in pw.legal_moves(game)]
    return max(results) if game.to_move() == player else min(results)


@pytest.mark.parametrize("rule", ["forbidden", "draw"])
@pytest.mark.parametrize("seed", range(3))
def test_repetition_counts_the_history(rule, seed):
    plain = cyclic_graph(seed, won_or_lost, size=17, endings=0.8)
    start = with_rule(rule, 2)(plain.children, plain.movers, plain.payoffs, plain.estimates)
    for number in range(8):
        game = wander(start, 1 + number % 4, number)
        value, distance = by_every_line(game, game.to_move())
        result = pw.solve(game)
        assert (result.value, result.plies) == (value, abs(distance) if value else None)


def test_endless_play_is_a_draw_only_when_that_is_proven():
    assert (pw.solve(Ring()).value, pw.solve(Ring()).move) == (0, "step")


class Counter(Ring):
    """No position ever repeats."""

    def __init__(self):
        super().__init__(10**15)


def test_a_game_without_end_is_not_called_a_draw():
    with pytest.raises(pw.LimitExceeded, match=r"Proven so far|Nothing is proven"):
        pw.solve(Counter(), memory="8MB", seconds=20)


def test_two_threads_give_the_same_answers():
    for seed in range(6):
        game = wander(pw.load("connect-four"), 11, seed)
        one, two = (pw.solve(game, threads=n, book=False, all_moves=seed == 0) for n in (1, 2))
        assert (one.value, one.plies) == (two.value, two.plies)
        after = pw.solve(game.after(two.move), book=False)
        assert (-after.value, after.plies) == (two.value, two.plies and two.plies - 1)


def test_a_finished_game():
    result = pw.solve(Subtraction(2).after(2))
    assert (result.move, result.values, result.plies, result.moves) == (None, (1, -1), 0, {})


def test_hidden_information_is_refused():
    class Hiding(Subtraction):
        def observe(self, player):
            return self.turn

    with pytest.raises(pw.Unsupported, match="equilibrium"):
        pw.solve(Hiding())


@pytest.mark.parametrize("method", ["alphabeta", "dfpn", "retrograde", "backward-induction"])
def test_a_method_that_cannot_be_right_refuses(method):
    with pytest.raises(pw.Unsupported, match="cannot be right"):
        pw.solve(pw.load("pig", target=10), method=method)


def test_limits_give_what_is_proven():
    with pytest.raises(pw.LimitExceeded, match=r"not solved in 0.2 s") as caught:
        pw.solve(pw.load("reversi"), seconds=0.2)
    assert caught.value.proven.low < 0 < caught.value.proven.high
    with pytest.raises(pw.LimitExceeded, match="more memory"):
        pw.solve_all(pw.load("connect-four"), memory="16MB")


def test_a_bug_in_the_rules_shows_the_users_line():
    class Buggy(Subtraction):
        def play(self, move):
            self.stones -= move + [0][self.stones == 777 and move == 3]
            self.turn = 1 - self.turn

    for method in ("alphabeta", "retrograde"):
        with pytest.raises(pw.RulesError, match=r"(?s)self.stones == 777.*IndexError"):
            pw.solve(Buggy(781), method=method, all_moves=True)


def test_a_solve_frees_its_tables_without_the_garbage_collector():
    def workspaces():
        return {each for each in gc.get_objects() if type(each) is Workspace}

    gc.collect()
    others = workspaces()  # Players of other tests may still hold theirs.
    gc.disable()
    try:
        pw.solve(Ring())
        with contextlib.suppress(pw.LimitExceeded):
            pw.solve(pw.load("reversi"), seconds=0.05)
        assert workspaces() == others
    finally:
        gc.enable()


class Shuffle(pw.Game):
    """The first player may wait, or start a race that they win."""

    repetition = "draw"

    def __init__(self, count):
        self.repetition_count, self.turn, self.steps = count, 0, 0

    def to_move(self):
        return self.turn

    def legal_moves(self):
        return ["go"] * (self.steps < 3) if self.steps else ["wait", "go"][: 2 - self.turn]

    def play(self, move):
        self.steps, self.turn = self.steps + (move == "go"), 1 - self.turn

    def utility(self, player):
        return 1 - 2 * player


@pytest.mark.parametrize("game", [Shuffle(2), Shuffle(3).after("wait", "wait")])
def test_a_root_that_alone_is_about_to_repeat(game):
    result = pw.solve(game)
    assert (result.value, result.move, result.plies) == (1, "go", 3)
