"""When long work writes down its progress. What it writes is its own affair."""

from __future__ import annotations

from collections.abc import Callable

from plywise.support.storage import FilePath
from plywise.support.throttle import Throttle


class Checkpoint:
    """Saved every so many seconds, and at the end of a `with` block, however that comes.

    With no path it does nothing.
    """

    def __init__(
        self, path: FilePath | None, write: Callable[[FilePath], object], seconds: float
    ) -> None:
        self._path, self._write, self._throttle = path, write, Throttle(seconds)

    def save(self) -> None:
        if self._path is not None:
            self._write(self._path)
        self._throttle.restart()

    def save_if_due(self) -> None:
        if self._throttle.is_due():
            self.save()

    def __enter__(self) -> Checkpoint:
        return self

    def __exit__(self, *_: object) -> None:
        self.save()
