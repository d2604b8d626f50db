"""A game's points and winning lines, as numbers."""

from __future__ import annotations

import weakref
import zlib
from functools import cached_property
from typing import Any

from plywise.core import contract
from plywise.core.blame import blaming
from plywise.core.game import Game, defines
from plywise.core.history import bare_copy
from plywise.core.identity import usual_start
from plywise.core.inheritance import knows
from plywise.core.notation import as_key
from plywise.core.values import attributes, digest
from plywise.support.errors import RulesError
from plywise.support.limits import LONGEST_LINE, MOST_LINES

Stones = frozenset[int]
SMALL_BOARD = 64
_known: weakref.WeakKeyDictionary[type, dict[bytes, Lines | None]] = weakref.WeakKeyDictionary()


class Lines:
    def __init__(self, start: Game, named: list[list[Any]]) -> None:
        self._start = start
        self.moves = contract.sorted_moves({as_key(move) for line in named for move in line})
        """By point. Any other move changes nothing but the turn."""
        self.numbers = {move: number for number, move in enumerate(self.moves)}
        self.lines = sorted({tuple(sorted(self._points(line))) for line in named})
        self.checksum = zlib.crc32(repr(self.lines).encode())

    def _points(self, moves: Any) -> Stones:
        return frozenset(self.numbers[key] for key in map(as_key, moves) if key in self.numbers)

    def stones(self, game: Game, player: int) -> tuple[Stones, Stones]:
        """The player's, and the other's."""
        with blaming(game):
            own, other = (
                type(game).claimed(bare_copy(game), each) for each in (player, 1 - player)
            )
            return self._points(own), self._points(other)

    @cached_property
    def symmetries(self) -> list[list[int]]:
        """The first changes nothing."""
        found = [list(range(len(self.moves)))]
        with blaming(self._start):
            for each in type(self._start).point_symmetries(self._start):
                found.append([self.numbers[as_key(each[move])] for move in self.moves])
        for image in found:
            if sorted(tuple(sorted(image[n] for n in line)) for line in self.lines) != self.lines:
                raise RulesError("One of point_symmetries() does not keep the winning lines.")
        return found

    @cached_property
    def through(self) -> list[list[Stones]]:
        lines = list(map(frozenset, self.lines))
        found: list[list[Stones]] = [[] for _ in self.moves]
        for line in lines:
            for point in line:
                found[point].append(line)
        return found

    def winning_points(self, own: Stones, other: Stones) -> set[int]:
        gaps = (line - own for point in own for line in self.through[point])
        return {min(each) for each in gaps if len(each) == 1} - other


def lines_of(game: Game) -> Lines | None:
    """`None` unless threat-space search suits the game."""
    is_plain = not defines(game, "observe") and contract.player_count(game) == 2
    if not (knows(game, "winning_lines") and is_plain):
        return None
    start, known = usual_start(game), _known.setdefault(type(game), {})
    if (key := digest(attributes(start))) not in known:
        with blaming(start):
            named = [list(line) for line in type(start).winning_lines(bare_copy(start))]
        fits = 0 < len(named) <= MOST_LINES and all(2 < len(n) <= LONGEST_LINE for n in named)
        known[key] = Lines(start, named) if fits else None
    return known[key]
