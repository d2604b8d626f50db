"""Poker Hand Histories, which are TOML: one hand, or as a `.phhs` file, a table for each."""

from __future__ import annotations

import itertools
import math
import re
import tomllib
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from plywise.core.game import CHANCE, Game
from plywise.core.history import Walk
from plywise.core.records import Record, chosen, fault, keep_text, kept_text, replayed
from plywise.games.holdem.game import Holdem
from plywise.games.holdem.rules import MOST_PLAYERS, MUCKED, RAISE, UNKNOWN
from plywise.poker.cards import BOARD_SIZES, CARDS, RIVER, read_cards
from plywise.support.errors import FormatError, IllegalMove, Unsupported
from plywise.support.limits import MAX_MOVES

_ACTION = re.compile(
    r"d dh p(?P<dealt>[1-9][0-9]?) (?P<hole>.+)|d db (?P<board>.+)|p(?P<seat>[1-9][0-9]?) "
    r"(?:(?P<plain>f|cc)|cbr (?P<amount>[0-9]{1,15}(?:\.[0-9]{1,6})?)|sm(?: (?P<shown>.+))?)",
    re.IGNORECASE,
)
_TABLE = re.compile(r"^\[[\w-]+\][ \t]*$", re.MULTILINE)
_LISTS = ("starting_stacks", "blinds_or_straddles", "antes")
_FINE_STACK, _LARGEST = 20_000, 10**15
"""A larger stack is played in the largest chips that the hand allows."""


def _amount(name: str, given: Any) -> Decimal:
    is_number = isinstance(given, int | Decimal) and not isinstance(given, bool)
    if not is_number or not Decimal(given).is_finite() or not 0 <= given < _LARGEST:
        raise FormatError(f"{name} must hold known amounts, 0 or more, not {given!s:.40}.")
    return Decimal(given)


class _Hand:
    def __init__(self, record: Record, fields: dict[str, Any]) -> None:
        self._record, self._fields = record, fields
        for name in ("variant", "min_bet", "actions", *_LISTS):
            if name not in fields:
                raise FormatError(f"the field {name} is missing.")
            if name not in ("variant", "min_bet") and not isinstance(fields[name], list):
                raise FormatError(f"{name} must be a list.")
        if str(fields["variant"]).strip().upper() != "NT":
            raise FormatError(
                f"its variant is {fields['variant']!r:.40}. Only no-limit Texas hold'em, 'NT', is "
                "read."
            )
        self._lists = {name: [_amount(name, each) for each in fields[name]] for name in _LISTS}
        self._players = len(fields["starting_stacks"])
        if not 2 <= self._players <= MOST_PLAYERS:
            raise FormatError(f"starting_stacks must list 2 to {MOST_PLAYERS} players.")
        lines = (" ".join(str(each).partition("#")[0].split()) for each in fields["actions"])
        record.moves = list(filter(None, lines))
        self._actions = list(map(self._parse, record.moves))
        bets = [Decimal(action["amount"]) for action in self._actions if action["amount"]]
        bets.append(_amount("min_bet", fields["min_bet"]))
        amounts = [*bets, *itertools.chain(*self._lists.values())]
        self._scale = 1 if all(each % 1 == 0 for each in amounts) else 100
        if any(each * self._scale % 1 for each in amounts):
            raise FormatError("an amount has more than two decimals.")
        record.warnings += [f"Game {record.number}: amounts are counted in hundredths."] * (
            self._scale > 1
        )
        deepest = max(self._chips("starting_stacks"))
        self._chip = (
            1 if deepest <= _FINE_STACK else math.gcd(*(int(n * self._scale) for n in bets)) or 1
        )
        if deepest // self._chip > MAX_MOVES:  # With luck, only the all-in bets are odd.
            self._chip = 10 ** len(str(deepest // MAX_MOVES))

    def _parse(self, text: str) -> re.Match[str]:
        found = _ACTION.fullmatch(text)
        if not found or int(found["dealt"] or found["seat"] or 1) > self._players:
            raise FormatError(
                f"{text!r:.60} is no action in a hand of hold'em for {self._players}."
            )
        return found

    def _chips(self, name: str) -> tuple[int, ...]:
        return tuple(int(each * self._scale) for each in self._lists[name])

    def _hole_cards(self) -> list[str]:
        hands: dict[int, list[str]] = {}
        for action in self._actions:
            seat = int(action["dealt"] or action["seat"] or 0)
            text = action["hole"] or action["shown"]
            if text and text != "-":
                cards = [UNKNOWN] * 2 if "?" in text else [CARDS[n] for n in read_cards(text)]
                if "?" in text and text.strip("? ") and action["shown"]:
                    self._record.warnings.append(
                        f"Game {self._record.number}: p{seat} shows one card, which is left out."
                    )
                known = hands.get(seat, [UNKNOWN])
                if len(cards) != 2 or (UNKNOWN not in known + cards and set(known) != set(cards)):
                    raise FormatError(f"{action[0]!r:.60} must give p{seat}'s two cards.")
                hands[seat] = cards if UNKNOWN in known else known
        for seat in (n for n in range(1, self._players + 1) if hands and n not in hands):
            raise FormatError(f"p{seat} is dealt no cards.")
        return [card for seat in sorted(hands) for card in hands[seat]]

    def _start(self, position: str) -> Holdem:
        antes = self._chips("antes")[:: -1 if self._players == 2 else 1]
        if self._fields.get("ante_trimming_status") is True and len(antes) > 1:
            antes = tuple(min(ante, sorted(antes)[-2]) for ante in antes)
        return Holdem(
            stack=self._chips("starting_stacks"),
            blinds=self._chips("blinds_or_straddles"),
            players=self._players,
            ante=antes,
            chip=self._chip,
            min_bet=int(self._fields["min_bet"] * self._scale) or None,
            position=position,
        )

    def _moves(self, action: re.Match[str], game: Holdem) -> list[str]:
        if action["board"]:
            return [CARDS[card] for card in read_cards(action["board"])]
        if not action["plain"] and not action["amount"]:
            return []
        if not game.is_over() and game.to_move() != int(action["seat"]) - 1:
            due = "a card is due" if game.to_move() == CHANCE else f"p{game.turn + 1} is to act"
            raise IllegalMove(f"It is out of turn: {due}.")
        return [action["plain"] or f"{RAISE}{int(Decimal(action['amount']) * self._scale)}"]

    def _play(self, hole_cards: list[str]) -> Holdem:
        """Unknown cards are no legal moves, so with any, the deal is the first position."""
        is_known = set(hole_cards) <= set(CARDS)
        walk = Walk(self._start("" if is_known else " ".join(hole_cards)))
        position: Any = walk.game
        place = "the deal"
        try:
            for card in hole_cards * is_known:
                walk.play(walk.find(card))
            for number, action in enumerate(self._actions, 1):
                place = f"action {number}, {action[0]!r:.60}"
                for move in self._moves(action, position):
                    walk.play(walk.find(move))
        except (IllegalMove, FormatError) as error:
            unit = ", with amounts in hundredths" * (self._scale > 1)
            fault(self._record, error, f"Game {self._record.number}, {place}{unit}")
        game: Holdem = walk.finish()
        return game

    def replay(self) -> None:
        record, hole_cards = self._record, self._hole_cards()
        record.game = game = self._play(hole_cards)
        if not game.is_over():
            return
        for action in self._actions:
            seat = int(action["seat"] or 0) - 1
            has_mucked = action[0].lower().endswith(" sm")
            if has_mucked and game.utility(seat) > game.behind[seat] - game.stacks[seat]:
                hole_cards[2 * seat : 2 * seat + 2] = [MUCKED] * 2
                record.game = game = self._play(hole_cards)
        worths = sorted(map(game.strength_of, game.contenders()))
        if len(worths) > 1 and worths[-2] == worths[-1] < 0:
            raise FormatError("nobody shows a whole hand, so the showdown cannot be judged.")
        stacks = [Decimal(own + game.utility(n)) / self._scale for n, own in enumerate(game.stacks)]
        record.result = " ".join(map(str, stacks))
        if self._fields.get("finishing_stacks", stacks) != stacks:
            record.warnings.append(
                f"Game {record.number}: its finishing_stacks differ from those that its play "
                "gives, "
                f"with no rake: {record.result}."
            )


def _hands_in(text: str) -> list[dict[str, Any] | FormatError]:
    try:
        whole = tomllib.loads(text, parse_float=Decimal)
    except (ValueError, RecursionError, ArithmeticError) as error:
        return [FormatError(f"a hand history is TOML, and this is not: {error}.")]
    is_many = bool(whole) and all(isinstance(each, dict) for each in whole.values())
    return list(whole.values()) if is_many else [whole]


def _split(text: str) -> Iterator[tuple[Record, dict[str, Any]]]:
    """If the whole is not TOML, each hand is read by itself, so that one fault loses no other."""
    text = text.strip("\0\x1a").replace("\xa0", " ")
    hands, starts = _hands_in(text), [found.start() for found in _TABLE.finditer(text)]
    parts = [text[start:end] for start, end in itertools.pairwise([0, *starts[1:], len(text)])]
    if isinstance(hands[0], FormatError) and len(starts) > 1:
        hands = [hand for part in parts for hand in _hands_in(part)]
    for number, fields in enumerate(hands, 1):
        if isinstance(fields, FormatError):
            fault(record := Record(number), fields)
            yield record, {}
        else:
            tags = {name: str(each) for name, each in fields.items() if name != "actions"}
            own = _TABLE.sub("", parts[number - 1]) if 0 < len(starts) == len(hands) else text
            is_alone = len(hands) in (1, len(starts))
            yield Record(number, tags, _text=f"{own.strip()}\n" * is_alone), fields


def _replayed(record: Record, fields: dict[str, Any]) -> Record:
    if not replayed(record, lambda own: _Hand(own, fields).replay()).error:
        keep_text(record, "phh")
    return record


def listed(text: str) -> Iterator[Record]:
    return (record for record, _ in _split(text))


def read_all(text: str) -> Iterator[Record]:
    return (_replayed(*each) for each in _split(text))


def read(text: str, number: int = 1) -> Game:
    return chosen(_split(text), number, lambda each: _replayed(*each))


def _actions(game: Holdem) -> Iterator[str]:
    for seat in range(len(game.hole_cards) // 2):
        yield f"d dh p{seat + 1} {''.join(game.hand_of(seat)).replace(MUCKED, UNKNOWN)}"
    last_bets = game.actions[-1].street if game.actions else 0
    for street in range(RIVER + 1):
        if cards := game.board[BOARD_SIZES[max(street - 1, 0)] : BOARD_SIZES[street]]:
            yield f"d db {''.join(cards)}"
        for action in (each for each in game.actions if each.street == street):
            words = {"fold": "f", "check": "cc", "call": "cc"}.get(action.move)
            yield f"p{action.seat + 1} {words or action.move.replace(RAISE, 'cbr ')}"
        if street == last_bets and game.is_over() and len(game.contenders()) > 1:
            for seat in game.contenders():
                hand = "".join(game.hand_of(seat))
                if UNKNOWN not in hand or max(map(game.strength_of, game.contenders())) >= 0:
                    yield f"p{seat + 1} sm" + f" {hand}" * (game.strength_of(seat) >= 0)


def write(game: Game) -> str:
    if not isinstance(game, Holdem):
        raise Unsupported(f"PHH is written only for hold'em, not for {type(game).__name__}.")
    if text := kept_text(game, "phh"):
        return text
    if 0 < len(game.hole_cards) < 2 * game.players or len(game.board) not in BOARD_SIZES:
        raise Unsupported("PHH cannot be written in the middle of a deal.")
    fields: dict[str, Any] = {
        "variant": "'NT'",
        "ante_trimming_status": "false",
        "antes": list(game.antes[:: -1 if game.players == 2 else 1]),
        "blinds_or_straddles": list(game.blinds),
        "min_bet": game.min_bet,
        "starting_stacks": list(game.stacks),
        "actions": "[\n" + "".join(f"  '{action}',\n" for action in _actions(game)) + "]",
    }
    if game.is_over():
        fields["finishing_stacks"] = [own + game.utility(n) for n, own in enumerate(game.stacks)]
    return "".join(f"{name} = {value}\n" for name, value in fields.items())
