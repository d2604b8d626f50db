"""The memory of a threat-space search, over lines of numbered points."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Collection
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from plywise.core import weights
from plywise.engines.networks.network import aligned
from plywise.engines.run.worker import Clock, alongside
from plywise.engines.threats import (
    attack_kernel,
    board,
    follow_kernel,
    network,
    root_kernel,
    strategies,
    zones,
)
from plywise.engines.threats.candidates import FOURS_ONLY
from plywise.engines.threats.lines import Lines
from plywise.engines.threats.proofs import Node
from plywise.runtime.memory import reserve
from plywise.runtime.table import address_of
from plywise.support import storage

WEIGHTS = Path(__file__).with_name("network.plywise")
"""What `plywise.learn.threats` made of five in a row."""
_MAX_PLY, _BUDGET_STEP, _MOST_BUDGET, _NO_LIMIT = 300, 3, 900, 1 << 60
T = TypeVar("T")


@functools.cache
def _shipped() -> NDArray[np.float32]:
    return aligned(storage.read(WEIGHTS, {weights.KIND: weights.VERSION}).arrays["rows"])


@functools.lru_cache(4)
def _rays(lines: Lines) -> NDArray[np.uint8]:
    """For each point of each line, which of that point's rays the line is on."""
    rays = np.zeros((len(lines.lines), board.LONGEST), np.uint8)
    known: list[list[set[int]]] = [[] for _ in lines.moves]
    for number, line in enumerate(lines.lines):
        for place, point in enumerate(line):
            others, own = set(line) - {point}, known[point]
            ray = next((n for n, each in enumerate(own) if each & others), len(own))
            own[ray : ray + 1] = [others.union(*own[ray : ray + 1])]
            rays[number, place] = ray % network.RAYS
    return rays


def _bits(marks: NDArray[np.bool_]) -> NDArray[np.int64]:
    """Along the last axis, as words."""
    padded = np.pad(marks, [(0, 0)] * (marks.ndim - 1) + [(0, -marks.shape[-1] % 64)])
    return np.ascontiguousarray(np.packbits(padded, axis=-1, bitorder="little")).view(np.int64)


def _power_below(count: int) -> int:
    return 1 << max(count, 1).bit_length() - 1


class Space:
    def __init__(self, lines: Lines, memory: int, rows: NDArray[np.float32] | None = None) -> None:
        """This compiles. `rows` are the network's, in place of the shipped ones."""
        self._record = np.zeros(1, board.SEARCH)
        self.record: Any = self._record[0]
        self.address, self._is_halted, self.budget = address_of(self._record), False, 0
        """The last search's."""
        points, count = len(lines.moves), len(lines.lines)
        listed = np.array(
            [[*own, *[points] * (board.LONGEST - len(own))] for own in lines.lines], np.int16
        )
        self._holds = np.zeros((count, points + 1), bool)
        np.put_along_axis(self._holds, listed, listed < points, 1)
        masks, through = _bits(self._holds), _bits(self._holds.T)
        point_words, line_words = masks.shape[1], through.shape[1]
        zone, plies = zones.SLACKS * line_words + point_words, _MAX_PLY + 4
        buckets = _power_below(memory // 2 // strategies.WAYS // strategies.ENTRY.itemsize)
        known = _power_below(memory // 8 // 8 // (1 + point_words + zone))
        room, twins = min(memory // 16, (1 << 31) - 1), _power_below(memory // 64)
        self._arrays: dict[str, NDArray[Any]] = {
            "line_points": listed,
            "line_masks": masks,
            "lines_through": through,
            "point_keys": np.random.default_rng(0).integers(-(1 << 63), 1 << 63, (points, 2)),
            "owners": np.zeros(points + 1, np.uint8),
            "defenders": np.zeros(point_words, np.int64),
            "planes": reserve((plies, line_words, 2, board.LONGEST), np.int64),
            "frames": np.zeros(plies, board.FRAME),
            "zones": reserve((plies, zone), np.int64),
            "moves": reserve(plies * (points + 1), board.MOVE),
            "relevant": np.zeros(point_words, np.int64),
            "table": reserve(buckets * strategies.WAYS, strategies.ENTRY, at_random=True),
            "known_zones": reserve((known, 1 + point_words + zone), np.int64, at_random=True),
            "store": reserve(room, np.int32),
            "twins": reserve(twins, np.int32, at_random=True),
            "weights": _shipped() if rows is None else rows,
            "line_rays": _rays(lines),
            "codes": np.zeros(points + 1, np.int64),
            "slots": np.zeros(points + 1, np.int16),
            "active": np.zeros(points + 1, np.int16),
            "live": np.zeros(4 * count, np.int16),
            "rows": reserve((points + 1, network.KINDS, network.WIDTH), np.float32),
            "logits": np.zeros(points + 1, np.float32),
        }
        self._frames = self._arrays["frames"]
        self._arrays["store"][strategies.POINT] = board.NO_POINT
        fields = {name: address_of(array) for name, array in self._arrays.items()}
        fields |= {"points": points, "lines": count}
        fields |= {"point_words": point_words, "line_words": line_words}
        fields |= {"table_mask": buckets - 1, "known_mask": known - 1, "twin_mask": twins - 1}
        fields |= {"store_size": strategies.HEAD, "store_room": room, "max_ply": _MAX_PLY}
        fields |= {
            "attack": attack_kernel.attack.address(),
            "follow": follow_kernel.follow.address(),
        }
        for name, value in fields.items():
            self.record[name] = value
        for kernel in root_kernel.KERNELS:
            kernel.load()

    def enter(self, attackers: Collection[int], defenders: Collection[int]) -> None:
        owners = self._arrays["owners"]
        owners[:-1] = board.EMPTY
        owners[list(attackers)], owners[list(defenders)] = board.ATTACKER, board.DEFENDER
        root_kernel.enter.load()(self.address, 0)

    @property
    def nodes(self) -> int:
        return int(self.record["nodes"])

    def _limit(self, nodes: int) -> None:
        self.record["node_limit"] = self.nodes + nodes
        if self._is_halted:  # Last, since another thread may halt it at any moment.
            self._halt()

    @property
    def is_stopped(self) -> bool:
        """By a limit on nodes or time, or for want of room."""
        return bool(self.nodes >= self.record["node_limit"])

    @property
    def is_crowded(self) -> bool:
        return bool(2 * self.record["store_size"] > self.record["store_room"])

    def deepen(self, nodes: int) -> int | None:
        """A node that wins the position entered, by ever greater budgets."""
        attack, budgets = attack_kernel.attack.load(), self._frames["budget"]
        self._limit(nodes)
        for self.budget in range(FOURS_ONLY, _MOST_BUDGET, _BUDGET_STEP):
            budgets[0] = self.budget
            if (node := attack(self.address, 0)) != strategies.FAILED:
                return int(node)
            if self.is_stopped:
                break
        return None

    def _listed(self, count: int) -> list[tuple[int, float]]:
        listed: list[tuple[int, float]] = self._arrays["moves"][:count][["point", "score"]].tolist()
        return listed

    def moves(self) -> list[tuple[int, float]]:
        """The likeliest first, each with the logarithm of its probability."""
        return self._listed(root_kernel.list_moves.load()(self.address, 0))

    def replies(self, point: int) -> list[tuple[int, float]]:
        """A pass or the forced reply, and then the others, each with the budget it may take."""
        return self._listed(root_kernel.list_replies.load()(self.address, point))

    def attempt(self, point: int, budget: int, nodes: int) -> tuple[int | None, int]:
        """A node that wins by this move, or else the reply that held."""
        self._limit(nodes)
        self._frames["budget"][0] = budget
        node = root_kernel.attempt.load()(self.address, point)
        return None if node == strategies.FAILED else node, int(self._frames["reply"][1])

    def wins_by(self, node: int) -> bool:
        self._limit(_NO_LIMIT)
        self._frames["node"][0], self._frames["parent"][0] = node, strategies.AT_ONCE
        return bool(follow_kernel.follow.load()(self.address, 0))

    def keep_win(self, node: int) -> None:
        root_kernel.keep_win.load()(self.address, node)

    def forget(self) -> None:
        for name in ("table", "known_zones", "twins"):
            self._arrays[name][:] = 0
        self.record["store_size"] = strategies.HEAD

    def _halt(self) -> None:
        self._is_halted, self.record["node_limit"] = True, -1

    def run(self, job: Callable[[], T], clock: Clock) -> T | None:
        """On a deep stack. Its kernels stop when the clock expires."""
        if clock.expired:
            return None
        self._is_halted, result = False, Future[T]()

        def work() -> None:
            try:
                result.set_result(job())
            except Exception as error:
                result.set_exception(error)

        with alongside([work], self._halt) as (thread,):
            try:
                while thread.is_alive() and not clock.expired:
                    thread.join(clock.timeout)
            except KeyboardInterrupt:
                clock.interrupted = True
        return result.result()

    def find(
        self, attackers: Collection[int], defenders: Collection[int], nodes: int, clock: Clock
    ) -> int | None:
        """A node that wins with the attacker to move. It holds until the next call."""
        if self.is_crowded:
            self.forget()
        self.enter(attackers, defenders)
        return self.run(partial(self.deepen, nodes), clock)

    def put(self, node: Node) -> int:
        """Its children must be numbers in this space. Without room, it wins nothing."""
        if self.is_crowded:
            return strategies.AT_ONCE
        number = int(self.record["store_size"])
        row = [node.point, node.usual, len(node.listed), *itertools.chain(*node.listed)]
        self._arrays["store"][number : number + len(row)] = row
        self.record["store_size"] += len(row)
        return number

    def node(self, number: int) -> Node:
        store = self._arrays["store"]
        point, usual, count = store[number : number + strategies.HEAD].tolist()
        listed = store[number + strategies.HEAD :][: 2 * count].tolist()
        return Node(point, usual, tuple(zip(listed[::2], listed[1::2], strict=True)))

    def relevant(self, node: int) -> set[int]:
        """Of a strategy just found: the points at which one more stone might stop it."""
        self.run(partial(self.wins_by, node), Clock())
        zone, lines = self._arrays["zones"][0], zones.SLACKS * int(self.record["line_words"])
        tight, needed = (
            np.unpackbits(each.copy().view(np.uint8), bitorder="little").astype(bool)
            for each in (zone[: lines : zones.SLACKS], zone[lines:])
        )
        covered = self._holds[tight[: len(self._holds)]].any(0)
        return {*np.flatnonzero(covered).tolist(), *np.flatnonzero(needed).tolist()}
