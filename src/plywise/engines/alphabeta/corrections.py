"""Correction history: how far searches have found the estimate to be out, in positions alike."""

from __future__ import annotations

from typing import Any

import numpy as np

from plywise.core.hooks import PARTS
from plywise.engines.alphabeta import leaves, ordering
from plywise.engines.alphabeta.records import frame_at
from plywise.engines.alphabeta.scores import Score, amount
from plywise.engines.alphabeta.transpositions import AT_LEAST, AT_MOST
from plywise.engines.run import path as paths
from plywise.runtime import kernels as rule
from plywise.runtime.kernels import inlined, routine, singles

_BITS = 13
SIZE = 2 * PARTS << _BITS
_RATE_A_PLY, _LARGEST_STEP, _LARGEST = 0.012, 0.25, 1.0
"""The last two are in margins."""


@inlined
def _place(search: Any, ply: int, part: int, side: int) -> int:
    key = rule.correction_key(search.rules, (paths.state_at(search, ply), part))
    mixed = (key ^ key >> 32) * paths.SPREAD >> 64 - _BITS & (1 << _BITS) - 1
    return int(2 * (part << _BITS | mixed) + (search.player ^ (side < 0)))


@routine
def estimate(search: Any, ply: int, side: int) -> float:
    """The mover's."""
    found = side * leaves.estimate(search, ply)
    for part in range(PARTS if search.corrections and search.selective else 0):
        found += singles(search.corrections)[_place(search, ply, part, side)]
    return float(found)


@routine
def learn(
    search: Any, ply: int, depth: int, score: Score, bounds: int, best: int, side: int
) -> None:
    """From a search's score, unless that leaves the estimate open or comes of a noisy move."""
    error = amount(score[1]) - frame_at(search.frames, ply).estimate
    if not (bounds & (AT_LEAST if error > 0 else AT_MOST) and abs(error) < np.inf):
        return
    if bounds & AT_LEAST and search.has_noise and ordering.priority_of(search, ply, best) > 0:
        return
    paths.return_to(search, ply)
    most, table = _LARGEST_STEP * search.margin, singles(search.corrections)
    step = max(min(error * depth * _RATE_A_PLY, most), -most)
    for part in range(PARTS):
        place = _place(search, ply, part, side)
        table[place] += step - table[place] * abs(step) / (_LARGEST * search.margin)
