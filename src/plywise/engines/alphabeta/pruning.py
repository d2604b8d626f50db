"""What a selective search leaves out or searches less deeply. Amounts are in the game's margins."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.engines.alphabeta import nodes, ordering
from plywise.engines.alphabeta.records import NULL_CODE, frame_at
from plywise.engines.alphabeta.scores import Score, amount, below, ordinal
from plywise.engines.alphabeta.transpositions import AT_LEAST, AT_MOST, NO_MOVE, Known
from plywise.engines.run import path as paths
from plywise.runtime import kernels as rule
from plywise.runtime.kernels import inlined, int32s, routine

TABLE_SIDE = 64
FUTILE, LOSES = -1, -2
"""In place of a reduction."""
MUCH_DEEPER = 3
_PRUNING_DEPTH, _INTERNAL_REDUCTION_DEPTH = 7, 5
_REVERSE_FUTILITY_MARGIN, _FUTILE_MARGIN, _DELTA = 0.8, 0.9, 2.0
_DEEP_CAUTION, _QUIET_LOSS, _NOISY_LOSS = 0.1, 0.2, 0.9
_QUIET_EVASIONS, _EARLY_MOVES = 2, 4
_SINGULAR_DEPTH, _SINGULAR_SHORTFALL, _SINGULAR_MARGIN = 5, 3, 0.02
_NULL_DEPTH, _NULL_REDUCTION, _NULL_MARGIN = 3, 4, 2.0
_HISTORY_A_PLY = ordering.HISTORY_LIMIT // 2
_DOUBLE_MARGIN, _MANY_CUTOFFS = 0.2, 3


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
    needed = _REVERSE_FUTILITY_MARGIN * (depth - 0.7 * is_improving(search, ply))
    needed += _DEEP_CAUTION * depth * depth
    return bool(search.futility and depth <= _PRUNING_DEPTH and lead >= needed * search.margin)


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
    if not rule.null_move(search.rules, (paths.state_at(search, ply), child)):
        return -1
    frame = frame_at(search.frames, ply)
    frame.code, frame.is_quiet, search.ply = NULL_CODE, False, ply + 1
    if search.repetition != paths.ALLOWED:
        rule.repetition_key(
            search.rules, (child, search.keys + (search.past + ply + 1) * paths.KEY_SIZE)
        )
    return max(
        depth - _NULL_REDUCTION - depth // 4 - int(min(lead / (_NULL_MARGIN * search.margin), 2)), 0
    )


@inlined
def gain_of(search: Any, ply: int, move: int) -> float:
    return float(rule.exchange_gain(search.rules, paths.about(search, ply, move)))


@inlined
def refined_estimate(estimate: float, known: Known) -> float:
    """The estimate, or the table's bound where that shows it to be wrong."""
    bound = amount(known.score[1])
    is_wrong = not known.is_decided and known.bounds & (AT_LEAST if bound > estimate else AT_MOST)
    return bound if is_wrong else estimate


@inlined
def deficit_of(estimate: float, alpha: Score, level: int) -> float:
    """What the estimate lacks of alpha. NaN, which prunes nothing, if that is a win or a loss."""
    return amount(alpha[1]) - estimate if alpha[0] == level else np.nan


@inlined
def internal_reduction(search: Any, depth: int) -> bool:
    """Whether to spend a ply less where the table has no move to offer."""
    return bool(search.reductions and depth >= _INTERNAL_REDUCTION_DEPTH)


@inlined
def may_extend(search: Any, ply: int, depth: int) -> bool:
    return bool(search.extensions and depth < search.extension_limit - ply)


@inlined
def may_be_singular(search: Any, ply: int, depth: int, known: Known) -> bool:
    is_sure = known.bounds & AT_LEAST and known.depth >= depth - _SINGULAR_SHORTFALL
    has_move = known.move != NO_MOVE and not known.is_decided
    return bool(
        depth >= _SINGULAR_DEPTH and is_sure and has_move and may_extend(search, ply, depth)
    )


@inlined
def bar_for_others(search: Any, depth: int, known: Known) -> Score:
    level, value = known.score
    return level, ordinal(amount(value) - _SINGULAR_MARGIN * depth * search.margin)


@inlined
def is_doubly_singular(search: Any, ply: int, depth: int, others: Score, bar: Score) -> bool:
    well_short = bar[0], ordinal(amount(bar[1]) - _DOUBLE_MARGIN * search.margin)
    return bool(below(others, well_short) and may_extend(search, ply, depth + 1))


@inlined
def futility_margin(search: Any, depth: int) -> float:
    return float(_FUTILE_MARGIN * (depth + 1) * search.margin)


@inlined
def _is_behind(search: Any, depth: int, deficit: float) -> bool:
    return bool(depth <= _PRUNING_DEPTH and deficit >= futility_margin(search, depth))


@inlined
def is_late(search: Any, ply: int, depth: int, tried: int) -> bool:
    """Whether so many moves have failed that of the quiet ones only threats are still tried."""
    return bool(
        search.move_counts and tried >= (_EARLY_MOVES + depth * depth) << is_improving(search, ply)
    )


@inlined
def has_enough_evasions(search: Any, tried: int, priority: float) -> bool:
    """Past the horizon, only the first few quiet answers to a threat are tried."""
    return bool(
        search.futility and tried >= _QUIET_EVASIONS and ordering.is_quiet(search, priority)
    )


@inlined
def most_won(search: Any, ply: int, move: int) -> float:
    """By a move past the horizon, with a margin. Below 0 if it loses its exchange."""
    gain = gain_of(search, ply, move) if search.exchanges else np.inf
    if gain < 0:
        return gain
    return float(gain + _DELTA * search.margin) if search.futility else np.inf


@inlined
def tries_threats(search: Any, ply: int, depth: int) -> bool:
    """Just after a null move, quiescence also tries quiet threats, which passing may allow."""
    can_tell = search.has_threats and search.has_priority
    return bool(depth == 0 and can_tell and frame_at(search.frames, ply - 1).code == NULL_CODE)


@inlined
def is_safe_threat(search: Any, ply: int, move: int) -> bool:
    return ordering.threatens(search, ply, move) and most_won(search, ply, move) >= 0


@inlined
def is_only_answer(search: Any, ply: int, depth: int, count: int) -> bool:
    """Whether to extend the one move that there is. Where captures are forced, too many are."""
    return bool(count == 1 and search.has_threats and may_extend(search, ply, depth))


@inlined
def before_playing(
    search: Any, ply: int, depth: int, tried: int, move: int, priority: float, deficit: float
) -> int:
    """Futility, move count and exchange pruning. 0 to play the move."""
    if depth > _PRUNING_DEPTH:
        return 0
    is_quiet = ordering.is_quiet(search, priority)
    if search.move_counts and is_quiet:
        is_futile = search.futility and _is_behind(search, depth, deficit)
        if is_futile or is_late(search, ply, depth, tried):
            if not ordering.threatens(search, ply, move):
                return FUTILE if is_futile else LOSES
    left = max(depth - late_move_reduction(search, depth, tried), 0)
    allowed = (_QUIET_LOSS * left * left if is_quiet else _NOISY_LOSS * depth) * search.margin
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
    is_threat = nodes.is_forced(search, ply + 1)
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
        - (not is_scout)
        + frame_at(search.frames, ply).expects_cutoff
        + (frame_at(search.frames, ply + 1).cutoffs > _MANY_CUTOFFS)
        - is_improving(search, ply)
        - (1 if learnt > ordering.KILLER // 2 else int(learnt / _HISTORY_A_PLY))
    )
    return int(max(min(plies, depth - 2) - is_threat, 0))


@inlined
def allowing_for(best: Score, alpha: Score, hope: float) -> Score:
    """A move that was skipped may be worth as much as was hoped of it, though not alpha."""
    if best[0] != alpha[0] or hope != hope:
        return best
    return best[0], max(best[1], min(alpha[1], ordinal(hope)))
