"""The stored form of the network of `td_kernel`, and the memory that one thread runs it in."""

from __future__ import annotations

import itertools
import math
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.core.game import Game
from plywise.core.inputs import Inputs
from plywise.engines.networks import patterns, td_kernel
from plywise.engines.networks.network import Estimator, aligned, point_at
from plywise.engines.networks.td_kernel import LAYERS
from plywise.runtime.abi import INPUT
from plywise.runtime.simd import SINGLES
from plywise.runtime.table import Table, address_of

_SECOND_WIDTH = 32


def first_weights(inputs: int, width: int, outputs: int) -> dict[str, NDArray[Any]]:
    widths = [inputs, *(-(-each // SINGLES) * SINGLES for each in (width, _SECOND_WIDTH, outputs))]
    rng, arrays = np.random.default_rng(0), {}
    for number, shape in enumerate(itertools.pairwise(widths)):
        spread = 1 / math.sqrt(min(shape[0], 128))
        arrays[f"rows{number}"] = aligned(rng.normal(0, spread, shape).astype(np.float32))
        arrays[f"biases{number}"] = aligned(np.full(shape[1], 0.1, np.float32))
    return arrays


def _lay_out_policy(record: Any, arrays: Mapping[str, NDArray[Any]], players: int) -> object:
    """Unless moves have parts, each is one."""
    count = record["part_count"] = len(arrays["move_biases"]) // players
    own = {name: arrays[name] for name in ("move_rows", "move_biases")}
    own["parts"] = arrays.get("parts", np.arange(count, dtype=np.int32)[:, None])
    own |= {"part_logits": np.full(count, np.nan), "used_parts": np.zeros(count, np.int64)}
    record["most_parts"] = own["parts"].shape[1]
    return point_at(record, own)


def lay_out(inputs: Inputs, arrays: Mapping[str, NDArray[Any]], players: int) -> tuple[Any, Any]:
    """The record, and what must be kept. Kernels read these very arrays, and training writes."""
    layers, record, kept = np.zeros(LAYERS, td_kernel.LAYER), np.zeros(1, td_kernel.NETWORK), []
    for number, layer in enumerate(layers):
        rows = arrays[f"rows{number}"]
        own = {
            "rows": rows,
            "biases": arrays[f"biases{number}"],
            "listed": np.zeros(len(rows) + 1 if number else inputs.room, INPUT),
            **{name: aligned(np.zeros(rows.shape[1], np.float32)) for name in ("sums", "errors")},
        }
        layer["width"] = rows.shape[1]
        kept.append(point_at(layer, own))
    record["layers"], record["rungs"] = address_of(layers), address_of(arrays["rungs"])
    record["scales"] = 0 if inputs.reader else address_of(arrays["scales"])
    record["steps"] = steps = len(arrays["rungs"]) - 1
    record["seat_outputs"] = 0 if inputs.are_relative else steps
    if "move_rows" in arrays:
        kept.append(_lay_out_policy(record, arrays, players))
    if "patterns" in arrays:
        kept.append(board := patterns.lay_out(inputs, arrays))
        record["patterns"] = address_of(board[0])
        outputs = 1 if players == 2 or inputs.are_relative else players
        record["pattern_values"] = outputs * arrays["uses"][1]
    record["mover_rows"] = layers["width"][0] * (len(arrays["rows1"]) > layers["width"][0])
    return record, (kept, record, layers, arrays)


def attach(table: Table, inputs: Inputs, arrays: Mapping[str, NDArray[Any]]) -> None:
    record, memory = lay_out(inputs, arrays, table.players)
    table.stand_in(td_kernel.evaluate.address(), address_of(record), memory)


class ValueNetwork(Estimator):
    model = "td"

    @cached_property
    def _aligned(self) -> dict[str, NDArray[Any]]:
        return {name: aligned(array) for name, array in self.arrays.items()}

    def attach(self, table: Table, inputs: Inputs) -> None:
        attach(table, inputs, self._aligned)

    def _outputs(self, game: Game, player: int, inputs: Inputs) -> Any:
        units = inputs.of(game, player) * self.arrays["scales"]
        for number in range(LAYERS):
            units = (units.clip(0) if number else units) @ self.arrays[
                f"rows{number}"
            ] + self.arrays[f"biases{number}"]
        return units

    def chances(self, game: Game, player: int) -> dict[float, float]:
        """For each payoff but the lowest, the chance that the player gets at least that."""
        inputs, rungs = self.inputs(game), self.arrays["rungs"][1:]
        units = self._outputs(game, player, inputs).astype(float)
        own = units[0 if inputs.are_relative else player * len(rungs) :][: len(rungs)]
        return dict(zip(rungs.tolist(), (0.5 + np.tanh(own / 2) / 2).tolist(), strict=True))

    def estimate(self, game: Game, player: int) -> float:
        rungs = self.arrays["rungs"]
        return float(rungs[0] + np.diff(rungs) @ list(self.chances(game, player).values()))
