"""Making an opening book: solve the costly positions that a perfect player can meet.

The book covers every position up to a few plies. From each of those it follows the player's own
best move and every reply, and goes on from a position only if that was costly to solve.
"""

from __future__ import annotations

import heapq
import itertools
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from plywise.core.errors import FormatError, Unsupported
from plywise.core.game import Game
from plywise.core.history import advance
from plywise.core.identity import identity_of
from plywise.core.notation import as_key
from plywise.core.options import whole_number
from plywise.core.storage import FilePath, check_writable
from plywise.engines.root import root_of
from plywise.engines.search.methods import obstacle_to_alphabeta
from plywise.engines.solve import books, files
from plywise.engines.solve.books import Line, Notebook
from plywise.engines.solve.jobs import Job
from plywise.engines.solve.narrowing import Narrowing
from plywise.engines.solve.settings import Settings
from plywise.engines.solve.solver import Solver
from plywise.engines.worker import Stopped

_SAVE_SECONDS = 30.0


@dataclass(frozen=True)
class BookProgress:
    solved: int
    waiting: int
    kept: int
    nodes: int
    seconds: float


def build_book(
    game: Game,
    path: FilePath,
    plies: int,
    cost: int,
    settings: Settings,
    on_progress: Callable[[BookProgress], object],
) -> BookProgress:
    """`cost` is in nodes. A book that is at `path` already is extended."""
    check_writable(path)
    plies, cost = whole_number("plies", plies, 0), whole_number("cost", cost, 1)
    solver = Solver(settings)
    return solver.attempt(
        game, lambda job: _Builder(solver, job, path, cost, on_progress).build(plies)
    )


class _Builder:
    def __init__(
        self,
        solver: Solver,
        job: Job,
        path: FilePath,
        cost: int,
        report: Callable[[BookProgress], object],
    ) -> None:
        game = job.game
        obstacle = obstacle_to_alphabeta(job.rules.profile)
        if obstacle or game.repetition != "allowed":
            why = obstacle[0] if obstacle else "it has a repetition rule"
            raise Unsupported(f"{type(game).__name__} can have no book: {why}. Use solve --all.")
        self._job, self._path, self._cost, self._report = job, path, cost, report
        self._prover = solver.prover(job)
        self._identity = identity_of(game, in_order=not job.rules.guesses.sort_moves)
        self._notebook = Notebook(self._prover.ladder.even)
        self._waiting: list[tuple[tuple[float, ...], int, Line, tuple[Any, ...]]] = []
        self._arrivals = itertools.count()
        self._solved: set[Line] = set()
        self._line: Line = ()
        self._saved = time.monotonic()

    def build(self, plies: int) -> BookProgress:
        job, table = self._job, self._prover.tables[0]
        self._plies = plies
        job.run(table, self._resume)
        try:
            job.run(table, self._solve_all)
        except Stopped:
            job.without_limits().run(table, self._save)
            raise
        return self._progress()

    def _progress(self) -> BookProgress:
        counts = len(self._solved), len(self._waiting), len(self._notebook.notes)
        return BookProgress(*counts, self._prover.nodes, self._job.clock.elapsed)

    def _resume(self) -> None:
        job, prover = self._job, self._prover
        if Path(self._path).expanduser().exists():
            opened = files.open_for(self._path, job.game, job.rules, books.BOOK)
            if opened.stored.game["fingerprint"] != self._identity["fingerprint"]:
                raise FormatError(f"{self._path} is the book of another position.")
            book, keys = files.replay(opened, prover)
            book.pour_into(prover, keys)
            prover.set_book((book, keys))
            self._notebook.add(book, keys)
        prover.enter(job.game)

    def _save(self, only_if_due: bool = False) -> None:
        if not only_if_due or time.monotonic() - self._saved > _SAVE_SECONDS:
            self._notebook.collect(self._prover, self._line, self._cost)
            self._notebook.as_book().write(self._path, books.BOOK, self._identity, {})
            self._saved = time.monotonic()

    def _pause(self) -> None:
        self._save(only_if_due=True)
        self._report(self._progress())

    def _enter(self, moves: tuple[Any, ...], line: Line) -> Any:
        position = advance(self._job.game, moves)
        root = root_of(position, self._job.rules.guesses.sort_moves)
        if root is not None:
            self._prover.enter(position)
            self._line = line
        return root

    def _queue_replies(
        self, root: Any, moves: tuple[Any, ...], line: Line, rank: tuple[float, ...]
    ) -> None:
        for number, move in enumerate(root.moves):
            longer = (*line, (number, len(root.moves)))
            heapq.heappush(self._waiting, (rank, next(self._arrivals), longer, (*moves, move)))

    def _solve_all(self) -> None:
        """Openings that need fewer free plies come first, and within those, the costlier lines."""
        prover, notebook = self._prover, self._notebook
        self._waiting = [((0, 0), next(self._arrivals), (), ())]
        opened: set[Line] = set()
        while self._waiting:
            (free, _), _, line, moves = heapq.heappop(self._waiting)
            root = self._enter(moves, line)
            if root is None:
                continue
            name = notebook.collect(prover, line, self._cost).line  # The same for transpositions.
            if free == len(line) < self._plies and name not in opened:
                opened.add(name)
                self._queue_replies(root, moves, line, (free + 1, -float("inf")))
            if name in self._solved:
                continue
            narrowing, began = Narrowing(prover, root.mover, self._pause), prover.nodes
            narrowing.find_payoff()
            narrowing.find_plies(insist=True)
            best = narrowing.find_move()
            work = max(notebook.collect(prover, line, self._cost).work, prover.nodes - began)
            self._solved.add(name)
            number = list(map(as_key, root.moves)).index(as_key(best))
            moves, line = (*moves, best), (*line, (number, len(root.moves)))
            if (after := self._enter(moves, line)) is not None:
                work = max(notebook.collect(prover, line, self._cost).work, work)
                if work >= self._cost:
                    self._queue_replies(after, moves, line, (free, -work))
        self._save()
