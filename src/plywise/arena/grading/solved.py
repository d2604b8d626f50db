"""Positions whose best moves are proven, and in which an evaluation has to tell them apart."""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import chain, islice, zip_longest
from typing import Any, NamedTuple

from plywise.core.game import Game
from plywise.core.history import legal_moves, position_stamp
from plywise.core.notation import as_key
from plywise.engines.search.engine import Memory
from plywise.engines.search.settings import Settings
from plywise.engines.searching import prepare_search, run_search

_MOST_POSITIONS = 100
_NODES = {True: 300_000, False: 1000}
"""For the proofs of one game, by whether the rules are native."""


class Solved(NamedTuple):
    line: list[Any]
    keeping: set[Any]
    """The moves that keep the value, as keys."""


def no_opinion(game: Game, player: int) -> int:
    return 0


_BLIND = Settings("alphabeta", evaluate=no_opinion, selective=False, memory=32 << 20)


def _in_game(game: Game, depth: int, nodes: int, line: list[Any]) -> Iterator[tuple[bytes, Solved]]:
    """Back from its end, for as long as the nodes last."""
    positions, memory = [game], Memory()
    for move in line[:-1]:
        positions.append(positions[-1].after(move))
    for ply, position in reversed(list(enumerate(positions))):
        mover, values = position.to_move(), {}
        for move in legal_moves(position):
            found = run_search(position.after(move), replace(_BLIND, nodes=max(nodes, 1)), memory)
            if not found.proven:
                return
            values[as_key(move)], nodes = found.values[mover], nodes - found.nodes
        keeping = {move for move, value in values.items() if value == max(values.values())}
        if len(keeping) < len(values):
            seen = run_search(position, replace(_BLIND, depth=depth, all_moves=True), {})
            tied = {move for move, each in seen.moves.items() if each.value == seen.value}
            if tied - keeping and tied & keeping:
                yield position_stamp(position), Solved(line[:ply], keeping)


def solved_positions(game: Game, lines: list[list[Any]], depth: int, threads: int) -> list[Solved]:
    find = partial(_in_game, game, depth, _NODES[prepare_search(game, _BLIND)])
    with ThreadPoolExecutor(threads) as pool:
        by_game = list(pool.map(lambda line: list(find(line)), lines))
    in_turn = filter(None, chain.from_iterable(zip_longest(*by_game)))
    return list(islice(dict(in_turn).values(), _MOST_POSITIONS))
