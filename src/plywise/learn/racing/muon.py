"""Muon (Jordan and others, 2024): descent by momentum, with each matrix's step made orthogonal."""

from __future__ import annotations

from typing import Any

import numpy as np

_MOMENTUM, _DECAY = 0.9, 0.03
_POLYNOMIAL, _ITERATIONS = (3.4445, -4.775, 2.0315), 5


def _orthogonal(matrices: Any) -> Any:
    """By Newton-Schulz iteration, which brings each singular value near to 1."""
    found = matrices / (np.linalg.norm(matrices, axis=(-2, -1), keepdims=True) + 1e-20)
    a, b, c = _POLYNOMIAL
    for _ in range(_ITERATIONS):
        square = found.swapaxes(-2, -1) @ found
        found = a * found + found @ (b * square + c * square @ square)
    return found


def step(weights: Any, momentum: Any, gradient: Any, rate: float) -> None:
    """In place. Each is a matrix, or a stack of matrices."""
    momentum *= _MOMENTUM
    momentum += gradient
    weights *= 1 - rate * _DECAY
    weights -= rate * _orthogonal(gradient + _MOMENTUM * momentum)
