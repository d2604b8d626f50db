"""`build_endgames`."""

from __future__ import annotations

import math
import os
import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from plywise.compiler.finding import rules_for
from plywise.core import contract
from plywise.core.game import Game
from plywise.core.identity import usual_start
from plywise.core.overwriting import claim_stored
from plywise.engines.endgames import files, kernel, slices
from plywise.engines.endgames.files import KIND, Part
from plywise.engines.endgames.slices import NEEDED, RangeSolver
from plywise.engines.run.attempt import Attempt
from plywise.engines.run.executors import cores
from plywise.engines.run.worker import set_stop
from plywise.runtime.evaluation import Evaluation
from plywise.runtime.memory import reserve
from plywise.runtime.table import Table
from plywise.support import storage
from plywise.support.errors import FormatError, LimitExceeded, Unsupported
from plywise.support.limits import ENDGAME_MEMORY
from plywise.support.options import check_watchers, memory_budget, whole_number
from plywise.support.throttle import REPORT_SECONDS, Throttle

_LEAST_MOVES, _USUAL_MOVES, _FILE_SHARE = 2, 5, 0.6
"""Of a position, that stay in its slice. Packed results take at most that share of the rest."""
_PLIES_KEPT_FROM, _SAVING_SECONDS = 1 << 22, 30.0
"""A smaller slice is solved again when a search needs its plies, within a second or so."""


@dataclass(frozen=True)
class EndgameCounts:
    """Of the positions that are not finished, for the side to move."""

    won: int
    drawn: int
    lost: int
    longest: int
    """In plies, until a game ends or leaves its slice."""
    seconds: float
    positions: int
    """With those that are finished."""


def _bytes_for(part: range, moves: int) -> int:
    each = slices.BYTES_A_POSITION + moves * slices.BYTES_A_MOVE
    return part.step * each + (part.stop - part.start) // 4


class _Building:
    def __init__(self, start: Game, pieces: int, budget: int) -> None:
        self._start, self._pieces = start, pieces
        self._rounds = slices.rounds_of(start, pieces)
        self._ranges = [part for each in self._rounds for part in each]
        self._count = self._ranges[-1].stop if self._ranges else 0
        self._memory = budget - int((1 + _FILE_SHARE) * self._count / 4)
        largest = max(self._ranges, key=lambda part: part.step, default=range(1))
        if largest.step > slices.LARGEST_SLICE or _bytes_for(largest, _LEAST_MOVES) > self._memory:
            raise LimitExceeded(
                f"{pieces} pieces make {self._count:,} positions, which do not fit in {budget:,} "
                "bytes of memory=."
            )
        self._rules = rules_for(start, Evaluation())
        profile = self._rules.profile
        if profile.players != 2 or profile.has_chance or not profile.payoffs.constant_sum:
            raise Unsupported(
                "An endgame database is for two players with opposed payoffs and no chance."
            )
        self._results = reserve(self._count // 4 + 1, np.uint8, at_random=True)
        self.parts: dict[range, Part] = {}
        self._payoff = math.nan
        self._running: dict[range, tuple[Table, RangeSolver]] = {}

    def resume(self, path: storage.FilePath) -> None:
        """A database of fewer pieces serves as well as a checkpoint does."""
        with suppress(FormatError):
            stored = storage.read(path, {KIND: files.VERSION})
            files.require_same_rules(stored, self._start, path)
            wanted = set(map(files.span, self._ranges))
            for part in files.parts_of(stored):
                if files.span(part.numbers) in wanted and part.numbers not in self.parts:
                    self._add(part, stored.details["payoff"] if part.counts["won"] else math.nan)

    def _add(self, part: Part, payoff: float) -> None:
        if not math.isnan(payoff):
            if self._payoff != payoff and not math.isnan(self._payoff):
                raise Unsupported(
                    "An endgame database is for games in which every win pays the same."
                )
            self._payoff = payoff
        part.add_to(self._results)
        self.parts[part.numbers] = part

    def save(self, path: storage.FilePath) -> None:
        payoff = 0.0 if math.isnan(self._payoff) else self._payoff
        files.write(path, self._start, self._pieces, payoff, list(self.parts.values()))

    def _solve(self, numbers: range, solved: int) -> tuple[Part, float]:
        while True:
            table = self._rules.open(self._start, NEEDED, (), True)
            solver = RangeSolver(self._rules, table, self._start, numbers, self._results, solved)
            self._running[numbers] = table, solver
            with Attempt(self._rules, table, self._start, NEEDED) as attempt:
                solver.solve(self._memory)
            if attempt.is_sound:
                break
        keeps = len(numbers) == 1 and (numbers.step > _PLIES_KEPT_FROM or len(self._ranges) == 1)
        counts = {name: int(solver.record[name]) for name in kernel.COUNTS}
        plies = files.packed(solver.plies) if keeps else None
        return Part(numbers, counts, files.packed(solver.results), plies), float(
            solver.record["win"]
        )

    def progress(self) -> str:
        done = sum(part.stop - part.start for part in self.parts)
        running = list(self._running.items())
        done += sum(int(solver.record["done"]) - part.start for part, (_, solver) in running)
        return f"{done / self._count:.1%} of {self._count:,} numbers"

    def _round(
        self,
        pool: ThreadPoolExecutor,
        threads: int,
        ranges: list[range],
        tick: Callable[[], object],
    ) -> None:
        """The longest first, and as many at once as are likely to fit."""
        waiting = sorted(set(ranges) - self.parts.keys(), key=lambda part: part.start - part.stop)
        begun: dict[Future[tuple[Part, float]], range] = {}
        try:
            while waiting or begun:
                for part in waiting[:]:
                    taken = sum(_bytes_for(each, _USUAL_MOVES) for each in (part, *begun.values()))
                    if not begun or (len(begun) < threads and taken <= self._memory):
                        begun[pool.submit(self._solve, part, ranges[0].start)] = part
                        waiting.remove(part)
                for future in wait(begun, REPORT_SECONDS, FIRST_COMPLETED).done:
                    self._running.pop(begun.pop(future), None)
                    self._add(*future.result())
                tick()
        finally:
            while wait(begun, 0.01).not_done:
                set_stop(table for table, _ in list(self._running.values()))

    def run(self, threads: int, tick: Callable[[], object]) -> None:
        threads = threads if self._rules.open(self._start, NEEDED, (), True).native else 1
        with ThreadPoolExecutor(threads) as pool:
            for ranges in self._rounds:
                self._round(pool, threads, ranges, tick)


def build_endgames(
    game: Game,
    out: storage.FilePath,
    *,
    pieces: int = 4,
    threads: int | None = None,
    memory: int | str | None = None,
    on_progress: Callable[[str], object] | None = None,
    force: bool = False,
) -> EndgameCounts:
    """Solve every position with up to so many pieces, and store them for `endgames=`.

    After Ctrl-C or a kill, the same call goes on from a checkpoint beside `out`.
    """
    contract.require_game(game)
    slices.require_hooks(game)
    check_watchers(on_progress=on_progress)
    threads = whole_number("threads", cores() if threads is None else threads, 1)
    start, began = usual_start(game), time.perf_counter()
    pieces = whole_number("pieces", pieces, 1)
    checkpoint = Path(f"{os.fspath(out)}.checkpoint").expanduser()

    def is_larger(details: dict[str, Any]) -> str | None:
        held = details["pieces"]
        return f"it has endgames of {held} pieces" if held > pieces else None

    for path in (out, checkpoint):
        claim_stored(path, KIND, start, force, why_keep=is_larger)
    budget = memory_budget(ENDGAME_MEMORY if memory is None else memory)
    building, saving = _Building(start, pieces, budget), Throttle(_SAVING_SECONDS)
    for path in () if force else (checkpoint, out):
        building.resume(path)
    saved = len(building.parts)

    def tick() -> None:
        nonlocal saved
        if on_progress is not None:
            on_progress(building.progress())
        if len(building.parts) > saved and saving.is_due():
            saved = len(building.parts)
            building.save(checkpoint)

    try:
        building.run(threads, tick)
    except (KeyboardInterrupt, LimitExceeded):
        if len(building.parts) > saved:
            building.save(checkpoint)
        raise
    building.save(out)
    checkpoint.unlink(missing_ok=True)
    counts = [part.counts for part in building.parts.values()]
    won, lost, unfinished, positions = (
        sum(each[name] for each in counts) for name in ("won", "lost", "unfinished", "positions")
    )
    longest = max((each["longest"] for each in counts), default=0)
    seconds = time.perf_counter() - began
    return EndgameCounts(won, unfinished - won - lost, lost, longest, seconds, positions)
