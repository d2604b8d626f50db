"""Putting positions into a batch for a network, and reading its priors."""

from __future__ import annotations

from typing import Any

from plywise.engines.run import move_numbers
from plywise.engines.run import path as paths
from plywise.runtime import kernels as rule
from plywise.runtime.kernels import inlined, input_at, routine, singles, words

FIELDS = (
    *("batch_count", "batch_room", "batch_features", "batch_legal", "batch_priors", "batch_values"),
    *("batch_movers", "feature_count", "listed_inputs"),
    *move_numbers.FIELDS,
)


@routine
def describe(search: Any, ply: int, mover: int, out: int) -> None:
    """Write all the inputs of the position, as floats of 32 bits."""
    move_numbers.index_moves(search)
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
        legal[move_numbers.number_of(search, paths.move_at(search, index))] += 1
    words(search.batch_movers)[item] = mover
    search.batch_count += 1
    return True


@inlined
def prior_of(search: Any, item: int, move: int) -> float:
    return float(
        singles(search.batch_priors)[
            item * (search.move_count + 1) + move_numbers.number_of(search, move)
        ]
    )
