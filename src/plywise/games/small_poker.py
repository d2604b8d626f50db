"""Kuhn and Leduc poker. Each player antes one chip and gets one card."""

from __future__ import annotations

from collections.abc import Sequence

from plywise.core.game import CHANCE, Game
from plywise.core.view import Cards, Piece
from plywise.support.options import switch

RANKS = "JQK"
_SUITS = {"s": "♠", "h": "♥"}
_RAISES_A_ROUND = 2


class _Poker(Game):
    def __init__(self) -> None:
        self.cards: list[str] = []
        """The players', then any on the table."""
        self.bets: list[str] = []
        self.stakes = [1, 1]
        self.turn = 0
        self.ended = False

    def is_over(self) -> bool:
        return self.ended

    def strength(self, player: int) -> int:
        return RANKS.index(self.cards[player][0])

    def utility(self, player: int) -> int:
        if self.bets[-1] == "fold":
            winner = self.turn
        elif self.strength(0) == self.strength(1):
            return 0
        else:
            winner = int(self.strength(1) > self.strength(0))
        return self.stakes[1 - player] if player == winner else -self.stakes[player]

    def _shown(self, player: int | None) -> Sequence[str | None]:
        is_showdown = self.ended and self.bets[-1] != "fold"
        return [
            card if player in (None, place) or place > 1 or is_showdown else None
            for place, card in enumerate(self.cards)
        ]

    def observe(self, player: int) -> tuple[str, ...]:
        return tuple(card for card in self._shown(player) if card) + tuple(self.bets)

    def announce(self, move: str, player: int) -> str | None:
        return None if self.to_move() == CHANCE else move

    def view(self, player: int | None = None) -> Cards:
        cards = [
            (card and Piece(card[0] + _SUITS.get(card[1:], ""))) or None
            for card in self._shown(player)
        ]
        labels = [f"Player {seat + 1}: {stake} in" for seat, stake in enumerate(self.stakes)] + [
            "Table"
        ] * (len(cards) > 2)
        return Cards(
            [cards[row : row + 1] for row in range(len(labels))],
            labels,
            caption=f"Pot {sum(self.stakes)}. {', '.join(self.bets)}".strip(),
        )


class Kuhn(_Poker):
    """Poker with three cards and one bet of one chip."""

    def to_move(self) -> int:
        return CHANCE if len(self.cards) < 2 else self.turn

    def legal_moves(self) -> list[str]:
        if len(self.cards) < 2:
            return [card for card in ("J", "Q", "K") if card not in self.cards]
        return ["check", "bet"] if self.stakes[0] == self.stakes[1] else ["fold", "call"]

    def play(self, move: str) -> None:
        if len(self.cards) < 2:
            self.cards.append(move)
            return
        self.ended = move != "bet" and len(self.bets) > 0
        self.bets.append(move)
        self.stakes[self.turn] += move in ("bet", "call")
        self.turn = 1 - self.turn


class Leduc(_Poker):
    """Poker with six cards, one of them shared, and two rounds with bets of two and four."""

    def __init__(self, suits: bool = True) -> None:
        super().__init__()
        self.deck = [rank + suit * switch("suits", suits) for rank in RANKS for suit in _SUITS]
        self.cards_due = 2
        self.raises = 0
        self.has_acted = False

    def to_move(self) -> int:
        return CHANCE if len(self.cards) < self.cards_due else self.turn

    def legal_moves(self) -> list[str]:
        if len(self.cards) < self.cards_due:
            return [card for card, _ in self.chances()]
        moves = ["check"] if self.stakes[0] == self.stakes[1] else ["fold", "call"]
        return [*moves, "raise"] if self.raises < _RAISES_A_ROUND else moves

    def chances(self) -> list[tuple[str, float]]:
        left = len(self.deck) - len(self.cards)
        counts = {card: self.deck.count(card) - self.cards.count(card) for card in self.deck}
        return [(card, count / left) for card, count in counts.items() if count]

    def play(self, move: str) -> None:
        if len(self.cards) < self.cards_due:
            self.cards.append(move)
            return
        self.bets.append(move)
        is_last_round = self.cards_due == 3
        if move != "fold":
            self.stakes[self.turn] = max(self.stakes)
        if move == "raise":
            self.stakes[self.turn] += 4 if is_last_round else 2
            self.raises += 1
        is_settled = move != "raise" and self.has_acted
        self.turn, self.has_acted = 1 - self.turn, True
        if move == "fold" or (is_settled and is_last_round):
            self.ended = True
        elif is_settled:
            self.cards_due, self.turn, self.raises, self.has_acted = 3, 0, 0, False

    def strength(self, player: int) -> int:
        is_pair = self.cards[player][0] == self.cards[2][0]
        return super().strength(player) + len(RANKS) * is_pair
