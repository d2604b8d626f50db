"""Which estimate a search uses: a given function, the game's own, or features times weights."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from plywise.core import contract, features
from plywise.core.game import Game, defines
from plywise.core.inputs import Inputs
from plywise.support.errors import FormatError, Unsupported

Evaluator = Callable[[Any, int], float]


@dataclass(frozen=True)
class Evaluation:
    function: Evaluator | None = None
    weighted: bool = False
    inputs: Inputs | None = None
    by_network: bool = False
    """Whether a network will stand in for the estimate, or add to it."""

    @classmethod
    def choose(cls, game: Game, evaluate: Evaluator | None, has_weights: bool) -> Evaluation:
        if evaluate is not None:
            if has_weights:
                raise FormatError("Give evaluate= or weights=, not both.")
            if not callable(evaluate):
                raise FormatError(
                    f"evaluate= takes a function of game and player, not {evaluate!r}."
                )
            try:
                inspect.signature(evaluate).bind(game, 0)
            except TypeError:
                raise FormatError(
                    "evaluate= takes a function of two arguments: game and player."
                ) from None
            except ValueError:  # It has no signature to check.
                pass
            return cls(evaluate)
        if has_weights and not defines(game, "features"):
            raise Unsupported(
                f"weights= needs features(), which {type(game).__name__} does not have."
            )
        if defines(game, "evaluate") and not has_weights:
            return cls(type(game).evaluate)
        return cls(
            weighted=defines(game, "features") and (has_weights or game.feature_weights is not None)
        )

    @property
    def is_in_the_rules(self) -> bool:
        return self.weighted or self.function is not None

    @property
    def exists(self) -> bool:
        return self.is_in_the_rules or self.by_network

    @property
    def reads_features(self) -> bool:
        return self.weighted or (self.inputs is not None and self.inputs.reader is None)

    def estimate(
        self, game: Game, player: int, names: Sequence[str], weights: Sequence[float]
    ) -> float:
        if self.function is not None:
            return contract.number(self.function(game, player), "evaluate")
        return contract.number(
            features.dot(type(game).features(game, player), names, weights), "features"
        )
