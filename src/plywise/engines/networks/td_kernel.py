"""A small network of three layers that values positions, and one step of gradient descent on it.

Payoffs lie on a ladder of rungs. Each output is the chance that a player reaches one rung, so in
backgammon there are outputs for a win, a gammon and a backgammon. Most inputs and hidden units
are 0, so a layer takes a list of those that are not, and adds up their rows.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from plywise.engines.networks import pattern_kernel
from plywise.engines.networks.pattern_kernel import patterns_at
from plywise.runtime import kernels as rule
from plywise.runtime import simd
from plywise.runtime.kernels import (
    context_at,
    floats,
    inlined,
    input_at,
    kernel,
    record_type,
    record_view,
    routine,
    singles,
)
from plywise.runtime.simd import BLOCK

LAYERS = 3
LAYER = record_type(
    *("rows", "biases", "width"),
    *("listed", "count"),  # What it was last given.
    *("sums", "errors"),  # For each unit.
)
NETWORK = record_type(
    "layers",
    "scales",  # For each input, or 0 if all are 1.
    *("rungs", "steps"),  # The payoffs, from the lowest, and how many lie above that one.
    "seat_outputs",  # How much further on each player's outputs start.
    *("move_rows", "move_biases"),  # A policy, if it has one: a row for each mover and part.
    *("parts", "most_parts", "part_count"),  # Those of each move, and then -1s.
    *("part_logits", "used_parts", "used_count"),  # The others' logits are NaN.
    "patterns",  # If it has them. They add to the first outputs,
    "pattern_values",  # of which there are so many. One stands for both of two players.
    *("mover_rows", "mover"),  # The second layer may have so many rows for each mover.
    "policy_errors",  # Then in training, what that blames on each unit of the first layer.
)
network_at, layer_at = record_view(NETWORK), record_view(LAYER)
_ZERO = np.float32(0)


@inlined
def _add_rows(layer: Any) -> None:
    rows, size, listed = layer.rows, 4 * layer.width, layer.listed
    wide = size - size % (4 * BLOCK)
    for at in range(0, wide, 4 * BLOCK):  # Four sums at once, so that none waits for the last.
        bias = layer.biases + at
        one, two = simd.load(bias), simd.load(bias + BLOCK)
        three, four = simd.load(bias + 2 * BLOCK), simd.load(bias + 3 * BLOCK)
        for place in range(layer.count):
            each = input_at(listed, place)
            amount, row = simd.filled(each.amount), rows + each.index * size + at
            one = simd.add_product(one, amount, simd.load(row))
            two = simd.add_product(two, amount, simd.load(row + BLOCK))
            three = simd.add_product(three, amount, simd.load(row + 2 * BLOCK))
            four = simd.add_product(four, amount, simd.load(row + 3 * BLOCK))
        simd.store(layer.sums + at, one)
        simd.store(layer.sums + at + BLOCK, two)
        simd.store(layer.sums + at + 2 * BLOCK, three)
        simd.store(layer.sums + at + 3 * BLOCK, four)
    for at in range(wide, size, BLOCK):
        block = simd.load(layer.biases + at)
        for place in range(layer.count):
            each = input_at(listed, place)
            block = simd.add_product(
                block, simd.filled(each.amount), simd.load(rows + each.index * size + at)
            )
        simd.store(layer.sums + at, block)


@routine
def take_inputs(net: Any, mover: int) -> None:
    """Once they are listed for the first layer."""
    first, net.mover = layer_at(net.layers, 0), max(mover, 0) if net.seat_outputs else 0
    if net.patterns:
        pattern_kernel.lay_out(patterns_at(net.patterns, 0), first.listed, first.count)
    for place in range(first.count if net.scales else 0):
        each = input_at(first.listed, place)
        each.amount *= singles(net.scales)[each.index]


@routine
def read(rules: int, net: Any, state: int, player: int) -> None:
    first = layer_at(net.layers, 0)
    first.count = rule.inputs(rules, (state, player, first.listed))
    take_inputs(net, rule.to_move(rules, (state,)) if net.mover_rows or net.pattern_values else 0)


@routine
def forward(net: Any) -> None:
    for number in range(LAYERS - 1):
        layer, following, count = layer_at(net.layers, number), layer_at(net.layers, number + 1), 0
        _add_rows(layer)
        sums, listed = singles(layer.sums), following.listed
        first_row = 0 if number else net.mover * net.mover_rows
        for unit in range(layer.width):
            each = input_at(listed, count)
            each.index, each.amount = first_row + unit, sums[unit]
            count += sums[unit] > 0
        following.count = count
    _add_rows(layer_at(net.layers, LAYERS - 1))
    sums = singles(layer_at(net.layers, LAYERS - 1).sums)
    for player in range(net.pattern_values):
        lead = pattern_kernel.position_logit(patterns_at(net.patterns, 0), net.mover, player, 0.0)
        sums[player] += lead
        sums[1] -= lead * (net.pattern_values == 1)


@inlined
def output(net: Any, player: int, step: int) -> float:
    total = singles(layer_at(net.layers, LAYERS - 1).sums)[player * net.seat_outputs + step]
    return 1 / (1 + math.exp(-np.float64(total)))


@inlined
def reached(net: Any, payoff: float, step: int) -> float:
    """What the output should be at an ending. A payoff between two rungs is a mix of them."""
    low, high = floats(net.rungs)[step], floats(net.rungs)[step + 1]
    return float(min(max((payoff - low) / (high - low), 0.0), 1.0))


@inlined
def value(net: Any, player: int) -> float:
    rungs = floats(net.rungs)
    total = rungs[0]
    for step in range(net.steps):
        total += (rungs[step + 1] - rungs[step]) * output(net, player, step)
    return float(min(total, rungs[net.steps]))


@routine
def descend(net: Any, rate: float) -> None:
    """From the last layer's `errors`, after `forward`."""
    step = simd.filled(np.float32(-rate))
    for number in range(LAYERS - 1, -1, -1):
        layer, earlier = layer_at(net.layers, number), layer_at(net.layers, max(number - 1, 0))
        size, errors = 4 * layer.width, layer.errors
        for at in range(0, 4 * earlier.width if number else 0, BLOCK):
            simd.store(earlier.errors + at, simd.filled(_ZERO))
        for place in range(layer.count):
            each, blame = input_at(layer.listed, place), simd.filled(_ZERO)
            row = layer.rows + each.index * size
            own_step = simd.filled(np.float32(-rate) * each.amount)
            for at in range(0, size, BLOCK):
                weights, error = simd.load(row + at), simd.load(errors + at)
                blame = simd.add_product(blame, weights, error)
                simd.store(row + at, simd.add_product(weights, own_step, error))
            if number:
                unit = each.index - (number == 1) * net.mover * net.mover_rows
                singles(earlier.errors)[unit] = simd.total(blame) + (
                    singles(net.policy_errors)[unit] if number == 1 and net.policy_errors else _ZERO
                )
        for at in range(0, size, BLOCK):
            simd.store(
                layer.biases + at,
                simd.add_product(simd.load(layer.biases + at), step, simd.load(errors + at)),
            )


@kernel("value network")
def evaluate(rules: int, state: int, player: int) -> float:
    net = network_at(context_at(rules, 0).network, 0)
    read(rules, net, state, player)
    forward(net)
    return value(net, player)
