"""Small games that draw, some with a twin whose chance turns are written by hand."""

import enum
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import plywise as pw


class Pig(pw.Game):
    def __init__(self, goal=8):
        self.goal, self.scores, self.total, self.turn = goal, [0, 0], 0, 0

    def to_move(self):
        return self.turn

    def is_over(self):
        return max(self.scores) >= self.goal

    def legal_moves(self):
        return ["roll", "hold"] if self.total else ["roll"]

    def play(self, move):
        if move == "roll":
            die = pw.roll(6)
            self.total = 0 if die == 1 else self.total + die
            if self.total and self.scores[self.turn] + self.total < self.goal:
                return
        self.scores[self.turn] += self.total
        self.total, self.turn = 0, 1 - self.turn

    def utility(self, player):
        return int(self.scores[player] >= self.goal)


class Pile(pw.Game):
    """Each is dealt a card. `twist` takes two, and a third if they pair; `swap` discards one for
    as many as a die shows. The discards are shuffled in when the deck runs out.
    """

    def __init__(self, cards=(1, 1, 2, 3, 3), plies=3):
        self.deck, self.discards, self.hands = pw.Deck(cards), [], [[], []]
        self.turn, self.left = 0, plies

    def setup(self):
        for hand in self.hands:
            hand.append(self.deck.draw())

    def take(self):
        if not self.deck:
            self.deck.extend(self.discards)
            self.discards.clear()
        return self.deck.draw() if self.deck else 0

    def to_move(self):
        return self.turn

    def legal_moves(self):
        return ["stick", "twist", "swap"] if self.left else []

    def play(self, move):
        hand = self.hands[self.turn]
        if move == "twist":
            first, second = self.take(), self.take()
            self.discards += [card for card in (first, second) if card]
            hand[0] += first - second + (self.take() if first == second else 0)
        elif move == "swap":
            hand[0] = sum(pw.roll(3) for _ in range(pw.roll(2)))
        self.turn, self.left = 1 - self.turn, self.left - 1

    def utility(self, player):
        return (self.hands[player][0] % 5) - (self.hands[1 - player][0] % 5)


class PileByHand(pw.Game):
    def __init__(self, cards=(1, 1, 2, 3, 3), plies=3):
        self.deck, self.discards, self.hands = sorted(cards), [], [[], []]
        self.turn, self.left, self.stage, self.got = 0, plies, "deal", []

    def to_move(self):
        return pw.CHANCE if self.stage else self.turn

    def legal_moves(self):
        if self.stage:
            return [move for move, _ in self.chances()]
        return ["stick", "twist", "swap"] if self.left else []

    def chances(self):
        pool = self.deck if self.stage != "swap" else [1, 2, 3] if self.got else [1, 2]
        return [(card, count / len(pool)) for card, count in Counter(pool).items()]

    def play(self, move):
        if not self.stage:
            self.stage = move
        else:
            self.got.append(move)
            if self.stage != "swap":
                self.deck.remove(move)
        if self.stage == "deal" and len(self.got) == 2:
            self.hands, self.stage, self.got = [[self.got[0]], [self.got[1]]], None, []
        elif self.stage == "stick":
            self.end_turn()
        elif self.stage == "swap" and self.got and len(self.got) == self.got[0] + 1:
            self.hands[self.turn][0] = sum(self.got[1:])
            self.end_turn()
        while self.stage == "twist":
            got = self.got
            if len(got) == 2 and move is not None:
                self.discards += [card for card in got if card]
            if len(got) == 3 or (len(got) == 2 and got[0] != got[1]):
                self.hands[self.turn][0] += got[0] - got[1] + sum(got[2:])
                self.end_turn()
                return
            if not self.deck:
                self.deck, self.discards = sorted(self.discards), []
            if self.deck:
                return
            got.append(0)

    def end_turn(self):
        self.turn, self.left, self.stage, self.got = 1 - self.turn, self.left - 1, None, []

    utility = Pile.utility


class SeesOwnHand:
    def observe(self, player):
        return None if getattr(self, "stage", None) else (self.hands[player][0], self.left)


class HiddenPile(SeesOwnHand, Pile):
    pass


class HiddenPileByHand(SeesOwnHand, PileByHand):
    pass


class Suit(enum.Enum):
    CUPS = "cups"
    COINS = "coins"


@dataclass(frozen=True)
class Frozen:
    name: str
    points: int
    cost: dict = field(default_factory=dict)


@dataclass
class Loose:
    points: int
    suit: Suit


class Plain:
    def __init__(self, points, suit):
        self.points, self.suit = points, suit


class Named(NamedTuple):
    points: int
    suit: str


CARDS = {
    "frozen": [Frozen(f"card {n % 4}", n % 4, {"gold": n % 4}) for n in range(5)],
    "loose": [Loose(n % 3, suit) for n in range(3) for suit in Suit][:5],
    "plain": [Plain(n % 2, suit) for n in range(3) for suit in Suit][:5],
    "named": [Named(n % 3, "ab"[n % 2]) for n in range(5)],
}


class Market(pw.Game):
    """Take a card from the row. Some send one back, or steal one at random."""

    def __init__(self, kind="frozen"):
        self.deck, self.hands, self.turn, self.left = pw.Deck(CARDS[kind]), [[], []], 0, 3

    def setup(self):
        self.row = self.deck.draw(2)

    def to_move(self):
        return self.turn

    def legal_moves(self):
        return range(len(self.row)) if self.left else ()

    def play(self, move):
        mine, theirs = self.hands[self.turn], self.hands[1 - self.turn]
        mine.append(card := self.row.pop(move))
        if card.points == 1 and theirs:
            theirs.remove(stolen := pw.pick(theirs))
            self.deck.add(stolen)
        if self.deck and pw.pick(["refill", "wait"], [3, 1]) == "refill":
            self.row.append(self.deck.draw())
        self.turn, self.left = 1 - self.turn, self.left - 1

    def evaluate(self, player):
        return self.utility(player) + 0.1 * len(self.row)

    def utility(self, player):
        return sum(c.points for c in self.hands[player]) - sum(
            c.points for c in self.hands[1 - player]
        )


class Stakes(pw.Simultaneous):
    """Rock, paper, scissors, where rock's win pays double. The equilibrium is 1/4, 1/2, 1/4."""

    def __init__(self, rounds=1):
        self.left, self.lead = rounds, 0

    def moves_for(self, player):
        return ["rock", "paper", "scissors"] if self.left else []

    def resolve(self, moves):
        wins = {("rock", "scissors"): 2, ("scissors", "paper"): 1, ("paper", "rock"): 1}
        self.lead += wins.get(moves, 0) - wins.get(moves[::-1], 0)
        self.left -= 1

    def utility(self, player):
        return -self.lead if player else self.lead


class Auction(pw.Simultaneous):
    """Three bid at once for drawn prizes. Whoever has no coins sits out, and a tie is drawn for."""

    players = 3

    def __init__(self):
        self.prizes, self.coins, self.won = pw.Deck([1, 3]), [2, 0, 1], [0, 0, 0]

    def setup(self):
        self.prize = self.prizes.draw()

    def moves_for(self, player):
        return range(self.coins[player] + 1) if self.prize and self.coins[player] else ()

    def resolve(self, bids):
        best = max(bid for bid in bids if bid is not None)
        winner = pw.pick([seat for seat, bid in enumerate(bids) if bid == best])
        self.won[winner] += self.prize
        self.coins[winner] -= best
        self.coins[1] += best
        self.prize = self.prizes.draw() if self.prizes else 0

    def utility(self, player):
        return self.won[player]
