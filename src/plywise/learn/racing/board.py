"""The board that a guide learns on, and the symmetries that multiply its samples."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, NamedTuple

from plywise.core.game import Game
from plywise.core.identity import usual_start
from plywise.core.notation import as_key
from plywise.engines.networks.encoding.boards import nestings
from plywise.engines.networks.encoding.encoding import encoding, inputs_of
from plywise.engines.networks.encoding.symmetries import Symmetry, find_symmetries

_TWINLESS_SHARE = 0.1
"""So many inputs off the board, such as those of a log of moves, may have no twin."""
_MOST_PLANES, _FEWEST_CELLS = 5, 25
_MOST_MOVES = 3000
"""Sampled games would never match more with their twins."""


class Board(NamedTuple):
    grid: Any
    is_nested: bool
    symmetries: list[Symmetry]

    @property
    def suits_values(self) -> bool:
        """With few cells or many kinds of piece, blocks seldom recur, and learn only noise."""
        return bool(len(self.grid) <= _MOST_PLANES and self.grid[0].size >= _FEWEST_CELLS)


def board_of(game: Game, source: str) -> Board | None:
    """Of the ways to read it, the one with most symmetries."""
    inputs, moves = inputs_of(game, source), encoding(game, source).moves
    if inputs.grid is None:
        return None
    numbers = {as_key(move): n for n, move in enumerate(moves) if len(moves) <= _MOST_MOVES}

    def read(grid: Any, is_nested: bool) -> Board:
        own = replace(inputs, grid=grid)
        found = find_symmetries(usual_start(game), own, numbers, _TWINLESS_SHARE)
        return Board(grid, is_nested, list(found))

    nested = [read(grid, True) for grid in nestings(inputs.names, inputs.grid)]
    return max(nested or [read(inputs.grid, False)], key=lambda each: len(each.symmetries))
