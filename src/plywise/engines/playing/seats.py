"""Setting a search up once, so that a kernel can run it on any position of a game."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from plywise.compiler.rules import Rules
from plywise.core.game import Game, defines, hides_state
from plywise.engines.alphabeta.configuring import LEARNT, gains_for
from plywise.engines.hidden import histories, history_kernel, ismcts, ismcts_kernel
from plywise.engines.hidden import records as hidden
from plywise.engines.hidden.sampler import Sampler
from plywise.engines.mcts.monte_carlo import MonteCarlo
from plywise.engines.mcts.picking import COLUMNS
from plywise.engines.networks.batches import number_moves
from plywise.engines.networks.encoding.encoding import encoding
from plywise.engines.playing import depth_kernel, gumbel_kernel, hidden_kernel, records, tree_kernel
from plywise.engines.run.root import Root
from plywise.engines.run.workspace import Workspace
from plywise.engines.search.engine import Engine
from plywise.engines.search.methods import method_by_samples
from plywise.engines.search.settings import Settings
from plywise.engines.search.trained_settings import unpacked
from plywise.engines.searching import SearchJob, lines_for
from plywise.runtime.abi import WORD
from plywise.runtime.kernels import Kernel
from plywise.runtime.memory import reserve
from plywise.runtime.table import RuleFault, Table, address_of
from plywise.support.errors import PlywiseError
from plywise.support.limits import MAX_DEPTH

ROOT_ROOM, _TABLE_NODES, _NODES_A_SECOND = 4096, 1 << 10, 1e7


@dataclass(frozen=True)
class Seating:
    """How a player chooses. With neither `settings` nor `ask`, at random."""

    settings: Settings | None = None
    ask: Callable[[Game, int, bool], Any] | None = None
    """Given the position, a seed, and whether the game is new to it. It backs up a search."""
    blunders: float = 0.0
    shuffles: bool = False
    """Whether alpha-beta takes equal moves in a random order."""
    is_steady: bool = False
    """Whether `ask` always gives one answer for a position."""


class Thinker:
    """A search, with the fields of `records.SEAT` by which the loop runs it."""

    def __init__(self, rules: Rules, needed: Any, space: Workspace, engine: Kernel) -> None:
        self.rules, self.needed, self.space = rules, needed, space
        self.walk: Workspace | None = None
        self.fields: dict[str, Any] = {"search": space.address, "root": address_of(space.root)}
        self.kept: list[Any] = []
        self._engine, self._spans = engine, list[tuple[int, ...]]()

    def wipe(self, array: Any, value: int = 0, lasts: bool = False) -> None:
        self._spans.append((address_of(array), array.nbytes // WORD, value, lasts))

    def finish(self, think: Kernel, settings: Settings) -> Thinker:
        space = self.space
        if "fits" in (space.record.dtype.names or ()) and space.record["fits"]:
            self.wipe(space.reserved("fits"))
        arrays = {
            "fresh": np.frombuffer(space.record.tobytes(), np.int64),
            "wiped": np.array(self._spans, records.SPAN),
            "scratch": reserve(ROOT_ROOM * COLUMNS, np.float64),
        }
        self.kept.append(arrays)
        self.fields |= {name: address_of(array) for name, array in arrays.items()}
        self.fields |= {
            "think": think.address(),
            "record_words": len(arrays["fresh"]),
            "wiped_count": len(self._spans),
            "root_room": min(ROOT_ROOM, space.move_room // 2),
            "nodes": min(settings.nodes or records.NO_LIMIT, records.NO_LIMIT),
            "seconds": settings.seconds or 0.0,
            "depth": min(settings.depth or space.max_ply, space.max_ply),
        }
        return self

    def link(self, seat: Any, seconds: float) -> None:
        """Give the seat the quickest code so far, after it has run for this long."""
        walking = [("walk_entry", self.walk, history_kernel.run)] if self.walk else []
        for field, space, kernel in (("entry", self.space, self._engine), *walking):
            linked: Any = space.table.entry(kernel, space.record)
            if space.table.native:
                linked.has_run(seconds)
            seat[field] = linked.address if space.table.native else kernel.address()

    def check(self, seat: Any, start: Game, line: list[Any]) -> bool:
        """As `Workspace.check`, in a game that has come by this line."""
        is_walking = self.walk is not None and not seat["is_simulating"]
        try:
            return (self.walk if is_walking and self.walk else self.space).check()
        except RuleFault as fault:
            if "pool" in (self.space.record.dtype.names or ()) and not is_walking:
                world = self.space.reserved("pool")[self.space.record["world"]]
                raise RuleFault(
                    fault.code, fault.line, self.space.table.read_state(world)
                ) from None
            raise RuleFault(fault.code, line * (not is_walking) + fault.line, start) from None


def _can_be_seated(settings: Settings) -> bool:
    is_limited = bool(settings.nodes or settings.depth or settings.seconds)
    is_plain = not (settings.all_moves or settings.among or settings.endgames or settings.network)
    is_alone = settings.threads == 1 and settings.on_progress is None and settings.lines == 1
    return is_limited and is_plain and is_alone and 0 not in (settings.nodes, settings.depth)


def thinker_for(start: Game, seating: Seating) -> Thinker | None:
    """`None` where the search needs Python between its moves, or within them."""
    if (settings := seating.settings) is None:
        return None
    if not _can_be_seated(settings := unpacked(start, settings)) or settings.native is False:
        return None
    if (method := method_by_samples(start, settings)) is not None:
        return _by_ismcts(start, settings) if method == "ismcts" else None
    if lines_for(start, settings):
        return None
    job = SearchJob(start, settings)
    if not (table := job.open()).native or job.method == "puct":
        return None
    is_selective = "selective" in gains_for(start, job.settings, job.method)
    if settings.deepening is False or (is_selective and not seating.shuffles):
        return None  # It would not search as it does alone.
    with suppress(PlywiseError):  # Too little memory for so many moves.
        return thinker_of(job, table, start)
    return None


def thinker_of(job: SearchJob, table: Table, start: Game, noted: str | None = None) -> Thinker:
    """In self-play, `noted` is the source of the inputs."""
    root = Root(start, [None] * ROOT_ROOM, -1, start)
    engine = job.engine(root, table, job.rules.profile, job.settings, job.method, job.open)
    thinker = Thinker(job.rules, job.needed, engine.space, engine.kernel)
    thinker.kept.append(engine)
    if not isinstance(engine, MonteCarlo):
        return _by_depth(thinker, engine)
    engine.prepare_for_any_root()
    engine.space.reserve("marks", int(engine.record["tree_room"]) + 4, np.int32)
    if noted and not engine.record["move_slots"]:
        number_moves(engine.space, encoding(start, noted).moves)
    return thinker.finish((gumbel_kernel if noted else tree_kernel).think, engine.settings)


def _by_depth(thinker: Thinker, engine: Engine) -> Thinker:
    space, record, settings = engine.space, engine.record, engine.settings
    names: Any = record.dtype.fields
    usual = _TABLE_NODES + int(_NODES_A_SECOND * (settings.seconds or 0))
    # Tables are emptied for each move, so they are as small as the search.
    record["nodes"] = record["node_limit"] = min(settings.nodes or usual, 1 << 16)
    engine.prepare_for_any_root()
    if "roots" in names:
        for name in (*LEARNT, "past_filter"):
            if record[name] and (record["ordering"] or record["selective"]):
                thinker.wipe(space.reserved(name), lasts=bool(record["selective"]))
        if record["ordering"]:
            thinker.wipe(space.reserved("killers"), -1)
    elif record["table"]:
        thinker.wipe(space.reserved("table"))
    if "values" in names:
        thinker.fields |= {"values": record["values"], "value_count": space.table.players}
    elif "value" in names:
        thinker.fields |= {"values": space.address + names["value"][1], "value_count": 1}
    thinker.fields |= {
        "player_at": space.address + names["player"][1],
        "horizons": space.address + names["horizons"][1],
        **{name: record[name] for name in ("best_lines", "best_lengths")},
        "is_alphabeta": "roots" in names,
        "stops_at_a_win": engine.profile.payoffs.simply_won_or_lost,
    }
    return thinker.finish(depth_kernel.think, settings)


def _by_ismcts(start: Game, settings: Settings) -> Thinker | None:
    if defines(start, "resample") and hides_state(start):
        return None
    sampler = Sampler(start, 0, settings, ismcts.RULES_NEEDED)
    table, profile = sampler.table, sampler.rules.profile
    if not table.native:
        return None
    tree = ismcts.Tree(table.move_words, settings.budget)
    room = min(ROOT_ROOM, len(tree.edges) // 2)
    space = ismcts.workspace_for(start, table, profile, settings, tree, room)
    space.reserve_states("pool", hidden.POOL)
    thinker = Thinker(sampler.rules, sampler.needed, space, ismcts_kernel.simulate)
    thinker.kept.append(tree)
    thinker.wipe(space.reserved("averages"))
    if hides_state(start):
        walk = thinker.walk = histories.workspace_for(start, table, profile, MAX_DEPTH)
        walk.record["pool"] = space.record["pool"]
        thinker.fields |= {"walk": walk.address, "walk_room": MAX_DEPTH}
    thinker.finish(hidden_kernel.think, settings).fields["root_room"] = room
    return thinker
