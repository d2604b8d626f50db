"""Where winning strategies are kept, and the table of what is known about positions.

A node is the attacker's point, the node that is the answer to any reply, and then the replies
that need another answer, each with its node. To a four the attacker always answers by blocking
it, and if that is not the point of the node that is due, the same replies are faced again.
Node 0 has no point, and wins only if a line can be filled at once.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from plywise.engines.threats.board import move_at
from plywise.runtime.kernels import inlined, int32s, record_type, record_view, routine

FAILED, AT_ONCE = -1, 0
POINT, USUAL, LISTED, HEAD = range(4)
ENTRY = record_type("key", ("answer", np.int32), ("budget", np.int32))
"""The answer is a node or `FAILED`, or for the defender, the reply that last held."""
_entry_at = record_view(ENTRY)
WAYS, _MIX = 4, 0x2545F4914F6CDD1D


@inlined
def node_at(search: Any, node: int) -> Any:
    return int32s(search.store + 4 * node)


@inlined
def listed_answer(search: Any, node: int, reply: int) -> int:
    own = node_at(search, node)
    for at in range(HEAD, HEAD + 2 * own[LISTED], 2):
        if own[at] == reply:
            return int(own[at + 1])
    return FAILED


@routine
def stored(search: Any, point: int, usual: int, first: int, count: int) -> int:
    """A node, from the replies on the stack. An equal one is used again if it is still known."""
    if search.store_size + HEAD + 2 * count > search.store_room:
        search.node_limit = -1
        return FAILED
    own, size = node_at(search, search.store_size), HEAD
    for index in range(first, first + count):
        reply, at = move_at(search.moves, index), size
        if reply.node != usual:
            while at > HEAD and own[at - 2] > reply.point:
                own[at], own[at + 1], at = own[at - 2], own[at - 1], at - 2
            own[at], own[at + 1], size = reply.point, reply.node, size + 2
    own[POINT], own[USUAL], own[LISTED], mixed = point, usual, (size - HEAD) // 2, 0
    for at in range(size):
        mixed = (mixed + own[at] + 1) * _MIX
        mixed ^= mixed >> 29
    twins, slot = int32s(search.twins), mixed & search.twin_mask
    twin, at = node_at(search, twins[slot]), 0
    while at < size and twin[at] == own[at]:
        at += 1
    if at < size:
        twins[slot] = search.store_size
        search.store_size += size
    return int(twins[slot])


@inlined
def entry_for(search: Any, key: int) -> Any:
    """The key's own, or else the one of its bucket that is worth least."""
    first = (key & search.table_mask) * WAYS
    least = first
    for index in range(first, first + WAYS):
        entry = _entry_at(search.table, index)
        if entry.key == key:
            return entry
        least = index if entry.budget < _entry_at(search.table, least).budget else least
    return _entry_at(search.table, least)


@inlined
def known_win(search: Any, key: int) -> int:
    entry = entry_for(search, key)
    return int(entry.answer) if entry.key == key else FAILED


@inlined
def remember(search: Any, key: int, answer: int, budget: int) -> None:
    entry = entry_for(search, key)
    entry.key, entry.answer, entry.budget = key, answer, budget
