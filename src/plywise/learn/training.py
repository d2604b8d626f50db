"""`train`."""

from __future__ import annotations

import importlib
import math
from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import closing, nullcontext
from pathlib import Path
from typing import Any

from plywise.checks.checking import check
from plywise.core import contract, weights
from plywise.core.advice import Course
from plywise.core.blame import blaming
from plywise.core.game import Game, defines
from plywise.core.identity import usual_start
from plywise.core.overwriting import claim_stored
from plywise.engines.run.executors import cores
from plywise.learn.ablation import ablate
from plywise.learn.results import TrainedPlayer, TrainingProgress
from plywise.learn.runs import Run, checkpoint_path
from plywise.learn.strength import OPPONENT
from plywise.learn.suitability import require_learnable
from plywise.learn.team import Budget
from plywise.support import options, storage
from plywise.support.errors import FormatError, RulesError, Unsupported, unknown
from plywise.support.storage import FilePath

_TRAINERS = {
    "auto": "racing.trainer.RacingTrainer",
    "tune": "tuning.Tuner",
    "td": "td.TdTrainer",
    "rollouts": "rollouts.RolloutTrainer",
    "nnue": "nnue.NnueTrainer",
    "ntuple": "ntuple.NTupleTrainer",
    "alphazero": "alphazero.trainer.AlphaZeroTrainer",
}
METHODS = (*_TRAINERS, "ablate", "specialist")
_OF_TUNE = {"weights", "depth", "nodes", "target"}
_USUAL_SECONDS, _FEWEST_ROUNDS, _LONGEST_ROUND, _CHECKED_GAMES = 60.0, 8, 40.0, 5


def _usual_method(game: Game, out: FilePath | None, total: Budget, given: dict[str, Any]) -> str:
    """`tune`, where what is asked for is its own: its options, its file, or a run that repeats."""
    if defines(game, "train_specialist"):
        return "specialist"
    if "network" in given or ("weights" in given and not defines(game, "features")):
        return "auto"
    header = None if out is None else storage.header_of(checkpoint_path(out))
    begun = header["details"].get("method") if header else None
    is_its_file = out is not None and weights.is_for_editing(out)
    is_tuning = is_its_file or begun == "tune"
    is_repeatable = math.isinf(total.seconds) and defines(game, "features") and begun != "auto"
    return (
        "tune" if is_tuning or (is_repeatable and not given) or given.keys() & _OF_TUNE else "auto"
    )


def _check_rules(game: Game, method: str) -> None:
    require_learnable(game, may_hide=method == "auto")
    if not (report := check(game, games=_CHECKED_GAMES)).ok:
        raise RulesError(f"The rules must be mended first.\n{report}")


def _train_specialist(
    game: Game,
    out: FilePath | None,
    limits: tuple[float | None, int | None, int],
    report: Callable[[TrainingProgress], object],
    given: dict[str, Any],
) -> TrainedPlayer:
    if not defines(game, "train_specialist"):
        raise Unsupported(f"{type(game).__name__} has no train_specialist().")
    if out is None:
        raise FormatError(
            f"{type(game).__name__} is trained into a file. Say which: --out, or out=."
        )
    options.check_names(given, (options.option_names(type(game).train_specialist) or [])[2:])
    curve, interrupted = [TrainingProgress()], False

    def note(seconds: float, games: int) -> None:
        curve[0] = TrainingProgress(seconds, games, stage="Playing" if games else "Preparing")
        report(curve[0])

    try:
        with blaming(game):
            course = Course(Path(out).expanduser(), checkpoint_path(out), *limits, note)
            type(game).train_specialist(game.after(), course, **given)
    except KeyboardInterrupt:
        interrupted = True
    return TrainedPlayer(out, "", curve, interrupted=interrupted)


def train(
    game: Game,
    *,
    method: str = "auto",
    seconds: float | None = None,
    games: int | None = None,
    out: FilePath | None = None,
    threads: int | None = None,
    executor: Executor | None = None,
    seed: int = 0,
    on_progress: Callable[[TrainingProgress], object] | None = None,
    force: bool = False,
    **given: Any,
) -> TrainedPlayer:
    """Learn for `seconds` or `games` of self-play, by default a minute. Ctrl-C ends it early.

    The weights go to `out` after every round, with a checkpoint and a learning curve beside them.
    The same call goes on from that checkpoint, and its limits count the earlier work.
    With an `executor` the games are played there, and the fitting is done here.
    """
    if method not in METHODS:
        raise unknown("method", method, METHODS)
    total = Budget(
        (_USUAL_SECONDS if games is None else math.inf)
        if seconds is None
        else options.duration("seconds", seconds),
        math.inf if games is None else options.whole_number("games", games, 1),
    )
    threads = options.whole_number("threads", min(cores(), 8) if threads is None else threads, 1)
    report = on_progress or (lambda _: None)
    options.check_watchers(on_progress=on_progress)
    seed = options.whole_number("seed", seed, -(1 << 64))
    if out is not None:
        storage.check_writable(out)
    contract.require_game(game)
    if method == "auto":
        method = _usual_method(game, out, total, given)
    if method == "specialist":
        if executor is not None:
            raise Unsupported("A specialist is trained in this process, not on an executor.")
        if out is not None:  # What it writes is its own affair, so a checkpoint must vouch for it.
            claim_stored(
                out, "blueprint", usual_start(game), force or checkpoint_path(out).exists()
            )
        limits = seconds and total.seconds, games and int(total.games), seed
        return _train_specialist(game, out, limits, report, given)
    if method == "td" and executor is not None:
        raise Unsupported(
            "td changes its weights after every game, so its games cannot be played elsewhere. "
            "Use threads, or the method alphazero."
        )
    report(TrainingProgress(stage="Checking the rules"))
    _check_rules(game, method)
    if method == "ablate":
        options.check_names([*given, *["out"] * (out is not None)], ["weights", "depth", "nodes"])
        return ablate(
            game,
            threads,
            seed,
            total,
            lambda stage: report(TrainingProgress(stage=stage)),
            executor,
            **given,
        )
    module, name = _TRAINERS[method].rsplit(".", 1)
    cls = getattr(importlib.import_module(f"{__package__}.{module}"), name)
    options.check_names(given, (options.option_names(cls) or [])[2:])
    run = Run(game, method, cls(game, threads, **given), threads, out, report)
    run.take_files(force)
    with nullcontext() if executor is None else closing(run.trainer.team.share_out(executor)):
        return _all_rounds(run, seed, total, out)


def _all_rounds(run: Run, seed: int, total: Budget, out: FilePath | None) -> TrainedPlayer:
    usual, trainer = total.part(1 / _FEWEST_ROUNDS), run.trainer
    length, learnt = min(usual.seconds, _LONGEST_ROUND), trainer.weights()
    try:
        while (
            left := total.seconds - run.done.seconds
        ) > length / 4 and run.done.games < total.games:
            games = min(total.games - run.done.games, usual.games)
            run.round(seed, Budget(min(left, length), games), total)
            learnt = trainer.weights()
    except KeyboardInterrupt:  # Half a round's weights may be worse than none.
        return TrainedPlayer(learnt, OPPONENT, run.curve, interrupted=True)
    run.warn_if_stuck()
    if out is not None:
        trainer.save(out)
    return TrainedPlayer(learnt, OPPONENT, run.curve)
