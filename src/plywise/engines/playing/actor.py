"""One thread's games of self-play, for every method of training."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from plywise.core.game import Game
from plywise.core.history import past_of
from plywise.engines.networks.encoding.encoding import inputs_of
from plywise.engines.networks.network import point_at
from plywise.engines.playing import notes, records, self_play_kernel, slots
from plywise.engines.playing.games import loop_space, script_for, write_script
from plywise.engines.playing.samples import Samples
from plywise.engines.playing.seats import ROOT_ROOM, thinker_of
from plywise.engines.playing.self_play_kernel import IDLE
from plywise.engines.run import path as paths
from plywise.engines.run.attempt import Attempt
from plywise.engines.run.worker import Clock, Worker
from plywise.engines.search.settings import Settings
from plywise.engines.searching import SearchJob
from plywise.runtime.abi import INPUT
from plywise.runtime.kernels import Kernel
from plywise.runtime.memory import reserve
from plywise.runtime.table import RuleFault, address_of
from plywise.support.errors import RulesError
from plywise.support.limits import MAX_PLAYERS

MOST_PLIES = 1000
"""A longer game of self-play is drawn."""
_SAMPLE_ROOM, _ENTRY_ROOM, _PAUSE_SECONDS = 1 << 15, 1 << 21, 0.25


@dataclass(frozen=True)
class Plan:
    settings: Settings
    """Of the one search that plays every seat. A Monte Carlo one chooses by Gumbel search."""
    inputs: str | None
    """The source of those that are noted."""
    random_plies: tuple[int, int] = (0, 0)
    """The fewest and the most that a game opens with."""
    blunders: float = 0.0
    every_viewer: bool = False
    keeps_chance: bool = False
    hopeless: float = math.nan
    """A game is given up at an estimate of this size."""
    hurries: bool = False
    """Whether most games end as a playout does, once Gumbel search is sure who wins."""


class Actor:
    """With a network, `settings.batch` games are played side by side."""

    def __init__(
        self, game: Game, plan: Plan, seed: int = 0, learner: tuple[Kernel, Any] | None = None
    ) -> None:
        """This compiles. `learner` is a kernel and its record, to take the notes of each game."""
        self._game, self._start, self._plan = game, past_of(game).start, plan
        self.inputs = inputs_of(game, plan.inputs)
        self._job = SearchJob(self._start, plan.settings, self.inputs)
        self._memory = np.zeros(1, self_play_kernel.SELF_PLAY)
        self._record, self._learner, self.network_seconds = self._memory[0], learner, 0.0
        self._record["seed"], self._record["pause"] = seed, _PAUSE_SECONDS
        self._record["fewest_random"], self._record["most_random"] = plan.random_plies
        if learner is not None:
            self._record["learner"] = learner[0].address()
            self._record["lesson"] = address_of(learner[1])
        self._open()

    def _open(self) -> None:
        self._table, self._script = self._job.open(), script_for(self._game)
        self.profile, self.is_native = self._job.rules.profile, self._table.native
        self._thinker = thinker_of(self._job, self._table, self._start, self.inputs.source)
        space = loop_space(self._table, self._start, self.profile, MOST_PLIES, len(self._script))
        self._space, self._is_entered = space, False
        self._make_notes()
        space.record["script_length"] = len(self._script)
        count = self._plan.settings.batch if self._job.method == "puct" else 1
        own = {"blunders": self._plan.blunders, "hurries": self._plan.hurries}
        self._slots = slots.Slots(space, self._thinker, count, **own)
        self._slots.games["number"], self._unfinished = IDLE, self._drained()
        self._record["loops"], self._record["slot"] = address_of(self._slots.loops), 0
        self._record["slot_count"] = count
        for name in paths.PATH.names or ():
            self._record[name] = space.record[name]  # Linking goes by these.
        self._table.entry(self_play_kernel.play_games, self._record)

    def _make_notes(self) -> None:
        """A learner takes whole games, so its notes are never full."""
        plan, players, record = self._plan, self._table.players, np.zeros(1, notes.NOTES)
        viewers = record["viewers"] = players if plan.every_viewer else 1
        spare = (MOST_PLIES if self._learner else 1) * viewers
        self._notes = {
            "samples": reserve(_SAMPLE_ROOM + spare + MAX_PLAYERS, notes.SAMPLE),
            "values": reserve((_SAMPLE_ROOM + spare + MAX_PLAYERS, players), np.float64),
            "inputs": reserve(_ENTRY_ROOM + spare * self.inputs.room, INPUT),
            "moves": reserve(_ENTRY_ROOM + ROOT_ROOM, INPUT),
            "found": np.zeros(players),
        }
        point_at(record, self._notes)
        for name, room in {"room": _SAMPLE_ROOM, "input_room": _ENTRY_ROOM}.items():
            record[name] = records.NO_LIMIT if self._learner else room
        record["move_room"], record["keeps_chance"] = _ENTRY_ROOM, plan.keeps_chance
        record["hopeless"], self._counts = plan.hopeless, record
        self._space.record["notes"] = address_of(record)

    def _drained(self) -> Samples:
        own, counts = self._notes, self._counts[0]
        inputs = own["inputs"][: counts["input_count"]]
        found = Samples(
            own["samples"][: counts["count"]].copy(),
            own["values"][: counts["count"]].copy(),
            inputs["index"].astype(np.min_scalar_type(self.inputs.count)),
            None if self.inputs.reader else inputs["amount"].copy(),
            own["moves"][: counts["move_count"]].copy(),
        )
        counts["count"] = counts["input_count"] = counts["move_count"] = 0
        return found

    @property
    def ended(self) -> int:
        return int(self._record["ended"])

    def _step(self) -> None:
        if not self._is_entered:
            write_script(self._space, self._start, self._script)
            self._is_entered = True
        began = time.perf_counter()
        self._thinker.link(self._slots.seats, 0)
        self._table.entry(self_play_kernel.play_games, self._record)(address_of(self._memory), 0)
        self._thinker.link(self._slots.seats, time.perf_counter() - began)
        try:
            self._space.check()
        except RuleFault as fault:
            raise RuleFault(
                fault.code, self._slots.line(self._record["slot"]), self._start
            ) from None

    def _advance(self, worker: Worker, on_step: Callable[[], object]) -> None:
        worker.run(self._step, on_step)
        if self._record["slot"] == self._record["slot_count"]:
            began, self._record["slot"] = time.perf_counter(), 0
            if (network := self._job.settings.network) is not None:
                self._thinker.kept[0].batch.consult(network)
                self.network_seconds += time.perf_counter() - began
        on_step()

    def _whole_games(self, parts: list[Samples]) -> Samples:
        """The others are kept for later."""
        every = Samples.joined([self._unfinished, *parts])
        if len(self._slots.games) > 1:
            every = every[np.argsort(every.rows["game"], kind="stable")]
        is_whole = np.isin(every.rows["game"], every.rows["game"][every.is_ending])
        self._unfinished = every[~is_whole]
        return every[is_whole] if len(self._unfinished) else every

    def play(self, games: range, seconds: float, on_step: Callable[[], object]) -> Samples:
        """Those of these numbers that have not begun yet, until the time is over.

        Games with a network then go on at the next call. Others are finished.
        """
        record, clock, done = self._record, Clock(), list[Samples]()
        record["next_game"], record["game_limit"] = (
            max(record["next_game"], games.start),
            games.stop,
        )
        record["pause"] = min(_PAUSE_SECONDS, seconds)
        while True:
            job, parts, self._table.context["stop"] = self._job, [], 0
            attempt = Attempt(job.rules, self._table, self._start, job.needed)
            with attempt, Worker(self._table, clock) as worker:
                while record["next_game"] < record["game_limit"] or self._is_playing:
                    self._advance(worker, on_step)
                    if clock.interrupted:
                        raise KeyboardInterrupt
                    if self._counts["count"][0]:
                        parts.append(self._drained())
                    if clock.elapsed >= seconds:
                        if job.method == "puct":
                            break
                        record["game_limit"] = record["next_game"]
                    record["pause"] = min(_PAUSE_SECONDS, seconds - clock.elapsed)
            done.append(self._whole_games([*parts, self._drained()]))
            if attempt.is_sound:
                return Samples.joined(done)
            self._start_again(attempt)

    @property
    def _is_playing(self) -> bool:
        return bool((self._slots.games["number"] != IDLE).any())

    def _start_again(self, attempt: Attempt) -> None:
        """The games that were under way."""
        if attempt.fault is None:
            raise RulesError(
                f"{type(self._game).__name__} changed a large attribute that had seemed "
                "constant, so these games are void. Call again: it is now copied."
            )
        under_way = self._slots.games["number"].copy()
        self._open()
        self._slots.games["number"] = under_way
