"""Testing what a game tells the solver, against endgames that are solved without it."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from typing import Any

from plywise.checks.playouts import Playout
from plywise.checks.report import Problem
from plywise.core import contract, knowledge
from plywise.core.blame import blaming, where
from plywise.core.game import Game
from plywise.core.history import advance, bare_copy
from plywise.core.hooks import ask
from plywise.core.inheritance import knows
from plywise.core.notation import as_key
from plywise.core.results import MoveResult, SolveResult, even_share
from plywise.core.values import digest
from plywise.engines.solve.settings import Settings
from plywise.engines.solve.solver import Solver
from plywise.engines.threats.lines import lines_of
from plywise.support.errors import LimitExceeded, RulesError, Unsupported
from plywise.support.quiet import interpreting_unsaid

_SECONDS, _SECONDS_A_POSITION, _MEMORY = 1.0, 0.03, 32 << 20
_GAMES_OF_LINES = 60


def wrong_lines(game: Game) -> Iterator[Problem]:
    try:
        if lines := lines_of(game):
            lines.is_borne_out(_GAMES_OF_LINES)
            _ = lines.symmetries
    except RulesError as error:
        yield Problem(str(error), "winning_lines", list(error.moves))


def wrong_hooks(game: Game, playouts: Sequence[Playout]) -> Iterator[Problem]:
    """Goes back from the end of each random game, for as long as positions are quick to solve."""
    hooks = {hook for hook in knowledge.COMPILED_HOOKS if knows(game, hook)}
    if not hooks or game.repetition != "allowed":
        return
    settings = Settings.checked(
        seconds=_SECONDS_A_POSITION, hooks=False, all_moves=True, memory=_MEMORY
    )
    solver, seen, spent = Solver(settings), dict[Any, Any](), 0.0
    for playout in playouts:
        for length in reversed(range(len(playout.line) * playout.ended)):
            line, began = playout.line[:length], time.monotonic()
            position = advance(game, line)
            try:
                with interpreting_unsaid():
                    truth = solver.solve(position)
                with blaming(game, line):
                    wrong = next(_complaints(bare_copy(position), truth, hooks, seen, line), None)
            except LimitExceeded:
                break
            except Unsupported:
                return
            except RulesError as error:
                yield Problem(str(error), "raises", line)
                return
            finally:
                spent += min(time.monotonic() - began, 2 * _SECONDS_A_POSITION)  # Not compiling.
            if wrong is not None:
                hook, complaint = wrong
                yield Problem(f"{hook}() {complaint}\nThis happens {where(game, line)}", hook, line)
                return
        if spent > _SECONDS:
            return


def _rank(payoff: float, plies: int | None, even: float) -> tuple[float, float]:
    return payoff, (plies or 0) * ((payoff < even) - (payoff > even))


def _in_words(result: SolveResult | MoveResult) -> str:
    return f"{result.value:g}" + (f" in {result.plies} plies" if result.plies else "")


def _complaints(
    game: Game, truth: SolveResult, hooks: set[str], seen: dict[Any, Any], line: list[Any]
) -> Iterator[tuple[str, str]]:
    if not truth.is_won_or_lost:
        return
    worth = _in_words(truth)
    if "value_bounds" in hooks:
        even = even_share(truth.values)
        bounds = knowledge.value_bounds(game)
        for (payoff, plies), sign in zip(bounds, (1, -1), strict=True):
            length = truth.plies if plies == knowledge.ANY_PLIES else plies
            given, true = _rank(payoff, length, even), _rank(truth.value, truth.plies, even)
            if given > true if sign > 0 else given < true:
                yield (
                    "value_bounds",
                    f"gives {type(game).value_bounds(game)!r}, but the position is worth {worth}.",
                )
    for hook in sorted(hooks.intersection(("sufficient_moves", "forcing_moves"))):
        moves = ask(game, hook)
        if illegal := [move for move in moves if as_key(move) not in truth.moves]:
            yield hook, f"gives {illegal[0]!r}, which is not a legal move."
        elif hook == "sufficient_moves" and worth not in [
            _in_words(truth.moves[as_key(m)]) for m in moves
        ]:
            yield (
                hook,
                f"leaves out every best move, such as {truth.move!r}, which is worth {worth}.",
            )
    if "canonical_key" in hooks:
        key = contract.mover(game, 2), digest(type(game).canonical_key(game))
        other, other_line = seen.setdefault(key, (worth, line))
        if other != worth:
            yield (
                "canonical_key",
                f"is the same here (worth {worth}) as after {other_line!r} (worth {other}).",
            )
