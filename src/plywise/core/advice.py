"""What a game's `specialist` is given, and what it yields."""

from __future__ import annotations

import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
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


@dataclass(frozen=True)
class Effort:
    """The work stops at the first advice that uses up the nodes or the time."""

    rng: random.Random
    nodes: int | None
    seconds_left: Callable[[], float]
    """It is 0 once the search is stopped, and may be infinite."""
    off_the_clock: Callable[[Callable[[], object]], None]
    """Calls a function, such as one that compiles, without counting its time."""
    memory: dict[str, Any]
    """A player keeps this from one move to the next."""
