"""Calling code that may never return."""

from __future__ import annotations

import math
import sys
import threading
import time
from collections.abc import Callable
from types import FrameType
from typing import Any

from plywise.support.interrupting import raise_in
from plywise.support.sources import is_users

_POLL_SECONDS, _UNWINDING_SECONDS = 0.1, 0.3


class StuckCall:
    """Tells when one call of the user's code has lasted too long, within a longer job."""

    def __init__(self, limit: float) -> None:
        self.limit, self.has_happened = limit, False
        self._call: FrameType | None = None
        self._since = 0.0

    def __call__(self, thread: int) -> bool:
        frame, outermost = sys._current_frames().get(thread), None
        while frame is not None:
            file = frame.f_code.co_filename
            outermost = (
                frame
                if is_users(file) and not file.startswith(("<frozen", "<string"))
                else outermost
            )
            frame = frame.f_back
        if outermost is None or outermost is not self._call:
            self._call, self._since = outermost, time.monotonic()
        self.has_happened = time.monotonic() - self._since > self.limit
        return self.has_happened


def call_within(
    job: Callable[[], Any], limit: float | None, is_stuck: Callable[[int], bool] | None = None
) -> tuple[bool, Any] | None:
    """Whether the job succeeded, and its answer or error. `None` if it was told to end."""
    answers: list[tuple[bool, Any]] = []

    def run() -> None:
        try:
            answers.append((True, job()))
        except BaseException as error:
            answers.append((False, error))

    thread = threading.Thread(target=run, daemon=True)
    deadline = time.monotonic() + (limit or math.inf)
    thread.start()
    try:
        while not answers and time.monotonic() < deadline:
            thread.join(min(deadline - time.monotonic(), _POLL_SECONDS))
            if is_stuck is not None and is_stuck(thread.ident or 0):
                break
        return answers[0] if answers else None
    finally:
        if not answers and thread.ident:
            raise_in(thread.ident, SystemExit)
            thread.join(_UNWINDING_SECONDS)
