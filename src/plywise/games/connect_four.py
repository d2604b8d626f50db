"""Connect Four on a board of any size. Columns are numbered from 1.

Each player's discs are one int. A column has a spare bit on top, so that no line wraps round:

     6 13 20 27 34 41 48      spare
     5 12 19 26 33 40 47
     ...
     0  7 14 21 28 35 42      bottom row
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from plywise.core.errors import FormatError
from plywise.core.game import Game
from plywise.core.options import whole_number
from plywise.core.view import Grid, Piece

MARKS = "XO"
_MAX_SIDE = 60


class Features(NamedTuple):
    """Each is the player's count less the opponent's."""

    wins_next: float
    """Whether the side to move can complete four at once."""
    threats: float
    """Empty cells that would complete four."""
    parity_threats: float
    """Those on the rows that running out of moves hands over: odd for the first player, even for
    the second.
    """
    pairs: float
    """Lines of four with two own discs and two empty cells."""
    centre: float
    """Discs in the middle column."""


class ConnectFour(Game):
    """Drop discs to make four in a line. `position` is the columns played, such as `4453`."""

    utility_bounds = (-1, 1)
    feature_weights = Features(
        wins_next=0.6, threats=0.04, parity_threats=0.08, pairs=0.012, centre=0.02
    )

    def __init__(self, width: int = 7, height: int = 6, position: str = "") -> None:
        self.width, self.height = whole_number("width", width, 1), whole_number("height", height, 1)
        if max(self.width, self.height) > _MAX_SIDE:
            raise FormatError(f"width and height can be at most {_MAX_SIDE}.")
        self.stride = self.height + 1
        self.bottom = sum(1 << column * self.stride for column in range(self.width))
        self.column = (1 << self.height) - 1
        self.board = self.bottom * self.column
        self.odd_rows = self.bottom * sum(1 << row for row in range(0, self.height, 2))
        middle = {self.width // 2, (self.width - 1) // 2}
        self.middle = sum(self.column << column * self.stride for column in middle)
        self.slants = (self.stride, self.stride - 1, self.stride + 1)
        self.directions = (1, *self.slants)
        self.discs = [0, 0]
        self.threats = [0, 0]
        """Each player's empty cells that would complete four."""
        self.is_won = False
        self.turn = 0
        self._set_up(str(position))

    def _set_up(self, position: str) -> None:
        pattern = r"[^\s,;]" if self.width < 10 else r"[^\s,;]+"
        for number, name in enumerate(re.findall(pattern, position), 1):
            legal = [] if self.is_over() else [str(move) for move in self.legal_moves()]
            if name not in legal:
                reason = f"the legal columns are {' '.join(legal)}" if legal else "the game is over"
                raise FormatError(f"Move {number} of the position is {name!r}, but {reason}.")
            self.play(int(name))

    def to_move(self) -> int:
        return self.turn

    def is_over(self) -> bool:
        return self.is_won or self.discs[0] | self.discs[1] == self.board

    def landing_cells(self) -> int:
        """Adding the bottom row carries into the lowest empty cell of each column."""
        return (self.discs[0] | self.discs[1]) + self.bottom & self.board

    def cell_for(self, move: int) -> int:
        return self.column << (move - 1) * self.stride & self.board & self.landing_cells()

    def legal_moves(self) -> Iterator[int]:
        taken = self.discs[0] | self.discs[1]
        for column in range(self.width):
            if not taken >> column * self.stride + self.height - 1 & 1:
                yield column + 1

    def play(self, move: int) -> None:
        cell, turn = self.cell_for(move), self.turn
        own, other = self.discs[turn] | cell, self.discs[1 - turn]
        self.is_won = self.threats[turn] & cell != 0
        self.discs[turn] = own
        self.threats[turn] = self.completions(own) & ~(own | other)
        self.threats[1 - turn] &= ~cell
        self.turn = 1 - turn

    def utility(self, player: int) -> int:
        return 0 if not self.is_won else -1 if player == self.turn else 1

    def completions(self, discs: int) -> int:
        """The cells that would give these discs four in a line. Nothing is played under a disc."""
        board = self.board
        cells = (discs & discs >> 1 & discs >> 2) << 3 & board
        for step in self.slants:
            above, below = discs >> step, discs << step & board
            two_above, two_below = above & above >> step, below << step & board & below
            cells |= two_above & (discs >> 3 * step | below)
            cells |= two_below & (discs << 3 * step & board | above)
        return cells & board

    def pairs(self, discs: int, empty: int) -> int:
        count, usable = 0, discs | empty
        for step in self.directions:
            twos = usable & usable >> step
            open_lines = twos & twos >> 2 * step
            one_of_two, both = discs ^ discs >> step, discs & discs >> step
            neither = ~(one_of_two | both)
            far_one, far_both, far_neither = (x >> 2 * step for x in (one_of_two, both, neither))
            exactly_two = one_of_two & far_one | both & far_neither | neither & far_both
            count += (open_lines & exactly_two).bit_count()
        return count

    def features(self, player: int) -> Features:
        own, other = self.discs[player], self.discs[1 - player]
        empty = self.board & ~(own | other)
        own_threats, other_threats = self.threats[player], self.threats[1 - player]
        own_rows = self.odd_rows if player == 0 else self.board ^ self.odd_rows
        can_win = (
            own_threats if player == self.turn else other_threats
        ) & self.landing_cells() != 0
        return Features(
            wins_next=can_win * (1 if player == self.turn else -1),
            threats=own_threats.bit_count() - other_threats.bit_count(),
            parity_threats=(own_threats & own_rows).bit_count()
            - (other_threats & ~own_rows).bit_count(),
            pairs=self.pairs(own, empty) - self.pairs(other, empty),
            centre=(own & self.middle).bit_count() - (other & self.middle).bit_count(),
        )

    def move_priority(self, move: int) -> int:
        """Win, else block, else make threats, and stay near the middle."""
        own, other, cell = self.discs[self.turn], self.discs[1 - self.turn], self.cell_for(move)
        if self.threats[self.turn] & cell:
            return 1 << 21
        if self.threats[1 - self.turn] & cell:
            return 1 << 20
        made = (self.completions(own | cell) & ~(own | other | cell)).bit_count()
        return 2 * self.width * made - abs(2 * move - self.width - 1)

    def safe_cells(self) -> int:
        """The landing cells after which the opponent cannot win at once."""
        landing, against = self.landing_cells(), self.threats[1 - self.turn]
        forced = landing & against
        if forced & forced - 1:
            return 0
        return (forced or landing) & ~(against >> 1)

    def sufficient_moves(self) -> Iterator[int]:
        landing = self.landing_cells()
        cells = landing & self.threats[self.turn] or self.safe_cells() or landing
        while cells:
            yield ((cells & -cells).bit_length() - 1) // self.stride + 1
            cells &= cells - 1

    def value_bounds(self) -> tuple[tuple[int, int], tuple[int, int]]:
        if self.landing_cells() & self.threats[self.turn]:
            return (1, 1), (1, 1)
        if not self.safe_cells():
            return (-1, 2), (-1, 2)
        return (-1, 4), (1, 3)

    def canonical_key(self) -> int:
        # The sum differs for every position, and keeps each column's bits within the column.
        code = self.discs[0] + self.discs[0] + self.discs[1] & (self.board | self.board << 1)
        mirrored, lane = 0, 2 * self.column + 1
        for column in range(self.width):
            mirrored |= (code >> column * self.stride & lane) << (
                self.width - 1 - column
            ) * self.stride
        return min(code, mirrored)

    def view(self) -> Grid:
        def piece(row: int, column: int) -> Piece | None:
            owners = [p for p in (0, 1) if self.discs[p] >> column * self.stride + row & 1]
            return Piece(MARKS[owners[0]], owners[0]) if owners else None

        columns = range(self.width)
        rows = [[piece(row, column) for column in columns] for row in reversed(range(self.height))]
        return Grid(rows, column_labels=[str(column + 1) for column in columns])
