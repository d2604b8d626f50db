"""What a position of Connect Four is judged by. Each feature is the player's less the opponent's.

A threat is an empty cell that would complete four. A player's rows are those that running out of
moves hands to them: the odd ones for the first player, and the even ones for the second.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

_ROWS, _COLUMNS = 6, 4
"""A cell's zone is its row, and how far its column is from the middle, each up to so many."""
_ZONES = _ROWS * _COLUMNS


class Overall(NamedTuple):
    wins_next: float = 0.6
    threats: float = 0.04
    parity_threats: float = 0.08
    """Threats on the player's rows."""
    first_holds: float = 0.05
    """Whether the first player has such a threat with none of the opponent's below it."""
    second_holds: float = 0.05
    """The same for the second, where the first has none."""
    stacked: float = 0.1
    """Two threats, one on the other."""
    forks: float = 0.1
    """Two threats that can both be played at once."""
    pairs: float = 0.012
    """Lines of four with two own discs and two empty cells, other than upright ones."""
    upright_pairs: float = 0.012
    open_lines: float = 0.001
    """Lines of four, other than upright ones, with no disc of the opponent's."""
    parity_lines: float = 0.002
    """Those whose empty cells are all on the player's rows."""
    centre: float = 0.02
    """Discs in the middle column."""


_TABLES = ("discs", "threat_cells", "pair_cells")
"""Corrections by seat and zone, which are left for tuning to find."""
HAND_SET = Overall()._asdict() | {
    f"{table}.{seat}_row_{row + 1}_out_{column}": 0.0
    for table in _TABLES
    for seat in ("first", "second")
    for row in range(_ROWS)
    for column in range(_COLUMNS)
}


def zones(width: int, height: int) -> tuple[int, ...]:
    """By bit."""
    return tuple(
        min(row, _ROWS - 1) * _COLUMNS + min(abs(2 * column + 1 - width) // 2, _COLUMNS - 1)
        for column in range(width)
        for row in range(height + 1)
    )


def _lines_in(cells: int, step: int) -> int:
    """Where a line of four such cells starts."""
    twos = cells & cells >> step
    return twos & twos >> 2 * step


def _slanting_lines(game: Any, cells: int) -> int:
    return sum(_lines_in(cells, step).bit_count() for step in game.slants)


def _pairs(discs: int, empty: int, step: int) -> int:
    one_of_two, both = discs ^ discs >> step, discs & discs >> step
    neither = ~(one_of_two | both)
    far_one, far_both, far_neither = (x >> 2 * step for x in (one_of_two, both, neither))
    return _lines_in(discs | empty, step) & (
        one_of_two & far_one | both & far_neither | neither & far_both
    )


def _holds(game: Any, threats: int, against: int) -> bool:
    marked = against | game.spare_row
    return bool(threats & (marked ^ marked - game.bottom))


def _pair_cells(game: Any, discs: int, empty: int) -> int:
    cells = 0
    for step in game.slants:
        twos = (starts := _pairs(discs, empty, step)) | starts << step & game.board
        cells |= twos | twos << 2 * step & game.board
    return cells & empty


def _overall(game: Any, own: int, threats: int, against: int, seat: int) -> Overall:
    empty, landing = game.board & ~(game.own | game.other), game.landing_cells()
    rows = game.board ^ game.odd_rows if seat else game.odd_rows
    holds = _holds(game, threats & rows, against & ~rows)
    return Overall(
        wins_next=seat == game.turn and threats & landing != 0,
        threats=threats.bit_count(),
        parity_threats=(threats & rows).bit_count(),
        first_holds=seat == 0 and holds,
        second_holds=seat == 1 and holds and not _holds(game, against & ~rows, threats & rows),
        stacked=(threats & threats >> 1).bit_count(),
        forks=(threats & landing).bit_count() > 1,
        pairs=sum(_pairs(own, empty, step).bit_count() for step in game.slants),
        upright_pairs=_pairs(own, empty, 1).bit_count(),
        open_lines=_slanting_lines(game, own | empty),
        parity_lines=_slanting_lines(game, own | empty & rows),
        centre=(own & game.middle).bit_count(),
    )


def sparse_features(game: Any, player: int) -> Iterator[tuple[int, float]]:
    empty = game.board & ~(game.own | game.other)
    for waits in range(2):
        own, threats, against = (
            (game.other, game.against, game.threats)
            if waits
            else (game.own, game.threats, game.against)
        )
        seat = game.turn ^ waits
        sign = 1.0 if seat == player else -1.0
        for place, count in enumerate(_overall(game, own, threats, against, seat)):
            yield place, sign * count
        for table, cells in enumerate((own, threats, _pair_cells(game, own, empty))):
            first, left = len(Overall._fields) + (2 * table + seat) * _ZONES, cells
            while left:
                yield first + game.zones[(left & -left).bit_length() - 1], sign
                left &= left - 1
