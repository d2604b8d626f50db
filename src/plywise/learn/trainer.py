"""What every method of training offers to the loop that runs it."""

from __future__ import annotations

import abc
import math
import statistics
from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

from plywise.compiler.profile import Profile
from plywise.learn.replay import Arrays, Replay
from plywise.learn.team import Budget, Team
from plywise.support import options, storage
from plywise.support.errors import LimitExceeded
from plywise.support.storage import FilePath

MOST_UNITS = 1 << 14


@dataclass(frozen=True)
class Lesson:
    games: int
    positions: int
    loss: float
    playing_seconds: float = 0.0
    network_seconds: float = 0.0
    """Of those, the ones spent waiting for a network outside the kernel."""


def opening_plies(profile: Profile, share: float = 0.4, most: int = 10) -> int:
    """How many random moves a game of self-play may open with."""
    return min(max(int(share * statistics.median(map(len, profile.lines))), 1), most)


def checked_size(name: str, given: Any, most: int = MOST_UNITS, least: int = 1) -> int:
    if (size := options.whole_number(name, given, least)) > most:
        raise LimitExceeded(f"{name} can be at most {most:,}, not {size:,}.")
    return size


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
    team: Team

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
