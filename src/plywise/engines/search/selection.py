"""What a selective search leaves out or searches less deeply. Amounts are in the game's margins."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.engines import path as paths
from plywise.engines.search import ordering
from plywise.engines.search.records import NULL_CODE, frame_at
from plywise.native import kernels as rule
from plywise.native.kernels import inlined, int32s, routine

TABLE_SIDE = 64
_STANDING_DEPTH, _STANDING_MARGIN = 7, 0.8
_FUTILE_DEPTH, _FUTILE_BASE, _FUTILE_MARGIN = 7, 0.9, 0.9
_LATE_DEPTH, _LATE_BASE = 7, 3
_LOSING_DEPTH, _QUIET_LOSS, _NOISY_LOSS = 7, 0.25, 1.0
_DELTA = 1.5
_NULL_DEPTH, _NULL_REDUCTION, _NULL_MARGIN = 3, 4, 2.0
_HISTORY_A_PLY = ordering.HISTORY_LIMIT // 2


def reduction_table() -> NDArray[np.int32]:
    """By depth and by how many moves were tried."""
    logs = np.log(np.arange(TABLE_SIDE).clip(1))
    return np.asarray(0.8 + np.outer(logs, logs) / 2.3, np.int32)


@inlined
def is_improving(search: Any, ply: int) -> bool:
    """Whether the estimate is no worse than two plies ago."""
    return bool(
        ply < 2
        or not frame_at(search.frames, ply).estimate < frame_at(search.frames, ply - 2).estimate
    )


@inlined
def stands(search: Any, ply: int, depth: int, lead: float) -> bool:
    """Whether the mover is so far above beta that a few plies are unlikely to change it."""
    needed = _STANDING_MARGIN * search.margin * (depth - 0.7 * is_improving(search, ply))
    return bool(search.futility and depth <= _STANDING_DEPTH and lead >= needed)


@routine
def hand_over(search: Any, ply: int, depth: int, lead: float) -> int:
    """Play a null move, if one is worth trying. Returns the depth to search after it, or -1."""
    if (
        not search.null_move
        or depth < _NULL_DEPTH
        or lead < 0
        or frame_at(search.frames, ply - 1).code == NULL_CODE
    ):
        return -1
    child = paths.state_at(search, ply + 1)
    if not rule.null_move(search.rules, (paths.state_at(search, ply), child)) or paths.failed(
        search
    ):
        return -1
    frame_at(search.frames, ply).code, search.ply = NULL_CODE, ply + 1
    if search.repetition != paths.ALLOWED:
        rule.repetition_key(
            search.rules, (child, search.keys + (search.past + ply + 1) * paths.KEY_SIZE)
        )
    return max(
        depth - _NULL_REDUCTION - depth // 4 - int(min(lead / (_NULL_MARGIN * search.margin), 2)), 0
    )


@inlined
def gain_of(search: Any, ply: int, move: int) -> float:
    search.ply = ply
    return float(rule.exchange_gain(search.rules, (paths.state_at(search, ply), move)))


@inlined
def is_too_late(search: Any, ply: int, depth: int, tried: int) -> bool:
    """Whether enough moves have failed to give up on the quiet ones that are left."""
    enough = (_LATE_BASE + depth * depth) >> (not is_improving(search, ply))
    return bool(search.futility and depth <= _LATE_DEPTH and tried > enough)


@inlined
def is_futile(search: Any, depth: int, deficit: float) -> bool:
    """Whether a quiet move is unlikely to make up what the estimate lacks of alpha."""
    return bool(
        search.futility
        and depth <= _FUTILE_DEPTH
        and deficit >= (_FUTILE_BASE + _FUTILE_MARGIN * depth) * search.margin
    )


@inlined
def loses_too_much(search: Any, ply: int, move: int, depth: int, is_quiet: bool) -> bool:
    allowed = _QUIET_LOSS * depth * depth if is_quiet else _NOISY_LOSS * depth
    return bool(
        search.exchanges
        and depth <= _LOSING_DEPTH
        and gain_of(search, ply, move) < -allowed * search.margin
    )


@inlined
def is_hopeless(search: Any, gain: float, deficit: float) -> bool:
    """For quiescence: a noisy move that loses, or wins too little."""
    return bool(gain < 0 or (search.futility and gain + _DELTA * search.margin <= deficit))


@inlined
def reduction(search: Any, ply: int, depth: int, tried: int, learnt: int, is_scout: bool) -> int:
    """For a quiet move that comes late."""
    plies = int32s(search.reduction_table)[
        min(depth, TABLE_SIDE - 1) * TABLE_SIDE + min(tried + 1, TABLE_SIDE - 1)
    ]
    plies += is_scout - is_improving(search, ply)
    plies -= 1 if learnt > ordering.KILLER // 2 else int(learnt / _HISTORY_A_PLY)
    return int(max(min(plies, depth - 2), 0))
