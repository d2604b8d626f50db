"""Zeroed arrays whose pages cost nothing until they are touched."""

from __future__ import annotations

import contextlib
import math
import mmap
import weakref
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.support.errors import LimitExceeded

_SMALL = 1 << 15
_HUGE_PAGE = 2 << 20
_KEPT = 16 << 20
_spare: list[mmap.mmap] = []


def reserve(shape: Any, dtype: Any, at_random: bool = False) -> NDArray[Any]:
    """An array that is read `at_random` gets huge pages, once it outgrows the first."""
    size = (math.prod(shape) if isinstance(shape, tuple) else shape) * np.dtype(dtype).itemsize
    if size <= _SMALL:
        return np.zeros(shape, dtype)
    return np.frombuffer(_map(size, _HUGE_PAGE if at_random else size), dtype).reshape(shape)


def _map(size: int, huge_from: int) -> mmap.mmap:
    private = {"flags": mmap.MAP_PRIVATE} if hasattr(mmap, "MAP_PRIVATE") else {}
    try:
        pages = mmap.mmap(-1, size, **private)
    except (OSError, OverflowError):
        raise LimitExceeded(
            f"The system cannot reserve {size:,} bytes. Give less memory=."
        ) from None
    if size > huge_from and hasattr(mmap, "MADV_HUGEPAGE"):
        with contextlib.suppress(OSError):
            pages.madvise(mmap.MADV_HUGEPAGE, huge_from)
    return pages


def borrow(owner: object, size: int) -> NDArray[np.uint8]:
    """Bytes that hold anything at first, and go back when `owner` does.

    The system takes longer to hand out fresh pages than a short search takes to run, so the
    start of the last block is kept for the next.
    """
    try:
        block = _spare.pop()
    except IndexError:
        block = None
    if block is None or len(block) != size:
        block = _map(size, huge_from=0)
    weakref.finalize(owner, _give_back, block).atexit = False
    return np.frombuffer(block, np.uint8)


def _give_back(block: mmap.mmap) -> None:
    if len(block) > _KEPT and hasattr(mmap, "MADV_DONTNEED"):
        block.madvise(mmap.MADV_DONTNEED, _KEPT)
    if len(block) <= _KEPT or hasattr(mmap, "MADV_DONTNEED"):
        _spare[:] = [block]
