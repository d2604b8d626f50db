"""Six men's morris. Moves look like "a" (place), "a-b" (slide), "a-bxk" (slide and take)."""
import plywise as pw

PICTURE = """\
a-----b-----c
|     |     |
|  d--e--f  |
g--h     i--j
|  k--l--m  |
|     |     |
n-----o-----p"""

POINTS = "abcdefghijklmnop"
MILLS = "abc def klm nop agn dhk fim cjp".split()
ROADS = " ".join(MILLS) + " be gh ij lo"


class SixMensMorris(pw.Game):
    def __init__(self):
        self.board = "." * 16
        self.to_place = "WB" * 6
        self.side = "W"
        self.quiet = 0

    def at(self, point):
        return self.board[POINTS.index(point)]

    def points_of(self, mark):
        return "".join(p for p, m in zip(POINTS, self.board) if m == mark)

    @staticmethod
    def put(board, point, mark):
        i = ord(point) - ord("a")
        return board[:i] + mark + board[i + 1:]

    @staticmethod
    def in_mill(board, point, mark):
        return any("".join(board[POINTS.find(p)] for p in mill) == mark * 3
                   for mill in MILLS if point in mill)

    def other(self):
        return "WB".replace(self.side, "")

    def moved(self, step):
        board = self.board
        if "-" in step:
            start, step = step.split("-")
            board = self.put(board, start, ".")
        return self.put(board, step, self.side)

    def to_move(self):
        return "WB".index(self.side)

    def legal_moves(self):
        if self.to_place:
            steps = list(self.points_of("."))
        else:
            steps = [f"{a}-{b}" for a in self.points_of(self.side) for b in self.points_of(".")
                     if a + b in ROADS or b + a in ROADS]
        enemy = self.points_of(self.other())
        loose = [p for p in enemy if not self.in_mill(self.board, p, self.other())]
        moves = []
        for step in steps:
            if self.in_mill(self.moved(step), step[-1], self.side):
                moves.extend(step + "x" + p for p in loose or enemy)
            else:
                moves.append(step)
        return moves

    def play(self, move):
        step, _, taken = move.strip().lower().partition("x")
        self.board = self.moved(step)
        if taken:
            self.board = self.put(self.board, taken, ".")
        self.quiet = 0 if taken or self.to_place else self.quiet + 1
        self.to_place = self.to_place[1:]
        self.side = self.other()

    def beaten(self):
        return (self.board + self.to_place).count(self.side) < 3 or not self.legal_moves()

    def is_over(self):
        return self.quiet >= 50 or self.beaten()

    def utility(self, player):
        if not self.beaten():
            return 0
        return -1 if "WB"[player] == self.side else 1

    def __str__(self):
        return PICTURE.translate(str.maketrans(POINTS, self.board))
