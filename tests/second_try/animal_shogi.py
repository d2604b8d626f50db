"""Animal shogi on a 3 by 4 board. Take the lion, or walk yours safely to the far rank."""
from enum import Enum

import plywise as pw

STRAIGHT = [(1, 0), (-1, 0), (0, 1), (0, -1)]
DIAGONAL = [(1, 1), (1, -1), (-1, 1), (-1, -1)]


class Kind(Enum):
    CHICK = "c"
    ELEPHANT = "e"
    GIRAFFE = "g"
    LION = "l"
    HEN = "h"


class Player:
    def __init__(self, index, forward, goal_row):
        self.index = index
        self.forward = forward
        self.goal_row = goal_row
        self.hand = []

    def capture(self, piece):
        self.hand.append(Kind.CHICK if piece.kind is Kind.HEN else piece.kind)


class Piece:
    STEPS = {
        Kind.CHICK: [(1, 0)],
        Kind.ELEPHANT: DIAGONAL,
        Kind.GIRAFFE: STRAIGHT,
        Kind.LION: STRAIGHT + DIAGONAL,
        Kind.HEN: STRAIGHT + [(1, 1), (1, -1)],
    }

    def __init__(self, kind, owner):
        self.kind = kind
        self.owner = owner

    def targets(self, board, row, col):
        for ahead, sideways in self.STEPS[self.kind]:
            square = (row + ahead * self.owner.forward, col + sideways)
            if square in board and (board[square] is None or board[square].owner is not self.owner):
                yield square


class Board:
    ROWS, COLS = 4, 3

    def __init__(self):
        self._grid = [[None] * self.COLS for _ in range(self.ROWS)]

    def __contains__(self, square):
        return 0 <= square[0] < self.ROWS and 0 <= square[1] < self.COLS

    def __getitem__(self, square):
        return self._grid[square[0]][square[1]]

    def __setitem__(self, square, piece):
        self._grid[square[0]][square[1]] = piece

    def squares(self):
        return [(row, col) for row in range(self.ROWS) for col in range(self.COLS)]

    def pieces_of(self, player):
        return [(s, self[s]) for s in self.squares() if self[s] and self[s].owner is player]

    def is_attacked(self, square, by):
        return any(square in piece.targets(self, *at) for at, piece in self.pieces_of(by))


class AnimalShogi(pw.Game):
    MOVE_LIMIT = 200
    VALUES = {Kind.CHICK: 1, Kind.ELEPHANT: 3, Kind.GIRAFFE: 4, Kind.HEN: 5, Kind.LION: 0}

    def __init__(self):
        self.current, self.waiting = Player(0, -1, 0), Player(1, 1, 3)
        self.board = Board()
        self.winner = None
        self.move_count = 0
        for col, kind in enumerate([Kind.ELEPHANT, Kind.LION, Kind.GIRAFFE]):
            self.board[3, col] = Piece(kind, self.current)
            self.board[0, 2 - col] = Piece(kind, self.waiting)
        self.board[2, 1] = Piece(Kind.CHICK, self.current)
        self.board[1, 1] = Piece(Kind.CHICK, self.waiting)

    def to_move(self):
        return self.current.index

    def legal_moves(self):
        for origin, piece in self.board.pieces_of(self.current):
            for target in piece.targets(self.board, *origin):
                yield origin, target
        for kind in Kind:
            if kind in self.current.hand:
                yield from ((kind, s) for s in self.board.squares() if self.board[s] is None)

    def play(self, move):
        source, target = move
        if isinstance(source, Kind):
            self.current.hand.remove(source)
            self.board[target] = Piece(source, self.current)
        else:
            piece, victim = self.board[source], self.board[target]
            self.board[source], self.board[target] = None, piece
            if victim is not None:
                self.current.capture(victim)
                if victim.kind is Kind.LION:
                    self.winner = self.current
            if target[0] == self.current.goal_row:
                if piece.kind is Kind.CHICK:
                    piece.kind = Kind.HEN
                elif piece.kind is Kind.LION and not self.board.is_attacked(target, by=self.waiting):
                    self.winner = self.current
        self.current, self.waiting = self.waiting, self.current
        self.move_count += 1

    def is_over(self):
        return self.winner is not None or self.move_count >= self.MOVE_LIMIT

    def utility(self, player):
        return 0 if self.winner is None else 1 if self.winner.index == player else -1

    def evaluate(self, player):
        mine, theirs = (sum(self.VALUES[k] for k in side.hand + [p.kind for _, p in self.board.pieces_of(side)])
                        for side in (self.current, self.waiting))
        return (mine - theirs if player == self.current.index else theirs - mine) / 30
