"""A match between our own players, which needs no referee, in the native game loop."""

from __future__ import annotations

import itertools
import threading
import time
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import Executor
from functools import partial

import numpy as np

from plywise.arena.matches.conditions import Conditions
from plywise.arena.matches.results import GameRecord, Unspelt
from plywise.arena.matches.schedule import Fixture
from plywise.arena.matches.standings import scores_of
from plywise.arena.native_games import NativeGames, Stalled, next_batch_size
from plywise.arena.players import RandomPlayer, SearchPlayer
from plywise.core.game import Game
from plywise.core.history import History
from plywise.core.identity import spelt_moves
from plywise.core.making import options_of
from plywise.core.player import Player
from plywise.engines.playing import records
from plywise.engines.playing.games import GameLoop, Played
from plywise.engines.run.executors import dispatcher_for
from plywise.engines.run.worker import Clock, Event
from plywise.support.quiet import interpreting_unsaid

_MOST_PLACES = 32
"""Each has an engine's memory for the whole match."""


def _needs_no_referee(player: Player) -> bool:
    if type(player) is not SearchPlayer:
        return type(player) is RandomPlayer
    is_counted = player._settings.nodes is not None or player._settings.seconds is None
    return is_counted and not player._has_own_code and player._settings.stop is None


def _spelt(start: Game, played: Played, number: int) -> list[object]:
    return spelt_moves(History(start, tuple(played.line(number))))


class NativeMatch:
    def __init__(self, conditions: Conditions, players: Sequence[Player], copies: int) -> None:
        self._names = [entrant.name for entrant in conditions.entrants]
        self._copies, self._patience = copies, conditions.timeout
        self._game = conditions.game  # So that its class is sent to an executor's workers.
        seated = [player for player in players for _ in range(copies)]
        self._games = NativeGames(seated, conditions.max_plies)
        self.unplayed: list[Fixture] = []
        """Those that were begun when a player seemed to hang, which is for a referee to judge."""

    @classmethod
    def of(cls, conditions: Conditions) -> NativeMatch | None:
        entrants, seats = len(conditions.entrants), conditions.seats
        copies = seats - 1 if entrants < seats else 1
        is_timed = conditions.seconds is not None or conditions.clock is not None
        if is_timed or conditions.unloadable or entrants * copies > _MOST_PLACES:
            return None
        if not all(entrant.is_ours for entrant in conditions.entrants):
            return None
        players = list(map(conditions.new_player, range(entrants)))
        if not all(map(_needs_no_referee, players)):
            return None
        match = cls(conditions, players, copies)
        with interpreting_unsaid():
            return None if match._games.prepare(conditions.game).needs_python else match

    def _records(self, fixtures: list[Fixture], loop: GameLoop) -> list[GameRecord]:
        """They have one start."""
        start, games = fixtures[0].start, np.zeros(len(fixtures), records.GAME)
        games["dice_seed"] = [each.seed for each in fixtures]
        games["seed"] = ~games["dice_seed"] + [
            records.SEEDS_A_GAME * each.number for each in fixtures
        ]
        tables = {each.seats: each for each in fixtures}
        names = {seats: tuple(self._names[n] for n in seats) for seats in tables}
        places = {
            seats: [entrant * self._copies + copy for entrant, copy in each.places]
            for seats, each in tables.items()
        }
        played = loop.play(start, games, [places[each.seats] for each in fixtures])
        position = (options_of(start) or {}).get("position")
        payoffs = list(map(tuple, played.payoffs.tolist()))
        scores = {each: scores_of(each) for each in set(payoffs)}
        columns = payoffs, played.seconds.round(4).tolist(), played.games["is_cut_off"].tolist()
        return [
            GameRecord(
                fixture.number,
                fixture.round,
                names[fixture.seats],
                fixture.seed,
                Unspelt(course, partial(_spelt, loop.start, played, number)),
                paid,
                scores[paid],
                tuple(seconds),
                "length" if is_cut_off else "rules",
                None,
                None if position is None else str(position),
            )
            for number, (fixture, course, paid, seconds, is_cut_off) in enumerate(
                zip(fixtures, played.courses().tolist(), *columns, strict=True)
            )
        ]

    def _play(
        self, fixtures: list[Fixture], stop: threading.Event
    ) -> tuple[list[GameRecord], float]:
        games, began = list[GameRecord](), time.perf_counter()
        for _, alike in itertools.groupby(fixtures, lambda each: id(each.start)):
            job = partial(self._records, own := list(alike))
            try:
                with interpreting_unsaid():
                    games += self._games.run(own[0].start, job, stop, self._patience)
            except Stalled:
                break
        return games, time.perf_counter() - began

    def play(
        self,
        fixtures: Iterator[Fixture],
        workers: int,
        executor: Executor | None,
        stop: Event | None,
    ) -> Generator[GameRecord]:
        size = 1

        def batches() -> Iterator[list[Fixture]]:
            while not self.unplayed and (batch := list(itertools.islice(fixtures, size))):
                yield batch

        threads = workers if executor is None or workers > 1 else None
        with dispatcher_for(executor, NativeMatch._play, self, threads) as dispatcher:
            for batch, (games, seconds) in dispatcher.each(batches(), Clock(stop=stop).check):
                size = next_batch_size(len(batch), seconds)
                self.unplayed += batch[len(games) :]
                yield from games
