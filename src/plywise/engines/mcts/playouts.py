"""Playing a position out: at random, or by the game's own policy."""

from __future__ import annotations

from typing import Any

from plywise.engines.mcts import nodes
from plywise.engines.run import path as paths
from plywise.runtime import kernels as rule
from plywise.runtime import random_numbers
from plywise.runtime.abi import AT_RANDOM
from plywise.runtime.kernels import context_at, inlined, routine, words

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
def _tries(search: Any, ply: int, index: int) -> bool:
    """Play the move at this place on the stack. False if that repeats what may not be repeated."""
    paths.advance(search, ply, paths.move_at(search, index))
    if search.repetition != paths.FORBIDDEN:
        return True
    return not may_repeat(search, ply + 1) or paths.occurrences(search, ply + 1) == 1


@routine
def _step(search: Any, ply: int) -> bool:
    """Play one move, under every rule. False if the game is over."""
    state = paths.state_at(search, ply)
    if search.has_policy:
        count = rule.playout_move(search.rules, (state, search.moves, random_numbers.bits(search)))
        if count == 0:
            return False
        if search.rave:
            words(search.movers)[ply] = nodes.mover_at(search, ply)
        if count != AT_RANDOM and _tries(search, ply, 0):
            return True
        paths.return_to(search, ply)
    count = rule.legal_moves(search.rules, (state, search.moves, search.move_room))
    if count > search.move_room:
        paths.fail(search, paths.MOVES_FULL)
    if count == 0 or paths.failed(search):
        return False
    mover = words(search.movers)[ply] = nodes.mover_at(search, ply)
    if mover < 0 and search.has_odds:  # Even odds need no second listing.
        count = paths.list_chances(search, ply, 0)
        if count:
            return _tries(search, ply, random_numbers.weighted(search, search.odds, count))
    while count:
        index = random_numbers.below(search, count)
        if _tries(search, ply, index):
            return True
        count -= 1
        paths.return_to(search, ply)
        paths.copy_move(search, paths.move_at(search, index), paths.move_at(search, count))
    return False


@inlined
def _play_out_plainly(search: Any, ply: int) -> int:
    """The same as `_step` again and again, for a game with nothing to look out for."""
    rules, moves, room = search.rules, search.moves, search.move_room
    state, other = paths.state_at(search, ply), paths.state_at(search, ply + 1)
    while ply < search.max_ply and not rule.stop_requested(rules):
        count = rule.legal_moves(rules, (state, moves, room))
        if count > room:
            paths.fail(search, paths.MOVES_FULL)
        if count == 0 or paths.failed(search):
            break
        move = paths.move_at(search, random_numbers.below(search, count))
        paths.note_move(search, ply, move)
        rule.play(rules, (state, other, move))
        state, other, ply = other, state, ply + 1
    return ply


@inlined
def _play_out_at_once(search: Any, ply: int) -> int:
    """Gives -1 if that cannot be done. The same game, move by move, then shows why."""
    context, before = context_at(search.rules, 0), search.random
    if context.fault or not context.play_out_at or ply >= search.max_ply:
        return -1
    words(search.odds)[0] = before
    given = (
        paths.state_at(search, ply),
        search.moves,
        search.move_room,
        search.odds,
        search.max_ply - ply,
        search.payoffs,
    )
    plies = rule.play_out(search.rules, given)
    if plies < 0 or context.fault:
        context.fault = 0
        return -1
    search.random, search.ply = words(search.odds)[0], ply + plies
    paths.check_payoffs(search, search.ply)
    if context.fault:
        context.fault, search.random, search.ply = 0, before, ply
        return -1
    return int(search.ply)


@inlined
def play_out(search: Any, start: int) -> int:
    """Leaves the result in `payoffs`, and gives the ply at which the game ended or was cut off."""
    ply, is_drawn = start, False
    if search.repetition or search.has_chance or search.has_policy or search.rave:
        while ply < search.max_ply and not rule.stop_requested(search.rules):
            if search.repetition == paths.DRAW and may_repeat(search, ply):
                is_drawn = paths.is_drawn(search, ply)
            if is_drawn or not _step(search, ply) or paths.failed(search):
                break
            ply += 1
    else:
        end = _play_out_at_once(search, ply)
        if end >= 0:
            return end
        ply = _play_out_plainly(search, ply)
    if rule.stop_requested(search.rules):
        paths.fail(search, paths.STOPPED)
    if is_drawn or ply == search.max_ply:
        paths.call_it_a_draw(search)
    else:
        paths.read_payoffs(search, ply)
    return ply
