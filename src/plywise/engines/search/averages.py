"""Move averages: how well each move has done in this game's simulations, and after each other move.

A playout draws a few moves, and plays the one with the best averages. That costs the same however
many moves there are.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from plywise.engines.run import path as paths
from plywise.runtime import random_numbers
from plywise.runtime.kernels import floats, inlined, record_type, record_view, routine, words

FIELDS = ("has_averages", "averages", "usual_payoffs", "rivals")
AVERAGE = record_type(("mean", np.float32), ("count", np.float32))
_average_at = record_view(AVERAGE)
_SINGLES, _PAIRS = 1 << 13, 1 << 16
SLOTS = _SINGLES + _PAIRS
_IMAGINED, _MEMORY, _REPLY_WEIGHT = np.float32(8), np.float32(200), np.float32(3)
"""A mean starts as that of a few simulations with no gain, and forgets all but the last ones."""
_USUAL_RATE, _NO_MOVE = 0.02, -1


@inlined
def _last_hash(search: Any, ply: int) -> int:
    return paths.move_hash(search, search.line + (ply - 1) * search.move_size) if ply else _NO_MOVE


@inlined
def _alone(search: Any, own: int, mover: int) -> Any:
    return _average_at(search.averages, own + 977 * mover & _SINGLES - 1)


@inlined
def _in_reply(search: Any, own: int, mover: int, last: int) -> Any:
    return _average_at(
        search.averages, _SINGLES + (own + 977 * mover + (last * paths.SPREAD >> 32) & _PAIRS - 1)
    )


@inlined
def _worth(search: Any, move: int, mover: int, last: int) -> float:
    """How much more than usual the mover has got."""
    own = paths.move_hash(search, move)
    return float(
        _alone(search, own, mover).mean + _REPLY_WEIGHT * _in_reply(search, own, mover, last).mean
    )


@inlined
def choose(search: Any, ply: int, mover: int, count: int) -> int:
    """The place of a move at the foot of the stack."""
    chosen, best, last = 0, -np.inf, _last_hash(search, ply)
    for _ in range(min(search.rivals, count)):
        index = random_numbers.below(search, count)
        own = _worth(search, paths.move_at(search, index), mover, last)
        chosen, best = index if own > best else chosen, max(own, best)
    return chosen


@inlined
def _add(search: Any, average: Any, gain: Any) -> None:
    average.count = min(average.count + np.float32(1), _MEMORY)
    average.mean += (gain - average.mean) / (average.count + _IMAGINED)


@routine
def learn(search: Any, start: int, end: int) -> None:
    """From the line, its `movers` and its `payoffs`."""
    payoffs, usual, last = (
        floats(search.payoffs),
        floats(search.usual_payoffs),
        _last_hash(search, start),
    )
    rate = max(_USUAL_RATE, 1 / max(search.nodes, 1))
    for player in range(search.players):
        usual[player] = rate * payoffs[player] + (1 - rate) * usual[player]
    for ply in range(start, end):
        mover = words(search.movers)[ply]
        own = paths.move_hash(search, search.line + ply * search.move_size)
        if mover >= 0:
            gain = np.float32(payoffs[mover] - usual[mover])
            _add(search, _alone(search, own, mover), gain)
            _add(search, _in_reply(search, own, mover, last), gain)
        last = own
