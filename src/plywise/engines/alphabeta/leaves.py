"""The scores of positions that alpha-beta does not search: endings, repeats and the like."""

from __future__ import annotations

from typing import Any

import numpy as np

from plywise.engines.alphabeta.records import NULL_CODE, frame_at
from plywise.engines.alphabeta.scores import VOID, Score, ordinal
from plywise.engines.endgames import probing
from plywise.engines.run import path as paths
from plywise.runtime import kernels as rule
from plywise.runtime.kernels import (
    floats,
    inlined,
    int32s,
    record_type,
    record_view,
    routine,
)

FILTER_SIZE = 2048
ESTIMATE, ESTIMATES_KEPT = record_type("key", ("value", np.float64)), 1 << 14
estimate_at = record_view(ESTIMATE)
FAR = 1 << 14
"""Added to the plies of a win that a database knows, but not the length of."""


@inlined
def _decided(search: Any, payoff: float, ply: int) -> Score:
    return ordinal(payoff), -ply if ordinal(payoff) > search.level else ply


@inlined
def _ending(search: Any, ply: int) -> Score:
    paths.read_payoffs(search, ply)
    own, other = floats(search.payoffs)[search.player], floats(search.payoffs)[1 - search.player]
    if own == other or ordinal(own) == search.level:
        return search.level, ordinal(own)
    return _decided(search, own, ply)


@inlined
def draw(search: Any) -> Score:
    search.leaves += 1
    return search.level, ordinal(search.draw_utility)


@inlined
def estimate(search: Any, ply: int) -> float:
    """The root player's."""
    search.leaves += 1
    search.horizons += 1
    if not search.has_estimate:
        return float(search.draw_utility)
    given = (paths.state_at(search, ply), search.player)
    if not (search.selective and search.estimates):
        return float(rule.evaluate(search.rules, given))
    # Not the repetition key: an estimate may read what that leaves out, such as a count of moves.
    rule.key(search.rules, (paths.state_at(search, ply), search.key))
    key = paths.key_at(search.key, 0)
    kept = estimate_at(search.estimates, key.low & ESTIMATES_KEPT - 1)
    check = key.high ^ search.key_salt
    if kept.key != check:
        kept.value = rule.evaluate(search.rules, given)
        kept.key = 0 if paths.failed(search) else check  # A player keeps these for its next move.
    return float(kept.value)


@routine
def _recurs(search: Any, ply: int) -> bool:
    """Once since the root is enough, as whoever chose that could do so again.

    No line that can be played leads back past a null move or an irreversible one.
    """
    own, oldest = paths.key_at(search.keys, search.past + ply), -search.past
    if search.has_reversible:
        oldest = ply - rule.reversible_plies(search.rules, (paths.state_at(search, ply),))
    for earlier in range(ply - 1, max(oldest, 0) - 1, -1):
        if frame_at(search.frames, earlier).code == NULL_CODE:
            return False
        other = paths.key_at(search.keys, search.past + earlier)
        if other.low == own.low and other.high == own.high and earlier > 0:
            return True
    may_be_past = oldest <= 0 and int32s(search.past_filter)[own.low & FILTER_SIZE - 1]
    return bool(may_be_past and paths.is_drawn(search, ply))


@inlined
def is_drawn(search: Any, ply: int) -> bool:
    if not search.selective or search.repetition != paths.DRAW:
        return paths.is_drawn(search, ply)
    return _recurs(search, ply)


@routine
def _endgame(search: Any, ply: int) -> tuple[bool, Score]:
    """Whether the database has the position, and its score."""
    result, plies = probing.look_up(search, ply)
    if result == probing.ABSENT:
        return False, VOID
    search.endgame_hits += 1
    if result == probing.DRAWN:
        return True, draw(search)
    probe = probing.probe_at(search.endgames, 0)
    root_player_wins = (result == probing.WON) == (paths.to_move(search, ply) == search.player)
    payoff = probe.payoff if root_player_wins else search.total - probe.payoff
    return True, _decided(search, payoff, ply + plies + FAR * (not probe.has_plies))


@inlined
def final_score(search: Any, ply: int, is_over: bool) -> tuple[bool, Score]:
    """Whether the game is over or in the endgame database, and the root player's score."""
    if is_over:
        return True, _ending(search, ply)
    return _endgame(search, ply) if search.endgames else (False, VOID)
