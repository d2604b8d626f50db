"""The best line from each ply, as a triangle of moves."""

from __future__ import annotations

from typing import Any

from plywise.engines.run import path as paths
from plywise.runtime.kernels import inlined, routine, words

FIELDS = (
    "best_lines",  # For each ply, room for `line_room` moves.
    "best_lengths",
    "line_room",
)


@inlined
def clear_line(search: Any, ply: int) -> None:
    words(search.best_lengths)[ply] = 0


@routine
def extend_line(search: Any, ply: int, move: int) -> None:
    """The best line from `ply` is this move, then the best line from the next."""
    size = search.move_size
    own = search.best_lines + ply * search.line_room * size
    following = own + search.line_room * size
    length = min(words(search.best_lengths)[ply + 1], search.line_room - 1)
    paths.copy_move(search, own, move)
    for step in range(length):
        paths.copy_move(search, own + (step + 1) * size, following + step * size)
    words(search.best_lengths)[ply] = length + 1


@routine
def keep_reply(search: Any, root_move: int) -> None:
    """Copy the best line after a root move to that move's own place."""
    size, length = search.move_size, words(search.best_lengths)[1]
    own = search.root_lines + root_move * search.line_room * size
    reply = search.best_lines + search.line_room * size
    for step in range(length):
        paths.copy_move(search, own + step * size, reply + step * size)
    words(search.root_lengths)[root_move] = length
