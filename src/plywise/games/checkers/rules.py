"""The rules. A move is the squares that a piece visits, from 1 to 32: `(11, 15)` or `(2, 9, 18)`.

A set of squares is an int with a gap after every eighth bit, so that a diagonal step is always a
shift by 4 or 5, and a step off the side lands in a gap:

       0   1   2   3      squares  1 to  4, where Black starts
     4   5   6   7                 5 to  8
       9  10  11  12               9 to 12
    13  14  15  16                 and so on
"""

from __future__ import annotations

from collections.abc import Iterator

from plywise.core.game import Game

BLACK, WHITE = range(2)
BITS = (0, *(1 << number + number // 8 for number in range(32)))
"""By square."""
SQUARES = tuple(BITS.index(1 << place) if 1 << place in BITS else 0 for place in range(64))
"""By bit."""
BOARD = sum(BITS)
ROWS = tuple(sum(BITS[4 * row + 1 : 4 * row + 5]) for row in range(8))
CROWNING = (ROWS[7], ROWS[0])
FORTY_MOVES = 80
Move = tuple[int, ...]


def squares_of(bits: int) -> Iterator[int]:
    while bits:
        yield SQUARES[(bits & -bits).bit_length() - 1]
        bits &= bits - 1


def stepped(bits: int, step: int, side: int) -> int:
    """Towards the side's crowning row."""
    return (bits << step if side == BLACK else bits >> step) & BOARD


class Rules(Game):
    utility_bounds = (-1, 1)
    utility_sum = 0
    draw_utility = 0

    def __init__(self, draws: bool) -> None:
        self.draws = draws
        self.repetition = "draw" if draws else "allowed"
        self.black, self.white, self.kings = sum(ROWS[:3]), sum(ROWS[5:]), 0
        self.turn = BLACK
        self.quiet_plies = 0
        """Since a capture or a man's move."""

    def pieces(self, side: int) -> int:
        return self.black if side == BLACK else self.white

    def to_move(self) -> int:
        return self.turn

    def steppers(self, side: int) -> int:
        """The pieces with an empty square to go to."""
        empty, found = BOARD ^ self.black ^ self.white, 0
        for step in (4, 5):
            found |= stepped(empty, step, side ^ 1) | stepped(empty, step, side) & self.kings
        return found & self.pieces(side)

    def jumpers(self, side: int) -> int:
        empty, other, found = BOARD ^ self.black ^ self.white, self.pieces(side ^ 1), 0
        for step in (4, 5):
            found |= stepped(stepped(empty, step, side ^ 1) & other, step, side ^ 1)
            found |= stepped(stepped(empty, step, side) & other, step, side) & self.kings
        return found & self.pieces(side)

    def _jumps(self, path: Move, victims: int, empty: int, ways: int, found: list[Move]) -> None:
        """A man has one way, so it stops on being crowned."""
        is_last = True
        for way in range(ways):
            for step in (4, 5):
                victim = stepped(BITS[path[-1]], step, self.turn ^ way) & victims
                for square in squares_of(stepped(victim, step, self.turn ^ way) & empty):
                    is_last = False
                    self._jumps((*path, square), victims ^ victim, empty, ways, found)
        if is_last:
            found.append(path)

    def legal_moves(self) -> Iterator[Move]:
        side, empty = self.turn, BOARD ^ self.black ^ self.white
        if jumpers := self.jumpers(side):
            found: list[Move] = []
            for square in squares_of(jumpers):
                self._jumps(
                    (square,),
                    self.pieces(side ^ 1),
                    empty | BITS[square],
                    2 if self.kings & BITS[square] else 1,
                    found,
                )
            yield from found
            return
        for square in squares_of(self.steppers(side)):
            piece, king = BITS[square], BITS[square] & self.kings
            reach = (
                stepped(piece, 4, side)
                | stepped(piece, 5, side)
                | stepped(king, 4, side ^ 1)
                | stepped(king, 5, side ^ 1)
            )
            for target in squares_of(reach & empty):
                yield square, target

    def can_move(self) -> bool:
        return self.steppers(self.turn) != 0 or self.jumpers(self.turn) != 0

    def is_over(self) -> bool:
        return (self.draws and self.quiet_plies >= FORTY_MOVES) or not self.can_move()

    def utility(self, player: int) -> int:
        return 0 if self.can_move() else -1 if player == self.turn else 1

    def play(self, move: Move) -> None:
        origin, target, taken = BITS[move[0]], BITS[move[-1]], 0
        for leg in range(len(move) - 1 if abs(move[0] - move[1]) > 5 else 0):
            taken |= (
                1 << (BITS[move[leg]].bit_length() + BITS[move[leg + 1]].bit_length()) // 2 - 1
                & BOARD
            )
        was_king = self.kings & origin != 0
        self.quiet_plies = self.quiet_plies + 1 if was_king and not taken else 0
        self.kings = self.kings & ~(origin | taken) | (
            target if was_king else target & CROWNING[self.turn]
        )
        if self.turn == BLACK:
            self.black, self.white = self.black ^ origin | target, self.white ^ taken
        else:
            self.black, self.white = self.black ^ taken, self.white ^ origin | target
        self.turn ^= 1

    def repetition_key(self) -> tuple[int, int, int, int]:
        return self.black, self.white, self.kings, self.turn

    def key(self) -> tuple[tuple[int, ...], int]:
        return Rules.repetition_key(self), self.quiet_plies * self.draws
