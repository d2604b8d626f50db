"""Hold'em as people see it: what is hidden, the words for moves, and the table."""

from __future__ import annotations

import random
import re
from collections.abc import Iterator, Sequence
from typing import Self

from plywise.core.advice import Advice, Course, Effort
from plywise.core.game import CHANCE
from plywise.core.hiding import copy_to_resample
from plywise.core.notation import find_move
from plywise.core.view import Cards, Piece
from plywise.games.holdem.rules import MUCKED, RAISE, UNKNOWN, Rules
from plywise.poker import cards
from plywise.poker.cards import BOARD_SIZES, CARDS, RIVER, STREETS, SUITS, SYMBOLS
from plywise.poker.ranking import CATEGORIES, CATEGORY_SHIFT
from plywise.poker.words import ALL_IN, RAISING, SHORT_MOVES
from plywise.support.errors import FormatError, IllegalMove

_IN_POSITION = re.compile(
    rf"{RAISING}(?!\w)|{ALL_IN}|\?\?|--|(?:10|[2-9tjqka])[cdhs♣♦♥♠]|[^\s,;|/()\[\]]+",
    re.IGNORECASE,
)


def _face(card: str) -> Piece | None:
    if card in (UNKNOWN, MUCKED):
        return None
    return Piece(card[0].replace("T", "10") + SYMBOLS[SUITS.index(card[1])])


class Holdem(Rules):
    """A hand of no-limit Texas hold'em. Heads up, player 1 is the big blind and 2 has the button.

    `raise N` makes the mover's bet on this street N in all. `position` is the cards and the moves
    so far, with ?? for a hole card that is not known.
    """

    def __init__(
        self,
        stack: int | Sequence[int] = 200,
        blinds: Sequence[int] = (1, 2),
        players: int = 2,
        ante: int | Sequence[int] = 0,
        chip: int = 1,
        min_bet: int | None = None,
        position: str = "",
    ) -> None:
        super().__init__(players, stack, blinds, ante, chip, min_bet)
        for number, found in enumerate(_IN_POSITION.finditer(str(position)), 1):
            try:
                if found[0] in (UNKNOWN, MUCKED) and len(self.hole_cards) < 2 * self.players:
                    self.play(found[0])
                else:
                    self.play(find_move(self, list(self.legal_moves()), found[0]))
            except IllegalMove as error:
                raise FormatError(f"Move {number} of the position: {error}") from None

    def _is_shown(self, seat: int, player: int | None) -> bool:
        if player is None or seat == player:
            return True
        return self.is_over() and len(self.contenders()) > 1 and not self.has_folded[seat]

    def observe(self, player: int) -> tuple[tuple[str, ...], tuple[str, ...], tuple[str, ...]]:
        """The hole cards, with ?? for those face down; the board; and the betting."""
        hole_cards = [
            card if self._is_shown(place // 2, player) else UNKNOWN
            for place, card in enumerate(self.hole_cards)
        ]
        return tuple(hole_cards), tuple(self.board), tuple(each.move for each in self.actions)

    def resample(self, player: int, rng: random.Random) -> Self:
        world = copy_to_resample(self, player, rng)
        seen = world.observe(player)[0]
        deck = [card for card in CARDS if card not in seen and card not in world.board]
        rng.shuffle(deck)
        for place in range(len(seen)):
            if not world._is_shown(place // 2, player):
                world.hole_cards[place] = deck.pop()
        return world

    def specialist(self, effort: Effort) -> Iterator[Advice]:
        """Heads up: the blueprint, and from the flop on, what solving again makes of it."""
        from plywise.games.holdem import strategist

        if self.players == 2 and self.to_move() != CHANCE:
            yield from strategist.advise(self, effort)

    def train_specialist(self, course: Course, buckets: int = 200) -> None:
        """A blueprint, by Monte Carlo CFR, with so many buckets of hands on each street."""
        from plywise.games.holdem import training

        training.train_blueprint(self, course, buckets)

    def _allowed(self) -> str:
        amounts = self.raise_amounts()
        plain = f"fold or call {self.to_call()}" if self.to_call() else "check"
        if not amounts:
            return f"You can only {plain}."
        steps = f" in steps of {self.chip}" * (self.chip > 1)
        sizes = f"between {amounts[0]} and {amounts[-1]}{steps}" if amounts[1:] else amounts[0]
        return f"You can {plain}, or raise to {sizes}."

    def _read_card(self, text: str) -> str:
        card = cards.read_card(text)
        if card is None:
            raise IllegalMove(f"A card is due, such as As or Td, not {text!r:.40}.")
        if card in self.hole_cards or card in self.board:
            raise IllegalMove(f"The card {card} is repeated: it has been dealt already.")
        return card

    def read_move(self, text: str) -> str | None:
        if self.to_move() == CHANCE:
            return self._read_card(text)
        typed, amounts = text.strip().lower(), self.raise_amounts()
        level = "call" if self.to_call() else "check"
        move = SHORT_MOVES.get(typed, typed)
        if typed in ("c", "cc") or re.fullmatch(rf"call\s+{self.to_call()}", typed):
            move = level
        elif re.fullmatch(ALL_IN, typed):
            move = f"{RAISE}{amounts[-1]}" if amounts else level
        elif found := re.fullmatch(RAISING, typed):
            if not (amount := float(found[1])).is_integer() or int(amount) not in amounts:
                raise IllegalMove(f"A raise to {found[1]} is not legal. {self._allowed()}")
            move = f"{RAISE}{int(amount)}"
        if move not in self.legal_moves():
            raise IllegalMove(f"{text.strip()!r:.40} is not a legal move. {self._allowed()}")
        return move

    def announce(self, move: str, player: int) -> str:
        if self.to_move() != CHANCE:
            return move
        return move if len(self.hole_cards) == 2 * self.players else ""

    def _label(self, seat: int) -> str:
        notes = [f"Player {seat + 1}" + " (button)" * (seat == self.players - 1)]
        if self.is_over():
            notes.append(f"{self.utility(seat):+}")
        else:
            notes.append(f"{self.behind[seat]} left" if self.behind[seat] else "all in")
            notes += [f"bet {self.bets[seat]}"] * bool(self.bets[seat])
        return ", ".join(notes + ["folded"] * self.has_folded[seat])

    def _caption(self) -> str:
        if not self.is_over():
            owed = self.to_call() if self.to_move() != CHANCE else 0
            street = STREETS[self.street].capitalize()
            return f"{street}. Pot {self.pot()}." + f" {owed} to call." * bool(owed)
        shown = [seat for seat in self.contenders() if self.strength_of(seat) >= 0]
        return " ".join(
            f"Player {seat + 1}: {CATEGORIES[self.strength_of(seat) >> CATEGORY_SHIFT]}."
            for seat in shown * (len(self.contenders()) > 1)
        )

    def view(self, player: int | None = None) -> Cards:
        hands = [
            [_face(card) if self._is_shown(seat, player) else None for card in self.hand_of(seat)]
            for seat in range(self.players)
        ]
        board = [*map(_face, self.board), *[None] * (BOARD_SIZES[RIVER] - len(self.board))]
        labels = [*map(self._label, range(self.players)), "Board"]
        return Cards([*hands, board], labels, caption=self._caption())
