"""Weights for the patterns of a board, which are the same wherever on it a pattern lies.

A move is weighed by the block of nine cells round each cell that it changes, by the four lines
through that cell, and by where the last move was. A position is weighed by all its blocks
and lines. Patterns are hashed into one table.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from plywise.engines.run.path import SPREAD
from plywise.runtime.abi import WORD
from plywise.runtime.kernels import (
    floats,
    inlined,
    input_at,
    int32s,
    no_literal,
    record_type,
    record_view,
    routine,
    singles,
    uint8s,
    words,
)
from plywise.support.limits import MAX_PLAYERS

PATTERNS = record_type(
    *("board", "blank", "size", "stride"),  # A byte for each cell, within a border.
    *("rows", "columns", "corner"),
    "is_nested",  # Then a position is weighed by its small boards, each by itself and by its place.
    *("places", "codes"),  # For each input: its cell, and what it adds to that byte.
    "anchors",  # For each move, its cells, and then zeros.
    *("cell_logits", "are_known"),  # For this position.
    "nearness",  # By the distance from one cell to another: which neighbour that is, or 0.
    *("weights", "squares", ("rate", np.float64)),  # The last two are for training.
)
patterns_at = record_view(PATTERNS)
BITS, ANCHORS, REACH = 18, 3, 3
_THREE_CELLS, _WAYS, _KINDS, _SALT = (1 << 24) - 1, 4, 32, 0x1B873593CC9E2D51
_MOVE, _BLOCK, _LINE, _WHOLE_BLOCK, _WHOLE_LINE, _NEAR = 0, 1, 2, 6, 7, 10
"""The kinds of pattern. Lines and neighbours take several numbers."""


@routine
def lay_out(patterns: Any, listed: int, count: int) -> None:
    """From the inputs that are on."""
    board = uint8s(patterns.board)
    for word in range(patterns.size // WORD):
        words(patterns.board)[word] = words(patterns.blank)[word]
        words(patterns.are_known)[word] = 0
    for place in range(count):
        index = input_at(listed, place).index
        board[int32s(patterns.places)[index]] += uint8s(patterns.codes)[index]


@inlined
def _block(patterns: Any, cell: int) -> int:
    at = patterns.board + cell - 1
    above, below = words(at - patterns.stride)[0], words(at + patterns.stride)[0]
    two = above & _THREE_CELLS | (words(at)[0] & _THREE_CELLS) << 24
    return int((two ^ two * SPREAD >> 24) + (below & _THREE_CELLS) * SPREAD)


@inlined
def _line(patterns: Any, cell: int, way: int, reach: int) -> int:
    """Across, or down to the left, straight down, or down to the right."""
    key, step = 0, patterns.stride - 2 + way if way else 1
    for away in range(-reach, reach + 1):
        key = key << 8 | no_literal(uint8s(patterns.board)[cell + away * step])
    return key


@inlined
def _slot(key: int, side: int, kind: int) -> int:
    return (key + (side * _KINDS + kind) * _SALT) * SPREAD >> 64 - BITS & (1 << BITS) - 1


@inlined
def _weight(patterns: Any, slot: int, error: float) -> float:
    """In training it first takes a step of AdaGrad, so that a rare pattern learns quickly."""
    if error:
        squares = singles(patterns.squares)
        squares[slot] += error * error
        singles(patterns.weights)[slot] -= patterns.rate * error / math.sqrt(squares[slot] + 1)
    return float(singles(patterns.weights)[slot])


@inlined
def anchor_of(patterns: Any, number: int) -> int:
    return int(int32s(patterns.anchors)[ANCHORS * number])


@inlined
def nearness(patterns: Any, cell: int, last: int) -> int:
    return int(uint8s(patterns.nearness)[patterns.size + cell - last]) if cell and last else 0


@inlined
def _cell_logit(patterns: Any, mover: int, cell: int, near: int, error: float) -> float:
    if patterns.is_nested:
        row, column = divmod(cell - patterns.corner, patterns.stride)
        block = _block(patterns, cell + (1 - row % 3) * patterns.stride + 1 - column % 3)
        return _weight(patterns, _slot(block, mover, _NEAR + 3 * (row % 3) + column % 3), error)
    block = _block(patterns, cell)
    total = _weight(patterns, _slot(block, mover, _BLOCK), error)
    for way in range(_WAYS):
        line = _line(patterns, cell, way, REACH)
        total += _weight(patterns, _slot(line, mover, _LINE + way), error)
    if near:
        total += _weight(patterns, _slot(block, mover, _NEAR + near), error)
        total += _weight(patterns, _slot(0, mover, _NEAR + near), error)
    return total


@inlined
def move_logit(patterns: Any, mover: int, number: int, last: int, error: float) -> float:
    """`last` is the last move's first cell, or 0."""
    total = _weight(patterns, _slot(number, mover, _MOVE), error)
    for anchor in range(ANCHORS):
        cell = int32s(patterns.anchors)[ANCHORS * number + anchor]
        if cell == 0:
            break
        total += _cell_logit(patterns, mover, cell, nearness(patterns, cell, last), error)
    return total


@inlined
def prior_logit(patterns: Any, mover: int, number: int) -> float:
    """A search does not always know the last move, so this does without it."""
    total, known = _weight(patterns, _slot(number, mover, _MOVE), 0.0), floats(patterns.cell_logits)
    for anchor in range(ANCHORS):
        cell = int32s(patterns.anchors)[ANCHORS * number + anchor]
        if cell == 0:
            break
        if not uint8s(patterns.are_known)[cell]:
            known[cell] = _cell_logit(patterns, mover, cell, 0, 0.0)
            uint8s(patterns.are_known)[cell] = True
        total += known[cell]
    return total


@inlined
def position_logit(patterns: Any, mover: int, player: int, error: float) -> float:
    total, side = 0.0, mover * MAX_PLAYERS + player
    for row in range(1, patterns.rows if patterns.is_nested else 0, 3):
        first = patterns.corner + row * patterns.stride
        for cell in range(first + 1, first + patterns.columns, 3):
            block = _block(patterns, cell)
            total += _weight(patterns, _slot(block, side, _WHOLE_BLOCK), error)
            total += _weight(patterns, _slot(block + cell * _SALT, side, _WHOLE_LINE), error)
    for row in range(0 if patterns.is_nested else patterns.rows):
        first = patterns.corner + row * patterns.stride
        for cell in range(first, first + patterns.columns):
            total += _weight(patterns, _slot(_block(patterns, cell), side, _WHOLE_BLOCK), error)
            for way in range(_WAYS):
                line = _line(patterns, cell, way, REACH - 1)
                total += _weight(patterns, _slot(line, side, _WHOLE_LINE + way), error)
    return total
