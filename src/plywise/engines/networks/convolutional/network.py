"""The stored form of a convolutional network. With `board_inputs`, it serves any options."""

from __future__ import annotations

import functools
import weakref
from typing import Any

import numpy as np

from plywise.compiler.finding import rules_for
from plywise.compiler.profile import Profile
from plywise.core import identity
from plywise.core.game import Game
from plywise.core.inheritance import declared
from plywise.core.inputs import Inputs
from plywise.engines.networks.convolutional import kernel
from plywise.engines.networks.convolutional.layout import Layout, spread_filters
from plywise.engines.networks.encoding.encoding import inputs_of
from plywise.engines.networks.network import Estimator, aligned
from plywise.engines.networks.payoffs import opposed_range
from plywise.engines.networks.policy import NumberedMoves, convolve
from plywise.runtime.evaluation import Evaluation
from plywise.runtime.table import Table, address_of
from plywise.support.errors import FormatError


@functools.lru_cache(maxsize=16)
def board_layout(inputs: Inputs) -> Layout:
    """Of `board_inputs`, where a move's number is its cell's."""
    assert inputs.grid is not None
    anchors = np.append(np.arange(inputs.grid[0].size), -1)[:, None]
    return Layout(inputs.count, inputs.grid, anchors)


def profile_for(game: Game, inputs: Inputs) -> Profile:
    return rules_for(game, Evaluation(inputs=inputs, by_network=True)).profile


class ConvolutionalNetwork(NumberedMoves, Estimator):
    model = "convolutional"

    @property
    def _is_for_any_options(self) -> bool:
        return bool(self.details["inputs"] == "board")

    def start(self, game: Game) -> Game:
        return game if self._is_for_any_options else super().start(game)

    def inputs(self, game: Game) -> Inputs:
        if not self._is_for_any_options:
            return super().inputs(game)
        if type(game) not in self._classes:
            options = identity.read_options(self.stored.game["options"])
            super().inputs(identity.remade(type(game), options) or game)
            self._classes.add(type(game))
        inputs = inputs_of(game, "board")
        shape = len(board_layout(inputs).grid), board_layout(inputs).embedded
        if shape != (self.details["planes"], len(self.arrays["embedding"])):
            raise FormatError(f"{self.origin} was trained with other board_input_counts.")
        if inputs not in self._ranges:
            self._ranges[inputs] = self._range_of(identity.usual_start(game), inputs)
        return inputs

    def _range_of(self, start: Game, inputs: Inputs) -> Any:
        """Its value is a share of the payoffs' range, which other options may change."""
        is_same = identity.saved_options(start) == self.stored.game["options"]
        if is_same or declared(start, "utility_bounds") == tuple(self.arrays["rungs"]):
            return self.arrays["rungs"]
        return opposed_range(start, profile_for(start, inputs))

    def _rungs(self, inputs: Inputs) -> Any:
        return self._ranges.get(inputs, self.arrays["rungs"])

    @functools.cached_property
    def _ranges(self) -> weakref.WeakKeyDictionary[Inputs, Any]:
        return weakref.WeakKeyDictionary()

    @functools.cached_property
    def _classes(self) -> set[type]:
        """Those that are known to have its rules."""
        return set()

    @functools.cached_property
    def _own_layout(self) -> Layout:
        return Layout(len(self.details["features"]), self.arrays["grid"], self.arrays["anchors"])

    def _layout(self, inputs: Inputs) -> Layout:
        return board_layout(inputs) if self._is_for_any_options else self._own_layout

    @functools.cached_property
    def _spread(self) -> dict[str, Any]:
        arrays = dict(self.arrays) | {"filters": spread_filters(self.arrays["filters"])}
        return {name: aligned(array) for name, array in arrays.items()}

    def attach(self, table: Table, inputs: Inputs) -> None:
        record, memory = self._layout(inputs).record(self._spread)
        record["low"], record["high"] = self._rungs(inputs)
        table.stand_in(kernel.evaluate.address(), address_of(record), (record, memory))

    def estimate(self, game: Game, player: int) -> float:
        inputs, arrays, mover = self.inputs(game), self.arrays, type(game).to_move(game)
        layout, on = self._layout(inputs), inputs.of(game, mover)
        planes, embedding = len(layout.grid), arrays["embedding"]
        context = np.append(on[layout.input_cells < 0], 1) @ embedding[planes:]
        units = [(np.moveaxis(on[layout.grid], 0, -1) @ embedding[:planes] + context).clip(0)]
        for layer, (pooled, biases) in enumerate(
            zip(arrays["pooled"], arrays["biases"], strict=True)
        ):
            sums = units[-1].mean(axis=(0, 1)) @ pooled + biases
            if layer < len(arrays["filters"]):
                sums = sums + convolve(units[-1][None], arrays["filters"][layer])[0]
            units.append((sums + (units[-2] if layer % 2 else 0)).clip(0))
        lead = np.tanh(units[-1] @ arrays["heads"][0] / 2) * (1 if player == mover else -1)
        return float(np.interp(lead, (-1, 1), self._rungs(inputs)))
