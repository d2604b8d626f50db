"""The position that an engine is asked about, as CPython sees it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from plywise.core import contract
from plywise.core.blame import blaming
from plywise.core.game import Game
from plywise.core.history import Walk
from plywise.core.notation import name_of
from plywise.core.payoffs import outcome


@dataclass(frozen=True)
class Root:
    game: Game
    moves: Sequence[Any]
    names: Sequence[str]
    mover: int

    @property
    def player(self) -> int:
        """Whose side values are given from."""
        return max(self.mover, 0)


def root_of(game: Game, sort_moves: bool) -> Root | None:
    """`None` once the game is over."""
    walk = Walk(game)
    with blaming(game, walk.played):
        moves = contract.sorted_moves(walk.moves()) if sort_moves else walk.moves()
        if not moves:
            return None
        names = [name_of(walk.game, move) for move in moves]
        return Root(game, moves, names, contract.mover(walk.game, contract.player_count(game)))


def final_values(game: Game) -> tuple[float, tuple[float, ...]]:
    """A finished game's payoff for the side to move, and for everyone."""
    values = outcome(game)
    assert values is not None
    try:
        player = max(contract.mover(Walk(game).game, len(values)), 0)
    except Exception:  # A finished game need not say whose turn it is.
        player = 0
    return values[player], values
