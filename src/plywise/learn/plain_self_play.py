"""Games for learning, of any kind of game, through the ordinary search and solver."""

from __future__ import annotations

import math
import random
import threading
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from plywise.arena.players import RandomPlayer
from plywise.compiler.profile import Profile
from plywise.core.blame import blaming
from plywise.core.game import CHANCE, Game
from plywise.core.history import bare_copy
from plywise.core.payoffs import outcome
from plywise.engines.run.worker import Stopped
from plywise.engines.search.settings import Settings
from plywise.engines.searching import run_search
from plywise.engines.solve import settings as solving
from plywise.engines.solve.solver import Solver
from plywise.learn.episodes import MOST_PLIES, Episode
from plywise.support.errors import LimitExceeded

_SOLVING_SECONDS, _MEMORY = 0.02, 32 << 20


class PlainSelfPlayer:
    def __init__(
        self,
        game: Game,
        profile: Profile,
        settings: Settings,
        opening_plies: int,
        is_won_or_lost: bool,
        solves: bool,
    ) -> None:
        self._game = game
        self._profile = profile
        self._opening_plies = opening_plies
        self._is_won_or_lost = is_won_or_lost
        self._stop = threading.Event()
        self._settings = replace(settings, memory=_MEMORY, stop=self._stop)
        self._solver = (
            Solver(
                solving.Settings.checked(seconds=_SOLVING_SECONDS, memory=_MEMORY, shortest=False)
            )
            if solves
            else None
        )

    def stop(self) -> None:
        self._stop.set()

    def _scaled(self, payoffs: Sequence[float]) -> Sequence[float]:
        if not self._is_won_or_lost:
            return payoffs
        return [
            (lead := 2 * each - sum(payoffs)) and math.copysign(math.inf, lead)
            for each in np.clip(payoffs, -1e300, 1e300)
        ]

    def _inputs(self, game: Game, player: int) -> Any:
        with blaming(game):
            return np.array(self._profile.features_of(bare_copy(game), player), np.float32)

    def _solved(self, solver: Solver, positions: list[Game], players: list[int]) -> Episode:
        """Going back from the end, for as long as positions are quick to solve."""
        values, rows = [], []
        for game, player in zip(reversed(positions), reversed(players), strict=True):
            try:
                values.append(self._scaled(solver.solve(game).values))
            except LimitExceeded:
                break
            rows.append(self._inputs(game, player))
        return Episode(players[::-1][: len(rows)], values, np.ones(len(rows), bool), kept=rows)

    def play(self, seed: int, sides: Sequence[Any], learning: bool) -> Episode:
        rng, dice, game = random.Random(seed), RandomPlayer(seed), self._game
        positions, players, values, is_kept = [], [], [], []
        opening = rng.randint(self._opening_plies // 2, self._opening_plies)
        is_solving = learning and self._solver is not None
        for ply in range(MOST_PLIES):
            if outcome(game) is not None:
                break
            if self._stop.is_set():
                raise Stopped
            if (player := bare_copy(game).to_move()) == CHANCE or ply < opening:
                game = game.after(dice.choose(game))
                continue
            found = run_search(
                game, replace(self._settings, weights=list(sides[player]), threads=1), {}
            )
            positions.append(game)
            players.append(player)
            is_estimate = self._is_won_or_lost and not found.plies
            values.append(
                [found.value * (1 if seat == player else -1) for seat in (0, 1)]
                if is_estimate
                else self._scaled(found.values)
            )
            is_kept.append(learning and not found.plies)
            game = game.after(
                dice.choose(game) if is_solving and rng.random() < 0.2 else found.move
            )
        if is_solving and self._solver is not None:
            return self._solved(self._solver, positions, players)
        payoffs = (
            outcome(game) or [self._profile.payoffs.draw_utility(game)] * self._profile.players
        )
        rows = [
            self._inputs(game, player)
            for game, player, kept in zip(positions, players, is_kept, strict=True)
            if kept
        ]
        return Episode(players, values, np.array(is_kept, bool), self._scaled(payoffs), rows)
