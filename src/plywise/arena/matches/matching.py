"""`match`."""

from __future__ import annotations

import copy
import hashlib
import itertools
import time
import warnings
from collections.abc import Callable, Generator, Hashable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import closing, suppress
from dataclasses import replace
from typing import Any

from plywise.arena.matches import evaluations, schedule, standings, statistics
from plywise.arena.matches.conditions import Conditions, clock_of, entrants_of
from plywise.arena.matches.log import Log
from plywise.arena.matches.native import NativeMatch
from plywise.arena.matches.referee import Referee
from plywise.arena.matches.repeats import Repeats
from plywise.arena.matches.results import GameRecord, MatchResult, SequentialTest, course_of
from plywise.arena.matches.workers import Pool
from plywise.core import contract
from plywise.core.game import Game
from plywise.core.identity import fingerprint, identity_of
from plywise.core.payoffs import outcome
from plywise.engines.run.executors import Dispatcher
from plywise.engines.run.worker import Clock, Event, Stopped
from plywise.support.errors import FormatError, MatchWarning, Unsupported
from plywise.support.options import check_watchers, duration, whole_number
from plywise.support.storage import FilePath
from plywise.support.throttle import Throttle

_USUAL_GAMES, _MOST_TESTED_GAMES = 100, 100_000
_ERROR_RATE, _REPEATS_THAT_END_A_TEST = 0.05, 20
_REPORT_SECONDS, _REPORT_SHARE = 0.2, 0.05


def match(
    game: Game,
    players: Sequence[Any] | Mapping[str, Any],
    *,
    games: int | None = None,
    seed: int = 0,
    workers: int = 1,
    executor: Executor | None = None,
    openings: int | FilePath | Sequence[Any] | None = None,
    seconds: float | None = None,
    clock: str | float | tuple[float, float] | None = None,
    depth: int | None = None,
    nodes: int | None = None,
    sprt: Sequence[float] | None = None,
    log: FilePath | None = None,
    timeout: float | None = 60,
    max_plies: int = 10_000,
    stop: Event | None = None,
    on_progress: Callable[[MatchResult], object] | None = None,
) -> MatchResult:
    """Play `games` between the players, or if they outnumber the seats, between each group.

    Seats are swapped, on the same opening and dice. A player that fails forfeits that game.
    Ctrl-C gives the result so far, and with a `log`, the same call later goes on from there.
    Games are played in `workers` processes, or on an `executor`.
    """
    contract.require_game(game)
    check_watchers(stop, on_progress)
    if outcome(game) is not None:
        raise Unsupported("No match can start here: the game is over.")
    if seconds is not None and clock is not None:
        raise FormatError("Give seconds for each move or a clock for the game, not both.")
    conditions = Conditions(
        game,
        entrants_of(players, contract.player_count(game)),
        None if seconds is None else duration("seconds", seconds),
        clock_of(clock),
        {
            name: whole_number(name, n, 0)
            for name, n in (("depth", depth), ("nodes", nodes))
            if n is not None
        },
        None if timeout is None else duration("timeout", timeout) or None,
        whole_number("max_plies", max_plies, 1),
    ).with_entrants_checked()
    usual = _USUAL_GAMES if sprt is None else _MOST_TESTED_GAMES
    games = whole_number("games", usual if games is None else games, 1)
    seed = whole_number("seed", seed, -(1 << 64))
    workers, starts = whole_number("workers", workers, 1), schedule.Openings(game, openings)
    kept = None if log is None else Log(log, _description(conditions, seed, starts))
    running = _Match(conditions, games, _hypotheses(sprt, conditions), kept, on_progress)
    try:
        running.play(schedule.fixtures(conditions, games, seed, starts), workers, executor, stop)
    except (KeyboardInterrupt, Stopped):
        running.interrupted = True
    result = running.result()
    if not result.interrupted:
        with suppress(KeyboardInterrupt):
            result.warnings.extend(evaluations.faults(conditions, result))
    for text in result.warnings:
        warnings.warn(text, MatchWarning, stacklevel=3)
    return result


def _hypotheses(sprt: Any, conditions: Conditions) -> tuple[float, ...] | None:
    if sprt is None:
        return None
    if len(conditions.entrants) != 2:
        raise FormatError(
            f"A sequential test compares two players, not {len(conditions.entrants)}."
        )
    try:
        elo0, elo1, alpha, beta = (*map(float, sprt), *[_ERROR_RATE] * (2 * (len(sprt) == 2)))
        if elo0 < elo1 and 0 < alpha < 0.5 and 0 < beta < 0.5:
            return elo0, elo1, alpha, beta
    except (TypeError, ValueError):
        pass
    raise FormatError(
        "sprt takes a lower and a higher Elo gain, such as (0, 10), "
        f"and then if wanted two error rates. It cannot be {sprt!r}."
    )


def _description(conditions: Conditions, seed: int, openings: schedule.Openings) -> dict[str, Any]:
    """All that must be the same for a log to be continued."""
    listed = " ".join(fingerprint(start, games=1, plies=20) for start in openings.listed)
    return {
        "game": identity_of(conditions.game, in_order=False),
        "seats": conditions.seats,
        "players": [entrant.name for entrant in conditions.entrants],
        "player_digests": list(map(conditions.digest_of, range(len(conditions.entrants)))),
        "seed": seed,
        "openings": hashlib.sha256(listed.encode()).hexdigest()[:16] if listed else openings.plies,
        **{name: getattr(conditions, name) for name in ("seconds", "clock", "budget", "max_plies")},
    }


class _Match:
    def __init__(
        self,
        conditions: Conditions,
        games: int,
        hypotheses: tuple[float, ...] | None,
        log: Log | None,
        on_progress: Callable[[MatchResult], object] | None,
    ) -> None:
        self._conditions = conditions
        self._hypotheses = hypotheses
        self._log = log
        self._on_progress = on_progress
        self._names = [entrant.name for entrant in conditions.entrants]
        groups = schedule.groups_of(len(self._names), conditions.seats)
        self._planned, self._round_size = games * len(groups), len(groups[0])
        self._games: dict[int, GameRecord] = {}
        self._tested: list[statistics.Round] = []
        self._openings: dict[int, Hashable] = {}
        self._courses: dict[int, Hashable] = {}
        self._repeats, self._only_repeats = Repeats(), False
        self._test: SequentialTest | None = (
            hypotheses and statistics.sequential_test([], *hypotheses)
        ) or None
        self._reporting, self.interrupted = Throttle(0), False

    @property
    def _is_decided(self) -> bool:
        return self._only_repeats or (self._test is not None and self._test.verdict is not None)

    def result(self) -> MatchResult:
        """A test counts rounds in order, so its end does not depend on which worker was quicker."""
        end = len(self._tested) * self._round_size
        games = [
            game for number, game in self._games.items() if number < end or not self._is_decided
        ]
        repeats = Repeats()
        for game in games:
            repeats.add(game, self._openings[game.round], self._courses[game.number])
        return standings.summarise(
            games,
            self._names,
            repeats,
            planned=self._planned,
            sprt=self._test,
            interrupted=self.interrupted,
        )

    def _add(self, game: GameRecord) -> None:
        self._games[game.number], self._courses[game.number] = game, course_of(game)
        while self._hypotheses and not self._is_decided:
            first = len(self._tested) * self._round_size
            games = [
                self._games[n] for n in range(first, first + self._round_size) if n in self._games
            ]
            if len(games) < self._round_size:
                break
            self._tested.append(standings.score_in(games, self._names[0]))
            for each in games:
                self._repeats.add(each, self._openings[each.round], self._courses[each.number])
            new = [n for n in range(len(self._tested)) if self._repeats.original_of(n) == n]
            self._only_repeats = len(self._tested) - new[-1] > _REPEATS_THAT_END_A_TEST
            self._test = statistics.sequential_test(
                [self._tested[n] for n in new], *self._hypotheses
            )

    def _report(self) -> None:
        if self._on_progress is not None and self._reporting.is_due():
            began = time.monotonic()
            self._on_progress(self.result())
            self._reporting.seconds = max(
                (time.monotonic() - began) / _REPORT_SHARE, _REPORT_SECONDS
            )

    def _unplayed(self, fixtures: Iterator[schedule.Fixture]) -> Iterator[schedule.Fixture]:
        for fixture in fixtures:
            if self._is_decided:
                return
            self._openings[fixture.round] = fixture.opening
            if self._log is not None and fixture.number in self._log.games:
                self._add(self._log.games[fixture.number])
            else:
                yield fixture

    def play(
        self,
        fixtures: Iterator[schedule.Fixture],
        workers: int,
        executor: Executor | None,
        stop: Event | None,
    ) -> None:
        games = _played(self._conditions, self._unplayed(fixtures), workers, executor, stop)
        with closing(games):
            for game in games:
                if self._log is not None:
                    self._log.add(game)
                self._add(game)
                self._report()
                self.interrupted = stop is not None and stop.is_set()
                if self._is_decided or self.interrupted:
                    return


def _play_one(conditions: Conditions, fixture: schedule.Fixture, _: object) -> GameRecord:
    """On an executor, whose threads must not share a `Player`."""
    with closing(Referee(replace(conditions, entrants=copy.deepcopy(conditions.entrants)))) as own:
        return own.play(fixture)


def _played(
    conditions: Conditions,
    fixtures: Iterator[schedule.Fixture],
    workers: int,
    executor: Executor | None,
    stop: Event | None,
) -> Generator[GameRecord]:
    """In the order in which they end."""
    if (native := NativeMatch.of(conditions)) is not None:
        yield from native.play(fixtures, workers, executor, stop)
        if not native.unplayed:
            return
        fixtures = itertools.chain(native.unplayed, fixtures)
    if executor is not None:
        with Dispatcher(
            executor, _play_one, conditions, workers if workers > 1 else None
        ) as dispatcher:
            yield from (game for _, game in dispatcher.each(fixtures, Clock(stop=stop).check))
    elif workers > 1:
        with closing(Pool(conditions, workers)) as pool:
            yield from pool.play(fixtures)
    else:
        with closing(Referee(conditions)) as referee:
            yield from map(referee.play, fixtures)
