"""The recent positions that a network learns from. Each round's are written once, to a file."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.support import storage
from plywise.support.errors import FormatError

Arrays = dict[str, NDArray[Any]]
KIND, VERSION = "positions", 1


def _file(folder: Path, number: int) -> Path:
    return folder / f"round-{number}.plywise"


class Replay:
    def __init__(self, most_bytes: int, window: float) -> None:
        """`window` is the share of all rounds so far that is kept."""
        self._most_bytes, self._window = most_bytes, window
        self.shards: dict[int, Arrays] = {}
        self._written: set[int] = set()

    def add(self, shard: Arrays, goes_on: bool = False) -> None:
        """With `goes_on`, these are more rows of the round that was last added."""
        newest = max(self.shards, default=0) + (not goes_on)
        self.shards[newest] = (
            {
                name: np.concatenate([self.shards[newest][name], rows])
                for name, rows in shard.items()
            }
            if goes_on
            else shard
        )
        while len(self.shards) > 1 and (
            len(self.shards) > 1 + self._window * newest
            or sum(array.nbytes for each in self.shards.values() for array in each.values())
            > self._most_bytes
        ):
            del self.shards[min(self.shards)]

    def write(self, folder: Path, game: dict[str, Any]) -> None:
        try:
            folder.mkdir(exist_ok=True)
        except OSError as error:
            raise FormatError(f"Cannot make {folder}: {error.strerror}.") from None
        for number in self.shards.keys() - self._written:
            storage.write(
                _file(folder, number), storage.Stored(KIND, VERSION, game, {}, self.shards[number])
            )
            self._written.add(number)

    def tidy(self, folder: Path) -> None:
        """Once no checkpoint needs the older files."""
        for path in set(folder.glob("round-*.plywise")) - {
            _file(folder, number) for number in self.shards
        }:
            path.unlink()

    def read(self, folder: Path, numbers: Iterable[int]) -> None:
        """Files that were removed to save space are done without."""
        for number in numbers:
            if _file(folder, number).exists():
                self.shards[number] = dict(
                    storage.read(_file(folder, number), {KIND: VERSION}).arrays
                )
                self._written.add(number)
