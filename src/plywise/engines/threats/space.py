"""The memory of a threat-space search, over lines of numbered points."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.engines.threats import (
    attack_kernel,
    board,
    candidates,
    follow_kernel,
    network,
    strategies,
    zones,
)
from plywise.runtime.memory import reserve
from plywise.runtime.table import address_of

_MAX_PLY = 300
WEIGHTS = dict(
    UNRELATED_FOUR=2,
    THREE=3,
    THREE_SLOPE=3,
    UNRELATED=2,
    GUIDED=2,
    FLOOR=0,
    NULL=4,
    STEP=5,
    MARGIN=10,
    SLOPE=5,
    BASE=1.5,
    JUDGED=28,
    T2=2,
    TD1=0.2,
    TD2=1.5,
    TREL=1,
)


def _rays(points: int, lines: Sequence[Collection[int]]) -> NDArray[np.uint8]:
    """For each point of each line, which of that point's rays the line is on."""
    rays = np.zeros((len(lines), board.LONGEST), np.uint8)
    known: list[list[set[int]]] = [[] for _ in range(points)]
    for number, line in enumerate(lines):
        for place, point in enumerate(line):
            others, own = set(line) - {point}, known[point]
            ray = next((n for n, each in enumerate(own) if each & others), len(own))
            own[ray : ray + 1] = [others.union(*own[ray : ray + 1])]
            rays[number, place] = ray % network.RAYS
    return rays


def _bits(marks: NDArray[np.bool_]) -> NDArray[np.int64]:
    """Along the last axis, as words."""
    padded = np.pad(marks, [(0, 0)] * (marks.ndim - 1) + [(0, -marks.shape[-1] % 64)])
    return np.ascontiguousarray(np.packbits(padded, axis=-1, bitorder="little")).view(np.int64)


def _power_below(count: int) -> int:
    return 1 << max(count, 1).bit_length() - 1


class Space:
    def __init__(
        self,
        points: int,
        lines: Sequence[Collection[int]],
        memory: int,
        weights: NDArray[np.float32],
    ) -> None:
        self._record, self._arrays = np.zeros(1, board.SEARCH), dict[str, NDArray[Any]]()
        self.record: Any = self._record[0]
        self._holds = np.zeros((len(lines), points + 1), bool)
        listed = np.full((len(lines), board.LONGEST), points, np.int16)
        for number, line in enumerate(lines):
            self._holds[number, list(line)], listed[number, : len(line)] = True, list(line)
        masks, through = _bits(self._holds), _bits(self._holds.T)
        point_words, line_words = masks.shape[1], through.shape[1]
        zone, plies = zones.SLACKS * line_words + point_words, _MAX_PLY + 4
        buckets = _power_below(memory // 2 // strategies.WAYS // strategies.ENTRY.itemsize)
        known = _power_below(memory // 8 // 8 // (1 + point_words + zone))
        room, twins = min(memory // 16, (1 << 31) - 1), _power_below(memory // 64)
        self._arrays = {
            "line_points": listed,
            "line_masks": masks,
            "lines_through": through,
            "point_keys": np.random.default_rng(0).integers(-(1 << 63), 1 << 63, (points, 2)),
            "owners": np.zeros(points + 1, np.uint8),
            "defenders": np.zeros(point_words, np.int64),
            "planes": reserve((plies, line_words, 2, board.LONGEST), np.int64),
            "frames": np.zeros(plies, board.FRAME),
            "zones": reserve((plies, zone), np.int64),
            "moves": reserve(plies * (points + 1), board.MOVE),
            "tallies": np.zeros(points + 1, candidates.TALLY),
            "table": reserve(buckets * strategies.WAYS, strategies.ENTRY, at_random=True),
            "known_zones": reserve((known, 1 + point_words + zone), np.int64, at_random=True),
            "store": reserve(room, np.int32),
            "twins": reserve(twins, np.int32, at_random=True),
            "tuning": np.array([*WEIGHTS.values(), *[0] * 20], float),
            "weights": weights,
            "line_rays": _rays(points, lines),
            "codes": np.zeros(points + 1, np.int64),
            "slots": np.zeros(points + 1, np.int16),
            "active": np.zeros(points + 1, np.int16),
            "live": np.zeros(4 * len(lines), np.int16),
            "rows": reserve((points + 1, network.KINDS, network.WIDTH), np.float32),
            "logits": np.zeros(points + 1, np.float32),
        }
        self._arrays["store"][strategies.POINT] = board.NO_POINT
        fields = {name: address_of(array) for name, array in self._arrays.items()}
        fields |= {"points": points, "point_words": point_words, "line_words": line_words}
        fields |= {"table_mask": buckets - 1, "known_mask": known - 1, "twin_mask": twins - 1}
        fields |= {"store_size": strategies.HEAD, "store_room": room, "max_ply": _MAX_PLY}
        fields |= {
            "attack": attack_kernel.attack.address(),
            "follow": follow_kernel.follow.address(),
        }
        for name, value in fields.items():
            self.record[name] = value

    def enter(self, attackers: Collection[int], defenders: Collection[int]) -> None:
        arrays, holds = self._arrays, self._holds
        owners, frame = arrays["owners"], arrays["frames"][0]
        owners[:-1], frame["key"] = board.EMPTY, 1
        sides = list(attackers), list(defenders)
        for side, own in enumerate(sides):
            owners[own] = side
            frame["key"] ^= np.bitwise_xor.reduce(arrays["point_keys"][own, side])
            lacking = holds.sum(1) - holds[:, own].sum(1)
            is_open = ~holds[:, sides[1 - side]].any(1)
            planes = is_open & (lacking <= np.arange(1, board.LONGEST + 1)[:, None])
            arrays["planes"][0, :, side] = _bits(planes).T
        arrays["defenders"][:] = _bits(owners == board.DEFENDER)
        frame["strict_key"], frame["last"] = frame["key"], len(owners) - 1

    def attack(self, budget: int, nodes: int) -> int:
        self._arrays["frames"][0]["budget"] = budget
        self.record["node_limit"] = self.record["nodes"] + nodes
        return attack_kernel.attack.load()(address_of(self._record), 0)
