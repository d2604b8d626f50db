"""`self_play`: games of search against itself, as arrays for any tool to train on."""

from __future__ import annotations

import random
import threading
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.compiler.finding import rules_for
from plywise.core.game import Game
from plywise.engines.mcts.gumbel.actor import Plan
from plywise.engines.networks.encoding.encoding import inputs_of
from plywise.engines.networks.judging import looked_up
from plywise.engines.networks.policy import PolicyNetwork
from plywise.engines.run.executors import Dispatcher
from plywise.learn.remote_actors import Share, play_share, shares
from plywise.learn.scales import payoff_range
from plywise.learn.suitability import require_learnable
from plywise.runtime.evaluation import Evaluation
from plywise.support import options
from plywise.support.errors import FormatError


@dataclass(frozen=True)
class SelfPlay:
    """A row for each position in which a player chose a move, game after game."""

    features: NDArray[np.float32]
    """As `encoding(game).features` gives them."""
    legal: NDArray[np.bool_]
    policy: NDArray[np.float32]
    """What the search made of the priors: a probability for each move's number."""
    values: NDArray[np.float64]
    """Every player's payoff at the end of that game."""
    search_values: NDArray[np.float64]
    players: NDArray[np.int64]
    games: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.players)


def self_play(
    game: Game,
    games: int = 100,
    *,
    simulations: int = 32,
    network: Callable[[Any, Any], tuple[Any, Any]] | None = None,
    weights: Any = None,
    inputs: str | None = None,
    batch: int = 256,
    random_plies: int = 0,
    seed: int = 0,
    executor: Executor | None = None,
) -> SelfPlay:
    """Play `batch` games at once by Gumbel search, each from up to `random_plies` random moves.

    `network` is as for `search`, and `weights` are those of `alphazero`. With neither, positions
    are valued by random playouts. An `executor` shares the games out.
    """
    require_learnable(game)
    guide: Any = network
    if weights is not None:
        if network is not None or not isinstance(
            trained := looked_up(game, weights), PolicyNetwork
        ):
            raise FormatError(
                "weights= takes a network that alphazero trained, and goes without network=."
            )
        if inputs not in (None, own := trained.details["inputs"]):
            raise FormatError(f"{trained.origin} reads inputs={own}, not {inputs}.")
        guide, inputs = trained, own
    elif network is not None and not callable(network):
        raise FormatError(
            f"network= takes a function of features and legal moves, not {network!r}."
        )
    games, batch = options.whole_number("games", games, 1), options.whole_number("batch", batch, 1)
    plan = Plan(
        1 if guide is None else min(games, batch),
        options.whole_number("simulations", simulations, 2),
        payoff_range(game, rules_for(game, Evaluation(inputs=inputs_of(game, inputs))).profile),
        inputs,
        options.whole_number("random_plies", random_plies, 0),
    )
    seed = random.Random(seed).getrandbits(62)
    if executor is None:
        found = play_share((game, guide), Share(plan, seed, range(games)), threading.Event())
    else:
        with Dispatcher(executor, play_share, (game, guide)) as dispatcher:
            tasks = shares(plan, seed, games, min(-(-games // dispatcher.size), batch))
            found = [each for _, own in dispatcher.each(tasks, lambda: None) for each in own]
    found.sort(key=lambda each: each.number)
    players, features, policy, values = (
        np.concatenate([getattr(each, name) for each in found])
        for name in ("players", "features", "policy", "values")
    )
    numbers = np.repeat(np.arange(games), [len(each.players) for each in found])
    return SelfPlay(
        features,
        policy >= 0,
        policy.clip(0),
        np.array([each.payoffs for each in found])[numbers],
        values,
        players,
        numbers,
    )
