"""Write a game's rules as an ordinary class, and search it at native speed."""

from __future__ import annotations

from typing import TYPE_CHECKING

from plywise.core import services as _services
from plywise.core.advice import Advice, Course, Effort
from plywise.core.draws import Deck, pick, roll
from plywise.core.game import CHANCE, Game, Simultaneous
from plywise.core.history import history, legal_moves
from plywise.core.payoffs import outcome
from plywise.core.player import Player
from plywise.core.results import MoveResult, SearchResult, SolveProgress, SolveResult
from plywise.core.view import Branch, Branches, Cards, Grid, Heaps, Panels, Piece, Points, View
from plywise.support import lazy as _lazy
from plywise.support.errors import (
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

if TYPE_CHECKING:
    from plywise.arena.adapters import as_easyai, as_openspiel, from_easyai, from_openspiel
    from plywise.arena.grading.grading import grade
    from plywise.arena.grading.results import Grades
    from plywise.arena.matches.results import MatchResult
    from plywise.arena.specs import player
    from plywise.arena.studies.results import Study
    from plywise.arena.studies.studying import study
    from plywise.bots.exporting import export
    from plywise.checks.checking import check
    from plywise.checks.proving import prove
    from plywise.checks.report import Problem, Report
    from plywise.core.records import Record
    from plywise.engines.access.compiled import CompiledRules, rules
    from plywise.engines.counting import perft
    from plywise.engines.endgames.building import build_endgames
    from plywise.engines.equilibria.building import chance, decision, matrix, tree
    from plywise.engines.equilibria.commitment import commitments
    from plywise.engines.equilibria.normal_form import NormalForm
    from plywise.engines.equilibria.results import Equilibrium
    from plywise.engines.equilibria.solving import (
        equilibria,
        equilibrium,
        normal_form,
        open_equilibrium,
        strategy,
    )
    from plywise.engines.equilibria.strategy import Strategy
    from plywise.engines.explain.exercises import exercise
    from plywise.engines.networks.encoding.encoding import Encoding, encoding
    from plywise.engines.searching import prepare, search
    from plywise.engines.solve.book_building import build_book
    from plywise.engines.solve.graphs.solution import Solution
    from plywise.engines.solve.solving import open_solution, solve, solve_all
    from plywise.formats.loading import load
    from plywise.formats.openings import match
    from plywise.formats.saving import dumps, loads, read_records
    from plywise.learn.results import TrainedPlayer
    from plywise.learn.self_play import SelfPlay, self_play
    from plywise.learn.training import train
    from plywise.render.trees.explaining import explain
    from plywise.render.trees.explanation import Explanation

__version__ = "0.1.0"

# These need NumPy and Numba, or may load them, so they are imported when first used.
_HOMES = {
    "poker": "poker",
    "export": "bots.exporting",
    "build_book": "engines.solve.book_building",
    "SelfPlay": "learn.self_play",
    "self_play": "learn.self_play",
    "Record": "core.records",
    "read_records": "formats.saving",
    "build_endgames": "engines.endgames.building",
    "TrainedPlayer": "learn.results",
    "train": "learn.training",
    "from_easyai": "arena.adapters",
    "as_easyai": "arena.adapters",
    "from_openspiel": "arena.adapters",
    "as_openspiel": "arena.adapters",
    "NormalForm": "engines.equilibria.normal_form",
    "Strategy": "engines.equilibria.strategy",
    "Equilibrium": "engines.equilibria.results",
    "commitments": "engines.equilibria.commitment",
    "tree": "engines.equilibria.building",
    "decision": "engines.equilibria.building",
    "chance": "engines.equilibria.building",
    "matrix": "engines.equilibria.building",
    "equilibrium": "engines.equilibria.solving",
    "equilibria": "engines.equilibria.solving",
    "normal_form": "engines.equilibria.solving",
    "strategy": "engines.equilibria.solving",
    "open_equilibrium": "engines.equilibria.solving",
    "Problem": "checks.report",
    "Report": "checks.report",
    "check": "checks.checking",
    "prove": "checks.proving",
    "Encoding": "engines.networks.encoding.encoding",
    "encoding": "engines.networks.encoding.encoding",
    "dumps": "formats.saving",
    "load": "formats.loading",
    "loads": "formats.saving",
    "match": "formats.openings",
    "MatchResult": "arena.matches.results",
    "grade": "arena.grading.grading",
    "Grades": "arena.grading.results",
    "study": "arena.studies.studying",
    "Study": "arena.studies.results",
    "exercise": "engines.explain.exercises",
    "explain": "render.trees.explaining",
    "Explanation": "render.trees.explanation",
    "perft": "engines.counting",
    "player": "arena.specs",
    "prepare": "engines.searching",
    "rules": "engines.access.compiled",
    "CompiledRules": "engines.access.compiled",
    "search": "engines.searching",
    "Solution": "engines.solve.graphs.solution",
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
    "Deck",
    "Effort",
    "Encoding",
    "Equilibrium",
    "Explanation",
    "FormatError",
    "Game",
    "Grades",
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
    "Simultaneous",
    "Solution",
    "SolveProgress",
    "SolveResult",
    "Strategy",
    "Study",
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
    "exercise",
    "explain",
    "export",
    "from_easyai",
    "from_openspiel",
    "grade",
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
    "pick",
    "player",
    "prepare",
    "prove",
    "read_records",
    "roll",
    "rules",
    "search",
    "self_play",
    "solve",
    "solve_all",
    "strategy",
    "study",
    "train",
    "tree",
]


__getattr__ = _lazy.exports(__name__, _HOMES)

for _service, (_module, _name) in {
    "advance": ("core.history", "advance"),
    "class_for": ("core.finding_draws", "class_for"),
    "weighted_sum": ("core.weights", "weighted_sum"),
    "remembered": ("compiler.store", "remembered"),
    "sample": ("engines.hidden.sampler", "sample"),
    "html": ("render.notebook", "html"),
    "chart_svg": ("render.charts", "as_svg"),
    "chart_text": ("render.charts", "as_text"),
    "equilibrium_svg": ("render.equilibria", "picture"),
    "equilibrium_text": ("render.equilibria", "result"),
    "normal_form_text": ("render.equilibria", "normal_form"),
    "strategy_text": ("render.equilibria", "strategy"),
    "quick_race": ("arena.quick_race", "winner"),
    "study_text": ("render.studies.text", "summary"),
    "save_study": ("render.studies.files", "save"),
    "grades_text": ("render.grades.text", "summary"),
    "claim_grades": ("render.grades.files", "claim"),
    "save_grades": ("render.grades.files", "save"),
    "plot_curve": ("render.plots", "curve"),
    "plot_learning_curve": ("render.plots", "learning_curve"),
}.items():
    setattr(_services, _service, _lazy.function(f"{__name__}.{_module}", _name))


def __dir__() -> list[str]:
    return [*__all__, "__version__", "poker"]
