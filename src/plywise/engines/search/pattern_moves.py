"""A playout's move, drawn by the patterns that a guide has learnt.

All moves beside the last one are weighed. A few of the others stand for the rest.
"""

from __future__ import annotations

import math
from typing import Any

from plywise.engines.networks import pattern_kernel
from plywise.engines.networks.guide_kernel import network_of
from plywise.engines.networks.td_kernel import layer_at
from plywise.engines.run import move_numbers
from plywise.engines.run import path as paths
from plywise.runtime import kernels as rule
from plywise.runtime import random_numbers
from plywise.runtime.kernels import floats, routine

_LARGEST_LOGIT = 50.0


@routine
def choose(search: Any, ply: int, state: int, mover: int, count: int) -> int:
    """The place of a move at the foot of the stack."""
    net, totals, total, last = network_of(search), floats(search.odds), 0.0, 0
    patterns, listed = pattern_kernel.patterns_at(net.patterns, 0), layer_at(net.layers, 0).listed
    pattern_kernel.lay_out(patterns, listed, rule.inputs(search.rules, (state, mover, listed)))
    if ply:
        number = move_numbers.number_of(search, search.line + (ply - 1) * search.move_size)
        last = pattern_kernel.anchor_of(patterns, number)
    stride = (count - 1) // search.rivals + 1
    due = random_numbers.below(search, stride)
    for index in range(count):
        number = move_numbers.number_of(search, paths.move_at(search, index))
        is_near = pattern_kernel.nearness(
            patterns, pattern_kernel.anchor_of(patterns, number), last
        )
        if is_near or index == due:
            logit = pattern_kernel.move_logit(patterns, mover, number, last, 0.0)
            total += math.exp(min(logit, _LARGEST_LOGIT)) * (1 if is_near else stride)
        totals[index], due = total, due + stride * (index == due)
    drawn, chosen = total * random_numbers.fraction(search), 0
    for index in range(count - 1):
        chosen += totals[index] <= drawn
    return chosen
