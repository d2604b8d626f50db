"""Zeroed arrays whose pages cost nothing until they are touched."""

from __future__ import annotations

import contextlib
import mmap
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.core.errors import LimitExceeded

_SMALL = 1 << 15
_HUGE_PAGE = 2 << 20


def reserve(shape: Any, dtype: Any, at_random: bool = False) -> NDArray[Any]:
    """An array that is read `at_random` gets huge pages, once it outgrows the first."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    if size <= _SMALL:
        return np.zeros(shape, dtype)
    private = {"flags": mmap.MAP_PRIVATE} if hasattr(mmap, "MAP_PRIVATE") else {}
    try:
        pages = mmap.mmap(-1, size, **private)
    except (OSError, OverflowError):
        raise LimitExceeded(f"The system cannot reserve {size:,} bytes. Give less memory=.") from None
    if at_random and size > _HUGE_PAGE and hasattr(mmap, "MADV_HUGEPAGE"):
        with contextlib.suppress(OSError):
            pages.madvise(mmap.MADV_HUGEPAGE, _HUGE_PAGE)
    return np.frombuffer(pages, dtype).reshape(shape)
