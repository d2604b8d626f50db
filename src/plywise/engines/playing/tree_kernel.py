"""A seat that chooses by Monte Carlo tree search, and keeps its tree from move to move."""

from __future__ import annotations

from typing import Any

from plywise.engines.mcts import nodes, picking, reuse_kernel
from plywise.engines.mcts.nodes import edge_at, node_at
from plywise.engines.mcts.proofs import proof_at
from plywise.engines.playing import records
from plywise.engines.run import path as paths
from plywise.engines.search import averages
from plywise.engines.search.playouts import SEEN_SLOTS
from plywise.runtime.abi import WORD
from plywise.runtime.declarations import also_in_kernels
from plywise.runtime.kernels import call_kernel, floats, kernel, routine, words

also_in_kernels += (picking.pick, picking.best_of_puzzle, picking.proof_rank)
_NODE_WORDS, _SLICE = nodes.NODE.itemsize // WORD, 8


@routine
def _follow(search: Any, loop: Any, last_ply: int) -> int:
    """The node that the moves since then lead to, or 0."""
    index = 0
    for ply in range(last_ply, loop.ply):
        node, index = node_at(search.tree, index), 0
        for child in range(node.first, node.first + node.count):
            if paths.is_same_move(search, edge_at(search, child), loop.line + ply * loop.move_size):
                index = child
        if index == 0:
            return 0
    return index if node_at(search.tree, index).count else 0


@routine
def plant(seat: Any, search: Any, loop: Any) -> None:
    kept = search.tree_size, search.simulation
    records.enter(seat)
    (search.tree_size, search.simulation), search.player = kept, seat.player
    index = _follow(search, loop, seat.last_ply) if seat.last_ply >= 0 else 0
    if index:
        records.fill(search.marks, search.tree_size // 2 + 1, 0)
        reuse_kernel.slide_subtree(search, index)
    else:
        records.fill(search.tree, _NODE_WORDS, 0)
        search.tree_size = 1
    if search.has_averages and seat.last_ply < 0:
        records.fill(search.averages, averages.SLOTS, 0)
    records.fill(search.root_totals, seat.count * (search.players + 1), 0)
    if search.repetition:
        records.fill(search.seen, SEEN_SLOTS * (seat.last_ply < 0), 0)
        for ply in range(max(seat.last_ply, 0), loop.ply + 1):
            words(search.seen)[paths.key_at(loop.keys, ply).low & SEEN_SLOTS - 1] = records.NO_LIMIT


@routine
def best_child(seat: Any, search: Any) -> int:
    root, table = node_at(search.tree, 0), floats(seat.scratch)
    for place in range(root.count):
        child, row = node_at(search.tree, root.first + place), place * picking.COLUMNS
        totals = nodes.totals_at(search, place)
        best = floats(search.root_bests + place * 2 * WORD)
        worth, plies = child.mean / search.scale + search.zero, float(picking.UNPROVEN)
        if child.is_proven:
            proof = proof_at(search, root.first + place)
            worth, plies = proof[search.player], proof[search.players]
        table[row + picking.VISITS], table[row + picking.PRIOR] = child.visits, child.prior
        table[row + picking.WORTH] = (
            worth if child.visits or child.is_proven else search.draw_utility
        )
        table[row + picking.PLIES] = plies
        table[row + picking.BEST] = best[0] if totals[0] else -picking.ENDLESS
        table[row + picking.BEST_PLIES] = best[1] if totals[0] else picking.ENDLESS
    if search.players == 1 and not search.has_chance and not root.is_proven:
        return int(root.first + picking.best_of_puzzle(table, root.count))
    given = search.draw_utility, search.scale, search.players, root.is_proven != 0
    return int(root.first + picking.pick(table, root.count, *given))


@kernel("Monte Carlo seat")
def think(address: int, _: int) -> int:
    seat = records.seat_at(address, 0)
    search, loop = nodes.search_at(seat.search, 0), records.loop_at(seat.loop, 0)
    began = records.now(loop)
    plant(seat, search, loop)
    while not (paths.failed(search) or node_at(search.tree, 0).is_proven):
        call_kernel(seat.entry, seat.search, _SLICE if seat.seconds > 0 else records.NO_LIMIT)
        if records.since(loop, began) >= seat.seconds:
            break
    if records.has_failed(seat):
        return records.FAILED
    if node_at(search.tree, 0).count == 0:
        return records.GAVE_UP
    paths.copy_move(search, seat.move, edge_at(search, best_child(seat, search)))
    return records.CHOSE
