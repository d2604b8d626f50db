"""Positions whose best moves are proven, and in which an evaluation has to tell them apart."""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from plywise.core.game import Game
from plywise.core.history import position_stamp
from plywise.core.results import SearchResult
from plywise.engines.search.engine import Memory
from plywise.engines.search.settings import Settings
from plywise.engines.searching import prepare_search, run_search

_MOST_OF_A_GAME = 4
_NODES = {True: 200_000, False: 1000}
"""For the proofs of one game, by whether the rules are native."""


class Solved(NamedTuple):
    line: list[Any]
    keeping: set[Any]
    """The moves that keep the value, as keys."""


def no_opinion(game: Game, player: int) -> int:
    return 0


_BLIND = Settings(
    "alphabeta", evaluate=no_opinion, all_moves=True, selective=False, memory=32 << 20
)


def _best(found: SearchResult) -> set[Any]:
    return {move for move, each in found.moves.items() if each.value == found.value}


def _in_game(game: Game, depth: int, nodes: int, line: list[Any]) -> Iterator[tuple[bytes, Solved]]:
    """Back from its end, for as long as the nodes last."""
    positions, memory = [game], Memory()
    for move in line[:-1]:
        positions.append(positions[-1].after(move))
    for ply, position in reversed(list(enumerate(positions))):
        found = run_search(position, replace(_BLIND, nodes=nodes, deepening=False), memory)
        if (nodes := nodes - found.nodes) <= 0 or not found.proven:
            return
        if len(keeping := _best(found)) < len(found.moves):
            tied = _best(run_search(position, replace(_BLIND, depth=depth, deepening=False), {}))
            if tied - keeping and tied & keeping:
                yield position_stamp(position), Solved(line[:ply], keeping)


def solved_positions(
    game: Game, lines: list[list[Any]], depth: int, count: int, threads: int
) -> list[Solved]:
    find = partial(_in_game, game, depth, _NODES[prepare_search(game, _BLIND)])
    found, pool = dict[bytes, Solved](), ThreadPoolExecutor(threads)
    try:
        for own in pool.map(lambda line: list(islice(find(line), _MOST_OF_A_GAME)), lines):
            found.update(own)
            if len(found) >= count:
                break
    finally:
        pool.shutdown(cancel_futures=True)
    return list(found.values())[:count]
