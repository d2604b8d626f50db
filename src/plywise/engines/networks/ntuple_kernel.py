"""An n-tuple network: the sum of one weight for each tuple of cells, by what its cells hold.

What each four inputs add to every tuple's index is looked up as one vector.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from plywise.runtime import kernels as rule
from plywise.runtime import simd
from plywise.runtime.kernels import (
    bit_count,
    context_at,
    inlined,
    input_at,
    int16s,
    int32s,
    kernel,
    record_type,
    record_view,
    uint8s,
    words,
)
from plywise.runtime.simd import BLOCK
from plywise.support.limits import MASK_BITS

NIBBLE, ZERO = 4, 128
"""The inputs that are looked up together, and the byte that stands for a weight of 0."""
NETWORK = record_type(
    *("steps", "firsts", "tuples"),  # The second says where each tuple's weights begin.
    *("weights", "stages"),  # For each count of inputs, where its stage's weights begin.
    ("scale", np.float64),
    "mask_count",  # 0 if the inputs come as a list.
    *("listed", "indices"),
)
network_at = record_view(NETWORK)


@inlined
def _step(net: Any, nibble: int, bits: int) -> Any:
    return simd.load_shorts(net.steps + ((nibble << NIBBLE) + bits) * BLOCK)


@inlined
def index_masks(net: Any, masks: int, count: int) -> int:
    """Write each tuple's index. Gives how many inputs are on."""
    indices, on = _step(net, 0, 0), 0
    for number in range(count):
        mask = words(masks)[number]
        on += bit_count(mask)
        for part in range(MASK_BITS // NIBBLE):
            nibble, bits = number * (MASK_BITS // NIBBLE) + part, mask >> NIBBLE * part & 15
            indices = simd.add_shorts(indices, _step(net, nibble, bits))
    simd.store_shorts(net.indices, indices)
    return on


@inlined
def place_of(net: Any, number: int) -> int:
    """Of a tuple's weight, within a stage."""
    return int(int32s(net.firsts)[number] + (int16s(net.indices)[number] & 0xFFFF))


@kernel("n-tuple")
def evaluate(rules: int, state: int, player: int) -> float:
    context = context_at(rules, 0)
    net, mover = network_at(context.network, 0), max(rule.to_move(rules, (state,)), 0)
    if net.mask_count:
        rule.input_masks(rules, (state, mover, net.listed))
        on = index_masks(net, net.listed, net.mask_count)
    else:
        on, indices = rule.inputs(rules, (state, mover, net.listed)), _step(net, 0, 0)
        for place in range(on):
            index = input_at(net.listed, place).index
            indices = simd.add_shorts(indices, _step(net, index // NIBBLE, 1 << index % NIBBLE))
        simd.store_shorts(net.indices, indices)
    if context.fault:
        return 0.0
    weights, total = uint8s(net.weights + words(net.stages)[on]), -ZERO * net.tuples
    for number in range(net.tuples):
        total += weights[place_of(net, number)]
    return float(total * net.scale if player == mover else -total * net.scale)
