"""The built-in games by name. Each is imported when it is first asked for."""

from __future__ import annotations

import importlib
import re

from plywise.core.errors import unknown
from plywise.core.game import Game

CLASSES = {
    "connect-four": "connect_four.ConnectFour",
    "ghost": "ghost.Ghost",
    "gomoku": "gomoku.Gomoku",
    "nim": "nim.Nim",
    "pig": "pig.Pig",
    "reversi": "reversi.Reversi",
    "snakes-and-ladders": "snakes_and_ladders.SnakesAndLadders",
    "tic-tac-toe": "tic_tac_toe.TicTacToe",
}
_OTHER_NAMES = {
    "othello": "reversi",
    "connect4": "connect-four",
    "noughtsandcrosses": "tic-tac-toe",
}


def _bare(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.lower())


def built_in(name: str) -> type[Game]:
    found = ({_bare(own): own for own in CLASSES} | _OTHER_NAMES).get(_bare(name))
    if found is None:
        raise unknown("game", name, CLASSES)
    module, _, class_name = CLASSES[found].partition(".")
    cls: type[Game] = getattr(importlib.import_module(f"{__package__}.{module}"), class_name)
    return cls


def built_in_name(cls: type) -> str | None:
    place = f"{cls.__module__}.{cls.__name__}"
    return next((name for name, own in CLASSES.items() if f"{__package__}.{own}" == place), None)
