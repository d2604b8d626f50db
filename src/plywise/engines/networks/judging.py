"""What `evaluate=` and `weights=` come to: the rules to compile, and the numbers to use."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import Any, NamedTuple

from plywise.compiler.profile import Profile
from plywise.core.game import Game, defines
from plywise.core.weights import named, resolve_weights
from plywise.engines.networks.network import Bundle, Estimator, Network
from plywise.engines.networks.opening import network_in
from plywise.runtime.evaluation import Evaluation, Evaluator
from plywise.runtime.table import Table
from plywise.support.errors import FormatError
from plywise.support.text import read_bytes

DEFAULT = "default"


def looked_up(game: Game, weights: Any) -> Any:
    """A network, in place of its name or its file."""
    weights = named(game, weights)
    return network_in(weights) or weights


class Estimate(NamedTuple):
    by_rules: float
    by_network: float | None = None

    @property
    def value(self) -> float:
        return self.by_rules if self.by_network is None else self.by_rules + self.by_network


@dataclass(frozen=True)
class Judgement:
    evaluation: Evaluation
    weights: Any = None
    network: Estimator | None = None

    @classmethod
    def of(
        cls, game: Game, evaluate: Evaluator | None, weights: Any, by_default: bool = True
    ) -> Judgement:
        if (
            weights is None
            and evaluate is None
            and by_default
            and DEFAULT in (game.named_weights or ())
        ):
            try:
                return cls.of(game, None, DEFAULT)
            except FormatError:  # It was trained for other options, or for a parent class.
                pass
        weights = looked_up(game, weights)
        weights = weights.weights_for(game) if isinstance(weights, Bundle) else weights
        if isinstance(weights, Estimator) and evaluate is None:
            return cls(weights.evaluation(game), weights.linear, weights)
        if isinstance(weights, Network) and evaluate is None:
            raise FormatError(f"{weights.origin} guides a search by mcts, and is no evaluation.")
        if isinstance(weights, str | os.PathLike) and not defines(game, "features"):
            read_bytes(weights)  # It may have been meant for a network, and be missing.
        return cls(Evaluation.choose(game, evaluate, weights is not None), weights)

    def linear(self, game: Game, profile: Profile) -> list[float]:
        if self.network is not None:
            return list((self.weights or {}).values())
        is_wanted = self.evaluation.weighted and profile.feature_names
        return resolve_weights(game, profile.feature_names, self.weights) if is_wanted else []

    def attach(self, table: Table) -> Table:
        if self.network is not None and self.evaluation.inputs is not None:
            self.network.attach(table, self.evaluation.inputs)
        return table

    def estimate(self, profile: Profile, linear: list[float], game: Game, player: int) -> Estimate:
        """In plain Python."""
        own = (
            self.evaluation.estimate(game, player, profile.feature_names, linear)
            if self.evaluation.is_in_the_rules
            else 0.0
        )
        if self.network is None:
            return Estimate(own)
        learnt = self.network.estimate(game, player)
        return Estimate(own, learnt - own if self.network.stands_alone(game) else learnt)
