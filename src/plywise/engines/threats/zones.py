"""Relevance zones: what more stones of the defender's a winning strategy can bear.

A zone has the points that the strategy needs, and for n from 0 to 3, the lines that can bear at
most n more stones. One more, and the defender would have a four when it is their turn. Any
further stones that keep within all this leave the strategy sound.

If the defender passes and loses, then so does any move that the zone can bear. That free move may
fall in any line, so seen from before it, each line can bear one stone less.
"""

from __future__ import annotations

from typing import Any

from plywise.engines.threats import board
from plywise.engines.threats.board import BLOCK, DEFENDER, THREES
from plywise.runtime.abi import WORD
from plywise.runtime.kernels import inlined, lowest_bit, routine, words

SLACKS = 4


@inlined
def size(search: Any) -> int:
    """In words: the lines by word and slack, then the points."""
    return int(SLACKS * search.line_words + search.point_words)


@inlined
def zone_at(search: Any, ply: int) -> Any:
    return words(search.zones + ply * size(search) * WORD)


@inlined
def needed_at(search: Any, ply: int) -> Any:
    return words(search.zones + (ply * size(search) + SLACKS * search.line_words) * WORD)


@inlined
def need(search: Any, ply: int, point: int) -> None:
    needed_at(search, ply)[point >> 6] |= 1 << (point & 63)


@inlined
def begin(search: Any, ply: int, turn: int) -> None:
    """The defender is to move at the ply `turn`, and must not get a four before that."""
    zone, theirs = zone_at(search, ply), board.planes_at(search, turn, DEFENDER)
    for word in range(search.line_words):
        for slack in range(SLACKS):
            zone[SLACKS * word + slack] = theirs[BLOCK * word + THREES + slack]
    for word in range(search.point_words):
        needed_at(search, ply)[word] = 0


@inlined
def clear(search: Any, ply: int) -> None:
    for word in range(size(search)):
        zone_at(search, ply)[word] = 0


@inlined
def include(search: Any, ply: int, other: int) -> None:
    zone, more = zone_at(search, ply), zone_at(search, other)
    for word in range(size(search)):
        zone[word] |= more[word]


@inlined
def allow_for_a_move(search: Any, ply: int) -> None:
    zone = zone_at(search, ply)
    for word in range(search.line_words):
        for slack in range(SLACKS - 1):
            zone[SLACKS * word + slack] = zone[SLACKS * word + slack + 1]


@routine
def list_relevant(search: Any, ply: int, first: int) -> int:
    """Put the empty points that the zone cannot bear on the stack."""
    zone, points, count = zone_at(search, ply), words(search.relevant), 0
    for word in range(search.point_words):
        points[word] = needed_at(search, ply)[word]
    for word in range(search.line_words):
        lines = zone[SLACKS * word]
        while lines:
            mask = words(
                search.line_masks + (64 * word + lowest_bit(lines)) * search.point_words * WORD
            )
            for part in range(search.point_words):
                points[part] |= mask[part]
            lines &= lines - 1
    for word in range(search.point_words):
        while points[word]:
            point = 64 * word + lowest_bit(points[word])
            board.move_at(search.moves, first + count).point = point
            count += board.is_empty(search, point)
            points[word] &= points[word] - 1
    return count


@inlined
def _known_at(search: Any, key: int) -> Any:
    """Its key, the defender's stones, and the zone."""
    return words(
        search.known_zones
        + (key & search.known_mask) * (1 + search.point_words + size(search)) * WORD
    )


@inlined
def is_known(search: Any, key: int) -> bool:
    """Whether a zone is kept for this position, or for it with fewer stones of the defender's."""
    known, lacking = _known_at(search, key), 0
    for word in range(search.point_words):
        lacking |= known[1 + word] & ~words(search.defenders)[word]
    return bool(known[0] == key and not lacking)


@routine
def keep(search: Any, ply: int, key: int) -> None:
    known = _known_at(search, key)
    known[0] = key
    for word in range(search.point_words):
        known[1 + word] = words(search.defenders)[word]
    for word in range(size(search)):
        known[1 + search.point_words + word] = zone_at(search, ply)[word]


@routine
def recall(search: Any, ply: int, key: int) -> bool:
    """False if the zone that `is_known` cannot bear the stones that have been added."""
    known, zone = _known_at(search, key), zone_at(search, ply)
    for word in range(size(search)):
        zone[word] = known[1 + search.point_words + word]
    for part in range(search.point_words):
        added = words(search.defenders)[part] & ~known[1 + part]
        if added & needed_at(search, ply)[part]:
            return False
        while added:
            lines = board.through(search, 64 * part + lowest_bit(added))
            for word in range(search.line_words):
                if zone[SLACKS * word] & lines[word]:
                    return False
                for at in range(SLACKS * word, SLACKS * word + SLACKS - 1):
                    zone[at] |= zone[at + 1] & lines[word]
            added &= added - 1
    return True
