"""Threat-space search as a rival of exact search, in a game with `winning_lines`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from plywise.core.notation import as_key
from plywise.core.results import MoveResult, SolveResult
from plywise.engines.run.root import Root
from plywise.engines.solve.jobs import Job
from plywise.engines.threats import advice
from plywise.engines.threats.advice import Threats
from plywise.engines.threats.lines import Lines

_HEAD_START, _SHARE = 400_000, 4
"""Exact search goes first, since it also counts the plies. Then threats get more nodes."""


class Overtaken(Exception):
    """Its argument is the result."""


class Rival:
    def __init__(self, job: Job, root: Root, lines: Lines, threats: Callable[[], Threats]) -> None:
        self._job, self._root, self._lines, self._threats = job, root, lines, threats
        self._nodes = self._matched = 0

    def keep_up(self, nodes: int) -> None:
        """With an exact search that has had so many."""
        if nodes < max(_HEAD_START, 2 * self._matched):
            return
        threats, self._matched = self._threats(), nodes
        began = threats.space.nodes
        move = threats.winning_move(self._root.game, _SHARE * nodes, self._job.clock)
        self._nodes += threats.space.nodes - began
        if move is not None:
            raise Overtaken(self._result(move, nodes + self._nodes))

    def _result(self, best: Any, nodes: int) -> SolveResult:
        root, lines = self._root, self._lines
        values = lines.payoffs(root.mover)
        free = len(lines.moves) - sum(map(len, lines.stones(root.game, 0)))
        plies = 2 * free - 1 if len(root.moves) > free else free - 1 + free % 2
        moves = {
            as_key(move): MoveResult(name, max(values), "upper")
            for move, name in zip(root.moves, root.names, strict=True)
        }
        moves[best] = MoveResult(moves[best].name, max(values), values=values, plies=plies)
        return SolveResult(
            next(move for move in root.moves if as_key(move) == best),
            max(values),
            values,
            advice.METHOD,
            plies,
            False,
            moves,
            nodes,
            self._job.clock.elapsed,
            native=True,
            is_won_or_lost=True,
        )
