"""What a search notes for the network to learn from: a position, a budget, and what won, if any."""

from __future__ import annotations

from typing import Any

from plywise.runtime.kernels import inlined, record_type, record_view, routine, uint8s

SAMPLE = record_type("point", "known", "failed", "won")
"""The budgets known to fail, that last failed, and that won. Each point's owner follows."""
_sample_at, _HEAD = record_view(SAMPLE), SAMPLE.itemsize
NEVER = -1000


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
def note(search: Any, point: int, known: int, failed: int, won: int, budget: int) -> None:
    """Small searches are so many that fewer of them are noted."""
    rarity = max(72 - budget, 0) // 10
    if search.sample_room and not search.nodes * 0x2545F4914F6CDD1D >> 40 & (1 << rarity) - 1:
        number = search.sample_count % search.sample_room
        sample, owners = sample_at(search, number), owners_at(search, number)
        sample.point, sample.known, sample.failed, sample.won = point, known, failed, won
        for each in range(search.points):
            uint8s(owners)[each] = uint8s(search.owners)[each]
        search.sample_count += 1
