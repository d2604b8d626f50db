"""A network that guides Monte Carlo search from inside its kernel: `td_kernel`'s values, and a
policy that weighs the first layer's units by a row for each player and part of a move.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from plywise.engines.networks import pattern_kernel, td_kernel
from plywise.engines.networks.convolutional import records as convolutional
from plywise.engines.networks.td_kernel import layer_at, network_at
from plywise.engines.run import move_numbers
from plywise.engines.run import path as paths
from plywise.runtime import kernels as rule
from plywise.runtime import simd
from plywise.runtime.kernels import (
    context_at,
    floats,
    inlined,
    int32s,
    kernel,
    routine,
    singles,
    words,
)
from plywise.runtime.simd import BLOCK

_ZERO, _HUGE = np.float32(0), np.float32(1e30)


@inlined
def network_of(search: Any) -> Any:
    return network_at(context_at(search.rules, 0).network, 0)


@inlined
def _part_logit(net: Any, row: int) -> float:
    """After the first layer's sums are known."""
    first, total = layer_at(net.layers, 0), simd.filled(_ZERO)
    size = 4 * first.width
    for at in range(0, size, BLOCK):
        units = simd.clamp(simd.load(first.sums + at), _ZERO, _HUGE)
        total = simd.add_product(total, units, simd.load(net.move_rows + row * size + at))
    return float(simd.total(total) + singles(net.move_biases)[row])


@inlined
def part_of(net: Any, number: int, place: int) -> int:
    return int(int32s(net.parts)[number * net.most_parts + place])


@inlined
def forget_parts(net: Any) -> None:
    for place in range(net.used_count):
        floats(net.part_logits)[words(net.used_parts)[place]] = math.nan
    net.used_count = 0


@routine
def logit(net: Any, mover: int, number: int) -> float:
    """Each part is weighed once, until `forget_parts`."""
    known, total = floats(net.part_logits), 0.0
    for place in range(net.most_parts):
        part = part_of(net, number, place)
        if part < 0:
            break
        if math.isnan(known[part]) and net.used_count < net.part_count:
            known[part] = _part_logit(net, mover * net.part_count + part)
            words(net.used_parts)[net.used_count], net.used_count = part, net.used_count + 1
        total += known[part]
    if net.patterns:
        total += pattern_kernel.prior_logit(
            pattern_kernel.patterns_at(net.patterns, 0), mover, number
        )
    return total


@inlined
def softmax(logits: Any, count: int) -> None:
    highest, total = -np.inf, 0.0
    for index in range(count):
        highest = max(highest, logits[index])
    for index in range(count):
        logits[index] = math.exp(logits[index] - highest)
        total += logits[index]
    for index in range(count):
        logits[index] /= total


@routine
def weigh_moves(search: Any, state: int, mover: int, moves: int, count: int) -> float:
    """Put the probability of each in `odds`. Gives the position's value to the mover."""
    net, odds = network_of(search), floats(search.odds)
    if search.has_convolutions:
        value = rule.evaluate(search.rules, (state, mover))
    else:
        td_kernel.read(search.rules, net, state, mover)
        td_kernel.forward(net)
        forget_parts(net)
        value = td_kernel.value(net, mover)
    for index in range(count):
        number = move_numbers.number_of(search, moves + index * search.move_size)
        if search.has_convolutions:
            own = convolutional.network_at(context_at(search.rules, 0).network, 0)
            odds[index] = convolutional.move_logit(own, number)
        else:
            odds[index] = logit(net, mover, number)
        odds[index] /= search.temperature
    softmax(odds, count)
    return float(value)


@routine
def value_seats(search: Any, ply: int, values: int) -> None:
    net, state = network_of(search), paths.state_at(search, ply)
    if search.has_convolutions:  # They are only for two opposed players.
        floats(values)[0] = rule.evaluate(search.rules, (state, 0))
        floats(values)[1] = search.total - floats(values)[0]
        return
    for player in range(search.players):
        if player == 1 and search.players == 2 and search.constant_sum and not net.seat_outputs:
            floats(values)[1] = search.total - floats(values)[0]
            return
        if player == 0 or not net.seat_outputs:
            td_kernel.read(search.rules, net, state, player)
            td_kernel.forward(net)
        floats(values)[player] = td_kernel.value(net, player)


@kernel("guide")
def run_on_listed(address: int, mover: int) -> int:
    """For Python, which lists the inputs and reads the last sums."""
    td_kernel.take_inputs(network_at(address, 0), mover)
    td_kernel.forward(network_at(address, 0))
    return 0
