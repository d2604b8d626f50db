"""The rules of Scrabble for two. A word that is not in the list cannot be played."""

from __future__ import annotations

import random
from collections.abc import Hashable, Iterator
from typing import Any, Self

from plywise.core.game import CHANCE, Game
from plywise.core.hiding import copy_to_resample
from plywise.games.scrabble import plays
from plywise.games.scrabble.lexicon import Lexicon
from plywise.games.scrabble.plays import Move
from plywise.games.scrabble.tiles import AS_BLANK, BLANK, COUNTS, EMPTY, POINTS, RACK, SQUARE_COUNT

EXCHANGE, DRAW = 0, -1
"""In place of a move's step. Exchanging no tiles is a pass."""
PASS = (0, EXCHANGE, plays.packed([]))
DRAWS = tuple((0, DRAW, plays.packed([tile])) for tile in range(len(COUNTS)))
MOST_SCORELESS = 6


def tiles_in(counts: list[int]) -> list[int]:
    return [tile for tile, count in enumerate(counts) for _ in range(count)]


def points_in(counts: list[int]) -> int:
    return sum(POINTS[tile] * count for tile, count in enumerate(counts))


class Rules(Game):
    utility_sum = draw_utility = 0

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self.board = [EMPTY] * SQUARE_COUNT
        self.bag = list(COUNTS)
        """As with each rack: how many there are of each tile."""
        self.racks = [[0] * len(COUNTS), [0] * len(COUNTS)]
        self.set_aside = [0] * len(COUNTS)
        """Exchanged tiles go back once the new ones are drawn."""
        self.scores = [0, 0]
        self.turn = self.scoreless = 0

    def drawer(self) -> int:
        """Who must draw a tile now, or -1."""
        for seat in (self.turn, 1 - self.turn):
            if sum(self.racks[seat]) < RACK and any(self.bag):
                return seat
        return -1

    def to_move(self) -> int:
        return self.turn if self.drawer() < 0 else CHANCE

    def is_over(self) -> bool:
        if self.scoreless >= MOST_SCORELESS:
            return self.drawer() < 0
        return not any(self.bag) and not (any(self.racks[0]) and any(self.racks[1]))

    def chances(self) -> list[tuple[Move, float]]:
        total = sum(self.bag)
        return [(DRAWS[tile], count / total) for tile, count in enumerate(self.bag) if count]

    def _exchanges(self) -> list[Move]:
        choices = [plays.packed([])]
        for tile in range(len(COUNTS) if sum(self.bag) >= RACK else 0):
            fewer = choices[:]
            for count in range(1, self.racks[self.turn][tile] + 1):
                choices += [plays.packed(plays.unpacked(own) + [tile] * count) for own in fewer]
        return [(0, EXCHANGE, tiles) for tiles in choices]

    def legal_moves(self) -> Iterator[Move]:
        if self.drawer() >= 0:
            yield from [move for move, _ in self.chances()]
        else:
            yield from self._exchanges()
            yield from plays.all_plays(
                self.lexicon, tuple(self.board), tuple(self.racks[self.turn])
            )

    def _draw(self, tile: int) -> None:
        self.racks[self.drawer()][tile] += 1
        self.bag[tile] -= 1
        if sum(self.racks[1 - self.turn]) == RACK:
            for each, count in enumerate(self.set_aside):
                self.bag[each] += count
                self.set_aside[each] = 0

    def play(self, move: Move) -> None:
        faces, rack, step = plays.unpacked(move[2]), self.racks[self.turn], move[1]
        if step == DRAW:
            self._draw(faces[0])
            return
        points = 0 if step == EXCHANGE else plays.score_of(self.board, move)
        if step == EXCHANGE:
            for tile in faces:
                self.set_aside[tile] += 1
        else:
            for square, face in plays.laid_out(self.board, move):
                self.board[square] = face
        for face in faces:
            rack[BLANK if face >= AS_BLANK else face] -= 1
        self.scores[self.turn] += points
        self.scoreless = 0 if points else self.scoreless + 1
        self.turn = 1 - self.turn

    def final_score(self, player: int) -> int:
        """Tiles left over count against their holder, and for a player who has gone out."""
        bonus = 0 if any(self.racks[player]) else points_in(self.racks[1 - player])
        return self.scores[player] - points_in(self.racks[player]) + bonus

    def utility(self, player: int) -> int:
        return self.final_score(player) - self.final_score(1 - player)

    def observe(self, player: int) -> tuple[Hashable, ...]:
        aside = tuple(tiles_in(self.set_aside)) if player != self.turn else ()
        sizes = sum(self.racks[1 - player]), sum(self.bag)
        own = tuple(tiles_in(self.racks[player]))
        return own, aside, sizes, tuple(self.scores), self.turn, tuple(self.board)

    def resample(self, player: int, rng: random.Random) -> Self:
        world = copy_to_resample(self, player, rng)
        heaps: list[Any] = [world.racks[1 - player], world.bag]
        heaps += [world.set_aside] * (player == world.turn)
        unseen = sorted(tile for heap in heaps for tile in tiles_in(heap))
        rng.shuffle(unseen)
        for heap in heaps:
            drawn = [unseen.pop() for _ in range(sum(heap))]
            heap[:] = map(drawn.count, range(len(COUNTS)))
        return world
