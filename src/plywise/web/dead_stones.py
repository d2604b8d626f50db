"""At the end of a game of Go, people may overrule our judgement of which stones are dead."""

from __future__ import annotations

from contextlib import AbstractContextManager, nullcontext

from plywise.core.game import Game
from plywise.games.go import scoring
from plywise.games.go.game import Go
from plywise.games.go.rules import LETTERS


def _points(game: Go) -> dict[str, int]:
    """Each spot's bit."""
    sides = range(game.size)
    names = {f"{r},{c}": f"{LETTERS[c]}{game.size - r}" for r in sides for c in sides}
    return {spot: 1 << game.points[name] for spot, name in names.items()}


def overruled(game: Game, spots: list[str]) -> AbstractContextManager[None]:
    """Within this, the chain on each spot changes from dead to alive, or back."""
    if not (spots and isinstance(game, Go)):
        return nullcontext()
    points, chains = _points(game), 0
    for spot in spots:
        chains ^= sum(scoring.chains_in(game, points.get(spot, 0)))
    return scoring.overruling(chains)


def spots_of(game: Game) -> list[str] | None:
    """`None` unless stones are being counted."""
    if not (isinstance(game, Go) and game.is_over()):
        return None
    dead = scoring.judged(game).dead
    return [spot for spot, point in _points(game).items() if dead & point]
