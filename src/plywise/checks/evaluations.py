"""Questioning an evaluation on the positions of some games, for `check`, `match` and `grade`."""

from __future__ import annotations

import io
import statistics
import sys
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import redirect_stderr, redirect_stdout, suppress
from dataclasses import replace
from functools import partial
from typing import Any

from plywise.checks import estimates, tracing
from plywise.checks.playouts import Inspector, Playout
from plywise.checks.report import Problem
from plywise.checks.tracing import Place
from plywise.core import contract
from plywise.core.blame import where
from plywise.core.drawing import is_drawing
from plywise.core.game import Game
from plywise.core.history import bare_copy
from plywise.runtime.evaluation import Evaluator
from plywise.support.sources import is_users
from plywise.support.timeouts import StuckCall, call_within
from plywise.support.tracebacks import user_frames, user_traceback

CALL_SECONDS = 5.0
_EVERY, _LONGEST = 4, 200


def brief(text: str) -> str:
    line = text.strip().partition("\n")[0]
    return line if len(line) <= _LONGEST else line[: _LONGEST - 1] + "…"


def located(
    kind: str,
    summary: str,
    place: Place | None,
    more: str = "",
    moves: Sequence[Any] = (),
    is_error: bool = True,
) -> Problem:
    """Its first line stands by itself."""
    lines = [f"{place}: " * bool(place) + brief(summary)]
    lines += [f"    {brief(place.code)}"] if place and place.code else []
    text = "\n".join([*lines, *[more] * bool(more)])
    return Problem(text, kind, moves, is_error, place.line if place else None)


class Printed(io.TextIOWrapper):
    """Takes the place of the terminal, and notes the first line that wrote to it."""

    def __init__(self) -> None:
        super().__init__(io.BytesIO(), "utf-8")
        self.place: Place | None = None

    def write(self, text: str) -> int:
        self.place = self.place or Place.of(sys._getframe(1))
        return len(text)


class Examination:
    def __init__(
        self,
        game: Game,
        evaluate: Evaluator,
        playouts: Sequence[Playout],
        seconds: float,
        is_given: bool = True,
        every: int = _EVERY,
    ) -> None:
        """It asks no more after `seconds`. A game's own evaluation is not `is_given`.

        It asks about one position in `every` so many, and about those near the end.
        """
        self._game, self._evaluate, self._is_given = game, evaluate, is_given
        self._inspector, self._deadline = Inspector(game, 0), time.monotonic() + seconds
        self._every = every
        self._found: dict[str, Problem] = {}
        self._times: list[float] = []
        self._line: list[Any] = []
        self._playouts = [replace(each, estimates={}) for each in playouts]
        printed = Printed()
        with redirect_stdout(printed), redirect_stderr(printed):
            self._stuck = StuckCall(CALL_SECONDS)
            if call_within(self._ask_all, None, self._stuck) is None:
                self._report_hang(None)  # If it would not be stopped, and so has told no line.
            if all(not each.is_error for each in self._found.values()):
                self._judge()
        if printed.place is not None:
            text = "evaluate() prints, and a search calls it thousands of times."
            self._found["prints"] = located("prints", text, printed.place, is_error=False)

    @property
    def problems(self) -> list[Problem]:
        return list(self._found.values())

    @property
    def call_seconds(self) -> float | None:
        """In CPython."""
        return statistics.median(self._times) if self._times else None

    def _report(
        self, kind: str, summary: str, place: Place | None, more: str = "", is_error: bool = True
    ) -> None:
        more = "\n".join([*[more] * bool(more), f"This happens {where(self._game, self._line)}"])
        self._found.setdefault(kind, located(kind, summary, place, more, self._line, is_error))

    def _report_hang(self, place: Place | None) -> None:
        text = f"evaluate() does not return: a call was stopped after {CALL_SECONDS:g} s."
        self._report("hang", text, place)

    def _report_error(self, error: BaseException) -> None:
        frames = [each for each in user_frames(error) if is_users(each.filename)]
        own = [each for each in frames if each.filename == frames[0].filename]
        place = Place(own[-1].filename, own[-1].lineno or 0) if own else None
        if self._stuck.has_happened:
            self._report_hang(place)
        elif isinstance(error, SystemExit):
            self._report("exits", "evaluate() exits, in place of returning a number.", place)
        else:
            said = traceback.format_exception_only(error)[0]
            more = "\n".join(map(brief, user_traceback(error).splitlines()[:20])) * (
                len(frames) > 1
            )
            self._report(f"raises {type(error).__name__}", f"evaluate() raises {said}", place, more)

    def _positions(self, number: int, playout: Playout) -> Iterator[tuple[int, Game]]:
        position = bare_copy(self._game)
        for ply, move in enumerate(playout.line):
            is_late = ply >= len(playout.line) - estimates.LAST_PLIES
            if (is_late or (ply + number) % self._every == 0) and not is_drawing(position):
                yield ply, position
            position.play(move)

    def _ask_all(self) -> None:
        for number, playout in enumerate(self._playouts):
            for ply, position in self._positions(number, playout):
                self._line, everyone = playout.line[:ply], range(self._inspector.players)
                try:
                    playout.estimates[ply] = tuple(self._ask(position, each) for each in everyone)
                except BaseException as error:
                    if not isinstance(error, contract.Breach):
                        self._report_error(error)
                    return
                if time.monotonic() > self._deadline:
                    playout.estimates.clear()
                    return

    def _call(self, position: Game, player: int) -> Callable[[], object]:
        return lambda: self._evaluate(self._inspector.copy(position), player)

    def _ask(self, position: Game, player: int) -> float:
        inspector = self._inspector
        game, stamps = inspector.copy(position), inspector.stamps(position)
        began = time.perf_counter()
        answer = self._evaluate(game, player)
        self._times.append(time.perf_counter() - began)
        if changed := inspector.differences(stamps, game):
            if "query-changes" not in self._found:
                game = inspector.copy(position)
                place = tracing.where_it_lasts(
                    partial(self._evaluate, game, player),
                    lambda: bool(inspector.differences(stamps, game)),
                )
                text = f"evaluate() changes the position ({changed}). Only play() may."
                self._report("query-changes", text, place)
            game = inspector.copy(position)
        try:
            value = contract.number(answer, "evaluate")
        except (contract.Breach, TypeError, ValueError, OverflowError) as error:
            kind = getattr(error, "kind", "not-a-number")
            text = f"evaluate() must return a number, not {answer!r:.60}."
            text += " Is a return missing?" * (answer is None)
            place = tracing.where_it_returns(self._call(position, player))
            self._report(kind, str(error) if kind == "nan" else text, place)
            raise contract.Breach(text) from None
        if "random-evaluation" not in self._found:
            if self._evaluate(game, player) != answer:
                text = "evaluate() is random: asked twice about one position, it gives two numbers."
                place = tracing.where_it_varies(self._call(position, player))
                self._report("random-evaluation", text, place, is_error=self._is_given)
        return value

    def _judge(self) -> None:
        for problem in estimates.judge(self._game, self._playouts, self._is_given):
            position = bare_copy(self._game)
            with suppress(Exception):
                for move in problem.moves:
                    position.play(move)
            place = tracing.where_it_returns(self._call(position, 0))
            summary, _, more = problem.partition("\n")
            found = located(problem.kind, summary, place, more, problem.moves, problem.is_error)
            self._found[problem.kind] = found


def random_games(game: Game, games: int, seed: int, seconds: float) -> list[Playout]:
    """Those in which the rules did not fail."""
    inspector, deadline = Inspector(game, seed), time.monotonic() + seconds
    playouts: list[Playout] = []
    while len(playouts) < games and time.monotonic() < deadline and not inspector.has_failed:
        playouts.append(inspector.play_out(False, lambda: time.monotonic() > deadline))
    return [each for each in playouts if not each.has_failed]
