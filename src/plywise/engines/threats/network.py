"""A small network that says which points to try, and what budget a win will take.

It sees only lines, so it suits any board. A ray is the lines through a point that overlap, such
as those along one row. Each empty point that is in a line with stones gets, in turn:

    seen     the sum of a row of weights for what each side has on each of its rays
    told     a layer on that
    heard    the sum of what the other points of its lines tell, by the state of each line
    judged   a layer on those two, from which comes its logit

The budget comes from a layer on the sum of all that is judged.
"""

from __future__ import annotations

import itertools
import math
from typing import Any

import numpy as np

from plywise.engines.threats import board
from plywise.engines.threats.board import BLOCK, LONGEST, ONES, OPEN, THREES, TWOS
from plywise.runtime import simd
from plywise.runtime.kernels import inlined, int16s, lowest_bit, routine, singles, uint8s, words

WIDTH, ROW, RAYS, CODES = simd.SINGLES, simd.BLOCK, 4, 256
_SIZES = (2 * CODES, 1, WIDTH + 1, 2 * LONGEST, WIDTH + 1, WIDTH, 1, WIDTH + 1, 1)
RAY, SEEING, TELLING, HEARING, JUDGING, RECALLING, POLICY, POOLING, VALUE, ROWS = (
    itertools.accumulate(_SIZES, initial=0)
)
"""Where each part begins. A layer is a row for each input, and then its biases."""
SEEN, TOLD, HEARD, JUDGED, TOLD_SLOPE, HEARD_SLOPE, KINDS = range(7)
POOL_SHARE, USUAL_BUDGET, BUDGET_SCALE = 1 / 32, 20.0, 8.0
"""Slot 0 stands for every point that takes no part. It holds the pool as seen and judged."""


@inlined
def row(search: Any, slot: int, kind: int) -> int:
    return int(search.rows + (slot * KINDS + kind) * ROW)


@inlined
def weight(search: Any, number: int) -> Any:
    return simd.load(search.weights + number * ROW)


@inlined
def rectified(block: Any) -> Any:
    return simd.clamp(block, np.float32(0), np.float32(np.inf))


@inlined
def _mixed(search: Any, layer: int, inputs: int, total: Any) -> Any:
    other = simd.filled(np.float32(0))
    for n in range(0, WIDTH, 2):  # Two sums, so that neither waits for the other.
        total = simd.add_product(total, simd.filled(singles(inputs)[n]), weight(search, layer + n))
        other = simd.add_product(
            other, simd.filled(singles(inputs)[n + 1]), weight(search, layer + n + 1)
        )
    return total + other


@inlined
def slot_in(search: Any, line: int, place: int) -> int:
    return int(int16s(search.slots)[board.points_of(search, line)[place]])


@inlined
def _note_line(search: Any, line: int, side: int, plane: int) -> None:
    live, slots = int16s(search.live), int16s(search.slots)
    live[2 * search.live_count], live[2 * search.live_count + 1] = line, side * LONGEST + plane
    search.live_count += 1
    for place in range(LONGEST):
        point = board.points_of(search, line)[place]
        if board.is_empty(search, point):
            if not slots[point]:
                slots[point] = search.active_count = search.active_count + 1
                int16s(search.active)[search.active_count] = point
                words(search.codes)[search.active_count] = 0
            ray = uint8s(search.line_rays)[line * LONGEST + place]
            code = 1 if plane == ONES else 6 if plane == TWOS else 30
            uint8s(search.codes)[2 * (slots[point] * RAYS + ray) + side] += code


@routine
def _list_points(search: Any, ply: int) -> None:
    for slot in range(1, search.active_count + 1):
        int16s(search.slots)[int16s(search.active)[slot]] = 0
    search.active_count = search.live_count = 0
    for side in range(2):
        planes = board.planes_at(search, ply, side)
        for plane in range(THREES, OPEN):
            for word in range(search.line_words):
                lines = planes[BLOCK * word + plane] & ~planes[BLOCK * word + plane - 1]
                while lines:
                    _note_line(search, 64 * word + lowest_bit(lines), side, plane)
                    lines &= lines - 1


@inlined
def ray_row(search: Any, slot: int, number: int) -> int:
    return int(RAY + (number & 1) * CODES + uint8s(search.codes)[2 * RAYS * slot + number])


@inlined
def line_total(search: Any, line: int, kind: int) -> Any:
    total = simd.filled(np.float32(0))
    for place in range(LONGEST):
        total += simd.load(row(search, slot_in(search, line, place), kind))
    return total


@inlined
def add_to(address: int, block: Any) -> None:
    simd.store(address, simd.load(address) + block)


@routine
def judge(search: Any, ply: int) -> float:
    """The budget, for the attacker to move. Each slot's logit is left in `logits`."""
    _list_points(search, ply)
    zero = simd.filled(np.float32(0))
    for slot in range(1, search.active_count + 1):
        seen = weight(search, SEEING)
        for number in range(2 * RAYS):
            seen += weight(search, ray_row(search, slot, number))
        simd.store(row(search, slot, SEEN), rectified(seen))
    for slot in range(1, search.active_count + 1):
        told = _mixed(search, TELLING, row(search, slot, SEEN), weight(search, TELLING + WIDTH))
        simd.store(row(search, slot, TOLD), rectified(told))
        simd.store(row(search, slot, HEARD), zero)
    for index in range(search.live_count):
        line, state = int16s(search.live)[2 * index], int16s(search.live)[2 * index + 1]
        total, hearing = line_total(search, line, TOLD), weight(search, HEARING + state)
        for place in range(LONGEST):
            slot = slot_in(search, line, place)
            add_to(row(search, slot, HEARD), (total - simd.load(row(search, slot, TOLD))) * hearing)
    pool = zero
    for slot in range(1, search.active_count + 1):
        judged = _mixed(search, JUDGING, row(search, slot, HEARD), weight(search, JUDGING + WIDTH))
        judged = rectified(_mixed(search, RECALLING, row(search, slot, TOLD), judged))
        simd.store(row(search, slot, JUDGED), judged)
        singles(search.logits)[slot] = simd.total(judged * weight(search, POLICY))
        pool += judged
    simd.store(row(search, 0, SEEN), pool * simd.filled(np.float32(POOL_SHARE)))
    pool = rectified(_mixed(search, POOLING, row(search, 0, SEEN), weight(search, POOLING + WIDTH)))
    simd.store(row(search, 0, JUDGED), pool)
    return float(USUAL_BUDGET + BUDGET_SCALE * simd.total(pool * weight(search, VALUE)))


@routine
def normalise(search: Any) -> None:
    """The logits become the logarithms of probabilities."""
    logits, most, total = singles(search.logits), -np.inf, 0.0
    for slot in range(1, search.active_count + 1):
        most = max(most, logits[slot])
    for slot in range(1, search.active_count + 1):
        total += math.exp(logits[slot] - most) if logits[slot] > most - 8 else 0.0
    for slot in range(1, search.active_count + 1):
        logits[slot] -= most + math.log(total)
