"""`self_play`: games of search against itself, as arrays for any tool to train on."""

from __future__ import annotations

import math
import random
import threading
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.core.game import Game
from plywise.engines.networks.encoding.encoding import inputs_of
from plywise.engines.networks.judging import looked_up
from plywise.engines.networks.policy import PolicyNetwork
from plywise.engines.playing.actor import Actor, Plan
from plywise.engines.playing.samples import Samples
from plywise.engines.run.executors import Dispatcher
from plywise.engines.run.worker import Clock
from plywise.engines.search.settings import Settings
from plywise.learn.suitability import numbered_moves, require_learnable
from plywise.support import options
from plywise.support.errors import FormatError

_MEMORY = 64 << 20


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


def gumbel_search(simulations: int, batch: int, inputs: str | None, **guide: Any) -> Settings:
    """By the `network` or the `weights` given, or else by random playouts."""
    common: dict[str, Any] = {"nodes": simulations, "memory": _MEMORY}
    if all(each is None for each in guide.values()):
        return Settings("uct", **common)
    return Settings("puct", batch=batch, inputs=inputs, **common, **guide)


def _play_share(shared: tuple[Game, Plan, int], numbers: range, stop: threading.Event) -> Samples:
    return Actor(*shared).play(numbers, math.inf, Clock(stop=stop).check)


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
    trained = None
    if weights is not None:
        if network is not None or not isinstance(
            trained := looked_up(game, weights), PolicyNetwork
        ):
            raise FormatError(
                "weights= takes a network that alphazero trained, and goes without network=."
            )
        if inputs not in (None, own := trained.details["inputs"]):
            raise FormatError(f"{trained.origin} reads inputs={own}, not {inputs}.")
        inputs = own
    elif network is not None and not callable(network):
        raise FormatError(
            f"network= takes a function of features and legal moves, not {network!r}."
        )
    games, batch = options.whole_number("games", games, 1), options.whole_number("batch", batch, 1)
    simulations, moves = (
        options.whole_number("simulations", simulations, 2),
        numbered_moves(game, inputs),
    )
    settings = gumbel_search(
        simulations, min(games, batch), inputs, network=network, weights=trained
    )
    plan = Plan(settings, inputs, (0, options.whole_number("random_plies", random_plies, 0)))
    shared = game, plan, random.Random(seed).getrandbits(62)
    if executor is None:
        played = _play_share(shared, range(games), threading.Event())
    else:
        with Dispatcher(executor, _play_share, shared) as dispatcher:
            each = min(-(-games // dispatcher.size), batch)
            tasks = [range(first, min(first + each, games)) for first in range(0, games, each)]
            played = Samples.joined([own for _, own in dispatcher.each(tasks, lambda: None)])
    played = played[np.argsort(played.rows["game"], kind="stable")]
    chosen = played[played.is_quiet]
    policy = chosen.policy(len(moves) + 1)
    return SelfPlay(
        chosen.features(inputs_of(game, inputs).count),
        policy >= 0,
        policy.clip(0),
        played.payoffs[played.is_quiet],
        chosen.values,
        chosen.rows["mover"].astype(np.int64),
        chosen.rows["game"].copy(),
    )
