"""What self-play keeps to learn from: each position, what a search made of it, and each ending."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from plywise.engines.run import path as paths
from plywise.runtime import kernels as rule
from plywise.runtime.abi import INPUT, WORD
from plywise.runtime.kernels import (
    context_at,
    floats,
    inlined,
    input_at,
    record_type,
    record_view,
    routine,
)

NOTES = record_type(
    *("samples", "values", "count", "room"),  # Values are for each sample and player.
    *("inputs", "input_count", "input_room"),
    *("moves", "move_count", "move_room"),  # As inputs: a move's number, and its share.
    "viewers",  # So many players' inputs are noted, the mover's last.
    "keeps_chance",
    ("hopeless", np.float64),  # A value that ends the game, or NaN.
    *("found", "found_moves", "is_noisy", "last_move"),  # From the seat, for the next sample.
    ("payoff", np.float64),
)
SAMPLE = record_type(
    "game",
    *((name, np.int32) for name in ("inputs", "moves", "last_move")),
    ("linear", np.float32),  # The game's own estimate, where a network adds to that.
    ("payoff", np.float32),  # The mover's, where alpha-beta's value is infinite.
    *((name, np.int8) for name in ("mover", "viewer", "is_noisy", "is_random")),
)
notes_at, sample_at = record_view(NOTES), record_view(SAMPLE)
ENDED, CUT_OFF = -1, -2
"""In place of a viewer, in a game's last sample. Its values are the payoffs."""
INPUT_SIZE = INPUT.itemsize


@inlined
def values_of(notes: Any, number: int, players: int) -> Any:
    return floats(notes.values + WORD * number * players)


@inlined
def are_full(notes: Any) -> bool:
    """Past each room there is space for one more position, and for an ending."""
    return bool(
        notes.count >= notes.room
        or notes.input_count >= notes.input_room
        or notes.move_count >= notes.move_room
    )


@inlined
def note_move(notes: Any, number: int, share: float) -> None:
    entry = input_at(notes.moves, notes.move_count + notes.found_moves)
    entry.index, entry.amount, notes.found_moves = number, share, notes.found_moves + 1


@inlined
def _new_sample(notes: Any, game: Any, viewer: int, players: int, values: Any) -> Any:
    sample = sample_at(notes.samples, notes.count)
    sample.game, sample.viewer, sample.mover = game.number, viewer, -1
    sample.inputs = sample.moves = 0
    for player in range(players):
        values_of(notes, notes.count, players)[player] = values[player]
    notes.count += 1
    return sample


@inlined
def forget_search(notes: Any, players: int) -> None:
    notes.found_moves, notes.is_noisy, notes.last_move = 0, False, -1
    for player in range(players):
        floats(notes.found)[player] = math.nan


@routine
def note_position(loop: Any, game: Any, mover: int) -> bool:
    """Once its move is chosen. False if the game is given up, with its result in `payoffs`."""
    notes, state = notes_at(loop.notes, 0), paths.state_at(loop, loop.ply)
    found = floats(notes.found)
    if game.choices < game.opening or paths.is_drawing(loop, state):
        return True
    for turn in range(notes.viewers if mover >= 0 or notes.keeps_chance else 0):
        viewer = (max(mover, 0) + 1 + turn - notes.viewers) % loop.players
        sample = _new_sample(notes, game, viewer, loop.players, found)
        listed = notes.inputs + notes.input_count * INPUT_SIZE
        sample.inputs, sample.mover = rule.inputs(loop.rules, (state, viewer, listed)), mover
        sample.is_noisy, sample.last_move = notes.is_noisy, notes.last_move
        sample.is_random, sample.linear = mover >= 0 and math.isnan(found[0]), 0
        sample.payoff = notes.payoff
        notes.input_count += sample.inputs
        if turn == notes.viewers - 1:
            sample.moves = notes.found_moves
            notes.move_count += notes.found_moves
            if context_at(loop.rules, 0).linear_at:
                sample.linear = rule.linear(loop.rules, (state, viewer))
    is_given_up = abs(found[0]) >= notes.hopeless
    for player in range(loop.players if is_given_up else 0):
        floats(loop.payoffs)[player] = math.copysign(math.inf, found[player])
    return not is_given_up


@routine
def note_ending(loop: Any, game: Any) -> None:
    kind = CUT_OFF if game.is_cut_off else ENDED
    _new_sample(notes_at(loop.notes, 0), game, kind, loop.players, floats(loop.payoffs))
