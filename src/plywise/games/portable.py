"""What PGN and PDN share: tags, then numbered moves among comments and variations."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from plywise.core.errors import FormatError, PlywiseError
from plywise.core.game import Game
from plywise.core.history import bare_copy, whole_past
from plywise.core.options import whole_number
from plywise.core.payoffs import outcome

T = TypeVar("T")
_TOKEN = re.compile(
    r"""
    (?P<skipped>\{(?:(?!\n\[\w+[ ]+")[^}])*+\}|;[^\n]*|^%[^\n]*|\$[0-9]+|e\.p\.
        |[-+=/]{1,3}(?<!--)(?=\s))
    |\[\s*(?P<tag>\w+)\s*(?:"(?P<text>(?:(?!"\s*\])[^\n])*+)"\s*|(?P<bare>[^]"\n]*+))\]
    |(?P<open>\()|(?P<close>\))
    |(?P<result>1[-\u2013]0|0[-\u2013]1|1/2(?:[-\u2013]1/2)?|\u00bd(?:[-\u2013]\u00bd)?
        |2-0|0-2|1-1|\*)(?![\w-])
    |(?P<number>[0-9]{1,6}[ ]?[.\u2026]+)
    |(?P<move>[0-9]{1,2}(?:[ ][-x][ ][0-9]{1,2})+
        |(?:(?!e\.p\.)[^\s{}()\[\];$.,!?\0\x1a\ufeff\u2026\u00b1\u2213\u221e])++(?:\([QRBN]\))?)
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


def place_of(record: Record, ply: int, first_ply: int) -> str:
    number, is_reply = divmod(first_ply + ply, 2)
    dots = "..." if is_reply else "."
    return f"Game {record.number}, move {number + 1}{dots} {record.moves[ply][:30]}"


def fault(record: Record, complaint: object, place: str = "") -> None:
    """Only a record's first is kept."""
    record.error = record.error or f"{place or f'Game {record.number}'}: {complaint}"


class _Splitter:
    """Each method takes one kind of token."""

    def __init__(self) -> None:
        self.finished: list[Record] = []
        self._begin(1)

    def _begin(self, number: int) -> None:
        self.record, self._depth, self._number, self._has_ended = Record(number), 0, 0, False

    def finish(self) -> None:
        record, tagged = self.record, self.record.tags.get("Result", "*")
        if self._depth:
            fault(record, "a variation is never closed.")
        if record.result == "*":
            record.result = tagged
        elif tagged[:2] not in ("*", "", record.result[:2]):
            self._warn(f"its tag says {tagged}, but its moves end with {record.result}.")
        if record.tags or record.moves or self._has_ended or record.error:
            self.finished.append(record)
            self._begin(record.number + 1)

    def _warn(self, text: str) -> None:
        if (text := f"Game {self.record.number}: {text}") not in self.record.warnings[-1:]:
            self.record.warnings.append(text)

    def tag(self, found: re.Match[str]) -> None:
        if self.record.moves or self._has_ended or self._number or found["tag"] in self.record.tags:
            self.finish()
        self.record.tags[found["tag"]] = re.sub(
            r'\\(["\\])', r"\1", found["text"] or found["bare"] or ""
        )

    def number(self, found: re.Match[str]) -> None:
        number = int(found[0].rstrip(" .\u2026"))
        if self._depth:
            return
        if number == 1 and (self._has_ended or (found[0] == "1." and len(self.record.moves) > 1)):
            self.finish()
        elif self._number and number > self._number + 1 and not self._has_ended:
            self._warn(f"move {number} follows move {self._number}.")
        self._number = number

    def move(self, found: re.Match[str]) -> None:
        if self._depth or self.record.error:
            return
        if self._has_ended:
            self._warn("what follows the result is left out.")
        elif found[0] == str(self._number + 1):  # A move number with no dot.
            self._number += 1
        else:
            self.record.moves.append(found[0])

    def result(self, found: re.Match[str]) -> None:
        if not self._depth and not self._has_ended:
            is_draw = found[0].startswith(("1/2", "\u00bd"))
            self.record.result, self._has_ended = (
                "1/2-1/2" if is_draw else found[0].replace("\u2013", "-"),
                True,
            )

    def open(self, _: re.Match[str]) -> None:
        self._depth += 1

    def close(self, found: re.Match[str]) -> None:
        if self._depth:
            self._depth -= 1
        else:
            self.stray(found)

    def stray(self, found: re.Match[str]) -> None:
        if self._has_ended and found[0] == "[":
            self.finish()
        if not self.record.error:
            line = found.string.count("\n", 0, found.start()) + 1
            fault(self.record, f"a {found[0]!r} on line {line} has no partner.")


def _split(text: str) -> Iterator[Record]:
    splitter = _Splitter()
    for found in _TOKEN.finditer(text):
        if (kind := "tag" if found["tag"] else str(found.lastgroup)) != "skipped":
            getattr(splitter, kind)(found)
        while splitter.finished:
            yield splitter.finished.pop()
    splitter.finish()
    yield from splitter.finished


def replayed(record: Record, replay: Callable[[Record], None]) -> Record:
    try:
        replay(record)
    except PlywiseError as error:
        fault(record, error)
    return record


def read_all(text: str, replay: Callable[[Record], None]) -> Iterator[Record]:
    return (replayed(record, replay) for record in _split(text))


def chosen(games: Iterable[T], number: int, replay: Callable[[T], Record]) -> Game:
    """Only the game with this number is replayed."""
    wanted, count = whole_number("number", number, 1), 0
    for count, each in enumerate(games, 1):
        if count == wanted:
            if (record := replay(each)).error:
                raise FormatError(record.error)
            game: Game = record.game
            return game
    raise FormatError(f"There is no game {wanted}: the text has {count}.")


def read_one(text: str, replay: Callable[[Record], None], number: int) -> Game:
    return chosen(_split(text), number, lambda record: replayed(record, replay))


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
