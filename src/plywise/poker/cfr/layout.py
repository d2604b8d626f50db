"""A public tree as the records that the kernel reads."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.poker.cfr import kernel
from plywise.poker.cfr.float8 import LANE_BYTES, LANES
from plywise.poker.cfr.tree import DEAL, DECISION, FOLD, SHOWDOWN, Node

_PART_NODES, _LINE_BYTES = 48, 64


def aligned(*shape: int, kind: type = np.float32) -> NDArray[Any]:
    """Zeros that start on a line of the processor's cache."""
    size = math.prod(shape) * np.dtype(kind).itemsize
    spare = np.zeros(size + _LINE_BYTES, np.uint8)
    return spare[-spare.ctypes.data % _LINE_BYTES :][:size].view(kind).reshape(shape)


@dataclass
class _Part:
    level: int
    """How many cards have come."""
    nodes: list[Node]
    later: range = range(0)


def _parts(root: Node) -> list[_Part]:
    parts = [_Part(0, list(root.walk(past_deals=False)))]
    for part in parts:
        first = len(parts)
        for deal in (node for node in part.nodes if node.kind == DEAL):
            if len(parts) == first or len(parts[-1].nodes) >= _PART_NODES:
                parts.append(_Part(part.level + 1, []))
            parts[-1].nodes += deal.children[0].walk(past_deals=False)
        part.later = range(first, len(parts))
    return parts


class Layout:
    def __init__(self, root: Node, width: int) -> None:
        parts = _parts(root)
        self.levels = {node: part.level for part in parts for node in part.nodes}
        self.numbers = {node: number for number, node in enumerate(self.levels)}
        self._deals = {node.children[0]: node for node in self.levels if node.kind == DEAL}
        self.early_nodes = len(parts[0].nodes)
        self.most_actions = max(len(node.children) for node in self.levels)
        largest = Counter[int]()
        for part in parts:
            largest |= Counter({part.level: len(part.nodes)})
        self._first_slots = [0, *itertools.accumulate(largest.values())]
        self.reach, self.values = (aligned(self._first_slots[-1] + 1, width) for _ in range(2))
        """The parts of a level share their rows, and the last row is for lanes with no ending."""
        self._row_bytes, self._mixes = width * LANE_BYTES, list[NDArray[Any]]()
        self.rows = Counter[int]()
        """How many actions each level has."""
        self._steps: list[tuple[Any, ...]] = []
        self._batches: list[tuple[Any, ...]] = []
        self.parts = np.array(list(map(self._add, parts)), kernel.PART)
        self.steps = np.array(self._steps, kernel.STEP)
        self.batches = np.array(self._batches, kernel.BATCH)

    def _add(self, part: _Part) -> tuple[int, ...]:
        first_step, first_batch = len(self._steps), len(self._batches)
        reach, values = self.reach.ctypes.data, self.values.ctypes.data
        inherited: dict[Node, tuple[int, list[int]]] = {}
        endings = []
        for slot, node in enumerate(part.nodes, self._first_slots[part.level]):
            reaches, own = [reach + slot * self._row_bytes] * 2, values + slot * self._row_bytes
            if node in inherited:  # One's own action leaves the other's reach as it was.
                mover, before = inherited[node]
                reaches[mover] = before[mover]
            count, row = len(node.children), self.rows[part.level]
            if node.kind == DECISION:
                inherited |= dict.fromkeys(node.children, (node.player, reaches))
                self.rows[part.level] += count
            elif node.kind != DEAL:
                at_showdown = node.stakes[0] * (node.kind == SHOWDOWN)
                lost = node.stakes[node.player] * (node.kind == FOLD)
                endings.append((*reaches, own, at_showdown, lost if node.player else -lost))
            first = self.numbers[node.children[0]] if count else 0
            deal = self.numbers[self._deals[node]] if node in self._deals else -1
            self._steps.append(
                (node.kind, node.player, first, count, row, deal, own, self._mix(node), reaches)
            )
        spare = (len(self.reach) - 1) * self._row_bytes
        endings += [(reach + spare, reach + spare, values + spare, 0, 0)] * (-len(endings) % LANES)
        for start in range(0, len(endings), LANES):
            *both, own_values, shown, outright = zip(*endings[start : start + LANES], strict=True)
            self._batches.append((both, own_values, shown, outright))
        ends = first_step, len(self._steps), first_batch, len(self._batches)
        return *ends, part.later.start, part.later.stop

    def _mix(self, node: Node) -> int:
        if node.mix is None:
            return 0
        self._mixes.append(np.ascontiguousarray(node.mix, np.float32))
        return self._mixes[-1].ctypes.data
