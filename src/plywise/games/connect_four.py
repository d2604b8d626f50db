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
from pathlib import Path
from types import MappingProxyType

from plywise.core.game import Game
from plywise.core.view import Grid, Piece
from plywise.games import connect_four_evaluation as evaluation
from plywise.games.setting_up import play_all
from plywise.games.shipped import BOOKS, NETWORKS
from plywise.support.errors import FormatError
from plywise.support.options import whole_number
from plywise.support.text import split_moves

MARKS = "XO"
_OWNERS = {**dict.fromkeys("XR1", 0), **dict.fromkeys("OY2", 1), **dict.fromkeys(".-_0\u00b7")}
_MAX_SIDE = 60
_WINS, _BLOCKS, _SPOILT_THREAT = 1 << 21, 1 << 20, 4
_SOONEST_WIN = (1, 3)
"""The most that the side to move can hope for, when it cannot win at once."""
_MIRRORED_DISCS = 20
"""With more discs than this, a search hardly ever meets a position's mirror image."""
_BOOKS = {(7, 6): BOOKS / "connect-four-7x6.plywise"}


def _cells_in(position: str, width: int) -> str:
    """Empty unless it is a board. That may have a frame, and the numbers of its columns."""
    rows = (re.sub(r"[\s|,;\[\]'\"+=]", "", row) for row in re.split("[/\n]", position.upper()))
    labels = "".join(map(str, range(1, width + 1)))
    cells = "".join(
        row for row in rows if row != labels and not re.fullmatch(f"-{{{width + 1},}}", row)
    )
    if set(cells) & set("XORY") and set(cells) & set("3456789"):  # Gaps as in a FEN.
        cells = re.sub("[1-9]", lambda gap: "." * int(gap[0]), cells)
    is_drawn = bool(set(cells) & set("XORY")) or (
        len(cells) >= width and bool(set(cells) - {"1", "2"})
    )
    is_moves = width >= 10 and cells.isdecimal() and not re.search("00", cells)
    return cells if is_drawn and not is_moves and set(cells) <= _OWNERS.keys() else ""


class ConnectFour(Game):
    """Drop discs to make four in a line.

    `position` is the columns played, such as `4453`, or the rows from the top, of X, O and dots.
    """

    utility_bounds = (-1, 1)
    utility_sum = 0
    feature_weights = evaluation.HAND_SET
    named_weights = MappingProxyType({"alphazero": NETWORKS / "connect-four.plywise"})

    def __init__(self, width: int = 7, height: int = 6, position: str = "") -> None:
        self.width, self.height = whole_number("width", width, 1), whole_number("height", height, 1)
        if max(self.width, self.height) > _MAX_SIDE:
            raise FormatError(f"width and height can be at most {_MAX_SIDE}.")
        self.stride, self.input_shape = self.height + 1, (5, self.height, self.width)
        self.bottom = sum(1 << column * self.stride for column in range(self.width))
        self.column = (1 << self.height) - 1
        self.board = self.bottom * self.column
        self.odd_rows = self.bottom * sum(1 << row for row in range(0, self.height, 2))
        self.followed_rows = self.odd_rows if self.height % 2 else self.board ^ self.odd_rows
        """The top row, and every second one below it."""
        self.spare_row = self.bottom << self.height
        middle = {self.width // 2, (self.width - 1) // 2}
        self.middle = sum(self.column << column * self.stride for column in middle)
        self.from_middle = tuple(
            sorted(range(self.width), key=lambda n: abs(2 * n + 1 - self.width))
        )
        self.zones = evaluation.zones(self.width, self.height)
        self.slants = (self.stride, self.stride - 1, self.stride + 1)
        self.directions = (1, *self.slants)
        self.own = self.other = 0
        """The discs of the side to move, and the opponent's."""
        self.threats = self.against = 0
        """The empty cells that would complete four for the side to move, and for the opponent."""
        self.turn = 0
        if cells := _cells_in(str(position), self.width):
            self._set_up(cells)
        else:
            play_all(self, split_moves(str(position), r"\d" if self.width < 10 else r"\d+"))

    def _set_up(self, cells: str) -> None:
        if len(cells) != self.width * self.height:
            raise FormatError(
                f"A board of {self.width} by {self.height} has {self.width * self.height} cells, "
                f"and this has {len(cells)}. For another size, give width= and height=."
            )
        discs = [0, 0]
        for place, cell in enumerate(cells):
            row, column = divmod(place, self.width)
            if (owner := _OWNERS[cell]) is not None:
                discs[owner] |= 1 << column * self.stride + self.height - 1 - row
        taken, turn = sum(discs), discs[0].bit_count() - discs[1].bit_count()
        if taken + self.bottom & taken:
            raise FormatError("A disc hangs over an empty cell. Give the top row first.")
        if turn not in (0, 1):
            raise FormatError("X, or red, moves first, and so has as many discs as O, or one more.")
        self.own, self.other, self.turn = discs[turn], discs[1 - turn], turn
        if self.fours(self.own):
            raise FormatError(f"{MARKS[turn]} has four in a line, and yet the game went on.")
        self.threats, self.against = (
            self.completions(own) & ~taken for own in (self.own, self.other)
        )

    @property
    def discs(self) -> tuple[int, int]:
        """Each player's."""
        return (self.other, self.own) if self.turn else (self.own, self.other)

    def to_move(self) -> int:
        return self.turn

    def is_over(self) -> bool:
        return self.fours(self.other) != 0 or self.own | self.other == self.board

    def landing_cells(self) -> int:
        """Adding the bottom row carries into the lowest empty cell of each column."""
        return (self.own | self.other) + self.bottom & self.board

    def cell_for(self, move: int) -> int:
        return self.column << (move - 1) * self.stride & self.board & self.landing_cells()

    def legal_moves(self) -> Iterator[int]:
        taken = self.own | self.other
        for column in range(self.width):
            if not taken >> column * self.stride + self.height - 1 & 1:
                yield column + 1

    def play(self, move: int) -> None:
        cell = self.cell_for(move)
        self.own, self.other = self.other, self.own | cell
        self.threats = self.against & ~cell
        self.against = self.completions(self.other) & ~(self.own | self.other)
        self.turn ^= 1

    def active_inputs(self, player: int) -> Iterator[int]:
        """Each side's discs, the cells that would give each four, and where discs would land."""
        own, other = (self.own, self.threats), (self.other, self.against)
        if player != self.turn:
            own, other = other, own
        for plane, cells in enumerate((own[0], other[0], own[1], other[1], self.landing_cells())):
            while cells:
                column, row = divmod((cells & -cells).bit_length() - 1, self.stride)
                yield ((plane + 1) * self.height - 1 - row) * self.width + column
                cells &= cells - 1

    def utility(self, player: int) -> int:
        return 0 if not self.fours(self.other) else -1 if player == self.turn else 1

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

    def sparse_features(self, player: int) -> Iterator[tuple[int, float]]:
        return evaluation.sparse_features(self, player)

    def own_rows(self) -> int:
        """The rows that running out of moves hands to the side to move."""
        return self.board ^ self.odd_rows if self.turn else self.odd_rows

    def move_priority(self, move: int) -> int:
        """Win, else block, else make threats, and stay near the middle."""
        own, other, cell = self.own, self.other, self.cell_for(move)
        standing, against = self.threats, self.against
        if cell & (standing | against):
            return _WINS if cell & standing else _BLOCKS
        # A threat just above one of the opponent's is never reached.
        made = self.completions(own | cell) & ~(own | other | cell | against << 1)
        worth = made.bit_count() + (made & self.own_rows()).bit_count()
        worth -= _SPOILT_THREAT * (cell << 1 & standing != 0)
        return 2 * self.width * worth - abs(2 * move - self.width - 1)

    def safe_cells(self) -> int:
        """The landing cells after which the opponent cannot win at once."""
        landing, against = self.landing_cells(), self.against
        forced = landing & against
        if forced & forced - 1:
            return 0
        return (forced or landing) & ~(against >> 1)

    def sufficient_moves(self) -> Iterator[int]:
        landing = self.landing_cells()
        cells = landing & self.threats or self.safe_cells() or landing
        for column in self.from_middle:
            if cells >> column * self.stride & self.column:
                yield column + 1

    def fours(self, cells: int) -> int:
        """The lowest cell of each line of four among these."""
        found = 0
        for step in self.directions:
            pairs = cells & cells >> step
            found |= pairs & pairs >> 2 * step
        return found

    def follow_up_bound(self) -> tuple[int, int]:
        """The most that the side to move gets if the opponent always answers in the same column.

        That claims every second cell for the opponent (Allis's claim-even), and the columns with
        an odd number of empty cells are answered in pairs. A column is over at the first claimed
        cell that completes the opponent's four. With an odd number of empty cells in all, one
        column must be left out of the pairing, so it needs a threat on one of the other rows.
        """
        own, other = self.own, self.other
        empty, landing = self.board ^ (own | other), self.landing_cells()
        followed, against = self.followed_rows, self.against & ~landing
        if empty.bit_count() % 2:
            waiting = against & ~followed
            if not waiting:
                return _SOONEST_WIN
            column = ((waiting & -waiting).bit_length() - 1) // self.stride
            followed ^= self.column << column * self.stride & self.board
        stops = against & followed | self.spare_row
        in_play = empty & ~stops & (stops - self.bottom & self.board)
        claimed = in_play & followed & ~landing
        if self.fours(own | in_play ^ claimed):
            return _SOONEST_WIN
        blocked = stops & ~(stops - self.bottom & (self.board | self.spare_row)) & self.board
        if blocked:
            return -1, in_play.bit_count() + 2 - blocked.bit_count()
        return (-1, empty.bit_count()) if self.fours(other | claimed) else (0, 0)

    def value_bounds(self) -> tuple[tuple[int, int], tuple[int, int]]:
        if self.landing_cells() & self.threats:
            return (1, 1), (1, 1)
        if not self.safe_cells():
            return (-1, 2), (-1, 2)
        most = self.follow_up_bound()
        return (-1, 4), (1, 5) if most == _SOONEST_WIN and self.is_slow() else most

    def is_slow(self) -> bool:
        """Whether a disc in every safe column would still leave the opponent a safe move."""
        landing, safe = self.landing_cells(), self.safe_cells()
        threats = self.completions(self.own | safe)
        playable, free = threats & (landing | safe << 1), landing & ~(threats >> 1)
        return (playable & (playable - 1 | threats >> 1) == 0) & (free & free - 1 != 0)

    def mirrored(self, cells: int) -> int:
        image, lane, last = 0, 2 * self.column + 1, self.width - 1
        for column in range(self.width):
            image |= (cells >> column * self.stride & lane) << (last - column) * self.stride
        return image

    def canonical_key(self) -> int:
        """The mover's discs and a bit on top of each column, or the mirror image of that."""
        taken = self.own | self.other
        key = taken + self.bottom | self.own
        return key if taken.bit_count() > _MIRRORED_DISCS else min(key, self.mirrored(key))

    def opening_book(self) -> Path | None:
        return _BOOKS.get((self.width, self.height))

    def view(self) -> Grid:
        def piece(row: int, column: int) -> Piece | None:
            owners = [p for p in (0, 1) if self.discs[p] >> column * self.stride + row & 1]
            return Piece(MARKS[owners[0]], owners[0]) if owners else None

        columns = range(self.width)
        rows = [[piece(row, column) for column in columns] for row in reversed(range(self.height))]
        return Grid(
            rows,
            column_labels=[str(column + 1) for column in columns],
            style="holes",
            discs=True,
            colours=("red", "yellow"),
        )
