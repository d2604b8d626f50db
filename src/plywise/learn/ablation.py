"""What each feature is worth: a match between the evaluation with it and without it."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import partial

from plywise.core.game import Game
from plywise.core.weights import Weights, resolve_weights
from plywise.learn.results import TrainedPlayer, strength_of
from plywise.learn.strength import scores_in_duel
from plywise.learn.team import Budget, Team
from plywise.learn.trainer import opening_plies
from plywise.learn.tuning import search_by_features
from plywise.support.errors import Unsupported


def ablate(
    game: Game,
    threads: int,
    seed: int,
    budget: Budget,
    report: Callable[[str], object],
    executor: Executor | None,
    weights: Weights | None = None,
    depth: int | None = None,
    nodes: int | None = None,
) -> TrainedPlayer:
    """Features whose names are alike up to a dot are dropped together."""
    (settings, profile), team, worth = (
        search_by_features(game, depth, nodes),
        Team(game, threads),
        {},
    )
    names = profile.feature_names
    whole = resolve_weights(game, names, weights)
    groups = [name.partition(".")[0] for name in names]
    if not any(whole):
        raise Unsupported(
            "Every weight is 0, so none can be dropped. Tune them first, or give weights=."
        )
    distinct = list(dict.fromkeys(groups))
    with suppress(KeyboardInterrupt), team.share_out(executor) if executor else nullcontext():
        for number, group in enumerate(distinct, 1):
            team.waiting = partial(report, f"Without {group}, {number} of {len(distinct)}")
            without = [weight * (own != group) for weight, own in zip(whole, groups, strict=True)]
            own, other = replace(settings, weights=whole), replace(settings, weights=without)
            share, opening = budget.part(1 / len(distinct)), opening_plies(profile)
            scores = scores_in_duel(team, own, other, profile.players, seed, share, opening=opening)
            worth[group] = strength_of(scores)
    return TrainedPlayer(
        dict(zip(names, whole, strict=True)),
        "the same without it",
        worth=worth,
        interrupted=len(worth) < len(distinct),
    )
