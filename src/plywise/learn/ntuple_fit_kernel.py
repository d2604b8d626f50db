"""Least squares for an n-tuple network, by AdaGrad.

A weight is the sum of one that all stages share and one of the stage's own, so that a rare pattern
learns from every stage that meets it.
"""

from __future__ import annotations

import math

import numpy as np

from plywise.engines.networks import ntuple_kernel
from plywise.runtime import random_numbers
from plywise.runtime.abi import WORD
from plywise.runtime.kernels import (
    int32s,
    kernel,
    no_literal,
    record_type,
    record_view,
    singles,
    words,
)

WEIGHT = record_type(*((name, np.float32) for name in ("value", "squares")))
FIT = record_type(
    *("network", "masks", "mask_count", "targets", "count"),
    *("weights", "stage_size", "stages", "most_inputs"),
    "twins",  # For each weight of a stage, the one that stands for it and its mirror images.
    "random",
    *((name, np.float64) for name in ("rate", "caution", "loss")),
)
_fit_at, _weight_at = record_view(FIT), record_view(WEIGHT)
_BLUR = 4
"""A position also teaches the stages of those with up to so many inputs more or fewer."""


@kernel("n-tuple fitting")
def descend(address: int, steps: int) -> int:
    fit = _fit_at(address, 0)
    net = ntuple_kernel.network_at(fit.network, 0)
    for _ in range(steps):
        sample = random_numbers.below(fit, fit.count)
        on = ntuple_kernel.index_masks(
            net, fit.masks + sample * fit.mask_count * WORD, fit.mask_count
        )
        on = min(max(on + random_numbers.below(fit, 2 * _BLUR + 1) - _BLUR, 0), fit.most_inputs)
        own, error = (1 + words(fit.stages)[on]) * fit.stage_size, singles(fit.targets)[sample]
        for number in range(net.tuples):
            place = int32s(fit.twins)[ntuple_kernel.place_of(net, number)]
            error -= (
                _weight_at(fit.weights, place).value + _weight_at(fit.weights, own + place).value
            )
        fit.loss += error * error
        for number in range(net.tuples):
            place = int32s(fit.twins)[ntuple_kernel.place_of(net, number)]
            for at in (no_literal(place), own + place):
                weight = _weight_at(fit.weights, at)
                weight.squares += error * error
                weight.value += fit.rate * error / math.sqrt(weight.squares + fit.caution)
    return 0
