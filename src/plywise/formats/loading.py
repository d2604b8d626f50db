"""`load`: a game from its name, a rules file or a saved game."""

from __future__ import annotations

import os
import re
import types
from pathlib import Path
from typing import Any

from plywise.core.game import Game, defines
from plywise.core.history import past_of
from plywise.core.identity import fingerprint
from plywise.core.making import make, options_of
from plywise.formats.notations import format_of_file, format_of_text, record_text
from plywise.formats.saving import loads, of_game, read_in
from plywise.games.catalogue import built_in
from plywise.support.errors import FormatError, unknown
from plywise.support.modules import load_module, name_and_options, split_file_spec
from plywise.support.text import parse_options, read_bytes

_FILE_AND_OPTIONS = re.compile(r"(.+?\.\w+):\s*([\w-]+\s*=.*)", re.DOTALL)


def load(name_or_path: str | os.PathLike[str], /, **options: Any) -> Game:
    """A built-in game, the game in `rules.py[:Class]`, or a saved game.

    Options may also follow a colon: `connect-four:width=8,height=7`.
    """
    if not isinstance(name_or_path, str | os.PathLike):
        raise FormatError(f"load() takes a game's name or a path, not {name_or_path!r}.")
    spec = os.fspath(name_or_path).strip()
    name, _, rest = spec.partition(":")
    if name.lower() == "openspiel":
        from plywise.arena.adapters import from_openspiel

        if options:
            raise FormatError(
                f"OpenSpiel's options go in its name: openspiel:{rest}({next(iter(options))}=...)."
            )
        return from_openspiel(rest)
    has_options = "=" in rest and not any(mark in name for mark in "./\\") and len(name) > 1
    if not has_options and (file := split_file_spec(spec)):
        path, (class_name, rest) = file[0], name_and_options(file[1])
        cls = _game_class(load_module(path), class_name, path)
    elif not has_options and (Path(spec).suffix or any(mark in spec for mark in "/\\")):
        text, form, own = _opened(spec)
        return (
            loads(text, **own | options) if form == "json" else read_in(form, text, own | options)
        )
    else:
        cls = built_in(name)
    return make(cls, parse_options(rest) | options)


def _game_class(module: types.ModuleType, name: str, path: str) -> type[Game]:
    games = {
        each: cls
        for each, cls in vars(module).items()
        if isinstance(cls, type) and issubclass(cls, Game) and cls is not Game
    }
    if name:
        if name not in games:
            raise unknown("game class", name, games)
        return games[name]
    own = {cls for cls in games.values() if cls.__module__ == module.__name__} or set(
        games.values()
    )
    complete = {
        cls for cls in own if all(defines(cls, m) for m in ("legal_moves", "play", "utility"))
    } or own
    if not complete:
        raise FormatError(f"{path} has no class derived from plywise.Game.")
    if len(complete) > 1:
        names = sorted(cls.__name__ for cls in complete)
        raise FormatError(
            f"{path} has several games: {', '.join(names)}. Choose one: {path}:{names[0]}"
        )
    return complete.pop()


def _opened(spec: str) -> tuple[str, str, dict[str, Any]]:
    """The text, the format and the options of `games.pgn:number=3`."""
    found = None if os.path.exists(spec) else _FILE_AND_OPTIONS.fullmatch(spec)
    path, options = found.groups() if found else (spec, "")
    text, form = record_text(read_bytes(path)), format_of_file(path)
    if form == "json" or text.lstrip().startswith('{"'):
        form = format_of_text(text)
    return text, form, parse_options(options)


def load_onto(game: Game, spec: str) -> Game:
    """A record of this game. The game's options are applied to it, or must agree with it."""
    (text, form, own), given = _opened(spec), options_of(game) or {}
    if form != "json":
        if "position" in given:
            raise FormatError("A record has its own first position, so none can be given with it.")
        return of_game(read_in(form, text, given | own), game)
    found = loads(text, game, **own)
    start, saved = past_of(found).start, options_of(found) or {}
    if given and fingerprint(make(type(game), saved | given)) != fingerprint(start):
        differing = [name for name in given if name not in saved or saved[name] != given[name]]
        raise FormatError(f"{spec} was saved with another {' or '.join(differing) or 'start'}.")
    return found
