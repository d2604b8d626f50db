"""What is wrong with the evaluations that a match's players searched with."""

from __future__ import annotations

from collections.abc import Iterator

from plywise.arena.matches.conditions import Conditions
from plywise.arena.matches.results import MatchResult
from plywise.arena.players import SearchPlayer
from plywise.checks.evaluations import Examination, random_games
from plywise.core.game import Game, defines
from plywise.runtime.evaluation import Evaluator
from plywise.support.sources import is_users

_GAMES, _SECONDS = 60, 0.5
_UNSEEN_IN_PLAY = ("query-changes", "evaluation-side")


def _own(game: Game) -> Evaluator | None:
    code = getattr(type(game).evaluate, "__code__", None)
    is_theirs = defines(game, "evaluate") and code is not None and is_users(code.co_filename)
    return type(game).evaluate if is_theirs else None


def faults(conditions: Conditions, result: MatchResult) -> Iterator[str]:
    """A player that has forfeited is reported already, and might hang or exit if asked again."""
    game, failed = conditions.game, {each.player for each in result.forfeits}
    users: dict[Evaluator, list[str]] = {}
    for number, entrant in enumerate(conditions.entrants):
        if entrant.name in failed or number in conditions.unloadable:
            continue
        if isinstance(player := conditions.new_player(number), SearchPlayer):
            settings = player._settings
            is_estimated = settings.method not in ("uct", "puct") and settings.weights is None
            if (function := settings.evaluate or _own(game)) and is_estimated:
                users.setdefault(function, []).append(entrant.name)
    playouts = random_games(game, _GAMES, 0, _SECONDS) if users else []
    for function, names in users.items():
        for problem in Examination(game, function, playouts, _SECONDS).problems:
            if problem.kind in _UNSEEN_IN_PLAY and problem.is_error:
                yield f"The evaluation of {' and '.join(names)} is faulty. {problem}"
