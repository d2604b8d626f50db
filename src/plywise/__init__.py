"""Write a game's rules as an ordinary class, and search it at native speed."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

from plywise.core.advice import Advice, Course, Effort
from plywise.core.errors import (
    FormatError,
    IllegalMove,
    InterpretedWarning,
    LimitExceeded,
    MatchWarning,
    PlayerError,
    PlywiseError,
    RecordWarning,
    Resigned,
    RulesError,
    TrainingWarning,
    Unsupported,
)
from plywise.core.game import CHANCE, Game
from plywise.core.history import history, legal_moves
from plywise.core.payoffs import outcome
from plywise.core.player import Player
from plywise.core.results import MoveResult, SearchResult, SolveProgress, SolveResult
from plywise.core.view import Branch, Branches, Cards, Grid, Heaps, Panels, Piece, Points, View

if TYPE_CHECKING:
    from plywise.arena.adapters import as_easyai, as_openspiel, from_easyai, from_openspiel
    from plywise.arena.matches.results import MatchResult
    from plywise.arena.specs import player
    from plywise.checks.checking import check
    from plywise.checks.report import Problem, Report
    from plywise.engines.access.compiled import CompiledRules, rules
    from plywise.engines.counting import perft
    from plywise.engines.encoding.encoding import Encoding, encoding
    from plywise.engines.endgames.building import build_endgames
    from plywise.engines.search.searching import prepare, search
    from plywise.engines.solve.book_building import build_book
    from plywise.engines.solve.solution import Solution
    from plywise.engines.solve.solving import open_solution, solve, solve_all
    from plywise.engines.theory.building import chance, decision, matrix, tree
    from plywise.engines.theory.commitment import commitments
    from plywise.engines.theory.normal_form import NormalForm
    from plywise.engines.theory.results import Equilibrium
    from plywise.engines.theory.solving import (
        equilibria,
        equilibrium,
        normal_form,
        open_equilibrium,
        strategy,
    )
    from plywise.engines.theory.strategy import Strategy
    from plywise.games.loading import load
    from plywise.games.openings import match
    from plywise.games.record import Record
    from plywise.games.saving import dumps, loads, read_records
    from plywise.learn.results import TrainedPlayer
    from plywise.learn.self_play import SelfPlay, self_play
    from plywise.learn.training import train
    from plywise.render.trees.explaining import explain
    from plywise.render.trees.explanation import Explanation

__version__ = "0.1.0"

# These need NumPy and Numba, or may load them, so they are imported when first used.
_HOMES = {
    "build_book": "engines.solve.book_building",
    "SelfPlay": "learn.self_play",
    "self_play": "learn.self_play",
    "Record": "games.record",
    "read_records": "games.saving",
    "build_endgames": "engines.endgames.building",
    "TrainedPlayer": "learn.results",
    "train": "learn.training",
    "from_easyai": "arena.adapters",
    "as_easyai": "arena.adapters",
    "from_openspiel": "arena.adapters",
    "as_openspiel": "arena.adapters",
    "NormalForm": "engines.theory.normal_form",
    "Strategy": "engines.theory.strategy",
    "Equilibrium": "engines.theory.results",
    "commitments": "engines.theory.commitment",
    "tree": "engines.theory.building",
    "decision": "engines.theory.building",
    "chance": "engines.theory.building",
    "matrix": "engines.theory.building",
    "equilibrium": "engines.theory.solving",
    "equilibria": "engines.theory.solving",
    "normal_form": "engines.theory.solving",
    "strategy": "engines.theory.solving",
    "open_equilibrium": "engines.theory.solving",
    "Problem": "checks.report",
    "Report": "checks.report",
    "check": "checks.checking",
    "Encoding": "engines.encoding.encoding",
    "encoding": "engines.encoding.encoding",
    "dumps": "games.saving",
    "load": "games.loading",
    "loads": "games.saving",
    "match": "games.openings",
    "MatchResult": "arena.matches.results",
    "explain": "render.trees.explaining",
    "Explanation": "render.trees.explanation",
    "perft": "engines.counting",
    "player": "arena.specs",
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
    "Advice",
    "Branch",
    "Branches",
    "Cards",
    "CompiledRules",
    "Course",
    "Effort",
    "Encoding",
    "Equilibrium",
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
    "NormalForm",
    "Panels",
    "Piece",
    "Player",
    "PlayerError",
    "PlywiseError",
    "Points",
    "Problem",
    "Record",
    "RecordWarning",
    "Report",
    "Resigned",
    "RulesError",
    "SearchResult",
    "SelfPlay",
    "Solution",
    "SolveProgress",
    "SolveResult",
    "Strategy",
    "TrainedPlayer",
    "TrainingWarning",
    "Unsupported",
    "View",
    "as_easyai",
    "as_openspiel",
    "build_book",
    "build_endgames",
    "chance",
    "check",
    "commitments",
    "decision",
    "dumps",
    "encoding",
    "equilibria",
    "equilibrium",
    "explain",
    "from_easyai",
    "from_openspiel",
    "history",
    "legal_moves",
    "load",
    "loads",
    "match",
    "matrix",
    "normal_form",
    "open_equilibrium",
    "open_solution",
    "outcome",
    "perft",
    "player",
    "prepare",
    "read_records",
    "rules",
    "search",
    "self_play",
    "solve",
    "solve_all",
    "strategy",
    "train",
    "tree",
]


def __getattr__(name: str) -> Any:
    if name == "poker":
        return importlib.import_module("plywise.poker")
    if name not in _HOMES:
        raise AttributeError(f"module 'plywise' has no attribute {name!r}")
    value = globals()[name] = getattr(importlib.import_module(f"plywise.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return [*__all__, "__version__", "poker"]
