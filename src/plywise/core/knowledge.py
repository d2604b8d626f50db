"""The hooks through which a game tells the solver what it knows."""

from __future__ import annotations

import numbers
from typing import Any

from plywise.core import contract
from plywise.core.game import Game

COMPILED_HOOKS = ("canonical_key", "value_bounds", "sufficient_moves", "forcing_moves")
"""Only the solver waits to have these compiled."""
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
