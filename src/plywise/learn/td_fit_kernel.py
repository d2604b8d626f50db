"""TD(lambda): learning from a game's notes, from its end backwards."""

from __future__ import annotations

from typing import Any

import numpy as np

from plywise.engines.networks import td_kernel
from plywise.engines.networks.td_kernel import LAYERS, layer_at, network_at
from plywise.engines.playing import notes, records
from plywise.engines.run.path import SPREAD
from plywise.runtime.kernels import (
    context_at,
    floats,
    inlined,
    kernel,
    record_type,
    record_view,
    routine,
    singles,
    words,
)

MOST_STEPS = 8
"""Between the rungs of a ladder of payoffs."""
LESSON = record_type(
    "positions",
    *((name, np.float64) for name in ("rate", "foresight", "loss")),
    "targets",  # For each player and step of the ladder.
    "later_inputs",  # For each viewer, a hash.
)
_lesson_at = record_view(LESSON)


@inlined
def _is_news(lesson: Any, first: Any, viewer: int) -> bool:
    """False if the inputs are those of the next ply, as when they ignore the dice."""
    mark = 1
    for place in range(first.count):
        mark = mark * SPREAD + words(first.listed)[place] ^ mark >> 32
    later, words(lesson.later_inputs)[viewer] = words(lesson.later_inputs)[viewer], mark
    return bool(later != mark)


@routine
def _learn(lesson: Any, net: Any, sample: Any, players: int) -> None:
    """What follows a random move says nothing of the position before it."""
    td_kernel.forward(net)
    last = layer_at(net.layers, LAYERS - 1)
    for unit in range(last.width):
        singles(last.errors)[unit] = 0
    for player in range(players):
        targets = floats(lesson.targets + 8 * player * net.steps)
        for step in range(net.steps if net.seat_outputs or player == sample.viewer else 0):
            own = td_kernel.output(net, player, step)
            error = 0.0 if sample.is_random else own - targets[step]
            singles(last.errors)[player * net.seat_outputs + step] = error
            lesson.loss += error * error / (players if net.seat_outputs else 1)
            targets[step] = own - lesson.foresight * error
    lesson.positions += 1
    td_kernel.descend(net, lesson.rate)


@kernel("TD learning")
def learn(address: int, loop_address: int) -> int:
    """It leaves the notes empty."""
    lesson, loop = _lesson_at(address, 0), records.loop_at(loop_address, 0)
    net, kept = network_at(context_at(loop.rules, 0).network, 0), notes.notes_at(loop.notes, 0)
    first = layer_at(net.layers, 0)
    for player in range(loop.players):
        words(lesson.later_inputs)[player] = 0
        for step in range(net.steps):
            target = td_kernel.reached(net, floats(loop.payoffs)[player], step)
            floats(lesson.targets)[player * net.steps + step] = target
    for number in range(kept.count - 2, -1, -1):
        sample = notes.sample_at(kept.samples, number)
        kept.input_count -= sample.inputs
        first.count, size = sample.inputs, notes.INPUT_SIZE
        records.copy_words(first.listed, kept.inputs + kept.input_count * size, first.count * size)
        td_kernel.take_inputs(net, sample.mover)
        if _is_news(lesson, first, sample.viewer) or sample.is_random:
            _learn(lesson, net, sample, loop.players)
    kept.count = 0
    return 0
