"""Searching without peeking, and sampling against distributions that are worked out exactly."""

import asyncio
import itertools
import random
import runpy
import threading
from collections import Counter
from contextlib import closing

import pytest
from scipy import stats

import plywise as pw
from hidden_games import (
    ByIndex,
    Coin,
    GivenCoin,
    LoadedSum,
    Pennies,
    Secret,
    Whist,
    exact_odds,
    trail,
)
from plywise.engines.hidden import histories
from plywise.engines.hidden.sampler import Sampler
from plywise.engines.run.worker import Clock
from plywise.engines.search.settings import Settings
from support import TESTS, wander


def worlds(game, player, count, every=1, native=True):
    sampler = Sampler(game, player, Settings(seed=1, native=native))
    with closing(sampler.positions(Clock())) as positions:
        return list(itertools.islice(positions, 0, count * every, every))


@pytest.mark.parametrize("method", ["ismcts", "sampling"])
@pytest.mark.parametrize(
    "twins",
    [
        [Coin().after("heads"), Coin().after("tails")],
        [GivenCoin("heads"), GivenCoin("tails")],
        [Pennies().after("H"), Pennies().after("T")],
        [pw.load("leduc").after("Qh", other) for other in ("Js", "Ks")],
    ],
    ids=lambda twins: type(twins[0]).__name__,
)
def test_what_is_hidden_changes_nothing(twins, method):
    for seed in range(3):
        one, other = (pw.search(each, method=method, nodes=12, seed=seed) for each in twins)
        assert (one.move, one.values, one.moves) == (other.move, other.values, other.moves)


def test_values_are_those_of_not_knowing():
    found = pw.search(GivenCoin("heads"), nodes=3000)
    assert (found.method, found.move, found.native, found.proven) == (
        "ismcts",
        "tails",
        True,
        False,
    )
    assert found.value == pytest.approx(2 / 3, abs=0.08)
    # An opponent who saw the first penny would always win.
    assert abs(pw.search(Pennies(), nodes=20_000).value) < 0.2
    assert pw.search(Pennies(), depth=2).value == -1 == pw.solve(Pennies(), face_up=True).value


def test_kuhn_is_played_sensibly():
    facing = pw.load("kuhn").after
    assert pw.search(facing("Q", "K", "bet"), nodes=500).move == "call"
    assert pw.search(facing("Q", "J", "bet"), nodes=500).move == "fold"


def test_interpreted_rules_give_the_same_search():
    game = pw.load("leduc").after("Qh", "Ks", "raise", "call", "Js")
    one, other = (pw.search(game, nodes=150, native=native) for native in (True, False))
    assert one.moves == other.moves and (one.native, other.native) == (True, False)


CASES = {
    "dice": (LoadedSum().after(2, 1, 1, 0), lambda _, line: tuple(line)),
    "indices": (ByIndex().after(1, 4, 3, 1), lambda _, line: tuple(line)),
    "passing": (
        Whist(2).after(*["KC", "AD", "AH", "KS", "AC", "KD", "KH", "AS", "KC", "AD", "AH", "KS"]),
        lambda game, _: tuple(frozenset(hand) for hand in game.hands) + tuple(game.passed),
    ),
}


@pytest.mark.parametrize("walking", [False, True])
@pytest.mark.parametrize("case", CASES)
def test_samples_have_the_exact_distribution(case, walking, monkeypatch):
    if walking:
        for tries in ("_QUICK_TRIES", "_LONG_TRIES"):
            monkeypatch.setattr(histories, tries, {True: 1, False: 1})
    game, describe = CASES[case]
    odds, count = exact_odds(game, 0, describe), 1200
    drawn = Counter(
        describe(world, pw.history(world)) for world in worlds(game, 0, count, 1 + 9 * walking)
    )
    assert len(odds) > 8 and drawn.keys() <= odds.keys()
    test = stats.chisquare([drawn[key] for key in odds], [count * each for each in odds.values()])
    assert test.pvalue > 0.001


def test_first_samples_are_no_nearer_the_truth_than_to_each_other():
    def shared(one, other):
        return sum(len(set(one.hands[n]) & set(other.hands[n])) for n in (1, 2, 3))

    rng, gaps = random.Random(0), []
    for seed in range(24):
        game = wander(Whist(), 48, seed)
        one, other = (game.resample(0, rng) for _ in range(2))
        assert trail(one, 0) == trail(game, 0)
        gaps.append(shared(game, one) - shared(other, one))
    assert stats.ttest_1samp(gaps, 0, alternative="greater").pvalue > 0.01


def test_a_secret_that_cannot_be_sampled_is_not_peeked_at():
    digits = [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7]
    assert pw.search(Secret().after(*digits), nodes=200).move == 3
    with pytest.raises(pw.LimitExceeded, match=r"for plies 1, 2.*resample\(self"):
        pw.search(Secret(modulus=10**9 + 7).after(*digits), nodes=200)
    short = Secret(5, 10**4 + 7).after(*digits[:5])
    assert len({tuple(world.digits) for world in worlds(short, 0, 50)}) > 3


def test_a_walk_that_runs_out_of_time_says_so(monkeypatch):
    monkeypatch.setattr("plywise.engines.hidden.sampler._MOST_MIXING_SECONDS", 0.001)
    with pytest.raises(pw.LimitExceeded, match=r"was not enough.*resample"):
        pw.search(wander(Whist(), 40, 0), nodes=10)


def test_a_stopped_search_still_gives_a_legal_move():
    (stop := threading.Event()).set()
    game = wander(Whist(), 40, 0)
    assert pw.search(game, stop=stop).move in game.legal_moves()


class Telltale(Coin):
    def legal_moves(self):
        return [] if self.guess else ["heads", "tails", *["edge"] * (self.coin == "tails")]


class DealtAtOnce(Coin):
    def __init__(self):
        self.coin, self.guess = random.choice(range(1, 10**9)), None


class Shuffled(Coin):
    def legal_moves(self):
        return itertools.permutations(range(52))


class Forgetful(GivenCoin):
    def resample(self, player, rng):
        self.coin = "tails"


@pytest.mark.parametrize(
    ("game", "options", "error", "words"),
    [
        (Telltale().after("heads"), {}, pw.RulesError, "give away"),
        (DealtAtOnce(), {}, pw.Unsupported, "deals in __init__.*resample"),
        (Shuffled(), {}, pw.LimitExceeded, "every order of a deck.*card by card"),
        (Forgetful(), {}, pw.RulesError, "must return a Forgetful"),
        (Coin(), {"method": "mcts"}, pw.Unsupported, "ismcts"),
        (Coin(), {"method": "ismcts", "depth": 2}, pw.FormatError, "no use for depth"),
        (pw.load("nim"), {"method": "sampling"}, pw.Unsupported, "Nim does not"),
    ],
)
def test_refusals(game, options, error, words):
    with pytest.raises(error, match=words):
        pw.search(game, nodes=50, **options)


def test_moves_made_by_play_leave_no_history_to_sample():
    (game := Coin()).play("heads")
    with pytest.raises(pw.RulesError, match="after"):
        pw.search(game)


class Idle(Coin):
    def resample(self, player, rng):
        return self


class Revealing(Pennies):
    def resample(self, player, rng):
        self.sides = []
        return self


class SeeThrough(Coin):
    def view(self, player=None):
        return pw.Cards([[pw.Piece(str(self.coin))]])


class HalfHearted(LoadedSum):
    """It never redraws the first die."""

    def observe(self, player):
        return tuple(self.numbers[:2]) if player else ()

    def legal_moves(self):
        return [0, 1, 2] if len(self.numbers) < 5 else []

    def resample(self, player, rng):
        for place in range(1 + player, min(len(self.numbers), 4)):
            self.numbers[place] = rng.randrange(3)
        return self


class Flipping(Coin):
    def resample(self, player, rng):
        if self.coin and rng.random() < 0.5:
            self.coin = "heads" if self.coin == "tails" else "tails"
        return self


@pytest.mark.parametrize(
    ("cls", "kind", "words"),
    [
        (Telltale, "telltale-moves", "give away"),
        (Idle, "resample", "never changes"),
        (Revealing, "resample", "changes what player 1 sees"),
        (SeeThrough, "telltale-view", "view"),
        (HalfHearted, "resample-depends", "redraw all"),
        (Flipping, "resample-depends", "sort"),
    ],
)
def test_check_finds_leaks(cls, kind, words):
    (problem,) = pw.check(cls(), games=30).problems
    assert problem.kind == kind and words in problem


class Adviser(Coin):
    def specialist(self, effort):
        yield pw.Advice(self.coin, [1], nodes=1)


def test_a_specialist_is_given_only_a_sample():
    moves = {pw.search(Adviser().after("heads"), seed=seed).move for seed in range(10)}
    assert moves == {"heads", "tails"}


def test_the_bot_thinks_beside_an_event_loop(capsys):
    example = runpy.run_path(str(TESTS.parent / "examples/async_bot.py"))
    asyncio.run(example["main"](0.01))
    assert capsys.readouterr().out.count("The bot plays") == 9


def test_threads_share_the_nodes_and_repeat():
    game = wander(Whist(), 40, 0)
    one, other = (pw.search(game, nodes=1001, threads=2, seed=3) for _ in range(2))
    assert one.moves == other.moves and sum(each.visits for each in one.moves.values()) == 1001


def test_a_player_keeps_its_tree():
    player, game = pw.player("ismcts:nodes=20000"), wander(Whist(3), 16, 1)
    seat = game.to_move()
    game = game.after(player.search(game).move)
    while game.to_move() != seat:
        game = game.after(game.legal_moves()[0])
    kept = sum(each.visits for each in player.search(game).moves.values())
    player.new_game()
    assert kept > sum(each.visits for each in player.search(game).moves.values()) == 20_000


def test_a_clock_too_short_for_sampling_gives_a_move_that_has_not_peeked():
    deal = pw.history(wander(Whist(13), 52, 0))
    swapped = [deal[0], deal[2], deal[1], *deal[3:]]
    twins = (Whist(13).after(*cards) for cards in (deal, swapped))
    one, other = (pw.search(each, seconds=1e-6, seed=1) for each in twins)
    assert (one.move, one.nodes) == (other.move, 0)


def test_ismcts_uses_an_evaluation_as_far_as_it_predicts():
    def found(evaluate=None):
        return pw.search(game, method="ismcts", nodes=500, evaluate=evaluate, seed=0).moves

    def tricks(game, player):
        return game.scores[player] + sum(card[1] == "S" for card in game.hands[player])

    game = wander(Whist(4), 22, 0)
    assert found(tricks) != found() == found(lambda game, player: -tricks(game, player))
