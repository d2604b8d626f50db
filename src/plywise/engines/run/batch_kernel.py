"""Putting positions into a batch for a network, and reading its priors."""

from __future__ import annotations

from typing import Any

from plywise.engines.run import path as paths
from plywise.runtime import kernels as rule
from plywise.runtime.abi import WORD
from plywise.runtime.kernels import inlined, input_at, routine, singles, words

FIELDS = (
    *("batch_count", "batch_room", "batch_features", "batch_legal", "batch_priors", "batch_values"),
    *("batch_movers", "feature_count", "listed_inputs"),
    *("known_moves", "move_numbers", "move_count"),
)


@routine
def number_of(search: Any, move: int) -> int:
    """`known_moves` is sorted. Moves that the encoding has not seen share its last number."""
    low, high = 0, search.move_count
    while low < high:
        middle, at = (low + high) // 2, 0
        known = words(search.known_moves + middle * search.move_size)
        while at * WORD < search.move_size and known[at] == words(move)[at]:
            at += 1
        if at * WORD == search.move_size:
            return int(words(search.move_numbers)[middle])
        low, high = (middle + 1, high) if known[at] < words(move)[at] else (low, middle)
    return int(search.move_count)


@routine
def describe(search: Any, ply: int, mover: int, out: int) -> None:
    """Write all the inputs of the position, as floats of 32 bits."""
    count = rule.inputs(search.rules, (paths.state_at(search, ply), mover, search.listed_inputs))
    for index in range(search.feature_count):
        singles(out)[index] = 0
    for place in range(count):
        each = input_at(search.listed_inputs, place)
        singles(out)[each.index] += each.amount


@routine
def ask(search: Any, ply: int, mover: int, count: int) -> bool:
    """Add the position to the batch. Its moves are at the foot of the stack."""
    item, width = search.batch_count, search.move_count + 1
    describe(search, ply, mover, search.batch_features + 4 * item * search.feature_count)
    if paths.failed(search):
        return False
    legal = singles(search.batch_legal + 4 * item * width)
    for number in range(width):
        legal[number] = 0
    for index in range(count):
        legal[number_of(search, paths.move_at(search, index))] += 1
    words(search.batch_movers)[item] = mover
    search.batch_count += 1
    return True


@inlined
def prior_of(search: Any, item: int, move: int) -> float:
    return float(
        singles(search.batch_priors)[item * (search.move_count + 1) + number_of(search, move)]
    )
