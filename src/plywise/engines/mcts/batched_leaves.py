"""Leaves that wait in a batch for a network outside the kernel. Many searches may share one."""

from __future__ import annotations

from typing import Any

from plywise.engines.mcts import expansion, nodes
from plywise.engines.mcts.nodes import edge_at, node_at
from plywise.engines.networks.batches import batch_at
from plywise.engines.run import move_numbers
from plywise.engines.run import path as paths
from plywise.runtime import kernels as rule
from plywise.runtime.abi import WORD
from plywise.runtime.kernels import floats, inlined, input_at, routine, singles, words


@inlined
def _saved_trail(search: Any, number: int) -> Any:
    """Its depth is in place of the root."""
    return words(search.saved_trails + number * (search.max_ply + 2) * WORD)


@inlined
def is_due(search: Any) -> bool:
    """Whether the network must answer before the search goes on."""
    batch = batch_at(search.batch, 0)
    is_last = search.nodes + search.awaited >= search.node_limit
    return bool(search.awaited and (batch.count == batch.room or is_last))


@inlined
def is_open(search: Any, ply: int) -> bool:
    if ply == search.max_ply or paths.is_drawn(search, ply):
        return False
    return not paths.is_finished(search, ply, 0)


@inlined
def _describe(search: Any, batch: Any, ply: int) -> None:
    mover, width = max(paths.to_move(search, ply), 0), search.move_count + 1
    features = singles(batch.features + 4 * batch.count * batch.feature_count)
    legal = singles(batch.legal + 4 * batch.count * width)
    words(batch.movers)[batch.count] = mover
    for index in range(batch.feature_count):
        features[index] = 0
    for place in range(
        rule.inputs(search.rules, (paths.state_at(search, ply), mover, batch.listed))
    ):
        features[input_at(batch.listed, place).index] += input_at(batch.listed, place).amount
    for number in range(width):
        legal[number] = 0
    for index in range(paths.list_moves(search, ply, 0)):
        legal[move_numbers.number_of(search, paths.move_at(search, index))] += 1


@routine
def ask(search: Any, depth: int) -> bool:
    """Add the leaf to the batch. False if it is there already, or a rule has failed."""
    batch, trail = batch_at(search.batch, 0), words(search.trail)
    if node_at(search.tree, trail[depth]).waiting:
        return False
    _describe(search, batch, depth)
    if paths.failed(search):
        return False
    saved = _saved_trail(search, search.awaited)
    for ply in range(depth + 1):
        saved[ply] = trail[ply] if ply else depth
        node_at(search.tree, trail[ply]).waiting += 1
    search.first_item = batch.count - search.awaited
    search.awaited += 1
    batch.count += 1
    return True


@routine
def take_answers(search: Any) -> None:
    batch, trail, payoffs = batch_at(search.batch, 0), words(search.trail), floats(search.payoffs)
    for number in range(search.awaited):
        saved, item = _saved_trail(search, number), search.first_item + number
        depth = search.ply = saved[0]
        for ply in range(depth + 1):
            trail[ply] = saved[ply] if ply else 0
            node_at(search.tree, trail[ply]).waiting -= 1
        for player in range(search.players):
            payoffs[player] = floats(batch.values)[item * search.players + player]
        node = node_at(search.tree, trail[depth])
        priors = singles(batch.priors + 4 * item * (search.move_count + 1))
        for place in range(node.count):
            move = edge_at(search, node.first + place)
            floats(search.odds)[place] = priors[move_numbers.number_of(search, move)]
        if node.count:
            expansion.set_priors(search, node.first, node.count, payoffs[node.mover])
        nodes.back_up(search, depth)
        search.nodes += depth > 0
    search.awaited = 0
