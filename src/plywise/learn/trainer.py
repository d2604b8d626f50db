"""What every method of training offers to the loop that runs it."""

from __future__ import annotations

import abc
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from plywise.core.storage import FilePath
from plywise.learn.gym import Budget

Arrays = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Lesson:
    games: int
    positions: int
    loss: float


class Trainer(abc.ABC):
    opponent: str
    """The fixed one that strength is measured against, in words."""
    features: tuple[str, ...]
    on_game: Callable[[], object]
    """Called often from the thread that trains."""

    @abc.abstractmethod
    def learn(self, seed: int, budget: Budget) -> Lesson: ...

    @abc.abstractmethod
    def measure(self, seed: int, budget: Budget) -> list[float]:
        """Scores from 0 to 1 against the opponent, each independent of the others."""

    @abc.abstractmethod
    def state(self) -> Arrays:
        """All that `restore` needs."""

    @abc.abstractmethod
    def restore(self, arrays: Arrays) -> None: ...

    @abc.abstractmethod
    def save(self, path: FilePath) -> None: ...

    @abc.abstractmethod
    def weights(self) -> Any:
        """As `weights=` takes them."""
