"""Between the two-bound table and lines of moves, which is how proofs are stored in files.

Keys depend on how the rules were compiled, but a move's place among the legal moves does not.
A tree of lines is kept in depth-first order, one step for each position.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from plywise.engines.run import path as paths
from plywise.engines.solve.proofs import nodes, table
from plywise.engines.solve.proofs.nodes import node_at
from plywise.engines.solve.proofs.scores import later
from plywise.runtime.kernels import inlined, kernel, no_literal, record_type, record_view, routine

STEP = record_type(
    "ply",
    "move",  # The place of the last move among the legal ones.
    "moves",  # How many were legal.
    *("key_low", "key_high", "first_sure", "second_sure"),
    ("work", np.float64),
)
_step_at = record_view(STEP)
COLLECT, REPLAY, ABSORB = range(3)


@inlined
def _identify(search: Any, ply: int) -> None:
    nodes.appraise(search, ply, node_at(search.root, 0))
    nodes.give_key(search, ply, search.root, nodes.node_at(search.root, 0).mover)


@routine
def _collect(search: Any, ply: int, first: int, move: int, moves: int) -> None:
    """List the costly positions from this one on, but for those that were collected before."""
    node = node_at(search.root, 0)
    _identify(search, ply)
    address = 0 if paths.failed(search) or node.mover < 0 else nodes.look_up(search, ply, node)
    entry = table.entry_at(address, 0)
    is_wanted = address != 0 and entry.work >= search.least_work and not entry.collected
    if (ply > 0 and not is_wanted) or search.line_count == search.line_room:
        return
    step = _step_at(search.lines, search.line_count)
    search.line_count += 1
    step.ply, step.move, step.moves, step.work = ply, move, moves, 0.0
    step.key_low, step.key_high = node.key_low, node.key_high
    step.first_sure = later(node.first_sure, -ply)
    step.second_sure = later(node.second_sure, -ply)
    if address:
        step.work, entry.collected = entry.work, 1
    count = paths.list_moves(search, ply, first) if ply < search.max_ply else 0
    for index in range(count):
        paths.advance(search, ply, paths.move_at(search, first + index))
        _collect(search, ply + 1, first + count, index, count)


@routine
def _replay(search: Any) -> int:
    """Fill in the keys. Gives how many steps the rules agreed with."""
    node = node_at(search.root, 0)
    for number in range(search.line_count):
        step = _step_at(search.lines, number)
        search.ply = max(step.ply - 1, 0)
        if step.ply > 0:
            if step.ply > search.max_ply or paths.list_moves(search, search.ply, 0) != step.moves:
                return number
            paths.advance(search, step.ply - 1, paths.move_at(search, step.move))
        _identify(search, step.ply)
        if paths.failed(search):
            return number
        step.key_low, step.key_high = node.key_low, node.key_high
    return int(search.line_count)


@routine
def _absorb(search: Any) -> None:
    node = node_at(search.root, 0)
    search.stored += search.line_count
    table.make_room(search.proofs, 16 * search.stored)
    for number in range(search.line_count):
        step = _step_at(search.lines, number)
        node.key_low, node.key_high = step.key_low, step.key_high
        node.first_sure, node.second_sure = step.first_sure, step.second_sure
        table.remember(search.proofs, node, 0, step.work)


@kernel("book")
def work_on_lines(address: int, task: int) -> int:
    search = nodes.search_at(address, 0)
    search.ply = 0
    if task == REPLAY:
        return _replay(search)
    if task == ABSORB:
        _absorb(search)
    else:
        search.line_count = zero = no_literal(0)
        _collect(search, zero, zero, zero, zero)
    return 0
