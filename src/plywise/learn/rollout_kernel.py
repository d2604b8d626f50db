"""Rollouts with the luck taken off, and a `td` network's descent on what they find.

At each position the network's chances are compared with their mean over all rolls. The gaps along
a game add up to the network's error, with hardly any of the noise that its result has.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from plywise.engines.expectimax.outlook import JUDGING, judge, play_best
from plywise.engines.networks import td_kernel
from plywise.engines.networks.td_kernel import LAYERS, layer_at, network_at
from plywise.engines.run import path as paths
from plywise.learn.td_fit_kernel import MOST_STEPS
from plywise.runtime import kernels as rule
from plywise.runtime import random_numbers
from plywise.runtime.kernels import (
    floats,
    inlined,
    input_at,
    int16s,
    kernel,
    no_literal,
    prefetch,
    record_type,
    record_view,
    routine,
    singles,
)

SAMPLE = record_type(
    *((name, np.int32) for name in ("first", "own", "other")),  # Among the indices; and counts.
    ("chances", (np.float32, MOST_STEPS)),  # The first player's, of reaching each rung.
)
ROLLOUT = record_type(
    *("steps", "samples", "count", "indices", "index_count", "listed"),
    "gaps",  # For each position of the game and each step.
    *((name, np.float64) for name in ("foresight", "noise")),
    base=JUDGING,
)
FIT = record_type(
    *("network", "samples", "count", "indices", "random"),
    "amounts",  # For each input.
    *((name, np.float64) for name in ("rate", "loss")),
)
_sample_at, _rollout_at, _fit_at = map(record_view, (SAMPLE, ROLLOUT, FIT))
_SAMPLE_SIZE = SAMPLE.itemsize


@routine
def _answer(search: Any, ply: int, first: int, noise: float) -> int:
    """Play a move if a player has one. Gives the ply reached."""
    paths.return_to(search, ply)
    if paths.is_over(search, ply) or paths.to_move(search, ply) < 0:
        return ply
    play_best(search, ply, first, noise)
    return ply + 1


@routine
def _note_inputs(search: Any, ply: int, viewer: int) -> int:
    count = rule.inputs(search.rules, (paths.state_at(search, ply), viewer, search.listed))
    for place in range(count):
        int16s(search.indices)[search.index_count + place] = input_at(search.listed, place).index
    search.index_count += count
    return int(count)


@routine
def _note(search: Any, ply: int, gaps: Any) -> None:
    """The inputs, the chances one roll and move later, and how far those are from the network's."""
    sample, found = _sample_at(search.samples, search.count), floats(search.found)
    sample.first, search.count = search.index_count, search.count + 1
    sample.own, sample.other = _note_inputs(search, ply, 0), _note_inputs(search, ply, 1)
    is_chance = paths.to_move(search, ply) < 0
    count = paths.list_chances(search, ply, no_literal(0)) if is_chance else 1
    for index in range(count):
        if is_chance:
            paths.advance(search, ply, paths.move_at(search, index))
        judge(search, _answer(search, ply + is_chance, count, 0.0))
        for step in range(search.steps):
            sample.chances[step] += found[step] * (floats(search.odds)[index] if is_chance else 1)
    paths.return_to(search, ply)
    judge(search, ply)
    for step in range(search.steps):
        gaps[step] = sample.chances[step] - found[step]


@inlined
def _gaps(search: Any, number: int) -> Any:
    return floats(search.gaps + 8 * MOST_STEPS * number)


@kernel("rollout")
def play_game(address: int, _: int) -> int:
    """It adds a sample for each position. One that is cut off is as good as the rest."""
    search = _rollout_at(address, 0)
    before, ply, search.ply = search.count, no_literal(0), 0
    while ply + 2 <= search.max_ply and not (paths.is_over(search, ply) or paths.failed(search)):
        _note(search, ply, _gaps(search, search.count - before))
        if paths.to_move(search, ply) < 0:
            paths.advance(search, ply, paths.random_outcome(search, ply, no_literal(0)))
            ply += 1
        ply = _answer(search, ply, no_literal(0), search.noise)
    for step in range(search.steps):
        later = 0.0
        for number in range(search.count - 1, before - 1, -1):
            _sample_at(search.samples, number).chances[step] += later
            later = search.foresight * (later + _gaps(search, number - before)[step])
    return 0


@routine
def _descend(fit: Any, sample: Any, viewer: int) -> None:
    net = network_at(fit.network, 0)
    first, last = layer_at(net.layers, 0), layer_at(net.layers, LAYERS - 1)
    first.count, start = sample.other if viewer else sample.own, sample.first + viewer * sample.own
    for place in range(first.count):
        each = input_at(first.listed, place)
        each.index = np.int64(int16s(fit.indices)[start + place]) & 0xFFFF
        each.amount = singles(fit.amounts)[each.index]
    td_kernel.forward(net)
    for step in range(net.steps):
        target = 1 - sample.chances[net.steps - 1 - step] if viewer else sample.chances[step]
        error = td_kernel.output(net, 0, step) - min(max(target, 0.0), 1.0)
        singles(last.errors)[step] = error
        fit.loss += error * error
    td_kernel.descend(net, fit.rate)


@kernel("rollout fitting")
def fit_to(address: int, draws: int) -> int:
    """One step for each of so many samples, which are drawn at random with their viewers."""
    fit = _fit_at(address, 0)
    soon, later = random_numbers.below(fit, fit.count), random_numbers.below(fit, fit.count)
    for draw in range(draws):
        number, soon, later = soon, later, random_numbers.below(fit, fit.count)
        prefetch(fit.samples + later * _SAMPLE_SIZE)
        for line in range(0, 256, 64):
            prefetch(fit.indices + 2 * _sample_at(fit.samples, soon).first + line)
        _descend(fit, _sample_at(fit.samples, number), draw & 1)
    return 0
