"""What PGN and PDN share: tags, then numbered moves among comments and variations."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from plywise.core.errors import FormatError, PlywiseError
from plywise.core.game import Game
from plywise.core.history import bare_copy, whole_past
from plywise.core.options import whole_number
from plywise.core.payoffs import outcome

_TOKEN = re.compile(
    r"""
    (?P<skipped>\{(?:(?!\n\[Event\s)[^}])*+\}|;[^\n]*|^%[^\n]*|\$[0-9]+|e\.p\.|[0-9]*\.+|[!?\u2026]+|[-+=/]{1,3}(?<!--)(?=\s))
    |\[\s*(?P<tag>\w+)\s*"(?P<text>(?:(?!"\s*\])[^\n])*+)"\s*\]
    |(?P<open>\()|(?P<close>\))
    |(?P<result>1-0|0-1|1/2-1/2|\u00bd-\u00bd|2-0|0-2|1-1|\*)(?![\w-])
    |(?P<move>[^\s{}()\[\];$.,!?\0\x1a\ufeff]+?)(?=e\.p\.|[\s{}()\[\];$.,!?\0\x1a]|\Z)
    |(?P<stray>[{}\[])
    """,
    re.VERBOSE | re.MULTILINE,
)


@dataclass
class Record:
    """One game of a file."""

    number: int
    tags: dict[str, str] = field(default_factory=dict)
    moves: list[str] = field(default_factory=list)
    """The main line, as it is written."""
    result: str = "*"
    game: Any = None
    """As far as it replays. `None` if its first position is faulty."""
    error: str | None = None
    warnings: list[str] = field(default_factory=list)
    """What was written wrongly, but could be read in only one way."""

    def place(self, ply: int, first_ply: int) -> str:
        number, is_reply = divmod(first_ply + ply, 2)
        dots = "..." if is_reply else "."
        return f"Game {self.number}, move {number + 1}{dots} {self.moves[ply][:30]}"

    def blame(self, complaint: object, place: str = "") -> None:
        self.error = self.error or f"{place or f'Game {self.number}'}: {complaint}"


def _split(text: str) -> Iterator[Record]:
    record, depth, has_ended = Record(1), 0, False
    for found in _TOKEN.finditer(text):
        kind = "tag" if found["tag"] else found.lastgroup
        is_new = (kind == "tag" and (record.moves or found["tag"] in record.tags)) or (
            has_ended and kind in ("tag", "move")
        )
        if is_new:
            yield _closed(record, depth)
            record, depth, has_ended = Record(record.number + 1), 0, False
        if kind == "tag":
            record.tags[found["tag"]] = re.sub(r'\\(["\\])', r"\1", found["text"])
        elif kind == "stray" or (kind == "close" and not depth):
            record.blame(
                f"a {found[0]!r} on line {text.count(chr(10), 0, found.start()) + 1} has no "
                "partner."
                if not record.error
                else ""
            )
        elif kind in ("open", "close"):
            depth += 1 if kind == "open" else -1
        elif kind == "move" and not depth and not found[0].isdecimal() and not record.error:
            record.moves.append(found[0])
        elif kind == "result" and not depth:
            record.result, has_ended = found[0], True
    if record.tags or record.moves or has_ended or record.error:
        yield _closed(record, depth)


def _closed(record: Record, depth: int) -> Record:
    if depth:
        record.blame("a variation is never closed.")
    record.result = record.tags.get("Result", "*") if record.result == "*" else record.result
    return record


def replayed(record: Record, replay: Callable[[Record], None]) -> Record:
    try:
        replay(record)
    except PlywiseError as error:
        record.blame(error)
    return record


def read_all(text: str, replay: Callable[[Record], None]) -> Iterator[Record]:
    return (replayed(record, replay) for record in _split(text))


def read_one(text: str, replay: Callable[[Record], None], number: int) -> Game:
    wanted, count = whole_number("number", number, 1), 0
    for count, record in enumerate(_split(text), 1):
        if count == wanted:
            if replayed(record, replay).error:
                raise FormatError(record.error)
            game: Game = record.game
            return game
    raise FormatError(f"There is no game {wanted}: the text has {count}.")


def tag(record: Record, name: str) -> str:
    return next((text for own, text in record.tags.items() if own.lower() == name.lower()), "")


def write(game: Game, tags: Mapping[str, str], first_ply: int) -> str:
    past, payoffs = whole_past(game, "a record"), outcome(game)
    result = "*" if payoffs is None else {1: "1-0", 0: "1/2-1/2", -1: "0-1"}[round(payoffs[0])]
    position, words = bare_copy(past.start), []
    for ply, move in enumerate(past.moves, first_ply):
        words += [f"{ply // 2 + 1}{'...' if ply % 2 else '.'}"] * (
            ply % 2 == 0 or ply == first_ply
        ) + [position.move_name(move)]
        position.play(move)
    usual = {
        "Event": "?",
        "Site": "?",
        "Date": "????.??.??",
        "Round": "?",
        "White": "?",
        "Black": "?",
        "Result": result,
    }
    lines: Sequence[str] = [f'[{name} "{text}"]' for name, text in {**usual, **tags}.items()]
    return "\n".join(
        [*lines, "", *textwrap.wrap(" ".join([*words, result]), 79, break_on_hyphens=False), ""]
    )
