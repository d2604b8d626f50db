"""A game for a network that serves every size of board."""

import plywise as pw


class Gems(pw.Game):
    """Each takes three cells in turn, and whoever has more gems wins."""

    board_input_counts = 3, 1

    def __init__(self, rows=3, columns=4):
        self.rows, self.columns, self.cells = rows, columns, [0] * (rows * columns)
        self.plies, self.lead = 0, 0

    def to_move(self):
        return self.plies % 2

    def legal_moves(self):
        return [n for n, cell in enumerate(self.cells) if cell == 0 and self.plies < 6]

    def play(self, move):
        self.cells[move] = self.to_move() + 1
        self.lead += (move % 7 == 3) * (1 - 2 * self.to_move())
        self.plies += 1

    def utility(self, player):
        return ((self.lead > 0) - (self.lead < 0)) * (1 - 2 * player)

    def board_moves(self):
        return [range(row * self.columns, (row + 1) * self.columns) for row in range(self.rows)]

    def board_inputs(self, player):
        for n, cell in enumerate(self.cells):
            if cell:
                yield n + len(self.cells) * (cell != player + 1)
            if n % 7 == 3:
                yield n + 2 * len(self.cells)
        if player:
            yield 3 * len(self.cells)
