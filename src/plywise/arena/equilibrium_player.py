"""The player that follows an equilibrium."""

from __future__ import annotations

import random
from typing import Any

from plywise.core.game import Game
from plywise.core.player import Player, described
from plywise.engines.equilibria.solving import equilibrium, open_equilibrium
from plywise.engines.equilibria.strategy import Strategy
from plywise.support import options
from plywise.support.storage import FilePath


class EquilibriumPlayer(Player):
    """It solves the game when it first meets it, unless `file` has the answer."""

    def __init__(self, file: FilePath | None = None, seed: int | None = None, **given: Any) -> None:
        options.check_names(given, ["file", "seed", *(options.option_names(equilibrium) or [])[1:]])
        self._file, self._options = file, dict[str, Any](given, seed=seed)
        self._rng = random.Random(seed)
        self._strategy: Strategy | None = None

    def _strategy_for(self, game: Game) -> Strategy:
        if self._strategy is None or not self._strategy.covers(game):
            found = (
                equilibrium(game, **self._options)
                if self._file is None
                else open_equilibrium(self._file, game)
            )
            if found.interrupted:
                raise KeyboardInterrupt
            self._strategy = found.strategy
        return self._strategy

    def _makings(self) -> list[Any]:
        return [self._file]

    def prepare(self, game: Game) -> None:
        self._strategy_for(game)

    def reseed(self, seed: int) -> None:
        self._rng.seed(seed)

    def choose(self, game: Game) -> Any:
        strategy = self._strategy_for(game)
        strategy.reseed(self._rng.getrandbits(62))
        return strategy.choose(game)

    def __repr__(self) -> str:
        return described("equilibrium", {"file": self._file} | self._options)
