"""Solving on an executor: each position a few plies on is a task, and values are backed up."""

from __future__ import annotations

import threading
from collections import defaultdict
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from plywise.core import contract
from plywise.core.blame import blaming
from plywise.core.game import Game
from plywise.core.history import bare_copy, position_stamp
from plywise.core.identity import has_rules_of, identity_of
from plywise.core.notation import as_key
from plywise.core.results import MoveResult, SolveProgress, SolveResult
from plywise.engines.run.executors import Dispatcher
from plywise.engines.run.root import Root, final_values, root_of
from plywise.engines.search.methods import obstacle_to_alphabeta
from plywise.engines.solve import files
from plywise.engines.solve.graphs.solution import Solution
from plywise.engines.solve.jobs import Job
from plywise.engines.solve.settings import Settings
from plywise.engines.solve.solver import Solver
from plywise.support import storage
from plywise.support.checkpoint import Checkpoint
from plywise.support.errors import FormatError, LimitExceeded
from plywise.support.throttle import Throttle

KIND, VERSION = "split checkpoint", 1
_MOST_PARTS, _SAVE_SECONDS = 100_000, 2.0


class Worth(NamedTuple):
    values: tuple[float, ...]
    plies: int | None
    shortest: bool = True
    error: float = 0.0


@dataclass(eq=False)
class _Node:
    game: Game
    line: tuple[Any, ...]
    root: Root | None
    children: list[_Node] = field(default_factory=list)
    worth: Worth | None = None


def _solve_part(
    shared: tuple[Game, Settings],
    task: tuple[int, tuple[Any, ...], float | None],
    stop: threading.Event,
) -> SolveResult:
    (game, settings), (_, line, seconds) = shared, task
    return Solver(replace(settings, seconds=seconds, stop=stop)).solve(game.after(*line))


class Split:
    def __init__(self, job: Job, plies: int) -> None:
        if isinstance(job.settings.book, Solution):
            raise FormatError("A Solution cannot go to an executor. Save it, and give its path.")
        self._job, self._plies = job, plies
        self._is_won_or_lost = obstacle_to_alphabeta(job.rules.profile) is None
        self._parts: list[_Node] = []
        self._met: dict[tuple[int, bytes], _Node] = {}
        self._top = self._grow(job.game, ())
        self._nodes, self._native, self._method = 0, True, job.settings.method
        self._reporting = Throttle()
        self._checkpoint = Checkpoint(job.settings.checkpoint, self._write, _SAVE_SECONDS)

    def _grow(self, game: Game, line: tuple[Any, ...]) -> _Node:
        place = len(line), position_stamp(game)
        if place in self._met and game.repetition == "allowed":
            return self._met[place]
        node = self._met[place] = _Node(game, line, root_of(game, sort_moves=True))
        if node.root is None:
            values = final_values(game)[1]
            node.worth = Worth(
                values, None if self._is_won_or_lost and len(set(values)) == 1 else 0
            )
        elif len(line) < self._plies:
            node.children = [
                self._grow(game.after(move), (*line, move)) for move in node.root.moves
            ]
        elif len(self._parts) < _MOST_PARTS:
            self._parts.append(node)
        else:
            raise LimitExceeded(f"split={self._plies} makes over {_MOST_PARTS:,} tasks. Give less.")
        return node

    def _rank(self, worth: Worth, mover: int) -> tuple[float, float]:
        """A win or a puzzle's end is better sooner, and a loss later."""
        own, plies = worth.values[mover], worth.plies or 0
        if self._is_won_or_lost:
            return own, plies if own < worth.values[1 - mover] else -plies
        return own, -plies * (len(worth.values) == 1)

    def _best(self, root: Root, worths: list[Worth]) -> int:
        """Of equal moves it is the first in the game's own order, though parts are sorted."""
        numbers = {as_key(move): number for number, move in enumerate(root.moves)}
        own = root_of(root.game, self._job.rules.guesses.sort_moves) or root
        in_order = (numbers[as_key(move)] for move in own.moves)
        return max(in_order, key=lambda number: self._rank(worths[number], root.player))

    def _check_opposition(self) -> None:
        """A part may have met what no profiled game did."""
        nodes, total = self._met.values(), self._job.rules.profile.payoffs.total or 0
        self._is_won_or_lost &= all(
            contract.sums_to(node.worth.values, total)
            if node.worth
            else node.root and node.root.mover >= 0
            for node in nodes
        )

    def _after_move(self, child: _Node) -> Worth:
        worth = self._back_up(child)
        return worth._replace(plies=None if worth.plies is None else worth.plies + 1)

    def _back_up(self, node: _Node) -> Worth:
        if node.worth is not None:
            return node.worth
        assert node.root is not None
        worths, mover = list(map(self._after_move, node.children)), node.root.mover
        if mover >= 0:
            best = worths[self._best(node.root, worths)]
        else:
            odds = defaultdict[Any, float](float)
            with blaming(node.game):
                for move, chance in contract.chances_of(bare_copy(node.game)):
                    odds[as_key(move)] += chance
            values = dict(
                zip(map(as_key, node.root.moves), (each.values for each in worths), strict=True)
            )
            seats = range(len(worths[0].values))
            best = Worth(
                tuple(sum(p * values[m][n] for m, p in odds.items() if p) for n in seats), None
            )
        node.worth = best._replace(
            shortest=all(each.shortest for each in worths if each.values == best.values),
            error=max(each.error for each in worths),
        )
        return node.worth

    def _progress(self) -> SolveProgress:
        done = sum(part.worth is not None for part in self._parts)
        stage = f"{done:,} of {len(self._parts):,} parts are solved"
        return self._job.nothing_proven(self._method, self._nodes, stage)

    def _identity(self) -> dict[str, Any]:
        return identity_of(self._job.game, in_order=False)

    def _resume(self, path: storage.FilePath) -> None:
        stored, own = storage.read(path, {KIND: VERSION}), self._identity()
        is_same = all(stored.game[name] == own[name] for name in ("fingerprint", "moves"))
        if is_same and not has_rules_of(stored.game, self._job.game):
            raise files.other_rules(path, stored, self._job.game)
        if not is_same or (stored.details["split"], len(stored.details["parts"])) != (
            self._plies,
            len(self._parts),
        ):
            raise FormatError(
                f"{path} is the checkpoint of another position or split. Give another file."
            )
        for part, kept in zip(self._parts, stored.details["parts"], strict=True):
            if kept and (kept[2] or self._job.settings.shortest is not True):
                part.worth = Worth(tuple(kept[0]), *kept[1:])

    def _write(self, path: storage.FilePath) -> None:
        details = {"split": self._plies, "parts": [part.worth for part in self._parts]}
        storage.write(path, storage.Stored(KIND, VERSION, self._identity(), details, {}))

    def _wait(self) -> None:
        job = self._job
        job.clock.check()
        if job.settings.on_progress and self._reporting.is_due():
            job.settings.on_progress(self._progress())

    def _solve_parts(self, executor: Executor) -> None:
        job, clock = self._job, self._job.clock
        settings = replace(
            job.settings, all_moves=False, checkpoint=None, stop=None, on_progress=None
        )
        tasks = (
            (number, part.line, job.settings.seconds and max(clock.remaining, 0))
            for number, part in enumerate(self._parts)
            if part.worth is None
        )
        with Dispatcher(executor, _solve_part, (job.game, settings)) as dispatcher:
            for (number, *_), found in dispatcher.each(tasks, self._wait):
                self._parts[number].worth = Worth(
                    found.values, found.plies, found.shortest, found.error
                )
                self._nodes, self._method = self._nodes + found.nodes, found.method
                self._native &= found.native
                self._is_won_or_lost &= found.is_won_or_lost
                self._checkpoint.save_if_due()

    def solve(self, executor: Executor) -> SolveResult:
        job, root, path = self._job, self._top.root, self._job.settings.checkpoint
        assert root is not None
        job.progress = self._progress
        if path is not None and Path(path).expanduser().exists():
            self._resume(path)
        try:
            with self._checkpoint:
                self._solve_parts(executor)
        except LimitExceeded:
            job.clock.check()  # A part that ran out of time would speak of its own position.
            raise
        self._check_opposition()
        worth, after = self._back_up(self._top), list(map(self._after_move, self._top.children))
        best = self._best(root, after)
        return SolveResult(
            root.moves[best] if root.mover >= 0 else None,
            worth.values[root.player],
            worth.values,
            self._method,
            worth.plies,
            worth.shortest,
            {
                as_key(move): MoveResult(
                    name, own.values[root.player], values=own.values, plies=own.plies
                )
                for move, name, own in zip(root.moves, root.names, after, strict=True)
            },
            self._nodes,
            job.clock.elapsed,
            worth.error,
            self._native,
            self._is_won_or_lost,
        )
