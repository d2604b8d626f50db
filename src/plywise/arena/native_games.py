"""Players as seats of the native game loop, with a loop for each thread that plays."""

from __future__ import annotations

import copy
import functools
import random
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from plywise.arena.fairness import Screen
from plywise.arena.perfect import PerfectPlayer
from plywise.arena.players import RandomPlayer, SearchPlayer
from plywise.core.game import Game
from plywise.core.history import past_of, position_stamp
from plywise.core.player import Player
from plywise.engines.playing.games import GameLoop
from plywise.engines.playing.seats import Seating
from plywise.engines.run.worker import Stopped, alongside
from plywise.support.interrupting import raise_in

T = TypeVar("T")
_POLL_SECONDS, _BATCH_SECONDS, _GROWTH, _LARGEST_BATCH = 0.02, 0.25, 8, 1 << 15


class Stalled(Exception):
    """No move has been made for too long."""


def _seating(player: Player, start: Game, shuffles: bool) -> Seating:
    if type(player) is RandomPlayer:
        return Seating()
    with suppress(TypeError, copy.Error):  # One in two seats would know both hands.
        player = copy.deepcopy(player)
    screen = Screen(player)

    def ask(game: Game, seed: int, is_new: bool) -> Any:
        if is_new:
            player.new_game()
        player.reseed(seed)
        return player.choose(screen.position(game, game.to_move(), random.Random(seed)))

    if type(player) is not SearchPlayer:
        return Seating(ask=ask, is_steady=type(player) is PerfectPlayer)
    blunders, player._blunders = player._blunders, 0
    settings = None if player._strategy_for(start) else player._settings
    return Seating(settings, ask, blunders, shuffles)


class NativeGames:
    """It can be sent to another process, where it makes its own loops."""

    def __init__(self, players: Sequence[Player], most_plies: int, shuffles: bool = False) -> None:
        """A game's seatings are places in `players`."""
        self.players, self._most_plies, self._shuffles = players, most_plies, shuffles

    @functools.cached_property
    def _idle(self) -> list[tuple[bytes, GameLoop]]:
        return []

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_idle"}

    def _take(self, game: Game) -> tuple[bytes, GameLoop]:
        start, stamp, loop = past_of(game).start, None, None
        with suppress(IndexError):
            stamp, loop = self._idle.pop()
        if loop is None or stamp != position_stamp(start):
            seatings = [_seating(each, start, self._shuffles) for each in self.players]
            loop = GameLoop(game, seatings, self._most_plies)
        return position_stamp(start), loop

    def prepare(self, game: Game) -> GameLoop:
        """Compile now. The loop is only to be looked at."""
        self._idle.append(taken := self._take(game))
        return taken[1]

    def run(
        self,
        game: Game,
        job: Callable[[GameLoop], T],
        stop: threading.Event,
        patience: float | None = None,
        progress: Callable[[GameLoop], int] = lambda loop: loop.steps,
    ) -> T:
        """On a thread whose stack is deep enough, while this one watches."""
        stamp, loop = self._take(game)
        answers, errors = list[T](), list[BaseException]()

        def work() -> None:
            try:
                answers.append(job(loop))
            except BaseException as error:
                errors.append(error)

        with alongside([work], loop.stop) as (thread,):
            steps, since = progress(loop), time.monotonic()
            while thread.is_alive() and not stop.is_set():
                thread.join(_POLL_SECONDS)
                if progress(loop) != steps or loop.is_compiling:
                    steps, since = progress(loop), time.monotonic()
                elif patience is not None and time.monotonic() - since > patience:
                    raise Stalled
            if thread.is_alive():
                loop.stop()
                thread.join(_POLL_SECONDS)
                if thread.is_alive():  # A player is thinking in Python.
                    raise_in(thread.ident or 0, KeyboardInterrupt)
        if not answers:
            raise errors[0] if errors and not stop.is_set() else Stopped
        self._idle.append((stamp, loop))
        return answers[0]


def next_batch_size(games: int, seconds: float) -> int:
    """After so many took so long. A batch is lost to Ctrl-C, so it is short."""
    wanted = int(games * _BATCH_SECONDS / max(seconds, 1e-6))
    return max(min(wanted, _GROWTH * games, _LARGEST_BATCH), 1)
