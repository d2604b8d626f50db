"""The equilibria that `auto` plays, in hidden games whose trees are small."""

from __future__ import annotations

import threading
from collections import OrderedDict
from contextlib import suppress

from plywise.core.game import Game, hides_state
from plywise.core.history import past_of, position_stamp
from plywise.core.identity import rules_digest
from plywise.engines.equilibria.expanding import start_of, tree_of
from plywise.engines.equilibria.methods import automatic, solved
from plywise.engines.equilibria.playing import TreeGame
from plywise.engines.equilibria.strategy import Strategy
from plywise.engines.equilibria.watch import Watch
from plywise.support.errors import PlywiseError

_MOST_NODES, _MOST_SECONDS, _KEPT = 60_000, 20, 16
"""The size decides, so that a seed repeats a game. The time is a backstop."""
_found: OrderedDict[object, Strategy | None] = OrderedDict()
_finding = threading.Lock()


def _equilibrium(game: Game) -> Strategy | None:
    with suppress(PlywiseError):  # A search will say what is wrong, if anything is.
        start, watch = (
            start_of(game if hides_state(game) else past_of(game).start),
            Watch(_MOST_SECONDS),
        )
        if len(tree := tree_of(start, watch, _MOST_NODES)) <= _MOST_NODES:
            method = automatic(tree, is_iterative=False, target=0)
            return Strategy(start, tree, solved(tree, method, watch)[0])
    return None


def strategy_for(game: Game) -> Strategy | None:
    """An equilibrium that covers this position, if the game is small enough to have one found."""
    first = past_of(game).start
    rules = (
        game.tree.checksum
        if isinstance(game, TreeGame)
        else (rules_digest(first), position_stamp(first))
    )
    with _finding:
        if (key := (type(game), rules)) not in _found:
            _found[key] = _equilibrium(game)
        _found.move_to_end(key)
        strategy = _found[key]
        if len(_found) > _KEPT:
            _found.popitem(last=False)
    with suppress(PlywiseError):
        return strategy if strategy is not None and strategy.covers(game) else None
    return None
