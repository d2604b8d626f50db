"""Konane. Jump in a straight line, once or more; whoever cannot jump loses."""
from functools import partial
from itertools import chain, count, product, takewhile

import plywise as pw

SIZE = 6
SQUARES = frozenset(product(range(SIZE), repeat=2))
DIRECTIONS = ((0, 1), (1, 0), (0, -1), (-1, 0))
OPENINGS = tuple((i, i) for i in (0, SIZE // 2 - 1, SIZE // 2, SIZE - 1))


def shift(square, direction, n=1):
    return tuple(x + n * d for x, d in zip(square, direction))


def jumps_from(theirs, empty, square):
    def can_hop(direction, n):
        return shift(square, direction, n - 1) in theirs and shift(square, direction, n) in empty

    return (
        (square, shift(square, direction, n))
        for direction in DIRECTIONS
        for n in takewhile(partial(can_hop, direction), count(2, 2))
    )


def jumps(mine, theirs):
    empty = SQUARES - mine - theirs
    return tuple(chain.from_iterable(map(partial(jumps_from, theirs, empty), sorted(mine))))


def span(start, end):
    return frozenset(product(*(range(min(a, b), max(a, b) + 1) for a, b in zip(start, end))))


def options(mine, theirs):
    """The first two moves lift a stone, which is written as a jump on the spot."""
    empty = SQUARES - (mine | theirs)
    if not empty:
        return tuple(zip(OPENINGS, OPENINGS))
    if len(empty) == 1:
        (hole,) = empty
        beside = filter(lambda s: s in mine, (shift(hole, d) for d in DIRECTIONS))
        return tuple((s, s) for s in beside)
    return jumps(mine, theirs)


def successor(state, move):
    (turn, mine, theirs), (start, end) = state, move
    return 1 - turn, theirs - span(start, end), mine ^ {start, end}


class Konane(pw.Game):
    def __init__(self):
        black = frozenset(s for s in SQUARES if sum(s) % 2 == 0)
        self.state = (0, black, SQUARES - black)

    def to_move(self):
        return self.state[0]

    def legal_moves(self):
        return options(*self.state[1:])

    def play(self, move):
        self.state = successor(self.state, move)

    def utility(self, player):
        return (1, -1)[player == self.to_move()]

    def evaluate(self, player):
        turn, *sides = self.state
        a, b = len(jumps(*sides)), len(jumps(*reversed(sides)))
        return (a - b) / (a + b + 1) * (1 if player == turn else -1)

    def key(self):
        return self.state
