"""A trained network: what `weights=` is, unless it is a weight for each feature."""

from __future__ import annotations

import abc
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from plywise.core import identity, weights
from plywise.core.game import Game
from plywise.core.inputs import Inputs
from plywise.engines.networks.encoding.encoding import inputs_of
from plywise.runtime.evaluation import Evaluation
from plywise.runtime.table import Table, address_of
from plywise.support import storage

_CACHE_LINE = 64


def aligned(array: NDArray[Any]) -> NDArray[Any]:
    """A copy that starts on a cache line."""
    room = np.zeros(array.nbytes + _CACHE_LINE, np.uint8)
    start = -room.ctypes.data % _CACHE_LINE
    copy = room[start : start + array.nbytes].view(array.dtype).reshape(array.shape)
    copy[...] = array
    return copy


def point_at(record: Any, arrays: dict[str, NDArray[Any]]) -> object:
    """Write each array's address in the field of its name. Keep what this returns."""
    for name, array in arrays.items():
        record[name] = address_of(array)
    return arrays


class Network(abc.ABC):
    """It never changes. docs/files.md gives each model's details and arrays."""

    model: ClassVar[str]

    def __init__(self, stored: storage.Stored, origin: str = "The network") -> None:
        self.stored, self.origin = stored, origin
        self.details, self.arrays = stored.details, stored.arrays
        self._suited: set[Inputs] = set()

    @classmethod
    def new(cls, game: dict[str, Any], inputs: Inputs, details: dict[str, Any], arrays: Any) -> Any:
        known = {"model": cls.model, "inputs": inputs.source, "features": list(inputs.names)}
        return cls(storage.Stored(weights.KIND, weights.VERSION, game, known | details, arrays))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.stored, self.origin)

    def __repr__(self) -> str:
        return f"<{self.model} network for {self.stored.game['name']}>"

    def start(self, game: Game) -> Game:
        """The position that its inputs and moves were numbered from."""
        return identity.start_for_weights(self.stored.game, game)

    def inputs(self, game: Game) -> Inputs:
        """Refuses a game that it was not trained for."""
        identity.require_rules(
            self.stored.game, game := self.start(game), f"{self.origin} was trained"
        )
        if (inputs := inputs_of(game, self.details["inputs"])) not in self._suited:
            weights.require_features(self.origin, self.details["features"], inputs.names)
            self._check(game)
            self._suited.add(inputs)
        return inputs

    def _check(self, game: Game) -> None:  # noqa: B027
        pass


class Estimator(Network):
    """One that stands in for `evaluate`."""

    @property
    def linear(self) -> dict[str, float] | None:
        """The weights of the game's features, where it adds to what they give."""
        return None

    def stands_alone(self, game: Game) -> bool:
        """Whether, in this position, it replaces what the features give."""
        return False

    def evaluation(self, game: Game) -> Evaluation:
        return Evaluation(
            weighted=self.linear is not None, inputs=self.inputs(game), by_network=True
        )

    @abc.abstractmethod
    def attach(self, table: Table, inputs: Inputs) -> None: ...

    @abc.abstractmethod
    def estimate(self, game: Game, player: int) -> float:
        """In plain NumPy, and without the linear part."""


class Bundle(Network):
    """A search's recipe, with weights of several kinds."""

    @abc.abstractmethod
    def weights_for(self, game: Game, judge: str | None = None) -> Any:
        """As `weights=` takes them. With no judge named, its best evaluation."""
