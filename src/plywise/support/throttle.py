"""Doing something only now and then, such as reporting progress or writing a checkpoint."""

from __future__ import annotations

import time

REPORT_SECONDS = 0.1


class Throttle:
    def __init__(self, seconds: float = REPORT_SECONDS) -> None:
        self.seconds = seconds
        self.restart()

    def restart(self) -> None:
        """After slow work, so that the work itself does not use up the interval."""
        self._since = time.monotonic()

    def is_due(self) -> bool:
        """True once in each interval."""
        if is_due := time.monotonic() - self._since >= self.seconds:
            self.restart()
        return is_due
