"""The memory behind a kernel's record, set up at the root of a game."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.compiler.profile import Profile
from plywise.core import contract
from plywise.core.blame import where
from plywise.core.game import Game
from plywise.core.history import History, whole_past
from plywise.core.inheritance import declared
from plywise.core.values import clone
from plywise.runtime.abi import WORD, Fault
from plywise.runtime.codec import DoesNotFit
from plywise.runtime.loading import Kernel
from plywise.runtime.memory import reserve
from plywise.runtime.table import RuleFault, Table, address_of
from plywise.support.errors import LimitExceeded
from plywise.support.limits import MAX_DEPTH, MAX_DRAWS, MAX_MOVES

_STATES_SHARE, _MOVES_SHARE = 8, 4
"""The states may take an eighth of the memory budget, and the move stack a quarter."""


def past_for(game: Game) -> History | None:
    """The history that the game's repetition rule needs, if it has one."""
    return None if game.repetition == "allowed" else whole_past(game, "its repetition rule")


def rules_needed(game: Game, *more: str) -> set[str]:
    return {*more, *(["repetition_key"] if game.repetition != "allowed" else [])}


class Workspace:
    """Arrays are only reserved here. Their pages take memory once a kernel touches them."""

    def __init__(
        self,
        dtype: np.dtype[Any],
        table: Table,
        game: Game,
        profile: Profile,
        memory: int,
        keeps_states: bool = True,
        bytes_a_move: int = 0,
    ) -> None:
        self.table, self.game, self.memory = table, game, memory
        self._arrays: dict[str, NDArray[Any]] = {}
        self.null_plies: Callable[[], list[bool]] = list
        """Says at which plies of the line the turn was handed over."""
        self._record = np.zeros(1, dtype)
        self.record: Any = self._record[0]
        self.address = address_of(self._record)
        record, payoffs = self.record, profile.payoffs
        move_size = table.move_words * WORD
        fitting = memory // _STATES_SHARE // table.state_size - 2
        self.max_ply = max(min(MAX_DEPTH, fitting), 1) if keeps_states else MAX_DEPTH
        self.move_room = min(
            memory // _MOVES_SHARE // (move_size + WORD + bytes_a_move), 8 * MAX_MOVES
        )
        self.states = table.new_states(self.max_ply + 2 if keeps_states else 3)
        self.root = self.states[0 if keeps_states else 2]
        record["rules"], record["players"] = table.address, table.players
        record["state_size"], record["move_size"] = table.state_size, move_size
        record["states"], record["state_mask"] = address_of(self.states), -1 if keeps_states else 1
        record["max_ply"], record["move_room"] = self.max_ply, self.move_room
        record["node_limit"] = np.iinfo(np.int64).max
        record["repetition"] = contract.REPETITION_RULES.index(game.repetition)
        record["repetition_count"] = game.repetition_count
        record["constant_sum"] = payoffs.constant_sum and table.players > 1
        record["total"], record["draw_utility"] = payoffs.total or 0.0, payoffs.draw_utility(game)
        record["lowest_allowed"], record["highest_allowed"] = declared(game, "utility_bounds") or (
            -np.inf,
            np.inf,
        )
        record["lowest_payoff"], record["highest_payoff"] = payoffs.low, payoffs.high
        record["has_draws"] = table.has("is_drawing")
        self.line_room = self.max_ply + 2 + MAX_DRAWS * table.has("is_drawing")
        self.line = self.reserve("line", (self.line_room, table.move_words))
        self.moves = self.reserve("moves", (self.move_room, table.move_words))
        self.reserve("dice", 1)
        self.reserve("odds", self.move_room, np.float64)
        self.reserve("payoffs", table.players, np.float64)
        self._past = past_for(game)
        record["past"] = len(self._past.moves) if self._past else 0
        self.keys = self.reserve("keys", (int(record["past"]) + self.max_ply + 2, 2))

    def reserve(
        self, field: str, shape: Any, dtype: Any = np.int64, at_random: bool = False
    ) -> NDArray[Any]:
        array = self._arrays[field] = reserve(shape, dtype, at_random)
        self.record[field] = address_of(array)
        return array

    def reserve_states(self, field: str, count: int) -> NDArray[Any]:
        states = self._arrays[field] = self.table.new_states(count)
        self.record[field] = address_of(states)
        return states

    def write_line(self, moves: Sequence[Any], start: Game) -> None:
        try:
            for ply, move in enumerate(moves):
                self.line[ply] = self.table.write_move(move)
        except DoesNotFit:
            raise RuleFault(Fault.SURPRISE, moves, start) from None
        self.record["ply"] = len(moves)

    def reserved(self, field: str) -> NDArray[Any]:
        return self._arrays[field]

    def enter_root(self) -> None:
        """Write the root, and the keys of the positions before it. This calls the rules."""
        table = self.table
        if self._past is not None:
            self._replay(self._past)
        table.write_state(self.game, self.root)
        if self._past is not None:
            table.call("repetition_key", self.root, self.keys[len(self._past.moves)])

    def _replay(self, past: History) -> None:
        table, states, played = self.table, self.table.new_states(2), 0
        try:
            table.write_state(clone(past.start), states[0])
            for played, move in enumerate(past.moves, 1):
                parent = states[1 - played % 2]
                table.call("repetition_key", parent, self.keys[played - 1])
                table.call("play", parent, states[played % 2], table.write_move(move))
        except DoesNotFit:
            raise RuleFault(Fault.SURPRISE, past.moves, past.start) from None
        except RuleFault as fault:
            raise RuleFault(fault.code, past.moves[:played], past.start) from None

    def run(self, kernel: Kernel, argument: int) -> int:
        return self.table.entry(kernel, self.record)(self.address, argument)

    def current_line(self) -> list[Any]:
        line, is_null = self.line[: self.record["ply"]], self.null_plies()
        return [
            contract.NullMove.PASS if is_null[n : n + 1] == [True] else self.table.read_move(words)
            for n, words in enumerate(line)
        ]

    def check(self) -> bool:
        """After a kernel returns: True if it finished, False if it was stopped. Else raise."""
        context = self.table.context
        fault, context["fault"] = int(context["fault"]), 0
        if fault in (Fault.NONE, Fault.STOPPED):
            return fault == Fault.NONE
        if fault == Fault.MOVES_FULL:
            raise OutOfRoom(
                f"The moves along one line do not fit in {self.memory:,} bytes "
                f"{where(self.game, self.current_line())}\nGive more memory=, or less depth."
            )
        raise RuleFault(fault, self.current_line())


class OutOfRoom(LimitExceeded):
    pass
