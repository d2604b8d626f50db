"""A quantised network that is updated, not recomputed: only the inputs that changed are added in.

Each player has a sum of the rows of their inputs. The estimate weighs the squares of the mover's
sum and the opponent's, held between 0 and `CEILING`. It may add the game's own linear estimate.
The sums are brought up from the position that was last estimated, so no search needs to know.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from plywise.runtime import kernels as rule
from plywise.runtime import simd
from plywise.runtime.kernels import (
    bit_count,
    context_at,
    floats,
    inlined,
    input_at,
    kernel,
    lowest_bit,
    record_type,
    record_view,
    words,
)
from plywise.runtime.simd import BLOCK
from plywise.support.limits import MASK_BITS

CEILING = 255
NETWORK = record_type(
    "row_size",
    *("outputs", "offsets"),  # For each bucket: two rows of weights, and a number to add.
    "buckets",  # The bucket for each count of inputs.
    ("scale", np.float64),
    *("has_linear", "is_alone", "has_scale"),
    "mask_count",  # 0 if the inputs come as a list.
    *("seats", "changes"),
)
SEAT = record_type(
    *("rows", "sums"),
    *("held", "count"),  # The inputs that are in the sum.
    "listed",  # Room for the next ones.
    *("marks", "mark"),  # For each input, the last time that it was on; and the time now.
    # With masks, `marks` is room for the numbers of those that differ.
)
_network_at, _seat_at = record_view(NETWORK), record_view(SEAT)


@inlined
def _compare_lists(net: Any, seat: Any, count: int) -> int:
    """No branch depends on an input, as the processor could not foresee it."""
    marks, changes, listed, held = words(seat.marks), words(net.changes), seat.listed, seat.held
    before, now, changed = seat.mark, seat.mark + 1, 0
    for place in range(count):
        index = input_at(listed, place).index
        changes[changed] = 2 * index + 1
        changed += marks[index] < before
        marks[index] = now
    for place in range(seat.count):
        index = input_at(held, place).index
        changes[changed] = 2 * index  # Each row has its negation before it.
        changed += marks[index] == before
    seat.count, seat.mark = count, now
    return int(changed)


@inlined
def _compare_masks(net: Any, seat: Any) -> int:
    """Few masks differ, and most of those in two bits or fewer, which are taken with no branch."""
    listed, held, changes = words(seat.listed), words(seat.held), words(net.changes)
    changed = count = unlike = 0
    for number in range(net.mask_count):
        words(seat.marks)[unlike], count = number, count + bit_count(listed[number])
        unlike += listed[number] != held[number]
    for place in range(unlike):
        number = words(seat.marks)[place]
        mask = listed[number]
        differences = mask ^ held[number]
        while True:
            for _ in range(2):
                bit = lowest_bit(differences)
                changes[changed] = 2 * (MASK_BITS * number + bit) + (mask >> (bit & 63) & 1)
                differences, changed = differences & differences - 1, changed + (differences != 0)
            if differences == 0:
                break
    seat.count = count
    return changed


@inlined
def _bring_up(net: Any, seat: Any, changed: int) -> None:
    seat.held, seat.listed = seat.listed, seat.held
    total, rows, size, changes = seat.sums, seat.rows, net.row_size, words(net.changes)
    for at in range(0, size, BLOCK):
        block = simd.load_shorts(total + at)
        for place in range(changed):
            block = simd.add_shorts(block, simd.load_shorts(rows + changes[place] * size + at))
        simd.store_shorts(total + at, block)


@kernel("NNUE")
def evaluate(rules: int, state: int, player: int) -> float:
    context = context_at(rules, 0)
    net = _network_at(context.network, 0)
    share = rule.network_scale(rules, (state,)) if net.has_scale else 1.0
    has_linear = net.has_linear and (share == 0 or not net.is_alone)
    linear = rule.linear(rules, (state, player)) if has_linear else 0.0
    if share == 0:
        return float(linear)
    mover = max(rule.to_move(rules, (state,)), 0)
    for side in range(2):
        seat, count = _seat_at(net.seats, side), 0
        if net.mask_count:
            rule.input_masks(rules, (state, side, seat.listed))
        else:
            count = rule.inputs(rules, (state, side, seat.listed))
        if context.fault:
            return 0.0
        changed = _compare_masks(net, seat) if net.mask_count else _compare_lists(net, seat, count)
        _bring_up(net, seat, changed)
    bucket, size, total = words(net.buckets)[_seat_at(net.seats, mover).count], net.row_size, 0
    for side in range(2):
        sums = _seat_at(net.seats, mover ^ side).sums
        weights = net.outputs + (2 * bucket + side) * size
        for at in range(0, size, BLOCK):
            total += simd.weigh_squares(
                simd.load_shorts(sums + at), np.int16(CEILING), simd.load_shorts(weights + at)
            )
    learnt = (total * net.scale + floats(net.offsets)[bucket]) * share
    return float(linear + (learnt if player == mover else -learnt))
