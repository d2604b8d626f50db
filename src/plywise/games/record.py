"""One game of another program's file, with what is wrong with it."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from plywise.core.errors import FormatError, PlywiseError, RecordWarning
from plywise.core.game import Game
from plywise.core.options import whole_number

T = TypeVar("T")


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
