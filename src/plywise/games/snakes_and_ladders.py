"""Snakes and ladders. Every move is the die's."""

from __future__ import annotations

from collections.abc import Mapping

from plywise.core.game import CHANCE, Game
from plywise.core.view import Grid, Piece
from plywise.games.setting_up import numbers_in, seat_count
from plywise.support.errors import FormatError
from plywise.support.options import switch, whole_number

# The board that Milton Bradley has sold since 1943.
LADDERS = {1: 38, 4: 14, 9: 31, 21: 42, 28: 84, 36: 44, 51: 67, 71: 91, 80: 100}
SNAKES = {16: 6, 47: 26, 49: 11, 56: 53, 62: 19, 64: 60, 87: 24, 93: 73, 95: 75, 98: 78}
_ROW, _MOST_SQUARES = 10, 10_000


class SnakesAndLadders(Game):
    """Race to the last square. The winner gets 1, so a value is a chance of winning.

    `jumps` maps the start of each snake and ladder to its end. With `exact`, a roll that would
    pass the last square is lost. `position` is each player's square, then if wanted the player
    to move, from 1.
    """

    utility_bounds = (0, 1)
    utility_sum = 1

    def __init__(
        self,
        players: int = 2,
        squares: int = 100,
        jumps: Mapping[int, int] | None = None,
        exact: bool = True,
        position: str = "",
    ) -> None:
        self.players = seat_count(players, 1)
        self.squares, self.exact = whole_number("squares", squares, 1), switch("exact", exact)
        if self.squares > _MOST_SQUARES:
            raise FormatError(f"squares can be at most {_MOST_SQUARES:,}.")
        if jumps is None:
            usual = (LADDERS | SNAKES).items()
            jumps = {start: end for start, end in usual if start < self.squares >= end}
        board = range(self.squares + 1)
        if not isinstance(jumps, Mapping) or not all(
            start in board[1:-1] and end in board for start, end in jumps.items()
        ):
            raise FormatError(
                f"jumps must map squares from 1 to {self.squares - 1} to squares on the board, "
                f"such as {{4: 14, 16: 6}}, not {jumps!r}."
            )
        self.leads_to = tuple(int(jumps.get(square, square)) for square in board)
        given = numbers_in(position) or [0] * self.players
        self.places, seat = given[: self.players], [*given[self.players :], 1][0]
        if (
            not 0 <= len(given) - self.players <= 1
            or not 1 <= seat <= self.players
            or max(self.places) >= self.squares
        ):
            raise FormatError(
                f"A position is {self.players} squares under {self.squares}, and then if wanted "
                f"the player to move, from 1. It cannot be {position!r}."
            )
        self.turn = seat - 1

    def to_move(self) -> int:
        return CHANCE

    def is_over(self) -> bool:
        return self.squares in self.places

    def legal_moves(self) -> range:
        return range(1, 7)

    def play(self, move: int) -> None:
        reached = self.places[self.turn] + move
        if reached <= self.squares or not self.exact:
            self.places[self.turn] = self.leads_to[min(reached, self.squares)]
        self.turn = (self.turn + 1) % self.players

    def utility(self, player: int) -> int:
        return int(self.places[player] == self.squares)

    def view(self) -> Grid:
        def piece(square: int) -> Piece:
            if here := [player for player, place in enumerate(self.places) if place == square]:
                return Piece("P" + "+".join(str(player + 1) for player in here), here[0])
            if square > self.squares:
                return Piece("")
            return Piece(str(square))

        rows = [
            [piece(first + n) for n in range(_ROW)] for first in range(1, self.squares + 1, _ROW)
        ]
        winding = [row[::-1] if number % 2 else row for number, row in enumerate(rows)]

        def cell(square: int) -> tuple[int, int]:
            row, place = divmod(square - 1, _ROW)
            return len(rows) - 1 - row, _ROW - 1 - place if row % 2 else place

        places = ", ".join(f"P{player + 1} on {place}" for player, place in enumerate(self.places))
        return Grid(
            winding[::-1],
            links=[(cell(a), cell(b)) for a, b in enumerate(self.leads_to) if a != b > 0],
            caption=places + f". P{self.turn + 1} rolls." * (not self.is_over()),
        )
