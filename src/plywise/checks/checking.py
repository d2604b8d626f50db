"""`check`: play random games, describe the game, and compare its native rules with its own."""

from __future__ import annotations

import itertools
import math
import statistics
import sys
import time
from collections.abc import Iterator
from contextlib import redirect_stdout

from plywise.checks import costs
from plywise.checks.evaluations import Examination, Printed
from plywise.checks.playouts import MAX_PLIES, Inspector, Playout
from plywise.checks.report import Problem, Report
from plywise.checks.secrets import leaks
from plywise.checks.solver_hooks import wrong_hooks, wrong_lines
from plywise.checks.transpositions import hidden_transpositions
from plywise.compiler.finding import rules_for
from plywise.compiler.rules import Rules
from plywise.core import contract
from plywise.core.blame import blaming
from plywise.core.game import Game, defines
from plywise.core.history import Walk
from plywise.core.making import made_again
from plywise.core.payoffs import Payoffs
from plywise.core.randomness import ADVICE, random_calls
from plywise.core.values import attributes, digest
from plywise.engines.search.methods import choose_method, method_by_samples
from plywise.engines.search.settings import Settings
from plywise.runtime import abi
from plywise.runtime.evaluation import Evaluation, Evaluator
from plywise.support.errors import PlywiseError, RulesError, Unsupported
from plywise.support.options import duration, whole_number
from plywise.support.tracebacks import user_traceback

_THOROUGH_PLIES = 1500
"""Every query is tested for side effects until this many plies have been played."""
_VERIFIED_PLIES = 3000
_NEW_GAMES = 6


def check(
    game: Game,
    *,
    games: int = 200,
    seed: int = 0,
    seconds: float = 5.0,
    profile: bool = False,
    evaluate: Evaluator | None = None,
) -> Report:
    """Play seeded random games, and report what kind of game it is and what is wrong with it.

    Play stops early once `seconds` have passed. With `profile`, it also reports what each rule
    costs, what the state is made of, and attributes that hide transpositions. With `evaluate`,
    that function is checked in place of the game's own evaluation.
    """
    games = whole_number("games", games, 1)
    deadline = time.monotonic() + duration("seconds", seconds)
    report = Report(type(game).__name__)
    try:
        Walk(game)
    except RulesError as error:
        if not isinstance(game, Game):
            raise
        report.problems.append(Problem(str(error), "contract"))
        return report
    evaluation = Evaluation.choose(game, evaluate, False)
    report.problems += _random_start(game)
    inspector, plies = Inspector(game, seed), 0
    playouts: list[Playout] = []
    while len(playouts) < games and "shared-state" not in inspector.problems:
        playouts.append(
            inspector.play_out(
                plies < _THOROUGH_PLIES, lambda: time.monotonic() > deadline + seconds + 1
            )
        )
        plies += len(playouts[-1].line) + 1
        if time.monotonic() > deadline:
            break
    if "shared-state" in inspector.problems:  # It explains whatever else went wrong.
        report.problems.append(inspector.problems["shared-state"])
        return report
    report.problems += inspector.problems.values()
    _describe(report, game, playouts)
    if evaluation.exists:
        sound = [each for each in playouts if not each.has_failed]
        if evaluate is not None:
            found = Examination(game, evaluate, sound, seconds + 1, every=1).problems
        else:
            found = Examination(game, type(game).evaluate, sound, seconds / 4 + 1, False).problems
        report.problems += found
        if any(each.is_error and each.kind != "evaluation-side" for each in found):
            if evaluate is None:
                return report  # Compiling would call it again.
            evaluation = Evaluation()
    if report.unfinished == report.games and report.ok:
        text = f"No random game ended within {MAX_PLIES:,} plies. Can the game end?"
        report.problems.append(Problem(text, "endless", playouts[0].line, is_error=False))
    with redirect_stdout(Printed() if evaluate else sys.stdout):
        rules = _check_native(report, game, evaluation, playouts)
    if report.ok:
        report.problems += [
            *wrong_lines(game),
            *wrong_hooks(game, playouts),
            *leaks(game, playouts),
        ]
    if profile and rules is not None and report.ok:
        report.nanoseconds = costs.rule_costs(game, playouts, rules, report.native)
        if rules.program is not None:
            sizes = rules.program.attribute_sizes
            report.attribute_bytes = dict(sorted(sizes.items(), key=lambda item: -item[1]))
        with blaming(game):
            report.problems += hidden_transpositions(game, list(rules.profile.shapes))
    return report


def _random_start(game: Game) -> Iterator[Problem]:
    try:
        starts = list(map(attributes, made_again(game, _NEW_GAMES)))
    except Exception as error:
        yield Problem(
            f"__init__ fails when it is called again:\n{user_traceback(error)}",
            "init",
            is_error=False,
        )
        return
    names = starts[0] if starts else {}
    varying = [name for name in names if len({digest(each.get(name)) for each in starts}) > 1]
    if varying and defines(game, "resample"):
        text = "__init__ is random, so a game cannot be saved, and has no equilibrium."
        yield Problem(text, "random-init", is_error=False)
    elif varying:
        yield Problem(
            "__init__ is random: each new game has another "
            f"self.{varying[0]}. Searches would see the "
            "outcome, and saved games could not be replayed. "
            + (random_calls(type(game), "__init__", "play") or ADVICE),
            "random-init",
        )


def _describe(report: Report, game: Game, playouts: list[Playout]) -> None:
    payoffs = Payoffs()
    for playout in playouts:
        if playout.payoffs:
            payoffs.add(playout.payoffs)
    ended = [playout for playout in playouts if playout.ended]
    report.players, report.hidden_information = (
        contract.player_count(game),
        defines(game, "observe"),
    )
    report.games, report.unfinished = len(playouts), len(playouts) - len(ended)
    report.chance = any(playout.has_chance for playout in playouts)
    report.branching = statistics.fmean(
        [n for playout in playouts for n in playout.branching] or [0]
    )
    report.length = statistics.fmean([len(playout.line) for playout in ended] or [0])
    if payoffs.total is not None:
        report.constant_sum, report.payoff_range = payoffs.constant_sum, (payoffs.low, payoffs.high)
    if not report.unfinished:
        # A random line stands for as many nodes at each ply as the product of the choices before
        # it.
        sizes = [
            sum(itertools.accumulate(each.branching, int.__mul__, initial=1)) for each in playouts
        ]
        report.log10_tree_size = math.log10(sum(sizes)) - math.log10(len(sizes))


def _check_native(
    report: Report, game: Game, evaluation: Evaluation, playouts: list[Playout]
) -> Rules | None:
    began = time.perf_counter()
    try:
        rules = Rules(game, evaluation)
        rules.why_not_native(abi.SIGNATURES)
        report.compile_seconds = time.perf_counter() - began
        while rules.program is not None:
            program = rules.program
            rules.verify(program, [playout.line for playout in playouts], _VERIFIED_PLIES, every=1)
            if rules.program is program or rules.why_not_native(()):
                break
    except PlywiseError as error:
        if report.ok:
            report.problems.append(Problem(str(error), "raises", getattr(error, "moves", ())))
        return None
    if report.ok:
        report.problems += [
            Problem(str(e), "raises", getattr(e, "moves", ()))
            for e in rules.profile.errors.values()
        ]
    why = rules.why_not_native(abi.SIGNATURES)
    report.native = why is None
    if rules.disagreement is not None:
        report.problems.append(Problem(f"The {why}", "disagreement", rules.disagreement.line))
    elif why is not None:
        subject = f"{why.rule}() does not compile"
        if rules.program is None:
            is_plain = evaluation.exists and not rules_for(game, Evaluation()).why_not_native(())
            subject = "evaluate() does not compile" if is_plain else "The rules do not compile"
        text = f"{subject}, so searches run interpreted, which is much slower.\n{why}"
        report.problems.append(Problem(text, "interpreted", is_error=False))
    elif rules.program is not None and rules.program.left_out:
        text = (
            "No game reached a line that does not compile. If a "
            "search does, it goes on interpreted."
        )
        report.problems.append(
            Problem(f"{text}\n{rules.program.left_out[0]}", "left-out", is_error=False)
        )
    if rules.program is not None:
        report.state_bytes = rules.program.codec.size
    try:
        usual = Settings()
        report.method = method_by_samples(game, usual) or choose_method(game, rules.profile, usual)
    except Unsupported:
        report.method = None
    return rules
