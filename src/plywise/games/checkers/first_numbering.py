"""The numbers in a database of version 1: by the count of pieces, their squares, their kinds."""

from __future__ import annotations

import itertools
import math

from plywise.games.checkers import numbering
from plywise.games.checkers.numbering import CHOICES
from plywise.games.checkers.rules import BITS, BLACK, CROWNING, WHITE, Rules

_FIRSTS = (0, *itertools.accumulate(4**count * math.comb(32, count) for count in range(9)))
_KING, _OPPONENT = 1, 2
"""The two bits that say what a piece is."""


class FirstNumbering(Rules):
    """It is set up by a number of that kind, and gives today's."""

    def endgame_count(self, pieces: int) -> int:
        return _FIRSTS[pieces + 1]

    def endgame_index(self) -> int:
        return numbering.index_of(self)

    def set_endgame(self, index: int) -> bool:
        count = 0
        while _FIRSTS[count + 1] <= index:
            count += 1
        rank, kinds = divmod(index - _FIRSTS[count], 1 << 2 * count & 0xFFFFF)
        self.black = self.white = self.kings = self.quiet_plies = 0
        self.turn, before = BLACK, 32
        for order in range(count - 1, -1, -1):
            while CHOICES[order + 1][before] > rank:
                before -= 1
            rank, kind, bit = (
                rank - CHOICES[order + 1][before],
                kinds >> 2 * order,
                BITS[before + 1],
            )
            self.kings |= bit if kind & _KING else 0
            self.white |= bit if kind & _OPPONENT else 0
            self.black |= 0 if kind & _OPPONENT else bit
        uncrowned = (self.black & CROWNING[BLACK] | self.white & CROWNING[WHITE]) & ~self.kings
        return self.black != 0 and self.white != 0 and not uncrowned
