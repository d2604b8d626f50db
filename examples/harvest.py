"""A drafting game with a deck and a die. Is it balanced? Try: plywise study examples/harvest.py

Take a card from the market, and pay its cost. Or work, for as many coins as a small die shows.
Some cards bring a coin each turn. The game ends with the round in which the deck runs out.
"""

from dataclasses import dataclass

import plywise as pw


@dataclass(frozen=True)
class Card:
    name: str
    cost: int
    points: int
    income: int = 0


@dataclass(frozen=True)
class Buy:
    card: Card


class Harvest(pw.Game):
    def __init__(self, players=2, orchard_cost=2):
        cards = [
            Card("Barn", 3, 3),
            Card("Cottage", 1, 1),
            Card("Manor", 6, 7),
            Card("Meadow", 3, 1, income=1),
            Card("Orchard", orchard_cost, 4, income=1),
            Card("Scarecrow", 4, 1),
        ]
        self.players, self.turn = players, 0
        self.deck = pw.Deck(cards * 3)
        self.coins = [2] * players
        self.farms = [[] for _ in range(players)]

    def setup(self):
        self.market = self.deck.draw(3)

    def to_move(self):
        return self.turn

    def is_over(self):
        return not self.deck and self.turn == 0

    def legal_moves(self):
        affordable = {card for card in self.market if card.cost <= self.coins[self.turn]}
        return ["work", *(Buy(card) for card in sorted(affordable, key=lambda card: card.name))]

    def play(self, move):
        farm = self.farms[self.turn]
        if move == "work":
            self.coins[self.turn] += pw.roll(3)
            self.market.pop(0)  # The oldest card is thrown away.
        else:
            self.coins[self.turn] -= move.card.cost
            self.market.remove(move.card)
            farm.append(move.card)
        if self.deck:
            self.market.append(self.deck.draw())
        self.coins[self.turn] += sum(card.income for card in farm)
        self.turn = (self.turn + 1) % self.players

    def score(self, player):
        return sum(card.points for card in self.farms[player])

    def utility(self, player):
        best_other = max(self.score(other) for other in range(self.players) if other != player)
        return (self.score(player) > best_other) - (self.score(player) < best_other)

    def __str__(self):
        market = [f"{card.name} for {card.cost}: {card.points} points" for card in self.market]
        farms = [
            f"Player {n + 1}: {self.coins[n]} coins, {self.score(n)} points. "
            + ", ".join(card.name for card in farm)
            for n, farm in enumerate(self.farms)
        ]
        return "\n".join([*market, f"Deck: {self.deck}", *farms])
