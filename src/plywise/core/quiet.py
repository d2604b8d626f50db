"""Ignoring warnings, from any thread."""

from __future__ import annotations

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

_lock = threading.RLock()


@contextmanager
def quietly() -> Iterator[None]:
    """Two `catch_warnings` that overlap would leave the process with no warnings for good."""
    with _lock, warnings.catch_warnings(action="ignore"):
        yield
