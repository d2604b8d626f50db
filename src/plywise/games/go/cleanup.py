"""Taking dead stones off the board, for a controller that counts every stone as alive."""

from __future__ import annotations

import random
from contextlib import suppress

from plywise.core.history import Walk
from plywise.games.go.game import Go
from plywise.games.go.rules import PASS
from plywise.support.errors import IllegalMove
from plywise.support.limits import RANDOM_BITS

_LARGEST_EYE, _TRIES = 6, 20


def capturing_move(game: Go, dead: int) -> str:
    """A move towards capturing the opponent's dead stones, or a pass if there are none."""
    if not (prey := dead & game.other):
        return PASS

    def merit(name: str) -> tuple[bool, bool, int]:
        """Outer liberties go first. Inside an eye, the middle keeps it from becoming two."""
        stone = 1 << game.points[name]
        around = game.beside(stone)
        captures = bool(around & prey & game.in_atari)
        return captures, not game.sacrificed(stone), (around & ~game.other).bit_count()

    liberties = game.named(game.beside(prey) & game.legal_points())
    moves = [each for each in liberties if game.sacrificed(1 << game.points[each]) <= _LARGEST_EYE]
    rng, walk = random.Random(0), Walk(game)
    approaches = (game.playout_move(rng.getrandbits(RANDOM_BITS)) for _ in range(_TRIES))
    for move in (*sorted(moves, key=merit, reverse=True), *approaches):
        with suppress(IllegalMove):  # It may repeat a position.
            return str(walk.find(move))
    return PASS
