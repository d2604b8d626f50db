"""Pentago: place a marble, twist a quadrant, get five in a row."""
import numpy as np

import plywise as pw

N = 6
QUADRANTS = [np.s_[:3, :3], np.s_[:3, 3:], np.s_[3:, :3], np.s_[3:, 3:]]
WEIGHTS = np.array([0.0, 1.0, 3.0, 9.0, 27.0, 81.0])


def _lines():
    """Flat indices of every five in a row, shape (32, 5)."""
    idx = np.arange(N * N).reshape(N, N)
    out = []
    for r, c in np.ndindex(2, 2):
        sub = idx[r:r + 5, c:c + 5]
        out += [*sub, *sub.T, np.diag(sub), np.diag(np.fliplr(sub))]
    return np.unique(np.array(out), axis=0)


LINES = _lines()


class Pentago(pw.Game):
    def __init__(self):
        self.board = np.zeros((N, N), dtype=np.int8)
        self.sign = 1

    def _fives(self):
        sums = self.board.ravel()[LINES].sum(axis=1)
        return np.array([np.any(sums == 5), np.any(sums == -5)])

    def to_move(self):
        return 0 if self.sign > 0 else 1

    def legal_moves(self):
        return [
            (int(r), int(c), q, k)
            for r, c in np.argwhere(self.board == 0)
            for q in range(4)
            for k in (1, -1)
        ]

    def play(self, move):
        r, c, q, k = move
        self.board[r, c] = self.sign
        if not self._fives().any():  # five before the twist wins at once
            quad = QUADRANTS[q]
            self.board[quad] = np.rot90(self.board[quad], k).copy()
        self.sign *= -1

    def is_over(self):
        return bool(self._fives().any() or np.all(self.board != 0))

    def utility(self, player):
        won = self._fives().astype(int)
        return int(won[player] - won[1 - player])

    def evaluate(self, player):
        cells = self.board.ravel()[LINES] * (1 - 2 * player)
        mine = (cells > 0).sum(axis=1)
        theirs = (cells < 0).sum(axis=1)
        score = WEIGHTS[mine[theirs == 0]].sum() - WEIGHTS[theirs[mine == 0]].sum()
        return float(np.tanh(score / 100))

    def key(self):
        return self.board.tobytes()

    def __str__(self):
        return "\n".join(" ".join(row) for row in np.array(list(".XO"))[self.board])
