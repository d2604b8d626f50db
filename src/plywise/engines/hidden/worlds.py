"""Positions that a player cannot tell from the true one, from the game's own `resample`."""

from __future__ import annotations

import abc
import random

from plywise.compiler.profile import Profile
from plywise.compiler.program import NativeTable
from plywise.core import hiding
from plywise.core.game import Game
from plywise.core.history import round_start
from plywise.engines.run.worker import Clock, Worker
from plywise.runtime.abi import Fault
from plywise.runtime.codec import DoesNotFit
from plywise.runtime.table import RuleFault, Table, Words


class Worlds(abc.ABC):
    """A source of them."""

    rules_needed: frozenset[str] = frozenset()

    def __init__(self, game: Game, player: int, seed: int) -> None:
        self.game, self.player, self.seed = game, player, seed
        self.anchor = game
        """The position for which the rules are to be compiled."""
        self._rng = random.Random(seed)

    def load(self) -> None:  # noqa: B027
        """Compile what it runs on."""

    def begin(self, table: Table, profile: Profile, worker: Worker, clock: Clock) -> None:
        self._table = table
        self._rng.seed(self.seed)

    @abc.abstractmethod
    def position(self) -> Game: ...

    def fill(self, pool: Words) -> None:
        for state in pool:
            write_world(self._table, self.position(), state)


class Resampled(Worlds):
    def position(self) -> Game:
        return hiding.resampled(self.game, self.player, self._rng)


class Known(Worlds):
    """Of a game that hides nothing but the moves of a round."""

    def position(self) -> Game:
        return hiding.with_round_redrawn(self.game, round_start(self.game), self.player, self._rng)

    def fill(self, pool: Words) -> None:
        """Only a round's start is searched, and all of those are the same."""
        write_world(self._table, self.game, pool[0])
        pool[1:] = pool[0]


def write_world(table: Table, world: Game, state: Words) -> None:
    """What no rule writes is compiled in, until some world shows that it can differ."""
    try:
        if isinstance(table, NativeTable) and not table.program.has_constants_of(world):
            raise DoesNotFit
        table.write_state(world, state)
    except DoesNotFit:
        raise RuleFault(Fault.SURPRISE, start=world) from None
