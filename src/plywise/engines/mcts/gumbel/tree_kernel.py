"""One slot's search. The root halves its moves round by round; other nodes follow their policy."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from plywise.engines.mcts.gumbel.records import node_at
from plywise.engines.run import batch_kernel
from plywise.engines.run import path as paths
from plywise.runtime import random_numbers
from plywise.runtime.kernels import floats, inlined, no_literal, routine, words

_MOST_CONSIDERED, _VISITS_ASSUMED, _VALUE_WEIGHT = 16, 50, 0.3
_LEAST_PRIOR = 1e-12


@inlined
def move_of(play: Any, slot: Any, index: int) -> int:
    return int(slot.moves + index * play.move_size)


@inlined
def budget(play: Any, slot: Any) -> int:
    if node_at(slot.nodes, 0).count == 1:
        return 0
    return int(play.simulations)


@routine
def improve(slot: Any, node: Any) -> int:
    """Write each move's score and share. Gives the most visits that any has."""
    visits, most, weight, weighted = 0, 0, 0.0, 0.0
    for index in range(node.first, node.first + node.count):
        child = node_at(slot.nodes, index)
        if child.visits:
            visits, most = visits + child.visits, max(most, child.visits)
            weight += child.prior
            weighted += child.prior * child.total / child.visits
    untried = (node.value + visits * weighted / weight) / (1 + visits) if visits else node.value
    best, total = -np.inf, 0.0
    for index in range(node.first, node.first + node.count):
        child = node_at(slot.nodes, index)
        value = child.total / child.visits if child.visits else untried
        child.score = child.logit + (_VISITS_ASSUMED + most) * _VALUE_WEIGHT * value
        best = max(best, child.score)
    for index in range(node.first, node.first + node.count):
        child = node_at(slot.nodes, index)
        child.share = math.exp(np.float32(child.score - best))
        total += child.share
    for index in range(node.first, node.first + node.count):
        node_at(slot.nodes, index).share /= total
    return int(most)


@inlined
def _visits_due(moves: int, simulations: int, done: int) -> int:
    """How often the move to try next has been tried, in sequential halving."""
    alive = max(min(moves, _MOST_CONSIDERED, simulations // 2), 2)
    rounds, visits = math.ceil(math.log2(alive)), 0
    while True:
        each = max(simulations // (rounds * alive), 1)
        if done < each * alive:
            return int(visits + done // alive)
        done, visits, alive = done - each * alive, visits + each, max(alive // 2, 2)


@inlined
def best_with(slot: Any, visits: int) -> int:
    """Of the root's moves that have been tried so often, after `improve`."""
    best, best_score = 1, -np.inf
    for index in range(1, 1 + node_at(slot.nodes, 0).count):
        child = node_at(slot.nodes, index)
        if child.visits == visits and child.score + child.noise > best_score:
            best, best_score = index, child.score + child.noise
    return best


@routine
def _choose(play: Any, slot: Any, node: Any, ply: int) -> int:
    if node.mover < 0:
        chosen, left = int(node.first), random_numbers.fraction(slot)
        for index in range(node.first, node.first + node.count):
            prior = node_at(slot.nodes, index).prior
            chosen, left = index if prior > 0 and left > 0 else chosen, left - prior
        return chosen
    improve(slot, node)
    if ply == 0:
        return best_with(slot, _visits_due(node.count, budget(play, slot), slot.simulations - 1))
    best, best_lack = int(node.first), -np.inf
    for index in range(node.first, node.first + node.count):
        child = node_at(slot.nodes, index)
        lack = child.share - child.visits / max(node.visits, 1)
        if lack > best_lack:
            best, best_lack = index, lack
    return best


@routine
def look(play: Any, ply: int, is_last: bool) -> tuple[int, int]:
    """The mover, and how many moves were put on the stack. With none, the payoffs are read."""
    paths.return_to(play, ply)
    is_drawn = paths.is_drawn(play, ply)
    count = 0 if is_drawn else paths.list_moves(play, ply, 0)
    if count == 0 and not is_drawn:
        paths.read_payoffs(play, ply)
    elif count == 0 or is_last:
        count = 0
        paths.call_it_a_draw(play)
    mover = paths.to_move(play, ply) if count else 0
    if mover < 0:
        count = paths.list_chances(play, ply, 0)
    return mover, 0 if paths.failed(play) else count


@inlined
def random_move(play: Any, slot: Any, mover: int, count: int) -> int:
    return paths.move_at(
        play,
        random_numbers.weighted(slot, play.odds, count)
        if mover < 0
        else random_numbers.below(slot, count),
    )


@routine
def _play_out(play: Any, slot: Any, ply: int, mover: int, count: int) -> None:
    """It ignores repetition, which is costly to watch for and says little in random play."""
    repetition, play.repetition = play.repetition, paths.ALLOWED
    while count:
        paths.advance(play, ply, random_move(play, slot, mover, count))
        ply += 1
        mover, count = look(play, ply, ply >= play.max_ply)
    play.repetition = repetition


@routine
def _expand(play: Any, slot: Any, node: Any, mover: int, count: int) -> None:
    if slot.node_count + count > play.node_room:
        paths.fail(play, paths.MOVES_FULL)
        return
    node.first, node.count, node.mover = slot.node_count, count, mover
    slot.node_count += count
    for place in range(count):
        child = node_at(slot.nodes, node.first + place)
        child.count, child.visits, child.total, child.logit, child.noise = 0, 0, 0, 0, 0
        child.prior = floats(play.odds)[place] if mover < 0 else 1 / count
        if node.first == 1:
            child.noise = -math.log(-math.log(random_numbers.fraction(slot)))
        paths.copy_move(play, move_of(play, slot, node.first + place), paths.move_at(play, place))
    for at in range((1 + count) * play.players if node.first == 1 else 0):
        floats(slot.totals)[at] = 0


@routine
def _back_up(play: Any, slot: Any) -> None:
    """From `payoffs`."""
    trail, payoffs, span = words(slot.trail), floats(play.payoffs), play.high - play.low
    for player in range(play.players):
        payoffs[player] = min(max(payoffs[player], play.low), play.high)
        floats(slot.totals)[trail[min(slot.depth, 1)] * play.players + player] += payoffs[player]
    mover = -1
    for ply in range(slot.depth + 1):
        node = node_at(slot.nodes, trail[ply])
        if mover >= 0:
            node.total += (payoffs[mover] - play.low) / span
        mover = node.mover if node.count else -1
        if mover >= 0 and node.visits == 0:
            node.value = (payoffs[mover] - play.low) / span
        node.visits += 1
    slot.simulations += 1


@routine
def simulate(play: Any, slot: Any) -> None:
    """One descent. It may leave the slot waiting for the network."""
    trail, ply = words(slot.trail), no_literal(0)
    trail[0] = 0
    while not paths.failed(play):
        node = node_at(slot.nodes, trail[ply])
        if node.count == 0:
            slot.depth = ply
            mover, count = look(play, ply, ply >= play.max_ply)
            if count:
                _expand(play, slot, node, mover, count)
            if paths.failed(play):
                return
            if count and mover >= 0 and play.has_network:
                slot.item = play.batch_count
                batch_kernel.ask(play, ply, mover, count)
                return
            if count == 0 or mover >= 0:
                _play_out(play, slot, ply, mover, count)
                _back_up(play, slot)
                return
        trail[ply + 1] = _choose(play, slot, node, ply)
        paths.advance(play, ply, move_of(play, slot, trail[ply + 1]))
        ply += 1


@routine
def take_answer(play: Any, slot: Any) -> None:
    node = node_at(slot.nodes, words(slot.trail)[slot.depth])
    for index in range(node.first, node.first + node.count):
        child = node_at(slot.nodes, index)
        child.prior = max(
            batch_kernel.prior_of(play, slot.item, move_of(play, slot, index)), _LEAST_PRIOR
        )
        child.logit = math.log(child.prior)
    for player in range(play.players):
        floats(play.payoffs)[player] = floats(play.batch_values)[slot.item * play.players + player]
    _back_up(play, slot)
