"""Pawns: a whole game, written without a thought for speed.

Each side has two rows of pawns. A pawn steps one square forward, straight or diagonally, and
captures diagonally only. Reach the far row to win. A player who cannot move loses.

    plywise check examples/pawns.py
    plywise play examples/pawns.py
"""

import plywise as pw

EMPTY = "."


class Pawns(pw.Game):
    def __init__(self, size=6):
        self.size = size
        rows = ["X", "X"] + [EMPTY] * (size - 4) + ["O", "O"]
        self.board = [[piece] * size for piece in rows]
        self.turn = "X"

    def to_move(self):
        return "XO".index(self.turn)

    def legal_moves(self):
        if "X" in self.board[-1] or "O" in self.board[0]:
            return []
        forward = 1 if self.turn == "X" else -1
        moves = []
        for row in range(self.size):
            for col in range(self.size):
                if self.board[row][col] != self.turn:
                    continue
                for new_col in (col - 1, col, col + 1):
                    if 0 <= new_col < self.size:
                        target = self.board[row + forward][new_col]
                        if target == EMPTY or (target != self.turn and new_col != col):
                            moves.append((row, col, row + forward, new_col))
        return moves

    def play(self, move):
        row, col, new_row, new_col = move
        self.board[new_row][new_col] = self.turn
        self.board[row][col] = EMPTY
        self.turn = "O" if self.turn == "X" else "X"

    def utility(self, player):
        return -1 if player == self.to_move() else 1

    def evaluate(self, player):
        score = 0
        for row, pieces in enumerate(self.board):
            score += pieces.count("X") * (10 + row) - pieces.count("O") * (9 + self.size - row)
        return score if player == 0 else -score

    def move_name(self, move):
        row, col, new_row, new_col = move
        return f"{chr(97 + col)}{row + 1}{chr(97 + new_col)}{new_row + 1}"

    def __str__(self):
        lines = [f"{row + 1} " + " ".join(self.board[row]) for row in reversed(range(self.size))]
        return "\n".join([*lines, "  " + " ".join(chr(97 + col) for col in range(self.size))])


if __name__ == "__main__":
    print(pw.search(Pawns(), seconds=1))
