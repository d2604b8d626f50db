"""Looking a position up in an endgame database, for any engine."""

from __future__ import annotations

from typing import Any

import numpy as np

from plywise.engines.run import path as paths
from plywise.runtime import kernels as rule
from plywise.runtime.kernels import inlined, int16s, record_type, record_view, uint8s

DRAWN, WON, LOST, ABSENT = range(4)
"""For the side to move. The first three are stored, in two bits each."""
PROBE = record_type(
    *("results", "count"),
    *("plies", "first", "end"),  # For one slice: how soon its positions end, or leave it.
    ("payoff", np.float64),  # Of a win.
    "has_plies",  # Whether that slice is all there is, so that they are the plies to the end.
)
probe_at = record_view(PROBE)


@inlined
def result_at(results: int, index: int) -> int:
    return int(uint8s(results)[index >> 2] >> 2 * (index & 3) & 3)


@inlined
def look_up(path: Any, ply: int) -> tuple[int, int]:
    """The result and the plies, from the record at `path.endgames`."""
    probe = probe_at(path.endgames, 0)
    index = rule.endgame_index(path.rules, (paths.state_at(path, ply),))
    if paths.failed(path) or not 0 <= index < probe.count:
        return ABSENT, 0
    if not probe.first <= index < probe.end:
        return result_at(probe.results, index), 0
    plies = int16s(probe.plies)[index - probe.first]
    return WON * (plies > 0) + LOST * (plies < 0), abs(plies)
