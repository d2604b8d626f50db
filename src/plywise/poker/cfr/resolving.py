"""Safe re-solving: a better strategy for a subgame, which gives no hand more than the old one did.

As in Burch, Johanson and Bowling (2014), each of the other's hands may take its limit or play on.
Most limits are slack, and leave the strategy open. So the range that the other is expected to have
plays on too. The choice of playing on weighs ever more, so that the limits win in the end.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.poker.cfr.hands import Range
from plywise.poker.cfr.subgame import Subgame

_TRUSTING_ITERATIONS = 5
"""By then, playing on weighs as much as the likeliest hand of the expected range.

With longer trust, a rare bet is taken for the hands that are expected of it, and folded to.
"""


class Resolve:
    def __init__(
        self,
        subgame: Subgame,
        player: int,
        own: Range,
        expected: Range,
        limits: NDArray[Any],
    ) -> None:
        """`limits` has the payoff that each of the other's hands may expect at most."""
        self.subgame, self.player, hands = subgame, player, subgame.hands
        self.own, self.expected = own / own.max(), expected / expected.max()
        self._limits = limits * hands.unblocked(self.own)
        self._regrets = np.zeros((2, hands.count))
        """For taking the limit, and for playing on."""
        self._playing_on = np.zeros(hands.count)

    def iterate(self) -> None:
        subgame = self.subgame
        subgame.begin_iteration()
        gains = subgame.learn(1 - self.player, self.own) - self._limits
        self._regrets += [-self._playing_on * gains, (1 - self._playing_on) * gains]
        np.maximum(self._regrets, 0, out=self._regrets)
        self._playing_on = self._regrets[1] / np.maximum(self._regrets.sum(axis=0), 1e-300)
        caution = subgame.iterations / _TRUSTING_ITERATIONS
        subgame.learn(self.player, self.expected + caution * self._playing_on)

    def excess(self) -> NDArray[Any]:
        """The residual: how far each hand's best response is still above its limit, in payoff."""
        best = self.subgame.values(1 - self.player, self.own, best=True)[0]
        return self.subgame.hands.per_hand(np.maximum(best - self._limits, 0), self.own)
