"""Games of Gumbel search on an executor's workers."""

from __future__ import annotations

import math
import threading
from typing import Any, NamedTuple

from plywise.core.game import Game
from plywise.engines.mcts.gumbel.actor import Actor, Plan, Record
from plywise.engines.networks.policy import PolicyNetwork
from plywise.engines.run.worker import Clock


class Share(NamedTuple):
    plan: Plan
    seed: int
    numbers: range
    """A game depends only on its number and the seed."""
    network: Any = None
    """In place of the one that all shares have."""


def play_share(shared: tuple[Game, Any], share: Share, stop: threading.Event) -> list[Record]:
    game, network = shared[0], share.network or shared[1]
    guide = network.for_game(game) if isinstance(network, PolicyNetwork) else network
    actor = Actor(game, share.plan, share.seed)
    actor.begun = share.numbers.start
    return actor.play(guide, share.numbers.stop, math.inf, Clock(stop=stop).check)


def shares(plan: Plan, seed: int, games: int, each: int, network: Any = None) -> list[Share]:
    starts = range(0, games, each)
    return [Share(plan, seed, range(n, min(n + each, games)), network) for n in starts]
