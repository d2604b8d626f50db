"""Choosing how to solve a game, and starting again when a guess about it fails."""

from __future__ import annotations

import math
import os
import weakref
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from plywise.compiler.finding import rules_for
from plywise.compiler.rules import Rules
from plywise.core import contract
from plywise.core.blame import blaming
from plywise.core.game import Game, defines
from plywise.core.history import bare_copy
from plywise.core.inheritance import knows
from plywise.core.results import SolveResult
from plywise.engines.run.attempt import Attempt
from plywise.engines.run.root import Root, final_values, root_of
from plywise.engines.run.worker import Clock, Stopped
from plywise.engines.search.methods import obstacle_to_alphabeta
from plywise.engines.searching import search
from plywise.engines.solve import books, files
from plywise.engines.solve.by_threats import Rival
from plywise.engines.solve.files import Opened
from plywise.engines.solve.forward import Forward
from plywise.engines.solve.graphs import solution
from plywise.engines.solve.graphs.graph import Graph, TooLarge
from plywise.engines.solve.graphs.solution import Solution
from plywise.engines.solve.jobs import Job, judgement_for
from plywise.engines.solve.proofs import book_kernel
from plywise.engines.solve.proofs.prover import Endless, Prover, path_matters, repetition_matters
from plywise.engines.solve.settings import ALPHABETA, DFPN, INDUCTION, RETROGRADE, Settings
from plywise.engines.threats import advice, proofs
from plywise.engines.threats.lines import Lines, lines_of
from plywise.runtime.table import Table
from plywise.support.errors import FormatError, Unsupported
from plywise.support.limits import MIN_MEMORY

T = TypeVar("T")
_THREATS_SHARE = 4
_opened: weakref.WeakKeyDictionary[Rules, dict[Any, Opened]] = weakref.WeakKeyDictionary()


class Solver:
    """It keeps what it has proven, for later positions of the same rules."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._table: Table | None = None
        self.forget()

    def forget(self) -> None:
        self._rules: Rules | None = None
        self._prover: Prover | None = None
        self._threats: advice.Threats | None = None
        self._solution: Solution | None = None
        self._reopened: tuple[object, Solution] | None = None

    def forget_searches(self) -> None:
        """Which of two equal moves is found depends on them. A table of all positions stays."""
        self._prover = self._threats = None

    def attempt(self, game: Game, work: Callable[[Job], T]) -> T:
        """Do the work, and again with wider guesses for as long as compiled rules need them."""
        contract.require_game(game)
        if defines(game, "observe") and not self.settings.face_up:
            raise Unsupported(
                f"{type(game).__name__} hides information with observe(), so a position has no "
                "value of its own, and solve would see what the players cannot. Use equilibrium, "
                "or face_up=True to solve it with everything in view."
            )
        judgement = judgement_for(game, self.settings)
        rules = rules_for(game, judgement.evaluation, solving=True)
        if rules is not self._rules:
            self.forget()
        self._rules, job = rules, Job(game, rules, self.settings, judgement=judgement)
        self._table = job.open()
        job.clock = Clock(self.settings.seconds, self.settings.stop)
        while True:
            try:
                with Attempt(rules, self._table, game, job.needed) as attempt:
                    try:
                        answer = work(job)
                    finally:
                        attempt.table = self._table  # The work may have opened another.
                if attempt.is_sound:
                    return answer
            except Stopped:
                raise job.failure() from None
            except TooLarge as error:
                raise job.failure(str(error)) from None
            except Endless:
                name = type(game).__name__
                raise job.failure(
                    f"{name} has lines of play too long to follow to their end."
                ) from None
            except BaseException:
                self._prover = None
                raise
            finally:
                job.progress = None  # It refers to the job, and a cycle would keep the tables.
            self._prover = None
            self._table = job.open()

    def prepare(self, game: Game) -> bool:
        """Compile what a search will need. True if the rules run natively."""

        def work(job: Job) -> bool:
            self._book(job)
            if obstacle_to_alphabeta(job.rules.profile) is None:
                self.prover(job)
            if lines := self._lines(job):
                self._threats_for(job, lines)
            if obstacle_to_alphabeta(job.rules.profile) or not job.is_surely_opposed:
                for kernel in Graph(job.open(), game, job.rules.profile, MIN_MEMORY).kernels:
                    job.clock.pause_for(kernel.load)
            return job.open().native

        return self.attempt(game, work)

    def solve(self, game: Game) -> SolveResult:
        return self.attempt(game, self._solve)

    def _solve(self, job: Job) -> SolveResult:
        game, profile, method = job.game, job.rules.profile, self.settings.method
        book, obstacle = self._book(job), obstacle_to_alphabeta(profile)
        root = root_of(game, job.rules.guesses.sort_moves)
        assert self._table is not None
        if root is None:
            return SolveResult(
                None,
                *final_values(game),
                INDUCTION if method == "auto" else method,
                plies=0,
                native=self._table.native,
                is_won_or_lost=obstacle is None,
            )
        if self.settings.endgames is not None:
            return self._with_endgames(job, root)
        for known in (book, self._solution):
            if isinstance(known, Solution) and game in known:
                return replace(known.result(game), nodes=0, seconds=job.clock.elapsed)
        if obstacle and (
            method in (ALPHABETA, DFPN)
            or (method == RETROGRADE and (profile.players > 1 or profile.has_chance))
        ):
            raise Unsupported(
                f"{method} cannot be right for {type(game).__name__}: {obstacle[0]}. Use auto."
            )
        if not obstacle and method in ("auto", ALPHABETA, DFPN):
            prove = partial(self._search, job, root, book if isinstance(book, Opened) else None)
            return prove() if job.is_surely_opposed else self._beyond_doubt(job, prove)
        if obstacle and game.repetition != "allowed" and method in ("auto", INDUCTION):
            return self._search_every_line(job)
        return self._look_up(job)

    def _with_endgames(self, job: Job, root: Root) -> SolveResult:
        game = job.game
        if game.repetition != "allowed":
            off = "".join(
                f" Load the game with {name}=False." for name in game.options_beside_the_rules or ()
            )
            raise Unsupported(
                f"An endgame database ignores the rules by which {type(game).__name__} is drawn, "
                f"so it proves nothing under them.{off}"
            )
        if self.settings.method not in ("auto", ALPHABETA):
            raise Unsupported(f"{self.settings.method} does not probe endgames. Use auto.")
        if not job.is_surely_opposed:
            raise Unsupported(
                "To solve with endgames=, say what payoffs add up to, as utility_sum."
            )
        prover = self.prover(job)
        job.clock.pause_for(partial(prover.endgames.probe_for, game))
        found = Forward(job, prover, root, None).solve()
        if prover.endgames.has_plies:
            return found
        moves = {move: replace(each, plies=None) for move, each in found.moves.items()}
        return replace(found, plies=None, shortest=False, moves=moves)

    def _beyond_doubt(self, job: Job, prove: Callable[[], SolveResult]) -> SolveResult:
        """All the endings seen have one sum, but nothing says that the rest do."""
        game, payouts, seen = job.game, job.payouts, job.rules.profile.payoffs
        may_be_outright = payouts.bounds is not None or seen.high == math.inf
        found = None
        if may_be_outright and not payouts.spell_out_another_sum(seen.total or 0):
            found = prove()
            if job.is_won_outright(found):
                return found
        self._prover = None
        try:
            if game.repetition == "forbidden":
                whole = self._search_every_line(job)
            elif repetition_matters(game):
                self._list_positions(job)  # It faults at any ending with another sum.
                return found or prove()
            else:
                whole = self._look_up(job)
        except TooLarge as error:
            if may_be_outright and not found and job.is_won_outright(searched := prove()):
                return searched
            raise TooLarge(
                f"{error} All were needed, since utility() may pay sums other than the "
                f"{seen.total or 0:g} that was seen. If it never does, say so in the class with "
                f"utility_sum = {seen.total or 0:g}, and a search will do."
            ) from None
        if self.settings.method == "auto" and game.repetition != "forbidden":
            return whole
        found = found or prove()
        return found if found.values == whole.values else whole

    def _look_up(self, job: Job) -> SolveResult:
        return self.tabulate(job, only_best=not self.settings.all_moves).result()

    def tabulate(self, job: Job, only_best: bool = False) -> Solution:
        self._prover = self._solution = None
        graph = self._explore(job, only_best)
        job.run(graph.table, lambda: graph.solve(self.settings.method))
        solved = Solution(graph, job.rules, job.clock.elapsed)
        self._solution = solved if graph.is_whole else None
        return solved

    def _explore(self, job: Job, only_best: bool = False, memory: int = 0) -> Graph:
        game = job.game
        if repetition_matters(game) or (
            game.repetition != "allowed" and obstacle_to_alphabeta(job.rules.profile)
        ):
            raise Unsupported(
                f"With the repetition rule of {type(game).__name__}, a position's value depends on "
                "the way to it, so there can be no table of positions. Use solve with method auto."
            )
        return self._list_positions(job, only_best, memory)

    def _list_positions(self, job: Job, only_best: bool = False, memory: int = 0) -> Graph:
        table = self._table = job.open()
        graph = Graph(table, job.game.after(), job.rules.profile, max(memory, self.settings.memory))
        for kernel in graph.kernels:
            job.clock.pause_for(kernel.load)
        job.progress = lambda: job.nothing_proven(graph.method, len(graph), graph.stage)
        job.run(table, lambda: graph.explore(only_best))
        return graph

    def prover(self, job: Job) -> Prover:
        program = job.rules.program
        if (
            self._prover is None
            or getattr(self._prover.tables[0], "program", program) is not program
        ):
            self._prover, first = None, job.open()
            helpers = [job.open() for _ in range(self.settings.threads - 1) if first.native]
            self._prover = Prover([first, *helpers], job.game, job.rules.profile, self.settings)
            for kernel in self._prover.kernels:
                job.clock.pause_for(kernel.load)
        self._table = self._prover.tables[0]
        return self._prover

    def _lines(self, job: Job) -> Lines | None:
        """Threats prove a win, but not the fastest, nor the worth of other moves."""
        settings = self.settings
        may_search = settings.method == "auto" and settings.hooks and settings.native is not False
        is_enough = not (settings.shortest or settings.all_moves)
        return lines_of(job.game) if may_search and is_enough else None

    def _threats_for(self, job: Job, lines: Lines) -> advice.Threats:
        if self._threats is None or self._threats.lines is not lines:
            book = advice.book_for(job.game, lines, self.settings.book)
            memory = self.settings.memory // _THREATS_SHARE
            self._threats = job.clock.pause_for(partial(advice.Threats, lines, memory, book))
        return self._threats

    def _search(self, job: Job, root: Root, book: Opened | None) -> SolveResult:
        game, lines = job.game, self._lines(job)
        rival = Rival(job, root, lines, partial(self._threats_for, job, lines)) if lines else None
        if path_matters(game):
            self.prover(job).watches_cycles = True
        if game.repetition == "draw" and any(map(repetition_matters, self._starts(game, root))):
            self._require_even_draws(job)
        try:
            return Forward(job, self.prover(job), root, book, rival).solve()
        except Endless:
            if self.prover(job).watches_cycles:
                raise
        if self.settings.method == "auto" and not repetition_matters(game):
            try:
                return self._look_up(job)
            except TooLarge:
                pass
        self._require_even_draws(job)
        self.prover(job).watches_cycles = True
        return Forward(job, self.prover(job), root, book).solve()

    def _starts(self, game: Game, root: Root) -> list[Game]:
        """The positions that are solved in their own right."""
        return [game, *(map(game.after, root.moves) if self.settings.all_moves else ())]

    @staticmethod
    def _require_even_draws(job: Job) -> None:
        payoffs = job.rules.profile.payoffs
        if 2 * payoffs.draw_utility(job.game) != (payoffs.total or 0):
            raise Unsupported(
                f"Search cannot be right for {type(job.game).__name__}: its draw_utility is not "
                "half of what an ending pays in all, so the players are not opposed."
            )

    def _search_every_line(self, job: Job) -> SolveResult:
        """Where neither pruning nor a table of positions is sound."""
        settings = self.settings
        found = search(
            job.game,
            seconds=min(max(job.clock.remaining, 0), 1e9),
            method="maxn",
            face_up=settings.face_up,
            deepening=False,
            memory=settings.memory,
            native=settings.native,
            stop=settings.stop,
        )
        job.clock.interrupted = found.interrupted
        if not found.proven:
            raise Stopped if job.clock.expired else Endless
        return SolveResult(
            found.move,
            found.value,
            found.values,
            INDUCTION,
            moves=found.moves,
            nodes=found.nodes,
            seconds=job.clock.elapsed,
            native=found.native,
        )

    def _book(self, job: Job) -> Solution | Opened | None:
        game, given = job.game, self.settings.book
        if given is True and self.settings.hooks and knows(game, "opening_book"):
            with blaming(game):
                given = type(game).opening_book(bare_copy(game))
        if isinstance(given, Solution):
            if not given._has_rules_of(game):
                raise FormatError(
                    f"The {given!r} is for other rules than this {type(game).__name__}."
                )
            return given
        if isinstance(given, bool | None) or (lines_of(game) and proofs.is_proof(given)):
            return None
        if not isinstance(given, str | os.PathLike):
            raise FormatError(f"book= takes True, False, a path or a Solution, not {given!r}.")
        known, stamp = _opened.setdefault(job.rules, {}), files.stamp_of(given)
        if self._reopened is not None and self._reopened[0] == stamp:
            return self._reopened[1]
        opened = known.get(stamp) or files.open_for(
            given, game, job.rules, books.BOOK, solution.SOLUTION
        )
        if opened.stored.kind == solution.SOLUTION:
            self._reopened = stamp, self.reopen(job, opened)
            return self._reopened[1]
        known[stamp] = opened
        job.clock.pause_for(book_kernel.work_on_lines.load)
        job.open(opened.start)  # The compiled rules must have room for its positions too.
        return opened

    def reopen(self, job: Job, opened: Opened) -> Solution:
        """Every position is listed again: that finds its key, and tests every rule on the way."""
        own, stored = replace(job, game=opened.start), opened.stored
        try:
            graph = self._explore(own, memory=stored.details.get("memory", 0))
        except TooLarge:
            raise files.other_rules(opened.path, stored, job.game) from None
        if graph.checksum != stored.details.get("rules_checksum"):
            raise files.other_rules(opened.path, stored, job.game)
        solution.restore(graph, stored, opened.path)
        return Solution(graph, job.rules, job.clock.elapsed)
