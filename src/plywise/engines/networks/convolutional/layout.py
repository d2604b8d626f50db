"""Where a game's inputs and moves lie on a board, and the memory that one thread runs it in."""

from __future__ import annotations

import collections
import functools
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.engines.networks.convolutional.records import NETWORK
from plywise.engines.networks.convolutional.winograd import POINTS, SPREADING, TILE, TILES_AT_ONCE
from plywise.engines.networks.network import aligned, point_at
from plywise.runtime.abi import INPUT
from plywise.runtime.memory import reserve
from plywise.runtime.simd import SINGLES

_MOST_ALIKE, _KEPT_BYTES = 256, 8 << 20


def spread_filters(filters: NDArray[Any]) -> NDArray[Any]:
    """By layer, point, channel in and channel out."""
    return np.asarray(SPREADING @ filters.reshape(len(filters), TILE * TILE, -1))


class Layout:
    def __init__(self, count: int, grid: NDArray[Any], anchors: NDArray[Any]) -> None:
        """`anchors` has each move's cells, and then -1s."""
        self.grid, self.anchors, self._count = grid, anchors, count
        planes, self.cells = len(grid), grid[0].size
        self.input_rows, self.input_cells = np.full((2, count), -1, np.int32)
        self.input_rows[grid] = np.arange(planes)[:, None, None]
        self.input_cells[grid] = np.arange(self.cells).reshape(grid.shape[1:])
        others = np.flatnonzero(self.input_cells < 0)
        self.input_rows[others] = planes + np.arange(len(others))
        self.embedded = planes + len(others) + 1
        """The rows of the embedding. The last is always on."""

    @functools.cached_property
    def _own_outputs(self) -> NDArray[Any]:
        """Moves that no cells tell apart each have an output of the whole board. Others have -1."""
        places = list(map(tuple, self.anchors.tolist()))
        alike, seen, found = collections.Counter(places), collections.Counter[Any](), []
        for place in places:
            is_told_apart = alike[place] == 1 and place[0] >= 0
            found.append(-1 if is_told_apart else 1 + seen[place] % _MOST_ALIKE)
            seen[place] += 1
        return np.array(found)

    @property
    def whole_outputs(self) -> int:
        return int(self._own_outputs.max()) + 1

    @functools.cached_property
    def terms(self) -> NDArray[np.int32]:
        firsts = self.whole_outputs + self.cells * np.arange(self.anchors.shape[1])
        of_cells = np.where(self.anchors < 0, -1, firsts + self.anchors)
        return np.column_stack([of_cells, self._own_outputs]).astype(np.int32)

    def record(self, weights: Mapping[str, Any], more_outputs: int = 0) -> tuple[Any, Any]:
        """With what must be kept. The weights have `filters` spread, and are read in place."""
        layers, width = len(weights["filters"]), weights["biases"].shape[1]
        rows, columns = (-(-each // TILE) * TILE + 2 for each in self.grid.shape[1:])
        offsets = 4 * width * np.arange(rows * columns).reshape(rows, columns)[1:-1, 1:-1]
        tiles, cell_outputs = offsets[::TILE, ::TILE].ravel(), self.anchors.shape[1] + more_outputs
        room = -(-len(tiles) // TILES_AT_ONCE) * TILES_AT_ONCE
        outputs = self.whole_outputs + cell_outputs * self.cells
        slots = 1 << (_KEPT_BYTES // (4 * outputs)).bit_length() >> 1 or 1
        blocks = {"blank": rows * columns, "sums": rows * columns, "hidden": 1, "context": 1}
        blocks |= {"units": (layers + 1) * rows * columns, "means": layers + 1}
        blocks |= {"spread": POINTS * room, "products": POINTS * room}
        own = {name: aligned(np.zeros(n * width, np.float32)) for name, n in blocks.items()}
        own |= {
            name: weights[name] for name in ("embedding", "filters", "pooled", "biases", "heads")
        }
        own |= {
            "scratch": aligned(np.zeros(POINTS * SINGLES, np.float32)),
            "cells": offsets[: self.grid.shape[1], : self.grid.shape[2]].flatten(),
            "tiles": tiles.copy(),
            "listed": np.zeros(self._count + 1, INPUT),
            "input_rows": self.input_rows,
            "input_cells": self.input_cells,
            "terms": self.terms,
            "keys": reserve(slots, np.int64),
            "kept": (kept := reserve(slots * outputs, np.float32)),
            "found": kept,
        }
        record = np.zeros(1, NETWORK)
        record["size"], record["stride"] = 4 * width, 4 * width * columns
        record["plane"], record["layers"] = 4 * width * rows * columns, layers
        record["cell_count"], record["tile_count"], record["tile_room"] = (
            self.cells,
            len(tiles),
            room,
        )
        record["whole_outputs"], record["cell_outputs"] = self.whole_outputs, cell_outputs
        record["constant_row"], record["most_terms"] = self.embedded - 1, self.terms.shape[1]
        record["slots"] = slots
        return record, point_at(record, own)
