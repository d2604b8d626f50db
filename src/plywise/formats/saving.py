"""A game with its history as JSON, and back. docs/games.md gives the format."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from typing import Any

from plywise.core import contract
from plywise.core.game import Game
from plywise.core.history import advance, past_of, recorded_past
from plywise.core.identity import fingerprint, read_options, remade, saved_options, spelt_moves
from plywise.core.making import make
from plywise.core.records import Record
from plywise.formats.notations import format_of_file, format_of_text, notation, record_text
from plywise.games.catalogue import built_in, built_in_name
from plywise.support.errors import FormatError, IllegalMove
from plywise.support.options import check_names, option_names
from plywise.support.text import plain_lines, read_bytes

FORMAT, VERSION = "plywise-game", 1


def dumps(game: Game, format: str = "json") -> str:
    """The game's name, options and moves as JSON, or in the game's own format, such as `"sgf"`."""
    contract.require_game(game)
    if format != "json":
        return str(notation(str(format)).write(game))
    past, cls = recorded_past(game, "dumps()"), type(game)
    record = {"format": FORMAT, "version": VERSION, "game": built_in_name(cls) or cls.__name__}
    return json.dumps(
        record
        | {
            "options": saved_options(game),
            "fingerprint": fingerprint(past.start),
            "moves": spelt_moves(past),
        }
    )


def parse(text: str) -> dict[str, Any]:
    try:
        record = json.loads(text)
    except (ValueError, RecursionError) as error:
        if text.lstrip().startswith("{"):
            raise FormatError(f"This is not a saved game: it is not JSON ({error}).") from None
        raise FormatError(
            "This is not a saved game: it is not JSON, and it does not begin as PGN, PDN, SGF, "
            "PBN, PHH, MAT, FEN or a Gambit file does. A file is also known by its suffix."
        ) from None
    if not isinstance(record, dict) or record.get("format") != FORMAT:
        raise FormatError(f'This is not a saved game: it lacks "format": "{FORMAT}".')
    if isinstance(record.get("version"), int) and record["version"] != VERSION:
        raise FormatError(
            f"The saved game has version {record.get('version')!r}, and this "
            f"Plywise reads {VERSION}. Upgrade Plywise."
        )
    for name, kind in (
        ("version", int),
        ("game", str),
        ("moves", list),
        ("options", dict | None),
        ("fingerprint", str | None),
    ):
        if not isinstance(record.get(name), kind):
            raise FormatError(f'The saved game\'s "{name}" is missing or of the wrong kind.')
    return record


def loads(text: str | bytes, game: Game | type[Game] | None = None, **changes: Any) -> Game:
    """The saved game. For your own rules, give a position of the game, or its class.

    Another program's record, such as SGF, may be given options in place of its own.
    """
    if not isinstance(text, str | bytes):
        raise FormatError(f"loads() takes the text of a saved game, not {type(text).__name__}.")
    text = record_text(text) if isinstance(text, bytes) else plain_lines(text.lstrip("\ufeff"))
    if (format := format_of_text(text)) != "json":
        return of_game(read_in(format, text, changes), game)
    if changes:
        raise FormatError(
            f"A saved game brings its own options, so {next(iter(changes))} cannot be given."
        )
    return _from_json(parse(text), game)


def of_game(found: Game, game: Game | type[Game] | None) -> Game:
    cls = game if isinstance(game, type) else type(game)
    is_a_variant = built_in_name(cls) and built_in_name(cls) == built_in_name(type(found))
    if game is not None and not isinstance(found, cls) and not is_a_variant:
        raise FormatError(f"This record is of {type(found).__name__}, not of the game given.")
    return found


def _from_json(record: dict[str, Any], game: Game | type[Game] | None) -> Game:
    options, name = read_options(record.get("options")), record["game"]
    if game is None:
        try:
            game = built_in(name)
        except FormatError as error:
            raise FormatError(
                f"{error}\nIf {name} is your own game, give its rules with the saved game."
            ) from None
    if isinstance(game, type) and issubclass(game, Game):
        starts: list[Game | None] = [make(game, options or {})]
    else:
        contract.require_game(game)
        assert isinstance(game, Game)
        starts = [past_of(game).start, remade(type(game), options)]
        if saved_options(game) != record.get("options"):
            starts.reverse()
    stored = record.get("fingerprint")
    for start in starts:
        if start is not None and (stored is None or stored == fingerprint(start)):
            return _replayed(start, record["moves"])
    own = type(next(start for start in starts if start is not None)).__name__
    raise FormatError(
        f"The saved game of {name} does not fit this {own}: the rules, "
        "the options or the first position differ. "
        'To replay its moves all the same, remove its "fingerprint".'
    )


def read_in(format: str, text: str, options: dict[str, Any]) -> Game:
    read = notation(format).read
    if (known := option_names(read)) is not None:
        check_names(options, known[1:])
    game: Game = read(text, **options)
    return game


def _replayed(start: Game, moves: list[Any]) -> Game:
    try:
        return advance(start, moves)
    except IllegalMove as error:
        raise FormatError(f"The saved game cannot be replayed. {error}") from None


def read_records(path: str | os.PathLike[str]) -> Iterator[Record]:
    """Every game of a PGN, PDN, SGF, PBN, PHH or MAT file, or EPD position, with any `error`."""
    text, form = record_text(read_bytes(path)), format_of_file(os.fspath(path))
    module = notation(form) if form != "json" or (form := format_of_text(text)) != "json" else None
    if not hasattr(module, "read_all"):
        raise FormatError(f"{path} is not a PGN, PDN, SGF, PBN, PHH, MAT or EPD file.")
    records: Iterator[Record] = module.read_all(text)  # type: ignore[union-attr]
    return records
