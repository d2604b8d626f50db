"""Games side by side: copies of the records of one loop, its seat and its search.

They take turns on one thread, so they share all memory but what lasts from one turn to the next.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.engines.mcts import nodes
from plywise.engines.mcts.picking import COLUMNS
from plywise.engines.playing import records
from plywise.engines.playing.seats import ROOT_ROOM, Thinker
from plywise.engines.run import path as paths
from plywise.engines.run.workspace import Workspace
from plywise.engines.search.playouts import SEEN_SLOTS
from plywise.runtime.abi import SLACK, WORD
from plywise.runtime.memory import reserve
from plywise.runtime.table import address_of

_FEWEST_CHILDREN, _MOST_CHILDREN = 160, 1024


def _addresses(array: NDArray[Any]) -> NDArray[np.int64]:
    return np.asarray(address_of(array) + array.strides[0] * np.arange(len(array)))


class Slots:
    def __init__(self, space: Workspace, thinker: Thinker, count: int, **fields: Any) -> None:
        self._table, self._kept = space.table, list[Any]()
        space.reserve("seatings", space.table.players)
        space.reserve("seconds", space.table.players)
        self.loops = np.repeat(space.record, count)
        self.seats, self.games = np.zeros(count, records.SEAT), np.zeros(count, records.GAME)
        for name, value in (thinker.fields | fields).items():
            self.seats[name] = value
        self.seats["loop"], self.seats["move"] = _addresses(self.loops), space.record["answer"]
        self.loops["seats"], self.loops["games"] = _addresses(self.seats), _addresses(self.games)
        plies, loop = int(space.record["line_room"]), space.record
        self._lines = self._own(self.loops, line=plies * loop["move_size"])
        self._own(self.loops, states=2 * loop["state_size"])
        self._own(self.loops, keys=(plies + thinker.space.max_ply + 2) * paths.KEY_SIZE)
        self._search_line = thinker.space.line
        self._searches: Any = [thinker.space.record]
        if count > 1:
            self._part_trees(thinker.space.record, thinker.fields["nodes"])

    def _own(self, owners: NDArray[Any], **sizes: int) -> NDArray[Any]:
        """Give each record so many bytes of its own for each field."""
        for name, size in sizes.items():
            self._kept.append(reserve((len(owners), int(size + SLACK) // WORD), np.int64))
            owners[name] = _addresses(self._kept[-1])
        return np.asarray(self._kept[-1])

    def _part_trees(self, search: Any, simulations: int) -> None:
        children = min(_FEWEST_CHILDREN + 2 * search["move_count"], _MOST_CHILDREN)
        room = min(2 * (ROOT_ROOM + children * simulations), search["tree_room"])
        searches = self._searches = np.repeat(search, len(self.seats))
        searches["tree_room"], values = room, (search["players"] + 1) * WORD
        self._own(searches, tree=room * nodes.NODE.itemsize, edges=room * search["move_size"])
        self._own(searches, proofs=room * values, root_totals=ROOT_ROOM * values)
        self._own(searches, saved_trails=(search["max_ply"] + 2) * WORD, seen=SEEN_SLOTS * WORD)
        self._own(searches, root_state=search["state_size"])
        self._own(self.seats, scratch=ROOT_ROOM * WORD * COLUMNS)
        self._kept.append(fresh := searches.copy())
        self.seats["search"], self.seats["fresh"] = _addresses(searches), _addresses(fresh)
        self.seats["root"] = searches["root_state"]

    def line(self, slot: int) -> list[Any]:
        """From the start, to where the rules were last called."""
        loop, words = self.loops[slot], self._table.move_words
        played = self._lines[slot, : loop["ply"] * words].reshape(-1, words)
        is_thinking = loop["asked"] != records.NOBODY
        searched = self._search_line[: self._searches[slot]["ply"] * is_thinking]
        return list(map(self._table.read_move, [*played, *searched]))
