"""A run of training: its rounds, each followed by a test of strength and a checkpoint."""

from __future__ import annotations

import dataclasses
import math
import os
import random
import time
import warnings
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from plywise.arena.duels import Pairing
from plywise.core import identity, overwriting, services, weights
from plywise.core.game import Game
from plywise.core.reach import Reach
from plywise.engines.search.settings import Settings
from plywise.learn.results import Strength, TrainingProgress, strength_of
from plywise.learn.strength import OPPONENT, scores_against_untrained
from plywise.learn.team import Budget, Team
from plywise.learn.trainer import Trainer
from plywise.support import storage
from plywise.support.errors import FormatError, RulesError, TrainingWarning
from plywise.support.storage import FilePath

CHECKPOINT = "training"
_MEASURING_SHARE, _LAST_MEASURING_SHARE = 0.04, 0.25
_MODELS = {"tune": "linear", "auto": "player", "rollouts": "td"}
_INPUTS = ("features", "sparse_features", "active_inputs", "input_masks", "board_inputs")


def checkpoint_path(out: FilePath) -> Path:
    return Path(f"{os.fspath(out)}.checkpoint").expanduser()


def replay_path(out: FilePath) -> Path:
    return Path(f"{os.fspath(out)}.positions").expanduser()


def curve_path(out: FilePath) -> Path:
    return Path(f"{os.fspath(out)}.svg").expanduser()


def _unless_a_plot(path: Path) -> str | None:
    return None if b"Matplotlib" in path.read_bytes() else "it is no learning curve"


class Run:
    def __init__(
        self,
        game: Game,
        method: str,
        trainer: Trainer,
        threads: int,
        out: FilePath | None,
        on_progress: Callable[[TrainingProgress], object],
    ) -> None:
        self._game = game
        self._method = method
        self.trainer = trainer
        self._testers, self._out = Team(game, threads), out
        self._on_progress = on_progress
        self.curve: list[TrainingProgress] = []
        self._began, self._stage = time.monotonic(), ""
        self._testing_seconds = 0.0
        trainer.team.waiting = self._testers.waiting = self._report
        Pairing(
            game, Settings(weights=trainer.weights()), Settings(), 1
        )  # It compiles, off the clock.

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

    def take_files(self, force: bool) -> None:
        """Go on from the checkpoint, and make sure that nothing else would be lost."""
        if (out := self._out) is None:
            return
        overwriting.claim(curve_path(out), _unless_a_plot, force)
        is_text = self._method == "tune" and weights.is_for_editing(out)
        if not is_text:
            model = _MODELS.get(self._method, self._method)
            overwriting.claim_stored(
                out, weights.KIND, identity.usual_start(self._game), force, model
            )
        try:
            replaced = self._resume(out) if checkpoint_path(out).exists() else None
        except FormatError:
            if not force:
                raise
            replaced = None

        def objection(path: Path) -> str | None:
            if not self.curve:
                return "it is not from a run that this one goes on from"
            ours = (zlib.crc32(weights.as_text(self.trainer.weights())), replaced)
            return None if zlib.crc32(path.read_bytes()) in ours else "it has been edited"

        if is_text:
            overwriting.claim(out, objection, force)

    def _inputs_digest(self) -> str:
        return identity.joint_digest(Reach(type(self._game), members=_INPUTS).digests())

    def _resume(self, out: FilePath) -> int | None:
        """Gives the checksum of what was in `out` when the checkpoint was written."""
        path = checkpoint_path(out)
        try:
            stored = weights.open_weights(path, self._game, CHECKPOINT)
            if not identity.has_rules_of(stored.game, identity.usual_start(self._game)):
                raise FormatError(f"{path} was made with other rules or options.")
            if not identity.may_be_same(stored.details.get("inputs"), self._inputs_digest()):
                raise FormatError(f"{path} was made before the features were edited.")
            if stored.details["method"] != self._method:
                raise FormatError(f"{path} was made by {stored.details['method']}.")
            weights.require_features(path, stored.details["features"], self.trainer.features)
            then, now = stored.details["design"], self.trainer.design
            for name in (*now, *then):
                if then.get(name) != now.get(name):
                    raise FormatError(f"{path} was made with another {name}=.")
            if self.trainer.replay is not None:
                self.trainer.replay.read(replay_path(out), stored.details["replay"])
            self.trainer.restore({name: array.copy() for name, array in stored.arrays.items()})
        except FormatError as error:
            raise FormatError(f"{error} Remove {path} to start again.") from None
        for each in stored.details["curve"]:
            own = each["strength"] if stored.details.get("opponent") == OPPONENT else None
            self.curve.append(
                TrainingProgress(
                    **each
                    | {
                        "strength": own
                        and Strength(own["score"], tuple(own["interval"]), own["rounds"])
                    }
                )
            )
        replaced: int | None = stored.details.get("replaces")
        return replaced

    def _keep(self, out: FilePath) -> None:
        replay = self.trainer.replay
        details: dict[str, Any] = {
            "design": dict(self.trainer.design),
            "inputs": self._inputs_digest(),
            "replay": list(replay.shards) if replay else [],
            "method": self._method,
            "opponent": OPPONENT,
            "features": list(self.trainer.features),
            "curve": list(map(dataclasses.asdict, self.curve)),
        }
        if weights.is_for_editing(out) and storage.has_contents(out):  # A kill may leave it so.
            details["replaces"] = zlib.crc32(Path(out).expanduser().read_bytes())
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
        services.plot_learning_curve(
            [
                (each.seconds, each.strength.score, *each.strength.interval)
                for each in self.curve
                if each.strength
            ],
            [(each.seconds, each.loss) for each in self.curve if each.loss],
            f"{type(self._game).__name__} by {self._method}, against {OPPONENT}",
            curve_path(out),
        )

    def _test(self, seed: int, budget: Budget, is_last: bool) -> Strength | None:
        """Where even the shortest test takes more than its share, some rounds go without."""
        self._testing_seconds += budget.seconds
        if self._testing_seconds <= 0 and not is_last:
            return None
        self._stage, began = "Testing", time.monotonic()
        given = self._game, self.trainer.weights(), seed, budget, self._testers
        strength = strength_of(scores_against_untrained(*given))
        self._testing_seconds = min(self._testing_seconds - time.monotonic() + began, 0)
        return strength

    def round(self, seed: int, budget: Budget, total: Budget) -> None:
        rng, before = random.Random(f"{seed} {len(self.curve)}"), self.done
        self._began, self._stage = time.monotonic(), "Playing"
        progress = max(before.seconds / total.seconds, before.games / total.games)
        is_last = before.seconds + 1.5 * budget.seconds >= total.seconds < math.inf
        share = _LAST_MEASURING_SHARE if is_last else _MEASURING_SHARE
        self.trainer.round_share = budget.share_of(total)
        lesson = self.trainer.learn(
            rng.getrandbits(48), Budget(budget.seconds * (1 - share), budget.games), progress
        )
        if not math.isfinite(lesson.loss) or not self.is_sound:
            kept = f" The last good weights are in {self._out}." * bool(self._out and self.curve)
            raise RulesError(
                f"The loss is no longer a number, after {before.games:,} games. Are some features "
                f"or payoffs huge or infinite?{kept}"
            )
        is_last |= before.games + lesson.games >= total.games
        has_learnt, testing = before.games + lesson.games > 0, budget.part(share)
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
            warnings.warn("No game has ended yet. Give it longer.", TrainingWarning, stacklevel=4)
        last = self.done.strength
        if last is not None and last.score <= 0.5:
            warnings.warn(
                f"The trained player was not seen to be stronger: it scores {last.score:.0%} "
                f"against {OPPONENT}.{self.trainer.advice}",
                TrainingWarning,
                stacklevel=4,
            )
