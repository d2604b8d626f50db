"""Which of the root's moves to play. Exported bots carry this module, so it imports nothing."""

from __future__ import annotations

import math
from typing import NamedTuple


class Standing(NamedTuple):
    visits: int
    worth: float | None
    """To the mover: proven, or else the mean. `None` if nothing is known."""
    prior: float
    plies: float | None
    """To the end, if the move is proven."""
    best: tuple[float, float]
    """Of a puzzle: the best payoff met below the move, and minus the length of its line."""


def proof_rank(worth: float, plies: float, even: float, players: int) -> tuple[float, float]:
    """Win soon, and lose late."""
    return worth, plies if players > 1 and worth < even else -plies


def best_of_puzzle(moves: dict[int, Standing]) -> int:
    """Nothing can spoil a puzzle's best line, so it counts and the mean does not."""
    tried = {
        n: max(move.best, (move.worth, -math.inf))
        for n, move in moves.items()
        if move.worth is not None
    }
    return max(sorted(tried), key=tried.__getitem__, default=min(moves))


def pick(
    moves: dict[int, Standing], even: float, scale: float, players: int, is_settled: bool
) -> int:
    """The most visited of the open moves, unless a proven one is about as good."""
    worth = {n: even if move.worth is None else move.worth for n, move in moves.items()}
    ranks = {
        n: proof_rank(worth[n], move.plies, even, players)
        for n, move in moves.items()
        if move.plies is not None
    }
    others = [n for n in moves if n not in ranks]
    proven = max(sorted(ranks), key=ranks.__getitem__, default=None)
    if proven is not None and (is_settled or not others):
        return proven
    likely = max(others, key=lambda n: (moves[n].visits, moves[n].worth or 0, moves[n].prior))
    if proven is None or worth[proven] < even >= worth[likely] >= worth[proven]:
        return likely
    margin = 0.5 / scale / math.sqrt(moves[likely].visits + 1) * (worth[proven] >= even)
    return proven if worth[proven] >= worth[likely] - margin else likely
