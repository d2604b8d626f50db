"""The one-sided bear-off table: the rolls that each home takes, played for the least mean."""

from __future__ import annotations

import functools
import itertools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.games.backgammon.bearoff import home_of, is_bearing_off
from plywise.games.backgammon.equities import ODDS, OUTCOMES
from plywise.games.backgammon.notation import CHECKERS, HOME
from plywise.games.backgammon.rules import ROLLS, Cubeless

_DIGITS = CHECKERS ** np.arange(HOME)
_MOST_ROLLS = 3 * (CHECKERS - 1) + 1


def _after_one_die(homes: NDArray[Any]) -> Any:
    """By home, die and the point that is moved from. An illegal step repeats a legal one."""
    codes, points = homes @ _DIGITS, np.arange(HOME)
    highest = ((homes > 0) * points).max(axis=1)[:, None, None]
    targets = points - np.arange(1, HOME + 1)[:, None]
    is_legal = (homes > 0)[:, None] & ((targets >= -1) | (points == highest))
    changes = np.where(targets >= 0, _DIGITS[targets.clip(0)], 0) - _DIGITS
    after = codes[:, None, None] + changes * is_legal
    return codes.searchsorted(np.where(is_legal, after, np.take_along_axis(after, highest, 2)))


class RollsNeeded:
    """For every home of up to 14 checkers. The empty one is number 0."""

    def __init__(self) -> None:
        bars = np.array(list(itertools.combinations(range(CHECKERS - 1 + HOME), HOME)))
        homes = (np.diff(bars, prepend=-1) - 1)[:, ::-1]
        self._codes, steps = homes @ _DIGITS, _after_one_die(homes)
        self.means = np.zeros(len(homes))
        self.best = np.zeros((len(homes), len(ROLLS)), int)
        """The home that each roll is played to."""
        self.chances = np.zeros((len(homes), _MOST_ROLLS), np.float32)
        """Of taking just so many rolls."""
        self.chances[0, 0], pips = 1, homes @ np.arange(1, HOME + 1)
        # By home, die, and how many times less one it is played: the best home to end on.
        ends = np.zeros((len(homes), HOME, 4), int)
        dice, (high, low) = np.arange(HOME), np.array([roll for roll, _ in ROLLS]).T - 1
        for layer in (np.flatnonzero(pips == count) for count in range(1, pips.max() + 1)):
            after = steps[layer]
            ends[layer, :, 0] = self._least(after)
            for times in range(1, 4):
                ends[layer, :, times] = self._least(ends[after, dice[:, None], times - 1])
            orders = [ends[after[:, a], b[:, None], 0] for a, b in ((high, low), (low, high))]
            mixed = self._least(np.concatenate(orders, axis=-1))
            best = self.best[layer] = np.where(high == low, ends[layer][:, high, 3], mixed)
            self.means[layer] = 1 + self.means[best] @ ODDS
            self.chances[layer, 1:] = ODDS.astype(np.float32) @ self.chances[best, :-1]

    def _least(self, homes: NDArray[Any]) -> Any:
        return np.take_along_axis(homes, self.means[homes].argmin(-1)[..., None], -1)[..., 0]

    def number(self, checkers: list[int]) -> int:
        return int(self._codes.searchsorted(home_of(checkers) @ _DIGITS))

    def by_first_roll(self, home: int) -> Any:
        """`chances`, once that is known."""
        return np.roll(self.chances[self.best[home]], home > 0, axis=-1)


rolls_needed = functools.cache(RollsNeeded)


class Race:
    """As an `Outlook` for the player on turn, once both have begun to bear off."""

    def __init__(self, game: Cubeless) -> None:
        self._game, self._table, self.nodes = game, rolls_needed(), 0

    @classmethod
    def of(cls, game: Cubeless) -> Race | None:
        return cls(game) if all(map(is_bearing_off, game.checkers)) else None

    def chances(self, move: Any, rolls: int, _: NDArray[Any]) -> NDArray[Any]:
        game, table = self._game if move is None else self._game.after(move), self._table
        homes = (table.number(game.checkers[game.turn ^ side]) for side in range(2))
        first, second = (
            table.by_first_roll(home) if rolls > side else table.chances[home]
            for side, home in enumerate(homes)
        )
        takes_as_long = second[..., ::-1].cumsum(-1, float)[..., ::-1]
        wins = np.clip(first @ takes_as_long.T, 0, 1)
        wins, self.nodes = wins if move is None else 1 - wins, self.nodes + wins.size
        won, lost = (np.equal(OUTCOMES, each) for each in (1, -1))
        return np.asarray(np.multiply.outer(wins, won) + np.multiply.outer(1 - wins, lost))
