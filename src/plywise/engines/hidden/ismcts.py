"""Feeding the ISMCTS kernel with worlds, on a tree for each thread, and reading their roots."""

from __future__ import annotations

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from plywise.compiler.profile import Profile
from plywise.core import contract, hiding
from plywise.core.advice import Advice
from plywise.core.game import Game, Simultaneous, hides_state
from plywise.core.history import History, past_of
from plywise.core.notation import as_key
from plywise.engines.hidden import ismcts_kernel, records, rounds
from plywise.engines.hidden.worlds import Worlds, write_world
from plywise.engines.run.root import Root
from plywise.engines.run.worker import Stopped, Worker, run_together
from plywise.engines.run.workspace import OutOfRoom, Workspace
from plywise.engines.search import averages
from plywise.engines.search.engine import Memory, describe_playouts, use_averages
from plywise.engines.search.recipe import Recipe
from plywise.engines.search.settings import Settings
from plywise.runtime.abi import WORD
from plywise.runtime.memory import reserve
from plywise.runtime.table import RuleFault, Table, address_of

RULES_NEEDED = frozenset({"utility", "observe", "playout_move", "evaluate"})
EXPLORATION = 0.7
_KEPT = ("tree_size", "edge_count", "root_known", "root_time")


class Tree:
    """One thread's memory, which outlasts a search."""

    def __init__(self, move_words: int, memory: int) -> None:
        edge_bytes = records.EDGE.itemsize + records.NODE.itemsize + move_words * WORD
        room = min(memory // 2 // edge_bytes, 1 << 30)
        self.buckets, self.tree = (
            reserve(records.BUCKETS, np.int32),
            reserve(room + 1, records.NODE),
        )
        self.edges = reserve(room, records.EDGE)
        self.edge_moves = reserve((room, move_words), np.int64)
        self._record: Any = None

    def attach(self, record: Any) -> None:
        for name in ("buckets", "tree", "edges", "edge_moves"):
            record[name] = address_of(getattr(self, name))
        for name in _KEPT if self._record is not None else ():
            record[name] = self._record[name]
        self._record, record["edge_room"] = record, len(self.edges)


def workspace_for(
    game: Game, table: Table, profile: Profile, settings: Settings, tree: Tree, root_room: int
) -> Workspace:
    space = Workspace(records.SEARCH, table, game, profile, settings.budget, False)
    record, recipe = space.record, settings.recipe or Recipe()
    given = recipe.exploration if settings.exploration is None else settings.exploration
    if root_room > len(tree.edges) // 2:
        raise OutOfRoom(f"{root_room:,} moves do not fit in {settings.budget:,} bytes.")
    tree.attach(record)
    describe_playouts(space, profile, is_informed=True)
    use_averages(space, recipe.rivals or 1)
    space.reserve("averages", averages.SLOTS * int(record["has_averages"]), averages.AVERAGE)
    record["exploration"] = EXPLORATION if given is None else given
    record["bound"] = profile.finite_bound
    record["has_rounds"] = isinstance(game, Simultaneous)
    record["is_open"] = not hides_state(game)
    space.reserve_states("levels", records.LEVELS)
    space.reserve("key", 2)
    space.reserve("minds", table.players, records.MIND)
    space.reserve("choices", records.LEVELS, records.CHOICE)
    space.reserve("root_totals", (root_room, table.players + 1), np.float64)
    space.reserve("round", table.players, records.CHOICE)
    space.reserve("cells", (rounds.CELLS, table.players + 1), np.float64)
    space.reserve("options", (table.players, rounds.CELLS), rounds.OPTION)
    space.reserve("root_odds", root_room, np.float64)
    return space


@dataclass
class _Kept:
    trees: list[Tree]
    rules: object
    player: int
    root: Game
    past: History


class Ismcts:
    """Threads share only the worlds, and their roots are added up. So a run repeats."""

    def __init__(
        self,
        root: Root,
        tables: Sequence[Table],
        profile: Profile,
        settings: Settings,
        memory: Memory,
    ) -> None:
        self._root, self._limit, table = root, settings.nodes, tables[0]
        past, program = past_of(root.game), getattr(table, "program", None)
        self._before, self._played = self._last_root(memory.pop("ismcts", None), past, tables)
        share = settings.budget // len(tables)
        self._trees = (
            self._before.trees if self._before else [Tree(table.move_words, share) for _ in tables]
        )
        self._spaces = [
            workspace_for(root.game, own, profile, settings, tree, len(root.moves))
            for own, tree in zip(tables, self._trees, strict=True)
        ]
        self._pool = table.new_states(records.POOL)
        rng = random.Random(f"ismcts {settings.seed or 0}")
        for space in self._spaces:
            space.record["pool"], space.record["player"] = address_of(self._pool), root.player
            space.record["random"] = rng.getrandbits(63)
        # A mix that came out the same in every search would be none.
        self._luck = (random.Random() if settings.seed is None else rng).random()
        if program is not None and root.mover >= 0:
            memory["ismcts"] = _Kept(self._trees, program, root.player, root.copy, past)

    def _last_root(
        self, kept: _Kept | None, past: History, tables: Sequence[Table]
    ) -> tuple[_Kept | None, tuple[Any, ...]]:
        """And the moves since, if its trees can serve again."""
        if kept is None or (kept.player, len(kept.trees)) != (self._root.mover, len(tables)):
            return None, ()
        earlier, since = past.moves[: len(kept.past.moves)], past.moves[len(kept.past.moves) :]
        is_later = past.start is kept.past.start and earlier == kept.past.moves
        is_sound = kept.rules is getattr(tables[0], "program", None) and is_later
        return (kept, since) if is_sound and len(since) < records.LEVELS else (None, ())

    def _move_on(self, space: Workspace, before: Game) -> None:
        write_world(space.table, before, space.reserved("levels")[0])
        space.write_line(self._played, before)
        space.run(ismcts_kernel.simulate, ismcts_kernel.MOVE_ON)
        try:
            space.check()
        except RuleFault as fault:
            raise RuleFault(fault.code, self._played, before) from None

    def _count(self, field: str) -> int:
        return sum(int(space.record[field]) for space in self._spaces)

    def advise(self, worlds: Worlds, worker: Worker) -> Iterator[Advice]:
        spaces, threads = self._spaces, len(self._spaces)
        if self._before is not None:
            for space in spaces:
                worker.run(partial(self._move_on, space, self._before.root))
        while True:
            done = self._count("nodes")
            count = records.simulations_after(done // threads) * threads
            count = count if self._limit is None else min(count, self._limit - done)
            worlds.fill(pool := self._pool[: min(count, records.POOL)])
            if not done:
                self._require_same_moves(0)
            jobs = []
            for number, space in enumerate(spaces):
                space.record["pool_count"] = len(pool)
                own = (count + threads - 1 - number) // threads
                jobs.append((space.table, partial(space.run, ismcts_kernel.simulate, own)))
            worker.run(partial(run_together, jobs))
            is_finished = all([self._check(space) for space in spaces])  # noqa: C419
            if self._count("nodes"):
                yield self._advice()
            if not is_finished:
                raise Stopped

    def _check(self, space: Workspace) -> bool:
        world = int(space.record["world"])
        try:
            is_finished = space.check()
        except RuleFault as fault:
            start = self._spaces[0].table.read_state(self._pool[world])
            raise RuleFault(fault.code, fault.line, start) from None
        if space.record["is_telltale"]:
            self._require_same_moves(world)
            raise hiding.telltale_turn(self._root.game)
        return is_finished

    def _require_same_moves(self, number: int) -> None:
        root = self._root
        if root.mover >= 0:
            world = self._spaces[0].table.read_state(self._pool[number])
            hiding.require_same_moves(root.game, root.moves, hiding.at_turn_of(world, root.mover))

    def _advice(self) -> Advice:
        root, nodes = self._root, self._count("nodes")
        if root.mover < 0:
            totals = np.sum([space.reserved("root_totals")[0] for space in self._spaces], 0)
            return Advice(None, (totals[1:] / nodes).tolist(), nodes=nodes)
        sums: dict[bytes, Any] = defaultdict(float)
        for space, tree in zip(self._spaces, self._trees, strict=True):
            space.run(ismcts_kernel.simulate, ismcts_kernel.SETTLE)
            node = tree.tree[space.record["root"]]
            edges = slice(node["first"], node["first"] + node["count"])
            own = (space.reserved(name)[: node["count"]] for name in ("root_odds", "root_totals"))
            rows = np.column_stack([tree.edges["visits"][edges], *own])
            for words, row in zip(tree.edge_moves[edges], rows, strict=True):
                sums[words.tobytes()] += row
        table, rows = self._spaces[0].table, np.array(list(sums.values()))
        tried = np.flatnonzero(rows[:, 0])
        moves = [
            table.read_move(np.frombuffer(key, np.int64))
            for key in np.array([*sums], object)[tried]
        ]
        return _advice_from(moves, rows[tried], root, nodes, self._luck)


def _advice_from(moves: list[Any], rows: Any, root: Root, nodes: int, luck: float) -> Advice:
    """A row has a move's visits, its odds, its simulations in this search, and their payoffs."""
    visits, odds, counts, keys = rows[:, 0], rows[:, 1], rows[:, 2], list(map(as_key, moves))
    overall = rows[:, 3:].sum(0) / nodes
    means = np.where(counts[:, None] > 0, rows[:, 3:] / counts.clip(1)[:, None], overall)
    worth = dict(zip(keys, means[:, root.mover].tolist(), strict=True))
    counted = dict(zip(keys, map(int, visits), strict=True))
    if not isinstance(root.game, Simultaneous):
        best = np.lexsort([means[:, root.mover], visits])[-1]
        return Advice(moves[best], means[best].tolist(), worth, nodes, counted)
    mix = dict(zip(keys, (odds / odds.sum()).tolist(), strict=True))
    ordered = contract.sorted_moves(moves)
    drawn = np.searchsorted(np.cumsum([mix[as_key(move)] for move in ordered]), luck, "right")
    move = ordered[min(int(drawn), len(ordered) - 1)]
    values = (odds @ means / odds.sum()).tolist()
    return Advice(move, values, worth, nodes, counted, probabilities=mix)
