"""Whether a move was a mistake. Searches are seeded and counted, so the answer never varies."""

from __future__ import annotations

from typing import Any

from plywise.core.game import Game, defines
from plywise.core.history import past_of
from plywise.core.notation import as_key
from plywise.engines.search.settings import WITHOUT_DEPTH
from plywise.engines.searching import search
from plywise.engines.solve.solving import solve
from plywise.support.errors import LimitExceeded
from plywise.web.analysis import Scale

_MISTAKE, _BLUNDER = 0.15, 0.3
_NODES, _SIMULATIONS, _SEEDS, _MOST_SECONDS = 100_000, 1500, 4, 15


def _mark(loss: float) -> str:
    return "blunder" if loss > _BLUNDER else "mistake" if loss > _MISTAKE else ""


def _exactly(before: Game, game: Game, limits: dict[str, Any]) -> dict[str, Any]:
    """Only a move that changes the result is marked."""
    scale, mover = Scale(before), before.to_move()
    try:
        then, now = (solve(each, shortest=False, **limits).values for each in (before, game))
    except LimitExceeded:
        return {"share": None, "mark": ""}
    loss = scale.share(then[mover], True) - scale.share(now[mover], True)
    return {"share": scale.share(now[0], True), "mark": _mark(loss)}


def reviewed(before: Game, game: Game, **limits: Any) -> dict[str, Any]:
    """The last move's `mark`, and the first player's `share` of the prospects after it.

    Like is compared with like: the positions after that move and after the best, at one depth.
    Where playouts judge them, the best must lead in every one of several searches.
    """
    limits |= {"seconds": _MOST_SECONDS}
    if defines(before, "opening_book") and before.opening_book() is not None:
        return _exactly(before, game, limits)
    scale, mover = Scale(before), before.to_move()
    by_playouts = search(before, nodes=1, **limits).method in WITHOUT_DEPTH
    found = search(before, nodes=_SIMULATIONS if by_playouts else _NODES, seed=0, **limits)
    limits |= {"nodes": _SIMULATIONS} if by_playouts else {"depth": max(found.depth - 1, 0)}

    def shares(position: Game, seed: int) -> list[float]:
        result = search(position, method=found.method, seed=seed, **limits)
        return [scale.share(value, result.plies is not None) for value in result.values]

    after, loss = shares(game, 0), 0.0
    if mover >= 0 and as_key(found.move) != as_key(past_of(game).moves[-1]):
        best, played, rival = 1.0, after[mover], before.after(found.move)
        for seed in range(_SEEDS if by_playouts else 1):
            best = min(best, shares(rival, seed)[mover])
            played = max(played, shares(game, seed)[mover]) if seed else played
            if (loss := best - played) <= _MISTAKE:
                break
    return {"share": after[0], "mark": _mark(loss)}
