"""A game as a table of payoffs, its pure equilibria and its dominated strategies."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.core import services
from plywise.core.services import Displayed
from plywise.engines.equilibria.exact import Number, common_denominator, shares, written
from plywise.engines.equilibria.pivoting import maximise
from plywise.engines.equilibria.plans import plan_name, plans_of, refuse_large_form
from plywise.engines.equilibria.sequences import sequences_of
from plywise.engines.equilibria.tree import Tree, distinct
from plywise.engines.equilibria.watch import Watch

_LARGEST_INT64_PAYOFF = 1 << 61


@dataclass(frozen=True)
class Dominance:
    player: int
    strategy: str
    by: dict[str, Fraction]
    """The strategy, or the mixture, that does better."""
    strict: bool
    """Whether it is always better, and not just never worse."""
    round: int

    def __str__(self) -> str:
        parts = (
            repr(name) if share == 1 else f"{written(share)} of {name!r}"
            for name, share in self.by.items()
        )
        how = "strictly" if self.strict else "weakly"
        return f"{self.strategy!r} is {how} dominated by {' and '.join(parts)}"


class NormalForm(Displayed):
    """`strategies` has each player's names. In a reduced one, `*` is a choice that never arises."""

    def __init__(self, tree: Tree, reduced: bool) -> None:
        sequences, players = sequences_of(tree), range(len(tree.players))
        refuse_large_form(sequences, reduced)
        self.players, self.title, self.reduced = tree.players, tree.title, reduced
        self._plans = [plans_of(sequences, player, reduced) for player in players]
        self.strategies = tuple(
            distinct([plan_name(tree, sets, plan) for plan in own])
            for sets, own in zip(map(tree.sets_of, players), self._plans, strict=True)
        )
        self._whole, self._scale = self._tabulate(tree)

    def _tabulate(self, tree: Tree) -> tuple[NDArray[Any], int]:
        """Whole numbers, and what they are all to be divided by."""
        worth = {
            node: [reach * each for each in tree.payoffs[node]]
            for node, reach in sequences_of(tree).endings()
        }
        scale = common_denominator(each for own in worth.values() for each in own)
        fits = (
            max(abs(each) for own in tree.endings for each in own) * scale < _LARGEST_INT64_PAYOFF
        )
        table = np.zeros((*self.shape, len(self.players)), np.int64 if fits else object)
        choices = [
            np.array([plan.get(n, -1) for plan in self._plans[turn.player]])
            for n, turn in enumerate(tree.set_turns)
        ]
        stack = [(0, [np.arange(size) for size in self.shape])]
        while stack:
            node, plans = stack.pop()
            turn = tree.turns[node]
            if node in worth:
                table[np.ix_(*plans)] += np.array(
                    [int(each * scale) for each in worth[node]], table.dtype
                )
            for action, child in enumerate(tree.children(node)):
                leading = plans[:]
                if not turn.odds:
                    own = plans[turn.player]
                    leading[turn.player] = own[choices[tree.sets[node]][own] == action]
                stack.append((child, leading))
        return table, scale

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(len, self.strategies))

    @functools.cached_property
    def payoffs(self) -> NDArray[Any]:
        """Fractions: `payoffs[row, column, player]`, with an axis for each player's strategy."""
        values, places = np.unique(self._whole, return_inverse=True)
        fractions = np.array([Fraction(int(each), self._scale) for each in values], object)
        return fractions[places].reshape(self._whole.shape)

    def _pure_profiles(self) -> list[list[int]]:
        stable = np.ones(self.shape, bool)
        for player in range(len(self.players)):
            own = self._whole[..., player]
            stable &= own == own.max(axis=player, keepdims=True)
        profiles: list[list[int]] = np.argwhere(stable).tolist()
        return profiles

    def _rows(self, player: int, kept: Sequence[Sequence[int]]) -> NDArray[Any]:
        """A row for each of the player's strategies, and a column for all that others can do."""
        return np.moveaxis(self._whole[..., player][np.ix_(*kept)], player, 0).reshape(
            len(kept[player]), -1
        )

    def _eliminations(
        self, weak: bool, mixed: bool, watch: Watch
    ) -> Iterator[tuple[int, int, dict[int, Number], bool, int]]:
        kept, round = [list(range(size)) for size in self.shape], 1
        while True:
            found = []
            for player, own in enumerate(kept):
                rows = self._rows(player, kept)
                for place, strategy in enumerate(own):
                    if better := _better_than(rows, place, weak, mixed, watch):
                        found.append(
                            (
                                player,
                                strategy,
                                {own[n]: share for n, share in better[0].items()},
                                better[1],
                                round,
                            )
                        )
            if not found:
                return
            yield from found
            for player, strategy, *_ in found:
                kept[player].remove(strategy)
            round += 1

    def dominated(
        self, *, weak: bool = False, mixed: bool = True, iterated: bool = False
    ) -> list[Dominance]:
        """The strategies that another, or a mixture, beats. `iterated` removes them and goes on."""
        found = []
        for player, strategy, by, strict, round in self._eliminations(weak, mixed, Watch()):
            if round > 1 and not iterated:
                break
            names = self.strategies[player]
            found.append(
                Dominance(
                    player,
                    names[strategy],
                    {names[n]: Fraction(share) for n, share in by.items()},
                    strict,
                    round,
                )
            )
        return found

    def __str__(self) -> str:
        return str(services.normal_form_text(self).plain)

    def __repr__(self) -> str:
        return f"NormalForm({' x '.join(map(str, self.shape))})"


def _better_than(
    rows: NDArray[Any], place: int, weak: bool, mixed: bool, watch: Watch
) -> tuple[dict[int, Number], bool] | None:
    """A mixture of rows that dominates this one, and whether it does so strictly."""
    gains = rows - rows[place]
    if len(always := np.flatnonzero((gains > 0).all(axis=1))):
        return {int(always[0]): 1}, True
    can_gain = (gains > 0).any(axis=0)
    columns = (
        [list(each) for each in dict.fromkeys(map(tuple, (-gains.T).tolist()))] if mixed else []
    )
    # A mixture may be scaled at will, so "gains more than 0" can be asked as "gains at least 1".
    if mixed and can_gain.all():
        if found := maximise([-1] * len(rows), columns, [-1] * len(columns), watch):
            return _mixture(found), True
    if weak and len(
        never_worse := np.flatnonzero((gains >= 0).all(axis=1) & (gains > 0).any(axis=1))
    ):
        return {int(never_worse[0]): 1}, False
    if weak and mixed and can_gain.any():
        total = [sum(each) for each in zip(*columns, strict=True)]
        if found := maximise([-1] * len(rows), [*columns, total], [0] * len(columns) + [-1], watch):
            return _mixture(found), False
    return None


def _mixture(weights: Sequence[Number]) -> dict[int, Number]:
    return {number: share for number, share in enumerate(shares(weights)) if share}
