"""The arrays that pass between a kernel and a network."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.core.inputs import Inputs
from plywise.engines.run.workspace import Workspace
from plywise.runtime.abi import INPUT
from plywise.runtime.codec import DoesNotFit
from plywise.support.errors import FormatError


@dataclass(frozen=True)
class Guide:
    """One of our own networks, as `network=`. It is also told whose move it is."""

    answer: Callable[[Any, Any, Any], tuple[Any, Any]]

    def __call__(self, features: Any, legal: Any, movers: Any = 0) -> tuple[Any, Any]:
        return self.answer(features, legal, movers)


def number_moves(space: Workspace, moves: Sequence[Any]) -> None:
    """For `move_numbers`."""
    words = space.reserve("known_moves", (len(moves), space.table.move_words))
    words.fill(-1)
    for number, move in enumerate(moves):
        with suppress(DoesNotFit):  # Then it cannot come up in this search.
            words[number] = space.table.write_move(move)
    slots = 4 << len(moves).bit_length()
    space.record["move_count"], space.record["slot_mask"] = len(moves), slots - 1
    space.reserve("move_slots", slots + 1, np.int32)


class Batch:
    def __init__(self, space: Workspace, size: int, inputs: Inputs, moves: tuple[Any, ...]) -> None:
        self._record = record = space.record
        table = space.table
        record["batch_room"], record["feature_count"] = size, inputs.count
        space.reserve("listed_inputs", inputs.room, INPUT)
        self._features = space.reserve("batch_features", (size, inputs.count), np.float32)
        self._legal = space.reserve("batch_legal", (size, len(moves) + 1), np.float32)
        self._priors = space.reserve("batch_priors", self._legal.shape, np.float32)
        self._values = space.reserve("batch_values", (size, table.players), np.float64)
        self._movers = space.reserve("batch_movers", size)
        number_moves(space, moves)

    def consult(self, network: Any) -> None:
        """Moves that share a number share its prior."""
        count = int(self._record["batch_count"])
        counts, movers = self._legal[:count], [self._movers[:count]] * isinstance(network, Guide)
        answer = network(self._features[:count].copy(), counts > 0, *movers)
        priors, self._values[:count] = _checked(answer, counts > 0, self._values.shape[1])
        priors = np.where(priors.sum(axis=1, keepdims=True) > 0, priors, counts)
        self._priors[:count] = priors / priors.sum(axis=1, keepdims=True) / np.maximum(counts, 1)


def _checked(
    answer: Any, legal: NDArray[np.bool_], players: int
) -> tuple[NDArray[Any], NDArray[Any]]:
    wanted = legal.shape, (len(legal), players)
    try:
        priors, values = (np.asarray(each, np.float64) for each in answer)
    except (TypeError, ValueError):
        raise FormatError(
            f"network= must return two arrays, priors and values, of shapes {wanted}."
        ) from None
    if (priors.shape, values.shape) != wanted:
        raise FormatError(
            f"network= must return arrays of shapes {wanted}, not {priors.shape, values.shape}."
        )
    priors = np.where(legal, priors, 0)
    if not np.isfinite(values).all() or not np.isfinite(priors).all() or (priors < 0).any():
        raise FormatError(
            "network= must return finite values, and priors that are probabilities, not logits."
        )
    return priors, values
