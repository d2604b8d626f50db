"""Exact search with a null window: does the root give each player the score that they need?

A node first looks at all its children without searching any, since the game's bounds or the table
often settle one. Only then are the rest ordered and searched.
"""

from __future__ import annotations

import math
from typing import Any

from plywise.engines.run import path as paths
from plywise.engines.solve.proofs import guide, nodes, parallel, table
from plywise.engines.solve.proofs.nodes import NODE_SIZE, node_at, sure
from plywise.engines.solve.proofs.scores import HOPELESS
from plywise.runtime import kernels as rule
from plywise.runtime.abi import WORD
from plywise.runtime.kernels import floats, inlined, kernel, no_literal, routine, words

HISTORY_BITS, GUESS = 12, 2
_HISTORY_MASK = (1 << HISTORY_BITS) - 1
_LIGHT_WORK, _LIGHT_BUDGET = 5.0, 200
"""At plies whose nodes usually cost fewer nodes than this, the table costs more than it saves."""
_DIVE_WORK, _FEW_CUTS, _TABLED_WORK = 300.0, 0.04, 5.0
"""A dive is for plies with less work than this, at which a smaller share is settled at a look."""
_CUT_DECAY, _DOUBT_A_DIVE = 1 / 256, 4e-6
"""Dives see no such share, so they raise it until a look is taken again."""
_DIVE_BUDGET, _DEEPEST_GUESS = 20_000, 10
_SHARED_WORK = 100.0
"""Below this, threads do not tell each other where they are."""
_WORK_DECAY, _MOST_WORK_COUNTED = 1 / 64, 4000
_CHORES_EVERY = 1 << 8
_CHEAP_BUCKETS, _STORES_A_BUCKET = 1 << 15, 6
"""Fresh pages and cache misses cost more than losing the cheapest entries does."""
_SETTLED = -1


@inlined
def _history_slot(search: Any, mover: int, move: int) -> int:
    return (2 * paths.move_hash(search, move) + mover) & _HISTORY_MASK


@inlined
def _presume_no_gain(search: Any, node: Any) -> None:
    nodes.assure(node, search.defender, search.presumed_sure, HOPELESS)


@routine
def _close_cycle(search: Any, ply: int, child: Any) -> None:
    """The shortest win never repeats a position, so a line that does is taken to fail.

    That is sound for the positions in between only if the repeated one does fail. `misled` says
    afterwards whether it did not.
    """
    for earlier in range(ply + 1):
        ancestor = node_at(words(search.trail)[earlier], 0)
        if ancestor.key_low == child.key_low and ancestor.key_high == child.key_high:
            ancestor.is_presumed = 1
            _presume_no_gain(search, child)


@inlined
def _survey(
    search: Any, ply: int, first: int, count: int, node: Any, light: bool
) -> tuple[int, int]:
    """Gather the undecided children at `first`, and give their number or `_SETTLED`.

    Also gives the least that the opponent is sure of after any other move.
    """
    mover, base, conceded, undecided = node.mover, search.children + first * NODE_SIZE, -HOPELESS, 0
    own_need, other_need = nodes.need(search, mover), nodes.need(search, 1 - mover)
    for index in range(first, first + count):
        child = node_at(base, undecided)
        child.move = paths.move_at(search, index)
        paths.advance(search, ply, child.move)
        nodes.appraise(search, ply + 1, child)
        search.nodes += 1
        if paths.failed(search):
            return _SETTLED, HOPELESS
        if sure(child, mover) >= own_need:
            _cut(search, ply, node, child)
            return _SETTLED, HOPELESS
        if sure(child, 1 - mover) >= other_need:
            conceded = min(conceded, sure(child, 1 - mover))
            continue
        if not light:
            nodes.give_key(search, ply + 1, base + undecided * NODE_SIZE, child.mover)
            if paths.failed(search):
                return _SETTLED, HOPELESS
            table.fetch_early(search.proofs, child)
        undecided += 1
    return undecided, conceded


@inlined
def _cut(search: Any, ply: int, node: Any, child: Any) -> None:
    nodes.assure(node, node.mover, sure(child, node.mover), HOPELESS)
    if ply == 0:
        search.root_move = child.move


@inlined
def _rate(search: Any, ply: int, mover: int, base: int, count: int) -> None:
    for index in range(count):
        child = node_at(base, index)
        if not search.has_priority:
            child.promise = floats(search.history)[_history_slot(search, mover, child.move)]
        else:
            child.promise = rule.move_priority(search.rules, paths.about(search, ply, child.move))


@inlined
def _outranks(child: Any, other: Any) -> bool:
    """Equals go in the order listed: a fixed order makes transpositions more likely."""
    is_earlier = (child.promise == other.promise) & (child.move < other.move)
    return bool((child.promise > other.promise) | is_earlier)


@inlined
def _next_child(base: int, count: int) -> int:
    best = 0
    for index in range(1, count):
        best = index if _outranks(node_at(base, index), node_at(base, best)) else best
    return best


@routine
def _next_free_child(search: Any, ply: int, base: int, count: int) -> int:
    """The most promising child that no other thread is in, if there is one."""
    best = -1
    for index in range(count):
        if not parallel.is_taken(search, ply + 1, node_at(base, index)):
            if best < 0 or _outranks(node_at(base, index), node_at(base, best)):
                best = index
    return best if best >= 0 else _next_child(base, count)


@inlined
def _drop(base: int, index: int, count: int) -> None:
    for word in range(NODE_SIZE // WORD):
        words(base + index * NODE_SIZE)[word] = words(base + (count - 1) * NODE_SIZE)[word]


@routine
def _do_chores(search: Any) -> None:
    search.next_chores = search.nodes + _CHORES_EVERY
    if search.member == 0:
        stored = search.stored * search.team_size
        table.make_room(search.proofs, max(stored // _STORES_A_BUCKET, min(stored, _CHEAP_BUCKETS)))
    else:
        table.wait_for_room(search.proofs)


@inlined
def _must_unwind(search: Any, ply: int) -> bool:
    return paths.failed(search) or (search.team_size > 1 and parallel.recalled_to(search) <= ply)


@routine
def _dive(search: Any, ply: int, first: int, address: int) -> None:
    """Near the end, where a look at every child seldom settles a node: plain alpha-beta.

    It gives up, leaving the node undecided, if the end proves to be far off.
    """
    node, count = node_at(address, 0), nodes.list_sufficient(search, ply, first)
    mover, below, conceded = node.mover, search.children + first * NODE_SIZE, -HOPELESS
    own_need, other_need = nodes.need(search, mover), nodes.need(search, 1 - mover)
    child, is_sorted = node_at(below, 0), count > 1 and search.has_priority
    has_table = floats(search.usual_work)[ply + 1] > _TABLED_WORK
    if is_sorted:
        guide.rate_moves(search, ply, first, count)
    if node.is_keyed:  # Only now, since its entry takes this long to come from memory.
        nodes.look_up(search, ply, node)
        if nodes.is_decided(search, node):
            return
    for index in range(first, first + count):
        move = guide.take_best(search, first, count) if is_sorted else paths.move_at(search, index)
        paths.advance(search, ply, move)
        if has_table:
            nodes.give_key(search, ply + 1, below, 1 - mover)
            table.fetch_early(search.proofs, child)
        nodes.appraise(search, ply + 1, child)
        search.nodes += 1
        if not nodes.is_decided(search, child):
            began = search.nodes
            if began > search.light_until or ply + 1 >= search.max_ply or paths.failed(search):
                return
            child.is_keyed = has_table and child.mover != mover
            _dive(search, ply + 1, first + count, below)
            if child.is_keyed:
                _note_work(search, ply + 1, search.nodes - began)
                nodes.store(search, ply + 1, child, search.nodes - began)
        if paths.failed(search):
            return
        if sure(child, mover) >= own_need:
            nodes.assure(node, mover, sure(child, mover), HOPELESS)
            return
        if sure(child, 1 - mover) < other_need:
            return
        conceded = min(conceded, sure(child, 1 - mover))
    if count:
        nodes.assure(node, mover, HOPELESS, conceded)


@inlined
def _note_work(search: Any, ply: int, work: int) -> None:
    usual = floats(search.usual_work)
    usual[ply] += (min(work, _MOST_WORK_COUNTED) - usual[ply]) * _WORK_DECAY


@inlined
def _is_settled_by_a_dive(search: Any, ply: int, first: int, address: int) -> bool:
    node, began = node_at(address, 0), search.nodes
    search.light_until = began + _DIVE_BUDGET
    floats(search.usual_cuts)[ply] += _DOUBT_A_DIVE
    _dive(search, ply, first, address)
    _note_work(search, ply, search.nodes - began)
    if node.is_keyed:
        nodes.store(search, ply, node, search.nodes - began)
    return nodes.is_decided(search, node)


@routine
def _visit(search: Any, ply: int, first: int, address: int) -> None:
    """Search an undecided node until one player is sure of what they need."""
    node, began = node_at(address, 0), search.nodes
    if nodes.must_stop(search):
        return
    if began >= search.next_chores:
        _do_chores(search)
    if ply >= search.max_ply:
        search.too_deep = 1
        if search.watches_cycles:
            _presume_no_gain(search, node)
        else:
            paths.fail(search, paths.STOPPED)
        return
    usual_work = floats(search.usual_work)[ply]
    cuts = floats(search.usual_cuts)
    is_lean = ply > 0 and max(cuts[ply - 1], cuts[ply]) < _FEW_CUTS  # For both players.
    if is_lean and usual_work < _DIVE_WORK:
        if _is_settled_by_a_dive(search, ply, first, address):
            return
    if node.is_keyed:
        search.light_until = began + _LIGHT_BUDGET
    light = usual_work < _LIGHT_WORK and began < search.light_until and ply > 0
    shared = search.team_size > 1 and node.is_keyed and usual_work > _SHARED_WORK
    if shared:
        parallel.enter(search, ply, node)
    words(search.trail)[ply] = address
    count = nodes.list_sufficient(search, ply, first)
    mover, base = node.mover, search.children + first * NODE_SIZE
    own_need, other_need = nodes.need(search, mover), nodes.need(search, 1 - mover)
    undecided, conceded = _survey(search, ply, first, count, node, light)
    cuts[ply] += ((undecided <= 0) - cuts[ply]) * _CUT_DECAY * (not search.watches_cycles)
    if count == 0:  # Every move would repeat a position.
        nodes.read_ending(search, ply, node)
        undecided = _SETTLED
    if undecided > 1:
        _rate(search, ply, mover, base, undecided)  # Meanwhile the table's entries arrive.
    index = 0
    while index < undecided and not light:
        child = node_at(base, index)
        nodes.look_up(search, ply + 1, child)
        if search.watches_cycles and not nodes.is_decided(search, child):
            _close_cycle(search, ply, child)
        if sure(child, mover) >= own_need:
            _cut(search, ply, node, child)
            undecided = _SETTLED
        elif sure(child, 1 - mover) >= other_need:
            conceded = min(conceded, sure(child, 1 - mover))
            _drop(base, index, undecided)
            undecided -= 1
        else:
            index += 1
    is_high = search.last_heavy_ply - ply >= guide.LEAST_HEIGHT
    if undecided > 1 and search.estimate_error and is_high:
        guide.add_promise(search, ply, first + count, mover, base, undecided)
    tried = 0
    while undecided > 0 and not _must_unwind(search, ply):
        if shared and tried:
            index = _next_free_child(search, ply, base, undecided)
        else:
            index = _next_child(base, undecided)
        child = node_at(base, index)
        if tried and child.is_keyed:  # An elder's search may have come through it.
            table.recall(search.proofs, child, ply + 1)
        if not nodes.is_decided(search, child):
            paths.advance(search, ply, child.move)
            _visit(search, ply + 1, first + count, base + index * NODE_SIZE)
        tried += 1
        if search.team_size > 1 and parallel.recalled_to(search) == ply + 1:
            parallel.resume(search)
        if sure(child, mover) >= own_need:
            _cut(search, ply, node, child)
            if not search.has_priority:
                floats(search.history)[_history_slot(search, mover, child.move)] += undecided
            undecided = _SETTLED
        elif sure(child, 1 - mover) >= other_need:
            conceded = min(conceded, sure(child, 1 - mover))
            _drop(base, index, undecided)
            undecided -= 1
    if undecided == 0:
        nodes.assure(node, mover, HOPELESS, conceded)
    work = search.nodes - began
    if node.is_keyed:  # Even when stopped: its work leads a checkpoint to the proofs below it.
        nodes.store(search, ply, node, work)
    if shared:
        parallel.leave(search, ply, node, nodes.is_decided(search, node))
    if not search.watches_cycles:
        _note_work(search, ply, work)
    elif node.is_presumed and sure(node, 1 - search.defender) >= nodes.need(
        search, 1 - search.defender
    ):
        search.misled = 1


@kernel("exact search")
def search_root(address: int, wants_move: int) -> int:
    """With `wants_move`, go on until a move is known that gives the mover what they need."""
    search = nodes.search_at(address, 0)
    if wants_move == GUESS:
        depth = min(search.last_heavy_ply // 2 + 2, _DEEPEST_GUESS)
        search.guess = guide.estimate(
            search, no_literal(0), no_literal(1), depth, -math.inf, math.inf
        )
        return 0
    root = node_at(search.root, 0)
    search.root_move = 0
    while not paths.failed(search):
        parallel.resume(search)
        nodes.enter_root(search)
        if paths.failed(search) or (nodes.is_decided(search, root) and not wants_move):
            break
        _visit(search, no_literal(0), no_literal(1), search.root)
        if parallel.recalled_to(search) > 0 or search.root_move:
            break
    return 0
