"""`match`, whose openings may be a file of PGN or PDN. The arena itself knows no format."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable
from typing import Any, ParamSpec

from plywise.arena.matches import matching
from plywise.arena.matches.results import MatchResult
from plywise.core.game import Game
from plywise.core.history import history
from plywise.core.making import make, options_of
from plywise.formats.notations import format_of_file
from plywise.formats.saving import read_records
from plywise.support.errors import FormatError

P = ParamSpec("P")


def _under_rules_of(game: Game, opening: Game) -> Game:
    """A record is read with the usual options, and the match may have others."""
    if not isinstance(game, type(opening)):
        raise FormatError(f"The openings are of {type(opening).__name__}, not of this game.")
    own = {name: value for name, value in (options_of(game) or {}).items() if name != "position"}
    if position := (options_of(opening) or {}).get("position"):
        own["position"] = position
    return make(type(game), own).after(*history(opening))


def _openings(given: Any, game: Game) -> Any:
    is_path = isinstance(given, str | os.PathLike)
    if not is_path or format_of_file(os.fspath(given)) not in ("pgn", "pdn"):
        return given
    records = list(read_records(given))
    if faults := [each.error for each in records if each.error]:
        raise FormatError(f"{given}: {faults[0]}")
    return [_under_rules_of(game, each.game) for each in records]


def _reading_records(play: Callable[P, MatchResult]) -> Callable[P, MatchResult]:
    @functools.wraps(play)
    def match(*given: Any, **options: Any) -> MatchResult:
        if "openings" in options:
            game = given[0] if given else options["game"]
            options["openings"] = _openings(options["openings"], game)
        return play(*given, **options)

    return match


match = _reading_records(matching.match)
