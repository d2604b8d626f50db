"""The hooks through which a game tells the solver what it knows, and when they can be believed."""

from __future__ import annotations

import numbers
from typing import Any

from plywise.core import contract
from plywise.core.game import Game, defines

MOVE_HOOKS = ("sufficient_moves", "forcing_moves")
COMPILED_HOOKS = ("canonical_key", "value_bounds", *MOVE_HOOKS)
ANY_PLIES = -1
_NOT_RULES = {
    *(*COMPILED_HOOKS, "opening_book", "evaluate", "features", "move_priority", "noisy_moves"),
    *("sparse_features", "must_respond", "null_move", "exchange_gain", "selective_margin"),
    *("move_name", "read_move", "playout_move", "view", "feature_weights", "preferred_method"),
    *("threatens", "active_inputs", "input_masks", "input_shape", "named_weights"),
    *("specialist", "train_specialist", "announce"),
}


def knows(game: Game, hook: str) -> bool:
    """Whether the game has this hook, and has not changed the rules since inheriting it.

    What is true of Connect Four need not be true of a subclass in which discs can be taken out.
    """
    if not defines(game, hook):
        return False
    lineage = type(game).__mro__
    owner = next(cls for cls in lineage if hook in vars(cls))
    return not any(
        hasattr(owner, name) and name not in _NOT_RULES and not name.startswith("__")
        for cls in lineage[: lineage.index(owner)]
        for name in vars(cls)
    )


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
