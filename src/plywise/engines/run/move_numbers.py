"""The number that an encoding gives each move, from the words that the rules have for it."""

from __future__ import annotations

from typing import Any

from plywise.engines.run import path as paths
from plywise.runtime.kernels import inlined, int32s, routine

FIELDS = ("known_moves", "move_count", "move_slots", "slot_mask")
"""A slot holds a move's number plus 1."""


@inlined
def _slot_of(search: Any, move: int) -> int:
    slot, slots = paths.move_hash(search, move) & search.slot_mask, int32s(search.move_slots)
    while slots[slot] and not paths.is_same_move(
        search, move, search.known_moves + (slots[slot] - 1) * search.move_size
    ):
        slot = slot + 1 & search.slot_mask
    return int(slot)


@inlined
def number_of(search: Any, move: int) -> int:
    """Moves that the encoding has not seen share its last number."""
    number = int32s(search.move_slots)[_slot_of(search, move)]
    return int(number - 1 if number else search.move_count)


@routine
def index_moves(search: Any) -> None:
    """Unless that is done. A last word of `move_slots` says so."""
    slots = int32s(search.move_slots)
    for number in range(0 if slots[search.slot_mask + 1] else search.move_count):
        slots[_slot_of(search, search.known_moves + number * search.move_size)] = number + 1
    slots[search.slot_mask + 1] = 1
