"""EinStein wuerfelt nicht."""

import plywise as pw


class Einstein(pw.Game):
    """Roll, then move that stone, or the next higher or lower if it is gone, capturing either
    colour. Reach the far corner or take every enemy stone to win."""

    def __init__(self):
        # Red is positive and heads for square 24. Blue is negative and heads for square 0.
        self.board = [0] * 25
        for number, square in enumerate([0, 1, 2, 5, 6, 10], start=1):
            self.board[square] = number
            self.board[24 - square] = -number
        self.player = 0
        self.die = 0  # not rolled yet

    def get_winner(self):
        if self.board[24] > 0 or min(self.board) == 0:
            return 0
        if self.board[0] < 0 or max(self.board) == 0:
            return 1
        return -1

    def is_over(self):
        return self.get_winner() != -1

    def to_move(self):
        if self.die == 0:
            return pw.CHANCE
        return self.player

    def legal_moves(self):
        if self.die == 0:
            return [1, 2, 3, 4, 5, 6]

        sign = 1 if self.player == 0 else -1
        alive = [n for n in range(1, 7) if n * sign in self.board]
        if self.die in alive:
            stones = [self.die]
        else:
            lower = [n for n in alive if n < self.die]
            higher = [n for n in alive if n > self.die]
            stones = lower[-1:] + higher[:1]

        moves = []
        for n in stones:
            square = self.board.index(n * sign)
            row, col = divmod(square, 5)
            for r, c in [(row + sign, col), (row, col + sign), (row + sign, col + sign)]:
                if 0 <= r < 5 and 0 <= c < 5:
                    moves.append((square, r * 5 + c))
        return moves

    def play(self, move):
        if self.die == 0:
            self.die = move
        else:
            src, dst = move
            self.board[dst] = self.board[src]
            self.board[src] = 0
            self.player = 1 - self.player
            self.die = 0

    def utility(self, player):
        return 1 if self.get_winner() == player else 0

    def __str__(self):
        text = ""
        for i, stone in enumerate(self.board):
            if stone > 0:
                text += f"R{stone}"
            elif stone < 0:
                text += f"B{-stone}"
            else:
                text += ".."
            text += "\n" if i % 5 == 4 else " "
        return text + f"die: {self.die or '-'}"
