"""The forward pass: an embedding of each cell's inputs, residual blocks, and linear heads.

Each layer also sees the mean of the last over the whole board. Nothing else knows the board's size.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from plywise.engines.networks.convolutional import winograd
from plywise.engines.networks.convolutional.records import network_at
from plywise.engines.networks.convolutional.winograd import POINTS, matrix_size
from plywise.runtime import kernels as rule
from plywise.runtime import random_numbers, simd
from plywise.runtime.kernels import (
    context_at,
    inlined,
    input_at,
    int32s,
    kernel,
    no_literal,
    routine,
    singles,
    words,
)
from plywise.runtime.simd import BLOCK

_ZERO, _ONE, _HUGE = np.float32(0), np.float32(1), np.float32(1e30)


@inlined
def add_row(target: int, row: int, amount: Any, size: int) -> None:
    for at in range(0, size, BLOCK):
        total = simd.add_product(simd.load(target + at), simd.filled(amount), simd.load(row + at))
        simd.store(target + at, total)


@inlined
def dot(one: int, other: int, size: int) -> Any:
    total = simd.filled(_ZERO)
    for at in range(0, size, BLOCK):
        total = simd.add_product(total, simd.load(one + at), simd.load(other + at))
    return simd.total(total)


@inlined
def clear(target: int, size: int) -> None:
    for at in range(0, size, BLOCK):
        simd.store(target + at, simd.filled(_ZERO))


@inlined
def input_place(net: Any, index: int, plane: int) -> int:
    """Its cell in this plane. What is off the board goes to the context, which every cell sees."""
    cell = int32s(net.input_cells)[index]
    return int(plane + words(net.cells)[cell] if cell >= 0 else net.context)


@routine
def _embed(net: Any) -> None:
    size = net.size
    clear(net.sums, net.plane)
    clear(net.context, size)
    add_row(net.context, net.embedding + net.constant_row * size, _ONE, size)
    for place in range(net.count):
        index = input_at(net.listed, place).index
        row = net.embedding + int32s(net.input_rows)[index] * size
        add_row(input_place(net, index, net.sums), row, _ONE, size)


@routine
def _activate(net: Any, layer: int, skipped: int) -> None:
    """From `sums` and `context`, to the layer's units and their means."""
    units, sums, cells = net.units + layer * net.plane, net.sums, words(net.cells)
    for at in range(0, net.size, BLOCK):
        context, total = simd.load(net.context + at), simd.filled(_ZERO)
        for cell in range(net.cell_count):
            own = cells[cell] + at
            block = simd.load(sums + own) + simd.load(skipped + own) + context
            block = simd.clamp(block, _ZERO, _HUGE)
            simd.store(units + own, block)
            total += block
        share = simd.filled(np.float32(1 / net.cell_count))
        simd.store(net.means + layer * net.size + at, total * share)


@routine
def _find_context(net: Any, layer: int) -> None:
    size, rows = net.size, net.pooled + layer * matrix_size(net)
    means = singles(net.means + layer * size)
    for at in range(0, size, BLOCK):
        total = simd.load(net.biases + layer * size + at)
        for channel in range(size // 4):
            row = simd.load(rows + channel * size + at)
            total = simd.add_product(total, simd.filled(means[channel]), row)
        simd.store(net.context + at, total)


@routine
def _find_outputs(net: Any) -> None:
    size, found, top = net.size, singles(net.found), net.units + net.layers * net.plane
    for at in range(0, size, BLOCK):
        simd.store(net.hidden + at, simd.clamp(simd.load(net.context + at), _ZERO, _HUGE))
    for output in range(net.whole_outputs):
        found[output] = dot(net.hidden, net.heads + output * size, size)
    for output in range(net.cell_outputs):
        head, first = net.heads + (net.whole_outputs + output) * size, output * net.cell_count
        for cell in range(net.cell_count):
            found[net.whole_outputs + first + cell] = dot(top + words(net.cells)[cell], head, size)


@routine
def forward(net: Any) -> None:
    """From the inputs that are listed, to the outputs at `found`."""
    _embed(net)
    _activate(net, no_literal(0), net.blank)
    for layer in range(net.layers):
        units = net.units + layer * net.plane
        _find_context(net, layer)
        winograd.convolve(net, units, net.filters + layer * POINTS * matrix_size(net))
        _activate(net, layer + 1, units - net.plane if layer % 2 else net.blank)
    _find_context(net, net.layers)
    _find_outputs(net)


@inlined
def chance(logit: float) -> float:
    return 1 / (1 + math.exp(-np.float64(logit)))


@kernel("convolutional network")
def evaluate(rules: int, state: int, player: int) -> float:
    """A search wants a position's value at one visit and its policy at the next: both are kept."""
    net = network_at(context_at(rules, 0).network, 0)
    mover = rule.to_move(rules, (state,))
    net.count, key = rule.inputs(rules, (state, mover, net.listed)), 1
    for place in range(net.count):
        key += random_numbers.stirred(no_literal(input_at(net.listed, place).index + 1))
    slot = key & net.slots - 1
    net.found = net.kept + 4 * slot * (net.whole_outputs + net.cell_outputs * net.cell_count)
    if words(net.keys)[slot] != key:
        words(net.keys)[slot] = key
        forward(net)
    share = chance(singles(net.found)[0])
    return float(net.low + (net.high - net.low) * (share if player == mover else 1 - share))
