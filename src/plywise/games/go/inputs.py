"""What networks are told of a Go position."""

from __future__ import annotations

from collections.abc import Iterator

from plywise.games.go.rules import LETTERS
from plywise.games.go.tactics import Tactics

_PLANES, _KOMI_STEPS, _SIZE_STEPS = 14, 5, 2
_ROW = 19


class Described(Tactics):
    @property
    def input_shape(self) -> tuple[int, int, int]:  # type: ignore[override]
        return 7, self.size, self.size

    board_input_counts = _PLANES, 1 + 2 * _KOMI_STEPS + _SIZE_STEPS

    def board_moves(self) -> list[list[str]]:
        letters = LETTERS[: self.size]
        return [[f"{letter}{row + 1}" for letter in letters] for row in range(self.size)]

    def in_plane(self, plane: int, points: int) -> Iterator[int]:
        for row in range(self.size if points else 0):
            points >>= self.stride
            word = points >> 1 & (1 << _ROW) - 1 & (1 << self.size) - 1
            while word:
                yield (plane * self.size + row) * self.size + (word & -word).bit_length() - 1
                word &= word - 1

    def active_inputs(self, player: int) -> Iterator[int]:
        """Each side's stones, those in atari, the last move, the ko, the mover's eyes, a pass."""
        last, ko = 1 << self.last & self.board, 1 << self.ko & self.board
        planes = self.stones[player], self.stones[1 - player], self.in_atari, last, ko, self.eyes()
        for plane, points in enumerate((*planes, self.board if self.passes else 0)):
            yield from self.in_plane(plane, points)

    def read_chains(self) -> tuple[int, int, int, int]:
        """The stones with two liberties, with three, and in ladders; and the ladders' moves."""
        empty, left = self.empty(), self.own | self.other
        two = three = laddered = hunts = 0
        while left:
            stone = left & -left
            own, other = (self.own, self.other) if stone & self.own else (self.other, self.own)
            chain = self.chains(stone, own)
            liberties = (self.beside(chain) & empty).bit_count()
            two |= chain if liberties == 2 else 0
            three |= chain if liberties == 3 else 0
            moves = self.ladders(chain, other) if liberties <= 2 else 0
            laddered, hunts, left = laddered | (chain if moves else 0), hunts | moves, left ^ chain
        return two, three, laddered, hunts

    def board_inputs(self, player: int) -> Iterator[int]:
        """Areas and stones come first, for training has the network foresee the first planes."""
        own, other, empty = self.stones[player], self.stones[1 - player], self.empty()
        ours, theirs = self.chains(own, empty), self.chains(other, empty)
        two, three, laddered, hunts = self.read_chains()
        planes = (
            *(ours & ~theirs, theirs & ~ours, own, other),
            *(self.in_atari, two, three, laddered, hunts),
            *(self.self_ataris(own, other), self.self_ataris(other, own), self.eyes()),
            *(1 << self.last & self.board, 1 << self.ko & self.board),
        )
        for plane, points in enumerate(planes):
            yield from self.in_plane(plane, points)
        first, gift = _PLANES * self.size * self.size, self.komi if player else -self.komi
        if self.passes:
            yield first
        for step in range(_KOMI_STEPS):  # By area, a lead changes by two points at a time.
            if abs(gift) > 2 * step + 1:
                yield first + 1 + 2 * step + (gift > 0)
        for step in range(_SIZE_STEPS):
            if self.size > 9 + 2 * step:
                yield first + 1 + 2 * _KOMI_STEPS + step
