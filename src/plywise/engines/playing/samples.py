"""The notes of self-play as arrays."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.engines.playing import notes


def places(counts: Any, firsts: Any) -> NDArray[np.int64]:
    """The indices of runs of these lengths, which start there."""
    starts = np.cumsum(counts) - counts
    return np.asarray(np.repeat(firsts - starts, counts) + np.arange(counts.sum()))


def _rows_of(entries: Any, counts: Any, chosen: Any) -> Any:
    if chosen.dtype == bool:
        return entries[np.repeat(chosen, counts)]
    return entries[places(counts[chosen], (np.cumsum(counts) - counts)[chosen])]


@dataclass(frozen=True)
class Samples:
    """Each game's positions in order, and then its ending. The rows' entries follow each other."""

    rows: NDArray[Any]
    """A `notes.SAMPLE` for each."""
    values: NDArray[np.float64]
    """What the search found for every player, or NaN."""
    indices: NDArray[Any]
    amounts: NDArray[np.float32] | None
    """`None` where an input is only on or off."""
    moves: NDArray[Any]

    @classmethod
    def joined(cls, parts: Sequence[Samples]) -> Samples:
        columns = zip(*(vars(part).values() for part in parts), strict=True)
        whole: list[Any] = [None if own[0] is None else np.concatenate(own) for own in columns]
        return cls(*whole)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, chosen: Any) -> Samples:
        """By a mask, or by the numbers of rows."""
        counts = self.rows["inputs"]
        return Samples(
            self.rows[chosen],
            self.values[chosen],
            _rows_of(self.indices, counts, chosen),
            None if self.amounts is None else _rows_of(self.amounts, counts, chosen),
            _rows_of(self.moves, self.rows["moves"], chosen),
        )

    @property
    def is_ending(self) -> NDArray[np.bool_]:
        return np.asarray(self.rows["viewer"] <= notes.ENDED)

    @property
    def is_quiet(self) -> NDArray[np.bool_]:
        """Whether a row's position was searched, and has no threat or noisy move to make."""
        return np.asarray(~self.is_ending & (self.rows["is_noisy"] | self.rows["is_random"] == 0))

    @property
    def games(self) -> int:
        return int(self.is_ending.sum())

    @property
    def payoffs(self) -> NDArray[np.float64]:
        """For each row, those of its game."""
        return np.asarray(self.values[self.is_ending][np.cumsum(self.is_ending) - self.is_ending])

    def features(self, width: int) -> NDArray[np.float32]:
        found = np.zeros((len(self), width), np.float32)
        owners = np.repeat(np.arange(len(self)) * width, self.rows["inputs"]) + self.indices
        np.add.at(found.ravel(), owners, np.float32(1) if self.amounts is None else self.amounts)
        return found

    def policy(self, width: int) -> NDArray[np.float32]:
        """-1 for a move that is not legal."""
        found = np.full((len(self), width), -1, np.float32)
        owners = np.repeat(np.arange(len(self)) * width, self.rows["moves"]) + self.moves["index"]
        found.ravel()[owners] = 0
        np.add.at(found.ravel(), owners, self.moves["amount"])
        return found

    def lambda_returns(
        self, values: Any, foresight: float, stops: bool = False
    ) -> NDArray[np.float64]:
        """From `values` on any scale. `foresight` is lambda: what later positions count for.

        A position counts once, whoever views it. One that was not searched does not count,
        and if the return `stops` there, neither does what follows its random move.
        """
        found, is_ending = np.array(values, float), self.is_ending
        counts = (self.rows["viewer"] == self.rows["mover"]) & ~np.isnan(found[:, 0])
        rows = np.flatnonzero(is_ending)
        while len(rows := rows[(rows > 0) & ~is_ending[rows - 1]] - 1):
            later = found[rows + 1]
            mixed = foresight * later + (1 - foresight) * found[rows]
            if stops:
                mixed, later = np.where(np.isnan(later), found[rows], mixed), later * np.nan
            found[rows] = np.where(counts[rows, None], mixed, later)
        return found
