"""Portable Bridge Notation: the deal, the contract and the play of each board."""

from __future__ import annotations

import functools
import itertools
import re
from collections.abc import Iterator
from typing import Any

from plywise.core.errors import FormatError, IllegalMove, Unsupported
from plywise.core.game import Game
from plywise.core.history import Walk, bare_copy, whole_past
from plywise.games.bridge import cards
from plywise.games.bridge.cards import SEATS
from plywise.games.bridge.game import Bridge
from plywise.games.record import Record, chosen, fault, replayed, tag

_TOKEN = re.compile(
    r"""
    \{[^}]*+\}|(?P<unclosed>\{[^}]*+)|;[^\n]*|^%[^\n]*|=[0-9]+=|\$[0-9]+|\^[A-Z]
    |\[\s*+(?P<tag>\w++)\s*+(?:"(?P<text>(?:\\.|[^"\n]){0,4000}+)"|(?P<bare>[^]"\n]{0,200}+))\s*\]
    |(?P<gap>\n[ \t]*(?=\n))|(?P<word>[^\s{;!?$^=\[\0\x1a]+)
    """,
    re.VERBOSE | re.MULTILINE,
)
_SAME_AS_BEFORE, _NOT_PLAYED, _END = "#", ("-", "+"), "*"
_AFTER_A_DEAL = ("declarer", "contract", "result", "auction", "play", "note")
"""A blank line ends a board, unless one of these follows that the board still lacks."""


def _split(text: str) -> Iterator[Record]:
    """A record's `moves` are its play as written: four to a trick, in the order of the seats."""
    record, section, before = Record(1), "", dict[str, str]()
    is_after_gap = False
    for found in _TOKEN.finditer(text):
        if name := found["tag"]:
            is_again = name in record.tags and name.lower() in ("event", "deal")
            is_more = name.lower() in _AFTER_A_DEAL and not tag(record, name)
            if (is_again or (is_after_gap and not is_more)) and tag(record, "Deal"):
                yield record
                record, before = Record(record.number + 1), before | record.tags
            section, is_after_gap = name, False
            value = re.sub(r"\\(.)", r"\1", found["text"] or (found["bare"] or "").strip())
            record.tags[name] = before.get(name, "") if value == _SAME_AS_BEFORE else value
        elif found["gap"]:
            is_after_gap = True
        elif found["unclosed"]:
            fault(record, "a comment is never closed.")
        elif found["word"] == _END:
            section = ""
        elif found["word"] and section.lower() == "play":
            record.moves.append(found["word"])
    if tag(record, "Deal") or record.error:
        yield record


def _is_own(record: Record, contract: str, declarer: str) -> bool:
    """The play that is written is of the board's own contract only."""
    given = cards.read_contract(contract), cards.read_seat(declarer)
    try:
        own = cards.read_contract(tag(record, "Contract"))
        return given == (own, cards.read_seat(tag(record, "Declarer").lstrip("^")))
    except FormatError:
        return False


def _replay(record: Record, contract: str = "", declarer: str = "") -> None:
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
    try:
        for ply in itertools.count():
            place = ply - ply % 4 + (position.seat_on_play() - cards.read_seat(first or "N")) % 4
            if place >= len(words) or words[place] in _NOT_PLAYED:
                return
            walk.play(walk.find(words[place]))
    except IllegalMove as error:
        fault(record, error, f"Game {record.number}, trick {len(walk.played) // 4 + 1}")
    finally:
        record.game = walk.finish()


def read_all(text: str) -> Iterator[Record]:
    return (replayed(record, _replay) for record in _split(text))


def read(text: str, number: int = 1, contract: str = "", declarer: str = "") -> Game:
    replay = functools.partial(_replay, contract=str(contract), declarer=str(declarer))
    return chosen(_split(text), number, lambda record: replayed(record, replay))


def write(game: Game) -> str:
    if not isinstance(game, Bridge):
        raise Unsupported(f"PBN is written only for bridge, not for {type(game).__name__}.")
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
    lines = [f'[{name} "{text}"]' for name, text in tags.items()]
    return "\n".join(["% PBN 2.1", *lines, *map(" ".join, rows), *[_END] * (not is_over), ""])
