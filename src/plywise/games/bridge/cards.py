"""Cards, seats, deals and contracts, as PBN writes them. A hand has a bit for each card."""

from __future__ import annotations

import re
from typing import NamedTuple

from plywise.support.errors import FormatError

SUITS, RANKS, SEATS = "SHDC", "AKQJT98765432", "NESW"
SEAT_NAMES, SYMBOLS = ("North", "East", "South", "West"), "♠♥♦♣"
CARDS = tuple(suit + rank for suit in SUITS for rank in RANKS)
NUMBERS = {card: number for number, card in enumerate(CARDS)}
SUIT_CARDS = tuple((1 << len(RANKS)) - 1 << len(RANKS) * suit for suit in range(len(SUITS)))
DECK, NO_TRUMPS, BOOK = (1 << len(CARDS)) - 1, len(SUITS), 6
_IN_LETTERS = str.maketrans(SYMBOLS + "♤♡♢♧", SUITS * 2)


class Contract(NamedTuple):
    level: int
    trumps: int
    doubled: str

    def __str__(self) -> str:
        return f"{self.level}{[*SUITS, 'NT'][self.trumps]}{self.doubled}"


def _plain(text: object) -> str:
    return str(text).upper().translate(_IN_LETTERS).replace("10", "T").strip()


def numbers_in(hand: int) -> list[int]:
    return [number for number in range(len(CARDS)) if hand >> number & 1]


def read_card(text: str) -> str | None:
    letters = _plain(text).replace(" ", "")
    return next((card for card in (letters, letters[::-1]) if card in NUMBERS), None)


def read_seat(text: object) -> int:
    for seat, name in enumerate(SEAT_NAMES):
        if _plain(text) in (name[0], name.upper()):
            return seat
    raise FormatError(f"A seat is N, E, S or W, not {text!r}.")


def read_contract(text: object) -> Contract:
    found = re.fullmatch(r"([1-7])\s*([SHDC]|NT?)\s*(X{0,2}|R)", _plain(text))
    if found is None:
        raise FormatError(f"A contract is written like 3NT, 4S or 5DX, not {text!r}.")
    return Contract(int(found[1]), (SUITS + "N").index(found[2][0]), found[3].replace("R", "XX"))


def read_deal(text: str) -> list[int]:
    """Hands run clockwise from the seat named. One that is `-` takes the rest of the deck."""
    first, colon, rest = _plain(text).rpartition(":")
    start, given, hands = read_seat(first) if colon else 0, rest.split(), [0] * len(SEATS)
    if len(given) != len(SEATS):
        raise FormatError(
            f"A deal is four hands, as in N:AK.Q.. 32.J.. ..AK.Q ..32.J, not {text[:80]!r}."
        )
    for seat, hand in (
        (n % len(SEATS), each) for n, each in enumerate(given, start) if each != "-"
    ):
        if re.fullmatch(rf"(?:[{SUITS}][^{SUITS}.]*\.*)+", hand):  # Each suit is named.
            holdings = re.findall(rf"([{SUITS}])([^{SUITS}.]*)", hand)
            hand = ".".join("".join(r for own, r in holdings if own == suit) for suit in SUITS)
        if hand.count(".") != len(SUITS) - 1:
            raise FormatError(
                f"{SEAT_NAMES[seat]}'s hand must be four suits split by dots: {hand!r}."
            )
        for suit, ranks in zip(SUITS, hand.replace("-", "").split("."), strict=True):
            for card in (suit + rank for rank in ranks):
                if card not in NUMBERS:
                    raise FormatError(f"{SEAT_NAMES[seat]}'s hand has {card!r}, which is no card.")
                for holder in (n for n, own in enumerate(hands) if own >> NUMBERS[card] & 1):
                    raise FormatError(
                        f"The card {card} is repeated: {SEAT_NAMES[holder]} has it, and so does "
                        f"{SEAT_NAMES[seat]}."
                    )
                hands[seat] |= 1 << NUMBERS[card]
    if given.count("-") == 1:
        hands[(start + given.index("-")) % len(SEATS)] = DECK - sum(hands)
    sizes = [hand.bit_count() for hand in hands]
    if len(set(sizes)) > 1 or not sizes[0]:
        counts = ", ".join(f"{name} {size}" for name, size in zip(SEAT_NAMES, sizes, strict=True))
        raise FormatError(f"The hands must be known, and of one size. They have: {counts}.")
    return hands


def write_deal(hands: list[int]) -> str:
    return "N:" + " ".join(
        ".".join("".join(CARDS[n][1] for n in numbers_in(hand & suit)) for suit in SUIT_CARDS)
        for hand in hands
    )
