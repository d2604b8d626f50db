"""A run of CFR: its target, its limits and its checkpoint."""

from __future__ import annotations

import time
from pathlib import Path

from plywise.core.game import Game
from plywise.engines.equilibria import cfr, cfr_kernel
from plywise.engines.equilibria.results import Equilibrium, read_equilibrium
from plywise.engines.equilibria.sequences import Sequences, sequences_of
from plywise.engines.equilibria.strategy import Strategy
from plywise.engines.equilibria.tree import Tree
from plywise.engines.equilibria.watch import Watch
from plywise.support.checkpoint import Checkpoint
from plywise.support.errors import FormatError, LimitExceeded
from plywise.support.storage import FilePath

_USUAL_TARGET, _USUAL_SECONDS, _FINEST_TARGET = 1e-3, 60.0, 1e-13
_CHECKPOINT_SECONDS = 30


def _usual_target(sequences: Sequences, given: float | None, is_limited: bool) -> float | None:
    stake = sequences.tree.usual_stake
    largest = float(max(abs(payoffs[0]) for payoffs in sequences.tree.endings))
    if given is None:
        return None if is_limited else _USUAL_TARGET * max(min(stake, 1), stake / 100)
    if given < _FINEST_TARGET * largest and not is_limited:
        raise LimitExceeded(
            f"CFR works in floats, and would never reach {given:g} with payoffs of {largest:g}. "
            "Use lp."
        )
    return given


def minimise(
    start: Game,
    tree: Tree,
    method: str,
    watch: Watch,
    target: float | None,
    iterations: int | None,
    seed: int | None,
    checkpoint: FilePath | None,
) -> Equilibrium:
    tree_seconds = watch.clock.elapsed
    is_open = watch.clock.remaining == float("inf") and iterations is None
    watch.clock.pause_for(cfr_kernel.run.load)
    began = time.perf_counter()
    (sequences := sequences_of(tree)).require_opposed(method)
    if target is None and is_open:
        watch.clock.limit_to(watch.clock.elapsed + _USUAL_SECONDS)
    target = _usual_target(sequences, target, not is_open)
    training = cfr.Training.fresh(sequences, seed)
    if checkpoint is not None and Path(checkpoint).expanduser().exists():
        earlier = read_equilibrium(checkpoint, start, tree)
        if earlier.method != method or earlier._training is None:
            raise FormatError(
                f"{checkpoint} was made by {earlier.method}, so {method} cannot go on from it."
            )
        training = earlier._training
    minimiser = cfr.Minimiser(sequences, method, training)

    def result() -> Equilibrium:
        strategy = Strategy(start, tree, minimiser.average())
        converged = not interrupted if target is None else minimiser.measure() <= target
        return Equilibrium(
            strategy,
            method,
            time.perf_counter() - began,
            tree_seconds,
            converged,
            interrupted,
            _training=training,
        )

    def write(path: FilePath) -> None:
        result().save(path, force=True)  # What was there has been read, for this tree.

    interrupted, keeper = False, Checkpoint(checkpoint, write, _CHECKPOINT_SECONDS)
    try:
        minimiser.run(target, iterations, watch, keeper.save_if_due)
    except KeyboardInterrupt:
        interrupted = True
    keeper.save()
    return result()
