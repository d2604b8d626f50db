"""The games that self-play can learn."""

from __future__ import annotations

from plywise.core import contract
from plywise.core.game import Game, defines
from plywise.core.payoffs import outcome
from plywise.support.errors import Unsupported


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
