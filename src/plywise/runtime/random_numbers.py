"""Random numbers in a kernel, from the field `random` of its record."""

from __future__ import annotations

from typing import Any

from plywise.runtime.abi import RANDOM_INCREMENT, RANDOM_MULTIPLIER
from plywise.runtime.kernels import floats, inlined
from plywise.support.limits import RANDOM_BITS


@inlined
def bits(search: Any) -> int:
    """The high bits of the generator, whose low ones are poor."""
    search.random = search.random * RANDOM_MULTIPLIER + RANDOM_INCREMENT
    return int(search.random >> (64 - RANDOM_BITS) & (1 << RANDOM_BITS) - 1)


@inlined
def stirred(seed: int) -> int:
    """As SplitMix does, so that the generators of like seeds have nothing in common."""
    seed = (seed ^ seed >> 30 & (1 << 34) - 1) * 0x3F58476D1CE4E5B9
    seed = (seed ^ seed >> 27 & (1 << 37) - 1) * 0x14D049BB133111EB
    return seed ^ seed >> 31 & (1 << 33) - 1


@inlined
def new_seed(search: Any) -> int:
    bits(search)
    return stirred(search.random)


@inlined
def below(search: Any, count: int) -> int:
    return bits(search) * count >> RANDOM_BITS


@inlined
def fraction(search: Any) -> float:
    return (bits(search) + 0.5) / (1 << RANDOM_BITS)


@inlined
def weighted(search: Any, odds: int, count: int) -> int:
    """The odds sum to 1."""
    chosen, left = 0, fraction(search)
    for index in range(count):
        chosen = index if floats(odds)[index] > 0 else chosen
        left -= floats(odds)[index]
        if left <= 0:
            break
    return chosen
