"""AlphaZero's network: a prior for each move and a value. It needs only NumPy to play."""

from __future__ import annotations

import enum
import functools
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from plywise.core import contract
from plywise.core.game import Game
from plywise.engines.networks.batches import Guide
from plywise.engines.networks.encoding.encoding import encoding
from plywise.engines.networks.network import Network
from plywise.support.errors import FormatError

Convolution = Callable[[Any, Any], Any]


@functools.cache
def _thread_pools() -> Any:
    import threadpoolctl

    return threadpoolctl.ThreadpoolController()


def on_one_thread() -> Any:
    """On matrices this small, BLAS's threads wait for each other more than they work."""
    return _thread_pools().limit(limits=1, user_api="blas")


def move_labels(moves: tuple[Any, ...]) -> list[str]:
    """The same in every process, as the order of a set's members is not."""

    def label(move: Any) -> str:
        if isinstance(move, frozenset | set):
            return "{" + " ".join(sorted(map(label, move))) + "}"
        if isinstance(move, tuple | list):
            return "(" + " ".join(map(label, move)) + ")"
        return f"{type(move).__name__}.{move.name}" if isinstance(move, enum.Enum) else str(move)

    return list(map(label, moves))


def convolve(planes: Any, weights: Any) -> Any:
    count, rows, columns, _ = planes.shape
    padded = np.pad(planes, ((0, 0), (1, 1), (1, 1), (0, 0)))
    patches = np.concatenate(
        [
            padded[:, down : down + rows, across : across + columns]
            for down in range(3)
            for across in range(3)
        ],
        axis=-1,
    )
    return (
        patches.reshape(count * rows * columns, -1) @ weights.reshape(-1, weights.shape[-1])
    ).reshape(count, rows, columns, -1)


def forward(
    arrays: Mapping[str, Any],
    features: Any,
    movers: Any,
    xp: Any = np,
    convolve: Convolution = convolve,
) -> tuple[Any, Any]:
    """The logits of the moves and of the values, the mover's first. `xp` may be JAX's NumPy."""

    def layer(name: str, units: Any) -> Any:
        weights = arrays[name]
        return (convolve(units, weights) if weights.ndim == 4 else units @ weights) + arrays[
            f"{name}.biases"
        ]

    features = features * arrays["scales"]
    units, layers = (
        features @ arrays["first"] + arrays["movers"][movers],
        sum(name.startswith("inner") and "." not in name for name in arrays),
    )
    if "grid" not in arrays:
        units = xp.maximum(units, 0)
        for number in range(layers):
            units = units + xp.maximum(layer(f"inner{number}", units), 0)
        return layer("policy", units), layer("value", units)
    planes = features[:, arrays["grid"]]
    planes = xp.concatenate([planes, xp.ones_like(planes[..., :1])], axis=-1)  # To show the edges.
    units = xp.maximum(layer("stem", planes) + units[:, None, None], 0)
    for number in range(layers):
        inner = (
            layer(f"inner{number}", units)
            + layer(f"pooled{number}", units.mean(axis=(1, 2)))[:, None, None]
        )
        units = xp.maximum(units + layer(f"outer{number}", xp.maximum(inner, 0)), 0)
    cells = layer("cells", units).reshape(len(units), -1, arrays["cells"].shape[1])
    whole = xp.concatenate(
        [units.mean(axis=(1, 2)), xp.maximum(cells[..., 1:], 0).reshape(len(units), -1)], axis=1
    )
    whole, own = xp.maximum(layer("whole", whole), 0), arrays["move_cells"]
    return layer("policy", whole) + cells[:, own, 0] * (own >= 0), layer("value", whole)


def guide(logits_of: Callable[[Any, Any], Any], players: int, low: float, high: float) -> Guide:
    def answer(features: Any, legal: Any, movers: Any) -> tuple[Any, Any]:
        logits, values = logits_of(features, movers := np.broadcast_to(movers, len(features)))
        logits, values = np.where(legal, logits, -1e30), 0.5 + np.tanh(values / 2) / 2
        if values.shape[1] < players:  # One's gain is the other's loss.
            values = np.concatenate([values, 1 - values], axis=1)
        values = np.take_along_axis(
            values, (np.arange(players) - movers[:, None]) % players, axis=1
        )
        return np.exp(logits - logits.max(axis=1, keepdims=True)), low + (high - low) * values

    return Guide(answer)


class NumberedMoves(Network):
    """A network with a policy."""

    def moves(self, game: Game) -> tuple[Any, ...]:
        """Those that the policy tells apart."""
        numbers = encoding(self.start(game), self.details["inputs"])
        return numbers.moves if self.details["moves"] else ()

    def _check(self, game: Game) -> None:
        if move_labels(self.moves(game)) != self.details["moves"]:
            raise FormatError(
                f"{self.origin} was trained for other moves than {type(game).__name__} has now. "
                "Train it again."
            )


class PolicyNetwork(NumberedMoves):
    model = "alphazero"

    def for_game(self, game: Game) -> Guide:
        """As `network=` takes it."""
        self.inputs(game)
        found = guide(self._logits, contract.player_count(game), *self.details["payoffs"])
        return replace(found, start=self.start(game))

    def _logits(self, features: Any, movers: Any) -> tuple[Any, Any]:
        with on_one_thread():
            return forward(self.arrays, features, movers)
