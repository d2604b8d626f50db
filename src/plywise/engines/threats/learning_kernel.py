"""The network's gradient, from what searches have found."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from plywise.engines.threats import board, network
from plywise.engines.threats.board import ATTACKER, DEFENDER, EMPTY, LONGEST
from plywise.engines.threats.network import (
    HEARD,
    HEARD_SLOPE,
    JUDGED,
    ROW,
    SEEN,
    TOLD,
    TOLD_SLOPE,
    WIDTH,
    add_to,
    row,
    weight,
)
from plywise.engines.threats.samples import owners_at, sample_at
from plywise.runtime import simd
from plywise.runtime.kernels import (
    floats,
    inlined,
    int16s,
    kernel,
    no_literal,
    routine,
    singles,
    uint8s,
    words,
)

_BUDGET_A_LOGIT = 8.0


@inlined
def _times(block: Any, number: float) -> Any:
    return block * simd.filled(np.float32(number))


@inlined
def _where_active(slope: Any, output: int) -> Any:
    return slope - slope * simd.where_below(simd.load(output), np.float32(1e-20), np.float32(1))


@inlined
def _learn(search: Any, number: int, slope: Any) -> None:
    add_to(search.gradients + number * ROW, slope)


@inlined
def _back_through(search: Any, layer: int, inputs: int, slope: Any, into: int) -> None:
    for n in range(WIDTH):
        _learn(search, layer + n, _times(slope, singles(inputs)[n]))
        singles(into)[n] = simd.total(slope * weight(search, layer + n))


@routine
def _back_from_outputs(search: Any, budget_slope: float, best: int) -> None:
    pool, spare = row(search, 0, JUDGED), row(search, 0, TOLD_SLOPE)
    _learn(search, network.VALUE, _times(simd.load(pool), budget_slope))
    slope = _where_active(_times(weight(search, network.VALUE), budget_slope), pool)
    _learn(search, network.POOLING + WIDTH, slope)
    _back_through(search, network.POOLING, row(search, 0, SEEN), slope, spare)
    pooled = _times(simd.load(spare), network.POOL_SHARE)
    for slot in range(1, search.active_count + 1):
        error = math.exp(singles(search.logits)[slot]) - (slot == best) if best else 0.0
        judged = row(search, slot, JUDGED)
        _learn(search, network.POLICY, _times(simd.load(judged), error))
        slope = _where_active(pooled + _times(weight(search, network.POLICY), error), judged)
        _learn(search, network.JUDGING + WIDTH, slope)
        _back_through(
            search, network.JUDGING, row(search, slot, HEARD), slope, row(search, slot, HEARD_SLOPE)
        )
        _back_through(
            search, network.RECALLING, row(search, slot, TOLD), slope, row(search, slot, TOLD_SLOPE)
        )


@routine
def _back_to_inputs(search: Any) -> None:
    for index in range(search.live_count):
        line, state = int16s(search.live)[2 * index], int16s(search.live)[2 * index + 1]
        told, slopes = (
            network.line_total(search, line, TOLD),
            network.line_total(search, line, HEARD_SLOPE),
        )
        for place in range(LONGEST):
            slot = network.slot_in(search, line, place)
            own = simd.load(row(search, slot, HEARD_SLOPE))
            _learn(
                search, network.HEARING + state, own * (told - simd.load(row(search, slot, TOLD)))
            )
            add_to(
                row(search, slot, TOLD_SLOPE),
                (slopes - own) * weight(search, network.HEARING + state),
            )
    spare = row(search, 0, TOLD_SLOPE)
    for slot in range(1, search.active_count + 1):
        slope = _where_active(simd.load(row(search, slot, TOLD_SLOPE)), row(search, slot, TOLD))
        _learn(search, network.TELLING + WIDTH, slope)
        _back_through(search, network.TELLING, row(search, slot, SEEN), slope, spare)
        slope = _where_active(simd.load(spare), row(search, slot, SEEN))
        _learn(search, network.SEEING, slope)
        for number in range(2 * network.RAYS):
            _learn(search, network.ray_row(search, slot, number), slope)


@inlined
def _enough(budget: int, needed: float) -> float:
    """The chance that a budget is enough, if what a win takes is logistic around `needed`."""
    return 1 / (1 + math.exp((needed - budget) / _BUDGET_A_LOGIT))


@kernel("threat learning")
def add_gradients(address: int, count: int) -> int:
    """Of the samples in `batch`. The root must be the empty board."""
    search = board.search_at(address, 0)
    for index in range(count):
        number = words(search.batch)[index]
        sample, owners = sample_at(search, number), owners_at(search, number)
        ply = no_literal(0)
        for point in range(search.points):
            if uint8s(owners)[point] == ATTACKER:
                board.attack_at(search, ply, point)
            elif uint8s(owners)[point] == DEFENDER:
                board.defend_at(search, ply, point)
            ply += uint8s(owners)[point] != EMPTY
        needed, is_won = network.judge(search, ply), sample.point >= 0
        lacking = 1 - _enough(sample.won, needed) if is_won else 0.0
        error = lacking - _enough(sample.failed, needed) + _enough(sample.known, needed)
        best = no_literal(int16s(search.slots)[sample.point] if is_won else 0)
        network.normalise(search)
        losses = floats(search.losses)
        losses[0] -= singles(search.logits)[best] if best else 0
        losses[1] += best > 0
        _back_from_outputs(search, error * network.BUDGET_SCALE / _BUDGET_A_LOGIT, best)
        _back_to_inputs(search)
        for point in range(search.points):
            board.take_back(search, point)
    return 0
