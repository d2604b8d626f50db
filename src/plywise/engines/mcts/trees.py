"""One thread's tree: its memory, and its passing from one search to the next."""

from __future__ import annotations

import copy
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.engines.mcts import nodes, reuse_kernel
from plywise.engines.run.workspace import Workspace
from plywise.engines.search import averages, playouts
from plywise.runtime.abi import WORD
from plywise.runtime.codec import DoesNotFit
from plywise.runtime.memory import borrow, reserve
from plywise.runtime.table import Table, address_of

_TREE_SHARE = 0.85
_ALWAYS = np.iinfo(np.int64).max


@dataclass(frozen=True)
class Parts:
    """What a tree has beyond plain UCT's."""

    proofs: bool
    rave: bool


class Tree:
    is_a_view = False

    def __init__(self, table: Table, parts: Parts, memory: int) -> None:
        self.table, self.parts, self.size = table, parts, 1
        extras = parts.proofs * WORD * (table.players + 1) + parts.rave * nodes.RAVE.itemsize
        node_bytes = nodes.NODE.itemsize + WORD * table.move_words + extras
        room = min(int(memory * _TREE_SHARE) // node_bytes, (1 << 31) - 1)
        self.nodes = borrow(self, room * nodes.NODE.itemsize).view(nodes.NODE)
        self.nodes[:1] = np.zeros(1, nodes.NODE)
        self.edges = reserve((room, table.move_words), np.int64, at_random=True)
        self.proofs = reserve((room * parts.proofs, table.players + 1), np.float64)
        self.rave = reserve(room * parts.rave, nodes.RAVE, at_random=True)
        self.averages = reserve(averages.SLOTS, averages.AVERAGE)

    def view(self) -> Tree:
        """For another thread to work on the same nodes."""
        other = copy.copy(self)
        other.is_a_view, other.averages = True, reserve(averages.SLOTS, averages.AVERAGE)
        return other

    def children(self, index: int) -> range:
        first = int(self.nodes["first"][index])
        return range(first, first + int(self.nodes["count"][index]))

    def attach(self, space: Workspace, root_moves: int) -> None:
        record = space.record
        record["tree"], record["edges"] = address_of(self.nodes), address_of(self.edges)
        record["proofs"] = address_of(self.proofs) * self.parts.proofs
        record["rave"] = address_of(self.rave) * self.parts.rave
        record["has_rave"], record["averages"] = self.parts.rave, address_of(self.averages)
        record["notes_movers"] |= self.parts.rave
        record["tree_size"], record["tree_room"] = self.size, len(self.nodes)
        self._zero, self._scale = record["zero"], record["scale"]
        record["root_state"] = address_of(space.root)
        record["lowest_seen"], record["highest_seen"] = math.inf, -math.inf
        self.totals = space.reserve("root_totals", (root_moves, self.table.players + 1), np.float64)
        self.bests = space.reserve("root_bests", (root_moves, 2), np.float64)
        space.reserve("trail", space.max_ply + 2)
        space.reserve("players_of_moves", nodes.RAVE_SLOTS * self.parts.rave)
        if record["repetition"]:
            seen = space.reserve("seen", playouts.SEEN_SLOTS)
            seen[space.keys[: record["past"] + 1, 0] % playouts.SEEN_SLOTS] = _ALWAYS

    def clear(self, space: Workspace) -> None:
        self.size = space.record["tree_size"] = 1
        self.nodes[:1] = np.zeros(1, nodes.NODE)

    def _follow(self, moves: Sequence[Any]) -> int | None:
        index = 0
        for move in moves:
            below = self.children(index)
            try:
                wanted = self.table.write_move(move)
            except DoesNotFit:
                return None
            found = np.flatnonzero((self.edges[below.start : below.stop] == wanted).all(axis=1))
            if not len(found):
                return None
            index = below[found[0]]
        return index if self.children(index) else None

    def move_on(self, space: Workspace, moves: Sequence[Any]) -> None:
        """Keep what lies after these moves, for a search in this workspace."""
        index = self._follow(moves)
        if index is not None:
            space.reserve("marks", self.size, np.int32)
            reuse_kernel.keep_subtree.load()(space.address, index)
            space.reserve("marks", 0)
            self.size = int(space.record["tree_size"])
        if index is None or not space.check():
            self.clear(space)
        elif not self.table.native:  # Each interpreted table numbers moves in its own way.
            numbers, places = np.unique(self.edges[1 : self.size, 0], return_inverse=True)
            renumbered = [space.table.write_move(self.table.read_move([n]))[0] for n in numbers]  # type: ignore[arg-type]
            self.edges[1 : self.size, 0] = np.array(renumbered)[places]
        self.table = space.table

    def proof(self, index: int) -> NDArray[np.float64] | None:
        return self.proofs[index] if self.nodes["is_proven"][index] else None

    def mean(self, index: int) -> float:
        """In the game's own utility, for the player who moved there."""
        return float(self.nodes["mean"][index] / self._scale + self._zero)
