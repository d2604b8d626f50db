"""What training with no method gives: the search that won its race, and all that it learnt."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np

from plywise.core import contract, identity, weights
from plywise.core.game import Game
from plywise.core.inputs import Inputs
from plywise.engines.networks import guide_kernel, td, td_kernel
from plywise.engines.networks.convolutional.network import ConvolutionalNetwork
from plywise.engines.networks.network import Bundle, Estimator
from plywise.engines.networks.policy import NumberedMoves
from plywise.runtime.table import address_of
from plywise.support import storage


class GuideNetwork(NumberedMoves, td.ValueNetwork):
    """It has a policy too, and on a board it has patterns."""

    def _outputs(self, game: Game, player: int, inputs: Inputs) -> Any:
        record, memory = td.lay_out(inputs, self._aligned, contract.player_count(game))
        layers: Any = memory[0]
        on = np.flatnonzero(inputs.of(game, player))
        layers[0]["listed"][: len(on)] = [(index, 1) for index in on]
        memory[2]["count"][0] = len(on)
        guide_kernel.run_on_listed.load()(address_of(record), type(game).to_move(game))
        return layers[td_kernel.LAYERS - 1]["sums"]


class Trained(Bundle):
    model = "player"

    @classmethod
    def of(
        cls,
        game: dict[str, Any],
        recipe: dict[str, Any],
        guide: Estimator | None,
        linear: dict[str, float] | None,
    ) -> Trained:
        details = (guide.details if guide else {}) | {"recipe": recipe, "linear": linear}
        arrays = guide.arrays if guide else {}
        details["model"] = cls.model
        return cls(storage.Stored(weights.KIND, weights.VERSION, game, details, arrays))

    @cached_property
    def guide(self) -> Estimator | None:
        kind = ConvolutionalNetwork if "filters" in self.arrays else GuideNetwork
        return kind(self.stored, self.origin) if self.arrays else None

    def weights_for(self, game: Game, judge: str | None = None) -> Any:
        if self.details.get("inputs") == "board" and self.guide is not None:
            self.guide.inputs(game)  # It may serve other options.
        else:
            identity.require_rules(self.stored.game, self.start(game), f"{self.origin} was trained")
        found = {"rules": None, "features": self.details["linear"], "network": self.guide}
        if judge is not None:
            return found[judge]
        return found[self.details["recipe"]["judge"]] or self.guide or self.details["linear"]
