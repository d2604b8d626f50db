"""A game that runs a piece of code only on a line that random games never reach."""

import plywise as pw


class Sowing(pw.Game):
    """`sow` runs only after twenty 2s, which no profiled game has."""

    def __init__(self):
        self.pits, self.twos, self.score, self.is_open = [1, 2, 3, 4], 0, 0, True

    def to_move(self):
        return 0

    players = 1

    def legal_moves(self):
        return [1, 2] if self.is_open else []

    def play(self, move):
        self.twos += 1
        self.pits[self.twos % 4] += 1
        self.is_open = move == 2 and self.twos < 20
        self.score = -1000
        if move == 2 and not self.is_open:
            self.score = self.sow(self.pits)

    def utility(self, player):
        return self.score


def sowing(sow):
    return type(sow.__name__, (Sowing,), {"sow": sow})


def expected(cls):
    return pw.outcome(cls().after(*[2] * 20))[0]
