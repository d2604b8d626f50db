"""Tic-tac-toe. Cells are numbered 0 to 8 by rows."""

from __future__ import annotations

from plywise.core.game import Game
from plywise.core.view import Grid, Piece
from plywise.support.errors import FormatError

MARKS = "XO"
FULL = 0o777
# One octal digit is one row, and cell 0 is the lowest bit.
LINES = (0o007, 0o070, 0o700, 0o111, 0o222, 0o444, 0o421, 0o124)


def has_line(cells: int) -> bool:
    return any(cells & line == line for line in LINES)


class TicTacToe(Game):
    """Three in a row. `position` is nine of X, O and `.`, such as `X../.O./...`."""

    utility_bounds = (-1, 1)
    utility_sum = 0
    preferred_method = "alphabeta"

    def __init__(self, position: str = "") -> None:
        cells = [each for each in (str(position) or "." * 9).upper() if each not in " /|\r\n\t"]
        if len(cells) != 9 or set(cells) - set("XO.-_"):
            raise FormatError(
                f"A position is nine of X, O and '.', such as X../.O./..., not {position!r}."
            )
        self.marks = [sum(1 << n for n, cell in enumerate(cells) if cell == mark) for mark in MARKS]
        self.turn = cells.count("X") - cells.count("O")
        if self.turn not in (0, 1) or has_line(self.marks[self.turn]):
            raise FormatError(f"No game in which X starts reaches the position {position!r}.")

    def to_move(self) -> int:
        return self.turn

    def is_over(self) -> bool:
        return has_line(self.marks[1 - self.turn]) or self.marks[0] | self.marks[1] == FULL

    def legal_moves(self) -> list[int]:
        taken = self.marks[0] | self.marks[1]
        return [cell for cell in range(9) if not taken >> cell & 1]

    def play(self, move: int) -> None:
        self.marks[self.turn] |= 1 << move
        self.turn = 1 - self.turn

    def utility(self, player: int) -> int:
        return has_line(self.marks[player]) - has_line(self.marks[1 - player])

    def view(self) -> Grid:
        def piece(cell: int) -> Piece:
            owner = next((player for player in (0, 1) if self.marks[player] >> cell & 1), None)
            return Piece(str(cell) if owner is None else MARKS[owner], owner)

        return Grid([[piece(3 * row + column) for column in range(3)] for row in range(3)])
