"""The scores of positions that alpha-beta does not search: endings, repeats and the like."""

from __future__ import annotations

from typing import Any

import numpy as np

from plywise.engines.alphabeta.scores import VOID, Score, ordinal
from plywise.engines.endgames import probing
from plywise.engines.run import path as paths
from plywise.runtime import kernels as rule
from plywise.runtime.kernels import (
    floats,
    inlined,
    int32s,
    prefetch,
    record_type,
    record_view,
    routine,
)

FILTER_SIZE = 2048
ESTIMATE, ESTIMATES_KEPT = record_type("key", ("value", np.float64)), 1 << 14
estimate_at, _ESTIMATE_BYTES = record_view(ESTIMATE), ESTIMATE.itemsize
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
    key = paths.key_at(search.keys, search.past + ply)
    kept = estimate_at(search.estimates, key.low & ESTIMATES_KEPT - 1)
    check = key.high ^ search.key_salt
    if kept.key != check:
        kept.value = rule.evaluate(search.rules, given)
        kept.key = 0 if paths.failed(search) else check  # A player keeps these for its next move.
    return float(kept.value)


@inlined
def fetch_estimate(search: Any, ply: int) -> None:
    if search.estimates:
        place = paths.key_at(search.keys, search.past + ply).low & ESTIMATES_KEPT - 1
        prefetch(search.estimates + place * _ESTIMATE_BYTES)


@routine
def _repeats_itself(search: Any, ply: int) -> bool:
    """Whether the position has occurred since the root. Whoever chose that could do so again."""
    own = paths.key_at(search.keys, search.past + ply)
    for earlier in range(search.past + 1, search.past + ply):
        other = paths.key_at(search.keys, earlier)
        if other.low == own.low and other.high == own.high:
            return True
    return False


@inlined
def is_drawn(search: Any, ply: int) -> bool:
    if not search.selective or search.repetition != paths.DRAW:
        return paths.is_drawn(search, ply)
    if _repeats_itself(search, ply):
        return True
    may_be_past = int32s(search.past_filter)[
        paths.key_at(search.keys, search.past + ply).low & FILTER_SIZE - 1
    ]
    return bool(may_be_past and paths.is_drawn(search, ply))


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
