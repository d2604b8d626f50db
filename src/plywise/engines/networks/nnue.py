"""The stored form of the network of `nnue_kernel`, and the memory that one thread runs it in."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.core import hooks, weights
from plywise.core.game import Game, defines
from plywise.core.inputs import Inputs
from plywise.engines.networks import nnue_kernel
from plywise.engines.networks.encoding.encoding import inputs_of
from plywise.engines.networks.network import Estimator, aligned, point_at
from plywise.engines.networks.nnue_kernel import CEILING
from plywise.runtime.abi import INPUT
from plywise.runtime.table import Table, address_of


def buckets_by_count(edges: Any, room: int) -> NDArray[np.int64]:
    """Positions with different numbers of inputs, such as endings, have outputs of their own."""
    return np.searchsorted(edges, np.arange(room + 1), side="right").astype(np.int64)


class Nnue(Estimator):
    model = "nnue"

    @cached_property
    def linear(self) -> dict[str, float] | None:
        names = self.details["linear"]
        return dict(zip(names, self.arrays["linear"].tolist(), strict=True)) if names else None

    @property
    def is_alone(self) -> bool:
        return bool(self.details.get("alone"))

    def stands_alone(self, game: Game) -> bool:
        return self.is_alone and hooks.ask(game, "network_scale") != 0

    def _check(self, game: Game) -> None:
        if self.details["linear"]:
            names = inputs_of(game, "features").names if defines(game, "features") else ()
            weights.require_features(self.origin, self.details["linear"], names)

    @cached_property
    def _rows(self) -> NDArray[Any]:
        return aligned(np.stack([-self.arrays["rows"], self.arrays["rows"]], axis=2))

    @cached_property
    def _shared(self) -> dict[str, NDArray[Any]]:
        return {
            "outputs": aligned(self.arrays["outputs"]),
            "offsets": self.arrays["offsets"].astype(float),
            "buckets": buckets_by_count(self.details["bucket_edges"], self._rows.shape[1]),
        }

    def attach(self, table: Table, inputs: Inputs) -> None:
        seats, kept, rows = np.zeros(2, nnue_kernel.SEAT), [], self._rows
        for number, seat in enumerate(seats):
            own = {name: np.zeros(inputs.room, INPUT) for name in ("held", "listed")}
            kept.append(
                point_at(
                    seat,
                    own
                    | {
                        "rows": rows[number % len(rows)],
                        "sums": aligned(self.arrays["biases"]),
                        "marks": np.zeros(inputs.count, np.int64),
                    },
                )
            )
        seats["mark"], record = 1, np.zeros(1, nnue_kernel.NETWORK)
        kept.append(
            point_at(
                record,
                self._shared | {"seats": seats, "changes": np.zeros(2 * inputs.room + 2, np.int64)},
            )
        )
        record["row_size"], record["scale"], record["has_linear"] = (
            rows.strides[2],
            self.details["scale"],
            self.linear is not None,
        )
        record["mask_count"] = inputs.masks * table.has("input_masks")
        record["has_scale"], record["is_alone"] = table.has("network_scale"), self.is_alone
        table.stand_in(nnue_kernel.evaluate.address(), address_of(record), (record, kept))

    def estimate(self, game: Game, player: int) -> float:
        inputs, mover, rows = self.inputs(game), max(game.to_move(), 0), self.arrays["rows"]
        active = [inputs.of(game, seat) != 0 for seat in (mover, 1 - mover)]
        sums = np.array(
            [
                rows[seat % len(rows)][on].sum(axis=0) + self.arrays["biases"]
                for seat, on in zip((mover, 1 - mover), active, strict=True)
            ]
        )
        bucket = self._shared["buckets"][active[0].sum()]
        learnt = (sums.clip(0, CEILING) ** 2 * self.arrays["outputs"][bucket]).sum() * self.details[
            "scale"
        ]
        learnt = (learnt + self._shared["offsets"][bucket]) * hooks.ask(game, "network_scale")
        return float(learnt if player == mover else -learnt)
