"""A network that guides Monte Carlo search from inside its kernel: `td_kernel`'s values, and a
policy that weighs the first layer's units by a row for each player and move.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from plywise.engines.networks import pattern_kernel, td_kernel
from plywise.engines.networks.td_kernel import layer_at, network_at
from plywise.engines.run import move_numbers
from plywise.engines.run import path as paths
from plywise.runtime import simd
from plywise.runtime.kernels import context_at, floats, inlined, kernel, routine, singles
from plywise.runtime.simd import BLOCK

_ZERO, _HUGE = np.float32(0), np.float32(1e30)


@inlined
def network_of(search: Any) -> Any:
    return network_at(context_at(search.rules, 0).network, 0)


@inlined
def logit(net: Any, row: int) -> float:
    """After the first layer's sums are known."""
    first, total = layer_at(net.layers, 0), simd.filled(_ZERO)
    size = 4 * first.width
    for at in range(0, size, BLOCK):
        units = simd.clamp(simd.load(first.sums + at), _ZERO, _HUGE)
        total = simd.add_product(total, units, simd.load(net.move_rows + row * size + at))
    return float(simd.total(total) + singles(net.move_biases)[row])


@routine
def pattern_logit(net: Any, mover: int, number: int) -> float:
    """A search does not always know the last move, so priors do without it."""
    return pattern_kernel.move_logit(
        pattern_kernel.patterns_at(net.patterns, 0), mover, number, 0, 0.0
    )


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
    td_kernel.read(search.rules, net, state, mover)
    td_kernel.forward(net)
    for index in range(count):
        number = move_numbers.number_of(search, moves + index * search.move_size)
        odds[index] = logit(net, mover * (search.move_count + 1) + number)
        if net.patterns:
            odds[index] += pattern_logit(net, mover, number)
    softmax(odds, count)
    return td_kernel.value(net, mover)


@routine
def value_seats(search: Any, ply: int, values: int) -> None:
    net, state = network_of(search), paths.state_at(search, ply)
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
