"""Quick games between alpha-beta searches. Positions stay in native form from first to last."""

from __future__ import annotations

import math
import random
from collections.abc import Sequence
from typing import Any

import numpy as np

from plywise.compiler.profile import Profile
from plywise.core.game import Game
from plywise.engines.alphabeta import configuring, ordering, records, root_kernel, self_play_kernel
from plywise.engines.alphabeta.transpositions import Transpositions
from plywise.engines.networks.network import Estimator
from plywise.engines.run.worker import Stopped
from plywise.engines.run.workspace import Workspace
from plywise.engines.search.engine import reserve_lines
from plywise.engines.search.settings import Settings
from plywise.learn.episodes import MOST_PLIES, Episode
from plywise.runtime.abi import INPUT
from plywise.runtime.table import RuleFault, Table, address_of

_MEMORY, _TABLE_BYTES, _MOST_ROOT_MOVES = 64 << 20, 1 << 20, 1 << 14
_HOPELESS_MARGINS = 9


class NativeSelfPlayer:
    def __init__(
        self, game: Game, table: Table, profile: Profile, settings: Settings, opening_plies: int
    ) -> None:
        self._game, self._table, self._opening_plies = game, table, opening_plies
        self._inputs, self._width = profile.evaluation.inputs, len(profile.feature_names)
        space = self._space = Workspace(
            self_play_kernel.SELF_PLAY,
            table,
            game,
            profile,
            _MEMORY,
            bytes_a_move=ordering.RANK.itemsize,
        )
        record, self._past = space.record, int(space.record["past"])
        space.keys = space.reserve("keys", (len(space.keys) + MOST_PLIES, 2))
        configuring.set_up(space, profile, settings, "alphabeta")
        reserve_lines(space)
        space.reserve("roots", _MOST_ROOT_MOVES, records.ROOT)
        self._transpositions, self._spare = Transpositions(_TABLE_BYTES), table.new_states(2)
        record["table"], record["spare_states"] = (
            self._transpositions.address,
            address_of(self._spare),
        )
        record["table_share"] = record["exact_moves"] = 1
        record["search_at"], record["feature_count"] = (
            root_kernel.search_root.address(),
            self._width,
        )
        record["depth_limit"] = min(settings.depth or space.max_ply, space.max_ply)
        record["node_aim"], record["most_plies"] = settings.nodes or 1 << 62, MOST_PLIES
        record["most_roots"] = min(_MOST_ROOT_MOVES, space.move_room // 2)
        self._sides = space.reserve("sides", 2, self_play_kernel.SIDE)
        self._line = space.reserve("game_line", (MOST_PLIES, table.move_words))
        self._notes = space.reserve("notes", MOST_PLIES, self_play_kernel.NOTE)
        if self._inputs is None:
            self._kept = space.reserve("kept", MOST_PLIES * self._width, np.float64)
        else:
            self._kept = space.reserve("kept", MOST_PLIES * 2 * self._inputs.room, np.int32)
            space.reserve("listed", self._inputs.room, INPUT)
        self._seated: dict[int, tuple[tuple[int, int, int], object]] = {}
        self._play = self_play_kernel.play_game.load()

    def stop(self) -> None:
        self._table.context["stop"] = 1

    def _seat(self, side: Any) -> tuple[int, int, int]:
        """A side is a network, or a weight for each feature."""
        if id(side) not in self._seated:
            context, is_network = self._table.context, isinstance(side, Estimator)
            weights = np.array([*((side.linear or {}).values() if is_network else side), 0.0])
            if is_network:
                side.attach(self._table, self._inputs)
            fields = address_of(weights), int(context["network"]), int(context["evaluate_at"])
            self._seated[id(side)] = fields, (side, weights, self._table.network_memory)
        return self._seated[id(side)][0]

    def _episode(self) -> Episode:
        record = self._space.record
        notes, kept = self._notes[: record["note_count"]].copy(), self._kept[: record["kept_count"]]
        leads = np.where(notes["player"], -notes["value"], notes["value"])
        episode = Episode(
            notes["player"],
            np.column_stack([leads, -leads]),
            notes["is_kept"] != 0,
            (float(record["lead"]), -float(record["lead"])),
        )
        if self._inputs is not None:
            episode.kept = notes[episode.is_kept], kept.astype(np.uint16)
        elif record["keeps"]:
            with np.errstate(over="ignore"):
                episode.kept = kept.astype(np.float32).reshape(-1, self._width)
        return episode

    def play(self, seed: int, sides: Sequence[Any], learning: bool) -> Episode:
        space, record, rng = self._space, self._space.record, random.Random(seed)
        self._sides[:] = [self._seat(side) for side in sides]
        record["opening"], record["random"] = (
            rng.randint(self._opening_plies // 2, self._opening_plies),
            rng.getrandbits(63),
        )
        self._transpositions.clear()  # A seed gives one game, whichever thread plays it.
        configuring.forget_ordering(space)
        record["keeps"] = learning * (
            self_play_kernel.FEATURES if self._inputs is None else self_play_kernel.INPUTS
        )
        # In a duel, one side's estimate is no judge.
        record["hopeless"] = _HOPELESS_MARGINS * (
            (learning and self._game.selective_margin) or math.inf
        )
        record["past"], record["plies"] = self._past, 0
        try:
            space.enter_root()
            if record["selective"]:
                configuring.note_past(space)
            self._play(space.address, 0)
            if not space.check():
                raise Stopped
        except RuleFault as fault:
            played = map(self._table.read_move, self._line[: record["plies"]])
            raise RuleFault(fault.code, [*played, *fault.line], fault.start) from None
        return self._episode()
