"""The last few checkers, solved exactly with the cube. No gammon is left to play for."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.games.backgammon.equities import ODDS, Stakes
from plywise.games.backgammon.notation import BAR, CHECKERS, HOME, OFF
from plywise.games.backgammon.rules import ROLLS, Cubeless

Home = tuple[int, ...]
"""The checkers on each point of it."""
_MOST_HOMES, _MOST_PAIRS = 400, 25_000


def home_of(checkers: list[int]) -> Home:
    return tuple(checkers[1 : HOME + 1])


def is_bearing_off(checkers: list[int]) -> bool:
    """Whether some are off, and the rest at home."""
    return sum(home_of(checkers)) == CHECKERS - checkers[OFF] < CHECKERS


@functools.cache
def _plays(home: Home) -> list[list[Home]]:
    """For each roll."""
    game, found = Cubeless(), list[list[Home]]()
    own = [CHECKERS - sum(home), *home, *[0] * (BAR - HOME)]
    game.checkers[1] = [0] * (BAR + 1)
    for game.dice, _ in ROLLS:
        game.checkers[0], after = own, []
        for turn in game.legal_moves():
            counts = own[:]
            for source, target in turn:
                counts[source], counts[target] = counts[source] - 1, counts[target] + 1
            after.append(home_of(counts))
        found.append(after)
    return found


@functools.cache
def _longest(home: Home) -> int:
    return 1 + max(_longest(each) for own in _plays(home) for each in own) if any(home) else 0


def _homes_below(home: Home) -> int:
    """How many have no more checkers than this one on or above any point."""
    ways = np.ones(1, int)
    for most in np.cumsum(home[::-1]):
        ways = np.pad(ways, (0, most + 1 - len(ways))).cumsum()
    return int(ways.sum())


class _Side:
    """The homes that one leads to. The empty one is number 0."""

    def __init__(self, start: Home) -> None:
        homes = list(dict.fromkeys([(0,) * HOME, start]))
        self.numbers = {home: number for number, home in enumerate(homes)}
        for home in homes:
            for after in (each for own in _plays(home) for each in own):
                if self.numbers.setdefault(after, len(homes)) == len(homes):
                    homes.append(after)
        most = max(len(own) for home in homes for own in _plays(home))
        self.after = np.array(
            [[[self.numbers[n] for n in (own * most)[:most]] for own in _plays(h)] for h in homes]
        )
        """By home, roll and play. Plays are repeated to fill it."""


class Bearoff:
    """Its tables are by the home of the player on roll, and then the other's. Side 0 begins."""

    def __init__(self, homes: list[Home]) -> None:
        self.sides, self.rolls = list(map(_Side, homes)), 2 * max(map(_longest, homes))
        self._known: dict[tuple[Stakes, int, int], NDArray[Any]] = {}

    @classmethod
    def of(cls, game: Cubeless) -> Bearoff | None:
        """If the position is small enough."""
        sides = game.checkers[:: -1 if game.turn else 1]
        if not all(map(is_bearing_off, sides)):
            return None
        homes = list(map(home_of, sides))
        first, second = map(_homes_below, homes)
        return (
            cls(homes) if first + second <= _MOST_HOMES and first * second <= _MOST_PAIRS else None
        )

    def rolling(self, stakes: Stakes, side: int, rolls: int) -> Any:
        """If the game ends within so many rolls, as it must when those are `self.rolls`."""
        if stakes.away is None and stakes.cube > 2 and stakes.may_double(stakes.owner):
            return self.rolling(stakes._replace(cube=2), side, rolls) * (stakes.cube / 2)
        if (key := (stakes, side, rolls)) not in self._known:
            left = -self.on_roll(stakes.turned(), 1 - side, rolls - 1).T
            self._known[key] = ODDS @ left[self.sides[side].after].max(axis=2)
        return self._known[key]

    def on_roll(self, stakes: Stakes, side: int, rolls: int) -> NDArray[Any]:
        """Before the choice of whether to double."""
        values = np.zeros((len(self.sides[side].after), len(self.sides[1 - side].after)))
        if rolls:
            values[:] = stakes.with_the_choice(lambda own: self.rolling(own, side, rolls))
        values[:, 0] = stakes.payoff(-1)
        return values
