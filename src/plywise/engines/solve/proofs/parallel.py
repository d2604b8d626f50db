"""Threads on one proof. All search the same tree, and share the table.

Once a node's first child has failed, a thread puts off any child that another is in. A thread
that settles a node calls the others out of it. (The idea is Weill's ABDADA.)
"""

from __future__ import annotations

from typing import Any

from plywise.runtime.abi import WORD
from plywise.runtime.kernels import inlined, routine, share_word, shared_word
from plywise.support.limits import MAX_DEPTH

NOT_RECALLED = MAX_DEPTH + 2
_CACHE_LINE_WORDS = 8
BOARD_WORDS = NOT_RECALLED + 2 * _CACHE_LINE_WORDS
"""A thread's board: the ply that it is called back to, then the key that it is in at each ply."""


@inlined
def _board(search: Any, member: int) -> int:
    return int(search.team + member * BOARD_WORDS * WORD)


@inlined
def _place(search: Any, member: int, ply: int) -> int:
    return _board(search, member) + (_CACHE_LINE_WORDS + ply) * WORD


@inlined
def recalled_to(search: Any) -> int:
    return int(shared_word(_board(search, search.member)))


@inlined
def resume(search: Any) -> None:
    share_word(_board(search, search.member), NOT_RECALLED)


@inlined
def enter(search: Any, ply: int, node: Any) -> None:
    share_word(_place(search, search.member, ply), node.key_low)


@routine
def leave(search: Any, ply: int, node: Any, settled: bool) -> None:
    share_word(_place(search, search.member, ply), 0)
    for member in range(search.team_size if settled else 0):
        if shared_word(_place(search, member, ply)) == node.key_low:
            share_word(_board(search, member), min(shared_word(_board(search, member)), ply))


@routine
def is_taken(search: Any, ply: int, node: Any) -> bool:
    taken = False
    for member in range(search.team_size):
        taken |= shared_word(_place(search, member, ply)) == node.key_low
    return taken
