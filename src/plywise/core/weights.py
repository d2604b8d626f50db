"""Weights from a user or a file, and the stored file that training writes."""

from __future__ import annotations

import json
import math
import numbers
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from plywise.core.features import dot, names_of
from plywise.core.game import Game
from plywise.support.errors import FormatError, RulesError, unknown
from plywise.support.text import read_text

if TYPE_CHECKING:
    from plywise.support.storage import FilePath, Stored

Weights = Mapping[str, float] | Sequence[float] | str | os.PathLike[str]
KIND, VERSION = "weights", 1
_LENGTH_BYTES = 8
"""A stored file starts with its header's length, whose high bytes are 0."""


def is_stored(source: object) -> bool:
    if not isinstance(source, str | os.PathLike) or not os.path.isfile(
        path := os.path.expanduser(source)
    ):
        return False
    with open(path, "rb") as file:
        return file.read(_LENGTH_BYTES)[_LENGTH_BYTES // 2 :] == bytes(_LENGTH_BYTES // 2)


def open_weights(path: FilePath, game: Game, kind: str = KIND) -> Stored:
    from plywise.core import identity
    from plywise.support import storage

    stored = storage.read(path, {kind: VERSION})
    game = identity.start_for_weights(stored.game, game) if kind == KIND else game
    identity.require_rules(stored.game, game, f"{path} was trained")
    return stored


def require_features(path: FilePath, theirs: list[str], names: Sequence[str]) -> None:
    if theirs != list(names):
        common = set(theirs) & set(names)
        differing = [name for name in (*theirs, *names) if name not in common]
        if differing and all(name.startswith("evaluate(") for name in differing):
            raise FormatError(f"{path} was trained before evaluate() was edited. Train it again.")
        raise FormatError(
            f"{path} was trained on other features: "
            + (
                f"they differ in {', '.join(differing[:8])}."
                if differing
                else "their order differs."
            )
        )


def is_for_editing(path: FilePath) -> bool:
    return Path(path).suffix.lower() == ".json"


def as_text(weights: Mapping[str, float]) -> bytes:
    rounded = {name: float(f"{each:.4g}") for name, each in weights.items()}
    return (json.dumps(rounded, indent=0) + "\n").encode()


def save_linear(path: FilePath, game: Game, weights: Mapping[str, float]) -> None:
    """A `.json` file is for people to read and edit. Any other also says which game it is for."""
    import numpy as np

    from plywise.core import identity
    from plywise.support import storage

    if is_for_editing(path):
        storage.replace(path, as_text(weights))
        return
    details = {"model": "linear", "features": list(weights)}
    arrays = {"weights": np.array(list(weights.values()), float)}
    storage.write(
        path,
        storage.Stored(KIND, VERSION, identity.identity_of_rules(game), details, arrays),
    )


def named(game: Game, given: Any) -> Any:
    """What one of the game's `named_weights` or a trained player stands for. Other weights stay."""
    if callable(getattr(given, "choose", None)):
        return getattr(given, "weights", given)
    return (game.named_weights or {}).get(given, given) if isinstance(given, str) else given


def resolve_weights(game: Game, names: Sequence[str], given: Weights | None) -> list[float]:
    """A weight for each name. Weights given by name replace only those of the game's own."""
    weights = dict.fromkeys(names, 0.0)
    for source in (game.feature_weights, named(game, given)):
        if source is not None:
            weights.update(_by_name(game, names, source))
    return list(weights.values())


def _read(game: Game, names: Sequence[str], path: FilePath) -> Any:
    if is_stored(path):
        if (stored := open_weights(path, game)).details["model"] == "player":
            if (linear := stored.details["linear"]) is not None:
                return linear
        if stored.details["model"] != "linear":
            raise FormatError(f"{path} holds a network, and this needs a weight for each feature.")
        require_features(path, stored.details["features"], names)
        return stored.arrays["weights"].tolist()
    try:
        return json.loads(read_text(path))
    except (json.JSONDecodeError, RecursionError) as error:
        raise FormatError(f"The weights in {path} are not JSON: {error}.") from None


def _by_name(game: Game, names: Sequence[str], source: Any) -> dict[str, float]:
    source = _read(game, names, source) if isinstance(source, str | os.PathLike) else source
    if not isinstance(source, Mapping):
        if isinstance(source, str) or not hasattr(source, "__len__") or len(source) != len(names):
            raise FormatError(f"Give {len(names)} weights, or name them: {', '.join(names[:40])}.")
        source = dict(zip(names, source, strict=True))
    known, weights = set(names), dict[str, float]()
    for given, weight in source.items():
        name = str(given) if str(given) in known else _spelt_like(str(given), names)
        if name in weights:
            raise FormatError(f"The weight of {name} is given twice.")
        if not (type(weight) is float or isinstance(weight, numbers.Real)) or not math.isfinite(
            weight
        ):
            raise FormatError(f"The weight of {name} must be a finite number, not {weight!r}.")
        weights[name] = float(weight)
    return weights


def _spelt_like(given: str, names: Sequence[str]) -> str:
    def loosely(name: str) -> str:
        return name.casefold().replace("-", "_").replace(" ", "_")

    if len(found := [name for name in names if loosely(name) == loosely(given)]) != 1:
        raise unknown("feature", given, names)
    return found[0]


def weighted_sum(game: Any, player: int) -> float:
    features = game.features(player)
    if game.feature_weights is None:
        raise RulesError(f"{type(game).__name__} has features() but no feature_weights.")
    names = names_of(features)
    return dot(features, names, resolve_weights(game, names, None))
