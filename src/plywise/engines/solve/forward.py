"""Solving one position, or each of its moves, by search: with a book, and with checkpoints."""

from __future__ import annotations

import weakref
from typing import Any

from plywise.core.game import Game
from plywise.core.history import advance
from plywise.core.notation import as_key
from plywise.core.results import MoveResult, SolveProgress, SolveResult
from plywise.engines.run.root import Root, final_values, root_of
from plywise.engines.run.worker import Stopped
from plywise.engines.solve import files
from plywise.engines.solve.by_threats import Overtaken, Rival
from plywise.engines.solve.checkpoints import ProofCheckpoint
from plywise.engines.solve.files import Opened
from plywise.engines.solve.jobs import Job
from plywise.engines.solve.proofs.narrowing import Narrowing
from plywise.engines.solve.proofs.prover import Prover
from plywise.engines.solve.settings import ALPHABETA, DFPN

_keyed_books: weakref.WeakKeyDictionary[Any, dict[Any, Any]] = weakref.WeakKeyDictionary()
"""For each compiled program, the books that were replayed on it."""


def use_book(prover: Prover, opened: Opened | None, hooks: bool) -> None:
    if opened is not prover.book_source:
        prover.book_source = None
        known = _keyed_books.setdefault(getattr(prover.tables[0], "program", prover), {})
        if opened is not None and known.get(hooks, (None,))[0] is not opened:
            known[hooks] = opened, files.replay(opened, prover)
        prover.set_book(opened and known[hooks][1])
        prover.book_source = opened


class Forward:
    def __init__(
        self, job: Job, prover: Prover, root: Root, book: Opened | None, rival: Rival | None = None
    ) -> None:
        self._job, self._prover, self._root, self._book = job, prover, root, book
        self._rival = rival
        self._method = DFPN if job.settings.method == DFPN else ALPHABETA
        self._began, self._is_opposed = prover.nodes, job.is_surely_opposed
        self._own: Narrowing | None = None
        self._solved: dict[Any, MoveResult] = {}
        self._stage, self._shortest = "finding the value", True
        path = job.settings.checkpoint
        self._checkpoint = None if path is None else ProofCheckpoint(job, prover, path)
        self._can_save = False

    def solve(self) -> SolveResult:
        job, table = self._job, self._prover.tables[0]
        job.progress = self._progress
        try:
            return job.run(table, self._solve)
        except Overtaken as won:
            found: SolveResult = won.args[0]
            return found
        except Stopped:
            if self._checkpoint is not None and self._can_save:
                job.without_limits().run(table, self._checkpoint.save)
            raise

    def _progress(self) -> SolveProgress:
        nodes, job = self._prover.nodes - self._began, self._job
        if self._own is None:
            return job.nothing_proven(self._method, nodes, self._stage)
        (low, high), solved = self._own.payoff_range(), dict(self._solved)
        if not self._is_opposed:  # What a player can force still holds.
            high, solved = job.nothing_proven(self._method, nodes, "").high, {}
        return SolveProgress(self._method, nodes, job.clock.elapsed, low, high, solved, self._stage)

    def _narrowing(self, game: Game, mover: int) -> Narrowing:
        self._can_save = False
        self._prover.enter(game)
        self._can_save = True
        pause = weakref.WeakMethod(self._pause)  # A cycle would keep the tables after a solve.
        return Narrowing(self._prover, mover, lambda: (method := pause()) and method())

    def _pause(self) -> None:
        if self._checkpoint is not None:
            self._checkpoint.save_if_due()
        own = self._own
        if self._rival and own and (not own.knows_payoff or own.lacks_a_move):
            self._rival.keep_up(self._prover.nodes - self._began)

    def _settle(self, narrowing: Narrowing) -> None:
        wanted = self._job.settings.shortest
        narrowing.find_payoff()
        if narrowing is self._own:
            self._stage = "counting the plies"
        # From within a database the way to make progress is at hand, and from outside it is not.
        is_near = (
            bool(endgames := self._prover.endgames)
            and len(endgames.slice_of(self._prover.game)[1]) > 0
        )
        is_far = bool(endgames) and not is_near
        if wanted is not False or is_near:
            narrowing.find_plies(insist=wanted or not (self._prover.can_force or is_far))
        self._shortest &= narrowing.low == narrowing.high

    def _solve(self) -> SolveResult:
        job, root, prover = self._job, self._root, self._prover
        use_book(prover, self._book, job.settings.hooks)
        if self._checkpoint is not None:
            self._checkpoint.resume()
        own = self._own = self._narrowing(root.game, root.mover)
        self._settle(own)
        best = as_key(own.find_move())
        values, plies, shortest = own.values, own.plies, self._shortest
        numbered = list(enumerate(zip(root.moves, root.names, strict=True)))
        move, name = next(pair for _, pair in numbered if as_key(pair[0]) == best)
        self._solved[best] = MoveResult(name, values[root.mover], values=values, plies=plies)
        for number, (other, name) in numbered if job.settings.all_moves else ():
            if as_key(other) != best:
                self._stage = f"solving move {name} ({len(self._solved) + 1} of {len(root.moves)})"
                self._solved[as_key(other)] = self._solve_move(other, name, number)
                shortest = self._shortest
        if self._checkpoint is not None:
            self._checkpoint.save()
        return SolveResult(
            move,
            values[root.mover],
            values,
            DFPN if own.used_proof_numbers else self._method,
            plies,
            shortest,
            {
                as_key(each): self._solved.get(as_key(each))
                or MoveResult(name, values[root.mover], "upper")
                for _, (each, name) in numbered
            },
            prover.nodes - self._began,
            job.clock.elapsed,
            native=prover.tables[0].native,
            is_won_or_lost=True,
        )

    def _solve_move(self, move: Any, name: str, number: int) -> MoveResult:
        child = advance(self._root.game, [move])
        below, plies = root_of(child, sort_moves=False), None
        if below is None:
            values = final_values(child)[1]
            plies = 0 if values[0] != values[1] else None
        else:
            if self._checkpoint is not None:
                self._checkpoint.collect()
                self._checkpoint.prefix = ((number, len(self._root.moves)),)
            narrowing = self._narrowing(child, below.player)
            self._settle(narrowing)
            values, plies = narrowing.values, narrowing.plies
        return MoveResult(
            name,
            values[self._root.mover],
            values=values,
            plies=None if plies is None else plies + 1,
        )
