"""Making a game from its class and options that came from a user or a file."""

from __future__ import annotations

import inspect
from collections.abc import Mapping
from typing import Any, cast

from plywise.core.drawing import as_written
from plywise.core.game import Game
from plywise.core.values import clone
from plywise.support.errors import FormatError, PlywiseError, RulesError
from plywise.support.options import check_names, option_names
from plywise.support.tracebacks import user_traceback


def make(cls: type[Game], options: Mapping[str, Any]) -> Game:
    cls = cast(type[Game], as_written(cls))
    has_init = cls.__init__ is not object.__init__
    known = option_names(cls.__init__) if has_init else ["self"]
    if known is not None:
        check_names(options, known[1:])
    try:
        inspect.signature(cls.__init__).bind(None, **options)
    except TypeError as error:
        raise FormatError(f"{cls.__name__} is {error}. Give it as an option: name=value.") from None
    try:
        return cls(**options)
    except PlywiseError:
        raise
    except Exception as error:
        given = f" with the options {dict(options)}" if options else ""
        raise RulesError(
            f"{cls.__name__} cannot be made{given}:\n{user_traceback(error)}"
        ) from error


def options_of(game: Game) -> dict[str, Any] | None:
    """What the game was made with, by name, or `None` if that cannot be said."""
    origin = getattr(game, "_plywise_origin", None)
    if origin is None:
        return None
    arguments, options = origin
    names = (option_names(as_written(game).__init__) or [])[1:]
    return (
        dict(zip(names, arguments, strict=False)) | options
        if len(arguments) <= len(names)
        else None
    )


def made_again(game: Game, count: int) -> list[Game]:
    """New games with the options that this one was made with, or none if those are unknown."""
    origin = getattr(game, "_plywise_origin", None)
    if origin is None:
        return []
    return [type(game)(*clone(origin[0]), **clone(origin[1])) for _ in range(count)]
