"""Ignoring warnings, from any thread."""

from __future__ import annotations

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_lock = threading.RLock()
warns_of_interpreting = ContextVar("warns_of_interpreting", default=True)


@contextmanager
def quietly() -> Iterator[None]:
    """Two `catch_warnings` that overlap would leave the process with no warnings for good."""
    with _lock, warnings.catch_warnings(action="ignore"):
        yield


@contextmanager
def interpreting_unsaid() -> Iterator[None]:
    """For work that compiles, and so must not hold the lock that the compiler also takes."""
    before = warns_of_interpreting.set(False)
    try:
        yield
    finally:
        warns_of_interpreting.reset(before)
