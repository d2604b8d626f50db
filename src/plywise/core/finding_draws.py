"""Which games draw, told from their code as the first one is made."""

from __future__ import annotations

import sys
import types
import weakref
from typing import Any

from plywise.core import draws
from plywise.core.drawing import attribute_reads, wants_setup
from plywise.core.game import Game
from plywise.core.reach import Reach, cells_of, codes_in, names_in

_DRAWING = {name: getattr(draws, name) for name in ("roll", "pick", "Deck")}
_known = weakref.WeakKeyDictionary[type, bool]()


def _names_a_draw(function: types.FunctionType) -> bool:
    """As `pw.roll`. A game's own `self.roll` is none."""
    names = names_in(function.__code__)
    if not names & _DRAWING.keys():
        return False
    outer, package = function.__globals__ | cells_of(function), sys.modules["plywise"]
    return "plywise" in names - outer.keys() or any(
        name in _DRAWING and outer.get(owner) is package
        for code in codes_in(function.__code__)
        for owner, name in attribute_reads(code)
    )


def _draws(cls: type[Game]) -> bool:
    reach = Reach(cls)
    is_named = any(map(_names_a_draw, filter(reach.is_own, reach.functions)))
    return is_named or any(map(reach.holds, _DRAWING.values())) or wants_setup(cls, Game)


def _holds_a_deck(option: Any) -> bool:
    inner = option.values() if type(option) is dict else option
    return isinstance(option, draws.Deck) or (
        type(option) in (list, tuple, dict) and draws.Deck in map(type, inner)
    )


def class_for(cls: type[Game], *options: Any) -> type[Game]:
    """The class that a new game is to be of."""
    if (is_drawing := _known.get(cls)) is None:
        is_drawing = _known[cls] = _draws(cls)
    made: type[Game] = cls._drawing if is_drawing or any(map(_holds_a_deck, options)) else cls
    return made
