"""Choosing among the likeliest plays by trying each against sampled racks, two moves further."""

from __future__ import annotations

import heapq
import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from plywise.compiler.finding import rules_for
from plywise.core.advice import Advice, Effort
from plywise.engines.hidden.worlds import write_world
from plywise.engines.run.attempt import Attempt
from plywise.engines.searching import prepare, search
from plywise.games.scrabble.plays import Move
from plywise.games.scrabble.rules import DRAWS, Rules, tiles_in
from plywise.runtime.codec import DoesNotFit
from plywise.runtime.evaluation import Evaluation
from plywise.runtime.table import RuleFault, Table
from plywise.support.limits import MIN_MEMORY

_CANDIDATES, _REPLIES, _ROUNDS_ENOUGH = 10, 2, 400
_TRUST_IN_EQUITY = 25
"""A play's score and leave count for as much as this many rounds of simulation."""
_HOPELESS, _DOUBT = 3.0, 70.0
"""A play is dropped once it is this many points behind, and this over the root of the rounds."""
_NEEDED = ("utility", "evaluate", "playout_move")
_ENDGAME_NODES, _ENDGAME_NODES_A_ROUND = 300_000, 1000


class _Simulator:
    def __init__(self, game: Rules, effort: Effort) -> None:
        self._game, self._effort = game, effort
        effort.off_the_clock(self._open)

    def _open(self) -> None:
        self._rules = rules_for(self._game, Evaluation.choose(self._game, None, False))
        self._table: Table = self._rules.open(self._game, _NEEDED, (), True)
        self._states = self._table.new_states(3)
        self._moves: dict[Move, Any] = {}

    def _words(self, move: Move) -> Any:
        if move not in self._moves:
            self._moves[move] = self._table.write_move(move)
        return self._moves[move]

    def _spread_after(self, move: Move, bag: list[int], line: list[Any]) -> float:
        """Tiles come in the order of `bag`, so that every candidate has the same luck."""
        table, state, words = self._table, self._states[2], self._words(move)
        draws, replies = iter(bag), _REPLIES
        for ply in itertools.count():
            line.append(words)
            table.call("play", state, state := self._states[ply % 2], words)
            answer = table.call("is_over", state)
            if answer or (not replies and table.call("to_move", state) >= 0):
                break
            if table.call("to_move", state) >= 0:
                table.call("playout_move", state, words := np.zeros_like(words), 0)
                replies -= 1
            else:  # Once the list runs out, only exchanged tiles are left.
                tile = next(draws, None)
                words = (
                    table.list_moves("chances", state)[0][0]
                    if tile is None
                    else self._words(DRAWS[tile])
                )
        return float(table.call("utility" if answer else "evaluate", state, self._game.turn))

    def round(self, moves: list[Move]) -> list[float]:
        world = self._game.resample(self._game.turn, self._effort.rng)
        self._effort.rng.shuffle(bag := tiles_in(world.bag))
        while True:
            line: list[Any] = []
            spreads = None
            with Attempt(self._rules, self._table, world, _NEEDED) as attempt:
                try:
                    write_world(self._table, world, self._states[2])
                    spreads = [self._spread_after(move, bag, line := []) for move in moves]
                except DoesNotFit:
                    self._rules.make_room_for([*moves, *DRAWS])
                except RuleFault as fault:
                    raise RuleFault(fault.code, list(map(self._table.read_move, line))) from None
            if spreads is not None and attempt.is_sound:
                return spreads
            self._effort.off_the_clock(self._open)


def _advice(game: Rules, worth: dict[Move, float], best: Move, rounds: int) -> Advice:
    spread = worth[best] if game.turn == 0 else -worth[best]
    return Advice(best, (spread, -spread), dict(worth), rounds)


def simulate(game: Rules, effort: Effort) -> Iterator[Advice]:
    """The first advice is by score and leave alone."""
    simulator, lead = _Simulator(game, effort), game.scores[game.turn] - game.scores[1 - game.turn]
    moves = heapq.nlargest(_CANDIDATES, game.legal_moves(), key=game.move_priority)
    equity = np.array([game.move_priority(move) for move in moves])
    worth, totals = dict(zip(moves, (lead + equity).tolist(), strict=True)), np.zeros(len(moves))
    yield _advice(game, worth, moves[0], 1)
    for rounds in range(1, _ROUNDS_ENOUGH):
        totals += simulator.round(moves)
        expected = equity - equity.mean() + totals.mean() / rounds
        means = (totals + _TRUST_IN_EQUITY * expected) / (rounds + _TRUST_IN_EQUITY)
        worth = dict(zip(moves, means.tolist(), strict=True))
        yield _advice(game, worth, moves[means.argmax()], rounds + 1)
        alive = means >= means.max() - _HOPELESS - _DOUBT / (rounds + _TRUST_IN_EQUITY) ** 0.5
        moves, equity, totals = list(itertools.compress(moves, alive)), equity[alive], totals[alive]
        if len(moves) == 1:
            return


def solve_endgame(game: Rules, effort: Effort) -> Iterator[Advice]:
    """With the bag empty, each player knows the other's rack."""
    limits: dict[str, Any] = {"face_up": True, "memory": 32 * MIN_MEMORY}
    effort.off_the_clock(lambda: prepare(game, **limits))
    nodes = min((effort.nodes or _ENDGAME_NODES) * _ENDGAME_NODES_A_ROUND, _ENDGAME_NODES)
    left = effort.seconds_left()
    found = search(game, nodes=nodes, seconds=None if left == np.inf else left, **limits)
    if found.interrupted:
        raise KeyboardInterrupt
    best = found.move if found.depth else max(game.legal_moves(), key=game.move_priority)
    rounds = found.nodes // _ENDGAME_NODES_A_ROUND + 1
    yield Advice(best, found.values, {best: found.value}, rounds, proven=found.proven)
