"""Information-set MCTS. Each simulation plays one sampled world to its end.

A node is all that its mover has seen and done since the root, so nobody's choice depends on what is
hidden from them, and choices that are made at once stay so. Each player gains a node a simulation.
In an open game the position is all that matters, so there a node is a position and its mover.
"""

from __future__ import annotations

from typing import Any

from plywise.engines.hidden import records, rounds, selection
from plywise.engines.hidden.records import (
    LEVELS,
    NO_CHOICE,
    NO_NODE,
    choice_at,
    edge_at,
    mind_at,
    mixed,
    node_at,
)
from plywise.engines.run import path as paths
from plywise.engines.search import averages, leaf_values, playouts
from plywise.runtime import kernels as rule
from plywise.runtime import random_numbers
from plywise.runtime.abi import WORD
from plywise.runtime.kernels import floats, inlined, kernel, no_literal, routine, words

MOVE_ON, SETTLE = -1, -2
"""In place of a number of simulations."""


@inlined
def _state(search: Any, level: int) -> int:
    return int(search.levels + level * search.state_size)


@inlined
def _sight(search: Any, state: int, player: int, time: int) -> int:
    rule.observe(search.rules, (state, player, search.key))
    return mixed(2 * time, words(search.key)[0])


@inlined
def _deed(search: Any, move: int, time: int) -> int:
    return records.with_move(search, 2 * time + 1, move)


@routine
def _sign_of(search: Any, mover: int, count: int) -> int:
    """The same for the same moves in any order."""
    sign = mover
    for index in range(count):
        sign += records.with_move(search, count, paths.move_at(search, index))
    return sign


@inlined
def _knowledge(search: Any, level: int, mover: int) -> int:
    """Observing is dear, so a player catches up only when they have a choice to make."""
    if search.is_open:
        return _sight(search, _state(search, level), mover, no_literal(0))
    mind = mind_at(search.minds, mover)
    for earlier in range(mind.level, level + 1):
        mind.known += _sight(search, _state(search, earlier), mover, earlier + mind.delay)
    mind.level = level + 1
    return int(mind.known)


@inlined
def _hold_to_root(search: Any, sign: int) -> None:
    search.is_telltale |= search.root_sign != 0 and search.root_sign != sign
    search.root_sign = sign


@routine
def _choose(search: Any, level: int, mover: int, count: int) -> int:
    """The address of a player's move."""
    mind = mind_at(search.minds, mover)
    is_root = mover == search.player and search.root_choice == NO_CHOICE
    if mind.has_left or (count == 1 and not is_root):
        return paths.move_at(search, random_numbers.below(search, count))
    sign = _sign_of(search, mover, count)
    if is_root:  # Every world has the one root.
        _hold_to_root(search, sign)
        mind.known, mind.level, mind.delay = search.root_known, level + 1, search.root_time - level
    number = records.node_for(search, mixed(_knowledge(search, level, mover), sign), count)
    if number == NO_NODE:
        mind.has_left = True
        return paths.move_at(search, random_numbers.below(search, count))
    if is_root:
        search.root, search.root_choice = number, search.choice_count
    node, choice = node_at(search.tree, number), choice_at(search.choices, search.choice_count)
    choice.node, choice.mover, mind.has_left = number, mover, node.visits == 0
    if search.has_rounds and node.visits >= 2 * count:
        choice.edge, choice.odds = selection.by_regret(search, node)
    else:
        choice.edge, choice.odds = selection.by_ucb(search, node), 0.0
    search.choice_count += 1
    return records.edge_move(search, choice.edge)


@routine
def _descend(search: Any) -> int:
    """Gives the ply reached, whose state is then the path's."""
    level = ply = search.ply = search.choice_count = no_literal(0)
    last, searcher = LEVELS - 1, mind_at(search.minds, search.player)
    is_first_round = search.is_open != 0
    while level < last and ply < search.max_ply:
        state = _state(search, level)
        if level and is_first_round:
            is_first_round = rule.is_mid_round(search.rules, (state,)) != 0
        count = paths.moves_in(search, state)
        mover = rule.to_move(search.rules, (state,)) if count else 0
        if level == 0 and not paths.failed(search):
            search.is_telltale = count == 0
            if not search.has_rounds and mover != search.player:
                _hold_to_root(search, mover)
        if count == 0 or search.is_telltale or paths.failed(search):
            break
        if mover < 0:
            search.root_choice = LEVELS if level == 0 else search.root_choice
            count = paths.chances_at(search, state, 0)
            move = paths.move_at(search, random_numbers.weighted(search, search.odds, count))
        else:
            move = _choose(search, level, mover, count)
            search.round_choices = search.choice_count if is_first_round else search.round_choices
            mind = mind_at(search.minds, mover)
            mind.known += _deed(search, move, level + mind.delay)
        if paths.failed(search):
            break
        if searcher.has_left:  # The others get about one more turn in their trees.
            last = min(last, level + search.players)
        level += 1
        ply = paths.play_through(search, ply, state, _state(search, level), move)
    paths.copy_state(search, paths.state_at(search, ply), _state(search, level))
    return ply


@routine
def _back_up(search: Any) -> None:
    payoffs, row = floats(search.payoffs), 0
    if 0 <= search.root_choice < LEVELS:
        chosen = choice_at(search.choices, search.root_choice).edge
        row = chosen - node_at(search.tree, search.root).first
    totals = floats(search.root_totals + row * (search.players + 1) * WORD)
    totals[0] += 1
    for player in range(search.players):
        payoffs[player] = paths.finite(payoffs[player], search.bound)
        totals[1 + player] += payoffs[player]
    if search.fits:
        leaf_values.blend(search)
    if search.is_open and search.root_choice < LEVELS:
        rounds.note(search)
    for player in range(search.players):
        search.samples, gap = search.samples + 1, payoffs[player] - search.mean
        search.mean += gap / search.samples
        search.squares += gap * (payoffs[player] - search.mean)
    for index in range(search.choice_count):
        choice = choice_at(search.choices, index)
        edge, payoff = edge_at(search.edges, choice.edge), payoffs[choice.mover]
        if choice.odds > 0:
            selection.add_regrets(search, choice, payoff)
        edge.visits, edge.total = edge.visits + 1, edge.total + payoff
        node_at(search.tree, choice.node).visits += 1


@routine
def _simulate(search: Any) -> None:
    paths.copy_state(search, search.levels, search.pool + search.world * search.state_size)
    for player in range(search.players):
        mind = mind_at(search.minds, player)
        mind.known, mind.level, mind.delay, mind.has_left = ~search.root_known, 0, 0, False
    search.root_choice = NO_CHOICE
    ply = _descend(search)
    if search.is_telltale or paths.failed(search):
        return
    if search.fits:
        leaf_values.estimate(search, ply)
    end = playouts.play_out(search, ply)
    if not paths.failed(search):
        _back_up(search)
    if search.has_averages and not paths.failed(search):
        averages.learn(search, ply, end)


@routine
def _move_on(search: Any) -> None:
    """The last root is at level 0, and `line` has the `ply` moves since. The player's own nodes
    then serve the new root. What the others knew is not known, so theirs are left behind.
    """
    plies, ply = search.ply, 0
    while ply < plies and not (search.is_open or paths.failed(search)):
        state, child = _state(search, ply % 2), _state(search, 1 - ply % 2)
        move = search.line + ply * search.move_size
        if rule.to_move(search.rules, (state,)) == search.player:
            search.root_known += _deed(search, move, search.root_time)
        rule.play(search.rules, (state, child, move))
        if not paths.is_drawing(search, child):
            search.root_time += 1
            search.root_known += _sight(search, child, search.player, search.root_time)
        ply += 1
    if plies < 0 or 2 * search.edge_count > search.edge_room:
        records.forget(search)
        search.root_known = search.root_time = 0
    search.root = search.root_sign = search.nodes = 0


@kernel("ISMCTS")
def simulate(address: int, simulations: int) -> int:
    """To `MOVE_ON` by fewer than no plies is to start afresh. `SETTLE` writes `root_odds`."""
    search = records.search_at(address, 0)
    if simulations == MOVE_ON:
        _move_on(search)
    for number in range(simulations):
        search.world = number % search.pool_count
        _simulate(search)
        if search.is_telltale or paths.failed(search):
            break
        search.nodes += 1
    if simulations == SETTLE and rounds.can_be_solved(search):
        rounds.solve(search)
    elif simulations == SETTLE and search.root:
        selection.settle(search)
    return 0
