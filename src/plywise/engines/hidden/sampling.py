"""Sampling search: search each world with its cards face up, and average what each move is worth.

It assumes that everyone will see everything from then on, so it neither hides nor finds out.
"""

from __future__ import annotations

import itertools
import random
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from plywise.core import hiding
from plywise.core.advice import Advice
from plywise.core.game import Game
from plywise.core.notation import as_key
from plywise.core.results import SearchResult
from plywise.engines.hidden.worlds import Worlds
from plywise.engines.run.root import Root
from plywise.engines.run.worker import Clock, Stopped
from plywise.engines.search.settings import Settings

Search = Callable[[Game, Settings, dict[str, Any]], SearchResult]
_NODES_A_WORLD, _MEMORY = 2000, 16 << 20


def for_each_world(settings: Settings) -> Settings:
    return replace(
        settings,
        method="auto",
        face_up=True,
        all_moves=True,
        nodes=_NODES_A_WORLD if settings.depth is None else None,
        aim_seconds=None,
        seconds=None,
        on_progress=None,
        memory=settings.memory or _MEMORY,
    )


def advise(
    root: Root, worlds: Worlds, settings: Settings, clock: Clock, search: Search
) -> Iterator[Advice]:
    rng, settings = random.Random(f"sampling {settings.seed or 0}"), for_each_world(settings)
    totals, counts, sums = dict[Any, float](), Counter[Any](), np.zeros(1)
    for number in itertools.count(1):
        world, left = worlds.position(), clock.remaining
        if root.mover >= 0:
            hiding.require_same_moves(root.game, root.moves, world)
        seconds = None if left == np.inf else max(left, 0)
        found = search(world, replace(settings, seconds=seconds, seed=rng.getrandbits(62)), {})
        clock.interrupted |= found.interrupted
        if clock.expired and (number > 1 or not found.depth):
            raise Stopped
        sums = sums + np.nan_to_num(found.values, posinf=1e100, neginf=-1e100)
        for key, each in found.moves.items() if root.mover >= 0 else ():
            if each.value is not None:
                totals[key] = totals.get(key, 0) + min(max(each.value, -1e100), 1e100)
                counts[key] += 1
        means = {key: total / counts[key] for key, total in totals.items()}
        best = max(root.moves, key=lambda move: means.get(as_key(move), -np.inf))
        values = (sums / number).tolist()
        values[root.player] = means.get(as_key(best), values[root.player])
        yield Advice(best if root.mover >= 0 else None, values, means, number)
