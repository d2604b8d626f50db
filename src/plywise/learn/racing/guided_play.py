"""A spell of self-play by guided search, and the samples that it leaves."""

from __future__ import annotations

import threading
import time
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from plywise.arena.duels import MOST_PLIES, SEEDS_A_GAME
from plywise.arena.native_games import NativeGames, next_batch_size
from plywise.arena.players import SearchPlayer
from plywise.core.game import Game
from plywise.engines.networks.network import point_at
from plywise.engines.networks.trained import GuideNetwork
from plywise.engines.playing import notes, records
from plywise.engines.playing.games import GameLoop
from plywise.engines.search.engine import finite_bound
from plywise.engines.search.recipe import Recipe
from plywise.engines.search.settings import Settings
from plywise.learn.replay import Arrays
from plywise.runtime.abi import INPUT, WORD
from plywise.runtime.memory import reserve

_FORESIGHT, _MOST_OPENING_PLIES, _MEMORY = 0.75, 5, 16 << 20
_SAMPLE_WORDS = notes.SAMPLE.itemsize // WORD
_SAMPLE_ROOM, _ENTRY_ROOM, _BATCHES = 1 << 19, 1 << 26, 8


@dataclass(frozen=True)
class Spell:
    network: GuideNetwork
    recipe: Recipe
    simulations: int
    seed: int
    seconds: float
    games: float


def _play(game: Game, spell: Spell, loop: GameLoop) -> tuple[int, Arrays]:
    inputs, seats, kept = spell.network.inputs(game), loop.table.players, np.zeros(1, notes.NOTES)
    arrays = {
        "samples": reserve(_SAMPLE_ROOM, notes.SAMPLE),
        "values": reserve((_SAMPLE_ROOM, seats), np.float32),
        "entries": reserve(_ENTRY_ROOM, np.int32),
        "listed": reserve(inputs.room, INPUT),
    }
    point_at(kept, arrays)
    kept["sample_room"], kept["entry_room"] = _SAMPLE_ROOM, _ENTRY_ROOM
    kept["input_room"], kept["are_relative"] = inputs.room, inputs.are_relative
    kept["foresight"], kept["bound"] = _FORESIGHT, finite_bound(loop.rules.profile)
    played, count = 0, 1

    def once(games: Any, before: Any) -> None:
        kept[:] = before
        loop.try_playing(game, games, np.zeros((len(games), seats), np.int64), kept)

    deadline = time.monotonic() + spell.seconds
    while not played or (played < spell.games and time.monotonic() < deadline):
        games = np.zeros(int(min(count, spell.games - played)), records.GAME)
        numbers, began = spell.seed + played + np.arange(len(games)), time.monotonic()
        games["seed"], games["dice_seed"] = numbers * SEEDS_A_GAME, ~numbers
        games["opening"] = numbers % _MOST_OPENING_PLIES
        loop.mending(partial(once, games, kept.copy()))
        played, spent = played + len(games), time.monotonic() - began
        count = next_batch_size(len(games), spent * _BATCHES)
    samples, entries = int(kept["first_of_game"][0]), int(kept["entry_count"][0])
    return played, {
        "samples": arrays["samples"][:samples].view(np.int64).reshape(-1, _SAMPLE_WORDS).copy(),
        "values": arrays["values"][:samples].copy(),
        "entries": arrays["entries"][:entries].copy(),
    }


def games_for(spell: Spell) -> NativeGames:
    """One search plays every seat, so its tree serves each move."""
    settings = Settings(
        nodes=spell.simulations, memory=_MEMORY, weights=spell.network, recipe=spell.recipe
    )
    return NativeGames([SearchPlayer(settings)], MOST_PLIES)


def play_spell(game: Game, spell: Spell, stop: threading.Event) -> tuple[int, Arrays]:
    return games_for(spell).run(game, partial(_play, game, spell), stop)
