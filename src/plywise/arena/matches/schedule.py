"""Who sits where in each game, with which seed and which opening.

A round is one group of entrants taking every seat in turn, with one opening and the same dice.
"""

from __future__ import annotations

import itertools
import os
import random
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from plywise.arena.matches.conditions import Conditions
from plywise.arena.players import RandomPlayer
from plywise.core import contract
from plywise.core.game import CHANCE, Game
from plywise.core.history import advance, advance_by_text, bare_copy, past_of, position_stamp
from plywise.core.identity import fingerprint
from plywise.core.making import made_again, make, options_of
from plywise.core.payoffs import outcome
from plywise.support.errors import FormatError, IllegalMove
from plywise.support.options import whole_number
from plywise.support.text import read_lines

_OPENING_TRIES, _REMAKINGS = 200, 8


@dataclass(frozen=True)
class Fixture:
    number: int
    round: int
    seats: tuple[int, ...]
    """The entrant in each."""
    seed: int
    start: Game
    opening: Hashable = None
    """Equal for rounds that start alike, but for the luck of the deal."""

    @property
    def places(self) -> list[tuple[int, int]]:
        """For each seat: its entrant, and which copy of that entrant sits there."""
        return [(each, self.seats[:seat].count(each)) for seat, each in enumerate(self.seats)]


def derived_seed(*parts: object) -> int:
    return random.Random(repr(parts)).getrandbits(53)


class Openings:
    """A number of random moves, or positions that are given."""

    def __init__(self, game: Game, given: Any) -> None:
        self._game, self.plies, self.listed = game, 0, list[Game]()
        self._used: set[str] = set()
        if isinstance(given, str | os.PathLike):
            lines = [(n, line) for n, line in read_lines(given) if not line.startswith("#")]
            self.listed = [self._read(line, f"Line {number} of {given}") for number, line in lines]
        elif isinstance(given, list | tuple):
            self.listed = [self._read(each, f"Opening {n}") for n, each in enumerate(given, 1)]
        else:
            self.plies = whole_number("openings", given or 0, 0)
            return
        if not self.listed:
            raise FormatError("The list of openings is empty.")

    def _read(self, given: Any, place: str) -> Game:
        game = self._game
        try:
            start = given if isinstance(given, type(game)) else self._from_notation(given)
        except (IllegalMove, FormatError) as error:
            raise FormatError(f"{place}: {error}") from None
        if outcome(start) is not None:
            raise FormatError(f"{place} is a finished game.")
        return start

    def _from_notation(self, given: Any) -> Game:
        game = self._game
        if not isinstance(given, str):
            return advance(game, given if isinstance(given, list | tuple) else [given])
        try:
            return advance_by_text(game, given)
        except IllegalMove as error:
            try:
                return make(type(game), (options_of(game) or {}) | {"position": given})
            except FormatError:
                raise error from None

    @cached_property
    def is_dealt_in_init(self) -> bool:
        """Then one start would be the same deal in every game."""
        starts = [] if past_of(self._game).moves else made_again(self._game, _REMAKINGS)
        is_random = len(set(map(position_stamp, starts))) > 1
        return is_random and len(set(map(fingerprint, starts))) > 1

    def _start(self, seed: int) -> Game:
        if not self.is_dealt_in_init:
            return self._game
        states = random.getstate(), np.random.get_state()
        try:
            random.seed(seed)
            np.random.seed(random.getrandbits(32))
            return made_again(self._game, 1)[0]
        finally:
            random.setstate(states[0])
            np.random.set_state(states[1])

    def _at_random(self, start: Game, seed: int) -> Game:
        """Chance turns are not counted. An opening is used twice only if no other is found."""
        chooser, found = RandomPlayer(seed), None
        for _ in range(_OPENING_TRIES):
            game, line, left = start, [], self.plies
            while left and outcome(game) is None:
                line.append(chooser.choose(game))
                left -= (
                    contract.mover(bare_copy(game), contract.player_count(game)) != CHANCE
                    or len(line) > 100 * self.plies
                )
                game = advance(game, line[-1:])
            if outcome(game) is None:
                found = game
                if repr(line) not in self._used:
                    self._used.add(repr(line))
                    return game
        if found is None:
            raise FormatError(
                f"No random opening of {self.plies} plies leaves the game unfinished."
            )
        self._used.clear()
        return found

    def key_of(self, start: Game) -> Hashable:
        is_dealt = not self.listed and self.is_dealt_in_init
        return is_dealt or position_stamp(start), repr(past_of(start).moves)

    def for_round(self, number: int, seed: int) -> Game:
        if self.listed:
            return self.listed[number % len(self.listed)]
        start = self._start(seed)
        return self._at_random(start, derived_seed(seed, "opening")) if self.plies else start


def groups_of(entrants: int, seats: int) -> list[tuple[int, ...]]:
    """Two entrants at a larger table are one against copies of the other."""
    if seats == 1:
        return [tuple(range(entrants))]
    if entrants < seats:
        return [(0, *[1] * (seats - 1))]
    return list(itertools.combinations(range(entrants), seats))


def _seatings(group: Sequence[int], seats: int, turn: int) -> list[tuple[int, ...]]:
    """Who follows whom matters too, so that changes from round to round."""
    if seats == 1:
        return [(entrant,) for entrant in group]
    others = list(group[1:])
    if len(set(others)) > 1:
        random.Random(turn // 2).shuffle(others)
    order = (group[0], *(reversed(others) if turn % 2 else others))
    return [order[-shift:] + order[:-shift] for shift in range(seats)]


def fixtures(
    conditions: Conditions, games: int, seed: int, openings: Openings
) -> Iterator[Fixture]:
    """Each group plays `games`. More games later only add to the list."""
    groups = groups_of(len(conditions.entrants), conditions.seats)
    size, rounds = len(groups[0]), itertools.count()
    start: Game | None = None
    opening: Hashable = None
    for turn in range(-(-games // size)):
        own_seed = derived_seed(seed, turn)
        before, start = start, openings.for_round(turn, own_seed)
        opening = opening if start is before else openings.key_of(start)
        for group, number in zip(groups, rounds, strict=False):
            for place, seats in enumerate(
                _seatings(group, conditions.seats, turn)[: games - turn * size]
            ):
                yield Fixture(number * size + place, number, seats, own_seed, start, opening)
