"""An endgame database, open for probing."""

from __future__ import annotations

import functools
import threading
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.compiler.finding import rules_for
from plywise.core.blame import blaming
from plywise.core.game import Game
from plywise.core.history import bare_copy
from plywise.core.identity import usual_start
from plywise.engines.endgames import files, kernel, probing
from plywise.engines.endgames.slices import NEEDED, RangeSolver, require_hooks, rounds_of
from plywise.engines.run.attempt import Attempt
from plywise.engines.run.workspace import Workspace
from plywise.runtime.evaluation import Evaluation
from plywise.runtime.memory import reserve
from plywise.runtime.table import address_of
from plywise.support import storage
from plywise.support.errors import FormatError
from plywise.support.limits import DEFAULT_MEMORY, SOLVING_MEMORY
from plywise.support.storage import FilePath

_SLICES_KEPT = 16


def _renumbered(plies: NDArray[np.int16], older: Game, count: int) -> NDArray[np.int16]:
    """`older` sets a position up by its number in the file, and gives its number now."""
    rules, numbers = rules_for(older, Evaluation()), np.zeros(len(plies), np.int32)
    while True:
        table = rules.open(older, NEEDED, (), True)
        with Attempt(rules, table, older, NEEDED) as attempt:
            space = Workspace(kernel.BUILDER, table, older, rules.profile, DEFAULT_MEMORY)
            space.record["targets"] = address_of(numbers)
            space.enter_root()
            space.run(kernel.renumber, len(plies))
            space.check()
        if attempt.is_sound:
            found = np.zeros(count, np.int16)
            found[numbers[plies != 0]] = plies[plies != 0]
            return found


class Database:
    def __init__(self, stored: storage.Stored) -> None:
        self.stored, self._parts = stored, files.parts_of(stored)
        self._slices: dict[int, NDArray[np.int16]] = {}
        self._lock = threading.RLock()

    def is_numbered_by(self, game: Game) -> bool:
        pieces = self.stored.details["pieces"]
        parts = [part for each in rounds_of(game, pieces) for part in each]
        self.count = parts[-1].stop if parts else 0
        if self.stored.version > 1:
            return [files.span(each.numbers) for each in self._parts] == [*map(files.span, parts)]
        with self._lock:
            if not self._slices:  # Version 1 has the plies of all, as one slice.
                plies, older = self.stored.arrays["plies"], getattr(game, "_first_numbering", None)
                if older and len(plies) == type(older := older()).endgame_count(older, pieces):
                    plies = _renumbered(plies, older, self.count)
                self._slices[0] = plies
        return len(self._slices[0]) == self.count

    @functools.cached_property
    def results(self) -> NDArray[np.uint8]:
        results = reserve(self.count // 4 + 1, np.uint8, at_random=True)
        for part in self._parts:
            part.add_to(results)
        return results

    @property
    def has_plies(self) -> bool:
        return sum(len(each.numbers) for each in self._parts) <= 1

    def _solved_again(self, start: Game, numbers: range) -> NDArray[np.int16]:
        rules = rules_for(start, Evaluation())
        while True:
            table = rules.open(start, NEEDED, (), True)
            with Attempt(rules, table, start, NEEDED) as attempt:
                solver = RangeSolver(rules, table, start, numbers, self.results, numbers.start)
                solver.solve(SOLVING_MEMORY)
            if attempt.is_sound:
                return solver.plies

    def slice_of(self, game: Game) -> tuple[int, NDArray[np.int16]]:
        """Its first number, and for each position the plies until a game ends or leaves it."""
        with blaming(game):
            index = 0 if self.has_plies else type(game).endgame_index(bare_copy(game))
        part = next((p for p in self._parts if p.numbers.start <= index < p.numbers.stop), None)
        if part is None:
            return 0, self._slices[0] if self.stored.version == 1 else np.zeros(0, np.int16)
        size = part.numbers.step
        first = index - (index - part.numbers.start) % size
        with self._lock:
            if first not in self._slices:
                if len(self._slices) == _SLICES_KEPT:
                    del self._slices[next(iter(self._slices))]
                self._slices[first] = (
                    self._solved_again(usual_start(game), range(first, first + size, size))
                    if part.plies is None
                    else np.frombuffer(bytearray(zlib.decompress(part.plies.data)), np.int16)
                )
            return first, self._slices[first]

    def probe_for(self, game: Game) -> tuple[int, object]:
        """The address of a `PROBE` for searches from this position, and what must stay alive."""
        record, (first, plies) = np.zeros(1, probing.PROBE), self.slice_of(game)
        fields: dict[str, Any] = {"first": first, "end": first + len(plies), "count": self.count}
        fields |= {"plies": address_of(plies), "results": address_of(self.results)}
        fields |= {"payoff": self.stored.details["payoff"], "has_plies": self.has_plies}
        for name, value in fields.items():
            record[name] = value
        return address_of(record), (self, record, plies)


@functools.lru_cache(maxsize=2)
def _read(path: FilePath, changed: int) -> Database:
    return Database(storage.read(path, {files.KIND: files.VERSION}))


def open_endgames(path: FilePath, game: Game) -> Database:
    require_hooks(game)
    if not isinstance(path, str | Path) or not (source := Path(path).expanduser()).is_file():
        raise FormatError(
            f"There is no endgame database at {path!r}. Make one with plywise endgames."
        )
    database = _read(source.resolve(), source.stat().st_mtime_ns)
    files.require_same_rules(database.stored, game, path)
    if not database.is_numbered_by(game):
        raise FormatError(
            f"{path} is unfinished, or numbers the positions in another way. Make it again."
        )
    return database
