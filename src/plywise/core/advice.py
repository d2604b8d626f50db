"""What a game's `specialist` is given and yields, and what its training is given."""

from __future__ import annotations

import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Advice:
    """The best move so far."""

    move: Any
    values: Sequence[float]
    """What each player can expect."""
    moves: Mapping[Any, float] = field(default_factory=dict)
    """What moves are worth to the mover."""
    nodes: int = 0
    """The samples, or the like, that it rests on."""
    visits: Mapping[Any, int] = field(default_factory=dict)
    proven: bool = False
    probabilities: Mapping[Any, float] = field(default_factory=dict)
    """Where `move` was drawn from a mix: the chance of each."""


@dataclass(frozen=True)
class Effort:
    """The work stops at the first advice that uses up the nodes or the time."""

    rng: random.Random
    nodes: int | None
    seconds_left: Callable[[], float]
    """It is 0 once the search is stopped, and may be infinite."""
    off_the_clock: Callable[[Callable[[], Any]], Any]
    """Gives the result of a function, such as one that compiles, without counting its time."""
    notes: dict[str, Any]
    """A player keeps this from one move to the next."""
    weights: Any = None
    """The file that `train_specialist` made, if one was given."""
    depth: int | None = None
    """How many plies to look ahead. Only a game that prefers its specialist is given one."""


@dataclass(frozen=True)
class Course:
    """The work goes on from whatever an earlier one left, and the limits count that too."""

    out: Path
    checkpoint: Path
    seconds: float | None
    games: int | None
    seed: int
    report: Callable[[float, int], object]
    """Call it often, with the seconds and the games so far."""
