"""Solving one opening of a book, here or on an executor."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from plywise.core.game import Game
from plywise.core.history import advance
from plywise.core.notation import as_key
from plywise.core.payoffs import outcome
from plywise.engines.run.root import Root, root_of
from plywise.engines.solve.books import Book, Line, Notebook
from plywise.engines.solve.jobs import Job
from plywise.engines.solve.proofs.narrowing import Narrowing
from plywise.engines.solve.proofs.prover import Prover
from plywise.engines.solve.settings import Settings
from plywise.engines.solve.solver import Solver


class Opening(NamedTuple):
    moves: tuple[Any, ...]
    line: Line
    free: int
    """The plies at its start that are not the player's own choice."""


def solve_root(prover: Prover, root: Root, pause: Callable[[], object]) -> tuple[int, int]:
    """The number of a best move, and the nodes that it took."""
    narrowing, began = Narrowing(prover, root.mover, pause), prover.nodes
    narrowing.find_payoff()
    narrowing.find_plies(insist=True)
    best = as_key(narrowing.find_move())
    return list(map(as_key, root.moves)).index(best), prover.nodes - began


def solve_elsewhere(
    shared: tuple[Game, Settings, int], task: tuple[Opening, float | None], stop: threading.Event
) -> tuple[int, int, Book]:
    """What `solve_root` gives, and the costly positions below the opening."""
    (game, settings, cost), (opening, seconds) = shared, task
    solver = Solver(replace(settings, seconds=seconds, stop=stop))
    position = advance(game, opening.moves)

    def work(job: Job) -> tuple[int, int, Book]:
        prover, root = solver.prover(job), root_of(position, job.rules.guesses.sort_moves)
        notebook = Notebook(prover.ladder.even)

        def solve() -> tuple[int, int, Book]:
            assert root is not None
            prover.enter(position)
            best, nodes = solve_root(prover, root, lambda: None)
            notebook.collect(prover, (), cost)
            if outcome(after := advance(position, [root.moves[best]])) is None:
                prover.enter(after)
                notebook.collect(prover, ((best, len(root.moves)),), cost)
            return best, nodes, notebook.as_book()

        return job.run(prover.tables[0], solve)

    return solver.attempt(game, work)
