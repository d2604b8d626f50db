"""`train`: rounds of learning, each followed by a test of strength and a checkpoint."""

from __future__ import annotations

import dataclasses
import importlib
import math
import os
import random
import time
import warnings
from collections.abc import Callable
from concurrent.futures import Executor
from pathlib import Path
from typing import Any

import numpy as np

from plywise.checks.checking import check
from plywise.core import contract, identity, options, storage, weights
from plywise.core.advice import Course
from plywise.core.blame import blaming
from plywise.core.display import drawing
from plywise.core.errors import FormatError, RulesError, TrainingWarning, Unsupported, unknown
from plywise.core.game import Game, defines
from plywise.core.storage import FilePath
from plywise.learn.ablation import ablate
from plywise.learn.crew import Budget
from plywise.learn.results import Strength, TrainedPlayer, TrainingProgress, strength_of
from plywise.learn.suitability import require_learnable
from plywise.learn.trainer import Trainer

_TRAINERS = {
    "tune": "tuning.Tuner",
    "td": "td.TdTrainer",
    "nnue": "nnue.NnueTrainer",
    "alphazero": "alphazero.trainer.AlphaZeroTrainer",
}
METHODS = ("auto", *_TRAINERS, "ablate", "specialist")
CHECKPOINT = "training"
_USUAL_SECONDS, _FEWEST_ROUNDS, _LONGEST_ROUND, _MEASURING_SHARE = 60.0, 8, 40.0, 0.05
_CHECKED_GAMES, _ROUNDS_JUDGED = 5, 3


def checkpoint_path(out: FilePath) -> Path:
    return Path(f"{os.fspath(out)}.checkpoint").expanduser()


def replay_path(out: FilePath) -> Path:
    return Path(f"{os.fspath(out)}.positions").expanduser()


def curve_path(out: FilePath) -> Path:
    return Path(f"{os.fspath(out)}.svg").expanduser()


class _Run:
    def __init__(
        self,
        game: Game,
        method: str,
        trainer: Trainer,
        out: FilePath | None,
        on_progress: Callable[[TrainingProgress], object],
    ) -> None:
        self._game, self._method, self.trainer, self._out, self._on_progress = (
            game,
            method,
            trainer,
            out,
            on_progress,
        )
        self.curve: list[TrainingProgress] = []
        self._began, self._stage = time.monotonic(), ""
        self._testing_seconds = 0.0
        trainer.on_game = self._report

    @property
    def done(self) -> TrainingProgress:
        return self.curve[-1] if self.curve else TrainingProgress()

    @property
    def is_sound(self) -> bool:
        return all(np.isfinite(each).all() for each in self.trainer.state().values())

    def _report(self) -> None:
        self._on_progress(
            dataclasses.replace(
                self.done,
                seconds=self.done.seconds + time.monotonic() - self._began,
                stage=self._stage,
                strength=next(
                    (each.strength for each in reversed(self.curve) if each.strength), None
                ),
            )
        )

    def resume(self) -> None:
        if self._out is None or not (path := checkpoint_path(self._out)).exists():
            return
        try:
            stored = weights.open_weights(path, self._game, CHECKPOINT)
            if stored.details["method"] != self._method:
                raise FormatError(f"{path} was made by {stored.details['method']}.")
            weights.require_features(path, stored.details["features"], self.trainer.features)
            for name, own in self.trainer.design.items():
                if stored.details["design"][name] != own:
                    raise FormatError(f"{path} was made with another {name}=.")
            if self.trainer.replay is not None:
                self.trainer.replay.read(replay_path(self._out), stored.details["replay"])
            self.trainer.restore({name: array.copy() for name, array in stored.arrays.items()})
        except FormatError as error:
            raise FormatError(f"{error} Remove {path} to start again.") from None
        for each in stored.details["curve"]:
            own = each["strength"]
            self.curve.append(
                TrainingProgress(
                    **each
                    | {
                        "strength": own
                        and Strength(own["score"], tuple(own["interval"]), own["rounds"])
                    }
                )
            )

    def _keep(self, out: FilePath) -> None:
        replay = self.trainer.replay
        details = {
            "design": dict(self.trainer.design),
            "replay": list(replay.shards) if replay else [],
            "method": self._method,
            "features": list(self.trainer.features),
            "curve": list(map(dataclasses.asdict, self.curve)),
        }
        game = identity.identity_of_rules(self._game)
        if replay is not None:
            replay.write(replay_path(out), game)
        storage.write(
            checkpoint_path(out),
            storage.Stored(CHECKPOINT, weights.VERSION, game, details, self.trainer.state()),
        )
        self.trainer.save(out)
        if replay is not None:
            replay.tidy(replay_path(out))
        drawing("plots").learning_curve(
            [
                (each.seconds, each.strength.score, *each.strength.interval)
                for each in self.curve
                if each.strength
            ],
            [(each.seconds, each.loss) for each in self.curve if each.loss],
            f"{type(self._game).__name__} by {self._method}, against {self.trainer.opponent}",
            curve_path(out),
        )

    def _test(self, seed: int, budget: Budget, is_last: bool) -> Strength | None:
        """Where even the shortest test takes more than its share, some rounds go without."""
        self._testing_seconds += budget.seconds
        if self._testing_seconds <= 0 and not is_last:
            return None
        self._stage, began = "Testing", time.monotonic()
        strength = strength_of(self.trainer.measure(seed, budget))
        self._testing_seconds = min(self._testing_seconds - time.monotonic() + began, 0)
        return strength

    def round(self, seed: int, budget: Budget, total: Budget) -> None:
        rng, before = random.Random(f"{seed} {len(self.curve)}"), self.done
        self._began, self._stage = time.monotonic(), "Playing"
        progress = max(before.seconds / total.seconds, before.games / total.games)
        lesson = self.trainer.learn(
            rng.getrandbits(48),
            Budget(budget.seconds * (1 - _MEASURING_SHARE), budget.games),
            progress,
        )
        if not math.isfinite(lesson.loss) or not self.is_sound:
            kept = f" The last good weights are in {self._out}." * bool(self._out and self.curve)
            raise RulesError(
                f"The loss is no longer a number, after {before.games:,} games. Are some features "
                f"or payoffs huge or infinite?{kept}"
            )
        is_last = (
            before.games + lesson.games >= total.games
            or before.seconds + 1.5 * budget.seconds >= total.seconds
        )
        has_learnt, testing = before.games + lesson.games > 0, budget.part(_MEASURING_SHARE)
        strength = self._test(rng.getrandbits(48), testing, is_last) if has_learnt else None
        spent = before.seconds + time.monotonic() - self._began
        self.curve.append(
            TrainingProgress(
                spent,
                before.games + lesson.games,
                before.positions + lesson.positions,
                lesson.loss,
                strength,
                games_a_second=lesson.games / lesson.playing_seconds
                if lesson.playing_seconds
                else None,
                network_share=lesson.network_seconds / lesson.playing_seconds
                if lesson.network_seconds
                else None,
            )
        )
        if self._out is not None:
            self._keep(self._out)
        self._began = time.monotonic()
        self._report()

    def warn_if_stuck(self) -> None:
        if not self.done.games:
            warnings.warn("No game has ended yet. Give it longer.", TrainingWarning, stacklevel=3)
        last = [each.strength for each in self.curve if each.strength][-_ROUNDS_JUDGED:]
        score = sum(each.score * each.rounds for each in last) / max(
            sum(each.rounds for each in last), 1
        )
        if last and score <= 0.5 and score <= (self.curve[0].strength or last[0]).score + 0.02:
            warnings.warn(
                f"It does not seem to be learning: it scores {score:.0%} against "
                f"{self.trainer.opponent}, which is no better than at first.{self.trainer.advice}",
                TrainingWarning,
                stacklevel=3,
            )


def _check_rules(game: Game) -> None:
    require_learnable(game)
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
    seed: int | None = 0,
    on_progress: Callable[[TrainingProgress], object] | None = None,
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
    threads, report = (
        options.whole_number(
            "threads", min(os.cpu_count() or 1, 8) if threads is None else threads, 1
        ),
        on_progress or (lambda _: None),
    )
    if out is not None:
        storage.check_writable(out)
    contract.require_game(game)
    if method == "auto":
        method = "specialist" if defines(game, "train_specialist") else "tune"
    if method == "specialist":
        if executor is not None:
            raise Unsupported("A specialist is trained in this process, not on an executor.")
        limits = seconds and total.seconds, games and int(total.games), seed or 0
        return _train_specialist(game, out, limits, report, given)
    report(TrainingProgress(stage="Checking the rules"))
    _check_rules(game)
    if method == "ablate":
        options.check_names([*given, *["out"] * (out is not None)], ["weights", "depth", "nodes"])
        return ablate(
            game,
            threads,
            seed or 0,
            total,
            lambda stage: report(TrainingProgress(stage=stage)),
            executor,
            **given,
        )
    module, name = _TRAINERS[method].rsplit(".", 1)
    cls = getattr(importlib.import_module(f"{__package__}.{module}"), name)
    options.check_names(given, (options.option_names(cls) or [])[2:])
    run, usual, interrupted = (
        _Run(game, method, cls(game, threads, **given), out, report),
        total.part(1 / _FEWEST_ROUNDS),
        False,
    )
    length = min(usual.seconds, _LONGEST_ROUND)
    run.resume()
    errands = None if executor is None else run.trainer.share_out(executor)
    try:
        while (
            left := total.seconds - run.done.seconds
        ) > length / 4 and run.done.games < total.games:
            run.round(
                seed or 0,
                Budget(
                    min(left, length),
                    min(total.games - run.done.games, usual.games),
                ),
                total,
            )
        run.warn_if_stuck()
    except KeyboardInterrupt:
        interrupted = True
    finally:
        if errands is not None:
            errands.close()
    if out is not None and run.is_sound:
        run.trainer.save(out)
    return TrainedPlayer(
        run.trainer.weights(), run.trainer.opponent, run.curve, interrupted=interrupted
    )
