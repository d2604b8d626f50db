"""Portable Bridge Notation: the deal, the contract and the play of each board."""

from __future__ import annotations

import functools
import itertools
import re
from collections.abc import Iterator
from typing import Any

from plywise.core.game import Game
from plywise.core.history import Walk, bare_copy, whole_past
from plywise.core.records import (
    Record,
    chosen,
    fault,
    keep_text,
    kept_text,
    replayed,
    source_of,
    tag,
)
from plywise.games.bridge import cards
from plywise.games.bridge.cards import SEATS
from plywise.games.bridge.game import Bridge
from plywise.support.errors import FormatError, IllegalMove, Unsupported

_TOKEN = re.compile(
    r"""
    \{[^}]*+\}|(?P<unclosed>\{[^}]*+)|;[^\n]*|^%[^\n]*|=[0-9]+=|\$[0-9]+|\^[A-Z]
    |\[\s*+(?P<tag>\w++)\s*+(?:"(?P<text>(?:\\.|[^"\n]){0,4000}+)"|(?P<bare>[^]"\n]{0,200}+))\s*\]
    |(?P<gap>\n[ \t]*(?=\n))|(?P<word>[^\s{;!?$^=\[\0\x1a]+)
    """,
    re.VERBOSE | re.MULTILINE,
)
_SAME_AS_BEFORE, _FROM_NOW_ON, _NOT_PLAYED, _END = "#", "##", ("-", "+"), "*"
_AFTER_A_DEAL = ("declarer", "contract", "result", "auction", "play", "note")
"""A blank line ends a table, unless one of these follows that the table still lacks."""
_OF_A_TABLE = ("deal", "declarer", "contract", "result", "auction", "play")
_NEVER_INHERITED = re.compile("result|score.*|auction|play|note|.+table", re.IGNORECASE)
_OF_AN_EVENT = ("event", "site", "date", "stage", "round", "scoring", "hometeam", "visitteam")
_OF_THE_BOARD = [
    "Event",
    "Site",
    "Date",
    "Board",
    "West",
    "North",
    "East",
    "South",
    "Dealer",
    "Vulnerable",
    "Scoring",
]
_OUT_OF_ORDER = "a trick is not in the order of the seats, so each card goes to its holder."
_BID = re.compile("([1-7])(NT?|[SHDC])")


def _contract_of(first: str, calls: list[str]) -> dict[str, str]:
    """The tags that an auction implies."""
    bids = [(n, found) for n, call in enumerate(calls) if (found := _BID.fullmatch(call))]
    if not bids:
        return {"Contract": "Pass"}
    end, last = bids[-1]
    opener = next(n for n, bid in bids if (end - n) % 2 == 0 and bid[2][0] == last[2][0])
    doubled = max((call for call in calls[end:] if call in ("X", "XX")), default="")
    declarer = SEATS[(SEATS.index(first) + opener) % len(SEATS)]
    return {"Declarer": declarer, "Contract": last[0] + doubled}


class _Tables:
    """A record's `moves` are its play as written: four to a trick, in the order of the seats."""

    def __init__(self) -> None:
        self.record, self.calls = Record(1), list[str]()
        self._latest: dict[str, str] = {}
        self._standing: set[str] = set()
        """The tags that `##` has given to all later games."""
        self._boards: dict[str, dict[str, str]] = {}
        """The tags of each board's latest table, and under "" those of the latest of all."""

    @property
    def has_one(self) -> bool:
        return any(tag(self.record, name) for name in _OF_A_TABLE) or bool(self.record.error)

    def is_ended_by(self, name: str, is_after_gap: bool) -> bool:
        is_again = name in self.record.tags and name.lower() != "note"
        is_more = name.lower() in _AFTER_A_DEAL and not tag(self.record, name)
        if is_after_gap:
            return self.has_one and not is_more
        return (
            self.has_one and is_again and name.lower() in ("event", "board", "room", *_OF_A_TABLE)
        )

    def add(self, name: str, value: str) -> None:
        if value.startswith(_FROM_NOW_ON):
            self._standing.add(name)
            value = value.removeprefix(_FROM_NOW_ON) or _SAME_AS_BEFORE
        if value == _SAME_AS_BEFORE:
            value = self._latest.get(name, "")
        self.record.tags[name] = self._latest[name] = value

    def _inherit(self, tags: dict[str, str], over_unknown: bool = False) -> None:
        own = {
            n.lower() for n, text in self.record.tags.items() if text.strip("?") or not over_unknown
        }
        self.record.tags |= {name: each for name, each in tags.items() if name.lower() not in own}

    def finish(self, text: str) -> Record:
        """A second table of a board leaves out what has not changed, such as the deal."""
        record, first = self.record, tag(self.record, "Auction").upper()
        if self.calls and first in list(SEATS):
            self._inherit(_contract_of(first, self.calls), over_unknown=True)
        self._inherit({name: self._latest[name] for name in sorted(self._standing)})
        if "event" not in map(str.lower, record.tags):
            latest = self._boards.get("", {})
            self._inherit(
                {name: each for name, each in latest.items() if name.lower() in _OF_AN_EVENT}
            )
        if not tag(record, "Deal"):
            record.tags.pop("Deal", None)
            before = self._boards.get(tag(record, "Board"), {})
            self._inherit({n: v for n, v in before.items() if not _NEVER_INHERITED.fullmatch(n)})
        self._boards[""] = self._boards[tag(record, "Board")] = record.tags
        record._text, self.record, self.calls = text, Record(record.number + 1), []
        return record


def listed(text: str) -> Iterator[Record]:
    tables, section, is_after_gap, start = _Tables(), "", False, 0
    for found in _TOKEN.finditer(text):
        if name := found["tag"]:
            if tables.is_ended_by(name, is_after_gap):
                yield tables.finish(text[start : found.start()])
                start = found.start()
            section, is_after_gap = name.lower(), False
            tables.add(
                name, re.sub(r"\\(.)", r"\1", found["text"] or (found["bare"] or "").strip())
            )
        elif found["gap"]:
            is_after_gap = True
        elif found["unclosed"]:
            fault(tables.record, "a comment is never closed.")
        elif found["word"] == _END:
            section = ""
        elif found["word"] and section == "play":
            tables.record.moves.append(found["word"])
        elif found["word"] and section == "auction":
            tables.calls.append(found["word"].upper().rstrip("*"))
    if tables.has_one:
        yield tables.finish(text[start:])


def _tag_line(name: str, text: str) -> str:
    return '[{} "{}"]'.format(name, re.sub(r'(["\\])', r"\\\1", text))


def _standing_alone(record: Record) -> str:
    """Its text, with the tags that it took from earlier tables."""
    written = {found["tag"].lower() for found in _TOKEN.finditer(record._text) if found["tag"]}

    def spelt_out(found: re.Match[str]) -> str:
        value = (found["text"] or "").strip()
        is_taken = found["tag"] and (value.startswith("#") or (found["tag"], value) == ("Deal", ""))
        return _tag_line(found["tag"], record.tags.get(found["tag"], "")) if is_taken else found[0]

    text = _TOKEN.sub(spelt_out, record._text)
    first = next(found.start() for found in _TOKEN.finditer(text) if found["tag"])
    taken = (
        f"{_tag_line(*each)}\n" for each in record.tags.items() if each[0].lower() not in written
    )
    return f"{text[:first]}{''.join(taken)}{text[first:]}".strip() + "\n"


def _is_own(record: Record, contract: str, declarer: str) -> bool:
    """The play that is written is of the board's own contract only."""
    given = cards.read_contract(contract), cards.read_seat(declarer)
    try:
        own = cards.read_contract(tag(record, "Contract"))
        return given == (own, cards.read_seat(tag(record, "Declarer").lstrip("^")))
    except FormatError:
        return False


def _card_of(seat: int, column: str, trick: list[str], hands: list[int]) -> str:
    """Some files write a trick in the order of play. Then the holder of each card tells."""

    def is_in(hand: int, word: str) -> bool:
        return (card := cards.read_card(word)) is not None and bool(hand >> cards.NUMBERS[card] & 1)

    held = [word for word in trick if is_in(hands[seat], word)]
    if len(held) == 1:
        return held[0]
    is_cut_short = not held and any(word in _NOT_PLAYED for word in trick)
    return _NOT_PLAYED[0] if is_cut_short and is_in(sum(hands), column) else column


def _replay(record: Record, contract: str = "", declarer: str = "") -> None:
    if not tag(record, "Deal"):
        raise FormatError("the board has no deal.")
    contract = contract or tag(record, "Contract")
    declarer = declarer or tag(record, "Declarer").lstrip("^")
    if contract.lower() in ("", "?", "pass") or declarer in ("", "?"):
        raise FormatError("the board has no contract to play. Give contract= and declarer=.")
    record.result, first = tag(record, "Result") or "*", tag(record, "Play").strip("?")
    is_own = _is_own(record, contract, declarer)
    words = record.moves if is_own and first else []
    is_odd = first and is_own and (cards.read_seat(first) - cards.read_seat(declarer)) % 4 != 1
    walk = Walk(Bridge(contract, declarer, first if is_odd else None, tag(record, "Deal")))
    position: Any = walk.game
    hands: list[int] = []
    try:
        for ply in itertools.count():
            hands = hands if ply % 4 else list(position.hands)
            trick, seat = [*words[ply - ply % 4 :][:4], *"----"][:4], position.seat_on_play()
            column = trick[(seat - cards.read_seat(first or "N")) % 4]
            word = _card_of(seat, column, trick, hands)
            if word != column:
                record.warnings = [f"Game {record.number}: {_OUT_OF_ORDER}"]
            if word in _NOT_PLAYED:
                return
            walk.play(walk.find(word))
    except IllegalMove as error:
        fault(record, error, f"Game {record.number}, trick {len(walk.played) // 4 + 1}")
    finally:
        record.game = walk.finish()
        if is_own and not record.error:
            record._text = _standing_alone(record)
            keep_text(record, "pbn")


def read_all(text: str) -> Iterator[Record]:
    return (replayed(record, _replay) for record in listed(text))


def read(text: str, number: int = 1, contract: str = "", declarer: str = "") -> Game:
    replay = functools.partial(_replay, contract=str(contract), declarer=str(declarer))
    return chosen(listed(text), number, lambda record: replayed(record, replay))


def write(game: Game) -> str:
    if not isinstance(game, Bridge):
        raise Unsupported(f"PBN is written only for bridge, not for {type(game).__name__}.")
    if text := kept_text(game, "pbn"):
        return text
    if game.undealt:
        raise Unsupported("PBN cannot be written until the cards are dealt.")
    past = whole_past(game, "a record")
    position, moves = bare_copy(past.start), list(past.moves)
    assert isinstance(position, Bridge)
    while position.undealt:
        position.play(moves.pop(0))
    deal, first, rows = cards.write_deal(position.hands), position.leader, list[list[str]]()
    for move in moves:
        rows += [] if position.trick else [["-"] * 4]
        rows[-1][(position.seat_on_play() - first) % 4] = move
        position.play(move)
    is_over, declarer = not any(game.hands), SEATS[game.declarer]
    tags = {
        **dict.fromkeys(("Event", "Site", "Date", "Board", "West", "North", "East", "South"), "?"),
        "Board": "1",
        "Dealer": declarer,
        "Vulnerable": "None",
        "Deal": deal,
        "Scoring": "?",
        "Declarer": declarer,
        "Contract": str(cards.Contract(game.level, game.trumps, game.doubled)),
        "Result": str(game.utility(game.declarer)) if is_over else "",
        "Play": SEATS[first],
    }
    if source := source_of(game, "pbn"):
        tags |= {name: source.tags[name] for name in _OF_THE_BOARD if name in source.tags}
    lines = [_tag_line(*each) for each in tags.items()]
    return "\n".join(["% PBN 2.1", *lines, *map(" ".join, rows), *[_END] * (not is_over), ""])
