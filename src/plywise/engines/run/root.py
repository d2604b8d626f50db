"""The position that an engine is asked about, as CPython sees it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from plywise.core import contract
from plywise.core.blame import blaming
from plywise.core.game import Game
from plywise.core.history import Walk
from plywise.core.notation import name_of
from plywise.core.payoffs import outcome

WIDE = 2000
"""With more moves than this, work on each in Python could take longer than the search."""


@dataclass(frozen=True)
class Root:
    game: Game
    moves: Sequence[Any]
    mover: int
    copy: Game
    """A private one, which outlasts changes to `game`."""

    @cached_property
    def names(self) -> list[str]:
        with blaming(self.copy):
            return [name_of(self.copy, move) for move in self.moves]

    @property
    def is_wide(self) -> bool:
        return len(self.moves) > WIDE

    @property
    def player(self) -> int:
        """Whose side values are given from."""
        return max(self.mover, 0)


def root_of(game: Game, sort_moves: bool) -> Root | None:
    """`None` once the game is over."""
    walk = Walk(game, only_looks=True)
    with blaming(game, walk.played):
        moves = contract.sorted_moves(walk.moves()) if sort_moves else walk.moves()
        if not moves:
            return None
        return Root(game, moves, contract.mover(walk.game, contract.player_count(game)), walk.game)


def final_values(game: Game) -> tuple[float, tuple[float, ...]]:
    """A finished game's payoff for the side to move, and for everyone."""
    values = outcome(game)
    assert values is not None
    try:
        player = max(contract.mover(Walk(game).game, len(values)), 0)
    except Exception:  # A finished game need not say whose turn it is.
        player = 0
    return values[player], values
