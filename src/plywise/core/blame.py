"""Turning an exception in a game's code into an error that shows the user's own line."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from plywise.core.contract import Breach, NullMove, make_move
from plywise.core.game import Game
from plywise.core.naming import plain_name
from plywise.core.values import clone
from plywise.support.errors import PlywiseError, RulesError
from plywise.support.tracebacks import user_traceback

_MOVES_SHOWN = 200


def line_names(start: Game, moves: Sequence[Any]) -> list[str]:
    """The moves' names, each asked in its own position. Broken rules cannot make this fail."""
    names: list[str] = []
    with suppress(Exception):
        game = clone(start)
        for move in moves:
            names.append(
                "(null)" if move is NullMove.PASS else str(type(game).move_name(game, move))
            )
            if len(names) < len(moves):
                make_move(game, move)
    return names + [plain_name(move) for move in moves[len(names) :]]


def where(start: Game, moves: Sequence[Any]) -> str:
    if not moves:
        return "in the position given"
    names = line_names(start, moves)
    if len(names) > _MOVES_SHOWN:
        half = _MOVES_SHOWN // 2
        names[half:-half] = [f"... ({len(names) - _MOVES_SHOWN} more) ..."]
    return "after the moves: " + " ".join(names)


def blame(error: Exception, start: Game, moves: Sequence[Any]) -> PlywiseError:
    """The error to raise when `error` came from the rules, `moves` after `start`."""
    if isinstance(error, PlywiseError) and not isinstance(error, Breach):
        return error
    name = type(start).__name__
    if isinstance(error, Breach):
        return RulesError(f"{name}: {error}\nThis happens {where(start, moves)}", moves)
    return RulesError(
        f"The rules of {name} raised an error {where(start, moves)}\n{user_traceback(error)}", moves
    )


@contextmanager
def blaming(start: Game, moves: Sequence[Any] = ()) -> Iterator[None]:
    """Report exceptions inside as the game's. The caller may go on appending to `moves`."""
    try:
        yield
    except Exception as error:
        blamed = blame(error, start, moves)
        if blamed is error:
            raise
        raise blamed from error
