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
from plywise.engines.networks.payoffs import payoff_range
from plywise.engines.networks.policy import move_labels
from plywise.engines.networks.trained import GuideNetwork
from plywise.engines.playing.actor import Plan
from plywise.engines.playing.samples import Samples
from plywise.engines.search.settings import Settings
from plywise.learn.racing import fit_kernel
from plywise.learn.racing.board import MOST_NUMBERED, board_of
from plywise.learn.racing.shards import SAMPLE, SHARE_BITS, describe, packed, turnings
from plywise.learn.replay import Arrays
from plywise.learn.trainer import annealed
from plywise.runtime.table import address_of

OPENING = 0, 4
_RATE, _POLICY_WEIGHT, _USUAL_INPUTS, _MOST_VALUE_WEIGHT = 0.02, 0.5, 55, 8.0
_SLICE, _MOST_REUSE = 1000, 40
_FORESIGHT, _MOVE_RATE, _POSITION_RATE, _KEPT_OF_SQUARES = 0.82, 0.25, 0.06, 0.9


def mean_loss(
    work: Callable[[int], tuple[float, int]], threads: int, waiting: Callable[[], object]
) -> float:
    """Each thread's work gives its sum of losses, and how many samples that is of."""
    with ThreadPoolExecutor(threads) as pool:
        losses, samples = map(sum, zip(*pool.map(work, range(threads)), strict=True))
    waiting()
    return float(losses / samples)


class GuideLearner:
    fitting_share, simulations, temperature = 0.22, 32, 1.0
    """The share is of its time. The rest is for self-play, by a search with the other two."""

    def __init__(self, game: Game, inputs: Inputs, profile: Profile, width: int) -> None:
        numbers, self._inputs, self._players = (
            encoding(game, inputs.source),
            inputs,
            profile.players,
        )
        moves = numbers.moves if len(numbers.moves) <= MOST_NUMBERED else ()
        board = board_of(game, inputs.source)
        symmetries = board.symmetries if board and moves else []
        self._identity, self._details = (
            identity.identity_of_rules(game),
            {"moves": move_labels(moves)},
        )
        self._turned = turnings(inputs.count, len(moves), symmetries)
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

    def plan(self, settings: Settings) -> Plan:
        inputs = self._inputs
        return Plan(
            settings, inputs.source, OPENING, every_viewer=inputs.are_relative, keeps_chance=True
        )

    def restore(self, arrays: Arrays) -> None:
        self.arrays = {name: aligned(array) for name, array in arrays.items()}

    def network(self) -> GuideNetwork:
        arrays = {name: array.copy() for name, array in self.arrays.items() if name != "squares"}
        made: GuideNetwork = GuideNetwork.new(self._identity, self._inputs, self._details, arrays)
        return made

    def shard_of(self, played: Samples, variant: int) -> Arrays:
        """As the replay buffer keeps them."""
        values = played.lambda_returns(played.values.clip(*self.arrays["rungs"]), _FORESIGHT)
        kept = played[~played.is_ending]
        return packed(kept, values[~played.is_ending], kept.rows["last_move"] + 1)

    def _record(self, shards: Sequence[Arrays], progress: float) -> tuple[Any, object]:
        """Steps shrink where more inputs are on. Values weigh more where they vary less."""
        record, newest = np.zeros(1, fit_kernel.FIT), shards[-1]
        network, memory = td.lay_out(self._inputs, self.arrays, self._players)
        samples = newest["samples"].view(SAMPLE)
        own = {
            "network": network,
            "logits": np.zeros(1 << SHARE_BITS),
            "part_errors": np.zeros(len(self.arrays["move_biases"])),
            **describe(record, shards, self._turned),
        }
        errors = aligned(np.zeros(self.arrays["rows0"].shape[1], np.float32))
        kept = memory, point_at(record, own), point_at(network, {"policy_errors": errors})
        record["players"], record["policy_weight"] = self._players, _POLICY_WEIGHT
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

        loss = mean_loss(work, threads, waiting)
        blind = np.log(shards[-1]["samples"].view(SAMPLE)["moves"].clip(1)).mean()
        if not loss < 2 * blind + self._players + 0.5:
            self._caution /= 2
            self.restore(dict(before))
        return loss if math.isfinite(loss) else float(blind)
