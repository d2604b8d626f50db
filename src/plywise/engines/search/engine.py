"""What the search engines have in common: a root, limits, and a result that improves."""

from __future__ import annotations

import abc
import functools
import itertools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, ClassVar

import numpy as np

from plywise.compiler.endings.payouts import Payouts
from plywise.compiler.profile import Profile
from plywise.core import contract
from plywise.core.blame import line_names
from plywise.core.game import Game, defines
from plywise.core.notation import as_key
from plywise.core.results import MoveResult, SearchResult
from plywise.engines.run.root import Root
from plywise.engines.run.worker import Clock, Worker
from plywise.engines.run.workspace import OutOfRoom, Workspace
from plywise.engines.search import leaf_values
from plywise.engines.search.settings import Settings
from plywise.runtime.kernels import Kernel
from plywise.runtime.table import Table
from plywise.support.errors import RulesError

_LONGEST_LINE, _NO_NETWORK_REACHES = 256, 1e30


Memory = dict[str, Any]
"""What a player keeps from one search to the next."""


@dataclass
class Finding:
    """What an engine knows so far. Moves are numbered as in `Root`."""

    values: tuple[float, ...]
    line: list[Any]
    moves: dict[int, dict[str, Any]] = field(default_factory=dict)
    depth: int = 0
    proven: bool = False
    plies: int | None = None


class _Later(Mapping[Any, MoveResult]):
    """A dict that is made when first read."""

    def __init__(self, make: Callable[[], dict[Any, MoveResult]]) -> None:
        self._made = functools.cache(make)

    def __getitem__(self, move: Any) -> MoveResult:
        return self._made()[move]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._made())

    def __len__(self) -> int:
        return len(self._made())

    def __reduce__(self) -> Any:
        return dict, (self._made(),)


class Engine(abc.ABC):
    kernel: ClassVar[Kernel]
    record_type: ClassVar[np.dtype[Any]]
    keeps_states: ClassVar[bool] = True
    bytes_a_move: ClassVar[int] = 0
    is_in_doubt = False
    """Whether `finding` would be proven, if the endings that were pruned were like those seen."""

    def __init__(
        self,
        root: Root,
        table: Table,
        profile: Profile,
        settings: Settings,
        method: str,
        open_table: Callable[[], Table],
    ) -> None:
        """`open_table` gives another thread a table of its own."""
        self.root, self.table, self.profile = root, table, profile
        self.settings, self.method, self.open_table = settings, method, open_table
        self.space = Workspace(
            self.record_type,
            table,
            root.game,
            profile,
            settings.budget,
            self.keeps_states,
            self.bytes_a_move,
        )
        self.record = self.space.record
        self.record["player"] = root.player
        if settings.nodes is not None:
            self.record["node_limit"] = min(settings.nodes, 1 << 62)
        if len(root.moves) > self.space.move_room:
            raise OutOfRoom(
                f"{len(root.moves):,} moves do not fit in {settings.budget:,} bytes of memory=."
            )
        draw = float(self.record["draw_utility"])
        self.finding = Finding((draw,) * table.players, [root.moves[0]] if root.mover >= 0 else [])

    @cached_property
    def _numbers(self) -> dict[Any, int]:
        try:
            return dict(zip(self.root.moves, itertools.count()))
        except TypeError:
            return {as_key(move): number for number, move in enumerate(self.root.moves)}

    def place_of(self, move: Any) -> int:
        """Among the root's moves."""
        if (number := self._numbers.get(as_key(move))) is None:
            raise RulesError(
                f"{type(self.root.game).__name__}.legal_moves() has {move!r} one time and not "
                "the next, in the position given."
            )
        return number

    @cached_property
    def payouts(self) -> Payouts:
        return self.profile.payouts(self.root.game)

    @staticmethod
    @abc.abstractmethod
    def rules_needed(game: Game, settings: Settings, method: str) -> set[str]: ...

    @abc.abstractmethod
    def prepare(self, memory: Memory) -> None:
        """Fill in the record, once the root has been entered."""

    def prepare_for_any_root(self) -> None:
        """For a bot or a seat, which enters its own roots. None has more moves than this one."""
        self.prepare({})
        self.record["nodes"] = 0

    @abc.abstractmethod
    def improve(self, worker: Worker, clock: Clock, memory: Memory) -> Iterator[None]:
        """Make `finding` better, and yield each time that it is worth showing."""

    def run_kernel(self, worker: Worker, argument: int) -> bool:
        """True if the kernel finished, False if a limit stopped it."""
        worker.run(partial(self.space.run, self.kernel, argument))
        return self.space.check()

    @property
    def has_true_means(self) -> bool:
        """Infinity is averaged as a bound on the finite payoffs, which must be no guess."""
        extremes = (self.record["lowest_payoff"], self.record["highest_payoff"])
        if not self.profile.has_chance or not np.isinf(extremes).any():
            return True
        payoffs = self.payouts.payoffs
        return payoffs is not None and 2 * contract.largest_finite(payoffs) <= self.record["bound"]

    def claim_proof(self) -> None:
        """For a search that prunes as if the players were opposed, and has found its value."""
        total, finding = float(self.record["total"]), self.finding
        if self.table.players == 1 or self.payouts.are_opposed(total):
            finding.proven = True
        else:
            is_outright = self.is_won_outright and not self.payouts.spell_out_another_sum(total)
            finding.proven, self.is_in_doubt = is_outright, not is_outright

    @property
    def is_won_outright(self) -> bool:
        """Whether no unseen ending could change the value, or that of a move that has one."""
        total, finding = float(self.record["total"]), self.finding
        exact = [each["value"] for each in finding.moves.values() if each.get("bound") == "exact"]
        return all(
            map(
                self.payouts.is_greatest,
                [finding.values, *((v, total - v) for v in exact if self.settings.all_moves)],
            )
        )

    def counted(self, field: str) -> int:
        return int(self.record[field])

    def number_of(self, words: Any) -> int:
        return self.place_of(self.table.read_move(words))

    def reserve_lines(self) -> None:
        self._lines, self._lengths = reserve_lines(self.space)

    def best_line(self) -> list[Any]:
        return [self.table.read_move(words) for words in self._lines[0, : self._lengths[0]]]

    def depths(self, by_default: bool) -> range:
        """The depth of each iteration."""
        settings = self.settings
        last = (
            self.space.max_ply
            if settings.depth is None
            else min(settings.depth, self.space.max_ply)
        )
        deepening = (
            by_default or settings.may_be_cut_short
            if settings.deepening is None
            else settings.deepening
        )
        return range(min(last, 1) if deepening else last, last + 1)

    def reached(self, depth: int, to_the_end: bool) -> int:
        """The depth to report. A search to the end of the game went as far as its longest line."""
        unlimited = to_the_end and self.settings.depth is None and depth == self.space.max_ply
        return int(self.record["deepest"]) if unlimited else depth

    def deepen(self, worker: Worker, depth: int) -> bool | None:
        """Run one iteration: whether it reached the end of every line, or `None` if it was cut
        short.
        """
        horizons = int(self.record["horizons"])
        try:
            finished = self.run_kernel(worker, depth)
        except OutOfRoom:
            must_finish = self.settings.time_limit is None and not self.settings.may_be_cut_short
            if must_finish or not self.finding.depth:
                raise
            return None
        return bool(depth > 0 and self.record["horizons"] == horizons) if finished else None

    def result(self, clock: Clock) -> SearchResult:
        root, finding = self.root, self.finding
        line = list(finding.line)
        if line:
            line[0] = root.moves[self.place_of(line[0])]

        def moves() -> dict[Any, MoveResult]:
            return {
                as_key(move): MoveResult(name, **finding.moves.get(number, {}))
                for number, (move, name) in enumerate(zip(root.moves, root.names, strict=True))
            }

        return SearchResult(
            move=line[0] if line else None,
            value=finding.values[root.player],
            values=finding.values,
            method=self.method,
            line=line,
            line_names=line_names(root.game, line),
            moves=_Later(moves) if root.is_wide else moves(),
            depth=finding.depth,
            nodes=self.counted("nodes"),
            leaves=self.counted("leaves"),
            seconds=clock.elapsed,
            proven=finding.proven and (self.table.native or not self.profile.draws_at_random),
            plies=finding.plies,
            native=self.table.native,
            interrupted=clock.interrupted,
            _line_count=self.settings.lines,
        )


def describe_playouts(space: Workspace, profile: Profile, is_informed: bool) -> None:
    """Unless they are informed, the game's own policy and evaluation have no part."""
    record, (low, high) = space.record, profile.estimates
    space.reserve("movers", space.line_room)
    record["has_odds"] = defines(space.game, "chances")
    record["has_policy"] = is_informed and defines(space.game, "playout_move")
    bound = profile.finite_bound
    if profile.evaluation.by_network:  # The profile has not seen its estimates.
        low, high, bound = -np.inf, np.inf, _NO_NETWORK_REACHES
    if is_informed and space.table.has("evaluate") and low < high:
        record["lowest_estimate"], record["highest_estimate"] = max(low, -bound), min(high, bound)
        space.reserve("fits", profile.players, leaf_values.FIT)


def use_averages(space: Workspace, rivals: int) -> None:
    """The caller gives the record its `averages`."""
    record = space.record
    record["rivals"], record["has_averages"], record["notes_movers"] = (
        rivals,
        rivals > 1,
        rivals > 1,
    )
    space.reserve("usual_payoffs", space.table.players, np.float64)


def reserve_lines(space: Workspace) -> tuple[Any, Any]:
    """The best line from each ply, and their lengths."""
    plies, words = space.max_ply + 2, space.table.move_words
    room = space.record["line_room"] = min(
        _LONGEST_LINE, max(space.memory // 16 // plies // (8 * words), 1)
    )
    return space.reserve("best_lines", (plies, room, words)), space.reserve("best_lengths", plies)
