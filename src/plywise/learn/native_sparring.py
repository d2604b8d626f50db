"""Quick games between alpha-beta searches. Positions stay in native form from first to last."""

from __future__ import annotations

import math
import random
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from plywise.core.game import Game
from plywise.engines.search import alphabeta_setup, ordering, records, root_kernel
from plywise.engines.search.engine import reserve_lines
from plywise.engines.search.scores import BEYOND, from_ordinal
from plywise.engines.search.settings import Settings
from plywise.engines.search.transpositions import Transpositions
from plywise.engines.workspace import Workspace
from plywise.learn.episodes import MOST_PLIES, Episode, Stopped
from plywise.native.abi import Fault
from plywise.native.profile import Profile
from plywise.native.table import RuleFault, Table, Words

_MEMORY, _TABLE_BYTES, _MOST_ROOT_MOVES = 64 << 20, 2 << 20, 1 << 14
_OVERRUN = 10
"""An iteration may take this many times the nodes that a move is given."""
_HOPELESS_MARGINS = 9


class NativeSparring:
    def __init__(
        self, game: Game, table: Table, profile: Profile, settings: Settings, opening_plies: int
    ) -> None:
        self._game, self._table, self._settings, self._opening_plies = (
            game,
            table,
            settings,
            opening_plies,
        )
        self._width = len(profile.feature_names)
        space = self._space = Workspace(
            records.SEARCH, table, game, profile, _MEMORY, bytes_a_move=ordering.RANK.itemsize
        )
        self._record, self._past = space.record, int(space.record["past"])
        space.keys = space.reserve("keys", (len(space.keys) + MOST_PLIES, 2))
        alphabeta_setup.set_up(space, profile, settings, "alphabeta")
        self._lines, _ = reserve_lines(space)
        self._roots = space.reserve("roots", _MOST_ROOT_MOVES, records.ROOT)
        self._transpositions = Transpositions(_TABLE_BYTES)
        self._record["table"], self._record["table_share"], self._record["exact_moves"] = (
            self._transpositions.address,
            1,
            1,
        )
        self._search = root_kernel.search_root.load()
        self._line: list[Words] = []

    def stop(self) -> None:
        self._table.context["stop"] = 1

    def _think(self, count: int, player: int, salt: int) -> tuple[Words, float]:
        """The best of the moves that are on the stack, and its value for the mover."""
        record, settings = self._record, self._settings
        record["player"], record["key_salt"], record["best_ending"] = player, salt + player, -BEYOND
        record["root_count"] = record["root_room"] = count
        record["nodes"], record["node_limit"] = 0, 1 << 62
        self._roots["index"][:count] = range(count)
        self._transpositions.begin_search()
        if record["selective"]:
            alphabeta_setup.note_past(self._space)
        for depth in range(1, min(settings.depth or self._space.max_ply, self._space.max_ply) + 1):
            horizons = record["horizons"]
            self._search(self._space.address, depth)
            if self._table.context["fault"] and not self._space.check():
                if self._table.context["stop"]:
                    raise Stopped
                break
            is_decided = record["best_ending"] != record["level"]
            if (
                is_decided
                or record["horizons"] == horizons
                or record["nodes"] >= (settings.nodes or math.inf)
            ):
                break
            record["node_limit"] = _OVERRUN * settings.nodes if settings.nodes else 1 << 62
        if record["best_ending"] != record["level"]:
            return self._lines[0, 0].copy(), math.inf if record["best_ending"] > record[
                "level"
            ] else -math.inf
        return self._lines[0, 0].copy(), from_ordinal(record["best_detail"])

    def _is_quiet(self, move: Words) -> bool:
        table, root = self._table, self._space.root
        if self._record["has_threats"] and table.call("must_respond", root):
            return False
        return not (
            self._record["has_noise"]
            and (table.list_moves("noisy_moves", root)[0] == move).all(axis=1).any()
        )

    def inputs(self, player: int) -> Any:
        values = np.empty(self._width)
        self._table.call("features", self._space.root, player, values)
        with np.errstate(over="ignore"):
            return values.astype(np.float32)

    def _advance(self, move: Words, seen: Counter[bytes]) -> bool:
        """False if repetition ends the game."""
        space, table = self._space, self._table
        self._line.append(move)
        table.call("play", space.root, space.states[1], move)
        if table.native:
            space.root[:] = space.states[1]
        else:
            table.write_state(table.read_state(space.states[1]), space.root)
        if self._game.repetition == "allowed":
            return True
        self._record["past"] += 1
        table.call("repetition_key", space.root, key := space.keys[self._record["past"]])
        seen[key.tobytes()] += 1
        return seen[key.tobytes()] < self._game.repetition_count

    def _play(self, rng: random.Random, sides: Sequence[Any], learning: bool) -> Episode:
        space, table, episode, seen = self._space, self._table, Episode(), Counter[bytes]()
        opening, salt = (
            rng.randint(self._opening_plies // 2, self._opening_plies),
            rng.getrandbits(62),
        )
        hopeless = _HOPELESS_MARGINS * (self._game.selective_margin or math.inf)
        episode.payoffs = (0.0, 0.0)
        for ply in range(MOST_PLIES):
            if not (
                count := table.call(
                    "legal_moves",
                    space.root,
                    space.moves,
                    min(space.move_room // 2, _MOST_ROOT_MOVES),
                )
            ):
                lead = table.call("utility", space.root, 0) - table.call("utility", space.root, 1)
                episode.payoffs = (
                    lead and math.copysign(math.inf, lead),
                    lead and math.copysign(math.inf, -lead),
                )
                break
            if (player := table.call("to_move", space.root)) < 0 or count > _MOST_ROOT_MOVES:
                raise RuleFault(Fault.SURPRISE)
            if ply < opening:
                move = space.moves[rng.randrange(count)].copy()
            else:
                self.use(sides[player])
                move, value = self._think(count, player, salt)
                values = (-value, value) if player else (value, -value)
                # In a duel, one side's estimate is no judge.
                if math.isinf(value) or (learning and abs(value) > hopeless):
                    episode.payoffs = tuple(math.copysign(math.inf, each) for each in values)
                    break
                episode.players.append(player)
                episode.values.append(values)
                episode.inputs.append(
                    self.inputs(player) if learning and self._is_quiet(move) else None
                )
            if not self._advance(move, seen):
                break
        return episode

    def use(self, weights: Any) -> None:
        self._table.set_weights(weights)

    def play(self, seed: int, sides: Sequence[Any], learning: bool) -> Episode:
        self._record["past"], self._line = self._past, []
        try:
            self._space.enter_root()
            return self._play(random.Random(seed), sides, learning)
        except RuleFault as fault:
            if fault.code == Fault.STOPPED:
                raise Stopped from None
            raise RuleFault(
                fault.code, [*map(self._table.read_move, self._line), *fault.line], fault.start
            ) from None
