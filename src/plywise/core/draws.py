"""Dice, decks and bags: what a rule draws from in the middle of a move."""

from __future__ import annotations

import bisect
import itertools
import math
import operator
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property
from types import FrameType
from typing import Any, Generic, TypeVar, overload

from plywise.core.cards import as_outcome, is_value, order_key
from plywise.core.values import LIBRARY_SLOTS, SCALARS, attributes, clone, freeze, is_plain_object
from plywise.support.errors import LimitExceeded, RulesError
from plywise.support.limits import MAX_DRAWS, MAX_MOVES, RANDOM_BITS

T = TypeVar("T")


class Suspended(BaseException):
    """Ends a run of a move at the first draw whose outcome is not yet known."""


@dataclass
class Draw:
    """The chance turn that one draw is. Equal options are one outcome."""

    options: Sequence[Any]
    weights: Sequence[float] | None = None
    are_values: bool = True
    """Otherwise an outcome is an option's position."""

    @cached_property
    def outcomes(self) -> Sequence[Any]:
        return list(map(as_outcome, self.options)) if self.are_values else range(len(self.options))

    @cached_property
    def chances(self) -> list[tuple[Any, float]]:
        weights, merged = self.weights or [1] * len(self.options), dict[Any, list[Any]]()
        for outcome, weight in zip(self.outcomes, weights, strict=True):
            entry = merged.setdefault(_hashable(outcome), [outcome, 0])
            entry[1] += weight
            if isinstance(outcome, tuple) and type(outcome) is not type(entry[0]):
                raise RulesError(
                    f"{entry[0]!r} and {outcome!r} are equal, as tuples, so a draw cannot tell "
                    "them apart. Make them frozen dataclasses."
                )
        total = sum(weights)
        return [(outcome, weight / total) for outcome, weight in merged.values() if weight]

    def place_of(self, outcome: Any) -> int:
        """Of the first option that it stands for, or -1 if it cannot be drawn."""
        places = [place for place, own in enumerate(self.outcomes) if own == outcome]
        is_possible = any(self.weights is None or self.weights[place] for place in places)
        return places[0] if is_possible else -1

    def at_random(self, bits: int) -> int:
        place = bits * len(self.options) >> RANDOM_BITS
        if self.weights is not None:
            totals = list(itertools.accumulate(self.weights))
            place = bisect.bisect_right(totals, totals[-1] * (bits / (1 << RANDOM_BITS)))
        return self.outcomes.index(self.outcomes[place])


def _hashable(outcome: Any) -> Any:
    try:
        hash(outcome)
    except TypeError:
        return type(outcome), freeze(outcome)
    return outcome


@dataclass
class Run:
    """One run of a move, from its start."""

    game: object
    drawn: list[int]
    """The place of each outcome so far among its draw's options."""
    supply: Callable[[Draw], int | None]
    """Gives those of further draws, or `None` to stop there."""
    count: int = 0
    lacking: Draw | None = None


current_run = ContextVar[Run | None]("current_run", default=None)


def _draw(what: str, draw: Draw) -> int:
    if (run := current_run.get()) is None:
        raise _misplaced(what)
    if run.count == len(run.drawn):
        if run.count >= MAX_DRAWS:
            raise LimitExceeded(
                f"One move draws more than {MAX_DRAWS:,} times, at {_users_line()}. "
                "Does a loop never end? To draw again until the outcome suits, pick() among those "
                "that do."
            )
        # A bare `except` in the rules may have swallowed the last suspension.
        if run.lacking is not None or (place := run.supply(draw)) is None:
            run.lacking = run.lacking or Draw(clone(draw.options), draw.weights, draw.are_values)
            raise Suspended
        run.drawn.append(place)
    run.count += 1
    return run.drawn[run.count - 1]


def _callers() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe()
    while frame is not None:
        if frame.f_globals is not globals():
            yield frame
        frame = frame.f_back


def _users_line() -> str:
    frame = next(_callers())
    return f"{frame.f_code.co_filename}, line {frame.f_lineno}"


def _misplaced(what: str) -> RulesError:
    method = None
    for frame in _callers():
        code = frame.f_code
        is_ours = frame.f_globals.get("__name__", "").startswith("plywise.")
        owner = frame.f_locals.get(code.co_varnames[0]) if code.co_argcount else None
        method = code.co_name if hasattr(type(owner), LIBRARY_SLOTS[0]) and not is_ours else method
        if is_ours and method:
            break
    if method is None:
        advice = "outside the rules of a game. Draw in a game's play() or setup()."
    elif method in ("__init__", "__post_init__", "setup"):
        advice = "while the game is made. Draw in setup(), which runs by itself after __init__."
    elif method in ("play", "resolve"):
        advice = "by code that was not yet there when the first game of this class was made."
    else:
        advice = f"in {method}(), which must only ask. Draw in play(), and keep the result in self."
    return RulesError(f"{_users_line()}: {what} is called {advice}")


def roll(sides: int = 6) -> int:
    """A fair die, from 1 to `sides`. Call it in `play` or `setup`."""
    if not 1 <= operator.index(sides) <= MAX_MOVES:
        raise ValueError(f"A die has from 1 to {MAX_MOVES:,} sides, not {sides}.")
    return _draw("roll()", Draw(range(1, sides + 1))) + 1


def pick(options: Iterable[T], weights: Iterable[float] | None = None) -> T:
    """One of the options, in proportion to the weights. Call it in `play` or `setup`."""
    if isinstance(options, dict) and weights is None:
        raise TypeError(
            "pick() would ignore a dict's values. Write pick(odds, odds.values()) if they are "
            "weights, or else pick(list(odds))."
        )
    if isinstance(options, set | frozenset):
        if weights is not None:
            raise ValueError("A set has no order for weights to follow. Give pick() a list.")
        options = sorted(options, key=order_key)
    listed, odds = list(options), None if weights is None else list(map(float, weights))
    if not listed:
        raise IndexError("pick() has nothing to pick from.")
    if odds is not None and len(odds) != len(listed):
        raise ValueError(f"pick() has {len(listed)} options and {len(odds)} weights.")
    if odds is not None and not (min(odds) >= 0 and 0 < sum(odds) < math.inf):
        raise ValueError(f"Weights cannot be negative, or all 0, as these are: {odds}")
    return listed[_draw("pick()", Draw(listed, odds, all(map(is_value, listed))))]


def _unless_counted(cards: Iterable[T]) -> Iterable[T]:
    if isinstance(cards, dict):
        raise TypeError(
            "A deck would ignore a dict's values. Give it Counter(cards).elements() if they are "
            "counts, or else list(cards)."
        )
    return cards


def holds_a_deck(seen: Any) -> bool:
    waiting, met = [seen], dict[int, Any]()
    while waiting:
        if isinstance(part := waiting.pop(), Deck):
            return True
        if type(part) not in SCALARS and id(part) not in met:
            met[id(part)] = part
            fields = attributes(part) if is_plain_object(part) else part
            waiting += fields.values() if isinstance(fields, dict) else ()
            waiting += fields if isinstance(fields, list | tuple) else ()
    return False


class Deck(Generic[T]):
    """A pile of cards or a bag of tiles. It has no order, so there is nothing to peek at."""

    __slots__ = ("_cards",)

    def __init__(self, cards: Iterable[T] = ()) -> None:
        self._cards = sorted(_unless_counted(cards), key=order_key)

    @overload
    def draw(self) -> T: ...

    @overload
    def draw(self, count: int) -> list[T]: ...

    def draw(self, count: int | None = None) -> T | list[T]:
        """Take a card at random, or a list of so many. Call it in `play` or `setup`."""
        wanted = 1 if count is None else operator.index(count)
        if wanted < 0:
            raise ValueError(f"{wanted} cards cannot be drawn.")
        if wanted > len(self._cards):
            left = f"has only {len(self._cards)}" if self._cards else "is empty"
            raise IndexError(f"Cannot draw {wanted}: the deck {left}. Test len(deck) first.")
        cards = [self._cards.pop(_draw("draw()", Draw(self._cards))) for _ in range(wanted)]
        return cards[0] if count is None else cards

    def add(self, card: T) -> None:
        """Shuffle a card in."""
        bisect.insort(self._cards, card, key=order_key)

    def extend(self, cards: Iterable[T]) -> None:
        """Shuffle some cards in."""
        self._cards[:] = sorted([*self._cards, *_unless_counted(cards)], key=order_key)

    def remove(self, card: T) -> None:
        """Take out a card that is known to be there."""
        if card not in self._cards:
            raise ValueError(f"{card!r} is not in the deck.")
        self._cards.remove(card)

    def __len__(self) -> int:
        return len(self._cards)

    def __contains__(self, card: object) -> bool:
        return card in self._cards

    def __iter__(self) -> Iterator[T]:
        return iter(self._cards)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Deck) and self._cards == other._cards

    def __copy__(self) -> Deck[T]:
        return Deck(self._cards)

    def __repr__(self) -> str:
        return f"Deck({self._cards!r})"

    def __str__(self) -> str:
        return f"{len(self)} card{'s' * (len(self) != 1)}"
