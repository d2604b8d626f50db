"""What PGN and PDN share: tags, then numbered moves among comments and variations."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence

from plywise.core.game import Game
from plywise.core.history import bare_copy, whole_past
from plywise.core.payoffs import outcome
from plywise.games.record import Record, chosen, fault, replayed

_TOKEN = re.compile(
    r"""
    (?P<skipped>\{(?:(?!\n\[\w+[ ]+")[^}])*+\}|;[^\n]*|^%[^\n]*|\$[0-9]+|e\.p\.|(?<=[!?])\*
        |[-+=/]{1,3}(?<!--)(?=\s))
    |\[\s*+(?P<tag>[A-Za-z]\w*+)\s*+(?:"(?P<text>(?:(?!"\s*\])[^\n]){0,4000}+)"\s*
        |(?P<bare>[^]"\n]{0,4000}+))\]
    |(?P<open>\()|(?P<close>\))
    |(?P<result>1[-\u2013]0|0[-\u2013]1|1/2(?:[-\u2013]1/2)?|\u00bd(?:[-\u2013]\u00bd)?
        |2-0|0-2|1-1|\*)(?![\w-])
    |(?P<number>[0-9]{1,6}[ ]?[.\u2026]+)
    |(?P<move>[0-9]{1,2}(?:(?:[ ][-x][ ]|[-x][ ](?=[0-9](?![0-9.])))[0-9]{1,2})+
        |(?:(?!e\.p\.)[^\s{}()\[\];$.,!?\0\x1a\ufeff\u2026\u00b1\u2213\u221e])++(?:\([QRBN]\))?)
    |(?P<stray>\{(?:(?!\n\[\w+[ ]+")[^}])*+|[}\[])
    """,
    re.VERBOSE | re.MULTILINE,
)


def place_of(record: Record, ply: int, first_ply: int) -> str:
    number, is_reply = divmod(first_ply + ply, 2)
    dots = "..." if is_reply else "."
    return f"Game {record.number}, move {number + 1}{dots} {record.moves[ply][:30]}"


class _Splitter:
    """Each method takes one kind of token."""

    def __init__(self) -> None:
        self.finished: list[Record] = []
        self._line, self._counted_to = 1, 0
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
        has_begun = bool(self.record.moves or self._number)
        if found["text"] is None and has_begun and not self._has_ended:
            fault(self.record, f"{found[0][:30]} is neither a tag nor a move.")
            return
        if has_begun or self._has_ended or found["tag"] == next(iter(self.record.tags), None):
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
            self._line += found.string.count("\n", self._counted_to, found.start())
            self._counted_to = found.start()
            fault(self.record, f"a {found[0][0]!r} on line {self._line} has no partner.")


def _split(text: str) -> Iterator[Record]:
    splitter = _Splitter()
    for found in _TOKEN.finditer(text):
        if (kind := "tag" if found["tag"] else str(found.lastgroup)) != "skipped":
            getattr(splitter, kind)(found)
        while splitter.finished:
            yield splitter.finished.pop()
    splitter.finish()
    yield from splitter.finished


def read_all(text: str, replay: Callable[[Record], None]) -> Iterator[Record]:
    return (replayed(record, replay) for record in _split(text))


def read_one(text: str, replay: Callable[[Record], None], number: int) -> Game:
    return chosen(_split(text), number, lambda record: replayed(record, replay))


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
