"""Named features."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from plywise.support.errors import RulesError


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


def spread_out(game: Any, player: int) -> dict[str, float]:
    """`features`, from `sparse_features`."""
    pairs = type(game).sparse_features(game, player)
    if game.feature_weights is None:
        raise RulesError(f"{type(game).__name__} has sparse_features() but no feature_weights.")
    values = [0.0] * len(game.feature_weights)
    for place, amount in pairs:
        if not 0 <= place < len(values):
            raise IndexError(f"sparse_features() gives the place {place}, of {len(values)} weights")
        values[place] += amount
    return dict(zip(names_of(game.feature_weights), values, strict=True))
