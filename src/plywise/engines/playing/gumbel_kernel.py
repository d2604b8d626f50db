"""A seat for self-play, which chooses by Gumbel search and notes the policy that it finds."""

from __future__ import annotations

from typing import Any

from plywise.engines.mcts import halving, nodes
from plywise.engines.mcts.nodes import edge_at, node_at
from plywise.engines.mcts.proofs import proof_at
from plywise.engines.playing import notes, records, tree_kernel
from plywise.engines.run import move_numbers
from plywise.engines.run import path as paths
from plywise.engines.search import playouts
from plywise.runtime import random_numbers
from plywise.runtime.kernels import call_kernel, floats, inlined, kernel, no_literal, routine

_SURE, _SURE_PLIES, _PLAYED_ON = 0.92, 3, 0.2
"""Some games are searched to the end all the same, or a false certainty would never be mended."""


@routine
def _note_search(search: Any, loop: Any, best: int) -> None:
    """The values are those of the policy, over the moves that were tried."""
    root, shares, kept = node_at(search.tree, 0), floats(search.odds), notes.notes_at(loop.notes, 0)
    for place in range(root.count):
        share = 1.0 * (root.first + place == best) if root.is_proven else shares[place]
        number = move_numbers.number_of(search, edge_at(search, root.first + place))
        notes.note_move(kept, number, share)
    for player in range(search.players):
        weight = total = 0.0
        for place in range(0 if root.is_proven else root.count):
            totals = nodes.totals_at(search, place)
            if totals[0]:
                weight += shares[place] + 1e-30
                total += (shares[place] + 1e-30) * totals[1 + player] / totals[0]
        value = proof_at(search, 0)[player] if root.is_proven else total / weight
        floats(kept.found)[player] = paths.finite(value, search.bound)
    if loop.ply:
        kept.last_move = move_numbers.number_of(search, loop.line + (loop.ply - 1) * loop.move_size)


@inlined
def _step(seat: Any, search: Any) -> bool:
    """One simulation. False if all are done."""
    root, draws = node_at(search.tree, 0), floats(seat.scratch)
    if root.count == 0:
        search.first_choice = nodes.NO_CHILD
    else:
        if not seat.has_drawn:
            halving.draw(search, draws)
            seat.has_drawn, search.nodes = True, 0
        if search.nodes >= (seat.nodes if root.count > 1 else 1):
            return False
        search.first_choice = halving.next_child(search, draws, seat.nodes)
    call_kernel(seat.entry, seat.search, 1)
    return True


@inlined
def _is_decided(seat: Any) -> bool:
    if seat.hurries and seat.last_ply < 0:
        seat.plays_on, seat.sure_plies = random_numbers.fraction(seat) < _PLAYED_ON, 0
    return bool(seat.hurries and not seat.plays_on and abs(seat.sure_plies) >= _SURE_PLIES)


@inlined
def _note_certainty(seat: Any, search: Any, loop: Any) -> None:
    value = nodes.scaled(search, floats(notes.notes_at(loop.notes, 0).found)[0])
    sign = int(value > _SURE) - int(value < 1 - _SURE)
    seat.sure_plies = seat.sure_plies + sign if sign * seat.sure_plies > 0 else sign


@routine
def _hurry(seat: Any, search: Any) -> int:
    search.simulation += 1
    paths.copy_state(search, search.states, search.root_state)
    has_moved = playouts.step(search, no_literal(0))
    paths.copy_move(search, seat.move, search.line)
    return records.CHOSE if has_moved and not paths.failed(search) else records.FAILED


@kernel("Gumbel seat")
def think(address: int, _: int) -> int:
    """After `WAITING`, it is called again once the network has answered."""
    seat = records.seat_at(address, 0)
    search, loop = nodes.search_at(seat.search, 0), records.loop_at(seat.loop, 0)
    root = node_at(search.tree, 0)
    if search.awaited:
        call_kernel(seat.entry, seat.search, 0)
    else:
        tree_kernel.plant(seat, search, loop)
        move_numbers.index_moves(search)
        seat.has_drawn, search.node_limit = False, records.NO_LIMIT
        search.ending_plies = 1
        if _is_decided(seat):
            return _hurry(seat, search)
    while not (paths.failed(search) or root.is_proven) and _step(seat, search):
        if search.awaited:
            return records.WAITING
    if paths.failed(search):
        return records.FAILED
    is_proven = root.is_proven != 0
    best = (
        tree_kernel.best_child(seat, search)
        if is_proven
        else halving.conclude(search, floats(seat.scratch))
    )
    _note_search(search, loop, best)
    _note_certainty(seat, search, loop)
    paths.copy_move(search, seat.move, edge_at(search, best))
    return records.CHOSE
