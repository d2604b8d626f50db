"""One game of another program's file, with what is wrong with it."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeVar

from plywise.core.game import Game
from plywise.core.history import past_of
from plywise.support.errors import FormatError, PlywiseError, RecordWarning
from plywise.support.options import whole_number

T = TypeVar("T")
MAX_NESTING = 60


@dataclass
class Node:
    """A move of a record with what is said after it, or only what is said or set up."""

    move: str | None = None
    comments: list[str] = field(default_factory=list)
    glyphs: list[str] = field(default_factory=list)
    """Such as `!?` and `$14`."""
    properties: dict[str, list[str]] = field(default_factory=dict)
    """SGF's, as they are written; or the `FEN` of a set-up in PDN."""
    variations: list[list[Node]] = field(default_factory=list)
    """Lines that could be played in place of this move and the rest."""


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
    line: list[Node] = field(default_factory=list, repr=False)
    """In PGN, PDN and SGF: the main line, with its comments and variations."""
    _text: str = field(default="", repr=False, compare=False)


class Source(NamedTuple):
    """What a game keeps of the record that it was read from, to be written back."""

    format: str
    tags: Mapping[str, str]
    line: list[Node]
    result: str
    plies: int
    """How many moves of the game's history it has. Any more were played since."""
    start: Game
    first_ply: int
    placed: tuple[int, ...] = ()
    """In Go: how many stones each side has put on the board."""
    text: str = ""
    """In PBN, PHH and MAT: the record as it was written."""


def whole_or_cut(record: Record, moves: int) -> tuple[list[Node], str]:
    """The line and the result. With only so many of the record's moves, there is no result."""
    places = [place for place, node in enumerate(record.line) if node.move is not None]
    return (
        (record.line, record.result)
        if moves >= len(places)
        else (record.line[: places[moves]], "*")
    )


def keep(
    record: Record,
    format: str,
    start: Game,
    moves: int,
    first_ply: int = 0,
    placed: tuple[int, ...] = (),
) -> None:
    """Let the record's game, which has so many of its moves, remember it."""
    record.game = game = record.game.after()
    past, (line, result) = past_of(game), whole_or_cut(record, moves)
    source = Source(format, record.tags, line, result, len(past.moves), start, first_ply, placed)
    object.__setattr__(game, "_plywise_history", replace(past, source=source))


def keep_text(record: Record, format: str) -> None:
    past = past_of(game := record.game)
    source = Source(format, record.tags, [], record.result, len(past.moves), past.start, 0)
    source = source._replace(text=record._text)
    object.__setattr__(game, "_plywise_history", replace(past, source=source))


def kept_text(game: Game, format: str) -> str:
    """The record that the game was read from, unless it has been played on."""
    source = source_of(game, format)
    return source.text if source and source.plies == len(past_of(game).moves) else ""


def source_of(game: Game, format: str) -> Source | None:
    source: Source | None = past_of(game).source
    return source if source is not None and source.format == format else None


def fault(record: Record, complaint: object, place: str = "") -> None:
    """Only a record's first is kept."""
    record.error = record.error or f"{place or f'Game {record.number}'}: {complaint}"


def replayed(record: Record, replay: Callable[[Record], None]) -> Record:
    try:
        replay(record)
    except PlywiseError as error:
        fault(record, error)
    return record


def chosen(games: Iterable[T], number: int, replay: Callable[[T], Record]) -> Game:
    """Only the game with this number is replayed."""
    wanted, count = whole_number("number", number, 1), 0
    for count, each in enumerate(games, 1):
        if count == wanted:
            if (record := replay(each)).error:
                raise FormatError(record.error)
            for doubt in record.warnings:
                warnings.warn(doubt, RecordWarning, stacklevel=2)
            game: Game = record.game
            return game
    raise FormatError(f"There is no game {wanted}: the text has {count}.")


def tag(record: Record, name: str) -> str:
    return next((text for own, text in record.tags.items() if own.lower() == name.lower()), "")
