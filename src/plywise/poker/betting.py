"""The bet abstraction: heads-up betting with a few sizes, as a public tree."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from plywise.poker.cards import FLOP, PREFLOP, RIVER, TURN
from plywise.poker.cfr.tree import DEAL, DECISION, FOLD, SHOWDOWN, Node

ALL_IN = math.inf
Sizes = Sequence[Sequence[float]]
"""For a street's first bet, its first raise, and so on: the shares of the pot that may be added."""
BLUEPRINT_SIZES: Mapping[int, Sizes] = {
    PREFLOP: ((0.5, 1, 2.5, ALL_IN), (0.5, 1, 1.75, ALL_IN), (0.6, ALL_IN), (ALL_IN,)),
    FLOP: ((0.33, 0.75, 1.5, ALL_IN), (0.75, ALL_IN), (0.6, ALL_IN), (ALL_IN,)),
    TURN: ((0.5, 1, ALL_IN), (0.75, ALL_IN), (ALL_IN,)),
    RIVER: ((0.75, ALL_IN), (0.75, ALL_IN), (ALL_IN,)),
}
NEARLY_ALL_IN = 0.6
_DECIMALS = 6


class Spot(NamedTuple):
    """Player 0 is first to act after the flop."""

    street: int
    player: int
    stakes: tuple[float, float]
    kind: int = DECISION
    least_raise: float = 0
    raises: int = 0
    """Bets and raises on this street."""
    has_acted: bool = False
    """Whether the other player has, on this street."""


def share_of_pot(stakes: Sequence[float], raised_to: float) -> float:
    """The size of a raise, against the pot once the last bet is called."""
    return (raised_to - max(stakes)) / (2 * max(stakes))


@dataclass(frozen=True)
class Betting:
    stack: float
    """The most that either can stake."""
    sizes: Mapping[int, Sizes]
    """By street."""
    least_bet: float = 0
    chip: float = 0
    """Raises are rounded to this."""
    nearly_all_in: float = 1
    """A raise that would stake more than this share of the stack stakes it all."""
    largest_all_in: Sequence[float] = (math.inf, math.inf)
    """By player: past this share of the pot, `ALL_IN` is left out if there is another size."""

    def _raises(self, spot: Spot) -> list[float]:
        levels, called = self.sizes[spot.street], max(spot.stakes)
        shares = levels[spot.raises] if spot.raises < len(levels) and called < self.stack else ()
        is_too_large = self.stack - called > 2 * called * self.largest_all_in[spot.player]
        stakes = set()
        for share in [each for each in shares if each != ALL_IN or not is_too_large] or shares:
            step = min(max(share * 2 * called, spot.least_raise, self.least_bet), self.stack)
            stake = called + (round(step / self.chip) * self.chip if self.chip else step)
            is_all = round(stake - self.nearly_all_in * self.stack, _DECIMALS) >= 0
            stakes.add(self.stack if is_all else round(stake, _DECIMALS))
        return sorted(stakes)

    def after(self, spot: Spot) -> list[Spot]:
        """A fold if there is a bet to fold to, a check or call, and then the raises."""
        called, other = max(spot.stakes), 1 - spot.player
        if spot.kind == DEAL:
            is_stuck = called >= self.stack
            kind = DECISION if not is_stuck else SHOWDOWN if spot.street + 1 == RIVER else DEAL
            return [Spot(spot.street + 1, 0, spot.stakes, kind)]
        if spot.kind != DECISION:
            return []
        spots = [spot._replace(kind=FOLD)] * (spot.stakes[spot.player] < called)
        if spot.has_acted or called >= self.stack:
            ending = SHOWDOWN if spot.street == RIVER else DEAL
            spots.append(Spot(spot.street, 0, (called, called), ending))
        else:
            spots.append(spot._replace(player=other, stakes=(called, called), has_acted=True))
        for stake in self._raises(spot):
            stakes = (called, stake) if spot.player else (stake, called)
            spots.append(
                Spot(spot.street, other, stakes, DECISION, stake - called, spot.raises + 1, True)
            )
        return spots

    def nodes(self, start: Spot, most_spots: float = math.inf) -> list[int] | None:
        """After no card, one card and two, without building the tree. `None` past the limit."""
        counts: dict[Spot, list[int]] = {}

        def count(spot: Spot) -> list[int]:
            if spot not in counts and len(counts) <= most_spots:
                below = [count(each) for each in self.after(spot)]
                below = [[0, *below[0][:2]]] if spot.kind == DEAL else below
                counts[spot] = list(map(sum, zip([1, 0, 0], *below, strict=True)))
            return counts.get(spot, [0, 0, 0])

        found = count(start)
        return found if len(counts) <= most_spots else None

    def tree(self, spot: Spot) -> Node:
        return Node(spot.kind, spot.player, spot.stakes, list(map(self.tree, self.after(spot))))


def stake_after(node: Node, child: Node) -> float | None:
    """What the action is: the mover's whole stake, or `None` for a fold."""
    return None if child.kind == FOLD else child.stakes[node.player]


def action_name(node: Node, child: Node, before_street: float) -> str:
    """As the game names it. `before_street` is what each had staked when the street began."""
    if (stake := stake_after(node, child)) is None:
        return "fold"
    if stake > max(node.stakes):
        return "raise " + f"{stake - before_street:.{_DECIMALS}f}".rstrip("0").rstrip(".")
    return "call" if stake > node.stakes[node.player] else "check"
