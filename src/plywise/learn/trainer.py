"""What every method of training offers to the loop that runs it."""

from __future__ import annotations

import abc
import math
from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

from plywise.engines.run.executors import Dispatcher
from plywise.learn.replay import Arrays, Replay
from plywise.learn.thread_team import Budget
from plywise.support import storage
from plywise.support.storage import FilePath


@dataclass(frozen=True)
class Lesson:
    games: int
    positions: int
    loss: float
    playing_seconds: float = 0.0
    network_seconds: float = 0.0
    """Of those, the ones spent waiting for a network outside the kernel."""


def annealed(rate: float, progress: float) -> float:
    """It falls along a cosine, to a fiftieth."""
    return rate * (0.51 + 0.49 * math.cos(math.pi * progress))


class Trainer(abc.ABC):
    features: tuple[str, ...]
    design: Mapping[str, Any] = MappingProxyType({})
    """The options that a checkpoint must share."""
    replay: Replay | None = None
    advice = ""
    """For a run that does not learn."""
    round_share = 1.0
    """Of the whole run."""
    on_game: Callable[[], object]
    """Called often from the thread that trains."""

    @abc.abstractmethod
    def share_out(self, executor: Executor) -> Dispatcher:
        """Play on this from now on, until the dispatcher is closed."""

    @abc.abstractmethod
    def learn(self, seed: int, budget: Budget, progress: float) -> Lesson:
        """`progress` is the share of the whole run that is done."""

    @abc.abstractmethod
    def state(self) -> Arrays:
        """All that `restore` needs."""

    @abc.abstractmethod
    def restore(self, arrays: Arrays) -> None: ...

    def save(self, path: FilePath) -> None:
        storage.write(path, self.weights().stored)

    @abc.abstractmethod
    def weights(self) -> Any:
        """As `weights=` takes them."""
