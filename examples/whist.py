"""A card game for four, with nothing but its rules. Try: plywise play examples/whist.py

The deck is dealt out. Everyone passes a card to the left at once. Then come tricks, in which
you must follow suit, and spades are trumps. Each trick that you take scores a point.
"""

import plywise as pw

SUITS = "CDHS"
RANKS = "23456789TJQKA"
SYMBOLS = {"C": "♣", "D": "♦", "H": "♥", "S": "♠"}


def strength(card, led):
    return (card[1] == "S", card[1] == led, RANKS.index(card[0]))


class Whist(pw.Game):
    players = 4

    def __init__(self, tricks=8):
        self.deck = pw.Deck(rank + suit for suit in SUITS for rank in RANKS[-tricks:])
        self.hands = [[], [], [], []]
        self.passed = []
        self.trick = []
        self.last_trick = []
        self.scores = [0, 0, 0, 0]
        self.turn = 0

    def setup(self):
        while self.deck:
            for hand in self.hands:
                hand.append(self.deck.draw())

    def to_move(self):
        return self.turn

    def legal_moves(self):
        hand = self.hands[self.turn]
        following = [card for card in hand if self.trick and card[1] == self.trick[0][1]]
        return following or hand

    def play(self, card):
        player = self.turn
        self.turn = (player + 1) % 4
        self.hands[player].remove(card)
        if len(self.passed) < 4:
            self.passed.append(card)
            if len(self.passed) == 4:
                for giver in range(4):
                    self.hands[(giver + 1) % 4].append(self.passed[giver])
            return
        self.trick.append(card)
        if len(self.trick) == 4:
            best = max(self.trick, key=lambda each: strength(each, self.trick[0][1]))
            self.turn = (self.turn + self.trick.index(best)) % 4
            self.scores[self.turn] += 1
            self.last_trick[:] = self.trick
            self.trick.clear()

    def utility(self, player):
        return self.scores[player]

    def observe(self, player):
        return tuple(self.hands[player]), tuple(self.trick or self.last_trick), tuple(self.scores)

    # The rest is only for people.

    def announce(self, card, player):
        return card if len(self.passed) == 4 else "a card to the left"

    def view(self, player=None):
        def row(cards):
            return [pw.Piece(card[0] + SYMBOLS[card[1]]) for card in cards]

        hands = [sorted(hand, key=lambda c: (c[1], RANKS.index(c[0]))) for hand in self.hands]
        rows = [row(h) if player in (None, n) else [None] * len(h) for n, h in enumerate(hands)]
        return pw.Cards(
            [*rows, row(self.trick), row(self.last_trick)],
            [f"Player {n + 1}: {self.scores[n]}" for n in range(4)] + ["Trick", "Last trick"],
            caption="Spades are trumps." if len(self.passed) == 4 else "Pass a card to the left.",
            clicks=lambda: [(card, [(self.turn, n)]) for n, card in enumerate(hands[self.turn])],
        )
