"""Running the simulation kernel in slices, on one thread or several."""

from __future__ import annotations

import math
import random
from collections.abc import Iterator
from functools import cached_property, partial
from typing import Any

import numpy as np

from plywise.compiler.profile import Profile
from plywise.core.game import Game, defines
from plywise.core.history import past_of
from plywise.engines.mcts import nodes, reading, reuse_kernel, simulation_kernel
from plywise.engines.mcts.trees import Parts, Tree
from plywise.engines.networks.batches import number_moves
from plywise.engines.run.worker import Clock, Worker, run_together
from plywise.engines.run.workspace import Workspace
from plywise.engines.search.engine import (
    Engine,
    Memory,
    describe_playouts,
    use_averages,
)
from plywise.engines.search.recipe import Recipe
from plywise.engines.search.settings import Settings

PLAIN_EXPLORATION = math.sqrt(0.5)
"""For payoffs scaled to [0, 1]. It is the usual square root of 2 on payoffs of -1 and 1."""
_EXPLORATION, _RAVE_EXPLORATION = 0.5, 0.1
_RAVE_BRANCHING, _RAVE_PERSISTENCE, _RIVALS = 10, 0.75, 16
SLICE_SECONDS = 0.1
_FIRST_SLICE, _GROWTH, _NO_LIMIT = 256, 16, 1 << 62
_CACHE_LINE_WORDS = 16


def suits_rave(profile: Profile) -> bool:
    """RAVE needs many moves, that mean much the same whenever they are played."""
    return profile.branching >= _RAVE_BRANCHING and profile.persistence >= _RAVE_PERSISTENCE


def usual_exploration(has_rave: bool) -> float:
    return _RAVE_EXPLORATION if has_rave else _EXPLORATION


class MonteCarlo(Engine):
    """Threads share one tree. But a run with a node limit must repeat, so then each has its own."""

    kernel = simulation_kernel.simulate
    record_type = nodes.SEARCH
    keeps_states = False

    @staticmethod
    def rules_needed(game: Game, settings: Settings, method: str) -> set[str]:
        return {"utility", *["move_priority", "playout_move", "evaluate"] * (method == "mcts")}

    @property
    def recipe(self) -> Recipe:
        return self.settings.recipe or Recipe()

    def _parts(self) -> Parts:
        is_plain, rave = self.method == "uct", self.settings.rave
        rave = self.recipe.rave if rave is None else rave
        return Parts(
            not is_plain, not is_plain and suits_rave(self.profile) if rave is None else rave
        )

    def _usual_exploration(self) -> float:
        if self.recipe.is_guided:
            return 0.0
        is_plain = self.method == "uct" and not self._parts().rave
        return PLAIN_EXPLORATION if is_plain else usual_exploration(self._parts().rave)

    @cached_property
    def _bounds(self) -> tuple[float, float] | None:
        return self.payouts.bounds

    @property
    def _guesses_best_payoff(self) -> bool:
        """From what every profiled win paid. Then no proof is reported."""
        payoffs = self.profile.payoffs
        return self._bounds is None and payoffs.simply_won_or_lost and payoffs.low < payoffs.high

    def _best_payoff(self) -> float:
        if self.settings.all_moves:  # A win does not end the look at the other moves.
            return math.inf
        if self._guesses_best_payoff:
            return self.profile.payoffs.high
        return self._bounds[1] if self._bounds else math.inf

    def _describe(self, space: Workspace, seed: int) -> None:
        record, payoffs, game = space.record, self.profile.payoffs, self.root.game
        bound = record["bound"] = self.profile.finite_bound
        low, high = (min(max(each, -bound), bound) for each in (payoffs.low, payoffs.high))
        record["zero"], record["scale"] = (
            (low, 0.5 / (high / 2 - low / 2)) if low < high else (0, 1 / bound)
        )
        record["player"], record["random"] = self.root.player, seed
        record["has_chance"] = self.profile.has_chance
        recipe, is_informed = self.recipe, self.method == "mcts"
        describe_playouts(space, self.profile, is_informed)
        choices = self.settings.exploration, recipe.exploration, self._usual_exploration()
        record["exploration"] = next(each for each in choices if each is not None)
        is_puzzle = self.table.players == 1 and not self.profile.has_chance
        record["spread"] = 1
        record["spread_kind"] = (
            nodes.BY_DEVIATION if is_informed and not is_puzzle else nodes.BY_RANGE
        )
        record["least_explained"] = recipe.least_explained
        record["ending_plies"] = space.max_ply if recipe.finds_endings else 2
        if is_informed and not record["has_policy"]:
            use_averages(space, recipe.rivals or (1 if is_puzzle else _RIVALS))
        # A puzzle's value is that of its best line, which must be no estimate.
        if recipe.is_guided or is_puzzle:
            record["fits"] = 0
        if recipe.is_guided:
            record["has_guide"], record["prior_weight"] = True, recipe.priors
            record["value_share"], record["temperature"] = recipe.value_share, recipe.temperature
            record["has_convolutions"] = "filters" in self.settings.weights.arrays
            space.reserve("leaf_values", self.table.players, np.float64)
            number_moves(space, self.settings.weights.moves(game))
            if recipe.patterns and "patterns" in self.settings.weights.arrays:
                record["has_patterns"], record["notes_movers"] = True, True
                record["has_averages"], record["rivals"] = False, recipe.rivals or _RIVALS // 2
        record["best_payoff"] = self._best_payoff()
        record["has_priority"] = self.method == "mcts" and defines(game, "move_priority")

    def prepare(self, memory: Memory) -> None:
        self._make_trees(1, None)

    def _make_trees(self, threads: int, kept: Any) -> None:
        """This calls the rules."""
        settings, game, memory = self.settings, self.root.game, self.settings.budget // threads
        self._spaces, self._is_shared = [self.space], threads > 1 and settings.nodes is None
        for _ in range(threads - 1):
            self._spaces.append(
                Workspace(nodes.SEARCH, self.open_table(), game, self.profile, memory, False)
            )
            self._spaces[-1].enter_root()
        is_alike = kept and len(kept[0]) == threads and kept[0][-1].is_a_view == self._is_shared
        if (played := self._played_since(kept, game) if is_alike else None) is not None:
            self._trees = kept[0]
        elif self._is_shared:
            whole = Tree(self.table, self._parts(), settings.budget)
            self._trees = [whole, *(whole.view() for _ in range(threads - 1))]
        else:
            self._trees = [Tree(space.table, self._parts(), memory) for space in self._spaces]
        # With the same luck at each visit to a position, a puzzle would be played in circles.
        plies = len(past_of(game).moves) if self.table.players == 1 else 0
        rng = random.Random((settings.seed or 0) + (plies << 64))
        for number, (space, tree) in enumerate(zip(self._spaces, self._trees, strict=True)):
            self._describe(space, rng.getrandbits(63))
            tree.attach(space, len(self.root.moves))
            if played is not None and not tree.is_a_view:
                tree.move_on(space, played)
            if settings.nodes is not None:
                space.record["node_limit"] = min(
                    (settings.nodes + threads - 1 - number) // threads, _NO_LIMIT
                )

    def _share_tree(self) -> None:
        """Once the root has its children."""
        size = self.space.reserve("shared_size", _CACHE_LINE_WORDS)
        size[0] = self.record["tree_size"]
        for space in self._spaces:
            record = space.record
            record["is_shared"], record["shared_size"] = True, self.record["shared_size"]
            record["tree_size"] = size[0]

    def _run_slice(self, simulations: int) -> bool:
        """False if a limit has been reached. On one tree, the others stop when the first does."""
        if self._is_shared and not self.record["is_shared"]:
            self.space.run(self.kernel, 1)
            if not self.space.check():
                return False
            self._share_tree()
        others = _NO_LIMIT if self._is_shared else simulations
        jobs = [
            (space.table, partial(space.run, self.kernel, others if number else simulations))
            for number, space in enumerate(self._spaces)
        ]
        run_together(jobs, ends_all=self._is_shared)
        finished = [space.check() for space in self._spaces]
        return finished[0] if self._is_shared else any(finished)

    def _played_since(self, kept: Any, game: Game) -> tuple[Any, ...] | None:
        trees, before, rules = kept
        now = past_of(game)
        same_code = getattr(trees[0].table, "program", None) is getattr(self.table, "program", None)
        is_later = now.start is before.start and now.moves[: len(before.moves)] == before.moves
        fits = same_code and rules == (
            self.profile,
            self._best_payoff(),
            self._parts(),
            self.recipe,
        )
        return now.moves[len(before.moves) :] if is_later and fits else None

    def plant(self, worker: Worker, clock: Clock, memory: Memory, threads: int) -> None:
        kept = memory.pop("trees", None)
        if kept:
            clock.pause_for(reuse_kernel.keep_subtree.load)
        worker.run(partial(self._make_trees, threads, kept))

    def harvest(self, memory: Memory) -> bool:
        """Read the trees into `finding`. True if there is nothing left to learn."""
        for space, tree in zip(self._spaces, self._trees, strict=True):
            tree.size = int(space.record["tree_size"])
        if self._is_shared:
            self._trees[0].size = max(tree.size for tree in self._trees)
        memory["trees"] = (
            self._trees,
            past_of(self.root.game),
            (self.profile, self._best_payoff(), self._parts(), self.recipe),
        )
        found = reading.read(self._trees, self)
        if found is None:
            return False
        self.finding, is_settled = found, found.proven
        self.finding.proven &= not self._guesses_best_payoff
        return is_settled

    def counted(self, field: str) -> int:
        return sum(int(space.record[field]) for space in getattr(self, "_spaces", [self.space]))

    def improve(self, worker: Worker, clock: Clock, memory: Memory) -> Iterator[None]:
        self.plant(worker, clock, memory, self.settings.threads if self.table.native else 1)
        size = _FIRST_SLICE
        while True:
            began = clock.elapsed
            goes_on = worker.run(partial(self._run_slice, size)) and not clock.expired
            spent = clock.elapsed - began
            is_proven = any(tree.proof(0) is not None for tree in self._trees)
            if self.settings.on_progress or is_proven or not goes_on:
                if self.harvest(memory) or not goes_on:
                    return
                yield
            size = min(_GROWTH * size, max(int(size * SLICE_SECONDS / spent), 1))
