"""An endgame database on disk. docs/files.md gives the format."""

from __future__ import annotations

import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.core.game import Game
from plywise.core.identity import (
    has_rules_of,
    identity_of,
    require_rules,
    start_for_weights,
    usual_start,
)
from plywise.support import storage
from plywise.support.errors import FormatError
from plywise.support.storage import FilePath

KIND, VERSION = "endgames", 2


def span(numbers: range) -> tuple[int, int, int]:
    """Ranges themselves are equal whenever their slices begin alike, wherever they end."""
    return numbers.start, numbers.stop, numbers.step


def packed(array: NDArray[Any]) -> NDArray[np.uint8]:
    return np.frombuffer(zlib.compress(array.data), np.uint8)


@dataclass(frozen=True)
class Part:
    """One range of slices, solved."""

    numbers: range
    counts: dict[str, int]
    results: NDArray[np.uint8]
    plies: NDArray[np.uint8] | None
    """Where they take too long to find again. Both arrays are packed."""

    def add_to(self, results: NDArray[np.uint8]) -> None:
        """Its first and last bytes may be shared with its neighbours."""
        own = np.frombuffer(zlib.decompress(self.results.data), np.uint8)
        results[self.numbers.start // 4 :][: len(own)] |= own


def write(path: FilePath, game: Game, pieces: int, payoff: float, parts: list[Part]) -> None:
    parts = sorted(parts, key=lambda each: each.numbers.start)
    listed = [
        {"first": each.numbers.start, "end": each.numbers.stop, "slice": each.numbers.step}
        | each.counts
        for each in parts
    ]
    arrays = {
        f"{name}.{number}": array
        for number, each in enumerate(parts)
        for name, array in (("results", each.results), ("plies", each.plies))
        if array is not None
    }
    details = {"payoff": payoff, "pieces": pieces, "ranges": listed}
    identity = identity_of(usual_start(game), False)
    storage.write(path, storage.Stored(KIND, VERSION, identity, details, arrays))


def require_same_rules(stored: storage.Stored, game: Game, path: FilePath) -> None:
    fits = has_rules_of(stored.game, usual_start(game))
    if not fits and has_rules_of(stored.game, usual_start(start_for_weights(stored.game, game))):
        raise FormatError(
            f"{path} cannot be told to fit a position that was changed in place, as by play(). "
            "Make the position with after() or position=."
        )
    require_rules(stored.game, game, f"{path} is an endgame database")
    if not fits:
        raise FormatError(
            f"{path} is an endgame database for other rules or options. Make it again."
        )


def parts_of(stored: storage.Stored) -> list[Part]:
    return [
        Part(
            range(each["first"], each["end"], each["slice"]),
            {name: n for name, n in each.items() if name not in ("first", "end", "slice")},
            stored.arrays[f"results.{number}"],
            stored.arrays.get(f"plies.{number}"),
        )
        for number, each in enumerate(stored.details.get("ranges", ()))
    ]
