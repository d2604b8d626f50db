"""Matching a stored book, checkpoint or solution to the game that it is opened for."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from plywise.compiler.rules import Rules
from plywise.core.game import Game
from plywise.core.identity import described, has_rules_of, read_options, starts_matching
from plywise.core.making import options_of
from plywise.engines.solve import books
from plywise.engines.solve.graphs import solution
from plywise.engines.solve.proofs.prover import Prover
from plywise.support import storage
from plywise.support.errors import FormatError
from plywise.support.storage import FilePath, Stored

VERSIONS = {
    books.BOOK: books.VERSION,
    books.CHECKPOINT: books.VERSION,
    solution.SOLUTION: solution.VERSION,
}


@dataclass(frozen=True)
class Opened:
    path: FilePath
    stored: Stored
    start: Game
    """The position that its lines start from."""


def stamp_of(path: FilePath) -> tuple[str, int, int]:
    """Changes when the file does."""
    try:
        status = Path(path).expanduser().stat()
    except OSError as error:
        raise FormatError(f"Cannot read {path}: {error.strerror}.") from None
    return os.path.abspath(path), status.st_mtime_ns, status.st_size


def open_for(path: FilePath, game: Game, rules: Rules, *kinds: str) -> Opened:
    stored = storage.read(path, {kind: VERSIONS[kind] for kind in kinds})
    for start in starts_matching(stored.game, game):
        is_checked_whole = stored.kind == solution.SOLUTION
        if rules.are_those_of(start) and (is_checked_whole or has_rules_of(stored.game, start)):
            return Opened(path, stored, start)
    raise other_rules(path, stored, game)


def other_rules(path: FilePath, stored: Stored, game: Game) -> FormatError:
    theirs = described(stored.game["name"], read_options(stored.game["options"]))
    ours = described(type(game).__name__, options_of(game))
    why = (
        f"not for {ours}" if theirs != ours else "whose rules or first position have changed since"
    )
    return FormatError(
        f"{path} is a {stored.kind} for other rules: it was made for {theirs}, {why}."
    )


def replay(opened: Opened, prover: Prover) -> tuple[books.Book, Any]:
    """A book or a checkpoint, with its positions' keys."""
    book = books.Book.read(opened.stored, opened.path)
    prover.enter(opened.start)
    keys = book.keys(prover)
    if keys is None:
        raise other_rules(opened.path, opened.stored, opened.start)
    return book, keys
