"""A table for rules that are not yet trusted: one that wrongly loops for ever is stopped."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from plywise.compiler.program import NativeTable

_LOOK_SECONDS, _LOOKS = 1.0, 10


class WatchedTable(NativeTable):
    _running: object = None
    """Another object for each call."""

    def call(self, rule: str, *arguments: Any) -> Any:
        self._running = object()
        try:
            return super().call(rule, *arguments)
        finally:
            self._running = None

    @contextmanager
    def watched(self) -> Iterator[None]:
        done = threading.Event()
        threading.Thread(target=self._watch, args=(done,), daemon=True).start()
        try:
            yield
        finally:
            done.set()

    def _watch(self, done: threading.Event) -> None:
        """It counts looks at one call, so neither slow CPython nor a suspended process trips it."""
        last, looks = None, 0
        while not done.wait(_LOOK_SECONDS):
            running = self._running
            last, looks = running, looks + 1 if running is last else 1
            if running is not None and looks >= _LOOKS:
                self.context["stop"] = 1
