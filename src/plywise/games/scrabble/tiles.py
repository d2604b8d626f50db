"""The English tiles and the board. A tile is a number: A to Z from 0, and then the blank."""

from __future__ import annotations

from string import ascii_uppercase

LETTERS, BLANK = ascii_uppercase + "?", 26
COUNTS = (9, 2, 2, 4, 12, 2, 3, 2, 9, 1, 1, 4, 2, 6, 8, 2, 1, 6, 4, 6, 4, 2, 2, 1, 2, 1, 2)
POINTS = (1, 3, 3, 2, 1, 4, 2, 4, 1, 8, 5, 1, 3, 1, 1, 3, 10, 1, 1, 1, 1, 4, 4, 8, 4, 10, 0)
RACK, BINGO = 7, 50

AS_BLANK, LETTER_BITS = 32, 31
"""On the board, a blank is its letter's number plus `AS_BLANK`."""
EMPTY = LETTER_BITS
FACE_POINTS = POINTS + (0,) * (2 * AS_BLANK - len(POINTS))

SIDE, WIDTH = 15, 16
"""A row has one square more, which stays empty, and there is such a row above and below."""
ACROSS, DOWN = 1, WIDTH
SQUARE_COUNT = WIDTH * (SIDE + 2)


def square_at(row: int, column: int) -> int:
    return WIDTH * (row + 1) + column


def cell_of(square: int) -> tuple[int, int]:
    return square // WIDTH - 1, square % WIDTH


SQUARES = tuple(square_at(row, column) for row in range(SIDE) for column in range(SIDE))
CENTRE = square_at(SIDE // 2, SIDE // 2)
_CORNER = (
    "T..d...T",
    ".D...t..",
    "..D...d.",
    "d..D...d",
    "....D...",
    ".t...t..",
    "..d...d.",
    "T..d...D",
)
"""The top left of the board. Capitals double or triple a word, and small letters a letter."""
PREMIUMS = {
    square: _CORNER[min(row, SIDE - 1 - row)][min(column, SIDE - 1 - column)]
    for square, (row, column) in zip(SQUARES, map(cell_of, SQUARES), strict=True)
}
LETTER_FACTORS = tuple({"d": 2, "t": 3}.get(PREMIUMS.get(n, ""), 1) for n in range(SQUARE_COUNT))
WORD_FACTORS = tuple({"D": 2, "T": 3}.get(PREMIUMS.get(n, ""), 1) for n in range(SQUARE_COUNT))


def letter_of(face: int) -> str:
    """A blank's is small."""
    return LETTERS[face & LETTER_BITS].lower() if face >= AS_BLANK else LETTERS[face]
