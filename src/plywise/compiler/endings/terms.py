"""Values that the source does not fix, and the cases into which questions about them split.

A `Term` is a polynomial in unknowns, so that `mine - theirs` and `theirs - mine` cancel. An unknown
is named by how it was computed: the same question of the same position has the same answer.
"""

from __future__ import annotations

import numbers
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

from plywise.core.values import SCALARS

T = TypeVar("T")
Monomial = tuple[int, ...]


class TooManyCases(Exception):
    pass


class Impossible(Exception):
    """In this case the rules raise, or the game is not over."""


@dataclass(frozen=True)
class Term:
    parts: tuple[tuple[Monomial, Any], ...]
    """Products of unknowns, in order, each with its coefficient."""


def _parts(value: Any) -> tuple[tuple[Monomial, Any], ...]:
    return value.parts if isinstance(value, Term) else (((), value),)


def _collected(parts: Iterator[tuple[Monomial, Any]]) -> Any:
    sums = defaultdict[Monomial, Any](int)
    for monomial, coefficient in parts:
        sums[monomial] += coefficient
    kept = tuple(sorted(part for part in sums.items() if part[1]))
    return Term(kept) if any(monomial for monomial, _ in kept) else sums[()]


def add(left: Any, right: Any) -> Any:
    return _collected(iter(_parts(left) + _parts(right)))


def multiply(left: Any, right: Any) -> Any:
    return _collected(
        (tuple(sorted(m + n)), a * b) for m, a in _parts(left) for n, b in _parts(right)
    )


def is_numeric(value: Any) -> bool:
    return isinstance(value, Term | numbers.Real)


def is_known(value: Any) -> bool:
    if isinstance(value, tuple | list):
        return all(map(is_known, value))
    return (
        all(map(is_known, value.values())) if isinstance(value, dict) else type(value) is not Term
    )


def leading_sign(term: Term) -> int:
    return 1 if term.parts[-1][1] > 0 else -1


@dataclass
class Case:
    """One way in which the questions can be answered."""

    script: list[int]
    """Which answer to take, for as many questions as have been met before."""
    steps_left: int
    """For this case and all after it."""
    forgets: bool = False
    """Whether the position may change between questions, so that no answer binds another."""
    choices: list[tuple[int, int]] = field(default_factory=list)
    asked: set[Hashable] = field(default_factory=set)
    _answers: dict[Hashable, Any] = field(default_factory=dict)
    _unknowns: dict[Hashable, int] = field(default_factory=dict)
    _signs: dict[Term, dict[Any, int]] = field(default_factory=dict)
    _equals: dict[Term, Any] = field(default_factory=dict)
    _named: list[Any] = field(default_factory=list)

    def spend(self) -> None:
        self.steps_left -= 1
        if self.steps_left < 0:
            raise TooManyCases

    def name_of(self, value: Any) -> Any:
        if isinstance(value, tuple | list):
            return type(value), *map(self.name_of, value)
        if isinstance(value, dict):
            return dict, self.name_of(list(value.items()))
        if isinstance(value, Term) or type(value) in SCALARS:
            return type(value), value
        self._named.append(value)  # So that its id is not used again.
        return id(value)

    def unknown(self, *how: Any) -> Term:
        name = object() if self.forgets else self.name_of(how)
        return Term((((self._unknowns.setdefault(name, len(self._unknowns)),), 1),))

    def choose(self, question: Any, answers: Sequence[T]) -> T:
        self.asked.add(question)
        if self.forgets or question not in self._answers:
            if not answers:
                raise Impossible
            place = len(self.choices)
            self.choices.append(
                (self.script[place] if place < len(self.script) else 0, len(answers))
            )
            self._answers[question] = answers[self.choices[-1][0]]
        answer: T = self._answers[question]
        return answer

    def is_true(self, value: Any) -> bool:
        if isinstance(value, Term) and value in self._equals:
            self.asked.add(value)
            value = self._equals[value]
        return self.choose(value, (True, False)) if isinstance(value, Term) else bool(value)

    def sign(self, value: Any) -> int:
        """Each term is compared with numbers, and those answers must agree with each other."""
        if not isinstance(value, Term):
            return int(value > 0) - int(value < 0)
        way, constant = leading_sign(value), dict(value.parts).get((), 0)
        term, bar = multiply(add(value, -constant), way), -constant * way
        known = self._signs.setdefault(term, {})
        lowest = any(sign >= 0 and other > bar for other, sign in known.items())
        highest = any(sign <= 0 and other < bar for other, sign in known.items())
        known[bar] = self.choose((term, bar), (1,) if lowest else (-1,) if highest else (1, 0, -1))
        return known[bar] * way

    def is_equal(self, left: Any, right: Any) -> bool:
        if is_known(left) and is_known(right):
            return bool(left == right)
        if is_numeric(left) and is_numeric(right):
            return self.sign(add(left, multiply(right, -1))) == 0
        term, other = (left, right) if isinstance(left, Term) else (right, left)
        question = frozenset(map(self.name_of, (left, right)))
        if not isinstance(term, Term) or not is_known(other):
            return self.choose(question, (True, False))
        answers = [bool(self._equals[term] == other)] if term in self._equals else [True, False]
        if is_equal := self.choose(question, answers):
            self._equals[term] = other
        return is_equal


def in_every_case(work: Callable[[Case], T], steps: int, forgets: bool = False) -> list[T]:
    case, found = Case([], steps, forgets), []
    while True:
        with suppress(Impossible):
            found.append(work(case))
        open_at = [place for place, (taken, count) in enumerate(case.choices) if taken + 1 < count]
        if not open_at:
            return found
        *same, last = (taken for taken, _ in case.choices[: open_at[-1] + 1])
        case = Case([*same, last + 1], case.steps_left, forgets)
