"""The two-bound table: for each position, the score that each player is proven to be sure of.

Threads share it without locks. An entry holds its key mixed with its scores, so one that two
threads wrote at once matches no position. It starts small, which keeps an easy solve in the
processor's cache, and doubles in place.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from plywise.engines.solve.proofs.scores import HOPELESS, later
from plywise.runtime.kernels import (
    inlined,
    prefetch,
    record_type,
    record_view,
    routine,
    share_word,
    shared_word,
)
from plywise.runtime.memory import borrow
from plywise.runtime.table import address_of

ENTRY = record_type(
    "check_low",
    "check_high",
    ("first_sure", np.int32),
    ("second_sure", np.int32),
    ("work", np.float32),  # The nodes spent on the position, or 0 in an empty entry.
    ("collected", np.int32),  # Whether a book has these scores already.
)
HEADER = record_type("is_growing", "entries", "buckets", "most_buckets")
entry_at, header_at = record_view(ENTRY), record_view(HEADER)
ENTRY_SIZE, WAYS = ENTRY.itemsize, 2
BUCKET_SIZE = WAYS * ENTRY_SIZE
_FIRST_BUCKETS = 1 << 10
_HALF_WORD, _HALF_MASK = 32, (1 << 32) - 1


class Proofs:
    def __init__(self, size: int) -> None:
        most = min(size // BUCKET_SIZE, 1 << 30)
        doublings = max((most // _FIRST_BUCKETS).bit_length() - 1, 0)
        self._first_buckets = most >> doublings
        self._bytes = borrow(self, (self._first_buckets << doublings) * BUCKET_SIZE)
        self._header = np.zeros(1, HEADER)
        self._header["entries"] = address_of(self._bytes)
        self._header["most_buckets"] = self._first_buckets << doublings
        self.address = address_of(self._header)
        self.clear()

    @property
    def size(self) -> int:
        """The bytes in use."""
        return int(self._header["buckets"][0]) * BUCKET_SIZE

    def clear(self) -> None:
        self._header["buckets"] = self._first_buckets
        self._bytes[: self.size] = 0

    def forget(self, player: int) -> None:
        """Drop all that one player was held to be sure of."""
        entries = self._bytes[: self.size].view(ENTRY)
        check, sure = (("check_low", "first_sure"), ("check_high", "second_sure"))[player]
        entries[check] ^= entries[sure] ^ HOPELESS
        entries[sure] = HOPELESS


@inlined
def _place(key_low: int, buckets: int) -> int:
    return ((key_low >> _HALF_WORD) & _HALF_MASK) * buckets >> _HALF_WORD


@inlined
def bucket_of(table: int, node: Any) -> int:
    header = header_at(table, 0)
    return int(header.entries + _place(node.key_low, header.buckets) * BUCKET_SIZE)


@inlined
def fetch_early(table: int, node: Any) -> None:
    prefetch(bucket_of(table, node))


@inlined
def recall(table: int, node: Any, ply: int) -> int:
    """Add what the table knows to a node at this ply. Gives the entry's address, or 0."""
    bucket = bucket_of(table, node)
    other = entry_at(bucket, 1)
    # Which way holds it cannot be predicted, so this is arithmetic and not a branch.
    address = bucket + (other.check_low ^ other.first_sure == node.key_low) * ENTRY_SIZE
    entry = entry_at(address, 0)
    first, second = entry.first_sure, entry.second_sure
    if (entry.check_low ^ first ^ node.key_low) | (entry.check_high ^ second ^ node.key_high):
        return 0
    node.first_sure = max(node.first_sure, later(first, ply))
    node.second_sure = max(node.second_sure, later(second, ply))
    return int(address)


@inlined
def remember(table: int, node: Any, ply: int, work: float) -> None:
    """A new position takes the place of the one in its bucket that cost less."""
    address = recall(table, node, ply)
    if address:
        work += entry_at(address, 0).work
    else:
        bucket = bucket_of(table, node)
        address = bucket + (entry_at(bucket, 1).work < entry_at(bucket, 0).work) * ENTRY_SIZE
    entry = entry_at(address, 0)
    first, second = later(node.first_sure, -ply), later(node.second_sure, -ply)
    entry.check_low, entry.check_high = node.key_low ^ first, node.key_high ^ second
    entry.first_sure, entry.second_sure = first, second
    entry.work, entry.collected = work, 0


@inlined
def _write(entry: Any, low: int, high: int, first: int, second: int, work: float) -> None:
    entry.check_low, entry.check_high, entry.work, entry.collected = low, high, work, 0
    entry.first_sure, entry.second_sure = first, second


@inlined
def _contents(entry: Any) -> tuple[int, int, int, int, float]:
    return entry.check_low, entry.check_high, entry.first_sure, entry.second_sure, entry.work


@routine
def make_room(table: int, positions: int) -> None:
    """Double the table until it has a bucket for each of so many positions, if it may."""
    header = header_at(table, 0)
    while header.buckets < min(positions, header.most_buckets):
        share_word(table, 1)
        doubled = 2 * header.buckets
        for old in range(header.buckets - 1, -1, -1):  # Bucket n splits into 2n and 2n + 1.
            bucket = header.entries + old * BUCKET_SIZE
            halves = header.entries + 2 * old * BUCKET_SIZE
            held = _contents(entry_at(bucket, 0)), _contents(entry_at(bucket, 1))
            for place in range(2 * WAYS):
                _write(entry_at(halves, place), 0, 0, 0, 0, 0.0)
            for way in range(WAYS):
                low, high, first, second, work = held[way]
                half = _place(low ^ first, doubled) & 1
                _write(entry_at(halves, half * WAYS + way), low, high, first, second, work)
        header.buckets = doubled
        share_word(table, 0)


@inlined
def wait_for_room(table: int) -> None:
    while shared_word(table):
        pass
