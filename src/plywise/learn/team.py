"""Sharing games out among threads, or on an executor."""

from __future__ import annotations

import math
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any

from plywise.core.game import Game
from plywise.core.identity import usual_start
from plywise.core.making import make, options_of
from plywise.engines.networks.encoding.encoding import inputs_of
from plywise.engines.playing.actor import Actor, Plan
from plywise.engines.playing.samples import Samples
from plywise.engines.run.executors import Dispatcher, dispatcher_for
from plywise.engines.run.worker import Clock
from plywise.support.errors import RulesError

Task = Callable[[Game, threading.Event], Any]
_ANY = 1 << 30
"""More games than any time limit allows."""


@dataclass(frozen=True)
class Budget:
    """Whichever ends first. Games that are under way are finished."""

    seconds: float = math.inf
    games: float = math.inf

    def part(self, share: float) -> Budget:
        return Budget(
            self.seconds * share,
            self.games if math.isinf(self.games) else math.ceil(self.games * share),
        )

    def share_of(self, whole: Budget) -> float:
        pairs = (self.seconds, whole.seconds), (self.games, whole.games)
        return max(own / limit for own, limit in pairs if limit < math.inf)

    def in_rounds(self, seats: int) -> Budget:
        return Budget(self.seconds, self.games / seats)


def varied(game: Game, options: Mapping[str, Any]) -> Game:
    """The game with some of its options changed, if any are."""
    return (
        make(type(game), (options_of(usual_start(game)) or {}) | dict(options)) if options else game
    )


@dataclass(frozen=True)
class _Spell:
    plan: Plan
    names: tuple[str, ...]
    seed: int
    numbers: range
    seconds: float
    variant: Mapping[str, Any]

    def __call__(self, game: Game, stop: threading.Event) -> Samples:
        actor = Actor(varied(game, self.variant), self.plan, self.seed)
        if actor.inputs.names != self.names:
            raise RulesError("On a worker, features() gives other names, or another order.")
        return actor.play(self.numbers, self.seconds, Clock(stop=stop).check)


def _work(game: Game, task: Task, stop: threading.Event) -> Any:
    return task(game, stop)


class Team:
    def __init__(self, game: Game, threads: int) -> None:
        self._game, self.size = game, threads
        self._elsewhere: Dispatcher | None = None
        self.waiting: Callable[[], object] = lambda: None
        """Called often from the thread that shares the work out."""

    @property
    def is_elsewhere(self) -> bool:
        return self._elsewhere is not None

    def share_out(self, executor: Executor) -> Dispatcher:
        """Play on this from now on, until the dispatcher is closed."""
        self._elsewhere = Dispatcher(executor, _work, self._game)
        self.size = self._elsewhere.size
        return self._elsewhere

    def dispatcher(self) -> AbstractContextManager[Dispatcher]:
        """It takes any `Task`."""
        if self._elsewhere is not None:
            return nullcontext(self._elsewhere)
        return dispatcher_for(None, _work, self._game, self.size)

    def each(self, make: Callable[[range, float], Task], budget: Budget) -> list[Any]:
        """The answers, in order, of a task for each worker: its games' numbers, and its time."""
        games = math.ceil(min(budget.games, _ANY))
        share = -(-games // self.size)
        numbers = (range(first, min(first + share, games)) for first in range(0, games, share))
        tasks = [make(each, budget.seconds) for each in numbers]
        with self.dispatcher() as dispatcher:
            found = {id(task): answer for task, answer in dispatcher.each(tasks, self.waiting)}
        return [found[id(task)] for task in tasks]

    def self_play(self, plan: Plan, seed: int, budget: Budget, /, **variant: Any) -> Samples:
        names = inputs_of(varied(self._game, variant), plan.inputs).names
        return Samples.joined(
            self.each(partial(_Spell, plan, names, seed, variant=variant), budget)
        )
