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
from plywise.runtime.abi import Fault
from plywise.runtime.codec import DoesNotFit
from plywise.runtime.table import RuleFault, Table, Words, address_of
from plywise.support.errors import LimitExceeded
from plywise.support.limits import DEFAULT_MEMORY

_QUICK_TRIES, _LONG_TRIES = {True: 200_000, False: 5_000}, {True: 10_000_000, False: 100_000}
"""The moves to try in listing every history: at first, and where the walk is stuck. By `native`."""
_LISTED_BYTES, _MOST_PARTNERS = 32 << 20, 64
_CHANGES_A_PLY, _MOST_ROUNDS = 6, 64
_MOST_GUESSED = 10_000
"""Moves that can change only together, and have more combinations than this, defeat the walk."""


class FromHistory(Worlds):
    rules_needed = frozenset({"observe"})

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
        self._lay_out(table, profile)
        self._run(kernel.SURVEY, 0)
        steps = self._steps[:-1]
        self._orders = float(np.log(steps["fitting"].clip(1)).sum())
        if not (self._orders < math.log(_QUICK_TRIES[table.native]) and self._list(_QUICK_TRIES)):
            self._mix()
        self._is_mixed = True

    def _lay_out(self, table: Table, profile: Profile) -> None:
        moves, plies = self._past.moves, len(self._past.moves)
        space = Workspace(kernel.HISTORIES, table, self.anchor, profile, DEFAULT_MEMORY, False)
        self._space, self._record, record = space, space.record, space.record
        self._states, self._one = table.new_states(2 * plies + 2), table.new_states(1)
        record["states"], record["state_mask"] = address_of(self._states), -1
        record["player"], record["plies"] = self.player, plies
        record["random"] = self._rng.getrandbits(63)
        space.line = space.reserve("line", (plies + 1, table.move_words))
        self._steps = space.reserve("steps", plies + 1, kernel.STEP)
        space.reserve("key", 2)
        room = record["listed_room"] = _LISTED_BYTES // space.line.nbytes
        space.reserve("listed", (room, plies, table.move_words))
        space.reserve("listed_totals", room + 1, np.float64)
        write_world(table, self.anchor, self._states[0])
        kept = space.reserve("kept", (plies + 1, 2, table.move_words))
        try:
            for ply, move in enumerate(moves):
                kept[ply, 0] = table.write_move(move)
        except DoesNotFit:
            raise RuleFault(Fault.SURPRISE, moves, self.anchor) from None

    def _run(self, task: int, amount: int) -> None:
        self._record["task"] = task
        self._worker.run(partial(kernel.run.load(), self._space.address, amount))
        try:
            if self._space.check():
                return
        except RuleFault as fault:
            raise RuleFault(fault.code, fault.line, self.anchor) from None
        if self._is_mixed or self._clock.remaining > 0:
            raise Stopped
        raise self._failure(f"{self._clock.elapsed:.1f} s was not enough")

    def _failure(self, why: str) -> LimitExceeded:
        return LimitExceeded(
            f"What is hidden in this {type(self.game).__name__} cannot be sampled from its "
            f"history: {why}. Give it a method resample(self, player, rng), which returns a "
            "position that the player cannot tell from the present one. Or make each hidden chance "
            "move when it is needed, and not all at the start."
        )

    def _list(self, tries: dict[bool, int]) -> bool:
        self._run(kernel.LIST, tries[self._table.native])
        return bool(self._record["listed_count"])

    def _mix(self) -> None:
        """Each pair of plies is offered a swap several times, and more if few changes are taken."""
        steps, record = self._steps[:-1], self._record
        is_chance = steps["is_chance"] != 0
        is_free = (steps["fitting"] > 1) | (is_chance & (steps["legal"] == 1))  # The last card.
        free = np.concatenate([np.flatnonzero(is_free & kind) for kind in (is_chance, ~is_chance)])
        self._space.reserve("free", len(free) + 1)[:-1] = free
        record["free_count"], record["chance_count"] = len(free), (is_free & is_chance).sum()
        proposals = len(free) * (2 * min(len(free), _MOST_PARTNERS) + 30)
        self._run(kernel.WALK, proposals)
        wanted = _CHANGES_A_PLY * int(steps["has_changed"].sum())
        rounds = math.ceil(wanted / max(int(record["accepted"]), 1))
        record["stride"] = max(rounds, 1) * (len(free) // 4 + 2)
        stuck = self._stuck_plies()
        if rounds <= 1 and not stuck:
            return
        tries = _LONG_TRIES[self._table.native]
        if self._orders < (2 if stuck else 1) * math.log(tries) and self._list(_LONG_TRIES):
            return
        if len(stuck) and math.prod(steps["fitting"][stuck].tolist()) > _MOST_GUESSED:
            numbers = ", ".join(str(ply + 1) for ply in stuck[:8]) + ", ..." * (len(stuck) > 8)
            raise self._failure(f"nothing else that fits was found for plies {numbers}")
        self._run(kernel.WALK, proposals * (_MOST_ROUNDS if stuck else min(rounds, _MOST_ROUNDS)))

    def _stuck_plies(self) -> list[int]:
        """The most moves that never changed, that one sight refutes, and that it does not show."""
        steps, groups = self._steps[:-1], defaultdict(list)
        for ply in np.flatnonzero((steps["fitting"] > 1) & (steps["has_changed"] == 0)).tolist():
            groups[int(steps["refuted_at"][ply])].append(ply)
        together = [plies for plies in groups.values() if len(plies) > 1]
        doubtful = [ply for plies in together for ply in plies]
        hidden = hiding.not_shown(self._past, self.player, doubtful) if doubtful else []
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
