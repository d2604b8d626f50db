"""Which of the root's moves to play. Bots and kernels run this too, so it is plain arithmetic.

The moves are the rows of one flat table.
"""

from __future__ import annotations

import math
from typing import Any

VISITS, WORTH, PRIOR, PLIES, BEST, BEST_PLIES, COLUMNS = range(7)
"""`WORTH` is to the mover: proven, or else the mean, or else that of a draw. `PLIES` are to the
end, if it is proven. `BEST` is the best payoff met below the move, with the length of its line.
"""
UNPROVEN, ENDLESS = -1, math.inf


def proof_rank(worth: float, plies: float, even: float, players: int) -> tuple[float, float]:
    """Win soon, and lose late."""
    return worth, plies if players > 1 and worth < even else -plies


def best_of_puzzle(table: Any, count: int) -> int:
    """Nothing can spoil a puzzle's best line, so it counts and the mean does not."""
    chosen, highest = 0, (-ENDLESS, -ENDLESS)
    for row in range(0, count * COLUMNS, COLUMNS):
        own = table[row + BEST], -table[row + BEST_PLIES]
        own = (table[row + WORTH], -ENDLESS) if table[row + WORTH] > own[0] else own
        if own > highest and (table[row + VISITS] or table[row + PLIES] != UNPROVEN):
            chosen, highest = row, own
    return chosen // COLUMNS


def pick(table: Any, count: int, even: float, scale: float, players: int, is_settled: bool) -> int:
    """The most visited of the open moves, unless a proven one is about as good."""
    proven, likely, surest, likeliest = -1, -1, (0.0, 0.0), (0.0, 0.0, 0.0)
    for row in range(0, count * COLUMNS, COLUMNS):
        rank = proof_rank(table[row + WORTH], table[row + PLIES], even, players)
        standing = table[row + VISITS], table[row + WORTH], table[row + PRIOR]
        if table[row + PLIES] != UNPROVEN:
            proven, surest = (row, rank) if proven < 0 or rank > surest else (proven, surest)
        elif likely < 0 or standing > likeliest:
            likely, likeliest = row, standing
    if proven >= 0 and (is_settled or likely < 0):
        return proven // COLUMNS
    sure, hoped = surest[0], likeliest[1]
    if proven < 0 or sure < even >= hoped >= sure:
        return likely // COLUMNS
    margin = 0.5 / scale / math.sqrt(likeliest[0] + 1) * (sure >= even)
    return (proven if sure >= hoped - margin else likely) // COLUMNS
