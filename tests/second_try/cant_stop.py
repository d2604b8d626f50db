"""Can't Stop for three players: roll four dice, pair them up, claim three columns."""
import copy
from collections import Counter, defaultdict, deque, namedtuple
from itertools import product

import plywise as pw

HEIGHT = {column: 13 - 2 * abs(7 - column) for column in range(2, 13)}
ROLLS = Counter(tuple(sorted(dice)) for dice in product(range(1, 7), repeat=4))
RUNNERS = 3

Pairing = namedtuple("Pairing", "first second")


class CantStop(pw.Game):
    players = 3

    def __init__(self):
        self.order = deque(range(self.players))
        self.camps = defaultdict(Counter)  # player -> column -> steps saved
        self.runners = Counter()           # column -> steps gained this turn
        self.claimed = {}                  # column -> player
        self.phase = "roll"
        self.dice = None

    def to_move(self):
        return pw.CHANCE if self.phase == "roll" else self.order[0]

    def chances(self):
        total = sum(ROLLS.values())
        return [(dice, ways / total) for dice, ways in ROLLS.items()]

    def pairings(self):
        a, b, c, d = self.dice
        return [Pairing(a + b, c + d), Pairing(a + c, b + d), Pairing(a + d, b + c)]

    def can_climb(self, column, runners):
        if column in self.claimed:
            return False
        if column not in runners and len(runners) >= RUNNERS:
            return False
        return self.camps[self.order[0]][column] + runners[column] < HEIGHT[column]

    def climbs(self):
        options = set()
        for pairing in self.pairings():
            for columns in (pairing, (pairing.second, pairing.first)):
                trial = copy.copy(self.runners)
                for column in columns:
                    if self.can_climb(column, trial):
                        trial[column] += 1
                gained = trial - self.runners
                if gained:
                    options.add(tuple(sorted(gained.elements())))
        return sorted(options)

    def legal_moves(self):
        if self.phase == "roll":
            return list(ROLLS)
        if self.phase == "climb":
            return self.climbs()
        return ["again", "stop"]

    def end_turn(self):
        self.runners.clear()
        self.order.rotate(-1)
        self.phase, self.dice = "roll", None

    def play(self, move):
        if self.phase == "roll":
            self.phase, self.dice = "climb", move
            if not self.climbs():
                self.end_turn()
        elif self.phase == "climb":
            self.runners.update(move)
            self.phase, self.dice = "decide", None
        elif move == "again":
            self.phase = "roll"
        else:
            player = self.order[0]
            camp = copy.deepcopy(self.camps[player])
            camp += self.runners
            for column, steps in camp.items():
                if steps == HEIGHT[column]:
                    self.claimed.setdefault(column, player)
            self.camps[player] = camp
            self.end_turn()

    def is_over(self):
        return max(Counter(self.claimed.values()).values(), default=0) >= 3

    def utility(self, player):
        leader, _ = Counter(self.claimed.values()).most_common(1)[0]
        return int(player == leader)
