"""The card abstraction: hands that play alike share a bucket, by k-means on their features."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.poker import bucket_kernel
from plywise.poker.cards import BOARD_SIZES, DECK_SIZE, HAND_COUNT, as_set
from plywise.poker.showdowns import HAND_CLASSES, possible_hands
from plywise.support.quiet import quietly

EVERY_BOARD = 160_000
"""Room for all flops, turns and rivers that differ by more than their suits."""
_HANDS_A_BUCKET, _ROUNDS = 200, 25
_BOARDS_A_BUCKET = (1, 4, 16)


class Buckets:
    def __init__(self, centres: NDArray[Any], boards_kept: int = 8000) -> None:
        """`centres` is by street from the flop, bucket and feature."""
        self.centres, self._lock = centres, threading.Lock()
        self._rows = np.zeros((boards_kept, HAND_COUNT), np.uint8)
        self._slots = np.zeros(2 * boards_kept + 1, bucket_kernel.SLOT)
        self._memory = np.zeros(1, bucket_kernel.SORTER)
        self.address, sorter = self._memory.ctypes.data, self._memory[0]
        sorter["bucket_count"], sorter["rows"] = centres.shape[1], self._rows.ctypes.data
        sorter["slots"], sorter["slot_count"] = self._slots.ctypes.data, len(self._slots)
        sorter["centres"][:, :, : centres.shape[1]] = centres.transpose(0, 2, 1)

    def _ask(self, board: Sequence[int], task: int, answer: str) -> NDArray[Any]:
        with self._lock:
            sorter = self._memory[0]
            if sorter["row_count"] == len(self._rows):
                sorter["row_count"], self._slots[:] = 0, 0
            sorter["board"] = as_set(board)
            bucket_kernel.sort_board.load()(self.address, task)
            return np.array(sorter[answer])

    def of_hands(self, board: Sequence[int]) -> NDArray[Any]:
        return self._ask(board, bucket_kernel.LOOK_UP, "buckets") if board else HAND_CLASSES

    def features(self, board: Sequence[int]) -> NDArray[Any]:
        """Of the hands that are possible."""
        return self._ask(board, bucket_kernel.DESCRIBE, "features")[possible_hands(board)]


def fit_centres(count: int, seed: int, waiting: Callable[[], object]) -> NDArray[np.float32]:
    from scipy.cluster.vq import kmeans2

    rng, centres = np.random.default_rng(seed), np.zeros((3, count, bucket_kernel.FEATURES))
    describer = Buckets(centres, boards_kept=1)
    for street, boards in enumerate(_BOARDS_A_BUCKET):
        samples = []
        for _ in range(boards * count):
            board = rng.choice(DECK_SIZE, BOARD_SIZES[street + 1], replace=False).tolist()
            samples.append(rng.choice(describer.features(board), _HANDS_A_BUCKET // boards))
            waiting()
        points = np.concatenate(samples).astype(float)
        first = rng.choice(np.unique(points, axis=0), count, replace=False)
        with quietly():  # An empty bucket does no harm.
            found = kmeans2(points, first, _ROUNDS, minit="matrix")[0]
        # In order of strength, neighbours have like strategies, which pack better.
        centres[street] = found[np.argsort(found[:, bucket_kernel.MEAN])]
    return centres.astype(np.float32)
