"""The gradient of the network of `nnue_kernel`, in floats, on positions drawn from many shards."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from plywise.runtime import random_numbers, simd
from plywise.runtime.kernels import (
    inlined,
    int16s,
    kernel,
    prefetch,
    record_type,
    record_view,
    singles,
    words,
)
from plywise.runtime.simd import BLOCK

SAMPLE = record_type(
    *(
        (name, np.int32) for name in ("first", "own", "other")
    ),  # Its place among the indices, and counts.
    *((name, np.float32) for name in ("linear", "target")),
)
SHARD = record_type("samples", "indices", "count")
FIT = record_type(
    *("rows", "biases", "outputs", "offsets", "row_size", "buckets"),
    "to_gradient",  # From any weight to its gradient, in bytes.
    *("shards", "shard_count", "largest_shard", "random", "drawn", "sums"),
    *((name, np.float64) for name in ("steepness", "loss")),
)
DRAWN = record_type("sample", "indices")
_fit_at, _sample_at, _shard_at, _drawn_at = map(record_view, (FIT, SAMPLE, SHARD, DRAWN))
_SAMPLE_SIZE, _AHEAD = SAMPLE.itemsize, 4
_ZERO, _ONE = np.float32(0), np.float32(1)


@inlined
def _index(indices: int, place: int) -> int:
    return int(np.int64(int16s(indices)[place]) & 0xFFFF)


@inlined
def _draw(fit: Any, item: int) -> None:
    while True:
        shard = _shard_at(fit.shards, random_numbers.below(fit, fit.shard_count))
        place = random_numbers.below(fit, fit.largest_shard)
        if place < shard.count:
            drawn = _drawn_at(fit.drawn, item)
            drawn.sample, drawn.indices = shard.samples + place * _SAMPLE_SIZE, shard.indices
            return


@inlined
def _forward(fit: Any, indices: int, count: int, sums: int, weights: int) -> float:
    total, rows, size = simd.filled(_ZERO), fit.rows, fit.row_size
    for at in range(0, size, BLOCK):
        block = simd.load(fit.biases + at)
        for place in range(count):
            block = simd.add(block, simd.load(rows + _index(indices, place) * size + at))
        block = simd.clamp(block, _ZERO, _ONE)
        simd.store(sums + at, block)
        total = simd.add_product(total, simd.multiply(block, block), simd.load(weights + at))
    return float(simd.total(total))


@inlined
def _add_to(address: int, block: Any) -> None:
    simd.store(address, simd.add(simd.load(address), block))


@inlined
def _backward(fit: Any, indices: int, count: int, sums: int, weights: int, error: Any) -> None:
    rows, size = fit.rows + fit.to_gradient, fit.row_size
    for at in range(0, size, BLOCK):
        held = simd.load(sums + at)
        pull = simd.multiply(held, simd.filled(error))
        _add_to(weights + fit.to_gradient + at, simd.multiply(pull, held))
        pull = simd.multiply(
            simd.multiply(pull, simd.load(weights + at)),
            simd.where_below(held, _ONE, np.float32(2)),
        )
        _add_to(fit.biases + fit.to_gradient + at, pull)
        for place in range(count):
            _add_to(rows + _index(indices, place) * size + at, pull)


@kernel("NNUE training")
def add_gradient(address: int, batch: int) -> int:
    """Of the squared error in the expected score, which is added to `loss`."""
    fit = _fit_at(address, 0)
    size = fit.row_size
    for item in range(batch + 2 * _AHEAD):
        _draw(fit, item)
    for item in range(batch):
        prefetch(_drawn_at(fit.drawn, item + 2 * _AHEAD).sample)
        soon = _drawn_at(fit.drawn, item + _AHEAD)
        for line in (0, 64, 127):
            prefetch(soon.indices + 2 * _sample_at(soon.sample, 0).first + line)
        drawn = _drawn_at(fit.drawn, item)
        sample = _sample_at(drawn.sample, 0)
        own, bucket = drawn.indices + 2 * sample.first, words(fit.buckets)[sample.own]
        other, weights = own + 2 * sample.own, fit.outputs + 2 * bucket * size
        odds = fit.steepness * sample.linear + singles(fit.offsets)[bucket]
        odds += _forward(fit, own, sample.own, fit.sums, weights)
        odds += _forward(fit, other, sample.other, fit.sums + size, weights + size)
        score = 1 / (1 + math.exp(-odds))
        fit.loss += (score - sample.target) ** 2
        error = np.float32((score - sample.target) * score * (1 - score))
        singles(fit.offsets + fit.to_gradient)[bucket] += error
        _backward(fit, own, sample.own, fit.sums, weights, error)
        _backward(fit, other, sample.other, fit.sums + size, weights + size, error)
    return 0
