"""Perft: counting the move sequences of a given length, which tests and times a game's rules."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from plywise.compiler.finding import rules_for
from plywise.core.blame import where
from plywise.core.game import Game
from plywise.engines.run import path as paths
from plywise.engines.run.attempt import Attempt
from plywise.engines.run.worker import Clock, Stopped, Worker
from plywise.engines.run.workspace import Workspace, rules_needed
from plywise.runtime import kernels as rule
from plywise.runtime.evaluation import Evaluation
from plywise.runtime.kernels import inlined, kernel, no_literal, record_type, record_view, routine
from plywise.support.errors import LimitExceeded
from plywise.support.options import Native, check_native, memory_budget, whole_number

# Numba would take the bare `PATH` for a supertype of the other engines' records, and warn.
_COUNTER = record_type("wanted_depth", "done", base=paths.PATH)
_counter_at = record_view(_COUNTER)
_DEPTH_AT_ONCE, _NODES_A_SLICE = 2, 1 << 20


@inlined
def _count_replies(path: Any, ply: int, first: int, count: int) -> None:
    """The last two plies are most of the work, so the line is written only if they fail."""
    rules, parent, leaves = path.rules, paths.state_at(path, ply), 0
    child = paths.scratch_state(path, ply + 1)
    for index in range(first, first + count):
        move = paths.move_at(path, index)
        rule.play(rules, (parent, child, move))
        leaves += rule.count_moves(rules, (child,))
        if paths.failed(path) or rule.stop_requested(rules):
            paths.fail(path, paths.STOPPED)
            paths.note_move(path, ply, move)
            return
    path.leaves += leaves


@routine
def _count(path: Any, ply: int, first: int) -> None:
    if not paths.count_node(path) or paths.is_drawn(path, ply):
        return
    if ply + 1 == path.wanted_depth:
        path.leaves += paths.count_moves(path, ply, first)
        return
    count = paths.list_moves(path, ply, first)
    if count and ply >= path.max_ply:
        paths.fail(path, paths.STOPPED)
        return
    if ply + 2 == path.wanted_depth and path.repetition == paths.ALLOWED:
        _count_replies(path, ply, first, count)
        return
    for index in range(first, first + count):
        paths.advance(path, ply, paths.move_at(path, index))
        _count(path, ply + 1, first + count)


@kernel("perft")
def _perft(address: int, nodes: int) -> int:
    """Goes on with the root's moves for about so many more nodes. Gives how many are left."""
    path = _counter_at(address, 0)
    if path.wanted_depth <= _DEPTH_AT_ONCE:
        _count(path, no_literal(0), no_literal(0))
        return 0
    paths.return_to(path, 0)
    count = 0 if paths.is_drawn(path, 0) else paths.list_moves(path, 0, 0)
    enough = path.nodes + nodes
    while path.done < count and path.nodes < enough and not paths.failed(path):
        paths.advance(path, 0, paths.move_at(path, path.done))
        _count(path, no_literal(1), count)
        path.done += 1
    return 0 if paths.failed(path) else int(count - path.done)


def _count_all(space: Workspace) -> None:
    """In slices, so that a long count goes on with its rules linked in."""
    space.enter_root()
    while space.run(_perft, _NODES_A_SLICE):
        pass


def perft(
    game: Game,
    depth: int,
    *,
    memory: int | str | None = None,
    native: Native = True,
    on_progress: Callable[[int], object] | None = None,
) -> int:
    """The number of move sequences of exactly this length. A chance move is a move.

    `on_progress` is given the count so far, many times a second.
    """
    depth, budget = whole_number("depth", depth, 0), memory_budget(memory)
    check_native(native)
    rules, needed = rules_for(game, Evaluation()), rules_needed(game)
    if depth == 0:
        return 1
    _perft.load()
    while True:
        table, clock = rules.open(game, needed, (), native), Clock()
        space = Workspace(_COUNTER, table, game, rules.profile, budget)
        space.record["wanted_depth"] = min(depth, 1 << 62)
        report = on_progress and partial(_report, on_progress, space)
        with suppress(Stopped), Attempt(rules, table, game, needed) as attempt:
            with Worker(table, clock) as worker:
                worker.run(partial(_count_all, space), report)
            if not space.check() and not clock.interrupted:
                line = where(game, space.current_line())
                raise LimitExceeded(
                    f"The game goes on past the limit of {space.max_ply} plies {line}"
                )
        if clock.interrupted:
            raise KeyboardInterrupt
        if attempt.is_sound:
            return int(space.record["leaves"])


def _report(on_progress: Callable[[int], object], space: Workspace) -> None:
    on_progress(int(space.record["leaves"]))
