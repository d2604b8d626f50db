# Three Musketeers
# The musketeers (M) have to capture a guard (G) next to them every turn.
# The guards move to an empty square. The guards win if all the musketeers
# end up in the same row or column. The musketeers win if they can't move.
import plywise as pw


class ThreeMusketeers(pw.Game):
    def __init__(self):
        self.board = []
        for i in range(5):
            row = []
            for j in range(5):
                row.append("G")
            self.board.append(row)
        self.board[0][4] = "M"
        self.board[2][2] = "M"
        self.board[4][0] = "M"
        self.turn = "M"

    def to_move(self):
        if self.turn == "M":
            return 0
        else:
            return 1

    def legal_moves(self):
        moves = []
        if self.turn == "M":
            target = "G"
        else:
            target = " "
        for row in range(len(self.board)):
            for col in range(len(self.board[row])):
                if self.board[row][col] == self.turn:
                    if row > 0 and self.board[row - 1][col] == target:
                        moves.append((row, col, "up"))
                    if row < 4 and self.board[row + 1][col] == target:
                        moves.append((row, col, "down"))
                    if col > 0 and self.board[row][col - 1] == target:
                        moves.append((row, col, "left"))
                    if col < 4 and self.board[row][col + 1] == target:
                        moves.append((row, col, "right"))
        return moves

    def play(self, move):
        row = move[0]
        col = move[1]
        direction = move[2]
        self.board[row][col] = " "
        if direction == "up":
            row = row - 1
        elif direction == "down":
            row = row + 1
        elif direction == "left":
            col = col - 1
        elif direction == "right":
            col = col + 1
        else:
            print("That is not a direction!")
        self.board[row][col] = self.turn
        if self.turn == "M":
            self.turn = "G"
        else:
            self.turn = "M"

    def in_a_line(self):
        for row in self.board:
            if row.count("M") == 3:
                return True
        for col in range(5):
            column = []
            for row in self.board:
                column.append(row[col])
            if column.count("M") == 3:
                return True
        return False

    def is_over(self):
        if self.in_a_line() == True:
            return True
        if self.legal_moves() == []:
            return True
        return False

    def utility(self, player):
        if self.in_a_line():
            winner = 1
        else:
            winner = 0
        if player == winner:
            return 1
        else:
            return -1

    def __str__(self):
        text = ""
        for row in self.board:
            text = text + "|" + "|".join(row) + "|\n"
        return text
