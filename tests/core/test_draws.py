"""`roll`, `pick`, `Deck` and `setup`, against games whose chance turns are written by hand."""

import copy
import pickle
import random
from collections import namedtuple
from dataclasses import dataclass

import pytest

import plywise as pw
from plywise.engines import textbook
from support import sample
from tabletop import CARDS, Auction, HiddenPile, HiddenPileByHand, Market, Pig, Pile, PileByHand

NATIVE = pytest.mark.parametrize("native", ["require", False])


def test_a_draw_is_a_chance_turn():
    game = Pile()
    assert game.to_move() == pw.CHANCE and game.chances() == [(1, 0.4), (2, 0.2), (3, 0.4)]
    assert game.after(2).chances() == [(1, 0.5), (3, 0.5)]
    dealt = game.after(2, 3)
    assert (dealt.to_move(), dealt.hands, list(dealt.deck)) == (0, [[2], [3]], [1, 1, 3])
    half = dealt.after("twist", 1)
    assert half.legal_moves() == [1, 3] and vars(half) == vars(dealt)
    assert pw.history(half.after(1, 3)) == [2, 3, "twist", 1, 1, 3]
    with pytest.raises(pw.IllegalMove):
        half.after(2)


def test_play_changes_the_game_in_place():
    game = Pig()
    for move in ("roll", 4, "roll", 3, "hold"):
        game.play(move)
    assert isinstance(game, Pig) and type(game).__name__ == "Pig" and game.scores == [7, 0]


@NATIVE
def test_the_trees_are_alike(native):
    counts = [pw.perft(Pile(), depth, native=native) for depth in range(12)]
    assert counts == [textbook.perft(PileByHand(), depth) for depth in range(7)] + [
        pw.perft(PileByHand(), depth) for depth in range(7, 12)
    ]


@NATIVE
def test_values_are_those_of_chance_turns_written_by_hand(native):
    exact = textbook.expectiminimax(PileByHand(plies=2), 99, 0)
    assert pw.solve(Pile(plies=2), native=native).value == pytest.approx(exact, abs=1e-12)
    for method in ("expectiminimax", "maxn"):
        found = pw.search(Pile(plies=2), depth=20, method=method, native=native)
        assert found.proven and found.value == pytest.approx(exact, abs=1e-12)


def test_reshuffles_and_cycles():
    assert pw.solve(Pile(plies=5)).value == pytest.approx(
        pw.solve(PileByHand(plies=5)).value, abs=1e-12
    )
    assert pw.solve(Pig(20)).value == pytest.approx(pw.solve(sample("pig_to_20")).value, abs=1e-9)


@pytest.mark.parametrize("options", [{}, {"method": "cfr", "iterations": 50}])
def test_equilibria_are_the_same(options):
    own, by_hand = (
        pw.equilibrium(cls(plies=2), **options) for cls in (HiddenPile, HiddenPileByHand)
    )
    assert own.payoffs == by_hand.payoffs


@pytest.mark.parametrize("game", [*map(Market, CARDS), Auction()], ids=[*CARDS, "auction"])
def test_cards_of_any_kind(game):
    assert pw.check(game, games=10).problems == []
    for depth in (4, 8):
        assert pw.perft(game, depth, native="require") == textbook.perft(game, depth) > 0
    native, plain = (
        pw.search(game, method="mcts", nodes=150, face_up=True, native=n)
        for n in ("require", False)
    )
    assert list(native.moves.values()) == list(plain.moves.values())


@pytest.mark.parametrize("method", ["expectiminimax", "maxn"])
def test_a_move_that_is_half_played_is_never_estimated(method):
    for game in (Market(), Market().after("card 0", "card 1")):
        for depth in (1, 3):
            wanted = textbook.expectiminimax(game, depth, 0)
            found = pw.search(game, depth=depth, method=method, native="require")
            assert found.value == pytest.approx(wanted)


@pytest.mark.parametrize("kind", CARDS)
def test_games_are_saved_and_copied_at_any_point(kind):
    game, rng = Market(kind), random.Random(1)
    while moves := pw.legal_moves(game):
        for twin in (
            pw.loads(pw.dumps(game), Market),
            pickle.loads(pickle.dumps(game)),
            copy.deepcopy(game),
        ):
            assert type(twin) is type(game) and twin.key() == game.key()
            assert pw.legal_moves(twin) == moves
        game = game.after(rng.choice(moves))


def test_a_deck_has_no_order():
    one, other = pw.Deck([3, "a", 1, 1]), pw.Deck(["a"])
    other.add(1)
    other.extend([3, 1])
    assert one == other and list(one) == list(other) == [1, 1, 3, "a"]
    assert len(one) == 4 and 3 in one and 2 not in one and not pw.Deck()


class Once(pw.Game):
    players = 1

    def __init__(self):
        self.score, self.deck = None, pw.Deck([1, 2])

    def to_move(self):
        return 0

    def legal_moves(self):
        return ["go"] * (self.score is None)

    def utility(self, player):
        return self.score


@dataclass
class Seat:
    coins: int = 0


class PicksASeat(Once):
    def __init__(self):
        self.score, self.seats = None, [Seat(), Seat()]

    def play(self, move):
        pw.pick(self.seats).coins += 1
        self.score = self.seats[0].coins


class Weighted(Once):
    def play(self, move):
        self.score = pw.pick([1, 5, 1, 9], [1, 2, 1, 0]) + pw.pick({20, 10})


class Swallows(Once):
    def play(self, move):
        try:
            self.score = 10 * self.deck.draw()
        except:  # noqa: E722
            self.score = -1
        self.score += self.deck.draw()


class OwnKey(Once):
    def play(self, move):
        self.score = pw.roll(2) * pw.roll(3)

    def key(self):
        return self.score


@NATIVE
@pytest.mark.parametrize(
    ("cls", "mean"), [(PicksASeat, 0.5), (Weighted, 18), (Swallows, 16.5), (OwnKey, 3)]
)
def test_means(cls, mean, native):
    assert pw.solve(cls(), native=native).value == pytest.approx(mean)
    assert pw.search(cls(), nodes=3000, native=native).value == pytest.approx(mean, rel=0.1)


def test_a_setup_that_the_class_calls_itself_runs_once():
    class Old(Once):
        def __init__(self):
            self.score, self.calls = None, 0
            self.setup()

        def setup(self):
            self.calls += 1

    class New(Old):
        def __init__(self):
            self.score, self.calls = None, 0

    class Newer(Once):
        def setup(self):
            self.calls = getattr(self, "calls", 0) + 1

    assert (Old().calls, New().calls, Newer().calls) == (1, 0, 1)


class TakesTooMany(Once):
    def play(self, move):
        self.score = self.deck.draw() + self.deck.draw() + self.deck.draw()


class AsksWithDice(Once):
    play = Weighted.play

    def legal_moves(self):
        return [pw.roll(2)]


class DealsTooSoon(Once):
    def __init__(self):
        self.hand = pw.Deck([1]).draw()


class NeverStops(Once):
    def play(self, move):
        while pw.roll(2):
            pass


class ShowsTheDeck(TakesTooMany):
    def play(self, move):
        self.score = self.deck.draw()

    def observe(self, player):
        return {"table": [self.deck]}


class TwoKindsOfTuple(Once):
    def play(self, move):
        self.score = pw.pick([namedtuple("Sword", "power")(1), namedtuple("Shield", "power")(1)])[0]


@pytest.mark.parametrize(
    ("act", "error", "words"),
    [
        (
            lambda: pw.search(TakesTooMany()),
            pw.RulesError,
            r"self.score = self.deck.draw\(\)(.|\n)*is empty",
        ),
        (
            lambda: pw.search(AsksWithDice()),
            pw.RulesError,
            r"line \d+: roll\(\) is called in legal_moves\(\)",
        ),
        (lambda: pw.search(ShowsTheDeck()), pw.RulesError, r"Give len\(deck\)"),
        (lambda: pw.search(TwoKindsOfTuple()), pw.RulesError, "frozen dataclasses"),
        (lambda: pw.Deck({"gold": 1, "rock": 9}), TypeError, r"elements\(\)"),
        (lambda: pw.pick({1: 2, 7: 1}), TypeError, "weights"),
        (DealsTooSoon, pw.RulesError, r"Draw in setup\(\)"),
        (lambda: pw.roll(6), pw.RulesError, "outside the rules"),
        (
            lambda: pw.search(NeverStops(), nodes=10),
            pw.LimitExceeded,
            "more than 1,000 times, at .*line",
        ),
    ],
)
def test_misuse_is_explained(act, error, words):
    with pytest.raises(error, match=words):
        act()
