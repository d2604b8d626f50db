"""Playing one game between entrants who may crash, hang, cheat or run out of time."""

from __future__ import annotations

import copy
import random
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

from plywise.arena.equilibrium_player import EquilibriumPlayer
from plywise.arena.fairness import Screen
from plywise.arena.matches.conditions import Conditions
from plywise.arena.matches.results import Forfeit, GameRecord
from plywise.arena.matches.schedule import Fixture, derived_seed
from plywise.arena.matches.standings import scores_of
from plywise.arena.outside.program import Program
from plywise.arena.perfect import PerfectPlayer
from plywise.arena.players import RandomPlayer, SearchPlayer
from plywise.core import contract
from plywise.core.blame import blaming
from plywise.core.game import CHANCE, Game
from plywise.core.history import Walk, bare_copy, past_of
from plywise.core.identity import spelling, spelt_moves
from plywise.core.inheritance import declared
from plywise.core.making import options_of
from plywise.core.payoffs import Payoffs, agreed_outcome, outcome, sample_payoffs
from plywise.core.player import Player
from plywise.support.errors import (
    FormatError,
    IllegalMove,
    PlywiseError,
    Resigned,
    RulesError,
    Unsupported,
)
from plywise.support.timeouts import StuckCall, call_within
from plywise.support.tracebacks import user_traceback

GRACE_SECONDS = 0.2
"""How far past its time a player may go, which covers a busy machine."""
_PREPARING_SECONDS = 180.0
_CLOSING_SECONDS = 2.0
_SILENT_SECONDS = 10.0
"""While a player prepares, its worker is heard from at least this often, even if it compiles."""
_PLIES_TO_SHOW_A_MOVE = 200


class Failure(Exception):
    def __init__(self, seat: int, kind: str, reason: str) -> None:
        self.seat, self.kind, self.reason = seat, kind, reason


@dataclass
class Sheet:
    """A game so far."""

    moves: list[Any]
    seconds: list[float]
    interpreted: list[str] = field(default_factory=list)
    have_moved: set[int] = field(default_factory=set)


def _is_the_organisers(player: Player | None, error: BaseException | None) -> bool:
    """A wrong option for one of our engines, or a bug that it met in code that is no entrant's."""
    if not isinstance(player, SearchPlayer | PerfectPlayer | EquilibriumPlayer):
        return False
    has_own_code = isinstance(player, SearchPlayer) and player._has_own_code
    return isinstance(
        error, Unsupported if has_own_code else Unsupported | FormatError | RulesError
    )


class Referee:
    def __init__(
        self,
        conditions: Conditions,
        watch: Callable[[Sheet, int | None, float | None], None] | None = None,
    ) -> None:
        """`watch` is told which seat is at work, if any, and its limit."""
        self._conditions, self._watch = conditions, watch
        self._players: dict[tuple[int, int], Player] = {}
        self._screens: dict[tuple[int, int], Screen] = {}

    def close(self) -> None:
        while self._players:
            self._dismiss(next(iter(self._players)))

    def _dismiss(self, place: tuple[int, int]) -> None:
        """Even a `Player` that was given is closed, since it may hold a process."""
        if (player := self._players.pop(place, None)) is not None:
            call_within(player.close, _CLOSING_SECONDS)

    def _ask(
        self,
        sheet: Sheet,
        seat: int,
        job: Callable[[], Any],
        limit: float | None,
        if_late: str,
        stuck: StuckCall | None = None,
    ) -> Any:
        def is_stuck(thread: int) -> bool:
            if stuck is not None and self._watch is not None:
                self._watch(sheet, seat, max(stuck.limit, _SILENT_SECONDS))
            return stuck is not None and stuck(thread)

        if self._watch is not None:
            self._watch(sheet, seat, limit if stuck is None else max(stuck.limit, _SILENT_SECONDS))
        answer = call_within(job, limit, is_stuck)
        if self._watch is not None:
            self._watch(sheet, None, None)
        if answer is None:
            limit = stuck.limit if stuck is not None and stuck.has_happened else limit
            raise Failure(seat, if_late, f"It gave no answer in {limit:.3g} s.")
        succeeded, value = answer
        if succeeded:
            return value
        if isinstance(value, KeyboardInterrupt):
            raise value
        if isinstance(value, Resigned):
            raise Failure(seat, "resignation", "")
        kind = "illegal move" if isinstance(value, IllegalMove) else "crash"
        raise Failure(
            seat, kind, str(value) if isinstance(value, PlywiseError) else user_traceback(value)
        ) from value

    def _unshared(self, player: Player) -> Player:
        """One that sat in two seats would know both hands, and have one seed for both."""
        if any(player is other for other in self._players.values()):
            with suppress(TypeError, copy.Error):
                return copy.deepcopy(player)
        return player

    def _make(self, place: tuple[int, int]) -> None:
        player = self._players[place] = self._unshared(self._conditions.new_player(place[0]))
        self._screens[place] = Screen(player)

    def _shown(self, fixture: Fixture, sheet: Sheet, seat: int, game: Game) -> Game:
        rng = random.Random(derived_seed(fixture.seed, fixture.number, seat, len(sheet.moves)))
        return self._screens[fixture.places[seat]].position(game, seat, rng)

    def _seat(self, fixture: Fixture, sheet: Sheet, seat: int) -> None:
        conditions, place = self._conditions, fixture.places[seat]
        if place[0] in conditions.unloadable:
            raise Failure(seat, *conditions.unloadable[place[0]])
        limit = conditions.timeout and max(conditions.timeout, _PREPARING_SECONDS)
        if place not in self._players:
            self._ask(sheet, seat, partial(self._make, place), limit, "hang")
        player, start = self._players[place], self._shown(fixture, sheet, seat, fixture.start)

        def prepare() -> bool | None:
            player.new_game()
            player.reseed(derived_seed(fixture.seed, fixture.number, seat))
            player.set_clock(*self._clock(conditions.clock[0] if conditions.clock else 0))
            return player.prepare(start)

        # Compiling may take long, but no one call of an evaluation may.
        has_own_code = isinstance(player, SearchPlayer) and player._has_own_code
        stuck = StuckCall(conditions.timeout) if conditions.timeout and has_own_code else None
        if self._ask(sheet, seat, prepare, limit, "hang", stuck) is False:
            sheet.interpreted.append(conditions.entrants[place[0]].name)

    def _clock(self, left: float) -> tuple[float | None, float, int | None]:
        """As `set_clock` takes it."""
        seconds, clock = self._conditions.seconds, self._conditions.clock
        return (left, clock[1], None) if clock else (seconds, 0, None if seconds is None else 1)

    def _move(
        self, fixture: Fixture, sheet: Sheet, seat: int, game: Game, clocks: list[float]
    ) -> Any:
        player, shown = self._players[fixture.places[seat]], self._shown(fixture, sheet, seat, game)
        conditions, began = self._conditions, time.perf_counter()
        left, increment, moves = self._clock(max(clocks[seat], 0))

        def think(position: Game) -> Any:
            if left is not None:
                player.set_clock(left, increment, moves)
            return player.choose(position)

        limit, late = conditions.timeout and conditions.timeout + player._own_seconds(), "hang"
        if left is not None:
            allowed = clocks[seat] if conditions.clock else max(left, player._least_seconds())
            limit, late = max(allowed + GRACE_SECONDS, 1e-3), "time"
        try:
            move = self._ask(sheet, seat, partial(think, shown), limit, late)
        finally:
            used = time.perf_counter() - began
            sheet.seconds[seat] += used
        if left is not None and limit is not None and used > limit:
            raise Failure(seat, "time", f"It took {used:.3g} s of the {left:.3g} s that it had.")
        clocks[seat] += increment - used
        try:
            move = Walk(game).find(move)
        except Exception as error:  # Comparing what a player gave may itself fail.
            raise Failure(seat, "illegal move", str(error)) from None
        sheet.have_moved.add(seat)
        return move

    def _mover(self, game: Game) -> int | None:
        walk = Walk(game)
        with blaming(game, walk.played):
            return None if walk.is_over() else contract.mover(walk.game, self._conditions.seats)

    def _new_clocks(self) -> list[float]:
        clock = self._conditions.clock
        return [clock[0] if clock else 0.0] * self._conditions.seats

    def _play(self, fixture: Fixture, sheet: Sheet) -> tuple[float, ...] | None:
        game, dice = fixture.start, RandomPlayer(derived_seed(fixture.seed, "dice"))
        clocks = self._new_clocks()
        for _ in range(self._conditions.max_plies):
            if (seat := self._mover(game)) is None:
                break
            move = (
                dice.choose(game)
                if seat == CHANCE
                else self._move(fixture, sheet, seat, game, clocks)
            )
            walk = Walk(game)
            with blaming(game, walk.played):
                sheet.moves.append(spelling(walk, move))
                walk.play(move)
            game = walk.finish()
        has_outsider = any(isinstance(self._players[each], Program) for each in fixture.places)
        return agreed_outcome(game) if has_outsider else outcome(game)

    def _show_a_move(self, fixture: Fixture, sheet: Sheet, seat: int) -> None:
        """Before it wins by another's failure, a player must move, if only in a trial."""
        game, chooser = fixture.start, RandomPlayer(fixture.seed)
        trial = Sheet(sheet.moves, [0.0] * self._conditions.seats)
        for _ in range(_PLIES_TO_SHOW_A_MOVE):
            if (mover := self._mover(game)) == seat:
                self._move(fixture, trial, seat, game, self._new_clocks())
            if mover in (seat, None):
                return
            game = game.after(chooser.choose(game))

    @contextmanager
    def _noting(self, fixture: Fixture, failures: list[Failure]) -> Iterator[None]:
        try:
            yield
        except Failure as failure:
            place, cause = fixture.places[failure.seat], failure.__cause__
            if cause and _is_the_organisers(self._players.get(place), cause):
                raise cause from None
            if failure.kind != "resignation":
                self._dismiss(place)
            if failure.kind != "resignation" or not failures:
                failures.append(failure)

    def new_sheet(self, fixture: Fixture) -> Sheet:
        return Sheet(spelt_moves(past_of(fixture.start)), [0.0] * self._conditions.seats)

    def play(self, fixture: Fixture) -> GameRecord:
        sheet, seats = self.new_sheet(fixture), range(len(fixture.seats))
        failures: list[Failure] = []
        try:
            for seat in seats:
                with self._noting(fixture, failures):
                    self._seat(fixture, sheet, seat)
            if not failures:
                with self._noting(fixture, failures):
                    payoffs = self._play(fixture, sheet)
            untried = set(seats) - sheet.have_moved - {each.seat for each in failures}
            for seat in sorted(untried) if failures and failures[0].kind != "resignation" else ():
                with self._noting(fixture, failures):
                    self._show_a_move(fixture, sheet, seat)
        finally:
            for player in map(self._players.get, fixture.places):
                if isinstance(player, SearchPlayer):
                    player.new_game()  # In a round robin, idle players' tables would add up.
        if failures:
            return self.lost(fixture, sheet, failures)
        if payoffs is None:
            drawn = (self._payoffs.draw_utility(fixture.start),) * len(seats)
            return self._record(fixture, sheet, drawn, scores_of(drawn), "length")
        return self._record(fixture, sheet, payoffs, scores_of(payoffs), "rules")

    @cached_property
    def _payoffs(self) -> Payoffs:
        return sample_payoffs(bare_copy(self._conditions.game))

    def lost(self, fixture: Fixture, sheet: Sheet, failures: list[Failure]) -> GameRecord:
        """A loser gets the lowest payoff of some random games, and the others what is left."""
        seen, seats = self._payoffs, range(len(fixture.seats))
        unloadable = self._conditions.unloadable
        by_seat = {each.seat: each for each in failures}
        for seat in seats:  # The game may have ended before its turn to sit down.
            if fixture.seats[seat] in unloadable:
                by_seat.setdefault(seat, Failure(seat, *unloadable[fixture.seats[seat]]))
        even = seen.draw_utility(fixture.start)
        lowest, rest = seen.low, seen.high
        if lowest >= rest:  # Random games did not end, or all ended alike.
            lowest, rest = declared(fixture.start, "utility_bounds") or (even - 1, even + 1)
        if seen.constant_sum:
            rest = min(rest, even + (even - lowest) / max(len(seats) - 1, 1))
        payoffs = tuple(float(lowest if seat in by_seat else rest) for seat in seats)
        shares = scores_of([seat not in by_seat for seat in seats])
        scores = tuple(
            0.0 if seat in by_seat and len(seats) > 1 else shares[seat] for seat in seats
        )
        if failures[0].kind == "resignation":
            return self._record(fixture, sheet, payoffs, scores, "resignation")
        names = [self._conditions.entrants[entrant].name for entrant in fixture.seats]
        first, *more = (
            Forfeit(fixture.number, names[seat], seat, each.kind, each.reason)
            for seat, each in by_seat.items()
        )
        record = self._record(fixture, sheet, payoffs, scores, "forfeit")
        return replace(record, forfeit=first, more_forfeits=tuple(more))

    def _record(
        self,
        fixture: Fixture,
        sheet: Sheet,
        payoffs: tuple[float, ...],
        scores: tuple[float, ...],
        ending: str,
    ) -> GameRecord:
        names = tuple(self._conditions.entrants[entrant].name for entrant in fixture.seats)
        position = (options_of(fixture.start) or {}).get("position")
        return GameRecord(
            fixture.number,
            fixture.round,
            names,
            fixture.seed,
            tuple(sheet.moves),
            payoffs,
            scores,
            tuple(round(each, 4) for each in sheet.seconds),
            ending,
            None,
            None if position is None else str(position),
            tuple(sheet.interpreted),
        )
