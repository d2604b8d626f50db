"""The memory of games that are played side by side, and the loop that feeds them a network."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from plywise.compiler.finding import rules_for
from plywise.core.game import Game
from plywise.engines.mcts.gumbel import play_kernel, records
from plywise.engines.mcts.gumbel.records import IDLE
from plywise.engines.networks.encoding.encoding import encoding, inputs_of
from plywise.engines.run.attempt import Attempt
from plywise.engines.run.batches import Batch
from plywise.engines.run.worker import Clock, Worker
from plywise.engines.run.workspace import Workspace, rules_needed
from plywise.runtime.evaluation import Evaluation
from plywise.runtime.memory import reserve
from plywise.runtime.table import RuleFault, address_of
from plywise.support.errors import RulesError, Unsupported

_MEMORY, _MOST_PLIES, _MOST_MOVES = 256 << 20, 1000, 1 << 13
_SPARE_NOTES, _FEWEST_CHILDREN, _MOST_CHILDREN = 32, 160, 1024


@dataclass(frozen=True)
class Plan:
    slots: int
    simulations: int
    payoffs: tuple[float, float]
    """The lowest and the highest."""
    inputs: str | None = None
    opening_plies: int = 0
    """Each game starts with up to so many random moves."""


class Record(NamedTuple):
    """One game. Each array has a row for each search."""

    number: int
    players: Any
    features: Any
    policy: Any
    """-1 for a move that is not legal."""
    values: Any
    payoffs: Any
    is_whole: bool


def numbered_moves(game: Game, inputs: str | None) -> tuple[Any, ...]:
    if len(moves := encoding(game, inputs).moves) > _MOST_MOVES:
        raise Unsupported(
            f"{type(game).__name__} has over {_MOST_MOVES:,} different moves, too many for a "
            "policy. Use td."
        )
    return moves


class Actor:
    """Games that are under way when `play` returns go on at its next call."""

    def __init__(self, game: Game, plan: Plan, seed: int = 0) -> None:
        self._game, self._plan, self._seed = game, plan, seed
        self._inputs, self._moves = inputs_of(game, plan.inputs), numbered_moves(game, plan.inputs)
        self._rules = rules_for(game, Evaluation(inputs=self._inputs))
        self._needed = rules_needed(game, "utility", "inputs")
        self.network_seconds, self.begun = 0.0, 0
        self._exchange = play_kernel.exchange.load()
        self._open()

    def _open(self) -> None:
        plan, table = self._plan, self._rules.open(self._game, self._needed, [], True)
        space = self._space = Workspace(
            records.PLAY, table, self._game, self._rules.profile, _MEMORY
        )
        record, self.native, self._is_entered = space.record, table.native, False
        record["max_ply"] = depth = min(space.max_ply, _MOST_PLIES)
        record["seed"], record["first_past"], record["most_plies"] = (
            self._seed,
            record["past"],
            _MOST_PLIES,
        )
        record["low"], record["high"] = plan.payoffs
        for name in ("simulations", "opening_plies"):
            record[name] = getattr(plan, name)
        children = min(_FEWEST_CHILDREN + 2 * len(self._moves), _MOST_CHILDREN)
        record["node_room"] = room = _MOST_MOVES + children * plan.simulations
        self._own = {
            "keys": reserve((plan.slots, record["past"] + _MOST_PLIES + depth + 2, 2), np.int64),
            "line": reserve((plan.slots, _MOST_PLIES, table.move_words), np.int64),
            "nodes": reserve((plan.slots, room), records.NODE),
            "moves": reserve((plan.slots, room, table.move_words), np.int64),
            "totals": reserve((plan.slots, room, table.players), np.float64),
            "trail": reserve((plan.slots, depth + 2), np.int64),
        }
        self._slots, self._states = (
            space.reserve("slots", plan.slots, records.SLOT),
            table.new_states(2 * plan.slots + 1),
        )
        for name, array in self._own.items():
            self._slots[name] = list(map(address_of, array))
        self._slots["states"], record["start"] = (
            list(map(address_of, self._states[:-1:2])),
            address_of(self._states[-1]),
        )
        self._slots["game"] = self._slots["item"] = IDLE
        record["slot_count"], record["note_room"] = plan.slots, (notes := plan.slots + _SPARE_NOTES)
        self._notes = space.reserve("notes", notes, records.NOTE)
        self._rows = (
            space.reserve("note_features", (notes, self._inputs.count), np.float32),
            space.reserve("note_policy", (notes, len(self._moves) + 1), np.float32),
            space.reserve("note_values", (notes, table.players), np.float64),
        )
        self._batch = Batch(space, plan.slots, self._inputs, self._moves)
        self._unfinished: dict[int, list[tuple[Any, ...]]] = {}

    @property
    def ended(self) -> int:
        return self.begun - int((self._slots["game"] != IDLE).sum())

    def _step(self) -> None:
        space = self._space
        if not self._is_entered:
            space.root = self._states[-1]
            space.enter_root()
            self._own["keys"][:, : space.record["past"] + 1], self._is_entered = (
                space.keys[: space.record["past"] + 1],
                True,
            )
        self._exchange(space.address, 0)
        try:
            space.check()
        except RuleFault as fault:
            slot = space.record["slot"]
            played = map(
                space.table.read_move, self._own["line"][slot, : self._slots["plies"][slot]]
            )
            raise RuleFault(fault.code, [*played, *fault.line]) from None

    def _finished(self) -> list[Record]:
        count, found = self._space.record["note_count"], []
        for (game, player), features, policy, values in zip(
            self._notes[:count].tolist(), *(each[:count].copy() for each in self._rows), strict=True
        ):
            if player >= 0:
                self._unfinished.setdefault(game, []).append((player, features, policy, values))
                continue
            columns = list(map(np.array, zip(*self._unfinished.pop(game, ()), strict=True)))
            empty = [np.zeros(0, np.int64), *(each[:0].copy() for each in self._rows)]
            movers, features, policy, searched = columns or empty
            found.append(
                Record(game, movers, features, policy, searched, values, player == records.ENDED)
            )
        return found

    def play(
        self, network: Any, game_limit: float, seconds: float, on_step: Callable[[], object]
    ) -> list[Record]:
        """Until that many games in all are over, or the time is. Gives those that ended."""
        clock, found = Clock(), list[Record]()
        while True:
            record = self._space.record
            record["has_network"], record["next_game"], record["game_limit"] = (
                network is not None,
                self.begun,
                min(game_limit, 1 << 62),
            )
            with Attempt(self._rules, self._space.table, self._game, self._needed) as attempt:
                self._feed(network, clock, seconds, on_step, found)
            if attempt.is_sound:
                return found
            if attempt.fault is None:
                raise RulesError(
                    f"{type(self._game).__name__} changed a large attribute that had seemed "
                    "constant, so these games are void. Call again: it is now copied."
                )
            under_way = self._slots["game"].copy()
            self._open()
            self._slots["game"], self._slots["plies"] = under_way, records.NOT_BEGUN

    def _feed(
        self,
        network: Any,
        clock: Clock,
        seconds: float,
        on_step: Callable[[], object],
        found: list[Record],
    ) -> None:
        record = self._space.record
        self._space.table.context["stop"] = 0
        with Worker(self._space.table, clock) as worker:
            while clock.elapsed < seconds and self.ended < record["game_limit"]:
                try:
                    worker.run(self._step, on_step)
                finally:
                    self.begun = int(record["next_game"])
                    if clock.interrupted:
                        raise KeyboardInterrupt
                    found += self._finished()
                if record["batch_count"]:
                    began = time.perf_counter()
                    self._batch.consult(network)
                    self.network_seconds += time.perf_counter() - began
                on_step()
