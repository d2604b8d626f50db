"""The transposition table: pairs of entries on one cache line, found by a 128-bit key."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from plywise.engines.alphabeta.scores import Score, seen_by
from plywise.engines.run import path as paths
from plywise.runtime.abi import WORD
from plywise.runtime.kernels import (
    inlined,
    no_literal,
    prefetch,
    record_type,
    record_view,
    routine,
    shared_word,
    stop_requested,
    words,
)
from plywise.runtime.memory import borrow
from plywise.runtime.table import address_of

ENTRY = record_type(
    "low",
    "high",  # Mixed with the rest, so that an entry which two threads wrote at once is not found.
    "value",  # An estimate, or the payoff of a win or a loss.
    ("distance", np.int16),  # From this position to the win or the loss.
    ("depth", np.int16),
    ("move", np.uint16),  # Only a hint: see `move_picker`.
    ("flags", np.uint8),
    ("age", np.uint8),
)
entry_at = record_view(ENTRY)

AT_LEAST, AT_MOST, EXACT, _DECIDED = 1, 2, 3, 4
"""An entry's flags. With neither bound, it holds only a move."""
NO_MOVE, _MOVE_MASK = -1, (1 << 16) - 1
TO_THE_END = (1 << 15) - 1
"""The depth of a score that no estimate had a part in."""
STATUS = record_type("entries", "mask", "largest_mask", "filled", "age")
status_at = record_view(STATUS)
_ENTRY_BYTES = ENTRY.itemsize
SCRATCH_WORDS = (paths.KEY_SIZE + _ENTRY_BYTES) // WORD
"""At a search's `key`: room for a key, and for an entry that no other thread can change."""
_FIRST_PAIRS, _AGES = 1 << 9, 255
_COUNTED_AT_ONCE = 128
"""Each write to the count takes the status from the other threads' caches."""


class Known(NamedTuple):
    """What the table says of a position, for one side."""

    score: Score
    bounds: int
    is_decided: bool
    depth: int
    move: int


class Transpositions:
    """It doubles in place as it fills, since fresh memory is slow and caches are small."""

    def __init__(self, budget: int) -> None:
        pairs = 1 << (budget // (2 * _ENTRY_BYTES)).bit_length() - 1
        self._entries = borrow(self, 2 * pairs * _ENTRY_BYTES)
        self._status = np.array(
            [(address_of(self._entries), _FIRST_PAIRS - 1, pairs - 1, 0, 0)], STATUS
        )
        self.address = address_of(self._status)
        self.clear()

    def clear(self) -> None:
        self._entries[: 2 * _FIRST_PAIRS * _ENTRY_BYTES] = 0
        self._status["mask"], self._status["filled"], self._status["age"] = _FIRST_PAIRS - 1, 0, 0

    def begin_search(self) -> None:
        self._status["age"] = self._status["age"] % _AGES + 1


@routine
def forget(search: Any) -> None:
    """`clear`, for a kernel."""
    table = status_at(search.table, 0)
    for word in range(2 * _FIRST_PAIRS * _ENTRY_BYTES // WORD):
        words(table.entries)[word] = 0
    table.mask, table.filled, table.age, search.newly_filled = _FIRST_PAIRS - 1, 0, 0, 0


@inlined
def grow_older(search: Any) -> None:
    """`begin_search`, for a kernel."""
    table = status_at(search.table, 0)
    table.age = table.age % _AGES + 1


@routine
def _double(search: Any, table: Any) -> None:
    """Move up the entries whose key has the new bit, and clear the rest of the new half."""
    pairs = table.mask + 1
    for index in range(2 * pairs):
        moves = entry_at(table.entries, index).low & pairs != 0
        old = words(table.entries + index * _ENTRY_BYTES)
        new = words(table.entries + (index + 2 * pairs) * _ENTRY_BYTES)
        for word in range(_ENTRY_BYTES // WORD):
            new[word], old[word] = old[word] * moves, old[word] * (not moves)
        if stop_requested(search.rules):
            return  # The table keeps its size, and has only lost some entries.
    table.mask = 2 * pairs - 1


@inlined
def fetch_early(search: Any, low: int) -> None:
    table = status_at(search.table, 0)
    prefetch(table.entries + 2 * (low & table.mask) * _ENTRY_BYTES)


@inlined
def _contents(entry: Any) -> int:
    return int(
        entry.value
        ^ entry.distance << 48
        ^ entry.depth << 32
        ^ np.int64(entry.move) << 16
        ^ np.int64(entry.flags)
    )


@inlined
def _holds(entry: Any, low: int, high: int) -> bool:
    return bool(entry.low == low and entry.high ^ _contents(entry) == high)


@inlined
def nothing_known(move: int = NO_MOVE) -> Known:
    zero = no_literal(0)
    return Known((zero, zero), zero, False, zero, no_literal(move))


@inlined
def _bounds_for(side: int, bounds: int) -> int:
    """One player's lower bound is the other's upper."""
    return bounds if side > 0 else bounds >> 1 | (bounds & AT_LEAST) << 1


@inlined
def turned(known: Known, side: int) -> Known:
    score, bounds = seen_by(side, known.score), _bounds_for(side, known.bounds)
    return Known(score, bounds, known.is_decided, known.depth, known.move)


@inlined
def _read(search: Any, entry: Any, ply: int) -> Known:
    """For the root player."""
    score, is_decided = (search.level, entry.value), entry.flags & _DECIDED != 0
    if is_decided:
        distance = entry.distance + ply
        score = entry.value, -distance if entry.value > search.level else distance
    move = NO_MOVE if entry.move == _MOVE_MASK else no_literal(entry.move)
    return Known(score, no_literal(entry.flags) & EXACT, is_decided, no_literal(entry.depth), move)


@inlined
def probe(search: Any, key: tuple[int, int], ply: int, side: int) -> Known:
    table, copy, (low, high) = status_at(search.table, 0), search.key + paths.KEY_SIZE, key
    for way in range(2):
        entry = table.entries + (2 * (low & table.mask) + way) * _ENTRY_BYTES
        if shared_word(entry) == low:
            for word in range(_ENTRY_BYTES // WORD):
                words(copy)[word] = shared_word(entry + word * WORD)
            if _holds(entry_at(copy, 0), low, high):
                return turned(_read(search, entry_at(copy, 0), ply), side)
            break
    return nothing_known()


@inlined
def _slot_for(table: Any, low: int) -> int:
    """The entry that has this key, or the one to replace: from an older search, or shallower."""
    pair = 2 * (low & table.mask)
    first, second = entry_at(table.entries, pair), entry_at(table.entries, pair + 1)
    if first.low == low or second.low == low:
        return int(pair + (first.low != low))
    if first.age != second.age:
        return int(pair + (first.age == table.age))
    return int(pair + (first.depth > second.depth))


@inlined
def store(
    search: Any,
    key: tuple[int, int],
    ply: int,
    depth: int,
    score: Score,
    bounds: int,
    move: int,
    side: int,
) -> None:
    """`score` and `bounds` are for `side`. The table has the root player's."""
    if paths.failed(search):
        return
    score, bounds, (low, high) = seen_by(side, score), _bounds_for(side, bounds), key
    table, draft = status_at(search.table, 0), search.key + paths.KEY_SIZE
    if search.grows_table and table.filled > table.mask and table.mask < table.largest_mask:
        _double(search, table)
    place, entry = table.entries + _slot_for(table, low) * _ENTRY_BYTES, entry_at(draft, 0)
    search.newly_filled += entry_at(place, 0).age == 0
    if search.newly_filled == _COUNTED_AT_ONCE:
        table.filled, search.newly_filled = table.filled + _COUNTED_AT_ONCE, 0
    entry.low, entry.age, entry.depth, entry.move = low, table.age, depth, move & _MOVE_MASK
    if score[0] == search.level:
        entry.value, entry.distance, entry.flags = score[1], 0, bounds
    else:
        entry.value, entry.distance, entry.flags = score[0], abs(score[1]) - ply, bounds | _DECIDED
    entry.high = high ^ _contents(entry)
    for word in range(_ENTRY_BYTES // WORD):
        words(place)[word] = words(draft)[word]
