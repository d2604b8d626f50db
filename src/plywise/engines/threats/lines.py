"""A game's points and winning lines, as numbers."""

from __future__ import annotations

import random
import weakref
import zlib
from collections.abc import Collection
from functools import cached_property
from typing import Any

from plywise.core import contract
from plywise.core.blame import blaming, where
from plywise.core.game import Game, defines
from plywise.core.history import advance, bare_copy, past_of
from plywise.core.identity import usual_start
from plywise.core.inheritance import knows
from plywise.core.notation import as_key
from plywise.core.payoffs import outcome
from plywise.core.values import attributes, digest
from plywise.support.errors import RulesError
from plywise.support.limits import LONGEST_LINE, MOST_LINES

Stones = frozenset[int]
Key = tuple[tuple[int, ...], tuple[int, ...]]
"""The attacker's points and the defender's, sorted."""
SMALL_BOARD, _TRIAL_GAMES = 64, 6
_OPENING = 4
"""The plies in which every move that is in no line is tried, since a swap comes early."""
_known: weakref.WeakKeyDictionary[type, dict[bytes, Lines | None]] = weakref.WeakKeyDictionary()


class Lines:
    def __init__(self, start: Game, named: list[list[Any]]) -> None:
        self._start = start
        self.moves = contract.sorted_moves({as_key(move) for line in named for move in line})
        """By point. Any other move changes nothing but the turn."""
        self.numbers = {move: number for number, move in enumerate(self.moves)}
        self.lines = sorted({tuple(sorted(self._points(line))) for line in named})
        self.checksum = zlib.crc32(repr(self.lines).encode())
        self._wins: dict[int, tuple[float, ...]] = {}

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

    def keeping(self, *sides: Collection[int]) -> list[list[int]]:
        """The symmetries that leave these stones as they are."""
        return [
            image
            for image in self.symmetries
            if all(image[point] in own for own in sides for point in own)
        ]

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

    def payoffs(self, winner: int) -> tuple[float, ...]:
        return self._wins.get(winner) or self._wins[1 - winner][::-1]

    def _broken_rule(self, game: Game, mover: int, held: list[Stones]) -> str | None:
        own, other = held[1 - mover], held[mover]
        if self.stones(game, 1 - mover) != (own, other):
            return "each move adds its point to claimed(), and takes none away"
        ending = outcome(game)
        if any(line <= own for point in own for line in self.through[point]):
            is_win = ending is not None and ending[1 - mover] > ending[mover]
            if not (ending and is_win and self._wins.setdefault(1 - mover, ending) == ending):
                return "a whole line wins at once, and always pays the same"
        elif ending is not None:
            if ending[0] != ending[1]:
                return "only a line that it lists wins"
            if any(other.isdisjoint(line) for line in self.lines):
                return "the game goes on while a line can be made"
        elif game.to_move() != mover:
            return "the players take turns"
        elif not self.are_free(game, own | other):
            return "every free point is a legal move"
        return None

    def are_free(self, game: Game, taken: Stones) -> bool:
        return len(self._points(contract.moves_of(bare_copy(game))) | taken) == len(self.moves)

    def _require_rules(self, game: Game, mover: int, held: list[Stones], played: list[Any]) -> None:
        if rule := self._broken_rule(game, mover, held):
            raise RulesError(
                f"winning_lines() is for games in which {rule}. That is not so "
                f"{where(self._start, played)}",
                played,
            )

    def _heading_for_a_line(self, own: Stones, other: Stones, rng: random.Random) -> list[int]:
        lines = [set(each) - own for each in self.lines if other.isdisjoint(each)]
        rng.shuffle(lines)
        return sorted(min(lines, key=len, default=()))

    def is_borne_out(self, games: int) -> bool:
        """By games in which one side heads for a line. False if none was won.

        In every third game both shun the lines, and so may come on one that was left out.
        """
        rng = random.Random(0)
        for number in range(games):
            game, mover, played = self._start, self._start.to_move(), list[Any]()
            held = list(self.stones(game, 0))
            self._require_rules(game, mover, held, played)
            while not outcome(game):
                idle = [m for m in contract.moves_of(bare_copy(game)) if not self._points([m])]
                for move in idle if len(played) < _OPENING else rng.sample(idle, len(idle))[:1]:
                    self._require_rules(advance(game, [move]), 1 - mover, held, [*played, move])
                own, other = held[mover], held[1 - mover]
                if not (free := sorted({*range(len(self.moves))} - own - other)):
                    break
                rng.shuffle(free)
                if number % 3 == mover:
                    liked = iter(self._heading_for_a_line(own, other, rng))
                else:
                    liked = (
                        n for n in free if all(len(each - own) > 1 for each in self.through[n])
                    )
                held[mover] |= {point := next(liked, free[0])}
                played.append(self.moves[point])
                game, mover = advance(game, played[-1:]), 1 - mover
                self._require_rules(game, mover, held, played)
        return bool(self._wins)


def _named(start: Game) -> list[list[Any]]:
    with blaming(start):
        return [list(line) for line in type(start).winning_lines(bare_copy(start))]


def _from_start(start: Game) -> Lines | None:
    known = _known.setdefault(type(start), {})
    if (key := digest(attributes(start))) not in known:
        named, usual = _named(start), usual_start(start)
        is_set_up = digest(attributes(usual)) != key
        if is_set_up and _named(usual) == named:  # They differ if it blocks points.
            return known.setdefault(key, _from_start(usual))
        fits = 0 < len(named) <= MOST_LINES and all(2 < len(n) <= LONGEST_LINE for n in named)
        lines = Lines(start, named) if fits else None
        known[key] = lines if lines and lines.is_borne_out(_TRIAL_GAMES) else None
    return known[key]


def lines_of(game: Game) -> Lines | None:
    """`None` unless threat-space search suits the game."""
    is_plain = (
        not defines(game, "observe")
        and game.repetition == "allowed"
        and contract.player_count(game) == 2
    )
    if not (knows(game, "winning_lines") and knows(game, "claimed") and is_plain):
        return None
    lines = _from_start(past_of(game).start)
    return (
        lines if lines and lines.are_free(game, frozenset.union(*lines.stones(game, 0))) else None
    )
