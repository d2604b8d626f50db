"""The Game of the Amazons on a small board."""

import plywise as pw

SIZE = 6
DIRECTIONS = [(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy]
PIECES = ["W", "B"]
ARROW = "#"


class Amazons(pw.Game):
    """Move an amazon like a queen, then shoot an arrow from it the same way.
    The last player to move wins."""

    def __init__(self):
        self.board = {(1, 0): "W", (4, 5): "W", (0, 4): "B", (5, 1): "B"}
        self.turn = 0

    def amazons(self, player):
        return sorted(square for square, piece in self.board.items() if piece == PIECES[player])

    def reachable(self, square, vacated=None):
        """Yield the squares a queen's move away, counting `vacated` as empty."""
        for dx, dy in DIRECTIONS:
            x, y = square[0] + dx, square[1] + dy
            while 0 <= x < SIZE and 0 <= y < SIZE:
                if (x, y) in self.board and (x, y) != vacated:
                    break
                yield (x, y)
                x += dx
                y += dy

    def mobility(self, player):
        return sum(len(list(self.reachable(square))) for square in self.amazons(player))

    def to_move(self):
        return self.turn

    def legal_moves(self):
        return [
            (start, end, arrow)
            for start in self.amazons(self.turn)
            for end in self.reachable(start)
            for arrow in self.reachable(end, vacated=start)
        ]

    def play(self, move):
        start, end, arrow = move
        self.board[end] = self.board.pop(start)
        self.board[arrow] = ARROW
        self.turn = 1 - self.turn

    def utility(self, player):
        return -100 if player == self.turn else 100

    def evaluate(self, player):
        return self.mobility(player) - self.mobility(1 - player)

    def __str__(self):
        return "\n".join(
            " ".join(self.board.get((x, y), ".") for x in range(SIZE))
            for y in reversed(range(SIZE))
        )
