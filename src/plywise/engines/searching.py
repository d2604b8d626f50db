"""`search` and `prepare`: choose an engine, run it, and start again if a guess about the game
fails.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from plywise.compiler.finding import rules_for
from plywise.core import contract
from plywise.core.game import Game
from plywise.core.inputs import Inputs
from plywise.core.results import SearchResult
from plywise.core.weights import Weights
from plywise.engines.networks.judging import Judgement, looked_up
from plywise.engines.networks.network import Estimator, Network
from plywise.engines.run.attempt import Attempt
from plywise.engines.run.root import final_values, root_of
from plywise.engines.run.worker import Clock, Event, Worker
from plywise.engines.run.workspace import OutOfRoom, rules_needed
from plywise.engines.search.engine import Engine, Memory
from plywise.engines.search.methods import choose_method, method_by_samples, obstacle_to_alphabeta
from plywise.engines.search.settings import MONTE_CARLO, EvaluationOptions, NetworkOptions, Settings
from plywise.engines.search.trained_settings import unpacked
from plywise.engines.search.verdicts import loses_its_race
from plywise.engines.threats.lines import SMALL_BOARD, Lines, lines_of
from plywise.runtime.abi import Fault
from plywise.runtime.codec import DoesNotFit
from plywise.runtime.evaluation import Evaluation, Evaluator
from plywise.runtime.table import RuleFault, Table
from plywise.support.options import Native

if TYPE_CHECKING:
    from plywise.engines.hidden.advising import Advising

_CONFIRMING_NODES, _CONFIRMING_SHARE = {True: 1_000_000, False: 20_000}, 10
"""To confirm a value may take so many nodes, by `native`, and so many for each that found it."""


def search(
    game: Game,
    *,
    seconds: float | None = None,
    depth: int | None = None,
    nodes: int | None = None,
    method: str = "auto",
    threads: int = 1,
    seed: int | None = None,
    evaluate: Evaluator | None = None,
    weights: Weights | None = None,
    memory: int | str | None = None,
    native: Native = True,
    stop: Event | None = None,
    on_progress: Callable[[SearchResult], object] | None = None,
    **switches: Any,
) -> SearchResult:
    """The best move that can be found within the limits: one second, if none is given.

    The switches are alpha-beta's `table`, `ordering`, `quiescence` and `deepening`, all on by
    default; `all_moves` and `lines`, which give more moves exact values; `among`, `endgames`, and
    `selective` with its parts. Monte Carlo methods take
    `exploration` and `rave`, or a `network` and its `batch`. With `face_up`, a game's hidden
    information is laid open. Ctrl-C ends the search with the best
    move so far. The game is not changed.
    """
    given = {name: value for name, value in locals().items() if name not in ("game", "switches")}
    return run_search(game, Settings.checked(**given, **switches), {})


def prepare(game: Game, **options: Any) -> bool:
    """Compile now what a search with these options needs. True if the rules will run natively."""
    return prepare_search(game, Settings.checked(**options))


def prepare_search(game: Game, settings: Settings, again: bool = False) -> bool:
    """With `again`, for a player that will search move after move."""
    if advising := _advising(game, settings):
        if advising.method == "specialist":
            advising.warm_up()
        return advising.is_native
    job = SearchJob(game, settings)
    native = job.open().native
    profile = job.rules.profile
    if lines := lines_for(game, settings):
        from plywise.engines.threats import playing

        playing.threats_for(game, lines, settings, {})
    if again and job.method in MONTE_CARLO:
        from plywise.engines.mcts.reuse_kernel import keep_subtree

        keep_subtree.load()
    if job.kind in ("alphabeta", "expectiminimax") and profile.players == 2:
        if not profile.payouts(game).are_opposed(profile.payoffs.total or 0):
            _engine("maxn").kernel.load()
    return native


def _advising(game: Game, settings: Settings) -> Advising | None:
    contract.require_game(game)
    if (method := method_by_samples(game, settings := unpacked(game, settings))) is None:
        return None
    from plywise.engines.hidden.advising import Advising

    return Advising(game, settings, method, run_search)


def _engine(kind: str) -> type[Engine]:
    """Importing them all would take longer than a short search."""
    if kind == "alphabeta":
        from plywise.engines.alphabeta.deepening import AlphaBeta

        return AlphaBeta
    if kind in MONTE_CARLO:
        from plywise.engines.mcts import monte_carlo, puct

        return puct.Puct if kind == "puct" else monte_carlo.MonteCarlo
    from plywise.engines.expectimax import expectiminimax, maxn

    return maxn.MaxN if kind == "maxn" else expectiminimax.Expectiminimax


def lines_for(game: Game, settings: Settings) -> Lines | None:
    """Those that `auto` searches threats in. In a small game the usual search sees as much."""
    is_plain = not settings.given(*Settings.__bases__[:-1]) and settings.has_all_parts
    is_auto = settings.method == "auto" and settings.recipe is None and settings.native is not False
    lines = lines_of(game) if is_plain and is_auto else None
    return lines if lines is not None and len(lines.moves) > SMALL_BOARD else None


def run_search(game: Game, settings: Settings, memory: Memory) -> SearchResult:
    if advising := _advising(game, settings):
        return advising.run(memory)
    if (lines := lines_for(game, settings)) and (root := root_of(game, False)):
        from plywise.engines.threats import playing

        threats = playing.threats_for(game, lines, settings, memory)
        usual = partial(_by_engine, game, memory=memory.setdefault("usual", {}))
        return playing.search(root, threats, settings, usual)
    return _by_engine(game, settings, memory)


def _by_engine(game: Game, settings: Settings, memory: Memory) -> SearchResult:
    job = SearchJob(game, settings)
    table = job.open()
    clock = Clock(settings.time_limit, settings.stop)
    if settings.aim_seconds is not None and job.kind != "alphabeta":
        clock.limit_to(min(settings.aim_seconds, clock.remaining))
    root = root_of(game, job.rules.guesses.sort_moves)
    if root is None:
        return SearchResult(
            None, *final_values(game), job.method, proven=True, plies=0, native=table.native
        )
    while True:
        engine = job.engine(root, table, job.rules.profile, job.settings, job.method, job.open)
        with Attempt(job.rules, table, game, job.needed) as attempt:
            _run(engine, clock, memory)
            if engine.is_in_doubt:
                _confirm(engine, clock)
        # What was found before a fault still holds, and is better than losing on time.
        holds = attempt.fault not in (None, Fault.SURPRISE) and engine.finding.depth > 0
        if attempt.is_sound or (holds and clock.remaining < 2 * job.rules.compile_seconds):
            return engine.result(clock)
        memory.clear()
        table = job.open()


class SearchJob:
    """The rules, the method and the engine that a game and some settings call for."""

    def __init__(self, game: Game, settings: Settings, noted: Inputs | None = None) -> None:
        """Self-play needs the rules to give the inputs that are `noted`."""
        guide = looked_up(game, (settings := unpacked(game, settings)).weights)
        is_policy = isinstance(guide, Network) and not isinstance(guide, Estimator)
        if is_policy and settings.network is None:
            settings = replace(
                settings, weights=None, network=guide.for_game(game), inputs=guide.details["inputs"]
            )
        if settings.recipe and settings.recipe.by_depth and settings.recipe.selective:
            settings = replace(settings, selective=True)
        self.game, self.settings = game, settings
        if settings.network is None:
            self._judgement = Judgement.of(
                game, settings.evaluate, settings.weights, settings.method not in MONTE_CARLO
            )
        else:
            from plywise.engines.networks.batches import numbered_from
            from plywise.engines.networks.encoding.encoding import encoding, inputs_of

            start = numbered_from(game, settings.network)
            _ = encoding(start, settings.inputs).moves  # Off the clock.
            self._judgement = Judgement(Evaluation(inputs=inputs_of(start, settings.inputs)))
        evaluation = self._judgement.evaluation
        self.rules = rules_for(game, replace(evaluation, inputs=evaluation.inputs or noted))

    def _has_an_idle_evaluation(self) -> bool:
        """One that was not asked for, and that would only make Monte Carlo search fail or crawl."""
        rules, is_asked_for = self.rules, self.settings.given(EvaluationOptions, NetworkOptions)
        if is_asked_for or not rules.profile.evaluation.exists:
            return False
        is_compiled = self.settings.native is not False
        return "evaluate" in rules.profile.errors or bool(
            is_compiled and rules.why_not_native({"evaluate"}) and not rules.why_not_native(())
        )

    def open(self) -> Table:
        game, settings, profile = self.game, self.settings, self.rules.profile
        self.method = choose_method(game, profile, settings)
        if self.method not in MONTE_CARLO and loses_its_race(game, self.rules, settings):
            self.method = "mcts"
        if self.method == "mcts" and self._has_an_idle_evaluation():
            self._judgement = Judgement(Evaluation())
            self.rules = rules_for(game, self._judgement.evaluation)
            profile = self.rules.profile
        self.kind = "maxn" if obstacle_to_alphabeta(profile) else "alphabeta"
        """The engine's. Minimax runs on alpha-beta's, and so does a method with nothing to add."""
        is_pruned = profile.has_chance and self.method == "expectiminimax" and profile.is_opposed
        if self.method in MONTE_CARLO or is_pruned:
            self.kind = self.method
        self.engine = _engine(self.kind)
        self.needed = rules_needed(game, *self.engine.rules_needed(game, settings, self.method))
        self.needed |= {"inputs"} if profile.evaluation.inputs else set()
        self.engine.kernel.load()
        weights = self._judgement.linear(game, profile)
        return self._judgement.attach(self.rules.open(game, self.needed, weights, settings.native))


def _confirm(engine: Engine, clock: Clock) -> None:
    """Follow every line, for a while. An ending with another sum is a fault, as anywhere."""
    spent, settings, table = engine.counted("nodes"), engine.settings, engine.table
    nodes = _CONFIRMING_NODES[table.native] + _CONFIRMING_SHARE * spent
    nodes = nodes if settings.nodes is None else min(nodes, max(settings.nodes - spent, 0))
    settings = replace(settings, depth=None, deepening=False, nodes=nodes, on_progress=None)
    table.context["stop"] = 0
    clock.pause_for((maxn := _engine("maxn")).kernel.load)
    whole = maxn(engine.root, table, engine.profile, settings, "maxn", engine.open_table)
    with suppress(OutOfRoom):
        _run(whole, clock, {})
    if not whole.finding.proven:
        engine.finding.proven = engine.is_won_outright
    elif np.allclose(whole.finding.values, engine.finding.values, 1e-9, 0):
        engine.finding.proven = True
    else:
        engine.finding = whole.finding


def _run(engine: Engine, clock: Clock, memory: Memory) -> None:
    on_progress = engine.settings.on_progress
    with Worker(engine.table, clock) as worker:
        try:
            worker.run(engine.space.enter_root)
            steps: Any = engine.improve(worker, clock, memory)
            with closing(steps):
                for _ in steps:
                    if on_progress is not None:
                        on_progress(engine.result(clock))
        except KeyboardInterrupt:
            clock.interrupted = True
        except DoesNotFit:  # A move of the root, of a kind that no profiled game had.
            raise RuleFault(Fault.SURPRISE) from None
        except RuleFault as fault:
            if fault.code != Fault.STOPPED:
                raise
