"""What self-play keeps for a network to learn from: each position, and what a search made of it."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from plywise.engines.run import path as paths
from plywise.runtime import kernels as rule
from plywise.runtime.kernels import (
    floats,
    inlined,
    input_at,
    int32s,
    record_type,
    record_view,
    routine,
    singles,
)

NOTES = record_type(
    *("samples", "sample_count", "sample_room", "first_of_game"),
    "values",  # For each sample and player. They are NaN where nothing was searched.
    *("entries", "entry_count", "entry_room"),
    *("listed", "input_room", "are_relative"),
    "is_open",  # Whether the last sample is of the present position.
    ("foresight", np.float64),  # Lambda.
    ("bound", np.float64),
)
SAMPLE = record_type("first", *((name, np.int32) for name in ("inputs", "moves", "viewer")))
"""Its entries are the inputs that are on, and then for each move its number and its share."""
notes_at, sample_at = record_view(NOTES), record_view(SAMPLE)
SHARE_BITS = 15
WHOLE_SHARE = (1 << SHARE_BITS) - 1


@inlined
def values_of(notes: Any, number: int, players: int) -> Any:
    return singles(notes.values + 4 * number * players)


@routine
def note_position(loop: Any, state: int, mover: int, count: int) -> None:
    """Inputs that are relative are noted as each player sees them, and the mover last."""
    notes = notes_at(loop.notes, 0)
    viewers = loop.players if notes.are_relative else 1
    notes.is_open = (
        notes.sample_count + viewers <= notes.sample_room
        and notes.entry_count + viewers * notes.input_room + count <= notes.entry_room
    )
    for turn in range(viewers if notes.is_open else 0):
        sample = sample_at(notes.samples, notes.sample_count)
        sample.first, sample.moves = notes.entry_count, 0
        sample.viewer = (max(mover, 0) + 1 + turn - viewers) % loop.players
        sample.inputs = rule.inputs(loop.rules, (state, np.int64(sample.viewer), notes.listed))
        for place in range(sample.inputs):
            int32s(notes.entries)[sample.first + place] = input_at(notes.listed, place).index
        values_of(notes, notes.sample_count, loop.players)[0] = math.nan
        notes.entry_count += sample.inputs
        notes.sample_count += 1


@inlined
def note_move(notes: Any, number: int, share: float) -> None:
    int32s(notes.entries)[notes.entry_count] = number << SHARE_BITS | int(share * WHOLE_SHARE)
    notes.entry_count += 1
    sample_at(notes.samples, notes.sample_count - 1).moves += 1


@routine
def close_game(loop: Any) -> None:
    """Turn its values into lambda-returns. A game that found no room is dropped."""
    notes = notes_at(loop.notes, 0)
    if not notes.is_open and notes.sample_count > notes.first_of_game:
        notes.sample_count = notes.first_of_game
        notes.entry_count = sample_at(notes.samples, notes.sample_count).first
    for player in range(loop.players - 1, -1, -1):  # The first's NaN is needed to the last.
        target = paths.finite(floats(loop.payoffs)[player], notes.bound)
        for number in range(notes.sample_count - 1, notes.first_of_game - 1, -1):
            values = values_of(notes, number, loop.players)
            if not math.isnan(values[0]):
                target += (1 - notes.foresight) * (values[player] - target)
            values[player] = target
    notes.first_of_game = notes.sample_count
