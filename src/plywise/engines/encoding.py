"""A game as numbers, for a network: its features, and a number for each move."""

from __future__ import annotations

import random
import weakref
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.core import contract, features
from plywise.core.blame import blaming
from plywise.core.errors import Unsupported
from plywise.core.game import CHANCE, Game, defines
from plywise.core.history import bare_copy, legal_moves
from plywise.core.identity import usual_start
from plywise.core.notation import as_key
from plywise.core.values import attributes, digest

_QUIET_GAMES, _MOST_PLIES, _MOST_MOVES, _PLIES_A_GAME = 30, 50_000, 1_000_000, 1000
_known: weakref.WeakKeyDictionary[type, dict[bytes, Encoding]] = weakref.WeakKeyDictionary()


class Encoding:
    """`encoding` makes it."""

    def __init__(self, start: Game) -> None:
        self.moves: tuple[Any, ...] = tuple(contract.sorted_moves(_moves_met(start)))
        """The moves in the order of their numbers. Any other move has the next number."""
        self._numbers = {as_key(move): number for number, move in enumerate(self.moves)}
        with blaming(start):
            self.feature_names = features.names_of(type(start).features(bare_copy(start), 0))

    def number(self, move: Any) -> int:
        return self._numbers.get(as_key(move), len(self.moves))

    def features(self, game: Game) -> NDArray[np.float32]:
        """As the side to move sees the position."""
        own = bare_copy(game)
        with blaming(game):
            player = max(contract.mover(own, contract.player_count(game)), 0)
            return np.array(
                features.listed(type(own).features(own, player), self.feature_names), np.float32
            )

    def legal(self, game: Game) -> NDArray[np.bool_]:
        mask = np.zeros(len(self.moves) + 1, np.bool_)
        mask[[self.number(move) for move in legal_moves(game)]] = True
        return mask


def _moves_met(start: Game) -> list[Any]:
    """In seeded random games, until many in a row bring no new one."""
    rng, met, plies, listed, quiet = random.Random(0), dict[Any, Any](), 0, 0, 0
    while quiet < _QUIET_GAMES and plies < _MOST_PLIES and listed < _MOST_MOVES:
        game, before, line = bare_copy(start), len(met), list[Any]()
        with blaming(start, line):
            while len(line) < _PLIES_A_GAME and (moves := contract.moves_of(game)):
                moves = contract.sorted_moves(moves)
                if game.to_move() != CHANCE:
                    met.update((as_key(move), move) for move in moves)
                line.append(moves[int(rng.random() * len(moves))])
                game.play(line[-1])
                listed += len(moves)
        plies, quiet = plies + len(line), (quiet + 1) * (len(met) == before)
    return list(met.values())


def encoding(game: Game) -> Encoding:
    """The same for every position that `after` leads to from one first position."""
    contract.require_game(game)
    if not defines(game, "features"):
        raise Unsupported(f"A network needs features(), which {type(game).__name__} does not have.")
    start = usual_start(game)
    known, key = _known.setdefault(type(game), {}), digest(attributes(start))
    if key not in known:
        known[key] = Encoding(start)
    return known[key]
