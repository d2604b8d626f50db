"""A number for each endgame: by the count of pieces, then their squares, then what each is.

The board is turned so that Black is to move, which halves the positions.
"""

from __future__ import annotations

import itertools
import math

from plywise.games.checkers.rules import BITS, BLACK, CROWNING, WHITE, Rules, squares_of

MOST_PIECES = 8
_CHOICES = tuple(
    tuple(math.comb(squares, count) for count in range(MOST_PIECES + 1)) for squares in range(33)
)
FIRSTS = (
    0,
    *itertools.accumulate(4**count * math.comb(32, count) for count in range(MOST_PIECES + 1)),
)
_KING, _OPPONENT = 1, 2
"""The two bits that say what a piece is."""


def index_of(game: Rules) -> int:
    count, rank, kinds = (game.black | game.white).bit_count(), 0, 0
    if count > MOST_PIECES:
        return -1
    for place, square in enumerate(squares_of(game.black | game.white)):
        kind = _KING * (game.kings & BITS[square] != 0) + _OPPONENT * (
            game.pieces(game.turn) & BITS[square] == 0
        )
        order, before = (
            (place, square - 1) if game.turn == BLACK else (count - 1 - place, 32 - square)
        )
        rank, kinds = rank + _CHOICES[before][order + 1], kinds | kind << (2 * order & 15)
    return FIRSTS[count] + rank * (1 << 2 * count & 0xFFFFF) + kinds


def set_to(game: Rules, index: int) -> bool:
    count = 0
    while FIRSTS[count + 1] <= index:
        count += 1
    rank, kinds = divmod(index - FIRSTS[count], 1 << 2 * count & 0xFFFFF)
    game.black = game.white = game.kings = game.quiet_plies = 0
    game.turn, before = BLACK, 32
    for order in range(count - 1, -1, -1):
        while _CHOICES[before][order + 1] > rank:
            before -= 1
        rank, kind, bit = rank - _CHOICES[before][order + 1], kinds >> 2 * order, BITS[before + 1]
        game.kings |= bit if kind & _KING else 0
        game.white |= bit if kind & _OPPONENT else 0
        game.black |= 0 if kind & _OPPONENT else bit
    uncrowned = (game.black & CROWNING[BLACK] | game.white & CROWNING[WHITE]) & ~game.kings
    return game.black != 0 and game.white != 0 and not uncrowned
