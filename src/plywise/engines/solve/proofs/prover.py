"""The memory and the threads of the proof searches, and the single questions put to them."""

from __future__ import annotations

import hashlib
import itertools
import operator
import random
import statistics
import struct
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.compiler.profile import Profile
from plywise.core import contract
from plywise.core.blame import blaming, where
from plywise.core.game import Game, defines
from plywise.core.history import Walk
from plywise.core.inheritance import left_out_of
from plywise.core.values import attributes
from plywise.engines.endgames.database import open_endgames
from plywise.engines.run import path as paths
from plywise.engines.run.worker import Stopped, alongside, set_stop
from plywise.engines.run.workspace import Workspace
from plywise.engines.solve.proofs import book_kernel, dfpn_kernel, exact_kernel, nodes, parallel
from plywise.engines.solve.proofs.scores import HOPELESS, Ladder, any_score_of, make_score, rank_in
from plywise.engines.solve.proofs.table import Proofs
from plywise.engines.solve.settings import Settings
from plywise.runtime.abi import Fault
from plywise.runtime.codec import DoesNotFit
from plywise.runtime.kernels import Kernel
from plywise.runtime.memory import reserve
from plywise.runtime.table import RuleFault, Table, address_of
from plywise.support.errors import RulesError

_STACKS_SHARE, _NUMBERS_SHARE = 16, 4
_ROOMY_STACKS = 64 << 20
_FIRST_NUMBER_BUCKETS = 1 << 8
_UNKNOWN_WORK = 1000.0
_PLAYOUTS, _LONGEST_PLAYOUT, _HEAVY_TREE = 7, 60, 100_000
_BOOK_REACH = 10
_GUESSING_NODES = 1 << 21
_ALONE_AT_FIRST = 20_000
"""Helpers take longer to start than a question of this many nodes takes to answer."""


class Endless(Exception):
    """A line of play has no end within the limit on plies."""


@dataclass(frozen=True)
class Answer:
    sure: tuple[int, int] = (HOPELESS, HOPELESS)
    """The score that each player is proven to get."""
    move: Any = None
    """One that gets the mover that score, where `has_move`."""
    has_move: bool = False
    finished: bool = False
    """False if the nodes given ran out."""


def path_matters(game: Game) -> bool:
    """Whether a position's value depends on all the positions before it.

    A plain draw by repetition does not: a shortest win repeats nothing, so all that counts is
    which positions would end the game the next time.
    """
    if game.repetition != "draw":
        return game.repetition == "forbidden"
    cls: Any = type(game)
    finer = left_out_of(cls, "key") - left_out_of(cls, "repetition_key")
    return defines(game, "repetition_key") or not finer.isdisjoint(attributes(game))


def repetition_matters(game: Game) -> bool:
    """Whether the position's value may differ from what it would be with no past."""
    if game.repetition == "allowed" or path_matters(game):
        return path_matters(game)
    return Walk(game).most_repeats() + 1 >= game.repetition_count


def _last_heavy_ply(game: Game) -> int:
    """Past it, trees are too small to pay for estimates. Their sizes are Knuth's estimates."""
    rng, plies = random.Random(0), []
    for _ in range(_PLAYOUTS):
        walk, choices = Walk(game), list[int]()
        with blaming(game, walk.played):
            while len(choices) < _LONGEST_PLAYOUT and (moves := walk.moves()):
                choices.append(len(moves))
                walk.play(rng.choice(contract.sorted_moves(moves)))
        sizes = itertools.accumulate(reversed(choices), operator.mul)
        plies.append(sum(size > _HEAVY_TREE for size in sizes))
    return int(statistics.median(plies))


class Prover:
    """For two opposed players and no chance. Its table serves every position of the same rules."""

    def __init__(
        self, tables: Sequence[Table], game: Game, profile: Profile, settings: Settings
    ) -> None:
        self.tables, self.profile, self.game = tables, profile, game
        self._stacks = max(
            settings.memory // _STACKS_SHARE, min(settings.memory // 2, _ROOMY_STACKS)
        )
        self._memory = settings.memory - min(self._stacks // 2, settings.memory // _STACKS_SHARE)
        self._uses_hooks = settings.hooks and game.repetition == "allowed"
        self.can_force = self._uses_hooks and "forcing_moves" in profile.hooks
        self.uses_numbers = settings.method == "dfpn" or (
            self.can_force and settings.method == "auto"
        )
        self._numbers_size = self._memory // _NUMBERS_SHARE * self.uses_numbers
        self.proofs = Proofs(self._memory - self._numbers_size)
        self._numbers = np.zeros(0, dfpn_kernel.ENTRY)
        self._boards = np.zeros((len(tables), parallel.BOARD_WORDS), np.int64)
        self._spaces: list[Workspace] = []
        self._nodes_before = 0
        self._book = np.zeros(0, nodes.BOOK_ENTRY)
        self._keyed_book: Any = None
        self.book_source: object = None
        self.kernels = [exact_kernel.search_root, *[dfpn_kernel.search_root] * self.uses_numbers]
        self.kernels += [book_kernel.work_on_lines] * (settings.checkpoint is not None)
        self.endgames = settings.endgames and open_endgames(settings.endgames, game)
        self._slice = 0, 0
        self._probe: object = None
        self.watches_cycles = self.endgames is not None
        self.salt = (0, 0)
        even, bounds = (profile.payoffs.total or 0.0) / 2, profile.payouts(game).bounds
        greatest = None if bounds is None else max(min(bounds[1] - even, even - bounds[0]), 0)
        self.set_ladder(Ladder.around(even, profile.payoffs.distinct, greatest))

    @property
    def nodes(self) -> int:
        return self._nodes_before + sum(int(space.record["nodes"]) for space in self._spaces)

    @property
    def max_ply(self) -> int:
        return self._spaces[0].max_ply

    def set_ladder(self, ladder: Ladder) -> None:
        self.ladder = ladder
        self._seen = np.full((2 * len(ladder.levels) + 1, 2), np.nan)
        self.proofs.clear()
        for space in self._spaces:
            space.record["stored"] = 0
        self.set_book(self._keyed_book)

    def set_book(self, keyed: Any) -> None:
        """`keyed` is a book and its positions' keys, or `None`."""
        self._keyed_book = keyed
        self._book = np.zeros(0, nodes.BOOK_ENTRY)
        if keyed is not None:
            book, keys = keyed
            order = np.argsort(keys[:, 0])
            entries = np.hstack([keys, self.ladder.scores_of(book.payoffs, book.plies)])
            self._book = np.ascontiguousarray(entries[order]).view(nodes.BOOK_ENTRY)
        self._describe()

    def payoffs_of(self, rank: int) -> tuple[float, float]:
        """Both players' payoffs at the first player's rank."""
        ladder = self.ladder
        first, second = self._seen[rank + len(ladder.levels)].tolist()
        if first == first:
            return first, second
        margin = float(ladder.levels[(rank + len(ladder.levels) - 1) // 2])
        return ladder.even + margin, ladder.even - margin

    def _new_space(self, member: int) -> Workspace:
        table = self.tables[member]
        extra = nodes.NODE_SIZE + dfpn_kernel.NUMBERS_SIZE
        space = Workspace(nodes.SEARCH, table, self.game, self.profile, self._stacks, True, extra)
        record, hooks = space.record, self.profile.hooks if self._uses_hooks else ()
        record["has_bounds"] = "value_bounds" in hooks
        record["has_sufficient"] = "sufficient_moves" in hooks
        record["has_priority"] = table.has("move_priority")
        record["team"], record["member"], record["team_size"] = address_of(self._boards), member, 1
        record["proofs"] = self.proofs.address
        record["has_symmetry"] = "canonical_key" in hooks
        space.reserve("scratch", 4)
        space.reserve("trail", space.max_ply + 2)
        space.reserve("history", 1 << exact_kernel.HISTORY_BITS, np.float64)
        space.reserve("usual_work", space.max_ply + 2, np.float64)[:] = _UNKNOWN_WORK
        space.reserve("usual_cuts", space.max_ply + 2, np.float64)[:] = 0.5
        if self.profile.evaluation.exists:
            record["estimate_error"] = self.game.estimate_error or 0
        space.reserve("child_numbers", space.move_room + 1, dfpn_kernel.NUMBERS)
        stack = space.reserve("children", space.move_room + 1, nodes.NODE)
        record["root"] = record["children"]
        if member == 0:
            self._root = stack[0]
        return space

    def _describe(self) -> None:
        for space in self._spaces:
            record = space.record
            self.ladder.write(record)
            space.reserve("usual_answer", 4, np.float64)[:] = np.nan
            record["payoffs_seen"] = address_of(self._seen)
            record["book"], record["book_size"] = address_of(self._book), len(self._book)
            fits = len(self._book) and self.salt == (0, 0) and not path_matters(self.game)
            record["book_reach"] = _BOOK_REACH if fits else 0
            record["salt_low"], record["salt_high"] = self.salt

    def enter(self, game: Game) -> None:
        """Make this position the root."""
        self.game = game
        if not self._spaces or game.repetition != "allowed":
            stored = int(self._spaces[0].record["stored"]) if self._spaces else 0
            self._nodes_before = self.nodes
            self._spaces = [self._new_space(member) for member in range(len(self.tables))]
            self._spaces[0].record["stored"] = stored
        probe = self._probe_for(game)
        heavy = _last_heavy_ply(game) if self._spaces[0].record["estimate_error"] else 0
        for space in self._spaces:
            space.game, space.record["last_heavy_ply"] = game, heavy
            try:
                space.enter_root()
            except DoesNotFit:
                raise RuleFault(Fault.SURPRISE, [], game) from None
            space.record["endgames"] = probe
            if game.repetition == "draw" and not path_matters(game):
                self._note_drawing_positions(space)
        self._describe()

    def _probe_for(self, game: Game) -> int:
        if self.endgames is None:
            return 0
        first, plies = self.endgames.slice_of(game)
        if (first, len(plies)) != self._slice:  # The plies in the table were counted otherwise.
            self._slice = first, len(plies)
            self.proofs.clear()
        probe, self._probe = self.endgames.probe_for(game)
        return probe

    def _note_drawing_positions(self, space: Workspace) -> None:
        record = space.record
        seen = Counter(map(tuple, space.keys[: record["past"] + 1].tolist()))
        drawing = [key for key, count in seen.items() if count + 1 >= self.game.repetition_count]
        keys = space.reserve("drawing_keys", (len(drawing), 2))
        keys[:] = np.reshape(drawing, keys.shape)
        record["repetition"], record["drawing_count"] = paths.ALLOWED, len(drawing)
        # Not the keys' own XOR: a lone drawing position would cancel its key.
        mixed = hashlib.blake2b(repr(sorted(drawing)).encode(), digest_size=16).digest()
        self.salt = struct.unpack("qq", mixed) if drawing else (0, 0)

    def _check(self, space: Workspace) -> bool:
        try:
            finished = space.check()
        except RuleFault as fault:
            raise RuleFault(fault.code, fault.line, self.game) from None
        if space.record["contradicted"]:
            space.record["contradicted"] = 0
            line = space.current_line()
            raise RulesError(
                f"The solver proved two different values for {type(self.game).__name__} "
                f"{where(self.game, line)}\nIs key(), canonical_key(), value_bounds() or "
                "sufficient_moves() wrong there, or the book? `plywise check` tests them.",
                line,
            )
        return finished

    def _run(self, kernel: Kernel, argument: int, budget: int, team: int = 1) -> bool:
        """True if the kernel finished within so many nodes of its own."""
        own, *helpers = self._spaces[:team]
        own.record["node_limit"] = int(own.record["nodes"]) + budget
        for space in self._spaces[:team]:
            space.record["team_size"], space.record["too_deep"] = team, 0
        set_stop(tables := [helper.table for helper in helpers], False)
        jobs = (partial(helper.run, kernel, 0) for helper in helpers)
        with alongside(jobs, partial(set_stop, tables)):
            own.run(kernel, argument)
        set_stop(tables, False)
        return [self._check(space) for space in (own, *helpers)][0]  # noqa: RUF015

    def _set_needs(self, player: int, need: int) -> int:
        """Gives the attacker: the one for whom endless play is not enough."""
        needs = (need, 1 - need) if player == 0 else (1 - need, need)
        attacker = int(needs[1] > 0)
        rank = rank_in(needs[attacker])
        any_length = needs[attacker] <= any_score_of(rank)
        for space in self._spaces:
            record = space.record
            record["first_need"], record["second_need"] = needs
            record["defender"], record["watches_cycles"] = 1 - attacker, self.watches_cycles
            record["presumed_sure"] = make_score(1 - rank, 0) if any_length else 1 - needs[attacker]
            record["misled"] = 0
        return attacker

    def _answer(self, finished: bool, doubted: int | None = None) -> Answer:
        own = self._spaces[0]
        if not finished:
            if own.table.context["stop"]:
                raise Stopped
            return Answer()
        sure = [int(self._root["first_sure"]), int(self._root["second_sure"])]
        if doubted is not None:
            sure[doubted] = HOPELESS
        if not (address := int(own.record["root_move"])) or doubted == self._root["mover"]:
            return Answer((sure[0], sure[1]), finished=True)
        words = own.moves[(address - address_of(own.moves)) // int(own.record["move_size"])]
        return Answer((sure[0], sure[1]), own.table.read_move(words), True, True)

    def test(self, player: int, need: int, budget: int, wants_move: bool = False) -> Answer:
        """Is this player sure of this score? The answer has a bound on one side of it."""
        attacker, record = self._set_needs(player, need), self._spaces[0].record
        alone = len(self._spaces) == 1 or self.watches_cycles
        first = budget if alone else min(budget, _ALONE_AT_FIRST)
        finished = self._run(exact_kernel.search_root, wants_move, first)
        if not finished and first < budget and not record["too_deep"]:
            finished = self._run(exact_kernel.search_root, wants_move, budget, len(self._spaces))
        if not self.watches_cycles:
            if record["too_deep"]:
                raise Endless
            return self._answer(finished)
        unsound = not finished or record["misled"] or record["too_deep"]
        if unsound:
            self.proofs.forget(1 - attacker)
        answer = self._answer(finished, 1 - attacker if unsound else None)
        needed = need if player == attacker else 1 - need
        if (
            finished
            and record["too_deep"]
            and not record["misled"]
            and answer.sure[attacker] < needed
        ):
            raise Endless
        return answer

    def look(self) -> Answer:
        """What is known of the root without searching."""
        self._set_needs(0, HOPELESS)
        return self._answer(self._run(exact_kernel.search_root, 0, 0))

    def guess(self) -> int:
        """The first player's rank by a shallow search, or that of an even game."""
        record, levels = self._spaces[0].record, self.ladder.levels
        if not record["estimate_error"] or record["last_heavy_ply"] < 2:
            return 0
        if not self._run(exact_kernel.search_root, exact_kernel.GUESS, _GUESSING_NODES):
            return 0
        margin = np.nan_to_num(record["guess"] - self.ladder.even)
        return 2 * int(abs(levels - margin).argmin()) + 1 - len(levels)

    def attack(self, player: int, need: int, budget: int) -> Answer:
        """Try to prove a win by proof numbers. To finish without one disproves nothing."""
        self.look()
        self._set_needs(player, need)
        record, bucket = self._spaces[0].record, dfpn_kernel.WAYS * dfpn_kernel.ENTRY.itemsize
        buckets = min(
            max(budget // 16, _FIRST_NUMBER_BUCKETS), max(self._numbers_size // bucket, 1)
        )
        if buckets * dfpn_kernel.WAYS > len(self._numbers):
            self._numbers = np.zeros(0, dfpn_kernel.ENTRY)  # Free it before taking more.
            buckets = min(8 * buckets, max(self._numbers_size // bucket, 1))
            self._numbers = reserve(buckets * dfpn_kernel.WAYS, dfpn_kernel.ENTRY, at_random=True)
        record["numbers"] = address_of(self._numbers)
        record["number_buckets"] = len(self._numbers) // dfpn_kernel.WAYS
        record["number_salt"] = hash((player, need, int(self._root["key_low"]), self.ladder))
        record["forcing_only"] = self.can_force
        finished = self._run(dfpn_kernel.search_root, dfpn_kernel.IMPOSSIBLE, budget)
        answer = self._answer(finished)
        is_movers = answer.sure[player] >= need and player == self._root["mover"]
        return answer if is_movers else Answer(answer.sure, finished=finished)

    def work_on_lines(self, task: int, steps: NDArray[Any], least_work: float = 0) -> int:
        """Run the book kernel on the root. Gives the number of steps that it dealt with."""
        space = self._spaces[0]
        record = space.record
        record["lines"], record["least_work"] = address_of(steps), least_work
        record["line_count"] = record["line_room"] = len(steps)
        replayed = book_kernel.work_on_lines.load()(space.address, task)
        if not self._check(space):
            raise Stopped
        return replayed if task == book_kernel.REPLAY else int(record["line_count"])
