"""An endgame database on disk. docs/files.md gives the format."""

from __future__ import annotations

import functools
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from plywise.core.game import Game, defines
from plywise.core.identity import has_rules_of, identity_of, require_rules, usual_start
from plywise.support import storage
from plywise.support.errors import FormatError, Unsupported
from plywise.support.storage import FilePath

KIND, VERSION = "endgames", 1
_NEEDED_METHODS = ("endgame_count", "endgame_index", "set_endgame")


@dataclass(frozen=True)
class Endgames:
    plies: NDArray[np.int16]
    """By `endgame_index`: the plies to the end, above 0 if the mover wins. 0 is a draw."""
    payoff: float
    """Of a win."""
    pieces: int


def require_hooks(game: Game) -> None:
    if missing := [f"{hook}()" for hook in _NEEDED_METHODS if not defines(game, hook)]:
        raise Unsupported(
            f"An endgame database needs {' and '.join(missing)}, which {type(game).__name__} lacks."
        )


def save_endgames(path: FilePath, game: Game, endgames: Endgames) -> None:
    details = {"payoff": endgames.payoff, "pieces": endgames.pieces}
    storage.write(
        path,
        storage.Stored(
            KIND, VERSION, identity_of(usual_start(game), False), details, {"plies": endgames.plies}
        ),
    )


@functools.lru_cache(maxsize=2)
def _read(path: FilePath, changed: int) -> storage.Stored:
    return storage.read(path, {KIND: VERSION})


def open_endgames(path: FilePath, game: Game) -> Endgames:
    require_hooks(game)
    if not isinstance(path, str | Path) or not (source := Path(path).expanduser()).is_file():
        raise FormatError(
            f"There is no endgame database at {path!r}. Make one with plywise endgames."
        )
    stored = _read(source.resolve(), source.stat().st_mtime_ns)
    require_rules(stored.game, game, f"{path} is an endgame database")
    if not has_rules_of(stored.game, usual_start(game)):
        raise FormatError(
            f"{path} is an endgame database for other rules or options. Make it again."
        )
    if len(stored.arrays["plies"]) != type(game).endgame_count(game, stored.details["pieces"]):
        raise FormatError(
            f"{path} was made with another numbering of the positions. Make it again."
        )
    return Endgames(stored.arrays["plies"], stored.details["payoff"], stored.details["pieces"])
