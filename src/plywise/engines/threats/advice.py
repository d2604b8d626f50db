"""Threat-space search for a position of a game: a win from the book or by search, and a defence."""

from __future__ import annotations

import functools
import os
from collections.abc import Iterable
from functools import partial
from typing import Any

from plywise.core.blame import blaming
from plywise.core.game import Game
from plywise.core.history import bare_copy, past_of
from plywise.core.inheritance import knows
from plywise.core.notation import as_key
from plywise.engines.run.worker import Clock
from plywise.engines.threats import proofs
from plywise.engines.threats.best_first import BestFirst
from plywise.engines.threats.lines import Lines, Stones
from plywise.engines.threats.space import Space
from plywise.support.storage import FilePath

METHOD = "threats"
_AT_A_GLANCE, _SHARE_OF_A_DEFENCE = 3000, 4


@functools.lru_cache(2)
def _book(path: FilePath, lines: Lines, changed: int) -> proofs.Proof:
    return proofs.read(path, lines, lazily=True)


def book_for(game: Game, lines: Lines, given: Any = True) -> proofs.Proof | None:
    if given is True and knows(game, "opening_book"):
        with blaming(game):
            given = type(game).opening_book(bare_copy(game))
    if not proofs.is_proof(given):
        return None
    return _book(given, lines, os.stat(os.path.expanduser(given)).st_mtime_ns)


class Threats:
    """It keeps what it finds, for later positions."""

    def __init__(self, lines: Lines, memory: int, book: proofs.Proof | None) -> None:
        self.lines, self.space, self.book = lines, Space(lines, memory // 2), book
        self._memory = memory // 2

    def winning_move(self, game: Game, nodes: int, clock: Clock) -> Any:
        """`None` if none is found, which proves nothing."""
        lines, space = self.lines, self.space
        own, other = lines.stones(game, game.to_move())
        if points := lines.winning_points(own, other):
            return lines.moves[min(points)]
        node = space.find(own, other, min(nodes, _AT_A_GLANCE), clock)
        if node is None and self.book and game.to_move() == 0:
            plies = {
                lines.numbers.get(as_key(move)): n for n, move in enumerate(past_of(game).moves)
            }
            replies = sorted(other, key=lambda point: plies.get(point, -1))
            if (point := self.book.point_for(lines, own, replies)) is not None:
                return lines.moves[point]
        if node is None and nodes > _AT_A_GLANCE:
            node = self._best_first(own, other, nodes - _AT_A_GLANCE, clock)
        return lines.moves[space.node(node).point] if node else None

    def _best_first(self, own: Stones, other: Stones, nodes: int, clock: Clock) -> int | None:
        space, end = self.space, self.space.nodes + nodes
        tree = BestFirst(self.lines, space, own, other, self._memory)
        space.run(partial(tree.grow, lambda: space.nodes >= end or clock.expired), clock)
        return tree.node

    def safest(self, game: Game, liked: Iterable[Any], nodes: int, clock: Clock) -> Any:
        """The first of these moves after which no win is found for the opponent, or else the one
        that was hardest to beat. `None` if the opponent threatens nothing.
        """
        lines, space = self.lines, self.space
        own, other = lines.stones(game, game.to_move())
        end, each = space.nodes + nodes, nodes // _SHARE_OF_A_DEFENCE
        if (threat := space.find(other, own, each, clock)) is None:
            return None
        relevant, efforts = space.relevant(threat), {}
        for move in liked:
            if (point := lines.numbers.get(as_key(move))) in relevant:
                began = space.nodes
                if space.find(other, own | {point}, min(each, end - began), clock) is None:
                    return move
                efforts[move] = space.budget, space.nodes - began
        return max(efforts, key=efforts.__getitem__, default=None)
