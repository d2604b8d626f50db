"""Following a real hand through a blueprint, whose tree has only a few of the bet sizes."""

from __future__ import annotations

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.games.holdem.public import Public, Turn
from plywise.poker.betting import share_of_pot
from plywise.poker.blueprint import Blueprint
from plywise.poker.cards import PREFLOP, RIVER
from plywise.poker.cfr.tree import DEAL, DECISION, FOLD
from plywise.poker.showdowns import HAND_SETS, strengths_on

_ASTRAY = 1.8
"""Past this ratio between the real pot and the blueprint's, another line is sought."""
_PRICE_WEIGHT, _CHEAPER = 4, 0.6


def chance_of_smaller(share: float, smaller: float, larger: float) -> float:
    """The pseudo-harmonic mapping of Ganzfried and Sandholm (2013), on shares of the pot."""
    return (larger - share) * (1 + smaller) / ((larger - smaller) * (1 + share))


def translated(share: float, shares: Sequence[float]) -> NDArray[Any]:
    """How much a raise is like each of these, which ascend."""
    above, weights = int(np.searchsorted(shares, share)), np.zeros(len(shares))
    if above in (0, len(shares)):
        weights[min(above, len(shares) - 1)] = 1
    else:
        weights[above - 1] = chance_of_smaller(share, shares[above - 1], shares[above])
        weights[above] = 1 - weights[above - 1]
    return weights


@dataclass(frozen=True)
class Place:
    """The node that stands for a real decision."""

    turn: Turn
    node: int
    stakes: list[float | None]
    """The real stake that each of its actions comes to, or `None` for a fold."""
    taken: list[int]
    """The actions that stand for the one that was made."""


class Translation:
    def __init__(self, blueprint: Blueprint, public: Public, secret: int) -> None:
        """One `secret` always reads a bet in the same way."""
        self._blueprint, self._public, self._nodes = blueprint, public, blueprint.nodes
        self._stack = float(self._nodes["stakes"].max())
        self.places: list[Place] = []
        node, least_raise = 0, 0.0
        for number, turn in enumerate((*public.past, Turn(*public.now[:3]))):
            if self.places and turn.street != self.places[-1].turn.street:
                least_raise = 0
            node = self._aligned(node, turn)
            stakes = [
                self._real(node, child, turn, least_raise) for child in blueprint.children(node)
            ]
            taken = self._taken(node, turn, stakes, random.Random(f"{secret} {number}"))
            self.places.append(Place(turn, node, stakes, taken))
            least_raise = max(least_raise, (turn.stake or 0) - max(turn.stakes))
            node = blueprint.children(node)[taken[0]] if taken else -1

    def _aligned(self, node: int, turn: Turn) -> int:
        """The node if it fits the decision, or else the one most like it."""
        nodes, public = self._nodes, self._public
        while node >= 0 and nodes["kind"][node] == DEAL:
            node = nodes["first"][node]
        # What matters is the pot in blinds before the flop, and against the stack after it.
        scale = self._stack / public.stack
        if turn.street == PREFLOP:
            scale = max(nodes["stakes"][0]) / public.big_blind
        pot, price = max(turn.stakes) * scale, 1 - min(turn.stakes) / max(*turn.stakes, 1e-9)

        def fits(own: NDArray[Any]) -> Any:
            is_facing = own["stakes"][..., 0] != own["stakes"][..., 1]
            is_alike = (own["street"] == turn.street) & (own["player"] == turn.player)
            return is_alike & (own["kind"] == DECISION) & (is_facing == (price > 0))

        def ratio(own: NDArray[Any]) -> Any:
            return np.abs(np.log(own["stakes"].max(axis=-1) / max(pot, 1e-9)))

        is_answer = bool(self.places) and self.places[-1].turn.street == turn.street and price > 0
        is_first_answer = is_answer and len(self.places) <= 2
        if node >= 0 and fits(nodes[node]):
            if is_first_answer or ratio(nodes[node]) <= np.log(_ASTRAY):
                return int(node)
        numbers = np.flatnonzero(fits(nodes))
        if not len(numbers):  # The blueprint's stacks were too short for such a decision.
            numbers = np.flatnonzero((nodes["kind"] == DECISION) & (nodes["street"] == turn.street))
        stakes = nodes["stakes"][numbers]
        gaps = np.abs(1 - stakes.min(axis=1) / stakes.max(axis=1) - price)
        return int(numbers[np.argmin(ratio(nodes[numbers]) + _PRICE_WEIGHT * gaps)])

    def _share(self, node: int, child: int) -> float:
        stakes = self._nodes["stakes"]
        return float(share_of_pot(stakes[node], max(stakes[child])))

    def _real(self, node: int, child: int, turn: Turn, least_raise: float) -> float | None:
        public, called = self._public, max(turn.stakes)
        if self._nodes["kind"][child] == FOLD:
            return None if turn.stakes[turn.player] < called else called
        if not (share := self._share(node, child)):
            return called
        if max(self._nodes["stakes"][child]) == self._stack:
            return public.stack
        step = max(
            round(share * 2 * called / public.chip) * public.chip, least_raise, public.big_blind
        )
        return min(called + step, public.stack)

    def _taken(
        self, node: int, turn: Turn, stakes: list[float | None], rng: random.Random
    ) -> list[int]:
        if turn.stake is None:
            return []
        if same := [action for action, stake in enumerate(stakes) if stake == turn.stake]:
            return same
        shares = [self._share(node, child) for child in self._blueprint.children(node)]
        raises = [action for action, share in enumerate(shares) if share]
        if not raises:
            return []
        share = share_of_pot(turn.stakes, turn.stake) if max(turn.stakes) else 1
        return rng.choices(raises, translated(share, [shares[n] for n in raises]).tolist())

    def mix(self, place: Place) -> NDArray[Any]:
        """The chance of each action with each hand. A bet that is cheaper is folded to less."""
        mix = self._blueprint.mix(place.node, self._public.board_on(place.turn.street))
        if place.stakes[0] is None and place.node:
            real, usual = (
                (max(stakes) - min(stakes)) / max(2 * min(stakes), 1e-9)
                for stakes in (place.turn.stakes, self._nodes["stakes"][place.node].tolist())
            )
            if real < _CHEAPER * usual:
                kept = mix[0] * chance_of_smaller(real, 0, _CHEAPER * usual)
                mix[0], mix[1] = mix[0] - kept, mix[1] + kept
        if place.stakes[0] is None and place.turn.street == RIVER:  # A bucket may hide the nuts.
            strengths = strengths_on([self._public.board], HAND_SETS)[0]
            kept = mix[0] * (strengths == strengths.max())
            mix[0], mix[1] = mix[0] - kept, mix[1] + kept
        return mix
