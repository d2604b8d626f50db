"""Exact results, which pass up the tree as far as a chance turn."""

from __future__ import annotations

from typing import Any

from plywise.engines.mcts import nodes
from plywise.engines.mcts.nodes import edge_at, node_at
from plywise.engines.run import path as paths
from plywise.runtime import kernels as rule
from plywise.runtime.abi import WORD
from plywise.runtime.kernels import fence, floats, inlined, routine, words


@inlined
def proof_at(search: Any, index: int) -> Any:
    return floats(search.proofs + index * (search.players + 1) * WORD)


@inlined
def _mark_proven(search: Any, index: int, parent_mover: int) -> None:
    node = node_at(search.tree, index)
    fence()
    node.is_proven, node.uncertainty = 1, 0.0
    node.mean = nodes.scaled(search, proof_at(search, index)[max(parent_mover, 0)])


@routine
def note_ending(search: Any, index: int, parent_mover: int) -> None:
    """The node is an ending, whose payoffs were just read."""
    for player in range(search.players):
        proof_at(search, index)[player] = floats(search.payoffs)[player]
    proof_at(search, index)[search.players] = 0
    _mark_proven(search, index, parent_mover)


@inlined
def _is_better(search: Any, mover: int, index: int, rival: int) -> bool:
    """Of equal payoffs a win is better sooner, and a loss later."""
    own, other, plies = proof_at(search, index), proof_at(search, rival), search.players
    if own[mover] != other[mover]:
        return bool(own[mover] > other[mover])
    is_loss = search.players > 1 and own[mover] < search.draw_utility
    return bool(own[plies] > other[plies] if is_loss else own[plies] < other[plies])


@inlined
def _settling_child(search: Any, node: Any) -> int:
    """The best move, if that is known. Otherwise 0."""
    best, is_complete = 0, True
    for index in range(node.first, node.first + node.count):
        is_proven = node_at(search.tree, index).is_proven
        fence()
        if not is_proven:
            is_complete = False
        elif best == 0 or _is_better(search, node.mover, index, best):
            best = index
    enough = max(search.best_payoff, search.highest_payoff)
    return best if best and (is_complete or proof_at(search, best)[node.mover] >= enough) else 0


@routine
def spread(search: Any, depth: int) -> None:
    """Go up the trail from this ply, for as long as a node's children settle it."""
    trail = words(search.trail)
    for ply in range(depth, -1, -1):
        node, proof = node_at(search.tree, trail[ply]), proof_at(search, trail[ply])
        if node.is_proven:
            continue
        best = _settling_child(search, node) if node.mover >= 0 else 0
        if best == 0 or not nodes.claim(search, trail[ply]):
            return
        if not node.is_proven:  # Another thread may have been quicker.
            for place in range(search.players + 1):
                proof[place] = proof_at(search, best)[place]
            proof[search.players] += 1
            _mark_proven(search, trail[ply], node_at(search.tree, trail[max(ply - 1, 0)]).mover)
        nodes.release(search, trail[ply])


@inlined
def recall(search: Any, depth: int) -> None:
    """Put the proven leaf's value in `payoffs`."""
    trail = words(search.trail)
    fence()
    for player in range(search.players):
        floats(search.payoffs)[player] = proof_at(search, trail[depth])[player]
    search.ply += int(proof_at(search, trail[depth])[search.players])
    if search.is_shared and depth:  # Threads may have overwritten its mean, or missed a proof.
        _mark_proven(search, trail[depth], node_at(search.tree, trail[depth - 1]).mover)
        spread(search, depth)


@routine
def find_endings(search: Any, node: Any, ply: int) -> None:
    """Prove the moves that end the game, before any is tried."""
    for index in range(node.first, node.first + node.count):
        if rule.stop_requested(search.rules):
            return
        paths.advance(search, ply, edge_at(search, index))
        if paths.is_over(search, ply + 1):
            paths.read_payoffs(search, ply + 1)
            if not paths.failed(search):
                note_ending(search, index, node.mover)
    if not paths.failed(search):
        search.ply = ply
        spread(search, ply)
