"""Seeded random games, from which inputs and move numbers are derived.

Stored networks depend on exactly these games, so nothing here may depend on time or on the machine.
"""

from __future__ import annotations

import random
from collections.abc import Iterator
from typing import Any

from plywise.core import contract
from plywise.core.blame import blaming
from plywise.core.drawing import is_drawing
from plywise.core.game import CHANCE, Game
from plywise.core.history import bare_copy
from plywise.core.notation import as_key
from plywise.core.values import clone

_PLIES_A_GAME = 1000
_QUIET_GAMES, _MOST_PLIES, _MOST_LISTED = 30, 50_000, 1_000_000
_GAMES_KEPT, _POSITIONS_KEPT = 200, 3000


def random_game(start: Game, rng: random.Random) -> Iterator[tuple[Game, list[Any], Any]]:
    """Each position before the end, with its moves and the one chosen. It then changes."""
    game, line = bare_copy(start), list[Any]()
    with blaming(start, line):
        while len(line) < _PLIES_A_GAME and (moves := contract.moves_of(game)):
            moves = contract.sorted_moves(moves)
            move = moves[int(rng.random() * len(moves))]
            yield game, moves, move
            line.append(move)
            game.play(move)


def moves_met(start: Game) -> list[Any]:
    """Until many games in a row bring no new one."""
    rng, met, plies, listed, quiet = random.Random(0), dict[Any, Any](), 0, 0, 0
    while quiet < _QUIET_GAMES and plies < _MOST_PLIES and listed < _MOST_LISTED:
        before = len(met)
        for game, moves, _ in random_game(start, rng):
            if game.to_move() != CHANCE:
                met.update((as_key(move), move) for move in moves)
            plies, listed = plies + 1, listed + len(moves)
        quiet = (quiet + 1) * (len(met) == before)
    return contract.sorted_moves(met.values())


def positions_met(start: Game) -> list[Game]:
    rng, met = random.Random(0), list[Game]()
    for _ in range(_GAMES_KEPT):
        if len(met) < _POSITIONS_KEPT:
            met.extend(
                clone(game) for game, _, _ in random_game(start, rng) if not is_drawing(game)
            )
    return met


def first_whole(start: Game) -> Game:
    """The first position in which no move is half played."""
    met = (game for game, _, _ in random_game(start, random.Random(0)))
    return next((game for game in met if not is_drawing(game)), bare_copy(start))
