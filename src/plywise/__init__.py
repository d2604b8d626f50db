"""Write a game's rules as an ordinary class, and search it at native speed."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

from plywise.core.errors import (
    FormatError,
    IllegalMove,
    InterpretedWarning,
    LimitExceeded,
    MatchWarning,
    PlayerError,
    PlywiseError,
    Resigned,
    RulesError,
    Unsupported,
)
from plywise.core.game import CHANCE, Game
from plywise.core.history import history, legal_moves
from plywise.core.payoffs import outcome
from plywise.core.player import Player
from plywise.core.results import MoveResult, SearchResult, SolveProgress, SolveResult
from plywise.core.view import Cards, Grid, Heaps, Piece, Points

if TYPE_CHECKING:
    from plywise.arena.matches.matching import match
    from plywise.arena.matches.results import MatchResult
    from plywise.arena.players import player
    from plywise.checks.checking import check
    from plywise.checks.report import Problem, Report
    from plywise.engines.access.compiled import CompiledRules, rules
    from plywise.engines.counting import perft
    from plywise.engines.encoding import Encoding, encoding
    from plywise.engines.search.searching import prepare, search
    from plywise.engines.solve.solution import Solution
    from plywise.engines.solve.solving import open_solution, solve, solve_all
    from plywise.games.loading import load
    from plywise.games.records import dumps, loads
    from plywise.render.trees.explanation import Explanation, explain

__version__ = "0.1.0"

# These need NumPy and Numba, or may load them, so they are imported when first used.
_HOMES = {
    "Problem": "checks.report",
    "Report": "checks.report",
    "check": "checks.checking",
    "Encoding": "engines.encoding",
    "encoding": "engines.encoding",
    "dumps": "games.records",
    "load": "games.loading",
    "loads": "games.records",
    "match": "arena.matches.matching",
    "MatchResult": "arena.matches.results",
    "explain": "render.trees.explanation",
    "Explanation": "render.trees.explanation",
    "perft": "engines.counting",
    "player": "arena.players",
    "prepare": "engines.search.searching",
    "rules": "engines.access.compiled",
    "CompiledRules": "engines.access.compiled",
    "search": "engines.search.searching",
    "Solution": "engines.solve.solution",
    "open_solution": "engines.solve.solving",
    "solve": "engines.solve.solving",
    "solve_all": "engines.solve.solving",
}

__all__ = [
    "CHANCE",
    "Cards",
    "CompiledRules",
    "Encoding",
    "Explanation",
    "FormatError",
    "Game",
    "Grid",
    "Heaps",
    "IllegalMove",
    "InterpretedWarning",
    "LimitExceeded",
    "MatchResult",
    "MatchWarning",
    "MoveResult",
    "Piece",
    "Player",
    "PlayerError",
    "PlywiseError",
    "Points",
    "Problem",
    "Report",
    "Resigned",
    "RulesError",
    "SearchResult",
    "Solution",
    "SolveProgress",
    "SolveResult",
    "Unsupported",
    "check",
    "dumps",
    "encoding",
    "explain",
    "history",
    "legal_moves",
    "load",
    "loads",
    "match",
    "open_solution",
    "outcome",
    "perft",
    "player",
    "prepare",
    "rules",
    "search",
    "solve",
    "solve_all",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'plywise' has no attribute {name!r}")
    value = globals()[name] = getattr(importlib.import_module(f"plywise.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
