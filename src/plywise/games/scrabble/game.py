"""Scrabble, with what it tells the engines and how it looks."""

from __future__ import annotations

import warnings
from collections.abc import Iterator

from plywise.core.advice import Advice, Effort
from plywise.core.view import Cards, Grid, Panels, Piece
from plywise.games.scrabble import notation, plays
from plywise.games.scrabble.leaves import leave_worth
from plywise.games.scrabble.lexicon import lexicon_of
from plywise.games.scrabble.plays import Move
from plywise.games.scrabble.rules import DRAW, EXCHANGE, Rules, points_in, tiles_in
from plywise.games.scrabble.tiles import (
    AS_BLANK,
    BLANK,
    EMPTY,
    FACE_POINTS,
    LETTERS,
    PREMIUMS,
    RACK,
    SIDE,
    cell_of,
    letter_of,
    square_at,
)
from plywise.games.word_lists import Words
from plywise.support.errors import RecordWarning

_SHADES = {"T": "red", "D": "orange", "t": "blue", "d": "green"}
_MARKS = {"T": "3W", "D": "2W", "t": "3L", "d": "2L"}
_LAST_TURN, _LOST_TURN = 10, 5
"""With the bag empty: what a further turn is thought to bring, and what a pass costs."""


class Scrabble(Rules):
    """Write 8H WORD to play across, H8 WORD to play down, or exchange QV. The payoff is the spread.

    `words` is a file or a list. `position` is in the Crossword Game Position format.
    """

    def __init__(self, words: Words = None, position: str = "") -> None:
        super().__init__(lexicon_of(words))
        operations = notation.set_up(self, str(position)) if str(position).strip() else {}
        if "lex" in operations and words is None:
            warnings.warn(
                f"The position is for the word list {operations['lex'][:30]}, and the system's is "
                "used. Give words=.",
                RecordWarning,
                stacklevel=2,
            )

    def points(self, move: Move) -> int:
        """What a legal move scores."""
        return plays.score_of(self.board, move) if move[1] > 0 else 0

    def move_priority(self, move: Move) -> float:
        """Its equity: the score, and the worth of the tiles that it leaves."""
        kept = self.racks[self.turn][:]
        for face in plays.unpacked(move[2] if move[1] != DRAW else 1):
            kept[BLANK if face >= AS_BLANK else face] -= 1
        in_bag, points = sum(self.bag), self.points(move)
        if in_bag:
            return (
                points
                + leave_worth(kept) * min(in_bag + RACK, 2 * RACK) / (2 * RACK)
                - _LOST_TURN * (sum(kept) == RACK)
            )
        if any(kept):
            return points - 2.0 * points_in(kept) - _LAST_TURN
        return points + 2.0 * points_in(self.racks[1 - self.turn])

    def playout_move(self, random: int) -> Move:
        return max(self.legal_moves(), key=self.move_priority)

    def evaluate(self, player: int) -> float:
        own, other = self.racks[player], self.racks[1 - player]
        lead = (
            self.scores[player]
            - self.scores[1 - player]
            + _LAST_TURN * (1 if player == self.turn else -1)
        )
        if any(self.bag):
            return lead + leave_worth(own) - leave_worth(other)
        return float(lead + points_in(other) - points_in(own))

    def specialist(self, effort: Effort) -> Iterator[Advice]:
        from plywise.games.scrabble import (
            simulation,
        )  # It needs the engines, which are slow to load.

        if self.drawer() < 0:
            yield from (simulation.simulate if any(self.bag) else simulation.solve_endgame)(
                self, effort
            )

    def move_name(self, move: Move) -> str:
        return notation.name(self, move)

    def read_move(self, text: str) -> Move | None:
        return notation.read(self, text)

    def announce(self, move: Move, player: int) -> str:
        count = len(plays.unpacked(move[2]))
        if move[1] == EXCHANGE:
            return f"an exchange of {count}" if count else "pass"
        return "" if move[1] == DRAW else f"{self.move_name(move)} for {self.points(move)}"

    def _piece(self, square: int) -> Piece | None:
        face, mark = self.board[square], _MARKS.get(PREMIUMS[square])
        if face == EMPTY:
            return Piece(mark) if mark else None
        return Piece(letter_of(face), 0, note=str(FACE_POINTS[face] or ""))

    def view(self, player: int | None = None) -> Panels:
        board = Grid(
            [
                [self._piece(square_at(row, column)) for column in range(SIDE)]
                for row in range(SIDE)
            ],
            LETTERS[:SIDE],
            [str(row + 1) for row in range(SIDE)],
            style="tiles",
            shades={cell_of(at): _SHADES[kind] for at, kind in PREMIUMS.items() if kind in _SHADES},
        )
        own = self.turn if player is None else player
        seats = [own, 1 - own] if player is None or self.is_over() else [own]
        rows = [
            [
                Piece(LETTERS[tile], note=str(FACE_POINTS[tile]))
                for tile in tiles_in(self.racks[seat])
            ]
            for seat in seats
        ]
        scores = list(map(self.final_score, range(2))) if self.is_over() else self.scores
        return Panels(
            [board, Cards(rows, [f"Player {seat + 1}" for seat in seats])],
            caption=f"Player 1 has {scores[0]} and player 2 has {scores[1]}. "
            f"The bag holds {sum(self.bag)}.",
            clicks=tuple,  # There are too many ways, so the page lets tiles be laid freely.
        )
