"""Calling code that may never return."""

from __future__ import annotations

import ctypes
import math
import threading
import time
from collections.abc import Callable
from typing import Any

_POLL_SECONDS, _UNWINDING_SECONDS = 0.1, 0.3


def call_within(job: Callable[[], Any], limit: float | None) -> tuple[bool, Any] | None:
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
        return answers[0] if answers else None
    finally:
        if not answers and thread.ident:
            ctypes.pythonapi.PyThreadState_SetAsyncExc(
                ctypes.c_ulong(thread.ident), ctypes.py_object(SystemExit)
            )
            thread.join(_UNWINDING_SECONDS)
