"""Gradient descent on a guide, one sample at a time. Threads share the weights, with no lock."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from plywise.engines.networks import guide_kernel, pattern_kernel, td_kernel
from plywise.engines.networks.td_kernel import LAYERS, layer_at, network_at
from plywise.learn.racing import shards
from plywise.learn.racing.shards import SHARE_BITS, WHOLE_SHARE
from plywise.runtime import random_numbers, simd
from plywise.runtime.kernels import (
    floats,
    inlined,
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
    *("network", "players", "logits", "part_errors"),
    *shards.FIELDS,
    *(
        (name, np.float64)
        for name in (
            "rate",
            "move_rate",
            "position_rate",
            "value_weight",
            "policy_weight",
            "value_loss",
            "policy_loss",
        )
    ),
)
_fit_at = record_view(FIT)
_LEAST_ERROR = 1e-3
_PATTERNS_EVERY = 4
"""They are few, and need fewer steps."""
_ZERO, _HUGE = np.float32(0), np.float32(1e30)


@inlined
def _value_errors(fit: Any, net: Any, values: Any, viewer: int) -> None:
    errors, rungs = singles(layer_at(net.layers, LAYERS - 1).errors), floats(net.rungs)
    for player in range(fit.players):
        if net.seat_outputs or player == viewer:
            target = min(max((values[player] - rungs[0]) / (rungs[1] - rungs[0]), 0.0), 1.0)
            error = td_kernel.output(net, player, 0) - target
            errors[player * net.seat_outputs] = fit.value_weight * error
            fit.value_loss += error * error


@inlined
def _fit_part(fit: Any, net: Any, row: int, error: Any) -> None:
    first = layer_at(net.layers, 0)
    size, blame, step = (
        4 * first.width,
        simd.filled(error),
        simd.filled(np.float32(-fit.rate) * error),
    )
    singles(net.move_biases)[row] -= fit.rate * error
    for at in range(0, size, BLOCK):
        weights = simd.load(net.move_rows + row * size + at)
        units = simd.clamp(simd.load(first.sums + at), _ZERO, _HUGE)
        errors = simd.add_product(simd.load(net.policy_errors + at), blame, weights)
        simd.store(net.policy_errors + at, errors)
        simd.store(net.move_rows + row * size + at, simd.add_product(weights, step, units))


@routine
def _fit_policy(fit: Any, net: Any, sample: Any, entries: int, turned: int) -> None:
    odds, errors, moves = floats(fit.logits), floats(fit.part_errors), int32s(entries)
    for at in range(0, 4 * layer_at(net.layers, 0).width, BLOCK):
        simd.store(net.policy_errors + at, simd.filled(_ZERO))
    guide_kernel.forget_parts(net)
    whole = 0
    for index in range(sample.moves):
        whole += moves[index] & WHOLE_SHARE
        odds[index] = guide_kernel.logit(
            net, sample.viewer, int32s(turned)[moves[index] >> SHARE_BITS]
        )
    guide_kernel.softmax(odds, sample.moves)
    for index in range(sample.moves):
        share = (moves[index] & WHOLE_SHARE) / whole
        fit.policy_loss -= share * math.log(odds[index] + 1e-9) if share else 0.0
        for place in range(net.most_parts):
            part = guide_kernel.part_of(net, int32s(turned)[moves[index] >> SHARE_BITS], place)
            if part >= 0:
                errors[part] += fit.policy_weight * (odds[index] - share)
    for place in range(net.used_count):
        part = words(net.used_parts)[place]
        if abs(errors[part]) > _LEAST_ERROR:
            _fit_part(fit, net, sample.viewer * net.part_count + part, np.float32(errors[part]))
        errors[part] = 0


@routine
def _fit_position_patterns(fit: Any, net: Any) -> None:
    patterns = pattern_kernel.patterns_at(net.patterns, 0)
    errors, patterns.rate = singles(layer_at(net.layers, LAYERS - 1).errors), fit.position_rate
    for player in range(net.pattern_values):
        error = errors[player] - errors[1] * (net.pattern_values == 1)
        pattern_kernel.position_logit(patterns, net.mover, player, error / fit.value_weight)


@routine
def _fit_move_patterns(fit: Any, net: Any, sample: Any, entries: int, turned: int) -> None:
    """By themselves, as a playout uses them. The network's policy learns what they miss."""
    patterns, odds = pattern_kernel.patterns_at(net.patterns, 0), floats(fit.logits)
    moves, numbers, mover = int32s(entries), int32s(turned), sample.viewer
    last = pattern_kernel.anchor_of(patterns, numbers[sample.after - 1]) if sample.after else 0
    whole, patterns.rate = 0, fit.move_rate
    for index in range(sample.moves):
        whole += moves[index] & WHOLE_SHARE
        number = numbers[moves[index] >> SHARE_BITS]
        odds[index] = pattern_kernel.move_logit(patterns, mover, number, last, 0.0)
    guide_kernel.softmax(odds, sample.moves)
    for index in range(sample.moves):
        error = odds[index] - (moves[index] & WHOLE_SHARE) / whole
        number = numbers[moves[index] >> SHARE_BITS]
        pattern_kernel.move_logit(patterns, mover, number, last, error)


@kernel("guide fitting")
def descend(address: int, steps: int) -> int:
    fit = _fit_at(address, 0)
    net = network_at(fit.network, 0)
    first = layer_at(net.layers, 0)
    for _ in range(steps):
        number, place, symmetry = shards.draw(fit)
        shard = shards.shard_at(fit.shards, number)
        sample = shards.sample_at(shard.samples, place)
        entries, first.count = shard.entries + 4 * sample.first, sample.inputs
        shards.list_inputs(fit, first.listed, entries, sample.inputs, symmetry)
        td_kernel.take_inputs(net, sample.viewer)
        td_kernel.forward(net)
        _value_errors(fit, net, singles(shard.values + 4 * place * fit.players), sample.viewer)
        moves = fit.turned_moves + 4 * symmetry * fit.move_width
        _fit_policy(fit, net, sample, entries + 4 * sample.inputs, moves)
        if net.patterns:
            _fit_position_patterns(fit, net)
            if random_numbers.below(fit, _PATTERNS_EVERY) == 0:
                _fit_move_patterns(fit, net, sample, entries + 4 * sample.inputs, moves)
        td_kernel.descend(net, fit.rate)
    return 0
