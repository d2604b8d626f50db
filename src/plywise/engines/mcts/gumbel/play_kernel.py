"""Carry each slot's game on until it needs the network, and note what the searches found."""

from __future__ import annotations

from typing import Any

from plywise.engines.mcts.gumbel import tree_kernel as tree
from plywise.engines.mcts.gumbel.records import (
    CUT_SHORT,
    ENDED,
    IDLE,
    NOT_BEGUN,
    node_at,
    note_at,
    play_at,
    slot_at,
)
from plywise.engines.run import batch_kernel, move_numbers
from plywise.engines.run import path as paths
from plywise.runtime import kernels as rule
from plywise.runtime import random_numbers
from plywise.runtime.abi import WORD
from plywise.runtime.kernels import floats, inlined, kernel, routine, singles


@inlined
def _own_state(play: Any, slot: Any) -> int:
    """An interpreted position lasts until its address is written again, so two take turns."""
    return int(slot.states + slot.plies % 2 * play.state_size if slot.plies else play.start)


@routine
def _enter(play: Any, slot: Any) -> None:
    """Make the slot's position the root of the path."""
    play.keys, play.past, play.ply, own = (
        slot.keys,
        play.first_past + slot.plies,
        0,
        _own_state(play, slot),
    )
    paths.copy_state(play, play.states, own)


@routine
def _begin(play: Any, slot: Any) -> None:
    mixed = (play.seed + slot.game) * paths.SPREAD
    slot.random, slot.plies, slot.node_count = (mixed ^ mixed >> 29) * paths.SPREAD, 0, 0
    slot.opening = random_numbers.below(slot, play.opening_plies + 1)


@routine
def _move_on(play: Any, slot: Any, move: int) -> None:
    paths.copy_move(play, slot.line + slot.plies * play.move_size, move)
    slot.plies, slot.node_count, play.ply = slot.plies + 1, 0, 0
    child = _own_state(play, slot)
    rule.play(play.rules, (play.states, child, move))
    if play.repetition != paths.ALLOWED:
        rule.repetition_key(play.rules, (child, slot.keys + (play.past + 1) * paths.KEY_SIZE))


@inlined
def _new_note(play: Any, slot: Any, player: int) -> int:
    note = note_at(play.notes, play.note_count)
    note.game, note.player = slot.game, player
    play.note_count += 1
    return int(play.note_count - 1)


@routine
def _note_search(play: Any, slot: Any) -> None:
    """The value is that of the improved policy, over the moves that were tried."""
    root, width = node_at(slot.nodes, 0), play.move_count + 1
    item = _new_note(play, slot, root.mover)
    batch_kernel.describe(
        play, play.ply, root.mover, play.note_features + 4 * item * play.feature_count
    )
    policy = singles(play.note_policy + 4 * item * width)
    values = floats(play.note_values + WORD * item * play.players)
    for number in range(width):
        policy[number] = -1  # It is not legal.
    for index in range(1, 1 + root.count):
        number = move_numbers.number_of(play, tree.move_of(play, slot, index))
        policy[number] = max(policy[number], 0) + node_at(slot.nodes, index).share
    for player in range(play.players):
        weight, total = 1e-30, 1e-30 * floats(slot.totals)[player]
        for index in range(1, 1 + root.count):
            child = node_at(slot.nodes, index)
            if child.visits:
                weight += child.share
                total += (
                    child.share * floats(slot.totals)[index * play.players + player] / child.visits
                )
        values[player] = total / weight


@routine
def _arrive(play: Any, slot: Any) -> None:
    """At a new position: end the game, move at random, or begin a search."""
    mover, count = tree.look(play, play.ply, play.ply > 0)
    if paths.failed(play):
        return
    if count == 0 or slot.plies == play.most_plies:
        item = _new_note(play, slot, CUT_SHORT if count else ENDED)
        for player in range(play.players):
            floats(play.note_values)[item * play.players + player] = (
                play.draw_utility if count else floats(play.payoffs)[player]
            )
        slot.game = IDLE
    elif mover < 0 or slot.plies < slot.opening:
        _move_on(play, slot, tree.random_move(play, slot, mover, count))
    else:
        root, slot.node_count, slot.simulations = node_at(slot.nodes, 0), 1, 0
        root.count = root.visits = 0


@routine
def _carry_on(play: Any, slot: Any) -> None:
    while slot.item == IDLE and play.note_count < play.note_room and paths.count_node(play):
        if slot.game == IDLE:
            if play.next_game >= play.game_limit:
                return
            slot.game, slot.plies, play.next_game = play.next_game, NOT_BEGUN, play.next_game + 1
        if slot.plies == NOT_BEGUN:
            _begin(play, slot)
        _enter(play, slot)
        if slot.node_count == 0:
            _arrive(play, slot)
        elif slot.simulations <= tree.budget(play, slot):
            tree.simulate(play, slot)
        else:
            chosen = tree.best_with(slot, tree.improve(slot, node_at(slot.nodes, 0)))
            _note_search(play, slot)
            if not paths.failed(play):
                _move_on(play, slot, tree.move_of(play, slot, chosen))


@kernel("self-play")
def exchange(address: int, _: int) -> int:
    """Take in the answers to the last batch, and fill the next."""
    play = play_at(address, 0)
    for number in range(play.slot_count):
        slot = slot_at(play.slots, number)
        if slot.item != IDLE:
            tree.take_answer(play, slot)
            slot.item = IDLE
    play.batch_count = play.note_count = 0
    for number in range(play.slot_count):
        if not paths.failed(play):
            play.slot = number
            _carry_on(play, slot_at(play.slots, number))
    return 0
