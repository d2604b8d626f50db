"""What every way of solving does: run off the main thread, report, and stop at its limits."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from plywise.compiler.endings.payouts import Payouts
from plywise.compiler.rules import Rules
from plywise.core import contract, knowledge
from plywise.core.game import Game, defines
from plywise.core.results import SolveProgress, SolveResult
from plywise.engines.networks.judging import Judgement
from plywise.engines.run.worker import Clock, Stopped, Worker
from plywise.engines.run.workspace import rules_needed
from plywise.engines.solve.settings import Settings
from plywise.runtime.abi import Fault
from plywise.runtime.evaluation import Evaluation
from plywise.runtime.table import RuleFault, Table
from plywise.support.errors import LimitExceeded, RulesError, Unsupported
from plywise.support.throttle import Throttle

T = TypeVar("T")
_NO_JUDGEMENT = Judgement(Evaluation())


def judgement_for(game: Game, settings: Settings) -> Judgement:
    """Most games are solved with no estimate."""
    if game.estimate_error is None or not settings.hooks:
        return _NO_JUDGEMENT
    if not 0 < contract.number(game.estimate_error, "estimate_error") < math.inf:
        raise RulesError(f"estimate_error must be above 0, not {game.estimate_error!r}.")
    return Judgement.of(game, None, None)


@dataclass
class Job:
    game: Game
    rules: Rules
    settings: Settings
    clock: Clock = field(default_factory=Clock)
    progress: Callable[[], Any] | None = None
    """Whoever is at work sets this. Any thread may call it."""

    judgement: Judgement = _NO_JUDGEMENT

    @property
    def needed(self) -> set[str]:
        known = self.rules.profile.hooks if self.settings.hooks else ()
        hooks = [hook for hook in knowledge.COMPILED_HOOKS if hook in known]
        priority = ["move_priority"] * defines(self.game, "move_priority")
        hooks += ["endgame_index"] * (self.settings.endgames is not None)
        evaluation = self.judgement.evaluation
        estimates = ["evaluate"] * evaluation.exists + ["inputs"] * evaluation.by_network
        return rules_needed(self.game, "utility", "key", *priority, *hooks, *estimates)

    @property
    def payouts(self) -> Payouts:
        return self.rules.profile.payouts(self.game)

    @property
    def is_surely_opposed(self) -> bool:
        return self.payouts.are_opposed(self.rules.profile.payoffs.total or 0)

    def is_won_outright(self, found: SolveResult) -> bool:
        """Whether no unseen ending could change any value that it gives."""
        values = [found.values, *(each.values for each in found.moves.values() if each.values)]
        return all(map(self.payouts.is_greatest, values))

    def open(self, game: Game | None = None) -> Table:
        game = self.game if game is None else game
        weights = self.judgement.linear(game, self.rules.profile)
        table = self.judgement.attach(
            self.rules.open(game, self.needed, weights, self.settings.native)
        )
        if not table.native and self.rules.profile.draws_at_random:
            raise Unsupported(
                f"The rules of {type(game).__name__} draw random numbers, so nothing can be proven "
                "of them. Make each draw a chance turn."
            )
        return table

    def nothing_proven(self, method: str, nodes: int, stage: str) -> SolveProgress:
        low, high = self.payouts.bounds or (-math.inf, math.inf)
        return SolveProgress(method, nodes, self.clock.elapsed, low, high, stage=stage)

    def run(self, table: Table, work: Callable[[], T]) -> T:
        """Raises `Stopped` at a limit."""
        reporting = Throttle()

        def report() -> None:
            if self.progress and self.settings.on_progress and reporting.is_due():
                self.settings.on_progress(self.progress())

        try:
            with Worker(table, self.clock) as worker:
                answer: T = worker.run(work, report)
        except RuleFault as fault:
            if fault.code == Fault.STOPPED:
                raise Stopped from None
            raise
        finally:
            table.context["stop"] = table.context["fault"] = 0
        if self.clock.interrupted:
            raise KeyboardInterrupt
        return answer

    def without_limits(self) -> Job:
        """For saving what a stopped job has found."""
        return replace(self, clock=Clock(), progress=None)

    def failure(self, reason: str | None = None) -> BaseException:
        """What to raise for a job that did not finish: stopped, unless another reason is given."""
        if self.clock.interrupted:
            return KeyboardInterrupt()
        name = type(self.game).__name__
        if reason is None:
            ran_out = self.clock.remaining <= 0
            reason = f"{name} was not solved " + (
                f"in {self.settings.seconds:g} s." if ran_out else "before it was stopped."
            )
        proven = (
            self.progress() if self.progress else self.nothing_proven(self.settings.method, 0, "")
        )
        error = LimitExceeded(f"{reason} {_in_words(proven)}")
        error.proven = proven
        return error


def _in_words(proven: SolveProgress) -> str:
    def plain(value: Any) -> str:
        return f"{value + 0.0:g}"

    if proven.low == proven.high:
        text = f"Proven so far: the side to move gets {plain(proven.low)}"
    elif math.isinf(proven.low) and math.isinf(proven.high):
        text = "Nothing is proven about its value"
    else:
        text = (
            f"Proven so far: the side to move gets from {plain(proven.low)} to {plain(proven.high)}"
        )
    solved = [f"{each.name} is worth {plain(each.value)}" for each in proven.moves.values()]
    return "; ".join([text, *solved[:20], *["..."] * (len(solved) > 20)]) + "."
