"""The games that self-play can learn."""

from __future__ import annotations

from typing import Any

from plywise.core import contract
from plywise.core.game import Game, defines
from plywise.core.payoffs import outcome
from plywise.engines.networks.encoding.encoding import encoding
from plywise.support.errors import Unsupported

_MOST_MOVES = 1 << 13


def require_learnable(game: Game, may_hide: bool = False) -> None:
    contract.require_game(game)
    if defines(game, "observe") and not may_hide:
        raise Unsupported(
            f"{type(game).__name__} hides information, which these players would see. Use "
            + (
                "the method specialist."
                if defines(game, "train_specialist")
                else "equilibrium, or train with no method."
            )
        )
    if outcome(game) is not None:
        raise Unsupported("There is nothing to learn here: the game is over.")


def numbered_moves(game: Game, inputs: str | None) -> tuple[Any, ...]:
    if len(moves := encoding(game, inputs).moves) > _MOST_MOVES:
        raise Unsupported(
            f"{type(game).__name__} has over {_MOST_MOVES:,} different moves, too many for a "
            "policy. Use td."
        )
    return moves
