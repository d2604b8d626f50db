"""Training a blueprint, with a checkpoint to go on from."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.core.advice import Course
from plywise.core.identity import identity_of, usual_start
from plywise.games.holdem.rules import Rules
from plywise.poker import blueprint, training_kernel
from plywise.poker.betting import BLUEPRINT_SIZES, NEARLY_ALL_IN, Betting, Spot
from plywise.poker.bucket_kernel import MOST_BUCKETS
from plywise.poker.buckets import EVERY_BOARD, Buckets, fit_centres
from plywise.poker.cards import CLASS_COUNT, DECK_SIZE, PREFLOP
from plywise.poker.cfr.tree import DECISION
from plywise.support import options, storage
from plywise.support.checkpoint import Checkpoint
from plywise.support.errors import FormatError, Unsupported

_CHECKPOINT, _CHECKPOINT_SECONDS, _BATCH_SECONDS = "blueprint checkpoint", 120.0, 0.1
_USUAL_SECONDS, _RESUMED = 3600.0, ("deals", "random", "deck")
_POLICY_STEPS, _RAREST = 50, 0.03
"""Rarer actions are mostly left over from early in the run."""


class Cells:
    """The tree, and what Monte Carlo CFR keeps for each decision and bucket."""

    def __init__(self, nodes: NDArray[Any], centres: NDArray[Any], seed: int) -> None:
        self.nodes, self.buckets = nodes, Buckets(centres, EVERY_BOARD)
        self._widths = np.where(nodes["street"] == PREFLOP, CLASS_COUNT, centres.shape[1])
        cell_sizes = 2 * (nodes["count"] + 1) * (nodes["kind"] == DECISION)
        self._starts = np.concatenate([[0], np.cumsum(cell_sizes * self._widths)])
        self.numbers = np.zeros(self._starts[-1])
        self._nodes = np.zeros(len(nodes), training_kernel.NODE)
        for name, array in blueprint.tree_arrays(nodes).items():
            self._nodes[name] = array
        self._nodes["cells"] = self.numbers.ctypes.data + self._starts[:-1] * self.numbers.itemsize
        self._nodes["cell_bytes"] = cell_sizes * self.numbers.itemsize
        self._memory = np.zeros(1, training_kernel.TRAINER)
        self.trainer = trainer = self._memory[0]
        trainer["nodes"], trainer["sorter"] = self._nodes.ctypes.data, self.buckets.address
        trainer["deck"], trainer["random"] = range(DECK_SIZE), seed

    @property
    def hands(self) -> int:
        return int(self.trainer["deals"])

    def train(self, deals: int) -> None:
        training_kernel.train.load()(self._memory.ctypes.data, deals)

    def blueprint(self) -> blueprint.Blueprint:
        shape = len(self.nodes), self._widths.max()
        policy, values = np.zeros(shape, np.uint8), np.zeros(shape, np.int8)
        for index in np.flatnonzero(self.nodes["kind"] == DECISION):
            node, width = self.nodes[index], self._widths[index]
            cells = self.numbers[self._starts[index] : self._starts[index + 1]].reshape(width, -1).T
            regrets, sums = np.split(cells[:-2], 2)
            weights = np.where(sums.any(axis=0), sums, np.maximum(regrets, 0))
            weights[int(node["stakes"][0] != node["stakes"][1]), ~weights.any(axis=0)] = 1
            chances = weights / weights.sum(axis=0)
            steps = np.rint(chances * _POLICY_STEPS) * (chances >= _RAREST)
            policy[node["first"] : node["first"] + node["count"], :width] = steps
            worth = cells[-2] / np.maximum(cells[-1], 1e-12) / node["stakes"].max()
            values[index, :width] = np.rint(worth * blueprint.VALUE_STEPS).clip(-127, 127)
        return blueprint.Blueprint(self.nodes, self.buckets.centres, policy, values)


class _Run:
    def __init__(self, game: Rules, course: Course, buckets: int) -> None:
        self._game, self._out, self._checkpoint = game, course.out, course.checkpoint
        self._identity = identity_of(game, in_order=False)
        self._design = {"buckets": buckets, "seed": course.seed % (1 << 64)}
        self._began = time.monotonic()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began

    def resume(self) -> Cells | None:
        if not self._checkpoint.exists():
            return None
        advice = f"Remove {self._checkpoint} to start again."
        try:
            stored = storage.read(self._checkpoint, {_CHECKPOINT: blueprint.VERSION})
        except FormatError as error:
            raise FormatError(f"{error} {advice}") from None
        if stored.game["fingerprint"] != self._identity["fingerprint"]:
            raise FormatError(f"{self._checkpoint} was made for other stacks or blinds. {advice}")
        for name, own in self._design.items():
            if stored.details[name] != own:
                raise FormatError(
                    f"{self._checkpoint} was made with {name}={stored.details[name]}. {advice}"
                )
        cells = Cells(blueprint.tree_from(stored), stored.arrays["centres"], 0)
        cells.numbers[:] = stored.arrays["cells"]
        for name in _RESUMED:
            cells.trainer[name] = stored.details[name]
        self._began -= stored.details["seconds"]
        return cells

    def begin(self, waiting: Callable[[], object]) -> Cells:
        game, seed = self._game, self._design["seed"]
        betting = Betting(min(game.stacks), BLUEPRINT_SIZES, game.min_bet, game.chip, NEARLY_ALL_IN)
        start = Spot(PREFLOP, game.turn, (game.stake(0), game.stake(1)))
        centres = fit_centres(self._design["buckets"], seed, waiting)
        return Cells(blueprint.flattened(betting.tree(start)), centres, seed)

    def write(self, cells: Cells, path: storage.FilePath) -> None:
        details = self._design | {"seconds": round(self.seconds, 1)}
        arrays = {"cells": cells.numbers, "centres": cells.buckets.centres}
        stored = storage.Stored(
            _CHECKPOINT,
            blueprint.VERSION,
            self._identity,
            details | {name: cells.trainer[name].tolist() for name in _RESUMED},
            arrays | blueprint.tree_arrays(cells.nodes),
        )
        storage.write(path, stored)
        cells.blueprint().save(self._out, self._identity, details | {"hands": cells.hands})


def train_blueprint(game: Rules, course: Course, buckets: int) -> None:
    """On one core, and by default for an hour."""
    start = usual_start(game)
    if not isinstance(start, Rules) or start.players != 2 or any(start.antes):
        raise Unsupported("A blueprint is for heads-up hold'em with no antes.")
    if not 0 < start.blinds[0] < start.blinds[1] < min(start.stacks):
        raise Unsupported("A blueprint needs a small blind, a larger one, and stacks above both.")
    if (buckets := options.whole_number("buckets", buckets, 1)) > MOST_BUCKETS:
        raise FormatError(f"buckets can be at most {MOST_BUCKETS}.")
    usual, most = (math.inf, course.games) if course.games else (_USUAL_SECONDS, math.inf)
    seconds = usual if course.seconds is None else course.seconds
    training_kernel.train.load()
    run = _Run(start, course, buckets)
    cells = run.resume() or run.begin(lambda: course.report(run.seconds, 0))
    batch = 1
    with Checkpoint(
        course.checkpoint, partial(run.write, cells), _CHECKPOINT_SECONDS
    ) as checkpoint:
        while run.seconds < seconds and cells.hands < most:
            before = run.seconds
            cells.train(int(min(batch, most - cells.hands)))
            batch = batch * 2 if run.seconds - before < _BATCH_SECONDS else batch // 2 + 1
            course.report(run.seconds, cells.hands)
            checkpoint.save_if_due()
    course.report(run.seconds, cells.hands)
