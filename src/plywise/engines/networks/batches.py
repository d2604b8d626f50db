"""The arrays that pass between a kernel and a network."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.core.game import Game
from plywise.core.inputs import Inputs
from plywise.engines.networks.network import point_at
from plywise.engines.run.workspace import Workspace
from plywise.runtime.abi import INPUT
from plywise.runtime.codec import DoesNotFit
from plywise.runtime.kernels import record_type, record_view
from plywise.runtime.memory import reserve
from plywise.support.errors import FormatError

BATCH = record_type(
    *("count", "room", "feature_count", "listed"),
    *("features", "legal", "movers"),  # What is asked,
    *("priors", "values"),  # and what is answered.
)
batch_at = record_view(BATCH)
_written: weakref.WeakKeyDictionary[Any, dict[int, Any]] = weakref.WeakKeyDictionary()


@dataclass(frozen=True)
class Guide:
    """One of our own networks, as `network=`. It is also told whose move it is."""

    answer: Callable[[Any, Any, Any], tuple[Any, Any]]
    start: Game | None = None
    """The position that its inputs and moves were numbered from."""

    def __call__(self, features: Any, legal: Any, movers: Any = 0) -> tuple[Any, Any]:
        return self.answer(features, legal, movers)


def numbered_from(game: Game, network: Any) -> Game:
    return network.start if isinstance(network, Guide) and network.start is not None else game


def number_moves(space: Workspace, moves: Sequence[Any]) -> None:
    """For `move_numbers`. To write thousands of moves takes longer than a short search."""
    known = _written.setdefault(getattr(space.table, "program", space.table), {})
    if id(moves) not in known:
        words = np.full((len(moves), space.table.move_words), -1, np.int64)
        for number, move in enumerate(moves):
            with suppress(DoesNotFit):  # Then it cannot come up in this search.
                words[number] = space.table.write_move(move)
        known[id(moves)] = moves, words
    space.reserve("known_moves", known[id(moves)][1].shape)[:] = known[id(moves)][1]
    slots = 4 << len(moves).bit_length()
    space.record["move_count"], space.record["slot_mask"] = len(moves), slots - 1
    space.reserve("move_slots", slots + 1, np.int32)


class Batch:
    def __init__(self, space: Workspace, size: int, inputs: Inputs, moves: tuple[Any, ...]) -> None:
        self._arrays = {
            "features": reserve((size, inputs.count), np.float32),
            "legal": reserve((size, len(moves) + 1), np.float32),
            "priors": reserve((size, len(moves) + 1), np.float32),
            "values": reserve((size, space.table.players), np.float64),
            "movers": reserve(size, np.int64),
            "listed": reserve(inputs.room, INPUT),
        }
        record = self._record = space.reserve("batch", 1, BATCH)
        point_at(record, self._arrays)
        record["room"], record["feature_count"], space.record["has_batch"] = size, inputs.count, 1
        number_moves(space, moves)

    def consult(self, network: Any) -> None:
        """It is then empty. Moves that share a number share its prior."""
        count, self._record["count"] = int(self._record["count"][0]), 0
        if not count:
            return
        own = {name: array[:count] for name, array in self._arrays.items()}
        counts, movers = own["legal"], [own["movers"]] * isinstance(network, Guide)
        answer = network(own["features"].copy(), counts > 0, *movers)
        priors, own["values"][:] = _checked(answer, counts > 0, own["values"].shape[1])
        priors = np.where(priors.sum(axis=1, keepdims=True) > 0, priors, counts)
        own["priors"][:] = priors / priors.sum(axis=1, keepdims=True) / np.maximum(counts, 1)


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
