"""Analysing for many clients, in a fixed number of threads and so of memory.

An analysis is a series of longer and longer searches. Each joins the back of the queue, so every
client gets an early answer, and none keeps a table while it waits.
"""

from __future__ import annotations

import math
import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from plywise.compiler.finding import rules_for
from plywise.core.game import Game
from plywise.core.notation import as_key
from plywise.core.results import MoveResult, SearchResult, SolveResult
from plywise.engines.networks.judging import Judgement
from plywise.engines.searching import search
from plywise.engines.solve.solving import solve
from plywise.support.errors import LimitExceeded, Unsupported

ANALYSTS = 2
"""Analyses at once. One more thread chooses moves, so that a game never waits for them."""
_FIRST_SECONDS, _GROWTH, _MOST_SOLVING_SECONDS = 0.1, 4, 2.0
_STEEPNESS, _DECISIVE_MARGINS, _LINE_SHOWN = 1.5, 6, 14


def slices(seconds: float) -> Iterator[float]:
    size = _FIRST_SECONDS
    while seconds > 0:
        yield (used := seconds if seconds < 2 * size else size)
        seconds, size = seconds - used, size * _GROWTH


class Scale:
    """From a game's values to shares of its prospects, from 0 to 1."""

    def __init__(self, game: Game) -> None:
        profile = rules_for(game, Judgement.of(game, None, None).evaluation).profile
        self.payoffs = payoffs = profile.payoffs
        self.even = payoffs.draw_utility(game)
        reach = min(payoffs.high - self.even, payoffs.largest_finite or profile.largest_estimate)
        reach = _DECISIVE_MARGINS * game.selective_margin if game.selective_margin else reach
        self._reach = reach if reach > 0 else 1
        self.is_opposed = profile.players == 2 and payoffs.constant_sum and not profile.has_chance

    def share(self, value: float, is_ending: bool) -> float:
        if self.is_opposed and is_ending and value != self.even:
            return float(value > self.even)
        return 0.5 + 0.5 * math.tanh(_STEEPNESS * (value - self.even) / self._reach)


class Analysis:
    def __init__(self, game: Game, memory: int, stop: threading.Event) -> None:
        self._game, self._limits = game, dict[str, Any](memory=memory, stop=stop)
        self._has_answered, self._may_solve = False, game.selective_margin is None

    def _result(self, seconds: float) -> SearchResult | SolveResult:
        """The first answer is a search's, which is ready sooner."""
        if self._has_answered and self._may_solve:
            self._may_solve = seconds < _MOST_SOLVING_SECONDS
            with suppress(LimitExceeded, Unsupported):
                return solve(
                    self._game,
                    seconds=min(seconds, _MOST_SOLVING_SECONDS),
                    all_moves=True,
                    **self._limits,
                )
        self._has_answered = True
        return search(self._game, seconds=seconds, all_moves=True, **self._limits)

    def step(self, seconds: float) -> dict[str, Any]:
        result, scale = self._result(seconds), Scale(self._game)
        even, payoffs, is_opposed = scale.even, scale.payoffs, scale.is_opposed
        is_solved = isinstance(result, SolveResult)

        def labels(value: float, plies: int | None, is_exact: bool) -> dict[str, str]:
            decimals = 0 if abs(value) >= 100 else 1 if abs(value) >= 10 else 2
            number = f"{round(value, decimals) + 0.0:{'' if even else '+'}.{decimals}f}"
            if is_opposed and plies and value != even:
                margin = "" if payoffs.simply_won_or_lost else f" by {abs(value - even):g}"
                verb = "wins" if value > even else "loses"
                return {
                    "text": f"{verb}{margin} in {plies}",
                    "short": f"{verb[0].upper()}{plies}" if not margin else f"{value - even:+g}",
                }
            is_draw = is_opposed and is_exact and value == even
            return {"text": "draw" if is_draw else number, "short": "draw" if is_draw else number}

        def row(key: Any, move: MoveResult) -> dict[str, Any]:
            own = {"name": move.name, "visits": move.visits, "is_best": key == as_key(result.move)}
            if move.value is None:
                return own
            plies = result.plies if own["is_best"] else move.plies
            return (
                own
                | {"value": move.value, "share": scale.share(move.value, plies is not None)}
                | labels(move.value, plies, is_solved)
            )

        rows = [row(key, move) for key, move in result.moves.items()]
        line = (
            result.line_names
            if isinstance(result, SearchResult)
            else [each["name"] for each in rows if each["is_best"]]
        )
        return {
            "values": result.values,
            "shares": [scale.share(value, result.plies is not None) for value in result.values],
            **labels(result.value, result.plies, is_solved or getattr(result, "proven", False)),
            "line": line[:_LINE_SHOWN],
            "moves": rows,
            "method": result.method,
            "depth": getattr(result, "depth", None),
            "nodes": result.nodes,
            "is_final": is_solved or not result.moves,
        }
