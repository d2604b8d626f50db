"""Two searches against each other at equal time, in the native game loop where they can be."""

from __future__ import annotations

import itertools
import operator
import random
import statistics
import threading
import time
from dataclasses import dataclass, replace

import numpy as np

from plywise.arena.matches.standings import scores_of
from plywise.arena.native_games import NativeGames
from plywise.arena.players import SearchPlayer
from plywise.core import contract
from plywise.core.blame import blaming
from plywise.core.game import Game
from plywise.core.history import Walk
from plywise.engines.playing import records
from plywise.engines.playing.actor import MOST_PLIES
from plywise.engines.playing.games import GameLoop
from plywise.engines.search.settings import Settings
from plywise.support.quiet import interpreting_unsaid

_OPENINGS, _LEAST_PLIES, _OPENING_SHARE, _MEMORY = 2000, 2, 0.25, 32 << 20
_LONGEST_LOOK = 48
_LEAST_IN_PYTHON = 0.005
"""With less for a move, a player that is asked in Python would spend much of it getting ready."""


class _AskedInPython(SearchPlayer):
    """If one side must be, both are, or the times would not be equal."""


def varied_opening(game: Game) -> int:
    """Enough random plies that rounds seldom repeat. Repeats would make a score look sure."""
    rng, walk, choices = random.Random(0), Walk(game), list[int]()
    with blaming(game, walk.played):
        while len(choices) < _LONGEST_LOOK and (moves := walk.moves()):
            choices.append(len(moves))
            walk.play(rng.choice(moves))
    too_few = sum(each < _OPENINGS for each in itertools.accumulate(choices, operator.mul))
    return max(min(too_few + 1, int(_OPENING_SHARE * len(choices))), _LEAST_PLIES)


@dataclass(frozen=True)
class Duel:
    """In a round, `own` takes each seat in turn among copies of `other`, on one opening."""

    own: Settings
    other: Settings
    seed: int
    seconds: float
    rounds: float
    """Whichever ends first, but at least one round."""
    move_seconds: float | None = None
    """Without it, each side keeps to its own nodes or depth."""
    opening: int | None = None

    def __call__(self, game: Game, stop: threading.Event) -> list[float]:
        pairing = Pairing(game, self.own, self.other, self.move_seconds, self.opening)
        return pairing.play(self.seed, self.seconds, self.rounds, stop)


class Pairing:
    def __init__(
        self,
        game: Game,
        own: Settings,
        other: Settings,
        move_seconds: float | None,
        opening: int | None = None,
    ) -> None:
        """This compiles."""
        self._game, self._seats = game, contract.player_count(game)
        self._opening = varied_opening(game) if opening is None else opening
        ways = [(SearchPlayer, move_seconds)]
        ways += [(_AskedInPython, max(move_seconds, _LEAST_IN_PYTHON))] if move_seconds else []
        for kind, seconds in ways:
            timed = (replace(each, seconds=seconds, memory=_MEMORY) for each in (own, other))
            first, second = map(kind, timed)
            self._games = NativeGames(
                [first, *[second] * max(self._seats - 1, 1)], MOST_PLIES, True
            )
            with interpreting_unsaid():
                self.is_native = not self._games.prepare(game).needs_python
            if self.is_native:
                break

    def _round(self, loop: GameLoop, seed: int) -> float:
        """A lone player is compared with the other on the same dice."""
        count = max(self._seats, 2)
        games = np.zeros(count, records.GAME)
        games["dice_seed"], games["opening"] = ~seed, self._opening
        games["seed"] = seed * records.SEEDS_A_GAME % (1 << 62)
        seatings = (np.arange(self._seats) - np.arange(count)[:, None]) % count
        payoffs = loop.play(self._game, games, seatings).payoffs.tolist()
        if self._seats == 1:
            return scores_of([payoff for (payoff,) in payoffs])[0]
        return statistics.fmean(scores_of(each)[seat] for seat, each in enumerate(payoffs))

    def play(self, seed: int, seconds: float, rounds: float, stop: threading.Event) -> list[float]:
        """The first player's score in each round."""

        def job(loop: GameLoop) -> list[float]:
            scores, deadline = list[float](), time.monotonic() + seconds
            with interpreting_unsaid():
                while not scores or (len(scores) < rounds and time.monotonic() < deadline):
                    scores.append(self._round(loop, seed + len(scores)))
            return scores

        return self._games.run(self._game, job, stop)
