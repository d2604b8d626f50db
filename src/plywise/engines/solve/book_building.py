"""Making an opening book: solve the costly positions that a perfect player can meet.

The book covers every position up to a few plies. From each of those it follows the player's own
best move and every reply, and goes on from a position only if that was costly to solve.
"""

from __future__ import annotations

import heapq
import itertools
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from plywise.core import contract
from plywise.core.game import Game, defines
from plywise.core.history import advance
from plywise.core.identity import identity_of
from plywise.core.overwriting import claim_stored
from plywise.engines.run.executors import Dispatcher
from plywise.engines.run.root import Root, root_of
from plywise.engines.run.worker import Event, Stopped
from plywise.engines.search.methods import obstacle_to_alphabeta
from plywise.engines.solve import books, files
from plywise.engines.solve.book_tasks import Opening, solve_elsewhere, solve_root
from plywise.engines.solve.books import Book, Line, Notebook
from plywise.engines.solve.jobs import Job
from plywise.engines.solve.proofs.prover import Endless
from plywise.engines.solve.settings import Settings
from plywise.engines.solve.solver import Solver
from plywise.support import storage
from plywise.support.checkpoint import Checkpoint
from plywise.support.errors import FormatError, LimitExceeded, PlywiseError, RulesError, Unsupported
from plywise.support.options import whole_number
from plywise.support.storage import FilePath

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
    out: FilePath,
    *,
    plies: int = 2,
    cost: int = 1_000_000,
    seconds: float | None = None,
    threads: int = 1,
    executor: Executor | None = None,
    memory: int | str | None = None,
    stop: Event | None = None,
    on_progress: Callable[[BookProgress], object] | None = None,
    force: bool = False,
) -> BookProgress:
    """Cover every opening of so many `plies`, keeping the positions that `cost` so many nodes.

    A book that is at `out` already is extended, and with `force` anything else is replaced.
    On an `executor`, each position is a task.
    """
    plies, cost = whole_number("plies", plies, 0), whole_number("cost", cost, 1)
    contract.require_game(game)
    claim_stored(out, books.BOOK, game, force)
    if defines(game, "observe"):
        raise Unsupported(f"{type(game).__name__} can have no book: it hides information.")
    limits = {"seconds": seconds, "threads": threads, "memory": memory, "stop": stop}
    solver = Solver(Settings.checked(**limits, on_progress=on_progress))
    return solver.attempt(
        game, lambda job: _Builder(solver, job, out, cost).build(plies, executor, force)
    )


class _Builder:
    def __init__(
        self,
        solver: Solver,
        job: Job,
        path: FilePath,
        cost: int,
    ) -> None:
        game = job.game
        obstacle = obstacle_to_alphabeta(job.rules.profile)
        if obstacle or game.repetition != "allowed":
            why = obstacle[0] if obstacle else "it has a repetition rule"
            raise Unsupported(f"{type(game).__name__} can have no book: {why}. Use solve --all.")
        self._job, self._path, self._cost = job, path, cost
        self._prover = solver.prover(job)
        self._identity = identity_of(game, in_order=not job.rules.guesses.sort_moves)
        self._notebook = Notebook(self._prover.ladder.even)
        self._waiting: list[tuple[tuple[float, ...], int, Line, tuple[Any, ...]]] = [
            ((0, 0), 0, (), ())
        ]
        self._arrivals, self._nodes_elsewhere = itertools.count(1), 0
        self._opened: set[Line] = set()
        self._solved: set[Line] = set()
        self._line: Line = ()
        self._checkpoint = Checkpoint(path, self._write, _SAVE_SECONDS)

    def build(self, plies: int, executor: Executor | None, force: bool) -> BookProgress:
        job, table = self._job, self._prover.tables[0]
        self._plies = plies
        try:
            job.run(table, self._resume)
        except FormatError as error:
            if not force:
                raise FormatError(
                    f"{error} Give another file, or start anew with --force."
                ) from None
        job.run(table, partial(self._prover.enter, job.game))
        job.progress = self._progress
        try:
            job.run(table, partial(self._solve_on, executor) if executor else self._solve_here)
            job.without_limits().run(table, self._checkpoint.save)
        except (Stopped, Endless, PlywiseError) as error:
            if not isinstance(error, RulesError):
                job.without_limits().run(table, self._checkpoint.save)
            if job.clock.interrupted:
                raise KeyboardInterrupt from None
            if job.clock.expired:
                raise LimitExceeded(
                    f"The book is not finished. {self._path} has what is proven so far, and the "
                    "same call goes on from there."
                ) from None
            raise
        finally:
            job.progress = None
        return self._progress()

    def _progress(self) -> BookProgress:
        counts = len(self._solved), len(self._waiting), len(self._notebook.notes)
        return BookProgress(
            *counts, self._prover.nodes + self._nodes_elsewhere, self._job.clock.elapsed
        )

    def _resume(self) -> None:
        job, prover = self._job, self._prover
        if storage.has_contents(self._path):
            opened = files.open_for(self._path, job.game, job.rules, books.BOOK)
            if opened.stored.game["fingerprint"] != self._identity["fingerprint"]:
                raise FormatError(f"{self._path} is the book of another position.")
            book, keys = files.replay(opened, prover)
            book.pour_into(prover, keys)
            prover.set_book((book, keys))
            self._notebook.add(book, keys)

    def _write(self, path: storage.FilePath) -> None:
        self._notebook.collect(self._prover, self._line, self._cost)
        self._notebook.as_book().write(path, books.BOOK, self._identity, {})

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

    def _next(self) -> tuple[Opening, Root] | None:
        """Openings that need fewer free plies come first, and within those, the costlier lines."""
        while self._waiting:
            (free, _), _, line, moves = heapq.heappop(self._waiting)
            if (root := self._enter(moves, line)) is None:
                continue
            name = self._notebook.collect(self._prover, line, self._cost).line  # As transposed.
            if free == len(line) < self._plies and name not in self._opened:
                self._opened.add(name)
                self._queue_replies(root, moves, line, (free + 1, -float("inf")))
            if name not in self._solved:
                self._solved.add(name)
                return Opening(moves, line, int(free)), root
        return None

    def _go_on(self, opening: Opening, root: Root, best: int, nodes: int) -> None:
        """The opening is solved, and entered. After its best move, the replies may be worth it."""
        prover, notebook = self._prover, self._notebook
        work = max(notebook.collect(prover, opening.line, self._cost).work, nodes)
        moves, line = (*opening.moves, root.moves[best]), (*opening.line, (best, len(root.moves)))
        if (after := self._enter(moves, line)) is not None:
            work = max(notebook.collect(prover, line, self._cost).work, work)
            if work >= self._cost:
                self._queue_replies(after, moves, line, (opening.free, -work))

    def _solve_here(self) -> None:
        while due := self._next():
            self._go_on(*due, *solve_root(self._prover, due[1], self._checkpoint.save_if_due))

    def _wait(self) -> None:
        self._job.clock.check()
        self._checkpoint.save_if_due()

    def _take(self, opening: Opening, best: int, nodes: int, book: Book) -> None:
        root = self._enter(opening.moves, opening.line)
        self._nodes_elsewhere += nodes
        if (keys := book.keys(self._prover)) is None:
            raise RulesError("A worker's rules list other moves than these do.")
        book.pour_into(self._prover, keys)
        self._notebook.add(book, keys, opening.line)
        self._go_on(opening, root, best, nodes)

    def _solve_on(self, executor: Executor) -> None:
        job, prover = self._job, self._prover
        shared = job.game, replace(job.settings, stop=None, on_progress=None), self._cost
        with Dispatcher(executor, solve_elsewhere, shared) as dispatcher:
            while self._waiting or dispatcher.pending:
                if dispatcher.pending <= dispatcher.size and (due := self._next()):
                    if sum(prover.look().sure) == 0:  # Its bounds meet, from the book so far.
                        self._go_on(*due, *solve_root(prover, due[1], self._checkpoint.save_if_due))
                    else:
                        dispatcher.send(
                            (due[0], job.settings.seconds and max(job.clock.remaining, 0))
                        )
                elif dispatcher.pending:
                    (opening, _), answer = dispatcher.receive(self._wait)
                    self._take(opening, *answer)
