"""In a hidden game, a seat is handed a position that it cannot tell from the truth."""

from __future__ import annotations

import functools
import random
from contextlib import suppress

from plywise.arena.equilibrium_player import EquilibriumPlayer
from plywise.arena.perfect import PerfectPlayer
from plywise.arena.players import RandomPlayer, SearchPlayer
from plywise.core import hiding
from plywise.core.game import Game, defines
from plywise.core.history import History, bare_copy, quick_stamp
from plywise.core.player import Player
from plywise.core.reach import Reach
from plywise.engines.equilibria.strategy import Strategy
from plywise.engines.hidden.sampler import sample
from plywise.engines.run.root import root_of
from plywise.support.errors import LimitExceeded, RulesError, Unsupported
from plywise.support.quiet import interpreting_unsaid

_DISCREET = (RandomPlayer, SearchPlayer, PerfectPlayer, EquilibriumPlayer, Strategy)
"""Our own, which do their own sampling, or see everything only when told to with `face_up`."""
_READING_HISTORY = {"history", "dumps", "at", "equilibrium", "open_equilibrium", "strategy"}


def with_history(game: Game, seat: int, rng: random.Random) -> Game:
    """Another way in which the game may have gone, for all that the seat knows."""
    with interpreting_unsaid():
        world: Game = sample(game, seat, rng)
    return world


def look_alike(game: Game, seat: int, rng: random.Random, wants_history: bool = True) -> Game:
    """The game's own `resample` is quicker than a history, and sometimes the only way."""
    if not defines(game, "resample"):
        return with_history(game, seat, rng)
    if wants_history or game.repetition != "allowed":
        with suppress(LimitExceeded, RulesError, Unsupported):
            return with_history(game, seat, rng)
    world = bare_copy(hiding.resampled(game, seat, rng))
    object.__setattr__(world, "_plywise_origin", None)  # The options may hold the deal.
    past = History(bare_copy(world), stamp=quick_stamp(world), broken=True)
    object.__setattr__(world, "_plywise_history", past)
    return world


class Screen:
    """Stands between a player and the true position."""

    def __init__(self, player: Player) -> None:
        self._player = player

    @functools.cached_property
    def _reach(self) -> Reach:
        return Reach(self._player)

    def position(self, game: Game, seat: int, rng: random.Random) -> Game:
        is_ours = type(self._player).__module__.startswith("plywise.")
        if not defines(game, "observe") or (is_ours and isinstance(self._player, _DISCREET)):
            return game.after()
        world = look_alike(game, seat, rng, bool(self._reach.own_names & _READING_HISTORY))
        if (root := root_of(game, sort_moves=False)) is not None and root.mover == seat:
            hiding.require_same_moves(game, root.moves, world)
        return world
