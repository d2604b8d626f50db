"""Playing a position out: at random, by move averages, by patterns, or by the game's own policy."""

from __future__ import annotations

from typing import Any

from plywise.engines.run import move_numbers
from plywise.engines.run import path as paths
from plywise.engines.search import averages, pattern_moves
from plywise.runtime import kernels as rule
from plywise.runtime import random_numbers
from plywise.runtime.abi import AT_RANDOM
from plywise.runtime.kernels import inlined, routine, words

FIELDS = (
    *("has_policy", "has_odds", "has_rave", "has_patterns"),
    *move_numbers.FIELDS,
    *("notes_movers", "movers"),  # Who played at each ply.
    *averages.FIELDS,
    *("seen", "simulation"),
)
SEEN_SLOTS = 1 << 13
"""`seen` has the last simulation that met a key, by its low bits. It spares most looks back."""


@inlined
def may_repeat(search: Any, ply: int) -> bool:
    """Notes the position. False if it is surely new."""
    slot = paths.key_at(search.keys, search.past + ply).low & SEEN_SLOTS - 1
    last = words(search.seen)[slot]
    words(search.seen)[slot] = max(last, search.simulation)
    return bool(last >= search.simulation)


@inlined
def _policy_move(search: Any, ply: int, state: int) -> int:
    """1 if the game's policy has put a move on the stack, 0 at the end, or else `AT_RANDOM`."""
    if not search.has_policy:
        return AT_RANDOM
    count = rule.playout_move(search.rules, (state, search.moves, random_numbers.bits(search)))
    if count and search.notes_movers:
        words(search.movers)[ply] = rule.to_move(search.rules, (state,))
    return int(count)


@inlined
def _list_moves(search: Any, ply: int, state: int) -> tuple[int, bool]:
    """Gives their number, and whether their odds may be uneven."""
    count = paths.moves_in(search, state)
    if not count or not (search.has_odds or search.notes_movers):
        return count, False
    mover = words(search.movers)[ply] = rule.to_move(search.rules, (state,))
    return count, mover < 0 and search.has_odds != 0


@inlined
def _choose(search: Any, ply: int, state: int, count: int) -> int:
    if search.has_patterns and count > 1 and words(search.movers)[ply] >= 0:
        return pattern_moves.choose(search, ply, state, words(search.movers)[ply], count)
    if search.has_averages and count > 1 and words(search.movers)[ply] >= 0:
        return averages.choose(search, ply, words(search.movers)[ply], count)
    return random_numbers.below(search, count)


@inlined
def _tries(search: Any, ply: int, index: int) -> bool:
    """Play the move at this place on the stack. False if that repeats what may not be repeated."""
    paths.advance(search, ply, paths.move_at(search, index))
    if search.repetition != paths.FORBIDDEN:
        return True
    return not may_repeat(search, ply + 1) or paths.occurrences(search, ply + 1) == 1


@routine
def step(search: Any, ply: int) -> bool:
    """Play one move under a repetition rule. False if the game is over."""
    state = paths.state_at(search, ply)
    count = _policy_move(search, ply, state)
    if count != AT_RANDOM and (count == 0 or _tries(search, ply, 0)):
        return count != 0
    paths.return_to(search, ply)
    count, has_odds = _list_moves(search, ply, state)
    if has_odds:
        count = paths.list_chances(search, ply, 0)
        if count:
            return _tries(search, ply, random_numbers.weighted(search, search.odds, count))
    while count:
        index = _choose(search, ply, state, count)
        if _tries(search, ply, index):
            return True
        count -= 1
        paths.return_to(search, ply)
        paths.copy_move(search, paths.move_at(search, index), paths.move_at(search, count))
    return False


@inlined
def _next_move(search: Any, ply: int, state: int) -> int:
    """Its place on the stack, or -1 at the end of the game."""
    count = _policy_move(search, ply, state)
    if count != AT_RANDOM:
        return count - 1
    count, has_odds = _list_moves(search, ply, state)
    if has_odds:
        count = paths.chances_at(search, state, 0)
    if count == 0:
        return -1
    if has_odds:
        return random_numbers.weighted(search, search.odds, count)
    return _choose(search, ply, state, count)


@inlined
def _play_in_place(search: Any, ply: int) -> int:
    """With no repetition rule, no move is taken back, so one state is enough."""
    rules, state = search.rules, paths.scratch_state(search, ply)
    paths.copy_state(search, state, paths.state_at(search, ply))
    while ply < search.max_ply and not rule.stop_requested(rules):
        index = _next_move(search, ply, state)
        if index < 0:
            break
        first_draw = ply + 1
        ply = paths.play_through(search, ply, state, state, paths.move_at(search, index))
        for draw in range(first_draw, ply if search.notes_movers else 0):
            words(search.movers)[draw] = -1
    paths.copy_state(search, paths.state_at(search, ply), state)
    return ply


@inlined
def play_out(search: Any, start: int) -> int:
    """Leaves the result in `payoffs`, and gives the ply at which the game ended or was cut off."""
    ply, is_drawn = start, False
    if search.repetition:
        while ply < search.max_ply and not rule.stop_requested(search.rules):
            if search.repetition == paths.DRAW and may_repeat(search, ply):
                is_drawn = paths.is_drawn(search, ply)
            if is_drawn or not step(search, ply) or paths.failed(search):
                break
            ply += 1
    else:
        ply = _play_in_place(search, ply)
    if rule.stop_requested(search.rules):
        paths.fail(search, paths.STOPPED)
    if is_drawn or ply >= search.max_ply:
        paths.call_it_a_draw(search)
    else:
        paths.read_payoffs(search, ply)
    return ply
