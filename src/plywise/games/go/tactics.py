"""What a Go position shows at a glance: eyes, shapes, self-atari and ladders."""

from __future__ import annotations

from plywise.games.go.patterns import CELLS, GOOD_SHAPES
from plywise.games.go.rules import Rules

_ROW_OF_THREE = 0b111


class Tactics(Rules):
    def around(self, points: int) -> int:
        """With the diagonal neighbours, and the points themselves."""
        wide = (points | points << 1 | points >> 1) & self.board
        return (wide | wide << self.stride | wide >> self.stride) & self.board

    def eyes(self) -> int:
        """The mover's: surrounded by safe stones, and not made false on the diagonals."""
        once = twice = 0
        for step in (self.stride - 1, self.stride + 1):
            for diagonal in (self.other << step & self.board, self.other >> step):
                once, twice = once | diagonal, twice | once & diagonal
        false = twice | once & self.beside(self.margin)
        return self.empty() & ~self.beside(self.board ^ self.own & ~self.in_atari) & ~false

    def sacrificed(self, stone: int) -> int:
        """How many stones playing here would leave in atari, if it captures none."""
        if self.beside(stone) & self.other & self.in_atari:
            return 0
        return self.if_short_of_liberties(stone, self.own, self.empty() ^ stone).bit_count()

    def has_shape(self, point: int) -> bool:
        index = 0
        for stones in (self.own, self.other):
            cells = (stones | self.margin) >> point - self.stride - 1 & (
                1 << 2 * self.stride + 3
            ) - 1
            index <<= CELLS
            for row in range(3):
                index |= (cells >> row * self.stride & _ROW_OF_THREE) << 3 * row
        return GOOD_SHAPES[index] == 1

    def self_ataris(self, own: int, other: int) -> int:
        """The points where a stone of `own` would capture nothing, and have under two liberties."""
        empty, found = self.empty(), 0
        across, along = (empty << 1, empty >> 1), (empty << self.stride, empty >> self.stride)
        roomy = (
            across[0] & across[1]
            | along[0] & along[1]
            | (across[0] | across[1]) & (along[0] | along[1])
        )
        points = empty & ~roomy & ~self.beside(other & self.in_atari)
        while points:
            stone = points & -points
            found |= stone if self.if_short_of_liberties(stone, own, empty ^ stone) else 0
            points ^= stone
        return found

    def can_take(self, stones: int, hunters: int, empty: int) -> bool:
        """Whether one of these hunters is in atari."""
        while stones:
            if self.if_short_of_liberties(stones & -stones, hunters, empty):
                return True
            stones &= stones - 1
        return False

    def is_caught(self, prey: int, hunters: int, empty: int) -> bool:
        """Whether a chain in atari dies in a ladder, when it is its turn to run."""
        step = self.beside(prey) & empty
        empty ^= step
        prey = self.chains(prey | step, self.board ^ (hunters | empty))
        liberties = self.beside(prey) & empty
        if liberties.bit_count() != 2:
            return liberties.bit_count() < 2
        if self.can_take(self.beside(step) & hunters, hunters, empty):
            return False
        first = liberties & -liberties
        return self.catches(first, prey, hunters, empty) or self.catches(
            liberties ^ first, prey, hunters, empty
        )

    def catches(self, stone: int, prey: int, hunters: int, empty: int) -> bool:
        """Whether a hunter is safe on one of a chain's two liberties, and kills it in a ladder."""
        is_safe = not self.if_short_of_liberties(stone, hunters, empty ^ stone)
        return is_safe and self.is_caught(prey, hunters | stone, empty ^ stone)

    def ladders(self, chain: int, hunters: int) -> int:
        """Of a chain's one or two liberties, those on which the hunters' move would kill it."""
        empty, found = self.empty(), 0
        liberties = self.beside(chain) & empty
        if self.beside(chain) & hunters & self.in_atari:
            return 0
        if chain & self.in_atari:
            return liberties if self.is_caught(chain, hunters, empty) else 0
        while liberties:
            stone = liberties & -liberties
            found |= stone if self.catches(stone, chain, hunters, empty) else 0
            liberties ^= stone
        return found
