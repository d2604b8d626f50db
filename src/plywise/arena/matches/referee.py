"""Playing one game between entrants who may crash, hang, cheat or run out of time."""

from __future__ import annotations

import copy
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

from plywise.arena.balanced import EquilibriumPlayer
from plywise.arena.matches.conditions import Conditions
from plywise.arena.matches.results import Forfeit, GameRecord
from plywise.arena.matches.schedule import Fixture, derived_seed
from plywise.arena.matches.standings import scores_of
from plywise.arena.patience import call_within
from plywise.arena.perfect import PerfectPlayer
from plywise.arena.players import RandomPlayer, SearchPlayer
from plywise.core import contract
from plywise.core.blame import blaming, user_traceback
from plywise.core.errors import (
    FormatError,
    IllegalMove,
    PlywiseError,
    Resigned,
    RulesError,
    Unsupported,
)
from plywise.core.game import CHANCE, Game
from plywise.core.history import Walk, bare_copy, past_of
from plywise.core.identity import spelling, spelt_moves
from plywise.core.inheritance import declared
from plywise.core.making import options_of
from plywise.core.payoffs import Payoffs, outcome, sample_payoffs
from plywise.core.player import Player

GRACE_SECONDS = 0.2
"""How far past its time a player may go, which covers a busy machine."""
_PREPARING_SECONDS = 180.0
_CLOSING_SECONDS = 2.0


class Failure(Exception):
    def __init__(self, seat: int, kind: str, reason: str) -> None:
        self.seat, self.kind, self.reason = seat, kind, reason


@dataclass
class Sheet:
    """A game so far."""

    moves: list[Any]
    seconds: list[float]
    interpreted: list[str] = field(default_factory=list)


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

    def close(self) -> None:
        while self._players:
            self._dismiss(next(iter(self._players)))

    def _dismiss(self, place: tuple[int, int]) -> None:
        """Even a `Player` that was given is closed, since it may hold a process."""
        if (player := self._players.pop(place, None)) is not None:
            call_within(player.close, _CLOSING_SECONDS)

    def _ask(
        self, sheet: Sheet, seat: int, job: Callable[[], Any], limit: float | None, if_late: str
    ) -> Any:
        if self._watch is not None:
            self._watch(sheet, seat, limit)
        answer = call_within(job, limit)
        if self._watch is not None:
            self._watch(sheet, None, None)
        if answer is None:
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

    def _seat(self, fixture: Fixture, seat: int, place: tuple[int, int]) -> bool | None:
        if place not in self._players:
            self._players[place] = self._unshared(self._conditions.new_player(place[0]))
        player = self._players[place]
        player.new_game()
        player.reseed(derived_seed(fixture.seed, seat))
        player.set_clock(None)
        return player.prepare(fixture.start.after())

    def _move(
        self, sheet: Sheet, seat: int, player: Player, game: Game, clocks: list[float]
    ) -> Any:
        conditions, began = self._conditions, time.perf_counter()
        clock: tuple[float, float, int | None] | None = None
        if conditions.clock is not None:
            clock = max(clocks[seat], 0), conditions.clock[1], None
        elif conditions.seconds is not None:
            clock = conditions.seconds, 0, 1

        def think(position: Game) -> Any:
            if clock is not None:
                player.set_clock(*clock)
            return player.choose(position)

        limit = conditions.timeout and conditions.timeout + player._own_seconds()
        if clock is not None:
            limit = max((clocks[seat] if conditions.clock else clock[0]) + GRACE_SECONDS, 1e-3)
        try:
            move = self._ask(
                sheet, seat, partial(think, game.after()), limit, "time" if clock else "hang"
            )
        finally:
            used = time.perf_counter() - began
            sheet.seconds[seat] += used
        if clock is not None and limit is not None and used > limit:
            raise Failure(
                seat, "time", f"It took {used:.3g} s of the {clock[0]:.3g} s that it had."
            )
        clocks[seat] += (clock[1] if clock else 0) - used
        return move

    def _play(
        self, fixture: Fixture, sheet: Sheet, places: list[tuple[int, int]]
    ) -> tuple[float, ...] | None:
        conditions = self._conditions
        for seat, place in enumerate(places):
            limit = conditions.timeout and max(conditions.timeout, _PREPARING_SECONDS)
            if (
                self._ask(sheet, seat, partial(self._seat, fixture, seat, place), limit, "hang")
                is False
            ):
                sheet.interpreted.append(conditions.entrants[place[0]].name)
        game, dice = fixture.start, RandomPlayer(derived_seed(fixture.seed, "dice"))
        clocks = [conditions.clock[0] if conditions.clock else 0.0] * conditions.seats
        for _ in range(conditions.max_plies):
            walk = Walk(game)
            with blaming(game, walk.played):
                if walk.is_over():
                    break
                seat = contract.mover(walk.game, conditions.seats)
            given = (
                dice.choose(game)
                if seat == CHANCE
                else self._move(sheet, seat, self._players[places[seat]], game, clocks)
            )
            try:
                move = walk.find(given)
            except Exception as error:  # Comparing what a player gave may itself fail.
                raise Failure(seat, "illegal move", str(error)) from None
            with blaming(game, walk.played):
                sheet.moves.append(spelling(walk, move))
                walk.play(move)
            game = walk.finish()
        return outcome(game)

    def new_sheet(self, fixture: Fixture) -> Sheet:
        return Sheet(spelt_moves(past_of(fixture.start)), [0.0] * self._conditions.seats)

    def play(self, fixture: Fixture) -> GameRecord:
        sheet = self.new_sheet(fixture)
        places = [
            (entrant, fixture.seats[:seat].count(entrant))
            for seat, entrant in enumerate(fixture.seats)
        ]
        try:
            payoffs = self._play(fixture, sheet, places)
        except Failure as failure:
            if (
                _is_the_organisers(
                    self._players.get(places[failure.seat]), cause := failure.__cause__
                )
                and cause
            ):
                raise cause from None
            if failure.kind != "resignation":
                self._dismiss(places[failure.seat])
            return self.lost(fixture, sheet, failure)
        finally:
            for player in map(self._players.get, places):
                if isinstance(player, SearchPlayer):
                    player.new_game()  # In a round robin, idle players' tables would add up.
        if payoffs is None:
            drawn = (self._payoffs.draw_utility(fixture.start),) * len(places)
            return self._record(fixture, sheet, drawn, scores_of(drawn), "length")
        return self._record(fixture, sheet, payoffs, scores_of(payoffs), "rules")

    @cached_property
    def _payoffs(self) -> Payoffs:
        return sample_payoffs(bare_copy(self._conditions.game))

    def lost(self, fixture: Fixture, sheet: Sheet, failure: Failure) -> GameRecord:
        """The loser gets the lowest payoff of some random games, and the others what is left."""
        seen, seats = self._payoffs, range(len(fixture.seats))
        even = seen.draw_utility(fixture.start)
        lowest, rest = seen.low, seen.high
        if lowest >= rest:  # Random games did not end, or all ended alike.
            lowest, rest = declared(fixture.start, "utility_bounds") or (even - 1, even + 1)
        if seen.constant_sum:
            rest = min(rest, even + (even - lowest) / max(len(seats) - 1, 1))
        payoffs = tuple(float(lowest if seat == failure.seat else rest) for seat in seats)
        scores = scores_of([seat != failure.seat for seat in seats])
        if failure.kind == "resignation":
            return self._record(fixture, sheet, payoffs, scores, failure.kind)
        name = self._conditions.entrants[fixture.seats[failure.seat]].name
        return self._record(
            fixture,
            sheet,
            payoffs,
            scores,
            "forfeit",
            Forfeit(fixture.number, name, failure.seat, failure.kind, failure.reason),
        )

    def _record(
        self,
        fixture: Fixture,
        sheet: Sheet,
        payoffs: tuple[float, ...],
        scores: tuple[float, ...],
        ending: str,
        forfeit: Forfeit | None = None,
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
            forfeit,
            None if position is None else str(position),
            tuple(sheet.interpreted),
        )
