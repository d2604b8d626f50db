"""`load`: a game from its name, a rules file or a saved game."""

from __future__ import annotations

import os
import types
from pathlib import Path
from typing import Any

from plywise.core.errors import FormatError, unknown
from plywise.core.game import Game, defines
from plywise.core.making import make
from plywise.core.modules import load_module, name_and_options, split_file_spec
from plywise.core.text import parse_options, read_text
from plywise.games.catalogue import built_in, format_of_file
from plywise.games.saving import loads, read_in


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
        text, form = read_text(spec), format_of_file(spec)
        return (
            loads(text, **options)
            if form == "json" or _is_saved_game(text)
            else read_in(form, text, options)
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


def _is_saved_game(text: str) -> bool:
    return text.lstrip().startswith('{"')
