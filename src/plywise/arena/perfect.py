"""The player that solves each position."""

from __future__ import annotations

from typing import Any

from plywise.core.game import Game
from plywise.core.notation import as_key
from plywise.core.player import Player, described
from plywise.core.results import SearchResult
from plywise.engines.solve.settings import Settings
from plywise.engines.solve.solver import Solver
from plywise.support.errors import FormatError


class PerfectPlayer(Player):
    """It never guesses: what it cannot solve within its limits raises `LimitExceeded`."""

    def __init__(self, seed: int | None = None, **options: Any) -> None:
        """It takes a seed as every player does, and has no use for it."""
        if "checkpoint" in options:
            raise FormatError("A checkpoint is of one position, so a player cannot keep one.")
        self._solver, self._options = Solver(Settings.checked(**options)), options

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_solver": Solver(self._solver.settings)}

    def prepare(self, game: Game) -> bool:
        return self._solver.prepare(game)

    def search(self, game: Game) -> SearchResult:
        solved = self._solver.solve(game)
        best = solved.moves.get(as_key(solved.move))
        return SearchResult(
            solved.move,
            solved.value,
            solved.values,
            solved.method,
            line=[solved.move] if best else [],
            line_names=[best.name] if best else [],
            moves=solved.moves,
            nodes=solved.nodes,
            seconds=solved.seconds,
            proven=True,
            plies=solved.plies if solved.is_won_or_lost else None,
            native=solved.native,
        )

    def new_game(self) -> None:
        self._solver.forget_searches()

    def close(self) -> None:
        self._solver.forget()

    def __repr__(self) -> str:
        return described("perfect", self._options)

    def _own_seconds(self) -> float:
        return self._solver.settings.seconds or 0
