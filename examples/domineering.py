"""Domineering, from docs/tutorial.md: one player lays dominoes upright, and the other across."""

import plywise as pw


class Domineering(pw.Game):
    def __init__(self, size=4):
        self.size = size
        self.board = [["."] * size for _ in range(size)]
        self.turn = 0

    def to_move(self):
        return self.turn

    def places(self, player):
        down, across = (0, 1) if player else (1, 0)
        return [
            (row, column)
            for row in range(self.size - down)
            for column in range(self.size - across)
            if self.board[row][column] == self.board[row + down][column + across] == "."
        ]

    def legal_moves(self):
        return self.places(self.turn)

    def play(self, move):
        row, column = move
        self.board[row][column] = "XO"[self.turn]
        self.board[row + 1 - self.turn][column + self.turn] = "XO"[self.turn]
        self.turn = 1 - self.turn

    def utility(self, player):
        return -1 if player == self.turn else 1

    def features(self, player):
        return {
            "own places": len(self.places(player)),
            "other places": len(self.places(1 - player)),
            "to move": int(self.turn == player),
        }
