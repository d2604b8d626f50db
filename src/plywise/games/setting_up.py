"""What the built-in games share in reading their options and their `position`."""

from __future__ import annotations

import re
from collections.abc import Iterable

from plywise.core.game import Game
from plywise.core.notation import list_moves, name_of
from plywise.support.errors import FormatError
from plywise.support.limits import MAX_PLAYERS
from plywise.support.options import whole_number

_MOST_DIGITS = 18


def play_named(game: Game, name: str, number: int) -> None:
    legal = [] if game.is_over() else list(game.legal_moves())
    for move in legal:
        if name_of(game, move) == name:
            game.play(move)
            return
    reason = f"the legal moves are {list_moves(game, legal)}" if legal else "the game is over"
    raise FormatError(f"Move {number} of the position is {name!r}, but {reason}.")


def play_all(game: Game, names: Iterable[str]) -> None:
    for number, name in enumerate(names, 1):
        play_named(game, name, number)


def numbers_in(position: object) -> list[int]:
    if not re.fullmatch(r"[0-9\s,;()\[\]]*", str(position)):
        raise FormatError(f"Give whole numbers split by commas or spaces, not {position!r}.")
    numbers = re.findall("[0-9]+", str(position))
    if any(len(number) > _MOST_DIGITS for number in numbers):
        raise FormatError(f"A number in a position can have at most {_MOST_DIGITS} digits.")
    return list(map(int, numbers))


def seat_count(players: object, fewest: int) -> int:
    count = whole_number("players", players, fewest)
    if count > MAX_PLAYERS:
        raise FormatError(f"players can be at most {MAX_PLAYERS}.")
    return count
