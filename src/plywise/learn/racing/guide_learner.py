"""A guide's weights, and fitting them to recent samples."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from plywise.compiler.profile import Profile
from plywise.core import identity
from plywise.core.game import Game
from plywise.core.inputs import Inputs
from plywise.engines.networks import td
from plywise.engines.networks.encoding.anchors import anchors_of
from plywise.engines.networks.encoding.encoding import encoding
from plywise.engines.networks.encoding.parts import parts_of
from plywise.engines.networks.network import aligned, point_at
from plywise.engines.networks.pattern_kernel import ANCHORS, BITS
from plywise.engines.networks.policy import move_labels
from plywise.engines.networks.trained import GuideNetwork
from plywise.engines.playing.samples import Samples, places
from plywise.learn.racing import fit_kernel
from plywise.learn.racing.board import board_of
from plywise.learn.racing.fit_kernel import SHARE_BITS, WHOLE_SHARE
from plywise.learn.replay import Arrays
from plywise.learn.scales import payoff_range
from plywise.learn.trainer import annealed
from plywise.runtime.abi import WORD
from plywise.runtime.table import address_of

_RATE, _POLICY_WEIGHT, _USUAL_INPUTS, _MOST_VALUE_WEIGHT = 0.02, 0.5, 55, 8.0
_MOST_MOVES, _SLICE, _MOST_REUSE = 30_000, 1000, 40
_FORESIGHT, _MOVE_RATE, _POSITION_RATE, _KEPT_OF_SQUARES = 0.82, 0.25, 0.06, 0.9


class GuideLearner:
    def __init__(self, game: Game, inputs: Inputs, profile: Profile, width: int) -> None:
        numbers, self._inputs, self._players = (
            encoding(game, inputs.source),
            inputs,
            profile.players,
        )
        moves = numbers.moves if len(numbers.moves) <= _MOST_MOVES else ()
        board = board_of(game, inputs.source)
        symmetries = board.symmetries if board and moves else []
        self._identity, self._details = (
            identity.identity_of_rules(game),
            {"moves": move_labels(moves)},
        )
        self._turned = {
            "turned_inputs": np.array([range(inputs.count), *(s.inputs for s in symmetries)], "i4"),
            "turned_moves": np.array([range(len(moves) + 1), *(s.moves for s in symmetries)], "i4"),
        }
        arrays = td.first_weights(inputs.count, width, profile.players)
        arrays["rows2"] *= 0.1
        arrays["rows1"] = np.tile(arrays["rows1"], (1 if inputs.are_relative else self._players, 1))
        if board is not None:
            arrays |= {
                "grid": board.grid,
                "uses": np.array([board.is_nested, board.suits_values], "i4"),
            }
            arrays["patterns"], arrays["squares"] = np.zeros((2, 1 << BITS), np.float32)
            arrays["anchors"] = anchors_of(game, numbers, board.grid, ANCHORS)[-len(moves) - 1 :]
        if (parts := parts_of(moves)) is not None:
            arrays["parts"] = parts
        rows = profile.players * (len(moves) + 1 if parts is None else parts.max() + 1)
        self.restore(
            arrays
            | {
                "rungs": np.array(payoff_range(game, profile)),
                "scales": np.ones(inputs.count, np.float32),
                "move_rows": np.zeros((rows, arrays["rows0"].shape[1]), np.float32),
                "move_biases": np.zeros(rows, np.float32),
            }
        )
        self._caution = 1.0
        self._descend = fit_kernel.descend.load()

    def restore(self, arrays: Arrays) -> None:
        self.arrays = {name: aligned(array) for name, array in arrays.items()}

    def network(self) -> GuideNetwork:
        arrays = {name: array.copy() for name, array in self.arrays.items() if name != "squares"}
        made: GuideNetwork = GuideNetwork.new(self._identity, self._inputs, self._details, arrays)
        return made

    def shard_of(self, played: Samples) -> Arrays:
        """As the replay buffer keeps them."""
        values = played.lambda_returns(played.values.clip(*self.arrays["rungs"]), _FORESIGHT)
        rows, is_kept = played.rows, ~played.is_ending
        samples, sizes = np.zeros(len(rows), fit_kernel.SAMPLE), rows["inputs"] + rows["moves"]
        samples["first"], samples["after"] = sizes.cumsum() - sizes, rows["last_move"] + 1
        for name in ("inputs", "moves", "viewer"):
            samples[name] = rows[name]
        entries, shares = np.zeros(sizes.sum(), np.int32), played.moves["amount"] * WHOLE_SHARE
        is_move = np.zeros(len(entries), bool)
        is_move[places(rows["moves"], samples["first"] + rows["inputs"])] = True
        entries[~is_move] = played.indices
        entries[is_move] = played.moves["index"] << SHARE_BITS | shares.astype(np.int32)
        return {
            "samples": samples[is_kept].view(np.int64).reshape(-1, samples.itemsize // WORD),
            "values": values[is_kept].astype(np.float32),
            "entries": entries,
        }

    def _record(self, shards: Sequence[Arrays], progress: float) -> tuple[Any, object]:
        """Steps shrink where more inputs are on. Values weigh more where they vary less."""
        record, newest = np.zeros(1, fit_kernel.FIT), shards[-1]
        network, memory = td.lay_out(self._inputs, self.arrays, self._players)
        listed = [
            (
                address_of(s["samples"]),
                len(s["samples"]),
                *map(address_of, (s["entries"], s["values"])),
            )
            for s in shards
        ]
        samples = newest["samples"].view(fit_kernel.SAMPLE)
        own = {
            "network": network,
            "shards": np.array(listed, fit_kernel.SHARD),
            "logits": np.zeros(1 << SHARE_BITS),
            "part_errors": np.zeros(len(self.arrays["move_biases"])),
            **self._turned,
        }
        errors = aligned(np.zeros(self.arrays["rows0"].shape[1], np.float32))
        kept = memory, point_at(record, own), point_at(network, {"policy_errors": errors})
        record["players"], record["shard_count"] = self._players, len(shards)
        record["symmetries"], record["move_width"] = self._turned["turned_moves"].shape
        record["input_count"], record["policy_weight"] = (
            self._inputs.count,
            _POLICY_WEIGHT,
        )
        crowding = max(samples["inputs"].mean() / _USUAL_INPUTS, 1)
        record["rate"] = annealed(_RATE, progress) * self._caution / crowding**0.75
        record["move_rate"] = annealed(_MOVE_RATE, progress)
        record["position_rate"] = annealed(_POSITION_RATE, progress)
        spread = 2 * float(newest["values"].std()) / float(np.ptp(self.arrays["rungs"]))
        record["value_weight"] = min(max(0.7 / max(spread, 1e-9), 1), _MOST_VALUE_WEIGHT)
        return record, kept

    def fit(
        self,
        shards: Sequence[Arrays],
        progress: float,
        seed: int,
        seconds: float,
        threads: int,
        waiting: Callable[[], object],
    ) -> float:
        """Gives the mean loss. If it blows up, the weights go back, and later steps shrink."""
        before, deadline = {n: a.copy() for n, a in self.arrays.items()}, time.monotonic() + seconds
        if "squares" in self.arrays:
            self.arrays["squares"] *= _KEPT_OF_SQUARES
        slices = -(-_MOST_REUSE * len(shards[-1]["samples"]) // _SLICE // threads)

        def work(number: int) -> tuple[float, int]:
            (record, _kept), done = self._record(shards, progress), 0
            record["random"] = (seed + number) * 0x9E3779B9 % (1 << 62)
            while not done or (done < slices and time.monotonic() < deadline):
                self._descend(address_of(record), _SLICE)
                done += 1
            return float(record["value_loss"][0] + record["policy_loss"][0]), done * _SLICE

        with ThreadPoolExecutor(threads) as pool:
            losses, steps = map(sum, zip(*pool.map(work, range(threads)), strict=True))
        waiting()
        blind = np.log(shards[-1]["samples"].view(fit_kernel.SAMPLE)["moves"].clip(1)).mean()
        if not losses / steps < 2 * blind + self._players + 0.5:
            self._caution /= 2
            self.restore(dict(before))
        return float(losses / steps) if math.isfinite(losses) else float(blind)
