"""What a search notes for the network to learn from: a position, a budget, and what won, if any."""

from __future__ import annotations

from typing import Any

from plywise.engines.threats import board
from plywise.runtime.kernels import inlined, record_type, record_view, routine, uint8s

SAMPLE = record_type("point", "budget")
"""The owner of each point follows it."""
_sample_at, _HEAD = record_view(SAMPLE), SAMPLE.itemsize
_ALWAYS, _WINS_BOOST, _MIX = 36, 8, 0x2545F4914F6CDD1D
"""Small searches are so many that half as many are noted for each four of budget below this."""


@inlined
def size(points: int) -> int:
    return _HEAD + (points + 7 & -8)


@inlined
def sample_at(search: Any, number: int) -> Any:
    return _sample_at(search.samples + number * size(search.points), 0)


@inlined
def owners_at(search: Any, number: int) -> int:
    return int(search.samples + number * size(search.points) + _HEAD)


@routine
def note(search: Any, ply: int, point: int, budget: int) -> None:
    rarity = max(_ALWAYS - budget - _WINS_BOOST * (point >= 0), 0) // 4
    drawn = (board.frame_at(search, ply).key + search.nodes) * _MIX >> 40
    if search.sample_room and not drawn & (1 << rarity) - 1:
        number = search.sample_count % search.sample_room
        sample, owners = sample_at(search, number), owners_at(search, number)
        sample.point, sample.budget = point, budget
        for each in range(search.points):
            uint8s(owners)[each] = uint8s(search.owners)[each]
        search.sample_count += 1
