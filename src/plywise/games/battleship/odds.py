"""Drawing fleets from all those that the shots so far leave possible.

Each draw covers the first bare hit with any ship that fits there, again and again, and then places
the other ships. So a fleet can arise in one way only, and the product of the choices is its weight.
"""

from __future__ import annotations

import functools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plywise.games.battleship.fleet import BERTHS, COVERED, SHIPS, SQUARES, each_of

_MASKS = [COVERED[name] for names in BERTHS for name in names]
_SHIP = np.repeat(range(len(SHIPS)), [len(names) for names in BERTHS])


class Evidence(NamedTuple):
    shots: int
    hits: int
    sinkings: tuple[tuple[int, int], ...]
    """For each ship: the shot that sank it and all the hits by then, or zeros."""

    def allows(self, ship: int, squares: int) -> bool:
        last, hits = self.sinkings[ship]
        if last:
            return bool(squares & last and not squares & ~hits)
        return bool(squares & ~self.shots and not squares & self.shots & ~self.hits)


class Fleets(NamedTuple):
    berths: NDArray[np.int64]
    """A row for each fleet, in no order of ships."""
    weights: NDArray[np.float64]

    def ships(self, number: int) -> list[int]:
        return [_MASKS[berth] for berth in sorted(self.berths[number])]

    def coverage(self, evidence: Evidence) -> NDArray[np.float64]:
        """For each square, the weight of the fleets that lie on it.

        Each ship is spread over all the berths that the other four leave it, which spares noise.
        """
        usable, on_hits, go_together = _berths_for(evidence)
        takes_over = ~(on_hits @ ~on_hits.T)
        is_alive, totals = self.weights > 0, np.zeros(len(usable))
        berths, weights = np.searchsorted(usable, self.berths[is_alive]).T, self.weights[is_alive]
        beside = go_together[berths]
        for ship, own in enumerate(berths):
            fits = takes_over[own] & np.delete(beside, ship, axis=0).all(axis=0)
            totals += np.einsum("f,fb->b", weights / np.count_nonzero(fits, axis=1), fits)
        return np.asarray(np.einsum("b,bs->s", totals, _tables()[0][usable]))


@functools.cache
def _tables() -> tuple[Any, Any]:
    """The squares of each berth, and which two berths can be in one fleet."""
    squares = np.zeros((len(_MASKS), len(SQUARES)), bool)
    for berth, mask in enumerate(_MASKS):
        squares[berth, each_of(mask)] = True
    shared = squares.astype(np.float32) @ squares.T.astype(np.float32)
    return squares, (shared == 0) & (_SHIP[:, None] != _SHIP)


@functools.lru_cache(maxsize=4)
def _berths_for(evidence: Evidence) -> tuple[Any, Any, Any]:
    """Those that it allows, the hits that each covers, and which two go together."""
    usable = np.flatnonzero(list(map(evidence.allows, _SHIP.tolist(), _MASKS)))
    squares, go_together = _tables()
    together = go_together[usable].take(usable, axis=1)
    return usable, squares[usable].take(each_of(evidence.hits), axis=1), together


def draw_fleets(evidence: Evidence, count: int, rng: np.random.Generator) -> Fleets:
    """A draw that comes to a dead end weighs nothing."""
    usable, on_hits, go_together = _berths_for(evidence)
    ships, rows = _SHIP[usable], np.arange(count)
    options = np.vstack([on_hits.T, ships == np.arange(len(SHIPS))[:, None]])
    """The berths that would meet each need: a hit to cover, or a ship to place."""
    meets = np.ascontiguousarray(options.T)
    is_open, is_met = np.ones((count, len(usable)), bool), np.zeros((count, len(options)), bool)
    berths, weights = np.zeros((count, len(SHIPS)), np.int64), np.ones(count)
    for turn in range(len(SHIPS)):
        fleet_of, choices = np.nonzero(is_open & options[is_met.argmin(axis=1)])
        counts = np.bincount(fleet_of, minlength=count)
        picks = counts.cumsum() - counts + (rng.random(count) * counts).astype(np.int64)
        chosen = np.append(choices, 0)[picks]
        berths[rows, turn], weights = usable[chosen], weights * counts
        is_open &= go_together[chosen]
        is_met |= meets[chosen]
    return Fleets(berths, weights * is_met.all(axis=1))
