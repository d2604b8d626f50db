"""What a selective search leaves out or searches less deeply. Amounts are in the game's margins."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.engines.alphabeta import ordering
from plywise.engines.alphabeta.records import NULL_CODE, frame_at
from plywise.engines.alphabeta.scores import Score, amount, ordinal
from plywise.engines.alphabeta.transpositions import AT_LEAST, AT_MOST
from plywise.engines.run import path as paths
from plywise.runtime import kernels as rule
from plywise.runtime.kernels import inlined, int32s, routine

TABLE_SIDE = 64
SKIP_THE_REST, FUTILE, LOSES = -1, -2, -3
"""In place of a reduction."""
_PRUNING_DEPTH, _INTERNAL_REDUCTION_DEPTH = 7, 4
_REVERSE_FUTILITY_MARGIN, _FUTILE_MARGIN, _DELTA, _QUIET_LOSS, _NOISY_LOSS = (
    0.8,
    0.9,
    1.5,
    0.25,
    1.0,
)
_QUIET_EVASIONS, _EARLY_MOVES = 2, 4
_SINGULAR_DEPTH, _SINGULAR_SHORTFALL, _SINGULAR_MARGIN = 6, 3, 0.02
_NULL_DEPTH, _NULL_REDUCTION, _NULL_MARGIN = 3, 4, 2.0
_HISTORY_A_PLY = ordering.HISTORY_LIMIT // 2


def reduction_table() -> NDArray[np.int32]:
    """By depth and by how many moves were tried."""
    logs = np.log(np.arange(TABLE_SIDE).clip(1))
    return np.asarray(0.8 + np.outer(logs, logs) / 2.3, np.int32)


@inlined
def late_move_reduction(search: Any, depth: int, tried: int) -> int:
    row, column = min(depth, TABLE_SIDE - 1), min(tried + 1, TABLE_SIDE - 1)
    return int(int32s(search.reduction_table)[row * TABLE_SIDE + column])


@inlined
def is_improving(search: Any, ply: int) -> bool:
    """Whether the estimate is no worse than two plies ago."""
    return bool(
        ply < 2
        or not frame_at(search.frames, ply).estimate < frame_at(search.frames, ply - 2).estimate
    )


@inlined
def reverse_futility(search: Any, ply: int, depth: int, lead: float) -> bool:
    """Whether the mover is so far above beta that a few plies are unlikely to change it."""
    needed = _REVERSE_FUTILITY_MARGIN * search.margin * (depth - 0.7 * is_improving(search, ply))
    return bool(search.futility and depth <= _PRUNING_DEPTH and lead >= needed)


@routine
def play_null_move(search: Any, ply: int, depth: int, lead: float) -> int:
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
def mate_distance(search: Any, ply: int, low: Score, high: Score) -> bool:
    """Whether either player already has a win that none from here can be faster than."""
    return bool(
        (low[0] > search.level and -low[1] <= ply) or (high[0] < search.level and high[1] <= ply)
    )


@inlined
def refined_estimate(search: Any, estimate: float, sign: int, known: Score, bounds: int) -> float:
    """The mover's estimate, or the table's bound where that shows it to be wrong."""
    is_wrong = bounds & (AT_LEAST if amount(known[1]) > sign * estimate else AT_MOST)
    return sign * amount(known[1]) if search.selective and is_wrong else estimate


@inlined
def internal_reduction(search: Any, depth: int) -> bool:
    """Whether to spend a ply less where the table has no move to offer."""
    return bool(search.reductions and depth >= _INTERNAL_REDUCTION_DEPTH)


@inlined
def may_be_singular(
    search: Any, ply: int, depth: int, sign: int, bounds: int, known_depth: int
) -> bool:
    is_sure = (
        bounds & (AT_LEAST if sign > 0 else AT_MOST) and known_depth >= depth - _SINGULAR_SHORTFALL
    )
    return bool(
        search.extensions
        and is_sure
        and _SINGULAR_DEPTH <= depth < search.extension_limit - ply
        and not paths.failed(search)
    )


@inlined
def bar_for_others(search: Any, depth: int, sign: int, known: Score) -> Score:
    return search.level, ordinal(amount(known[1]) - sign * _SINGULAR_MARGIN * depth * search.margin)


@inlined
def _is_behind(search: Any, depth: int, deficit: float) -> bool:
    return bool(depth <= _PRUNING_DEPTH and deficit >= _FUTILE_MARGIN * (depth + 1) * search.margin)


@inlined
def is_late(search: Any, ply: int, depth: int, tried: int) -> bool:
    """Whether so many moves have failed that of the quiet ones only threats are still tried."""
    return bool(
        search.move_counts
        and depth > 0
        and tried >= (_EARLY_MOVES + depth * depth) << is_improving(search, ply)
    )


@inlined
def before_playing(
    search: Any,
    ply: int,
    depth: int,
    tried: int,
    move: int,
    priority: float,
    is_forced: bool,
    deficit: float,
) -> int:
    """0 to play the move. `deficit` is what the estimate lacks of alpha."""
    is_quiet = ordering.is_quiet(search, priority)
    if depth <= 0:
        if is_forced and is_quiet and search.futility and tried >= _QUIET_EVASIONS:
            return SKIP_THE_REST
        gain = gain_of(search, ply, move) if search.exchanges else np.inf
        return (
            FUTILE
            if gain < 0 or (search.futility and gain + _DELTA * search.margin <= deficit)
            else 0
        )
    if is_forced or depth > _PRUNING_DEPTH:
        return 0
    if search.move_counts and is_quiet:
        is_futile = search.futility and _is_behind(search, depth, deficit)
        if is_futile or is_late(search, ply, depth, tried):
            search.ply = ply
            if not rule.threatens(
                search.rules, (paths.state_at(search, ply), move)
            ) or paths.failed(search):
                return FUTILE if is_futile else LOSES
    allowed = (_QUIET_LOSS * depth if is_quiet else _NOISY_LOSS) * depth * search.margin
    return (
        LOSES if search.exchanges and priority <= 0 and gain_of(search, ply, move) < -allowed else 0
    )


@inlined
def after_playing(
    search: Any,
    ply: int,
    depth: int,
    tried: int,
    priority: float,
    learnt: int,
    is_scout: bool,
    deficit: float,
) -> int:
    """The plies by which to search a late move less, or `FUTILE`."""
    if search.has_noise and priority > 0:
        return 0
    is_threat = (
        search.has_must_respond
        and rule.must_respond(search.rules, (paths.state_at(search, ply + 1),)) != 0
    )
    if (
        search.futility
        and _is_behind(search, depth, deficit)
        and not is_threat
        and ordering.is_quiet(search, priority)
    ):
        return FUTILE
    if not search.reductions or depth <= 2 or tried + is_scout <= 1:
        return 0
    plies = (
        late_move_reduction(search, depth, tried)
        + is_scout
        + frame_at(search.frames, ply).expects_cutoff
        - is_improving(search, ply)
        - (1 if learnt > ordering.KILLER // 2 else int(learnt / _HISTORY_A_PLY))
    )
    return int(max(min(plies, depth - 2) - is_threat, 0))


@inlined
def allowing_for_futile(search: Any, best: Score, alpha: Score, estimate: float) -> Score:
    """A move that was skipped may be worth somewhat more than the estimate, though not alpha."""
    if best[0] != alpha[0] or estimate != estimate:
        return best
    return best[0], max(best[1], min(alpha[1], ordinal(estimate + search.margin)))
