"""Training the network of threat-space search on its own searches of random openings."""

from __future__ import annotations

import math
import random
from collections.abc import Callable

import numpy as np

from plywise.core import identity, weights
from plywise.core.game import Game
from plywise.engines.networks.network import aligned, point_at
from plywise.engines.run.worker import Clock
from plywise.engines.threats import learning_kernel, network, samples
from plywise.engines.threats.lines import Lines, lines_of
from plywise.engines.threats.space import Space
from plywise.learn.trainer import annealed
from plywise.support import storage

_ROUND_SECONDS, _NODES, _MEMORY = 4.0, 2_000_000, 128 << 20
_ROOM, _REUSE, _BATCH = 400_000, 3, 128
_RATE, _MOMENTUM, _SQUARES, _SPREAD = 0.002, 0.9, 0.995, 0.15
_STONES = (2, 4, 4, 4, 5, 6, 6, 6, 7, 8)


def _opening(lines: Lines, rng: random.Random) -> tuple[list[int], list[int]]:
    """A point is chosen by how many lines it shares with the stones, so they lie close together."""
    stones = [rng.choices(range(len(lines.moves)), [len(own) ** 4 for own in lines.through])[0]]
    for _ in range(rng.choice(_STONES) - 1):
        shared = np.bincount([n for own in stones for line in lines.through[own] for n in line])
        shared[stones] = 0
        stones += rng.choices(range(len(shared)), (shared**3).tolist())
    return stones[len(stones) % 2 :: 2], stones[1 - len(stones) % 2 :: 2]


def train(
    game: Game,
    out: storage.FilePath,
    seconds: float,
    seed: int = 0,
    report: Callable[[str], object] = print,
) -> None:
    """It goes on from the weights in `out`, if there are any."""
    lines, clock, rng = lines_of(game), Clock(seconds), random.Random(seed)
    assert lines is not None
    draws = np.random.default_rng(seed)
    rows = aligned(draws.normal(0, _SPREAD, (network.ROWS, network.WIDTH)).astype(np.float32))
    if storage.has_contents(out):
        rows[:] = storage.read(out, {weights.KIND: weights.VERSION}).arrays["rows"]
    gradients, mean, square = aligned(np.zeros((3, *rows.shape), np.float32))
    space, batch, losses = Space(lines, _MEMORY, rows), np.zeros(_BATCH, np.int64), np.zeros(2)
    noted = np.zeros(_ROOM * (samples.SAMPLE.itemsize + len(lines.moves) + 8), np.uint8)
    point_at(
        space.record, {"samples": noted, "gradients": gradients, "batch": batch, "losses": losses}
    )
    space.record["sample_room"], steps = _ROOM, 0
    while not clock.expired:
        before, searching, found = int(space.record["sample_count"]), Clock(_ROUND_SECONDS), []
        space.forget()
        while not searching.expired:
            found.append(space.find(*_opening(lines, rng), _NODES, clock) is not None)
        count, losses[:] = int(space.record["sample_count"]), 0
        space.enter((), ())
        for _ in range((count - before) * _REUSE // _BATCH):
            batch[:], gradients[:] = draws.integers(0, min(count, _ROOM), _BATCH), 0
            learning_kernel.add_gradients.load()(space.address, _BATCH)
            mean += (1 - _MOMENTUM) * (gradients - mean)
            square += (1 - _SQUARES) * (gradients**2 - square)
            steps += 1
            unbiased = math.sqrt(1 - _SQUARES**steps) / (1 - _MOMENTUM**steps)
            rate = annealed(_RATE, clock.elapsed / seconds) * unbiased
            rows -= rate * mean / (np.sqrt(square) + 1e-3)
        own = identity.identity_of_rules(game)
        storage.write(
            out,
            storage.Stored(
                weights.KIND, weights.VERSION, own, {"model": "threats"}, {"rows": rows}
            ),
        )
        loss = losses[0] / max(losses[1], 1)
        report(f"{clock.elapsed:.0f} s: {sum(found)} of {len(found)} won, policy loss {loss:.3f}")
