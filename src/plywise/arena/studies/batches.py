"""One batch of a study's games: playing it, and what is kept of it."""

from __future__ import annotations

import threading
import time
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.arena.native_games import NativeGames
from plywise.arena.studies.labels import Labeller
from plywise.core.game import Game
from plywise.core.history import past_of
from plywise.engines.playing import records
from plywise.engines.playing.games import GameLoop
from plywise.engines.playing.review import Review

SUMS: tuple[str, ...] = ("offered", "chosen", "games", "count_squares")
SUMS += tuple(f"{a}_{b}" for a in ("win", "payoff") for b in ("total", "squares", "products"))


@dataclass
class Series:
    """Games of one variant between the same players."""

    game: Game
    games: NativeGames
    planned: int
    seed: int
    opening: int = 0
    is_rung: bool = False
    """Then the first player takes each seat in turn, and only the payoffs are kept."""
    labeller: Labeller | None = None
    tallied: int = 0
    judged: int = 0
    """So many of the first games have their moves counted, and their leads followed."""
    playouts: int = 0
    largest: float = np.inf
    """What an infinite payoff counts as."""


@dataclass(frozen=True)
class Batch:
    series: int
    first: int
    count: int
    start: Game | None = None
    """Where each game is made anew."""


@dataclass
class Findings:
    payoffs: NDArray[np.float64]
    lengths: NDArray[np.int64]
    cut_off: int
    courses: Any = None
    prospects: Any = None
    tallies: dict[str, NDArray[np.float64]] = field(default_factory=dict)
    """For each label: the `SUMS`, then its choices by seat."""
    turns: Any = None
    """For each seat: its choices, and the sums over them of its share of the win and its payoff."""
    seconds: float = 0.0


def win_shares(payoffs: NDArray[np.float64]) -> NDArray[np.float64]:
    has_won = payoffs == payoffs.max(1, keepdims=True)
    shares: NDArray[np.float64] = has_won / has_won.sum(1, keepdims=True)
    return shares


def _review(series: Series, batch: Batch, loop: GameLoop, played: Any, found: Findings) -> None:
    script = len(past_of(batch.start or series.game).moves)
    tallied, judged = (
        min(max(first - batch.first, 0), batch.count) for first in (series.tallied, series.judged)
    )
    if "review" not in loop.notes:
        loop.notes["review"] = Review(loop.start, loop.table, loop.rules.profile)
    review = loop.notes["review"]
    found.prospects = review.prospects(played, judged, script, series.playouts)
    outcomes = np.stack([win_shares(found.payoffs), found.payoffs], -1)[:tallied]
    counted = np.concatenate([np.ones_like(outcomes[..., :1]), outcomes], -1)
    found.turns = np.zeros(counted.shape[1:])
    for names, rows, by_seat, turns in review.tallies(played, outcomes, script, series.labeller):
        np.add.at(found.turns, turns["player"], counted[turns["game"], turns["player"]])
        table = np.column_stack([*(rows[name] for name in SUMS), by_seat])
        for number in np.flatnonzero(rows["offered"]).tolist():
            found.tallies[names[number]] = found.tallies.get(names[number], 0) + table[number]


def _findings(series: Series, batch: Batch, loop: GameLoop) -> Findings:
    numbers, seats = batch.first + np.arange(batch.count), np.arange(loop.table.players)
    games = np.zeros(batch.count, records.GAME)
    games["seed"], games["opening"] = series.seed + records.SEEDS_A_GAME * numbers, series.opening
    games["dice_seed"] = ~games["seed"]
    seatings = (seats - numbers[:, None] * series.is_rung) % len(seats)

    def once() -> Findings:
        played = loop.try_playing(batch.start or series.game, games, seatings)
        payoffs = played.payoffs.clip(-series.largest, series.largest)
        found = Findings(payoffs, played.games["choices"], int(played.games["is_cut_off"].sum()))
        if not series.is_rung:
            found.courses = played.courses()
            _review(series, batch, loop, played, found)
        return found

    return loop.mending(once)


def play(all_series: list[Series], batch: Batch, stop: threading.Event) -> Findings:
    series, began = all_series[batch.series], time.perf_counter()
    found = series.games.run(batch.start or series.game, partial(_findings, series, batch), stop)
    found.seconds = time.perf_counter() - began
    return found
