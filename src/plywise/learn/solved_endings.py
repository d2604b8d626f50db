"""Positions near the ends of games, with their exact values, to tune features on."""

from __future__ import annotations

import itertools
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from plywise.arena.native_games import NativeGames
from plywise.arena.players import SearchPlayer
from plywise.core import contract
from plywise.core.game import Game
from plywise.core.history import past_of
from plywise.core.payoffs import outcome
from plywise.engines.networks.encoding.encoding import encoding
from plywise.engines.playing import records
from plywise.engines.playing.actor import MOST_PLIES, Plan
from plywise.engines.playing.games import GameLoop
from plywise.engines.solve import settings as solving
from plywise.engines.solve.solver import Solver
from plywise.support.errors import LimitExceeded

_SOLVING_SECONDS, _MEMORY, _BLUNDERS = 0.02, 32 << 20, 0.2
Solved = tuple[int, Any, Any]
"""A position's mover, its features, and its value to each player."""


def _solved(start: Game, line: list[Any], solver: Solver) -> Iterator[Solved]:
    """Going back from the end, for as long as positions are quick to solve."""
    positions = list(itertools.accumulate(line, Game.after, initial=start))
    numbers = encoding(start, "features")
    with suppress(LimitExceeded):
        for game in reversed(positions):
            if outcome(game) is None and (mover := game.to_move()) >= 0:
                yield mover, numbers.features(game), solver.solve(game).values


@dataclass(frozen=True)
class SolvedEndings:
    plan: Plan
    seed: int
    numbers: range
    seconds: float

    def __call__(self, game: Game, stop: threading.Event) -> list[list[Solved]]:
        seats, deadline = contract.player_count(game), time.monotonic() + self.seconds
        limits = {"seconds": _SOLVING_SECONDS, "memory": _MEMORY, "shortest": False}
        solver, found = Solver(solving.Settings.checked(**limits)), list[list[Solved]]()

        def play(loop: GameLoop) -> None:
            for number in self.numbers:
                games = np.zeros(1, records.GAME)
                games["seed"] = (self.seed + number) * records.SEEDS_A_GAME
                games["dice_seed"], games["opening"] = ~games["seed"], self.plan.random_plies[1]
                line = loop.play(game, games, [range(seats)]).line(0)
                found.append(list(_solved(past_of(game).start, line, solver)))
                if time.monotonic() > deadline:
                    return

        players = [SearchPlayer(self.plan.settings, _BLUNDERS)] * seats
        NativeGames(players, MOST_PLIES).run(game, play, stop)
        return found
