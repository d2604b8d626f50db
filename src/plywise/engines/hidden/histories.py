"""Worlds for a game with no `resample`, from its history. See docs/hidden-information.md."""

from __future__ import annotations

import math
from collections import defaultdict
from functools import partial

import numpy as np

from plywise.compiler.profile import Profile
from plywise.core import hiding
from plywise.core.dealing import require_open_start
from plywise.core.game import Game
from plywise.core.history import Walk
from plywise.engines.hidden import history_kernel as kernel
from plywise.engines.hidden.worlds import Worlds, write_world
from plywise.engines.run.worker import Clock, Stopped, Worker
from plywise.engines.run.workspace import Workspace
from plywise.runtime.abi import WORD
from plywise.runtime.table import RuleFault, Table, Words, address_of
from plywise.support.errors import LimitExceeded
from plywise.support.limits import DEFAULT_MEMORY

_QUICK_TRIES, _LONG_TRIES = {True: 200_000, False: 5_000}, {True: 10_000_000, False: 100_000}
"""The moves to try in listing every history: at first, and where the walk is stuck. By `native`."""
_LISTED_BYTES = 32 << 20
_MOST_GUESSED = 10_000
"""Moves that can change only together, and have more combinations than this, defeat the walk."""


def workspace_for(start: Game, table: Table, profile: Profile, plies: int) -> Workspace:
    """For histories of up to so many plies. The first of its states is to be the start."""
    space = Workspace(kernel.HISTORIES, table, start, profile, DEFAULT_MEMORY, False)
    record, words = space.record, table.move_words
    record["state_mask"], record["listed_bytes"] = -1, _LISTED_BYTES
    record["quick_tries"] = _QUICK_TRIES[table.native]
    record["long_tries"] = _LONG_TRIES[table.native]
    space.reserve_states("states", 2 * plies + 2)
    space.line = space.reserve("line", (plies + 1, words))
    space.reserve("kept", (plies + 1, 2, words))
    space.reserve("steps", plies + 1, kernel.STEP)
    space.reserve("free", plies + 1)
    space.reserve("run_odds", plies + 1, np.float64)
    space.reserve("key", 2)
    space.reserve("listed", _LISTED_BYTES, np.uint8)
    space.reserve("listed_totals", _LISTED_BYTES // WORD + 1, np.float64)
    return space


class FromHistory(Worlds):
    rules_needed = frozenset({"observe"})
    patience = 0.0
    """A clock that is shorter than this says nothing against the game, if the walk outlasts it."""

    def __init__(self, game: Game, player: int, seed: int) -> None:
        super().__init__(game, player, seed)
        self._past = hiding.replayable_past(game)
        self.anchor = self._past.start
        require_open_start(self.anchor)

    def load(self) -> None:
        kernel.run.load()

    def begin(self, table: Table, profile: Profile, worker: Worker, clock: Clock) -> None:
        super().begin(table, profile, worker, clock)
        self._worker, self._clock, self._is_mixed = worker, clock, False
        moves = self._past.moves
        self._space = workspace_for(self.anchor, table, profile, len(moves))
        self._record, self._one = self._space.record, table.new_states(1)
        self._record["player"], self._record["plies"] = self.player, len(moves)
        self._record["random"] = self._rng.getrandbits(63)
        write_world(table, self.anchor, self._space.reserved("states")[0])
        self._space.write_line(moves, self.anchor)
        self._run(kernel.BEGIN, 0)
        self._finish(self._stuck_plies() if self._record["has_suspects"] else [])
        self._is_mixed = True

    def _run(self, task: int, amount: int) -> None:
        self._record["task"] = task
        self._worker.run(partial(self._space.run, kernel.run, amount))
        try:
            if self._space.check():
                return
        except RuleFault as fault:
            raise RuleFault(fault.code, fault.line, self.anchor) from None
        if self._is_mixed or self._clock.remaining > 0 or self._clock.limit < self.patience:
            raise Stopped
        raise self._failure(f"{self._clock.elapsed:.1f} s was not enough")

    def _failure(self, why: str) -> LimitExceeded:
        return LimitExceeded(
            f"What is hidden in this {type(self.game).__name__} cannot be sampled from its "
            f"history: {why}. Give it a method resample(self, player, rng), which returns a "
            "position that the player cannot tell from the present one. Or make each hidden chance "
            "move when it is needed, and not all at the start."
        )

    def _finish(self, stuck: list[int]) -> None:
        ways = math.prod(self._space.reserved("steps")["fitting"][stuck].tolist())
        is_hopeless = ways > _MOST_GUESSED
        self._run(
            kernel.FINISH, kernel.IS_HOPELESS if is_hopeless else kernel.IS_STUCK * bool(stuck)
        )
        if is_hopeless and not self._record["listed_count"]:
            numbers = ", ".join(str(ply + 1) for ply in stuck[:8]) + ", ..." * (len(stuck) > 8)
            raise self._failure(f"nothing else that fits was found for plies {numbers}")

    def _stuck_plies(self) -> list[int]:
        """The most moves that never changed, that one sight refutes, and that it does not show."""
        steps, groups = self._space.reserved("steps")[:-1], defaultdict(list)
        for ply in np.flatnonzero(steps["is_suspect"]).tolist():
            groups[int(steps["refuted_at"][ply])].append(ply)
        together = [plies for plies in groups.values() if len(plies) > 1]
        doubtful = [ply for plies in together for ply in plies]
        hidden = hiding.not_shown(self._past, self.player, doubtful)
        unshown = [[ply for ply in plies if ply in hidden] for plies in together]
        return max((plies for plies in unshown if len(plies) > 1), key=len, default=[])

    def fill(self, pool: Words) -> None:
        if not self._past.moves:
            super().fill(pool)
            return
        self._record["pool"] = address_of(pool)
        self._run(kernel.DRAW, len(pool))

    def position(self) -> Game:
        walk = Walk(self.anchor)
        if self._past.moves:
            self.fill(self._one)
        for words in self._space.line[:-1]:
            walk.play(self._table.read_move(words))
        world: Game = walk.finish()
        return world
