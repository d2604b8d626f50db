"""The rules of the play, its picture, and a player who solves sampled deals double dummy."""

from __future__ import annotations

import copy
import random
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import Self

from plywise.core.advice import Advice, Effort
from plywise.core.game import CHANCE, Game
from plywise.core.hiding import copy_to_resample
from plywise.core.view import Cards, Piece
from plywise.games.bridge import cards, double_dummy
from plywise.games.bridge.cards import (
    CARDS,
    DECK,
    NO_TRUMPS,
    NUMBERS,
    RANKS,
    SEAT_NAMES,
    SUIT_CARDS,
)
from plywise.games.bridge.dealing import redeal
from plywise.support.errors import IllegalMove

_DEALS_ENOUGH, _BOOK = 60, 6


def _face(number: int, note: str = "") -> Piece:
    suit, rank = divmod(number, len(RANKS))
    return Piece(RANKS[rank].replace("T", "10") + cards.SYMBOLS[suit], note=note)


class Bridge(Game):
    """The play of a contract. North, East, South and West are players 1 to 4, and score tricks.

    The declarer also plays dummy's cards. `position` is a deal or an ending in PBN, and without one
    chance deals. `leader` is the declarer's left, unless it is given.
    """

    players = 4

    def __init__(
        self,
        contract: str = "3NT",
        declarer: str = "N",
        leader: str | None = None,
        position: str = "",
    ) -> None:
        self.level, self.trumps, self.doubled = cards.read_contract(contract)
        self.declarer = cards.read_seat(declarer)
        self.dummy = (self.declarer + 2) % 4
        self.leader = cards.read_seat(leader) if leader else (self.declarer + 1) % 4
        is_given = bool(str(position).strip())
        self.hands = cards.read_deal(str(position)) if is_given else [0] * 4
        self.undealt = 0 if is_given else DECK
        self.is_dummy_down = is_given and sum(self.hands) != DECK
        self.trick: list[int] = []
        self.last_trick: list[int] = []
        self.tricks = [0, 0]
        self.shown_out = [0] * 4
        """The cards that each seat is known not to hold."""

    def seat_on_play(self) -> int:
        return (self.leader + len(self.trick)) % 4

    def to_move(self) -> int:
        seat = self.seat_on_play()
        return CHANCE if self.undealt else self.declarer if seat == self.dummy else seat

    def legal_moves(self) -> Iterator[str]:
        allowed = self.undealt or self.hands[self.seat_on_play()]
        if self.trick:
            allowed = allowed & SUIT_CARDS[self.trick[0] // len(RANKS)] or allowed
        while allowed:
            yield CARDS[(allowed & -allowed).bit_length() - 1]
            allowed &= allowed - 1

    def _power(self, card: int) -> int:
        suit = card // len(RANKS)
        standing = 2 if suit == self.trumps else suit == self.trick[0] // len(RANKS)
        return standing * len(CARDS) - card

    def play(self, move: str) -> None:
        card, seat = NUMBERS[move], self.seat_on_play()
        if self.undealt:
            self.hands[-self.undealt.bit_count() % 4] |= 1 << card
            self.undealt ^= 1 << card
            return
        self.hands[seat] ^= 1 << card
        self.trick.append(card)
        self.is_dummy_down = True
        if not (led := SUIT_CARDS[self.trick[0] // len(RANKS)]) >> card & 1:
            self.shown_out[seat] |= led
        if len(self.trick) == 4:
            self.leader = (self.leader + self.trick.index(max(self.trick, key=self._power))) % 4
            self.tricks[self.leader % 2] += 1
            self.last_trick[:] = self.trick
            self.trick.clear()

    def utility(self, player: int) -> int:
        return self.tricks[player % 2]

    def key(self) -> Hashable:
        return tuple(self.hands), tuple(self.trick), self.leader, self.tricks[0]

    def _sees(self, player: int, seat: int) -> bool:
        return seat == player or (seat == self.dummy and self.is_dummy_down)

    def observe(self, player: int) -> tuple[int, int, tuple[int, ...]]:
        dummy = self.hands[self.dummy] if self.is_dummy_down else 0
        return self.hands[player], dummy, tuple(self.trick or self.last_trick)

    def resample(self, player: int, rng: random.Random) -> Self:
        world = copy_to_resample(self, player, rng)
        unseen = [seat for seat in range(4) if not world._sees(player, seat)]
        hands, ruled_out = [world.hands[n] for n in unseen], [world.shown_out[n] for n in unseen]
        dealt = redeal([*hands, world.undealt], [*ruled_out, 0], rng)
        for seat, hand in zip(unseen, dealt, strict=False):
            world.hands[seat] = hand
        world.undealt = dealt[-1]
        return world

    def specialist(self, effort: Effort) -> Iterator[Advice]:
        """The card that takes most tricks on average, or of equals the lowest."""
        if self.undealt:
            return
        effort.off_the_clock(double_dummy.load)
        player, totals, moves = self.to_move(), Counter[str](), list(self.legal_moves())
        whole = sum(self.tricks) + self.hands[self.seat_on_play()].bit_count()
        for deals in range(1, (_DEALS_ENOUGH if len(moves) > 1 else 1) + 1):
            hands = self.resample(player, effort.rng).hands
            totals.update(double_dummy.tricks_by_card(hands, self.trumps, self.leader, self.trick))
            worth = {move: self.tricks[player % 2] + totals[move] / deals for move in moves}
            best = max(moves, key=lambda move: (totals[move], RANKS.index(move[1])))
            values = [
                whole - worth[best] if (seat - player) % 2 else worth[best] for seat in range(4)
            ]
            yield Advice(best, values, worth, deals)

    def read_move(self, text: str) -> str | None:
        card = cards.read_card(text)
        if card is None or card in self.legal_moves():
            return card
        if self.undealt:
            raise IllegalMove(f"The card {card} is repeated: it has been dealt already.")
        name = SEAT_NAMES[self.seat_on_play()]
        is_held = self.hands[self.seat_on_play()] >> NUMBERS[card] & 1
        raise IllegalMove(
            f"{name} must follow suit." if is_held else f"{name} does not hold {card}."
        )

    def announce(self, move: str, player: int) -> str:
        return "" if self.undealt else move + " from dummy" * (self.seat_on_play() == self.dummy)

    def _clicks(self) -> Iterator[tuple[str, Sequence[Hashable]]]:
        seat = self.seat_on_play()
        for place, card in enumerate(cards.numbers_in(self.hands[seat])):
            yield CARDS[card], [(seat, place)]

    def _played(self, trick: list[int], leader: int) -> list[Piece]:
        return [_face(card, SEAT_NAMES[(leader + n) % 4][0]) for n, card in enumerate(trick)]

    def _last_leader(self) -> int:
        """The last trick's winner leads to this one."""
        then = copy.copy(self)
        then.trick = trick = self.last_trick
        return (self.leader - trick.index(max(trick, key=then._power))) % 4 if trick else 0

    def _verdict(self) -> str:
        """An ending that was set up does not say who won the earlier tricks."""
        if sum(self.tricks) < len(RANKS):
            return ""
        over = self.tricks[self.declarer % 2] - _BOOK - self.level
        if over < 0:
            return f" The contract is down {-over}."
        return " The contract is made" + f", with {over} over" * bool(over) + "."

    def view(self, player: int | None = None) -> Cards:
        rows = [
            [
                _face(card) if player is None or self._sees(player, seat) else None
                for card in cards.numbers_in(hand)
            ]
            for seat, hand in enumerate(self.hands)
        ]
        roles = {self.declarer: ", declarer", self.dummy: ", dummy"}
        strain = "NT" if self.trumps == NO_TRUMPS else cards.SYMBOLS[self.trumps]
        side, on_play = self.declarer % 2, SEAT_NAMES[self.seat_on_play()]
        return Cards(
            [
                *rows,
                self._played(self.trick, self.leader),
                self._played(self.last_trick, self._last_leader()),
            ],
            [
                *(name + roles.get(n, "") for n, name in enumerate(SEAT_NAMES)),
                "Trick",
                "Last trick" + f", won by {SEAT_NAMES[self.leader]}" * bool(self.last_trick),
            ],
            caption=f"{self.level}{strain}{self.doubled} by {SEAT_NAMES[self.declarer]}, who has "
            f"won {self.tricks[side]} and lost {self.tricks[1 - side]}."
            + f" {on_play} to play." * (not self.undealt and any(self.hands))
            + self._verdict(),
            clicks=self._clicks,
        )
