"""A public tree as the records that the kernel reads."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.poker.cfr import kernel
from plywise.poker.cfr.float8 import LANE_BYTES, LANES
from plywise.poker.cfr.tree import DEAL, DECISION, FOLD, SHOWDOWN, Node

_PART_NODES, _LINE_BYTES = 48, 64


def aligned(*shape: int) -> NDArray[np.float32]:
    """Zeros that start on a line of the processor's cache."""
    size = int(np.prod(shape))
    spare = np.zeros(size + _LINE_BYTES // LANE_BYTES, np.float32)
    return spare[-spare.ctypes.data % _LINE_BYTES // LANE_BYTES :][:size].reshape(shape)


class Layout:
    def __init__(self, root: Node, width: int) -> None:
        early = list(root.walk(past_deals=False))
        parts, self._deals = [early], {n.children[0]: n for n in early if n.kind == DEAL}
        for late in self._deals:
            if len(parts) == 1 or len(parts[-1]) >= _PART_NODES:
                parts.append([])
            parts[-1] += late.walk()
        nodes = [node for part in parts for node in part]
        self.numbers = {node: number for number, node in enumerate(nodes)}
        self.early_nodes, self.most_actions = len(early), max(len(n.children) for n in nodes)
        slots = len(early) + max(map(len, parts[1:]), default=0) + 1
        self.reach, self.values = aligned(slots, width), aligned(slots, width)
        """Later parts share their rows, and the last row is for lanes with no ending."""
        self._row_bytes, self._mixes = width * LANE_BYTES, list[NDArray[Any]]()
        self.rows = [0, 0]
        """How many actions there are before the card, and after it."""
        self._steps: list[tuple[Any, ...]] = []
        self._batches: list[tuple[Any, ...]] = []
        self.parts = np.array([self._add(part, part is not early) for part in parts], kernel.PART)
        self.steps = np.array(self._steps, kernel.STEP)
        self.batches = np.array(self._batches, kernel.BATCH)

    def _add(self, part: list[Node], is_late: bool) -> tuple[int, int, int, int]:
        first_step, first_batch = len(self._steps), len(self._batches)
        reach, values = self.reach.ctypes.data, self.values.ctypes.data
        inherited: dict[Node, tuple[int, list[int]]] = {}
        endings = []
        for slot, node in enumerate(part, self.early_nodes * is_late):
            reaches, own = [reach + slot * self._row_bytes] * 2, values + slot * self._row_bytes
            if node in inherited:  # One's own action leaves the other's reach as it was.
                mover, before = inherited[node]
                reaches[mover] = before[mover]
            count, row = len(node.children), self.rows[is_late]
            if node.kind == DECISION:
                inherited |= dict.fromkeys(node.children, (node.player, reaches))
                self.rows[is_late] += count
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
        return first_step, len(self._steps), first_batch, len(self._batches)

    def _mix(self, node: Node) -> int:
        if node.mix is None:
            return 0
        self._mixes.append(np.ascontiguousarray(node.mix, np.float32))
        return self._mixes[-1].ctypes.data
