"""Positions that a player cannot tell from the true one, on rules compiled for them."""

from __future__ import annotations

import random
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from typing import Any

from plywise.compiler.finding import rules_for
from plywise.core import hiding
from plywise.core.game import Game, defines, hides_state
from plywise.core.history import round_start
from plywise.engines.hidden.histories import FromHistory
from plywise.engines.hidden.worlds import Known, Resampled, Worlds
from plywise.engines.networks.judging import Judgement
from plywise.engines.run.attempt import Attempt
from plywise.engines.run.root import root_of
from plywise.engines.run.worker import Clock, Stopped, Worker
from plywise.engines.search.settings import Settings
from plywise.runtime.table import Table
from plywise.support.errors import Unsupported

_LEAST_MIXING_SECONDS, _MOST_MIXING_SECONDS = 3.0, 60.0
"""A walk that is cut short would give the truth away. With no clock given, it has this long."""
_LEAST_WORKING_SECONDS = 0.1
Work = Callable[[Table, Worker], Iterator[Any]]


class Sampler:
    """Worlds, with the rules that they and their user need."""

    def __init__(
        self,
        game: Game,
        player: int,
        settings: Settings,
        needed: frozenset[str] = frozenset(),
        from_history: bool = False,
    ) -> None:
        if game.repetition != "allowed":
            raise Unsupported(
                f"{type(game).__name__} has a repetition rule, which depends on the hidden past. "
                "Keep what the rule needs in the position instead."
            )
        kind = Resampled if defines(game, "resample") and not from_history else FromHistory
        self.worlds: Worlds = (kind if hides_state(game) else Known)(
            game, player, settings.seed or 0
        )
        self.needed, self._native = needed | self.worlds.rules_needed, settings.native
        anchor = self.worlds.anchor
        own = settings if "evaluate" in needed else Settings()
        self._judgement, self._is_timed = (
            Judgement.of(anchor, own.evaluate, own.weights, False),
            settings.is_timed,
        )
        self.rules = rules_for(anchor, self._judgement.evaluation)
        self.needed |= {"inputs"} if self._judgement.evaluation.inputs else set()
        self.worlds.load()
        self.table = self.open()

    def open(self) -> Table:
        anchor = self.worlds.anchor
        weights = self._judgement.linear(anchor, self.rules.profile)
        return self._judgement.attach(self.rules.open(anchor, self.needed, weights, self._native))

    def run(self, clock: Clock, work: Work) -> Generator[Any]:
        """What the work yields. It starts again if a guess about the rules fails."""
        limit, anchor = clock.limit, self.worlds.anchor
        while True:
            may_overrun = isinstance(self.worlds, FromHistory) and not self._is_timed
            if isinstance(self.worlds, FromHistory) and self._is_timed:
                self.worlds.patience = _LEAST_MIXING_SECONDS
            if may_overrun:
                clock.limit_to(min(max(limit, _LEAST_MIXING_SECONDS), _MOST_MIXING_SECONDS))
            with (
                Attempt(self.rules, self.table, anchor, self.needed),
                Worker(self.table, clock) as worker,
            ):
                self.worlds.begin(self.table, self.rules.profile, worker, clock)
                if may_overrun:
                    clock.limit_to(max(limit, clock.elapsed + _LEAST_WORKING_SECONDS))
                for found in work(self.table, worker):
                    clock.limit_to(limit)
                    if not self.rules.kept_its_tables(self.table, anchor):
                        break
                    yield found
                else:
                    return
            clock.pause_for(lambda: setattr(self, "table", self.open()))

    def positions(self, clock: Clock) -> Generator[Game]:
        return self.run(clock, lambda *_: iter(self.worlds.position, None))


def sample(game: Game, player: int, rng: random.Random) -> Any:
    """What `Game.resample` does by default."""
    hiding.copy_to_resample(game, player, rng)
    if not defines(game, "observe") or root_of(game, sort_moves=False) is None:
        return game.after()
    if not hides_state(game):
        return hiding.with_round_redrawn(game, round_start(game), player, rng)
    seed = rng.getrandbits(62)
    sampler = Sampler(game, player, Settings(seed=seed), from_history=True)
    try:
        with closing(sampler.positions(Clock())) as positions:
            return next(positions)
    except Stopped:
        raise KeyboardInterrupt from None
