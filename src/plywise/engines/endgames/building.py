"""`build_endgames`."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np

from plywise.compiler.finding import rules_for
from plywise.core import contract
from plywise.core.blame import blaming
from plywise.core.game import Game
from plywise.core.history import bare_copy
from plywise.core.identity import usual_start
from plywise.core.overwriting import claim_stored
from plywise.engines.endgames import kernel
from plywise.engines.endgames.files import KIND, Endgames, require_hooks, save_endgames
from plywise.engines.run.attempt import Attempt
from plywise.engines.run.worker import Clock, Stopped, Worker
from plywise.engines.run.workspace import Workspace
from plywise.runtime.evaluation import Evaluation
from plywise.runtime.table import RuleFault
from plywise.support import storage
from plywise.support.errors import LimitExceeded, RulesError, Unsupported
from plywise.support.limits import SOLVING_MEMORY
from plywise.support.options import memory_budget, whole_number

_BYTES_A_POSITION, _LEAST_MOVES_A_POSITION, _MOST_POSITIONS = 14, 2, 1 << 30
_NEEDED = {"utility", "endgame_index", "set_endgame"}


@dataclass(frozen=True)
class EndgameCounts:
    """Of the positions that are not finished, for the side to move."""

    won: int
    drawn: int
    lost: int
    longest: int
    """In plies."""
    seconds: float


def _position(start: Game, index: int) -> Game:
    with blaming(start):
        type(start).set_endgame(game := bare_copy(start), index)
    return game


def _complain(space: Workspace) -> None:
    complaint, index = int(space.record["complaint"]), int(space.record["done"])
    if complaint == kernel.OUT_OF_ROOM:
        raise LimitExceeded(
            f"The moves of {space.record['count']:,} positions do not fit in {space.memory:,} "
            "bytes. Give more memory=."
        )
    if complaint == kernel.UNEVEN_PAYOFFS:
        raise Unsupported("An endgame database is for games in which every win pays the same.")
    if complaint:
        fault = (
            "has another endgame_index()"
            if complaint == kernel.MISNUMBERED
            else "has a move that leads out of the database"
        )
        raise RulesError(
            f"The position from set_endgame({index}) {fault}:\n{_position(space.game, index)}"
        )


def _solve(
    space: Workspace, count: int, clock: Clock, report: Callable[[str], object]
) -> tuple[np.ndarray, int]:
    record, run = space.record, kernel.build.load()
    record["count"], record["win"], record["repetition"] = count, math.nan, 0
    record["child_room"] = (space.memory - count * _BYTES_A_POSITION) // 4
    space.reserve("children", int(record["child_room"]), np.int32)
    space.reserve("starts", count + 1)
    space.reserve("open", count + 1, np.int32)
    plies, longest = space.reserve("plies", count, np.int16), 0
    with Worker(space.table, clock) as worker:
        worker.run(space.enter_root)
        worker.run(
            partial(run, space.address, kernel.LIST_MOVES),
            lambda: report(f"Listing moves: {record['done']:,} of {count:,}"),
        )
        if fault := int(space.table.context["fault"]):
            line = [space.table.read_move(words) for words in space.line[1 : record["ply"]]]
            raise RuleFault(fault, line, _position(space.game, int(record["done"])))
        _complain(space)
        while not clock.expired and worker.run(partial(run, space.address, longest + 1)):
            report(f"Ply {(longest := longest + 1)}: {record['open_count']:,} positions still open")
            if longest == np.iinfo(np.int16).max:
                raise LimitExceeded(f"Some endgames last over {longest:,} plies.")
    return plies, longest


def build_endgames(
    game: Game,
    out: storage.FilePath,
    *,
    pieces: int = 4,
    memory: int | str | None = None,
    on_progress: Callable[[str], object] | None = None,
    force: bool = False,
) -> EndgameCounts:
    """Solve every position with up to so many pieces, and store them for `endgames=`."""
    contract.require_game(game)
    require_hooks(game)
    claim_stored(out, KIND, usual_start(game), force)
    start, budget = usual_start(game), memory_budget(SOLVING_MEMORY if memory is None else memory)
    with blaming(start):
        count = type(start).endgame_count(start, pieces := whole_number("pieces", pieces, 1))
    if (
        count > _MOST_POSITIONS
        or count * (_BYTES_A_POSITION + 4 * _LEAST_MOVES_A_POSITION) > budget
    ):
        raise LimitExceeded(
            f"{pieces} pieces make {count:,} positions, which do not fit in {budget:,} bytes of "
            "memory=."
        )
    rules = rules_for(start, Evaluation())
    if (
        rules.profile.players != 2
        or rules.profile.has_chance
        or not rules.profile.payoffs.constant_sum
    ):
        raise Unsupported(
            "An endgame database is for two players with opposed payoffs and no chance."
        )
    while True:
        table, clock = rules.open(start, _NEEDED, (), True), Clock()
        space = Workspace(kernel.BUILDER, table, start, rules.profile, budget)
        with suppress(Stopped), Attempt(rules, table, start, _NEEDED) as attempt:
            plies, longest = _solve(space, count, clock, on_progress or str)
        if clock.interrupted:
            raise KeyboardInterrupt
        if not attempt.is_sound:
            continue
        save_endgames(
            out,
            start,
            Endgames(
                plies,
                float(np.nan_to_num(space.record["win"], posinf=np.inf, neginf=-np.inf)),
                pieces,
            ),
        )
        return EndgameCounts(
            int((plies > 0).sum()),
            int(space.record["open_count"]),
            int((plies < 0).sum()),
            longest,
            clock.elapsed,
        )
