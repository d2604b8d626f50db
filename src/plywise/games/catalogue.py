"""The built-in games by name. Each is imported when it is first asked for."""

from __future__ import annotations

import importlib
import inspect
import re

from plywise.core.game import Game
from plywise.support.errors import unknown

CLASSES = {
    "connect-four": "connect_four.ConnectFour",
    "backgammon": "backgammon.game.Backgammon",
    "battleship": "battleship.game.Battleship",
    "bridge": "bridge.game.Bridge",
    "centipede": "centipede.Centipede",
    "checkers": "checkers.game.Checkers",
    "chess": "chess.game.Chess",
    "deterrence": "deterrence.Deterrence",
    "ghost": "ghost.Ghost",
    "go": "go.game.Go",
    "gomoku": "gomoku.Gomoku",
    "guess-who": "guess_who.GuessWho",
    "holdem": "holdem.game.Holdem",
    "kuhn": "small_poker.Kuhn",
    "leduc": "small_poker.Leduc",
    "nim": "nim.Nim",
    "pig": "pig.Pig",
    "reversi": "reversi.Reversi",
    "scrabble": "scrabble.game.Scrabble",
    "snakes-and-ladders": "snakes_and_ladders.SnakesAndLadders",
    "tic-tac-toe": "tic_tac_toe.TicTacToe",
}
_VARIANTS = (("backgammon", "backgammon.doubling.Doubling"),)
"""Classes that an option leads to."""
_OTHER_NAMES = {
    "draughts": "checkers",
    "othello": "reversi",
    "hold'em": "holdem",
    "poker": "holdem",
    "texasholdem": "holdem",
    "kuhnpoker": "kuhn",
    "leducpoker": "leduc",
    "connect4": "connect-four",
    "noughtsandcrosses": "tic-tac-toe",
}


def _bare(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.lower())


def built_in(name: str) -> type[Game]:
    found = ({_bare(own): own for own in CLASSES} | _OTHER_NAMES).get(_bare(name))
    if found is None:
        raise unknown("game", name, CLASSES)
    module, _, class_name = CLASSES[found].rpartition(".")
    cls: type[Game] = getattr(importlib.import_module(f"{__package__}.{module}"), class_name)
    return cls


def built_in_name(cls: type) -> str | None:
    place = f"{cls.__module__}.{cls.__name__}"
    known = (*CLASSES.items(), *_VARIANTS)
    return next((name for name, own in known if f"{__package__}.{own}" == place), None)


def summary_of(cls: type[Game]) -> str:
    """The class's own documentation, up to where it turns to `position`."""
    text = inspect.cleandoc(cls.__doc__ or "").split("`position`")[0]
    return " ".join(text.replace("`", "").split())
