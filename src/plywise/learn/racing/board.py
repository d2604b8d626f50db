"""The board that a guide learns on, and the symmetries that multiply its samples."""

from __future__ import annotations

import random
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from plywise.core.game import Game
from plywise.core.identity import usual_start
from plywise.core.notation import as_key
from plywise.engines.networks.convolutional.layout import Layout
from plywise.engines.networks.convolutional.network import board_layout
from plywise.engines.networks.encoding.anchors import anchors_of
from plywise.engines.networks.encoding.boards import nestings
from plywise.engines.networks.encoding.encoding import encoding, inputs_of
from plywise.engines.networks.encoding.sampling import random_game
from plywise.engines.networks.encoding.symmetries import Symmetry, find_symmetries
from plywise.engines.networks.pattern_kernel import ANCHORS
from plywise.learn.racing.shards import turnings
from plywise.support.errors import RulesError, Unsupported

MOST_NUMBERED = 30_000
"""A policy tells no more moves apart."""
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


class Boards:
    """For a convolutional network: the layout and the symmetries of each variant of a game."""

    def __init__(self, games: Sequence[Game], source: str) -> None:
        game, name = games[0], type(games[0]).__name__
        numbers, board = encoding(game, source), board_of(game, source)
        if board is None or len(numbers.moves) > MOST_NUMBERED:
            why = f"no board was found in its inputs ({source})"
            raise Unsupported(
                f"A convolutional network cannot learn {name}: "
                f"{why if board is None else 'it has too many different moves'}."
            )
        self.moves, symmetries = numbers.moves, [board.symmetries]
        if source == "board":
            met = (moves for _, moves, _ in random_game(usual_start(game), random.Random(0)))
            if all(numbers.number(move) == len(self.moves) for moves in met for move in moves):
                raise RulesError(
                    f"{name}.board_moves() gives moves such as {self.moves[0]!r}, and none of "
                    "them was ever legal. Give them as legal_moves() does."
                )
            self.layouts = [board_layout(inputs_of(each, source)) for each in games]
            for variant, layout in zip(games[1:], self.layouts[1:], strict=True):
                if (len(layout.grid), layout.embedded) != (
                    len(board.grid),
                    self.layouts[0].embedded,
                ):
                    raise Unsupported("Every variant must have the same board_input_counts.")
                symmetries.append(list(encoding(variant, source).symmetries))
        else:
            anchors = anchors_of(game, numbers, board.grid, ANCHORS)
            used = max(int((anchors >= 0).any(axis=0).sum()), 1)
            self.layouts = [
                Layout(len(numbers.feature_names), board.grid, anchors[:, :used].copy())
            ]
        self.turnings = [
            turnings(len(layout.input_rows), len(layout.anchors) - 1, own)
            for layout, own in zip(self.layouts, symmetries, strict=True)
        ]
