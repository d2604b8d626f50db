"""Playing batches of games on one thread, and answering the loop where it needs Python."""

from __future__ import annotations

import ctypes
import functools
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from plywise.compiler.finding import rules_for
from plywise.compiler.profile import Profile
from plywise.core.blame import blaming
from plywise.core.game import Game, Simultaneous
from plywise.core.history import Walk, past_of
from plywise.engines.hidden.worlds import write_world
from plywise.engines.networks.judging import Judgement
from plywise.engines.playing import loop_kernel, records
from plywise.engines.playing.seats import Seating, Thinker, thinker_for
from plywise.engines.run.attempt import Attempt
from plywise.engines.run.path import SPREAD
from plywise.engines.run.worker import Stopped, set_stop
from plywise.engines.run.workspace import Workspace, past_for, rules_needed
from plywise.runtime.abi import Fault
from plywise.runtime.codec import DoesNotFit
from plywise.runtime.table import RuleFault, Table, Words, address_of
from plywise.support.limits import DEFAULT_MEMORY, MAX_DEPTH, MAX_DRAWS

T = TypeVar("T")
_LINE_WORDS = 1 << 21


@functools.cache
def _clock() -> int:
    is_windows = sys.platform == "win32"
    library = ctypes.CDLL("ucrtbase" if is_windows else None)
    function = library["_timespec64_get" if is_windows else "timespec_get"]
    return ctypes.cast(function, ctypes.c_void_p).value or 0


def _have_one_layout(one: Any, other: Any) -> bool:
    """So it mostly is with another evaluation. Repetition keys must come from the same code."""
    if not (one.native and other.native):
        return False
    texts = {each.program.modules[0].packed_text for each in (one, other)}
    is_alike = one.program.codec == other.program.codec and not one.has("repetition_key")
    return len(texts) == 1 or bool(is_alike)


def loop_space(
    table: Table, start: Game, profile: Profile, most_plies: int, script_room: int
) -> Workspace:
    space = Workspace(records.LOOP, table, start, profile, DEFAULT_MEMORY, False)
    record = space.record
    room = record["line_room"] = script_room + most_plies + MAX_DRAWS + 2
    record["most_plies"], record["clock"] = most_plies, _clock()
    record["start"], record["past"] = address_of(space.root), 0
    record["has_rounds"] = isinstance(start, Simultaneous)
    space.reserve("keys", (room + MAX_DEPTH + 2, 2))
    space.reserve("script", (script_room, table.move_words))
    space.reserve("answer", table.move_words)
    space.reserve("now", 2)
    space.reserve_states("round_state", 1)
    return space


def script_for(game: Game) -> Sequence[Any]:
    return (past_for(game) or past_of(game)).moves


def write_script(space: Workspace, start: Game, moves: Sequence[Any]) -> None:
    """This calls the rules."""
    write_world(space.table, start, space.root)
    space.line = space.reserved("script")
    space.write_line(moves, start)
    space.record["script_length"] = len(moves)


@dataclass(frozen=True)
class Played:
    """Some games, in the order asked for. Each line begins at the first position of all."""

    games: NDArray[Any]
    """A `records.GAME` for each."""
    payoffs: NDArray[np.float64]
    seconds: NDArray[np.float64]
    lines: Words
    table: Table

    def line(self, number: int) -> list[Any]:
        first, plies = (int(self.games[field][number]) for field in ("first", "plies"))
        return list(map(self.table.read_move, self.lines[first : first + plies]))

    def courses(self) -> Any:
        """A hash of each line."""
        firsts, plies = self.games["first"], self.games["plies"]
        times = np.arange(len(self.lines)) - np.repeat(firsts, plies)
        for column in self.lines.T:
            times = (times ^ times >> 32) * SPREAD + column
        totals = np.concatenate([[0], np.cumsum((times ^ times >> 32) * SPREAD >> 8)])
        return totals[firsts + plies] - totals[firsts]


class GameLoop:
    """A game's seeds decide all of it, whichever thread plays it and in whichever batch."""

    def __init__(self, game: Game, seatings: Sequence[Seating], most_plies: int) -> None:
        self.start, self._seatings, self._most_plies = past_of(game).start, seatings, most_plies
        self._is_stopped, self._script_room = False, MAX_DEPTH
        self._answers: dict[tuple[int, bytes], Words] = {}
        self._open()

    def _open(self) -> None:
        self.is_compiling, self.notes = True, dict[str, Any]()
        """The notes are for whatever a caller has made with `table`."""
        start = self.start
        found = [thinker_for(start, each) for each in self._seatings]
        judgement = Judgement.of(start, None, None, False)
        self.rules = next((each.rules for each in found if each), None) or rules_for(
            start, judgement.evaluation
        )
        self.needed = rules_needed(start, "utility")
        is_plain = self.rules.profile.evaluation == judgement.evaluation
        self.is_evaluated = (
            is_plain and judgement.evaluation.exists and "evaluate" not in self.rules.profile.errors
        )
        """Whether `table` has the game's own estimates."""
        weights = judgement.linear(start, self.rules.profile) if self.is_evaluated else []
        table = self.table = self.rules.open(start, self.needed, weights, True)
        self._thinkers = [
            each if each and _have_one_layout(each.space.table, table) else None for each in found
        ]
        self._lay_out(table)
        loop_kernel.play_games.load()
        self._answers.clear()
        self.is_compiling = False
        if self._is_stopped:
            self.stop()

    def _lay_out(self, table: Table) -> None:
        space = self._space = loop_space(
            table, self.start, self.rules.profile, self._most_plies, self._script_room
        )
        record, words = space.record, table.move_words
        self._lines = space.reserve("lines", (_LINE_WORDS // words + record["line_room"], words))
        record["lines_end"] = record["lines"] + self._lines.nbytes
        seats = self._seats = space.reserve("seats", len(self._seatings), records.SEAT)
        self._moves = np.zeros((len(seats), words), np.int64)
        for number, (seating, thinker) in enumerate(
            zip(self._seatings, self._thinkers, strict=True)
        ):
            own = {"think": records.IN_PYTHON if seating.ask else records.AT_RANDOM}
            own |= {"loop": space.address, "move": address_of(self._moves[number])}
            own |= {"shuffles": seating.shuffles} | (thinker.fields if thinker else {})
            for name, value in (own | {"blunders": seating.blunders}).items():
                seats[name][number] = value

    @property
    def needs_python(self) -> bool:
        """For every move of some seat."""
        return not self.table.native or bool((self._seats["think"] == records.IN_PYTHON).any())

    @property
    def searches_by_depth(self) -> bool:
        return bool(self._seats["horizons"].any())

    @property
    def steps(self) -> int:
        """It grows with each move."""
        return int(self._space.record["nodes"])

    @property
    def nodes(self) -> int:
        """It changes with each position that a native search visits."""
        return self.steps + sum(int(each.space.record["nodes"]) for each in self._thinkers if each)

    def stop(self) -> None:
        """From any thread."""
        self._is_stopped = True
        set_stop([self.table, *(each.space.table for each in self._thinkers if each)])

    def mending(self, work: Callable[[], T]) -> T:
        """Do it again for as long as a guess about the rules fails."""
        while True:
            self._blamed: Thinker | None = None
            try:
                answer = work()
                if self.rules.kept_its_tables(self.table, self.start):
                    return answer
            except RuleFault:
                self.is_compiling, owner = True, self._blamed or self
                table = self._blamed.space.table if self._blamed else self.table
                with Attempt(owner.rules, table, self.start, owner.needed):
                    raise
            self._open()

    def play(self, game: Game, games: NDArray[Any], seatings: Any) -> Played:
        """From a position that began at `start`."""
        return self.mending(partial(self.try_playing, game, games, seatings))

    def try_playing(self, game: Game, games: NDArray[Any], seatings: Any) -> Played:
        if len(script := script_for(game)) > self._script_room:
            self._script_room = len(script)
            self._open()
        space, record, table = self._space, self._space.record, self.table
        games, seatings = games.copy(), np.ascontiguousarray(seatings, np.int64)
        results, seconds = np.zeros((2, len(games), table.players))
        write_script(space, self.start, script)
        record["line"] = record["lines"]
        record["games"], record["seatings"] = address_of(games), address_of(seatings)
        record["results"], record["seconds"] = address_of(results), address_of(seconds)
        record["game"], record["game_count"] = 0, len(games)
        record["is_under_way"] = record["has_answer"] = False
        self._walked: tuple[int, Game, int, set[int]] = (-1, self.start, 0, set())
        lines = []
        while record["game"] < len(games):
            self._run()
            if (number := int(record["asked"])) == records.NOBODY:
                lines.append(self._lines[: self._first_move].copy())
                record["line"] = record["lines"]
                continue
            began = time.perf_counter()
            space.reserved("answer")[:], record["has_answer"] = self._answer(number), True
            seconds[record["game"], seatings[record["game"]] == number] += (
                time.perf_counter() - began
            )
        games["first"] = np.cumsum(games["plies"]) - games["plies"]
        return Played(games, results, seconds, np.concatenate(lines), table)

    @property
    def _first_move(self) -> int:
        """Of the game that is under way."""
        record = self._space.record
        return int((record["line"] - record["lines"]) // record["move_size"])

    def _link(self, seconds: float) -> None:
        for seat, thinker in zip(self._seats, self._thinkers, strict=True):
            if thinker is not None:
                thinker.link(seat, seconds / len(self._seats))

    def _line(self, since: int = 0) -> Words:
        return self._lines[self._first_move :][since : self._space.record["ply"]]

    def _run(self) -> None:
        space, began = self._space, time.perf_counter()
        has_thinkers = any(self._thinkers)
        if has_thinkers:
            self._link(0)
        space.run(loop_kernel.play_games, 0)
        if has_thinkers:
            self._link(time.perf_counter() - began)
        space.line, number = self._line(), int(space.record["asked"])
        try:
            is_finished = space.check()
        except RuleFault as fault:
            raise RuleFault(fault.code, fault.line, self.start) from None
        if is_finished and number != records.NOBODY and (thinker := self._thinkers[number]):
            self._blamed = thinker
            is_finished = thinker.check(self._seats[number], self.start, space.current_line())
            self._blamed = None
        if not is_finished or self._is_stopped:
            raise Stopped

    def _answer(self, number: int) -> Words:
        seating, record = self._seatings[number], self._space.record
        if not (seating.is_steady and self.table.native and self.start.repetition == "allowed"):
            return self._ask(number)
        key = number, self._space.states[record["ply"] & 1].tobytes()
        if (known := self._answers.get(key)) is None:
            known = self._answers[key] = self._ask(number)
        return known

    def _ask(self, number: int) -> Words:
        record, ask, seats = self._space.record, self._seatings[number].ask, self._seats
        game_number, game, ply, have_moved = self._walked
        if game_number != record["game"]:
            game, ply, have_moved = self.start, 0, set()
        walk = Walk(game)
        with blaming(game, walk.played):
            for words in self._line(ply):
                walk.play(self.table.read_move(words))
        game, seed = walk.finish(), hash((int(seats["random"][number]), int(record["ply"])))
        self._walked = int(record["game"]), game, int(record["ply"]), have_moved | {number}
        assert ask is not None
        move = Walk(game).find(ask(game, seed, number not in have_moved))
        try:
            return self.table.write_move(move)
        except DoesNotFit:
            raise RuleFault(Fault.SURPRISE, past_of(game).moves, self.start) from None
