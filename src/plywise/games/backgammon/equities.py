"""What a position is worth with the cube, from the chances of its outcomes without one.

As in Janowski's formulas, it is a blend of two values. With a dead cube, the game is played out.
With a live one the chances drift without jumps, so that a player doubles just at the cash point.
In a match, points are worth what they do to the chance of winning it. The table of those chances
comes from the same formulas, applied to the start of each game.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plywise.games.backgammon.notation import CENTRE, HIGHEST_CUBE, Standing
from plywise.games.backgammon.rules import ROLLS

Chances = NDArray[Any]
"""The last axis has those of `OUTCOMES`."""
OUTCOMES = (-3, -2, -1, 1, 2, 3)
ODDS = np.array([chance for _, chance in ROLLS])
_LIFE, _LIFE_AT_THE_START, _REDOUBLES, _TINY = 0.68, 0.8, 5, 1e-9
"""The live cube's share of the blend."""
_WINS, _FIRST_ROLLS_EDGE = np.array([0.725, 0.263, 0.012]), 0.035
"""Of new games: how wins divide into plain ones, gammons and backgammons."""


class Stakes(NamedTuple):
    """For one player, who is 0 as an `owner`. Equities in a match are from -1 to 1."""

    cube: int
    owner: int
    away: tuple[int, int] | None
    """In a match: the points that each still needs."""
    is_crawford: bool = False
    jacoby: bool = False

    @classmethod
    def of(cls, standing: Standing, player: int) -> Stakes:
        match, score = standing.match, standing.score
        owner = CENTRE if standing.owner == CENTRE else standing.owner ^ player
        away = (match - score[player], match - score[1 - player]) if match else None
        return cls(standing.cube, owner, away, standing.is_crawford, standing.jacoby)

    def turned(self) -> Stakes:
        owner = CENTRE if self.owner == CENTRE else 1 - self.owner
        return self._replace(owner=owner, away=self.away and self.away[::-1])

    def doubled_by(self, side: int) -> Stakes:
        return self._replace(cube=2 * self.cube, owner=1 - side)

    def may_double(self, side: int) -> bool:
        is_live = self.cube < (self.away[side] if self.away else HIGHEST_CUBE)
        return is_live and self.owner != 1 - side and not self.is_crawford

    def payoff(self, outcome: int) -> float:
        if self.jacoby and self.owner == CENTRE:
            outcome = 1 if outcome > 0 else -1
        if self.away is None:
            return outcome * self.cube
        own = self.away[0] - max(outcome, 0) * self.cube
        other = self.away[1] + min(outcome, 0) * self.cube
        return match_equity(own, other, min(self.away) > 1 and min(own, other) == 1)

    def payoffs(self) -> NDArray[Any]:
        return np.array([self.payoff(each) for each in OUTCOMES])

    def _ends(self, mix: Chances) -> tuple[Any, Any]:
        """The mean payoff of a loss, and of a win."""
        payoffs = self.payoffs()
        return mix[..., :3] @ payoffs[:3], mix[..., 3:] @ payoffs[3:]

    def _cash_point(self, mix: Chances, redoubles: int) -> Any:
        """The chance of winning at which the other would as soon drop as take."""
        taken = self.doubled_by(0)
        (low, high), start = taken._ends(mix), 0.0
        if redoubles and taken.may_double(1):
            start, low = taken._take_point(mix, redoubles - 1), taken.payoff(-1)
        share = (self.payoff(1) - low) / np.maximum(high - low, _TINY)
        return start + (1 - start) * share.clip(0, 1)

    def _take_point(self, mix: Chances, redoubles: int) -> Any:
        return 1 - self.turned()._cash_point(mix[..., ::-1], redoubles)

    def estimate(self, chances: Chances, life: float = _LIFE) -> Any:
        """The equity if nobody doubles before the next roll."""
        halves = (chances + _TINY * (np.abs(OUTCOMES) == 1)).reshape(*chances.shape[:-1], 2, 3)
        mix = (halves / halves.sum(-1, keepdims=True)).reshape(chances.shape)
        wins, (lost, won) = chances[..., 3:].sum(-1), self._ends(mix)
        take, dropped, cash, cashed = 0.0, lost, 1.0, won
        if self.may_double(1):
            take, dropped = self._take_point(mix, _REDOUBLES), self.payoff(-1)
        if self.may_double(0):
            cash, cashed = np.maximum(self._cash_point(mix, _REDOUBLES), take), self.payoff(1)
        stretches = (
            (0, take, dropped - lost),
            (take, cash, cashed - dropped),
            (cash, 1, won - cashed),
        )
        live = lost + sum(
            rise * np.clip((wins - start) / np.maximum(end - start, _TINY), 0, 1)
            for start, end, rise in stretches
        )
        return life * live + (1 - life) * (lost + wins * (won - lost))

    def rolling(self, chances: Chances, rolls: int) -> Any:
        """The equity of the player about to roll. The last `rolls` axes but one are for rolls."""
        if not rolls:
            return self.estimate(chances)
        return -self.turned().on_roll(chances[..., ::-1], rolls - 1) @ ODDS

    def with_the_choice(self, rolling: Callable[[Stakes], Any]) -> Any:
        """The equity before the player chooses whether to double, from those after."""
        if not self.may_double(0):
            return rolling(self)
        return np.maximum(rolling(self), np.minimum(rolling(self.doubled_by(0)), self.payoff(1)))

    def on_roll(self, chances: Chances, rolls: int) -> Any:
        return self.with_the_choice(lambda own: own.rolling(chances, rolls))


def _new_game(wins: float) -> Chances:
    return np.concatenate([(1 - wins) * _WINS[::-1], wins * _WINS])


@functools.cache
def match_equity(own: int, other: int, is_crawford: bool = False) -> float:
    """Before a game, for a player who needs so many points against one who needs `other`."""
    if min(own, other) <= 0 or own == other:
        return float(np.sign(other - own))
    if own < other:
        return -match_equity(other, own, is_crawford)
    stakes = Stakes(1, CENTRE, (own, other), is_crawford)
    if other > 1 or is_crawford:
        return float(stakes.estimate(_new_game(0.5), _LIFE_AT_THE_START))
    # After the Crawford game the trailer doubles at once. The first rolls tell whether to drop.
    starts = np.array([_new_game(0.5 + way * _FIRST_ROLLS_EDGE) for way in (-1, 1)])
    return float(np.minimum(stakes.doubled_by(0).estimate(starts), stakes.payoff(1)).mean())
