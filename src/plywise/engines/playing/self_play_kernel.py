"""Self-play: the game loop in one slot, or in many that take turns to fill a network's batch."""

from __future__ import annotations

from typing import Any

import numpy as np

from plywise.engines.playing import loop_kernel, notes, records
from plywise.engines.run import path as paths
from plywise.runtime import random_numbers
from plywise.runtime.kernels import call_kernel, inlined, kernel, record_type, record_view

SELF_PLAY = record_type(
    *("loops", "slot", "slot_count"),
    *("seed", "next_game", "game_limit", "ended", "fewest_random", "most_random"),
    ("pause", np.float64),  # It returns between games, after so many seconds.
    *("learner", "lesson"),  # A kernel that takes the notes after each game, and its record.
    base=paths.PATH,
)
_play_at, _LOOP_SIZE = record_view(SELF_PLAY), records.LOOP.itemsize
IDLE = -1
"""In place of a game's number."""


@inlined
def _begin(play: Any, loop: Any, game: Any) -> None:
    """A game depends only on its number and the seed."""
    seed = random_numbers.stirred(play.seed + game.number)
    game.seed, game.dice_seed = seed, ~seed
    game.opening = play.fewest_random + (seed >> 8) % (play.most_random - play.fewest_random + 1)
    loop_kernel.begin(loop, game)


@kernel("self-play")
def play_games(address: int, _: int) -> int:
    """From `slot` on, until each is idle or awaits the network, or the notes are full."""
    play = _play_at(address, 0)
    began = records.now(records.loop_at(play.loops, 0))
    while play.slot < play.slot_count:
        loop = records.loop_at(play.loops, play.slot)
        game = records.game_at(loop.games, 0)
        if game.number == IDLE and play.next_game < play.game_limit:
            game.number, play.next_game = play.next_game, play.next_game + 1
        if game.number != IDLE and not loop.is_under_way:
            _begin(play, loop, game)
        loop.asked = records.NOBODY
        if game.number != IDLE and loop_kernel.play_on(loop, game):
            notes.note_ending(loop, game)
            game.number, loop.is_under_way, play.ended = IDLE, False, play.ended + 1
            if play.learner:
                call_kernel(play.learner, play.lesson, play.loops + play.slot * _LOOP_SIZE)
            if records.since(loop, began) > play.pause:
                break
        elif paths.failed(loop) or (game.number != IDLE and not loop.is_waiting):
            break
        else:
            play.slot += 1
    return 0
