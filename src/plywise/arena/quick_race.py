"""Whether a user's evaluation is good enough for a search by depth to beat Monte Carlo search."""

from __future__ import annotations

import statistics
import threading
import time
from typing import Any

from plywise.arena.duels import Pairing
from plywise.compiler.profile import Profile
from plywise.core.game import Game
from plywise.engines.search.recipe import Recipe
from plywise.engines.search.settings import Settings
from plywise.engines.searching import run_search

_SECONDS, _LEAST_MOVE_SECONDS, _SIMULATIONS = 1.5, 0.0005, 40
_CLEAR_LEAD, _LEAST_LEAD = 2.0, 0.75
"""In rounds won, beyond half of them."""


def winner(start: Game, evaluate: Any, profile: Profile) -> str:
    """`"mcts"` or `"depth"`, which also wins where the game is too slow to tell."""
    by_tree, by_depth = (
        Settings(evaluate=evaluate, recipe=Recipe(by_depth=each)) for each in (False, True)
    )
    trial = Settings(method="mcts", evaluate=evaluate, nodes=_SIMULATIONS, seconds=_SECONDS)
    taken = [run_search(start, trial, {}).seconds for _ in range(2)]
    move_seconds = max(min(taken) / 2, _LEAST_MOVE_SECONDS)
    plies = min(statistics.median(map(len, profile.lines)), 200)
    if move_seconds * plies * profile.players > _SECONDS:
        return "depth"
    if not (pairing := Pairing(start, by_tree, by_depth, move_seconds)).is_native:
        return "depth"
    lead, seed, stop = 0.0, 0, threading.Event()
    deadline = time.monotonic() + _SECONDS
    while abs(lead) < _CLEAR_LEAD and time.monotonic() < deadline and seed < 100:
        lead, seed = lead + pairing.play(seed, 0, 1, stop)[0] - 0.5, seed + 1
    return "mcts" if lead >= _LEAST_LEAD else "depth"
