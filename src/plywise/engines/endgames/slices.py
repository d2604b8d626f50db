"""A game's slices, checked, and the memory in which a range of them is solved."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.compiler.rules import Rules
from plywise.core.blame import blaming
from plywise.core.game import Game, defines
from plywise.core.history import bare_copy
from plywise.engines.endgames import kernel
from plywise.engines.run.worker import Stopped
from plywise.engines.run.workspace import Workspace
from plywise.runtime.memory import reserve
from plywise.runtime.table import RuleFault, Table, address_of
from plywise.support.errors import LimitExceeded, RulesError, Unsupported

NEEDED = {"utility", "endgame_index", "set_endgame"}
BYTES_A_POSITION, BYTES_A_MOVE, LARGEST_SLICE = 34, 8, 1 << 30
_AT_ONCE, _STACKS = 1 << 20, 16 << 20


def require_hooks(game: Game) -> None:
    hooks = "endgame_count", "endgame_index", "set_endgame"
    if missing := [f"{hook}()" for hook in hooks if not defines(game, hook)]:
        raise Unsupported(
            f"An endgame database needs {' and '.join(missing)}, which {type(game).__name__} lacks."
        )


def rounds_of(game: Game, pieces: int) -> list[list[range]]:
    with blaming(game):
        count = type(game).endgame_count(game, pieces)
        rounds = [list(each) for each in type(game).endgame_slices(game, pieces)] if count else []
    parts, end = [part for each in rounds for part in each], 0
    for part in parts:
        is_sound = isinstance(part, range) and part and part.start == end
        end = part.stop if is_sound and (part.stop - end) % part.step == 0 else -1
    if end != count:
        raise RulesError(
            f"endgame_slices() must give ranges that follow each other from 0 to {count:,}, each "
            "a whole number of steps."
        )
    return [each for each in rounds if each]


def _position(start: Game, index: int) -> Game:
    with blaming(start):
        type(start).set_endgame(game := bare_copy(start), index)
    return game


class RangeSolver:
    def __init__(
        self, rules: Rules, table: Table, start: Game, part: range, results: Any, solved: int
    ) -> None:
        """`results` has those of the first so many positions."""
        self._part, self._start = part, start
        space = self._space = Workspace(kernel.BUILDER, table, start, rules.profile, _STACKS)
        record = self.record = space.record
        self.results = reserve((part.stop + 3) // 4 - part.start // 4, np.uint8, at_random=True)
        record["own_results"] = address_of(self.results) - part.start // 4
        record["results"], record["solved"] = address_of(results), solved
        record["own_first"] = record["first"] = record["done"] = part.start
        record["count"], record["win"], record["repetition"] = part.step, math.nan, 0
        for name in ("first_edges", "first_sources", "waiting"):
            space.reserve(name, part.step + 1, at_random=True)
        for name in ("queue", "best"):
            space.reserve(name, part.step, np.int32, at_random=True)
        self.plies: NDArray[np.int16] = space.reserve("plies", part.step, np.int16)
        """Of the last slice."""

    def solve(self, memory: int) -> None:
        space, record, part = self._space, self.record, self._part
        room = record["edge_room"] = max(memory - part.step * BYTES_A_POSITION, 0) // BYTES_A_MOVE
        for name in ("targets", "sources"):
            space.reserve(name, room + 1, np.int32, at_random=True)
        space.enter_root()
        while record["done"] < part.stop:
            space.run(kernel.solve_until, min(int(record["done"]) + _AT_ONCE, part.stop))
            try:
                if not space.check():
                    raise Stopped
            except RuleFault as fault:
                position = _position(self._start, int(record["done"]))
                raise RuleFault(fault.code, fault.line[1:], position) from None
            self._complain(memory)

    def _complain(self, memory: int) -> None:
        complaint, index = int(self.record["complaint"]), int(self.record["done"])
        if complaint == kernel.OUT_OF_ROOM:
            raise LimitExceeded(
                f"The moves of {self._part.step:,} positions do not fit in {memory:,} bytes. "
                "Give more memory=."
            )
        if complaint == kernel.TOO_LONG:
            raise LimitExceeded(f"Some endgames last over {np.iinfo(np.int16).max:,} plies.")
        if complaint == kernel.UNEVEN_PAYOFFS:
            raise Unsupported("An endgame database is for games in which every win pays the same.")
        if complaint:
            fault = (
                "has another endgame_index()"
                if complaint == kernel.MISNUMBERED
                else "has a move that leads out of the database, or to a later slice"
            )
            raise RulesError(
                f"The position from set_endgame({index}) {fault}:\n{_position(self._start, index)}"
            )
