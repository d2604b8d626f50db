"""The limits and the progress of one call."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from plywise.engines.run.worker import Clock, Event
from plywise.support.errors import LimitExceeded
from plywise.support.throttle import Throttle


@dataclass(frozen=True)
class EquilibriumProgress:
    stage: str
    """What `count` counts: nodes, pivots, vertices, commitments or iterations."""
    count: int
    seconds: float
    exploitability: float | None = None


class Watch:
    def __init__(
        self,
        seconds: float | None = None,
        stop: Event | None = None,
        on_progress: Callable[[EquilibriumProgress], object] | None = None,
    ) -> None:
        self.clock, self._on_progress = Clock(seconds, stop), on_progress
        self._reporting = Throttle()

    def report(self, stage: str, count: int, exploitability: float | None = None) -> None:
        if self._on_progress is not None and self._reporting.is_due():
            self._on_progress(EquilibriumProgress(stage, count, self.clock.elapsed, exploitability))

    def tick(self, stage: str, count: int) -> None:
        """For work that is of no use unless it is finished."""
        if self.clock.expired:
            raise LimitExceeded(
                f"No answer was found in {self.clock.elapsed:.3g} s, after {count:,} {stage}."
            )
        self.report(stage, count)
