"""Named features and their weights."""

from __future__ import annotations

import json
import math
import numbers
import os
from collections.abc import Mapping, Sequence
from typing import Any

from plywise.core.errors import FormatError, RulesError, unknown
from plywise.core.text import read_text

Weights = Mapping[str, float] | Sequence[float] | str | os.PathLike[str]


def names_of(features: Any) -> tuple[str, ...]:
    """A dict's keys, a NamedTuple's fields, or else the positions 0, 1, ..."""
    if isinstance(features, Mapping):
        return tuple(map(str, features))
    return tuple(getattr(features, "_fields", None) or map(str, range(len(features))))


def listed(features: Any, names: Sequence[str]) -> list[float]:
    if isinstance(features, Mapping):
        by_name = {str(name): value for name, value in features.items()}
        features = [by_name[name] for name in names] if by_name.keys() == set(names) else ()
    if len(features) != len(names):
        raise RulesError(f"features() must give the same features every time: {', '.join(names)}.")
    return [float(value) for value in features]


def dot(features: Any, names: Sequence[str], weights: Sequence[float]) -> float:
    total = 0.0
    for value, weight in zip(listed(features, names), weights, strict=True):
        total += value * weight
    return total


def weighted_sum(game: Any, player: int) -> float:
    features = game.features(player)
    if game.feature_weights is None:
        raise RulesError(f"{type(game).__name__} has features() but no feature_weights.")
    names = names_of(features)
    return dot(features, names, resolve_weights(names, game.feature_weights, None))


def resolve_weights(
    names: Sequence[str], own: Weights | None, given: Weights | None
) -> list[float]:
    """A weight for each name. Weights given by name replace only those of the game's own."""
    weights = dict.fromkeys(names, 0.0)
    for source in (own, given):
        if source is not None:
            weights.update(_by_name(names, source))
    return list(weights.values())


def _by_name(names: Sequence[str], source: Any) -> dict[str, float]:
    if isinstance(source, str | os.PathLike):
        path = source
        try:
            source = json.loads(read_text(path))
        except (json.JSONDecodeError, RecursionError) as error:
            raise FormatError(f"The weights in {path} are not JSON: {error}.") from None
    if not isinstance(source, Mapping):
        if isinstance(source, str) or not hasattr(source, "__len__") or len(source) != len(names):
            raise FormatError(f"Give {len(names)} weights, or name them: {', '.join(names)}.")
        source = dict(zip(names, source, strict=True))
    for name, weight in source.items():
        if str(name) not in names:
            raise unknown("feature", name, names)
        if not isinstance(weight, numbers.Real) or not math.isfinite(weight):
            raise FormatError(f"The weight of {name} must be a finite number, not {weight!r}.")
    return {str(name): float(weight) for name, weight in source.items()}
