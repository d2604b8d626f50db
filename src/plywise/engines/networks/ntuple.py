"""The stored form of the network of `ntuple_kernel`, and how its tuples are laid out."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.core.game import Game
from plywise.core.inputs import Inputs
from plywise.engines.networks import ntuple_kernel
from plywise.engines.networks.network import Estimator, aligned, point_at
from plywise.engines.networks.nnue import buckets_by_count
from plywise.engines.networks.ntuple_kernel import NIBBLE, ZERO
from plywise.runtime.abi import INPUT
from plywise.runtime.simd import SHORTS
from plywise.runtime.table import Table, address_of
from plywise.support.limits import MASK_BITS

MOST_TUPLES, MOST_STATES = SHORTS, 1 << 16


class Layout:
    """A group of tuples shares its weights. A cell holds its plane's number, from 1, or 0."""

    def __init__(self, groups: Sequence[Sequence[Sequence[int]]], planes: int, cells: int) -> None:
        self.groups, self.base, self._cells = groups, planes + 1, cells
        self.starts = [0, *itertools.accumulate(self.base ** len(each[0]) for each in groups)]
        # Of those that have the same cells in another order, one is enough.
        self.tuples = [
            (start, cells)
            for start, group in zip(self.starts, groups, strict=False)
            for cells in {frozenset(each): each for each in group}.values()
        ]

    @cached_property
    def worths(self) -> NDArray[np.int64]:
        """What each input adds to each tuple's index."""
        worths = np.zeros((self.base - 1, self._cells, MOST_TUPLES), np.int64)
        for number, (_, cells) in enumerate(self.tuples):
            powers = self.base ** np.arange(len(cells))
            worths[:, list(cells), number] = np.outer(np.arange(1, self.base), powers)
        return worths.reshape(-1, MOST_TUPLES)

    @cached_property
    def arrays(self) -> dict[str, NDArray[Any]]:
        padded = np.pad(self.worths, [(0, -len(self.worths) % MASK_BITS), (0, 0)])
        bits = np.arange(1 << NIBBLE)[:, None] >> np.arange(NIBBLE) & 1
        steps = (bits @ padded.reshape(-1, NIBBLE, MOST_TUPLES)).astype(np.uint16)
        return {"steps": aligned(steps), "firsts": np.array([s for s, _ in self.tuples], np.int32)}

    def record(self, **arrays: NDArray[Any]) -> tuple[NDArray[Any], object]:
        """With what must be kept for as long as it is used."""
        record = np.zeros(1, ntuple_kernel.NETWORK)
        record["tuples"], arrays["indices"] = len(self.tuples), aligned(np.zeros(SHORTS, np.int16))
        return record, point_at(record, self.arrays | arrays)


class NTuple(Estimator):
    model = "ntuple"

    @cached_property
    def _layout(self) -> Layout:
        planes = self.details["planes"]
        return Layout(self.details["tuples"], planes, len(self.details["features"]) // planes)

    @cached_property
    def _stages(self) -> NDArray[np.int64]:
        return buckets_by_count(self.details["bucket_edges"], len(self.details["features"]))

    def attach(self, table: Table, inputs: Inputs) -> None:
        weights = self.arrays["weights"]
        record, kept = self._layout.record(
            weights=weights,
            stages=self._stages * weights.strides[0],
            listed=np.zeros(inputs.room, INPUT),
        )
        record["scale"] = self.details["scale"]
        record["mask_count"] = inputs.masks * table.has("input_masks")
        table.stand_in(ntuple_kernel.evaluate.address(), address_of(record), (record, kept))

    def estimate(self, game: Game, player: int) -> float:
        mover, layout = max(game.to_move(), 0), self._layout
        on = self.inputs(game).of(game, mover) != 0
        places = layout.arrays["firsts"] + layout.worths[on].sum(0)[: len(layout.tuples)]
        total = (self.arrays["weights"][self._stages[on.sum()], places].astype(int) - ZERO).sum()
        return float(total * self.details["scale"] * (1 if player == mover else -1))
