"""Writing PGN and PDN. A game that came from a record keeps all that the record said."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

from plywise.core.game import Game
from plywise.core.history import bare_copy, whole_past
from plywise.core.payoffs import outcome
from plywise.core.records import Node, Source, source_of
from plywise.formats.movetext import usual_result
from plywise.support.errors import IllegalMove

_ROSTER = {
    "Event": "?",
    "Site": "?",
    "Date": "????.??.??",
    "Round": "?",
    "White": "?",
    "Black": "?",
}
_RESULTS = {1: "1-0", 0: "1/2-1/2", -1: "0-1"}
_OF_THE_END, _WIDTH = ("Termination", "PlyCount"), 79


def _played(position: Game | None, text: str) -> tuple[str, Game | None]:
    """The move's usual name. Once a line cannot be followed, the rest stays as it was written."""
    with suppress(IllegalMove):
        if position is not None and (move := position.read_move(text)) is not None:
            name, position = position.move_name(move), bare_copy(position)
            position.play(move)
            return name, position
    return text, None


def _words(line: list[Node], position: Game | None, ply: int) -> Iterator[str]:
    is_resumed = True
    for node in line:
        before, suffixes = (position, ply), [each for each in node.glyphs if each[0] != "$"]
        for fen in node.properties.get("FEN", ()):
            yield f'/FEN "{fen}"/'
            position, ply = None, ply + (ply % 2 != fen.upper().startswith("W"))
        if node.move is not None:
            name, position = _played(position, node.move)
            number = f"{ply // 2 + 1}{'...' if ply % 2 else '.'} " * (is_resumed or ply % 2 == 0)
            yield number + name + "".join(suffixes)
            ply += 1
        yield from (each for each in node.glyphs if each[0] == "$")
        yield from (f"; {each}\n" if "}" in each else f"{{{each}}}" for each in node.comments)
        for variation in filter(None, node.variations):
            yield from ("(", *_words(variation, *before), ")")
        is_resumed = bool(node.move is None or node.comments or node.variations)


def _wrapped(words: Iterable[str]) -> Iterator[str]:
    """A comment is never broken, so that it reads back the same."""
    row = ""
    for word in words:
        if row.endswith("\n") or (row and len(row) + len(word) >= _WIDTH):
            yield row.rstrip("\n")
            row = ""
        is_glued = not row or row.endswith("(") or word == ")"
        row += word if is_glued else f" {word}"
    yield row


def write(game: Game, format: str, set_up: Mapping[str, str], first_ply: int) -> str:
    """The tags in `set_up`, and `first_ply`, are those of the start of the game's history."""
    past, payoffs = whole_past(game, "a record"), outcome(game)
    source = source_of(game, format) or Source(format, set_up, [], "*", 0, past.start, first_ply)
    position, added = bare_copy(past.start), []
    for number, move in enumerate(past.moves):
        added += [Node(position.move_name(move))] if number >= source.plies else []
        position.play(move)
    tags = _ROSTER | {"Result": ""} | {**source.tags, "Result": source.result or "*"}
    if added or past.source is None:
        tags = {name: text for name, text in tags.items() if name not in _OF_THE_END}
        tags["Result"] = "*" if payoffs is None else _RESULTS[round(payoffs[0])]
    is_double_forfeit = (format, tags["Result"]) == ("pdn", "0-0")  # In PGN that is castling.
    result = "0-0" if is_double_forfeit else usual_result(tags["Result"]) or "*"
    escaped = {name: re.sub(r'(["\\])', r"\\\1", text) for name, text in tags.items()}
    words = _words([*source.line, *added], source.start, source.first_ply)
    header = (f'[{name} "{text}"]' for name, text in escaped.items())
    return "\n".join([*header, "", *_wrapped([*words, result]), ""])
