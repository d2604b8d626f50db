"""What each feature is worth: a match between the evaluation with it and without it."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import nullcontext, suppress
from functools import partial

from plywise.core.game import Game
from plywise.core.weights import Weights, resolve_weights
from plywise.learn.results import TrainedPlayer, strength_of
from plywise.learn.thread_team import Budget
from plywise.learn.tuning import runner_for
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
    runner, worth = runner_for(game, threads, depth, nodes), {}
    names = runner.profile.feature_names
    whole = resolve_weights(game, names, weights)
    groups = [name.partition(".")[0] for name in names]
    if not any(whole):
        raise Unsupported(
            "Every weight is 0, so none can be dropped. Tune them first, or give weights=."
        )
    distinct = list(dict.fromkeys(groups))
    with suppress(KeyboardInterrupt), runner.share_out(executor) if executor else nullcontext():
        for number, group in enumerate(distinct, 1):
            runner.team.on_game = partial(report, f"Without {group}, {number} of {len(distinct)}")
            without = [weight * (own != group) for weight, own in zip(whole, groups, strict=True)]
            worth[group] = strength_of(
                runner.duel(whole, without, seed, budget.part(1 / len(distinct)))
            )
    return TrainedPlayer(
        dict(zip(names, whole, strict=True)),
        "the same without it",
        worth=worth,
        interrupted=len(worth) < len(distinct),
    )
