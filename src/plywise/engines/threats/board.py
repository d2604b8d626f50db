"""The position, as the lines that each side may still fill.

A plane is a set of lines, one bit each. A side's plane n has the lines in which the other side
has no stone, and which lack at most n + 1 stones. So a move shifts the lines through its point
down one plane for the mover, and takes them from all of the other's. For each word of lines there
is a block of every plane's word, and each ply has its own blocks.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from plywise.runtime.abi import WORD
from plywise.runtime.kernels import (
    bit_count,
    inlined,
    int16s,
    lowest_bit,
    no_literal,
    record_type,
    record_view,
    routine,
    shared_word,
    uint8s,
    words,
)
from plywise.support.limits import LONGEST_LINE

LONGEST = LONGEST_LINE
"""The points in a line, and the planes of a side."""
ATTACKER, DEFENDER, EMPTY = range(3)
FOURS, THREES, TWOS, ONES, OPEN = range(LONGEST)
"""The planes, by Gomoku's names for them."""
NO_POINT, SEVERAL = -1, -2
BLOCK = 2 * LONGEST

FRAME = record_type(
    "key",
    "strict_key",  # Without the defender's stones that a strategy takes no notice of.
    "last",  # The attacker's point.
    "reply",  # The one that was last searched from here.
    *("budget", "node", "parent"),  # What a kernel is called with.
    "first_move",  # Where its moves begin on the stack.
)
SEARCH = record_type(
    *("points", "lines", "point_words", "line_words"),
    *("line_points", "line_masks", "lines_through", "point_keys"),
    *("owners", "defenders"),  # The second is a set of points.
    *("planes", "frames", "zones", "moves", "relevant"),
    *("table", "table_mask"),
    *("known_zones", "known_mask"),
    *("store", "store_size", "store_room", "twins", "twin_mask"),
    *("attack", "follow"),  # The kernels' addresses, by which they call each other.
    # The network.
    *("weights", "line_rays", "codes", "slots", "active", "active_count", "live", "live_count"),
    *("rows", "logits"),
    # Learning.
    *("samples", "sample_room", "sample_count", "batch", "gradients", "losses"),
    *("nodes", "node_limit", "max_ply"),
)
search_at, _frame_at = record_view(SEARCH), record_view(FRAME)
MOVE = record_type(("point", np.int16), ("cost", np.int16), ("score", np.float32), "node")
move_at = record_view(MOVE)


@inlined
def frame_at(search: Any, ply: int) -> Any:
    return _frame_at(search.frames, ply)


@inlined
def must_stop(search: Any, address: int) -> bool:
    return bool(search.nodes >= shared_word(address + _LIMIT_AT))


_LIMIT_AT = SEARCH.fields["node_limit"][1]  # type: ignore[index]


@inlined
def planes_at(search: Any, ply: int, side: int) -> Any:
    """Index it by `BLOCK * word + plane`."""
    return words(search.planes + (ply * search.line_words * BLOCK + side * LONGEST) * WORD)


@inlined
def through(search: Any, point: int) -> Any:
    return words(search.lines_through + point * search.line_words * WORD)


@inlined
def points_of(search: Any, line: int) -> Any:
    """A short line is made up with a point that is never empty."""
    return int16s(search.line_points + line * LONGEST * 2)


@inlined
def is_empty(search: Any, point: int) -> bool:
    return bool(uint8s(search.owners)[point] == EMPTY)


@inlined
def key_after(search: Any, ply: int, side: int, point: int) -> int:
    return int(frame_at(search, ply).key ^ words(search.point_keys)[2 * point + side])


@inlined
def _shift(search: Any, ply: int, side: int, point: int) -> None:
    own, other = planes_at(search, ply, side), planes_at(search, ply, 1 - side)
    new_own, new_other = planes_at(search, ply + 1, side), planes_at(search, ply + 1, 1 - side)
    for word in range(search.line_words):
        lines, at = through(search, point)[word], BLOCK * word
        for plane in range(LONGEST):
            new_own[at + plane] = own[at + plane] | own[at + min(plane + 1, OPEN)] & lines
            new_other[at + plane] = other[at + plane] & ~lines
    frame, above = frame_at(search, ply + 1), frame_at(search, ply)
    frame.key = key_after(search, ply, side, point)
    frame.strict_key = above.strict_key ^ words(search.point_keys)[2 * point + side]
    frame.first_move = above.first_move + search.points
    uint8s(search.owners)[point] = side
    search.nodes += 1


@routine
def attack_at(search: Any, ply: int, point: int) -> None:
    """The position at the next ply."""
    _shift(search, ply, ATTACKER, point)
    frame_at(search, ply + 1).last = point


@routine
def defend_at(search: Any, ply: int, point: int) -> None:
    _shift(search, ply, DEFENDER, point)
    frame_at(search, ply + 1).last = frame_at(search, ply).last
    words(search.defenders)[point >> 6] |= 1 << (point & 63)


@inlined
def overlook(search: Any, ply: int) -> None:
    """The stone that led to this ply is not one that a strategy answers."""
    frame_at(search, ply).strict_key = frame_at(search, ply - 1).strict_key


@routine
def pass_at(search: Any, ply: int) -> None:
    old, new = planes_at(search, ply, 0), planes_at(search, ply + 1, 0)
    for word in range(search.line_words * BLOCK):
        new[word] = old[word]
    frame, above = frame_at(search, ply + 1), frame_at(search, ply)
    frame.key, frame.strict_key = above.key, above.strict_key
    frame.last = above.last
    frame.first_move = above.first_move + search.points


@inlined
def take_back(search: Any, point: int) -> None:
    uint8s(search.owners)[point] = EMPTY
    words(search.defenders)[point >> 6] &= ~(1 << (point & 63))


@inlined
def other_gap(search: Any, line: int, gap: int) -> int:
    points, found = points_of(search, line), NO_POINT
    for place in range(LONGEST):
        point = points[place]
        found = point if is_empty(search, point) & (point != gap) else found
    return found


@routine
def winning_point(search: Any, ply: int, side: int, but: int) -> int:
    """One at which the side would fill a line."""
    planes = planes_at(search, ply, side)
    for word in range(search.line_words):
        lines = planes[BLOCK * word + FOURS]
        while lines:
            point = other_gap(search, 64 * word + lowest_bit(lines), but)
            if point != NO_POINT:
                return point
            lines &= lines - 1
    return NO_POINT


@inlined
def threat(search: Any, ply: int, side: int) -> int:
    """The one point at which the side would win, or else `NO_POINT` or `SEVERAL`."""
    planes, lines = planes_at(search, ply, side), 0
    for word in range(search.line_words):
        lines |= planes[BLOCK * word + FOURS]
    if not lines:
        return NO_POINT
    point = winning_point(search, ply, side, no_literal(NO_POINT))
    return point if winning_point(search, ply, side, point) == NO_POINT else SEVERAL


@inlined
def count_through(search: Any, ply: int, side: int, plane: int, point: int) -> int:
    planes, count = planes_at(search, ply, side), 0
    for word in range(search.line_words):
        count += bit_count(planes[BLOCK * word + plane] & through(search, point)[word])
    return count
