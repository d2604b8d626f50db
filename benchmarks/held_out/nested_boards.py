"""Ultimate tic-tac-toe."""

import plywise as pw


def three_in_a_row(grid, mark):
    for i in range(3):
        if grid[i][0] == grid[i][1] == grid[i][2] == mark:
            return True
        if grid[0][i] == grid[1][i] == grid[2][i] == mark:
            return True
    if grid[0][0] == grid[1][1] == grid[2][2] == mark:
        return True
    return grid[0][2] == grid[1][1] == grid[2][0] == mark


class NestedBoards(pw.Game):
    """Nine small boards. The cell you mark picks your opponent's board, unless that one is
    finished. Three boards in a line win."""

    def __init__(self):
        self.boards = [[[["."] * 3 for _ in range(3)] for _ in range(3)] for _ in range(3)]
        self.results = [["."] * 3 for _ in range(3)]  # "X", "O", "-" for a tie, "." if open
        self.target = None
        self.mark = "X"
        self.winner = None

    def to_move(self):
        return 0 if self.mark == "X" else 1

    def legal_moves(self):
        if self.winner is not None:
            return []
        moves = []
        for big_row in range(3):
            for big_col in range(3):
                if self.results[big_row][big_col] != ".":
                    continue
                if self.target is not None and self.target != (big_row, big_col):
                    continue
                for row in range(3):
                    for col in range(3):
                        if self.boards[big_row][big_col][row][col] == ".":
                            moves.append((big_row, big_col, row, col))
        return moves

    def play(self, move):
        big_row, big_col, row, col = move
        board = self.boards[big_row][big_col]
        board[row][col] = self.mark

        if three_in_a_row(board, self.mark):
            self.results[big_row][big_col] = self.mark
            if three_in_a_row(self.results, self.mark):
                self.winner = self.to_move()
        elif all("." not in line for line in board):
            self.results[big_row][big_col] = "-"

        self.target = (row, col) if self.results[row][col] == "." else None
        self.mark = "O" if self.mark == "X" else "X"

    def utility(self, player):
        if self.winner is None:
            return 0
        return 1 if self.winner == player else -1

    def __str__(self):
        lines = []
        for band in self.boards:
            for row in range(3):
                lines.append(" | ".join(" ".join(board[row]) for board in band))
            lines.append("------+-------+------")
        return "\n".join(lines[:-1])
