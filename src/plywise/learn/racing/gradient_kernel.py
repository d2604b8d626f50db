"""The gradient of a convolutional network's loss, summed over samples that are drawn at random.

Beside the value and the policy, it learns the first planes of the position in which the game
ends. That tells it far more of a game than who won (Wu, "Accelerating Self-Play Learning in Go").
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from plywise.engines.networks import guide_kernel
from plywise.engines.networks.convolutional import records, winograd
from plywise.engines.networks.convolutional.kernel import (
    add_row,
    chance,
    clear,
    dot,
    forward,
    input_place,
)
from plywise.engines.networks.convolutional.winograd import POINTS, matrix_size
from plywise.learn.racing import shards
from plywise.learn.racing.shards import SHARE_BITS, WHOLE_SHARE
from plywise.runtime import simd
from plywise.runtime.kernels import (
    floats,
    inlined,
    input_at,
    int32s,
    kernel,
    record_type,
    record_view,
    routine,
    singles,
    words,
)
from plywise.runtime.simd import BLOCK

FIT = record_type(
    *("network", "logits", "foreseen"),
    "mirrored",  # The spread filters that carry errors back.
    *("output_errors", "errors", "mean_errors"),  # `errors` are a plane for each layer.
    *("embedding", "filters", "pooled", "biases", "heads"),  # The gradient.
    *shards.FIELDS,
    *((name, np.float64) for name in ("value_weight", "ending_weight")),  # The policy's is 1.
    *((name, np.float64) for name in ("value_loss", "policy_loss", "ending_loss")),
)
_fit_at = record_view(FIT)
_ZERO, _ONE, _TINY = np.float32(0), np.float32(1), np.float32(1e-30)


@inlined
def _cross_entropy(found: float, target: float) -> float:
    return -target * math.log(found + 1e-12) - (1 - target) * math.log(1 - found + 1e-12)


@routine
def _blame_policy(fit: Any, net: Any, moves: Any, count: int, numbers: Any) -> None:
    odds, whole = floats(fit.logits), 0
    for index in range(count):
        whole += moves[index] & WHOLE_SHARE
        odds[index] = records.move_logit(net, numbers[moves[index] >> SHARE_BITS])
    guide_kernel.softmax(odds, count)
    for index in range(count):
        share = (moves[index] & WHOLE_SHARE) / whole
        fit.policy_loss -= share * math.log(odds[index] + 1e-12) if share else 0.0
        for place in range(net.most_terms):
            term = records.term_of(net, numbers[moves[index] >> SHARE_BITS], place)
            if term >= 0:
                singles(fit.output_errors)[term] += odds[index] - share


@routine
def _blame_ending(fit: Any, net: Any, entries: Any, count: int, turned: Any) -> None:
    """By the squared error, as a logarithm for each cell would take long."""
    first = net.whole_outputs + (net.cell_outputs - fit.foreseen) * net.cell_count
    errors, found = singles(fit.output_errors + 4 * first), singles(net.found + 4 * first)
    for place in range(count):
        index = turned[entries[place]]
        plane, cell = int32s(net.input_rows)[index], int32s(net.input_cells)[index]
        if plane < fit.foreseen:
            errors[plane * net.cell_count + cell] = -1
    weight, loss = 2 * fit.ending_weight / net.cell_count, 0.0
    for place in range(fit.foreseen * net.cell_count):
        error = errors[place] + found[place]
        errors[place], loss = weight * error, loss + error * error
    fit.ending_loss += loss / net.cell_count


@inlined
def _where_active(errors: Any, units: int) -> Any:
    return errors - errors * simd.where_below(simd.load(units), _TINY, _ONE)


@routine
def _blame_heads(fit: Any, net: Any) -> None:
    """Leaves the last layer's errors in `sums`, and those of the hidden units in `context`."""
    size, errors, top = net.size, singles(fit.output_errors), net.units + net.layers * net.plane
    clear(net.sums, net.plane)
    clear(net.context, size)
    for output in range(net.whole_outputs):
        add_row(fit.heads + output * size, net.hidden, errors[output], size)
        add_row(net.context, net.heads + output * size, errors[output], size)
    for cell in range(net.cell_count):
        own = words(net.cells)[cell]
        for output in range(net.cell_outputs):
            head = (net.whole_outputs + output) * size
            error = errors[net.whole_outputs + output * net.cell_count + cell]
            add_row(fit.heads + head, top + own, error, size)
            add_row(net.sums + own, net.heads + head, error, size)
    for at in range(0, size, BLOCK):
        simd.store(net.context + at, _where_active(simd.load(net.context + at), net.hidden + at))


@routine
def _blame_context(fit: Any, net: Any, layer: int) -> None:
    size, means = net.size, singles(net.means + layer * net.size)
    add_row(fit.biases + layer * size, net.context, _ONE, size)
    for channel in range(size // 4):
        row = layer * matrix_size(net) + channel * size
        add_row(fit.pooled + row, net.context, means[channel], size)
        singles(fit.mean_errors)[channel] = (
            dot(net.pooled + row, net.context, size) / net.cell_count
        )


@routine
def _blame_units(fit: Any, net: Any, layer: int, skipped: int) -> None:
    """From `sums` and the errors of the means. Their total goes to `context`."""
    units, errors = net.units + layer * net.plane, fit.errors + layer * net.plane
    sums, cells = net.sums, words(net.cells)
    for at in range(0, net.size, BLOCK):
        of_mean, total = simd.load(fit.mean_errors + at), simd.filled(_ZERO)
        for cell in range(net.cell_count):
            own = cells[cell] + at
            block = simd.load(sums + own) + simd.load(skipped + own) + of_mean
            block = _where_active(block, units + own)
            simd.store(errors + own, block)
            total += block
        simd.store(net.context + at, total)


@routine
def _backward(fit: Any, net: Any) -> None:
    size = net.size
    _blame_heads(fit, net)
    _blame_context(fit, net, net.layers)
    _blame_units(fit, net, net.layers, net.blank)
    for layer in range(net.layers - 1, -1, -1):
        errors, filters = fit.errors + (layer + 1) * net.plane, layer * POINTS * matrix_size(net)
        _blame_context(fit, net, layer)
        winograd.add_gradient(net, fit.filters + filters, net.units + layer * net.plane, errors)
        winograd.convolve(net, errors, fit.mirrored + filters)
        _blame_units(fit, net, layer, net.blank if layer % 2 else errors + net.plane)
    add_row(fit.embedding + net.constant_row * size, net.context, _ONE, size)
    for place in range(net.count):
        index = input_at(net.listed, place).index
        row = fit.embedding + int32s(net.input_rows)[index] * size
        add_row(row, input_place(net, index, fit.errors), _ONE, size)


@kernel("convolution fitting")
def add_gradients(address: int, count: int) -> int:
    fit = _fit_at(address, 0)
    net = records.network_at(fit.network, 0)
    for _ in range(count):
        number, place, symmetry = shards.draw(fit)
        shard = shards.shard_at(fit.shards, number)
        sample = shards.sample_at(shard.samples, place)
        if sample.moves == 0:  # It is kept only as an ending.
            continue
        entries, net.count = shard.entries + 4 * sample.first, sample.inputs
        shards.list_inputs(fit, net.listed, entries, sample.inputs, symmetry)
        forward(net)
        for output in range(net.whole_outputs + net.cell_outputs * net.cell_count):
            singles(fit.output_errors)[output] = 0
        value, target = chance(singles(net.found)[0]), singles(shard.values)[place]
        singles(fit.output_errors)[0] = fit.value_weight * (value - target)
        fit.value_loss += _cross_entropy(value, target)
        numbers = int32s(fit.turned_moves + 4 * symmetry * fit.move_width)
        _blame_policy(fit, net, int32s(entries + 4 * sample.inputs), sample.moves, numbers)
        ending = shards.sample_at(shard.samples, sample.after)
        turned = int32s(fit.turned_inputs + 4 * symmetry * fit.input_count)
        _blame_ending(fit, net, int32s(shard.entries + 4 * ending.first), ending.inputs, turned)
        _backward(fit, net)
    return 0
