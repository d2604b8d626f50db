"""The parts that moves share, such as a square to go to, so that a policy need not learn each."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

_MANY_MOVES, _MOVES_A_PART, _MOST_PARTS, _LARGEST_COORDINATE = 200, 3, 4, 20


def _leaves(move: Any) -> Iterator[Any]:
    for each in move if isinstance(move, tuple | list) else [move]:
        yield from _leaves(each) if isinstance(each, tuple | list) else [each]


def _parts(move: Any, are_paired: bool) -> list[str]:
    leaves, size = list(_leaves(move)), 1 + are_paired
    return [repr((at, leaves[at : at + size])) for at in range(0, len(leaves), size)][:_MOST_PARTS]


def parts_of(moves: Sequence[Any]) -> NDArray[np.int32] | None:
    """For each move's number, those of its parts and then -1s. `None` unless that saves much."""
    if len(moves) < _MANY_MOVES:
        return None
    longest = max((list(_leaves(move)) for move in moves), key=len)
    is_small = all(type(n) is int and n < _LARGEST_COORDINATE for m in moves for n in _leaves(m))
    are_paired = is_small and len(longest) > 2 and len(longest) % 2 == 0
    found, numbers = np.full((len(moves) + 1, _MOST_PARTS), -1, np.int32), dict[str, int]()
    for row, move in zip(found, moves, strict=False):
        own = [numbers.setdefault(part, len(numbers)) for part in _parts(move, are_paired)]
        row[: len(own)] = own
    return found if _MOVES_A_PART * len(numbers) < len(moves) else None
