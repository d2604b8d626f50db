"""Two riders move at once, and each leaves a wall. Try: plywise play examples/light_cycles.py"""

import plywise as pw

STEPS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}


class LightCycles(pw.Simultaneous):
    def __init__(self, width=11, height=11):
        self.width, self.height = width, height
        self.heads = [(height // 2, 2), (height // 2, width - 3)]
        self.walls = set(self.heads)
        self.crashed = [False, False]

    def ahead(self, player, way):
        row, column = self.heads[player]
        return row + STEPS[way][0], column + STEPS[way][1]

    def is_free(self, cell):
        return 0 <= cell[0] < self.height and 0 <= cell[1] < self.width and cell not in self.walls

    def moves_for(self, player):
        if any(self.crashed):
            return []
        return [way for way in STEPS if self.is_free(self.ahead(player, way))] or ["up"]

    def resolve(self, moves):
        self.heads = [self.ahead(player, way) for player, way in enumerate(moves)]
        is_head_on = self.heads[0] == self.heads[1]
        self.crashed = [is_head_on or not self.is_free(head) for head in self.heads]
        self.walls.update(self.heads)

    def utility(self, player):
        return self.crashed[1 - player] - self.crashed[player]

    def __str__(self):
        marks = dict.fromkeys(self.walls, "#") | dict(zip(self.heads, "XO", strict=True))
        rows = ([marks.get((r, c), ".") for c in range(self.width)] for r in range(self.height))
        return "\n".join(" ".join(row) for row in rows)
