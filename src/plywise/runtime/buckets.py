"""The hash of a set's or dict's key, for tables that are built in Python.

`prelude.tables.bucket` computes the same number natively. Equal keys must get equal buckets,
whatever their types: 1, 1.0, True and an IntEnum's 1 are one key.
"""

from __future__ import annotations

import dataclasses
import enum
import numbers
import zlib
from typing import Any

from plywise.core.values import is_generated, is_numpy_scalar

MASK = (1 << 64) - 1
MULTIPLIER = 0x9E3779B97F4A7C15
TAG_SHIFT = 48
INDEX_SHIFT = 32
LARGEST_WHOLE_FLOAT = float(1 << 62)


def compared_fields(cls: type) -> tuple[str, ...] | None:
    """The fields that decide `==`, if the class's `__eq__` was written by `dataclass`."""
    owner = next(base for base in cls.__mro__ if "__eq__" in vars(base))
    if not dataclasses.is_dataclass(owner) or not is_generated(vars(owner)["__eq__"]):
        return None
    return tuple(field.name for field in dataclasses.fields(owner) if field.compare)


def is_odd_tuple(cls: type) -> bool:
    """Whether it has an `__eq__` of its own, so that equal ones may have other items."""
    return issubclass(cls, tuple) and cls.__eq__ is not tuple.__eq__


def bucket(key: Any) -> int:
    if is_odd_tuple(type(key)):
        return 0
    if isinstance(key, complex):
        return bucket((key.real, key.imag) if key.imag else key.real)
    if isinstance(key, str | tuple | bytes):
        code = 1
        for item in key:
            part = ord(str(item)) if isinstance(key, str) else bucket(item)
            code = ((code ^ code >> 29) + part) * MULTIPLIER & MASK
        return code
    if is_numpy_scalar(key) and key.dtype.kind in "biuf":
        return bucket(int(key) if key.dtype.kind != "f" else float(key))
    if isinstance(key, numbers.Integral):
        return int(key) * MULTIPLIER & MASK
    if isinstance(key, float):
        return bucket(int(key)) if abs(float(key)) < LARGEST_WHOLE_FLOAT else 0
    if isinstance(key, frozenset):
        return sum(bucket(item) >> 7 for item in key) * MULTIPLIER & MASK
    if isinstance(key, enum.Enum):
        return bucket(zlib.crc32(str(key.name).encode()))
    if names := compared_fields(type(key)):
        return bucket(tuple(getattr(key, name) for name in names))
    return 0
