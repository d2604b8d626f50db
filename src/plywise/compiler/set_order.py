"""Telling from profiled positions that the legal moves are listed in the order of a set.

Such moves are sorted, since that order differs between runs, and between CPython and native code.
"""

from __future__ import annotations

from typing import Any

from plywise.core import contract
from plywise.core.game import Game
from plywise.core.values import attributes, is_plain_object

_FEWEST_MOVES, _MOST_MOVES = 3, 500


class SetOrder:
    def __init__(self) -> None:
        self._unsorted = self._like_a_set = 0
        self._counted: set[tuple[Any, ...]] = set()

    def see(self, game: Game, moves: list[Any]) -> None:
        if not _FEWEST_MOVES <= len(moves) <= _MOST_MOVES or moves == contract.sorted_moves(moves):
            return
        try:
            wanted = set(moves)
        except TypeError:
            return
        sets = [
            wanted,
            *(each for each in attributes(game).values() if isinstance(each, set | frozenset)),
        ]
        if any(map(is_plain_object, moves)):  # To sort these costs native speed, so be sure.
            if (known := tuple(moves)) in self._counted:
                return
            self._counted.add(known)
        self._unsorted += 1
        self._like_a_set += any(
            len(each) <= 8 * _MOST_MOVES and [move for move in each if move in wanted] == moves
            for each in sets
        )

    @property
    def is_likely(self) -> bool:
        return self._like_a_set > max(self._unsorted / 3, 2)
