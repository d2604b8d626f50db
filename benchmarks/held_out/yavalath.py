"""Yavalath for three players, without the rule that forces a block."""

import plywise as pw

RADIUS = 4
SPAN = range(-RADIUS, RADIUS + 1)
CELLS = {(q, r) for q in SPAN for r in SPAN if abs(q + r) <= RADIUS}
AXES = ((1, 0), (0, 1), (1, -1))


def run_length(stones: set, cell: tuple, axis: tuple) -> int:
    length = 1
    for sign in (1, -1):
        q, r = cell
        while (q + sign * axis[0], r + sign * axis[1]) in stones:
            q, r = q + sign * axis[0], r + sign * axis[1]
            length += 1
    return length


class Yavalath(pw.Game):
    """Four in a row wins, but three without four puts you out, and your stones stay.
    The last player left wins, and a full board is shared among those left."""

    players = 3

    def __init__(self):
        self.stones = [set(), set(), set()]
        self.alive = {0, 1, 2}
        self.current = 0

    def empty_cells(self):
        return CELLS - self.stones[0] - self.stones[1] - self.stones[2]

    def to_move(self):
        return self.current

    def is_over(self):
        return len(self.alive) == 1 or not self.empty_cells()

    def legal_moves(self):
        return self.empty_cells()

    def play(self, move):
        mine = self.stones[self.current]
        mine.add(move)
        longest = max(run_length(mine, move, axis) for axis in AXES)
        if longest >= 4:
            self.alive = {self.current}
        elif longest == 3:
            self.alive.remove(self.current)

        self.current = (self.current + 1) % 3
        while self.current not in self.alive:
            self.current = (self.current + 1) % 3

    def utility(self, player):
        return 1 / len(self.alive) if player in self.alive else 0.0

    def __str__(self):
        marks = {cell: mark for mark, own in zip("XOZ", self.stones, strict=True) for cell in own}
        rows = []
        for r in SPAN:
            row = [marks.get((q, r), ".") for q in SPAN if (q, r) in CELLS]
            rows.append(" " * abs(r) + " ".join(row))
        return "\n".join(rows)
