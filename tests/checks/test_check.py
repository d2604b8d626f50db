"""`check` names each common mistake, with moves that show it."""

import math
import random
import sys

import pytest

import plywise as pw
from support import Ring, Subtraction, sample

PLAYED = []


class Stuck(Subtraction):
    def is_over(self):
        return False


class Duplicates(Subtraction):
    def legal_moves(self):
        return [min(n, self.stones) for n in (1, 2) if self.stones]


class Unstable(Subtraction):
    def legal_moves(self):
        return [n for n in (1, 2, 3) if n <= self.stones and (n == 1 or random.random() < 0.5)]


class Meddling(Subtraction):
    def evaluate(self, player):
        self.stones += self.stones == 5
        return 0


class InTheClass(Subtraction):
    taken = []  # noqa: RUF012

    def legal_moves(self):
        return [n for n in (1, 2, 3) if n <= self.stones - len(self.taken) % 5]

    def play(self, move):
        self.taken.append(move)
        super().play(move)


class InAGlobal(Subtraction):
    def play(self, move):
        PLAYED[:] = [move, *PLAYED[:3]]
        super().play(move)


class NotANumber(Subtraction):
    def evaluate(self, player):
        return math.nan if self.stones == 3 else 0.0


class BadOdds(Subtraction):
    def to_move(self):
        return pw.CHANCE if self.stones == 10 else self.turn

    def chances(self):
        return [(1, 0.5), (2, 0.4)]


class RandomStart(Subtraction):
    def __init__(self):
        super().__init__(random.randrange(10, 10_000) % 997 + 5)


class Dice(Subtraction):
    def play(self, move):
        super().play(min(move + random.randrange(3), self.stones))


class Lottery(Subtraction):
    def utility(self, player):
        return random.random()


class WrongMover(Subtraction):
    def to_move(self):
        return self.turn + 1


class CoarseKey(Subtraction):
    def key(self):
        return self.stones


Kalah = type(sample("kalah"))


class Backwards(Kalah):
    def evaluate(self, player):
        return -super().evaluate(player)


class ForTheMover(Kalah):
    def evaluate(self, player):
        return super().evaluate(self.turn)


class BySetOrder(Subtraction):
    def play(self, move):
        super().play(next(iter({move, 1})))


class LooksAhead(Subtraction):
    def threatens(self, move):
        self.play(move)
        return self.stones < 4


@pytest.mark.parametrize(
    ("cls", "kind", "words"),
    [
        (LooksAhead, "query-changes", "threatens() changes the position"),
        (Stuck, "no-moves", "no legal moves"),
        (Duplicates, "duplicate-moves", "duplicate move 1"),
        (Unstable, "unstable-moves", "asked twice"),
        (Meddling, "query-changes", "evaluate() changes the position (self.stones)"),
        (InTheClass, "shared-state", "InTheClass.taken"),
        (InAGlobal, "shared-state", "PLAYED"),
        (NotANumber, "nan", "NaN"),
        (BadOdds, "probabilities", "sum to 0.9"),
        (RandomStart, "random-init", "self.stones"),
        (Dice, "random-play", "Instead, write pw.pick(range(3))"),
        (Lottery, "random-utility", "another answer"),
        (WrongMover, "to_move", "not 2"),
        (CoarseKey, "key", "another mover"),
        (Backwards, "evaluation-side", "against their utility"),
        (ForTheMover, "evaluation-side", "same number"),
    ],
)
def test_mistakes(cls, kind, words):
    report = pw.check(cls(), games=80)
    (problem,) = [each for each in report.problems if each.kind == kind]
    assert not report.ok
    assert words in problem
    assert problem in str(report)


def test_rules_that_depend_on_the_order_of_a_set_are_left_to_cpython():
    report = pw.check(BySetOrder(), games=80)
    assert (report.ok, report.native) == (True, False)
    assert "order of a set" in report.problems[0]


def test_the_moves_lead_to_the_problem():
    assert Subtraction().after(*pw.check(Stuck()).problems[0].moves).stones == 0
    assert Subtraction().after(*pw.check(BadOdds()).problems[0].moves).stones == 10


def test_a_search_refuses_state_that_all_positions_share():
    with pytest.raises(pw.RulesError, match=r"InTheClass\.taken"):
        pw.search(InTheClass(), depth=3)


class Talkative(Subtraction):
    def play(self, move):
        print(end="", file=sys.stderr)
        super().play(move)


def test_why_rules_did_not_compile():
    report = pw.check(Talkative())
    assert (report.ok, report.native) == (True, False)
    assert (
        f"test_check.py, line {Talkative.play.__code__.co_firstlineno + 1}: print()"
        in report.problems[0]
    )


def test_what_kind_of_game():
    report = pw.check(pw.load("tic-tac-toe"), games=1000)
    assert (report.players, report.chance, report.hidden_information, report.constant_sum) == (
        2,
        False,
        False,
        True,
    )
    assert report.length == pytest.approx(7.63, abs=0.15)
    assert 10**report.log10_tree_size == pytest.approx(549_946, rel=0.1)
    assert pw.check(sample("pig_to_20"), games=20).chance


class Endless(Ring):
    def legal_moves(self):
        return ["step"]


def test_a_game_that_never_ends():
    report = pw.check(Endless(), games=3)
    assert (report.ok, report.log10_tree_size, [each.kind for each in report.problems]) == (
        True,
        None,
        ["endless"],
    )


def test_a_missing_method():
    assert "needs to_move() and legal_moves()" in pw.check(pw.Game()).problems[0]


class Knowing(Subtraction):
    """All of this is true."""

    def value_bounds(self):
        return (1, 1) if self.stones % 4 else ((-1, 2), (-1, self.stones // 2))

    def sufficient_moves(self):
        return [self.stones % 4 or 1]

    def canonical_key(self):
        return self.stones


@pytest.mark.parametrize(
    ("hook", "wrong"),
    [
        ("value_bounds", lambda self: (1, 1)),
        ("value_bounds", lambda self: ((1, 1), 1) if self.stones % 4 else (-1, 1)),
        ("sufficient_moves", lambda self: [1]),
        ("forcing_moves", lambda self: [3]),
        ("canonical_key", lambda self: self.stones // 2),
    ],
)
def test_what_a_game_tells_the_solver_is_tested(hook, wrong):
    assert pw.check(Knowing(), games=10).ok
    report = pw.check(type("Mistaken", (Knowing,), {hook: wrong})(), games=10)
    assert [problem.kind for problem in report.problems if problem.is_error] == [hook]
