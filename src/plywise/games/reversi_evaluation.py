"""What a position of Reversi is judged by. Each feature is the player's less the opponent's."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from typing import Any, NamedTuple


class Overall(NamedTuple):
    corners: float = 8
    mobility: float = 1
    beside_empty_corner: float = -3.5
    """Discs diagonally next to an empty corner, which tend to give it away."""
    frontier: float = -0.4
    """Discs next to an empty square."""
    edges: float = 0.3
    late_discs: float = 0.4
    """Discs, counted only in the last quarter of the game."""
    discs: float = 0
    room: float = 0
    """Empty squares next to the opponent's discs."""
    open_corners: float = 0
    """Corners that could be taken now."""
    safe_moves: float = 0
    """The square root of the number of moves that are not next to an empty corner."""


_PATTERNS = ["".join(cells) for cells in itertools.product("-xo", repeat=5)]
"""Four squares along an edge from a corner, then the one diagonally in. x is the player's."""
_LATE, _EDGES = len(Overall._fields), 2 * len(Overall._fields)
HAND_SET = (
    Overall()._asdict()
    | {f"late.{name}": 0.0 for name in Overall._fields}
    | {f"patterns.{pattern}": 0.0 for pattern in _PATTERNS}
)
"""The changes as the board fills, and the patterns, are left for tuning to find."""


def corner_cells(size: int) -> tuple[tuple[int, ...], ...]:
    """The squares of a pattern, for each corner and each of its edges."""
    last, places = size - 1, ((0, 0), (0, 1), (0, 2), (0, 3), (1, 1))
    return tuple(
        tuple(
            abs(row - top) * size + abs(column - left)
            for row, column in (each[::way] for each in places)
        )
        for top, left, way in itertools.product((0, last), (0, last), (1, -1))
    )


def tuples(size: int) -> tuple[tuple[tuple[int, ...], ...], ...]:
    """Logistello's patterns, each under the eight symmetries."""
    last, across = size - 1, range(min(size, 8))
    shapes = [
        [*((0, column) for column in across), (1, 1), (1, across[-2])],
        [(row, column) for row in range(2) for column in across[:5]],
        [(row, column) for row in range(3) for column in range(3)],
        *([(row, column) for column in across] for row in range(1, min(size // 2, 4))),
        *([(n, n + shift) for n in across[: size - shift]] for shift in across[:-3]),
    ]
    return tuple(
        tuple(
            tuple(abs(cell[::way][0] - top) * size + abs(cell[::way][1] - left) for cell in shape)
            for top, left, way in itertools.product((0, last), (0, last), (1, -1))
        )
        for shape in shapes
    )


def _overall(game: Any, own: int, other: int) -> Overall:
    empty, moves = game.board & ~(own | other), game.targets(own, other)
    open_corners = game.corners & empty
    return Overall(
        corners=(own & game.corners).bit_count(),
        mobility=moves.bit_count(),
        beside_empty_corner=(own & game.diagonal_neighbours(open_corners)).bit_count(),
        frontier=(own & game.neighbours(empty)).bit_count(),
        edges=(own & game.rim).bit_count(),
        late_discs=own.bit_count() * (4 * empty.bit_count() < game.size * game.size),
        discs=own.bit_count(),
        room=(empty & game.neighbours(other)).bit_count(),
        open_corners=(moves & game.corners).bit_count(),
        safe_moves=math.sqrt((moves & ~game.neighbours(open_corners)).bit_count()),
    )


def sparse_features(game: Any, player: int) -> Iterator[tuple[int, float]]:
    own, other = game.discs[player], game.discs[1 - player]
    lateness = (own | other).bit_count() / (game.size * game.size) - 0.5
    for place, (mine, theirs) in enumerate(
        zip(_overall(game, own, other), _overall(game, other, own), strict=True)
    ):
        yield place, float(mine - theirs)
        yield _LATE + place, (mine - theirs) * lateness
    for cells in game.corner_cells:
        mine = theirs = 0
        for cell in cells:
            mine, theirs = 3 * mine + (own >> cell & 1), 3 * theirs + (other >> cell & 1)
        yield _EDGES + mine + 2 * theirs, 1.0
        yield _EDGES + theirs + 2 * mine, -1.0
