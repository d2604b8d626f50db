"""The object that `plywise.rules` returns, and its batches over NumPy arrays."""

from __future__ import annotations

import weakref
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.compiler.finding import rules_for
from plywise.compiler.program import NativeTable
from plywise.compiler.rules import Rules
from plywise.core import contract
from plywise.core.game import Game
from plywise.core.history import Walk
from plywise.core.notation import illegal
from plywise.core.weights import Weights
from plywise.engines.access import batch_kernel, numba_support
from plywise.engines.networks.judging import Judgement
from plywise.engines.run.worker import Clock, Worker
from plywise.runtime.abi import WORD, Fault
from plywise.runtime.codec import DoesNotFit
from plywise.runtime.evaluation import Evaluator
from plywise.runtime.table import RuleFault, Words, address_of
from plywise.support.errors import (
    FormatError,
    IllegalMove,
    LimitExceeded,
    PlywiseError,
    Unsupported,
)

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class MoveLists:
    """The moves of many states, end to end: state `i` has `moves[starts[i]:starts[i + 1]]`."""

    moves: Words
    starts: Words
    probabilities: Floats | None = None

    @property
    def counts(self) -> Words:
        return np.diff(self.starts)


class CompiledRules:
    """A game's native rules, for one thread. docs/own-algorithms.md shows how to use them.

    A state is a row of `state_words` int64s, and a move a row of `move_words`. Their contents mean
    something only to this object. Methods take one state, or an array of them.
    """

    _numba_type_ = numba_support.RULES_TYPE

    def __init__(self, rules: Rules, table: NativeTable) -> None:
        self._rules, self._table = rules, table
        self.players = table.players
        self.state_words, self.move_words = table.state_size // WORD, table.move_words
        self._last_call = table.new_states(self.move_words + 1).reshape(-1)
        self._handle = numba_support.register(
            table.address, address_of(self._last_call), weakref.WeakMethod(self._explain)
        )

    def encode(self, games: Game | Iterable[Game]) -> Words:
        """The state of a position, or an array with a row for each of many."""
        many = [games] if isinstance(games, Game) else list(games)
        states = self._table.new_states(len(many))
        for game, state in zip(many, states, strict=True):
            contract.require_game(game)
            if type(game) is not type(self._rules.profile.game) or not self._table.program.suits(
                game
            ):
                raise FormatError(
                    "This position has other options, or is larger, "
                    "than those that these rules were "
                    "compiled for. Call plywise.rules() with it."
                )
            self._table.write_state(game, state)
        return states[0] if isinstance(games, Game) else states

    def decode(self, states: Words) -> Any:
        """The position in a state, or a list of them. They have no history."""
        games = [
            self._table.read_state(state) for state in self._rows(states, self.state_words, "state")
        ]
        return games if np.ndim(states) > 1 else games[0]

    def encode_move(self, move: Any) -> Words:
        try:
            return self._table.write_move(move)
        except DoesNotFit:
            raise IllegalMove(f"{move!r} is not of a kind that this game's moves are.") from None

    def decode_move(self, moves: Words) -> Any:
        """A move in the game's own type, or a list of them."""
        decoded = [
            self._table.read_move(move) for move in self._rows(moves, self.move_words, "move")
        ]
        return decoded if np.ndim(moves) > 1 else decoded[0]

    def to_move(self, states: Words) -> Any:
        return self._ask("to_move", states, np.int64)

    def is_over(self, states: Words) -> Any:
        return self._ask("is_over", states, np.int64) != 0

    def utility(self, states: Words) -> Any:
        """Every player's payoff, or NaN where the game is not over."""
        return self._ask("utility", states, np.float64, self.players)

    def evaluate(self, states: Words) -> Any:
        """Every player's estimate, or NaN where the game is over."""
        return self._ask("evaluate", states, np.float64, self.players)

    def key(self, states: Words) -> Any:
        """Two words that are equal for equal positions."""
        return self._ask("key", states, np.int64, 2)

    def legal_moves(self, states: Words) -> MoveLists:
        """A finished game has none."""
        return self._list("legal_moves", states)

    def chances(self, states: Words) -> MoveLists:
        """The moves and probabilities of each state that is a chance turn."""
        return self._list("chances", states)

    def play(self, states: Words, moves: Words, *, check: bool = True) -> Words:
        """The state after each move. Without `check`, a move that is not legal may crash the
        process.
        """
        rows = self._rows(states, self.state_words, "state")
        given = self._rows(moves, self.move_words, "move")
        if len(rows) != len(given):
            raise FormatError(f"Give a move for each state, not {len(given)} for {len(rows)}.")
        children = self._table.new_states(len(rows))
        self._run("play", rows, children, given, check)
        return children if np.ndim(states) > 1 else children[0]

    def _rows(self, given: Any, width: int, what: str) -> Words:
        array = np.asarray(given)
        if array.dtype != np.int64 or array.ndim not in (1, 2) or array.shape[-1] != width:
            raise FormatError(
                f"A {what} is a row of {width} int64s, but this is "
                f"{array.dtype} of shape {array.shape}."
            )
        return np.ascontiguousarray(array).reshape(-1, width)

    def _ask(self, rule: str, states: Words, dtype: Any, *shape: int) -> Any:
        rows = self._rows(states, self.state_words, "state")
        answers = np.empty((len(rows), *shape), dtype)
        self._run(rule, rows, answers)
        return answers if np.ndim(states) > 1 else answers[0]

    def _list(self, rule: str, states: Words) -> MoveLists:
        rows = self._rows(states, self.state_words, "state")
        starts = np.zeros(len(rows) + 1, np.int64)
        moves, odds = self._run(rule, rows, starts[1:])
        return MoveLists(moves, starts.cumsum(), odds if rule == "chances" else None)

    def _run(
        self,
        rule: str,
        rows: Words,
        answers: NDArray[Any],
        given: Words | None = None,
        check: bool = False,
    ) -> tuple[Words, Floats]:
        table, run = self._table, batch_kernel.run_batch.load()
        if not table.has(rule):
            raise self._lacks(rule)
        states = table.new_states(
            len(rows)
        )  # A copy has the slack that rules need, and may be written.
        states[:] = rows
        memory = np.zeros(1, batch_kernel.BATCH)
        batch: Any = memory[0]
        batch["rules"], batch["states"], batch["count"] = (
            table.address,
            address_of(states),
            len(states),
        )
        batch["answers"], batch["checks"] = address_of(answers), check
        batch["given"] = 0 if given is None else address_of(given)
        room = 256 + (
            int(2 * self._rules.profile.branching * len(rows))
            if rule in ("legal_moves", "chances")
            else 0
        )
        moves, odds, fault = np.empty((0, self.move_words), np.int64), np.empty(0), Fault.MOVES_FULL
        while fault == Fault.MOVES_FULL:
            kept = int(batch["listed"])
            moves, old_moves, odds, old_odds = (
                np.empty((room, self.move_words), np.int64),
                moves,
                np.empty(room),
                odds,
            )
            moves[:kept], odds[:kept] = old_moves[:kept], old_odds[:kept]
            batch["moves"], batch["odds"], batch["room"] = address_of(moves), address_of(odds), room
            with Worker(table, clock := Clock()) as worker:
                worker.run(partial(run, address_of(memory), batch_kernel.OPERATIONS.index(rule)))
            fault, room = table.context["fault"], 2 * room
            table.context["fault"] = table.context["stop"] = 0
            if clock.interrupted:
                raise KeyboardInterrupt
        if fault:
            index = int(batch["done"])
            raise self._diagnose(
                int(fault), rows[index], None if given is None else given[index], f"State {index}: "
            )
        return moves[: batch["listed"]], odds[: batch["listed"]]

    def _lacks(self, rule: str) -> PlywiseError:
        if why := self._table.program.refused.get(rule):
            return Unsupported(f"{rule}() does not compile. {why}")
        absent = "no chance turn has been seen" if rule == "chances" else "it has no evaluation"
        return self._rules.profile.errors.get(rule) or Unsupported(
            f"This game has no {rule}(): {absent}."
        )

    def _explain(self, rule: str) -> str:
        """What went wrong in the last call from Numba code."""
        context, call = self._table.context, self._last_call
        if not self._table.has(rule):
            return str(self._lacks(rule))
        fault, context["fault"] = int(context["fault"]), 0
        move = call[self.state_words :][: self.move_words] if rule == "play" else None
        return str(self._diagnose(fault, call[: self.state_words], move, ""))

    def _diagnose(self, fault: int, state: Words, move: Words | None, place: str) -> PlywiseError:
        table = self._table
        game = table.read_state(state)
        try:
            walk = Walk(game)
            line = []
            if move is not None:
                legal = {table.write_move(each).tobytes(): each for each in walk.moves()}
                if move.tobytes() not in legal:
                    return IllegalMove(
                        place + str(illegal(game, list(legal.values()), move.tolist()))
                    )
                line = [legal[move.tobytes()]]
            self._rules.recover(table, RuleFault(fault, line), game, ("evaluate", "key"))
        except PlywiseError as error:
            return type(error)(f"{place}{error}\nThe position given is:\n{game}")
        return LimitExceeded(
            f"{place}The game has outgrown what was compiled for it. That has been noted: call "
            "plywise.rules() again, and encode the states afresh."
        )


def rules(
    game: Game, *, evaluate: Evaluator | None = None, weights: Weights | None = None
) -> CompiledRules:
    """The game's rules as native code, to call in batches from NumPy, or from your Numba code."""
    contract.require_game(game)
    judgement = Judgement.of(game, evaluate, weights)
    found = rules_for(game, judgement.evaluation, roomy=True)
    table = judgement.attach(
        found.open(game, ("utility",), judgement.linear(game, found.profile), "require")
    )
    assert isinstance(table, NativeTable)
    return CompiledRules(found, table)
