"""Hey, That's My Fish! for three, on a small hexagonal floe with two penguins each.

Penguins start on one-fish tiles, slide in straight lines and eat the tile they leave.
"""
import random

import plywise as pw

DIRECTIONS = {
    "E": (1, 0), "W": (-1, 0),
    "NE": (1, -1), "SW": (-1, 1),
    "NW": (0, -1), "SE": (0, 1),
}
COLOURS = ["red", "green", "blue"]


class PenguinFish(pw.Game):
    players = 3

    def __init__(self, radius=3, seed=7):
        rng = random.Random(seed)
        coords = [(q, r)
                  for q in range(-radius, radius + 1)
                  for r in range(-radius, radius + 1)
                  if abs(q + r) <= radius]
        fish = [(1, 1, 1, 2, 2, 3)[i % 6] for i in range(len(coords))]
        rng.shuffle(fish)
        self.ice = dict(zip(coords, fish))  # (q, r) -> fish
        self.penguins = {}                  # (q, r) -> colour
        self.scores = {colour: 0 for colour in COLOURS}
        self.colour = "red"

    def slides(self, colour):
        found = []
        for (q, r), owner in self.penguins.items():
            if owner != colour:
                continue
            for dq, dr in DIRECTIONS.values():
                pos = (q + dq, r + dr)
                while pos in self.ice and pos not in self.penguins:
                    found.append(((q, r), pos))
                    pos = (pos[0] + dq, pos[1] + dr)
        return found

    def placing(self):
        return len(self.penguins) < 2 * self.players and not any(self.scores.values())

    def to_move(self):
        return COLOURS.index(self.colour)

    def legal_moves(self):
        if self.placing():
            return [(pos, pos) for pos, fish in self.ice.items()
                    if fish == 1 and self.penguins.get(pos) is None]
        return self.slides(self.colour)

    def play(self, move):
        src, dst = move
        if src != dst:
            del self.penguins[src]
            self.scores[self.colour] += self.ice.pop(src)
        self.penguins[dst] = self.colour

        for _ in COLOURS:
            self.colour = COLOURS[(self.to_move() + 1) % 3]
            if self.placing() or self.slides(self.colour):
                break
            # a stuck player leaves the floe with the tiles underfoot
            for pos in [p for p, c in self.penguins.items() if c == self.colour]:
                self.scores[self.colour] += self.ice.pop(pos)
                self.penguins.pop(pos)

    def utility(self, player):
        best = max(self.scores.values())
        winners = [c for c, score in self.scores.items() if score == best]
        return 1 / len(winners) if COLOURS[player] in winners else 0

    def evaluate(self, player):
        worth = {c: 1 + score + 0.25 * len(self.slides(c)) for c, score in self.scores.items()}
        for pos, colour in self.penguins.items():
            worth[colour] += self.ice[pos]
        return worth[COLOURS[player]] / sum(worth.values())

    def move_name(self, move):
        src, dst = move
        return "{},{}".format(*dst) if src == dst else "{},{}>{},{}".format(*src, *dst)
