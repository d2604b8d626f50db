"""What PGN and PDN share: tags, then numbered moves among comments and variations."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from plywise.core.game import Game
from plywise.core.records import MAX_NESTING, Node, Record, chosen, fault, replayed

_RESULT = r"""1[ ]?[-\u2013:][ ]?0|0[ ]?[-\u2013:][ ]?1|2-0|0-2|1-1|\*
    |(?:1/2|\u00bd|0[.,]5)[ ]?[-\u2013:][ ]?(?:1/2|\u00bd|0[.,]5)|\.5-\.5|1/2|\u00bd"""
_TOKEN = re.compile(
    rf"""
    (?P<comment>\{{(?:(?!\n\[\w+[ ]+")[^}}])*+\}}|;[^\n]*)
    |(?P<skipped>^%[^\n]*|e\.p\.|(?<=[!?])\*)
    |/\s*+FEN\s*+"(?P<setup>[^"\n]{{0,400}}+)"\s*+/
    |(?P<glyph>\$[0-9]+|[!?]+|\([!?]+\)|[\u00b1\u2213\u221e\u2a71\u2a72]|N(?=[\s)])
        |[-+=/]{{1,3}}(?<!--)(?![^\s)]))
    |\[\s*+(?P<tag>[A-Za-z][\w-]*+)\s*+(?:
        "(?P<text>(?:\\.|[^"\\\n]){{0,4000}}+|(?:(?!"\s*\])[^\n]){{0,4000}}+)"\s*
        |(?P<bare>[^]"\n]{{0,4000}}+))\]
    |(?P<open>\()|(?P<close>\))
    |(?P<result>{_RESULT})(?![\w-])
    |(?P<number>[0-9]{{1,6}}[ ]?[.\u2026]+)
    |(?P<move>[0-9]{{1,2}}(?:(?:[ ][-x][ ]|[-x][ ](?=[0-9](?![0-9.])))[0-9]{{1,2}})+
        |(?:(?!e\.p\.|/FEN)[^\s{{}}()\[\];$.,!?\0\x1a\ufeff\u2026\u00b1\u2213\u221e\u2a71\u2a72])++
        (?:\([QRBN]\))?)
    |(?P<stray>\{{(?:(?!\n\[\w+[ ]+")[^}}])*+|[}}\[])
    """,
    re.VERBOSE | re.MULTILINE,
)
_NAGS = {"=": 10, "\u221e": 13, "+=": 14, "=+": 15, "+-": 18, "-+": 19}
_NAGS |= {"+/=": 14, "=/+": 15, "+/-": 16, "\u00b1": 16, "-/+": 17, "\u2213": 17}
_NAGS |= {"\u2a72": 14, "\u2a71": 15, "N": 146}
"""PGN's number for each sign of who stands better, and for a novelty."""
_SIGN_AFTER_A_MOVE = re.compile(r"(\+/?[-=]|[-=]/?\+|=)$")
_BEFORE_TAGS = re.compile(r"\s*\[")


def place_of(record: Record, ply: int, first_ply: int) -> str:
    number, is_reply = divmod(first_ply + ply, 2)
    dots = "..." if is_reply else "."
    return f"Game {record.number}, move {number + 1}{dots} {record.moves[ply][:30]}"


def usual_result(text: str) -> str | None:
    """As the standards spell it, if it is a result."""
    if not re.fullmatch(_RESULT, text := text.strip(), re.VERBOSE):
        return None
    is_draw = re.search("[/5\u00bd]", text)
    return "1/2-1/2" if is_draw else re.sub("[\u2013:]", "-", text.replace(" ", ""))


def _follows_a_gap(found: re.Match[str]) -> bool:
    return found.string.endswith("\n\n", 0, found.start())


def _node_of(move: str) -> Node:
    sign = _SIGN_AFTER_A_MOVE.search(move, max(len(move) - 3, 1))
    return Node(move[: sign.start()], glyphs=[f"${_NAGS[sign[0]]}"]) if sign else Node(move)


class _Splitter:
    """Each method takes one kind of token."""

    def __init__(self) -> None:
        self.finished: list[Record] = []
        self._line, self._counted_to = 1, 0
        self._begin(1)

    def _begin(self, number: int) -> None:
        self.record, self._number, self._has_ended = Record(number), 0, False
        self._open = [self.record.line]
        """The main line, and each variation that has yet to close."""

    @property
    def _depth(self) -> int:
        return len(self._open) - 1

    @property
    def _node(self) -> Node:
        line = self._open[-1]
        line += [] if line else [Node()]
        return line[-1]

    def finish(self) -> None:
        record, tagged = self.record, self.record.tags.get("Result", "*")
        tagged = usual_result(tagged) or tagged
        if self._depth:
            fault(record, "a variation is never closed.")
        if record.result == "*":
            record.result = tagged
        elif tagged[:2] not in ("*", "", record.result[:2]):
            self._warn(f"its tag says {tagged}, but its moves end with {record.result}.")
        if record.tags or record.moves or self._has_ended or record.error or self._is_set_up:
            self.finished.append(record)
            self._begin(record.number + 1)

    @property
    def _is_set_up(self) -> bool:
        return any(node.properties for node in self.record.line[-1:])

    def _warn(self, text: str) -> None:
        if (text := f"Game {self.record.number}: {text}") not in self.record.warnings[-1:]:
            self.record.warnings.append(text)

    def tag(self, found: re.Match[str]) -> None:
        has_begun = bool(self.record.moves or self._number or self._is_set_up)
        if found["text"] is None and has_begun and not self._has_ended:
            fault(self.record, f"{found[0][:30]} is neither a tag nor a move.")
            return
        is_first_again = found["tag"] == next(iter(self.record.tags), None)
        is_doubled = len(self.record.tags) == 1 and not _follows_a_gap(found)
        if has_begun or self._has_ended or (is_first_again and not is_doubled):
            self.finish()
        self.record.tags[found["tag"]] = re.sub(
            r'\\(["\\])', r"\1", found["text"] or found["bare"] or ""
        )

    def comment(self, found: re.Match[str]) -> None:
        if (
            self._has_ended
            and _follows_a_gap(found)
            and _BEFORE_TAGS.match(found.string, found.end())
        ):
            self.finish()
        text = found[0][1:-1] if found[0][0] == "{" else found[0][1:]
        if text := text.strip():
            self._node.comments.append(text)

    def glyph(self, found: re.Match[str]) -> None:
        if found[0] in _NAGS or found[0][0] in "$!?(":
            self._node.glyphs.append(f"${_NAGS[found[0]]}" if found[0] in _NAGS else found[0])

    def setup(self, found: re.Match[str]) -> None:
        if self._has_ended and not self._depth:
            self.finish()
        self._open[-1].append(Node(properties={"FEN": [found["setup"]]}))

    def number(self, found: re.Match[str]) -> None:
        number = int(found[0].rstrip(" .\u2026"))
        if self._depth:
            return
        is_first_again = found[0] == "1." and len(self.record.moves) > 1 and not self._is_set_up
        if number == 1 and (self._has_ended or is_first_again):
            self.finish()
        elif (
            self._number and number > self._number + 1 and not (self._has_ended or self._is_set_up)
        ):
            self._warn(f"move {number} follows move {self._number}.")
        self._number = number

    def move(self, found: re.Match[str]) -> None:
        if self._depth:
            self._open[-1] += [] if found[0].isdecimal() else [_node_of(found[0])]
        elif self.record.error:
            return
        elif self._has_ended:
            self._warn("what follows the result is left out.")
        elif found[0] == str(self._number + 1):  # A move number with no dot.
            self._number += 1
        else:
            self.record.moves.append(found[0])
            self.record.line.append(_node_of(found[0]))

    def result(self, found: re.Match[str]) -> None:
        if not self._depth and not self._has_ended:
            self.record.result, self._has_ended = usual_result(found[0]) or "*", True

    def open(self, _: re.Match[str]) -> None:
        if self._depth < MAX_NESTING:
            self._node.variations.append(line := list[Node]())
        else:
            fault(self.record, f"variations nest more than {MAX_NESTING} deep.")
            line = []
        self._open.append(line)

    def close(self, found: re.Match[str]) -> None:
        if self._depth:
            self._open.pop()
        else:
            self.stray(found)

    def stray(self, found: re.Match[str]) -> None:
        if self._has_ended and found[0] == "[":
            self.finish()
        if not self.record.error:
            self._line += found.string.count("\n", self._counted_to, found.start())
            self._counted_to = found.start()
            fault(self.record, f"a {found[0][0]!r} on line {self._line} has no partner.")


def listed(text: str) -> Iterator[Record]:
    splitter = _Splitter()
    for found in _TOKEN.finditer(text):
        if (kind := "tag" if found["tag"] else str(found.lastgroup)) != "skipped":
            getattr(splitter, kind)(found)
        while splitter.finished:
            yield splitter.finished.pop()
    splitter.finish()
    yield from splitter.finished


def read_all(text: str, replay: Callable[[Record], None]) -> Iterator[Record]:
    return (replayed(record, replay) for record in listed(text))


def read_one(text: str, replay: Callable[[Record], None], number: int) -> Game:
    return chosen(listed(text), number, lambda record: replayed(record, replay))
