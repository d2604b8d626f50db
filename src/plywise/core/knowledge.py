"""The hooks through which a game tells the solver what it knows."""

from __future__ import annotations

import numbers
from typing import Any

from plywise.core import contract
from plywise.core.game import Game

MOVE_HOOKS = ("sufficient_moves", "forcing_moves")
COMPILED_HOOKS = ("canonical_key", "value_bounds", *MOVE_HOOKS)
ANY_PLIES = -1


def value_bounds(game: Game) -> list[tuple[float, int]]:
    """The low and the high bound, each as a payoff and its plies."""
    answer: Any = type(game).value_bounds(game)
    if isinstance(answer, tuple | list) and len(answer) == 2:
        pairs = [bound if isinstance(bound, tuple) else (bound, ANY_PLIES) for bound in answer]
        if all(len(pair) == 2 and isinstance(pair[1], numbers.Integral) for pair in pairs):
            return [(contract.number(payoff, "value_bounds"), int(n)) for payoff, n in pairs]
    raise contract.Breach(
        f"value_bounds() must give (low, high), each a payoff or (payoff, plies), not {answer!r}.",
        "value-bounds",
    )


def hook_moves(game: Game, hook: str) -> list[Any]:
    moves = contract.listed(getattr(type(game), hook)(game), hook)
    if not moves and hook == "sufficient_moves":
        raise contract.Breach("sufficient_moves() gives no move, but the game is not over.", hook)
    return moves
