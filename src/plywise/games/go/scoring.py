"""Counting a game as people do: dead stones come off first. Playouts say which those are."""

from __future__ import annotations

import math
import random
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from plywise.core.history import bare_copy, past_of
from plywise.core.records import source_of
from plywise.games.go import rule_sets
from plywise.games.go.rules import PASS, Rules
from plywise.support.limits import RANDOM_BITS

_PLAYOUTS, _FEWEST_PLAYOUTS, _PLIES_A_POINT = 160, 8, 3
_DEAD_SHARE = 0.6
"""A chain in seki is lost in about half the playouts, when one side gives it up."""
_judged: dict[tuple[int, ...], int] = {}
_JUDGED_KEPT = 64
_overruled = ContextVar("overruled", default=0)


class Count(NamedTuple):
    lead: float
    """Black's."""
    dead: int

    @property
    def result(self) -> str:
        return f"{'B' if self.lead > 0 else 'W'}+{abs(self.lead):g}" if self.lead else "0"


def chains_in(game: Rules, stones: int) -> Iterator[int]:
    for colour in game.stones:
        while rest := stones & colour:
            yield (chain := game.chains(rest & -rest, colour))
            stones &= ~chain


def _areas(game: Rules, black: int, white: int) -> tuple[int, int]:
    empty = game.board & ~(black | white)
    reaches = game.chains(black, empty), game.chains(white, empty)
    return reaches[0] & ~reaches[1], reaches[1] & ~reaches[0]


def _played_out(game: Rules, rng: random.Random, by_the_other: bool) -> tuple[int, int]:
    own = bare_copy(game)
    if by_the_other:
        own.play(PASS)
    own.passes = own.last = own.ko = 0
    for _ in range(_PLIES_A_POINT * game.size**2):
        own.play(own.playout_move(rng.getrandbits(RANDOM_BITS)))
        if own.is_over():
            break
    return _areas(own, *own.stones)


def dead_stones(game: Rules, seconds: float = math.inf) -> int:
    """The same board always gets the same answer, unless time runs out."""
    if not all(game.stones):
        return 0
    if (key := (game.size, game.turn, *game.stones)) in _judged:
        return _judged[key]
    rng, deadline, lost = random.Random(0), time.monotonic() + seconds, list[int]()
    while len(lost) < _PLAYOUTS and (len(lost) < _FEWEST_PLAYOUTS or time.monotonic() < deadline):
        black, white = _played_out(game, rng, len(lost) % 2 == 1)
        lost.append(game.stones[0] & white | game.stones[1] & black)
    dead = sum(
        chain
        for chain in chains_in(game, sum(game.stones))
        if sum((chain & each).bit_count() for each in lost)
        > _DEAD_SHARE * len(lost) * chain.bit_count()
    )
    if len(_judged) >= _JUDGED_KEPT:
        _judged.clear()
    if len(lost) == _PLAYOUTS:
        _judged[key] = dead
    return dead


@contextmanager
def overruling(stones: int) -> Iterator[None]:
    """For a while, these are counted as dead if they were judged alive, and the other way round."""
    token = _overruled.set(stones)
    try:
        yield
    finally:
        _overruled.reset(token)


def in_seki(game: Rules, dead: int) -> int:
    """The chains beside a point that neither side can fill without putting itself in atari."""
    stones = [own & ~dead for own in game.stones]
    empty = game.board & ~sum(stones)
    neutral, unfillable = empty & ~sum(_areas(game, *stones)), 0
    while neutral:
        neutral ^= (point := neutral & -neutral)
        sides = [own for own in stones if game.beside(point) & own]
        if len(sides) == 2 and all(
            game.if_short_of_liberties(point, o, empty ^ point) for o in sides
        ):
            unfillable |= point
    return sum(game.chains(game.beside(unfillable) & own, own) for own in stones)


def count(game: Rules, placed: list[int] | None = None) -> Count:
    """By area; or by territory, given how many stones each side has put on the board in all."""
    dead = dead_stones(game) ^ _overruled.get()
    alive = [own & ~dead for own in game.stones]
    points = list(_areas(game, *alive))
    if placed is None:
        return Count(points[0].bit_count() - points[1].bit_count() - game.komi, dead)
    eyes_in_seki = game.chains(in_seki(game, dead), game.board & ~sum(alive))
    black, white = (
        (points[side] & ~alive[side] & ~eyes_in_seki).bit_count()
        + placed[1 - side]
        - alive[1 - side].bit_count()
        for side in (0, 1)
    )
    return Count(black - white - game.komi, dead)


def judged(game: Rules) -> Count:
    """By the rules that the game's record names, or else by area."""
    source = source_of(game, "sgf")
    if source is None:
        return count(game)
    rules, stones = rule_sets.named(source.tags.get("RU", "")), rule_sets.handicap_in(source.tags)
    if not rules.by_territory:
        owed = 0 if rules.free_stones is None or stones < 2 else stones - rules.free_stones
        return (by_area := count(game))._replace(lead=by_area.lead - owed)
    past, placed = past_of(game), list(source.placed)
    for ply, move in list(enumerate(past.moves, past.start.to_move()))[source.plies :]:
        placed[ply % 2] += move != PASS
    return count(game, placed)
