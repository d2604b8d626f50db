"""Max^n and expectiminimax: each player maximises their own value, and chance takes the mean."""

from __future__ import annotations

from typing import Any

import numpy as np

from plywise.engines.run import path as paths
from plywise.engines.search import lines
from plywise.runtime import kernels as rule
from plywise.runtime.abi import WORD
from plywise.runtime.kernels import (
    floats,
    inlined,
    kernel,
    no_literal,
    record_type,
    record_view,
    routine,
    words,
)

SEARCH = record_type(
    "has_estimate",
    "has_chance",
    "opposed",  # Whether one estimate, the root player's, stands for both players.
    "player",
    ("bound", np.float64),  # What an infinite value counts as in a mean.
    "horizons",
    "values",  # For each ply: every player's value, then the length of the line behind them.
    *("root_values", "roots_done"),
    *("table", "table_size", "stored", "key"),
    *lines.FIELDS,
    base=paths.PATH,
)
search_at = record_view(SEARCH)
ENTRY = record_type("low", "high", "depth", "height", "best", "is_cut_off")
"""A position as searched to one depth. Its values, as at ply 0, come after it."""
entry_at, _ENTRY_SIZE = record_view(ENTRY), ENTRY.itemsize


@inlined
def _values_at(search: Any, ply: int) -> Any:
    return floats(search.values + ply * (search.players + 1) * WORD)


@inlined
def _bounded(search: Any, value: float) -> float:
    return paths.finite(value, search.bound) if search.has_chance else value


@routine
def _leaf(search: Any, ply: int, finished: bool, estimated: bool) -> None:
    values, state = _values_at(search, ply), paths.state_at(search, ply)
    if finished:
        paths.read_payoffs(search, ply)
    else:
        search.leaves += 1
    for player in range(search.players):
        if finished:
            values[player] = _bounded(search, floats(search.payoffs)[player])
        elif not estimated:
            values[player] = search.draw_utility
        elif player == search.player or not search.opposed:
            values[player] = _bounded(search, rule.evaluate(search.rules, (state, player)))
    if search.opposed and estimated and not finished:
        values[1 - search.player] = search.total - values[search.player]
    values[search.players] = ply


@routine
def _entry_for(search: Any, ply: int, depth: int) -> int:
    """Where the position belongs in the table. Its key is left in `key`."""
    rule.key(search.rules, (paths.state_at(search, ply), search.key))
    place = paths.key_at(search.key, 0).low + depth & search.table_size - 1
    return int(search.table + place * (_ENTRY_SIZE + (search.players + 1) * WORD))


@routine
def _find(search: Any, ply: int, depth: int) -> int:
    """The address of the position's entry, or 0."""
    address = _entry_for(search, ply, depth)
    entry, key = entry_at(address, 0), paths.key_at(search.key, 0)
    is_its = entry.depth == depth and entry.low == key.low and entry.high == key.high
    return address if is_its and not paths.failed(search) else 0


@routine
def _recall(search: Any, ply: int, depth: int) -> bool:
    address = _find(search, ply, depth)
    if address == 0:
        return False
    entry = entry_at(address, 0)
    for place in range(search.players + 1):
        _values_at(search, ply)[place] = floats(address + _ENTRY_SIZE)[place]
    _values_at(search, ply)[search.players] += ply
    search.horizons += entry.is_cut_off
    search.deepest = max(search.deepest, ply + entry.height)
    return True


@routine
def _remember(search: Any, ply: int, depth: int, best: int, is_cut_off: bool) -> None:
    address = _entry_for(search, ply, depth)
    if paths.failed(search):
        return
    entry, key = entry_at(address, 0), paths.key_at(search.key, 0)
    entry.low, entry.high, entry.best, entry.is_cut_off = key.low, key.high, best, is_cut_off
    entry.depth, entry.height = depth, search.deepest - ply
    for place in range(search.players + 1):
        floats(address + _ENTRY_SIZE)[place] = _values_at(search, ply)[place]
    floats(address + _ENTRY_SIZE)[search.players] -= ply
    search.stored += 1


@routine
def _visit(search: Any, ply: int, depth: int, first: int) -> None:
    """Leave every player's value at `ply`."""
    if not paths.count_node(search):
        return
    lines.clear_line(search, ply)
    if search.stored and ply > 0 and depth > 1 and _recall(search, ply, depth):
        return
    drawn, depth = paths.is_drawn(search, ply), paths.with_draws(search, ply, depth)
    count = paths.list_moves(search, ply, first) if depth > 0 and not drawn else 0
    if count == 0:
        finished = not drawn and (depth > 0 or paths.is_finished(search, ply, first))
        search.horizons += not finished and not drawn
        _leaf(
            search,
            ply,
            finished,
            search.has_estimate != 0
            and not drawn
            and not paths.is_drawing(search, paths.state_at(search, ply)),
        )
        return
    mover = paths.to_move(search, ply)
    values, child, length = _values_at(search, ply), _values_at(search, ply + 1), search.players
    if mover < 0:
        count = paths.list_chances(search, ply, first)
        for place in range(length + 1):
            values[place] = 0.0
        if not search.has_chance:
            paths.fail(search, paths.SURPRISE)
    horizons, deepest, best = search.horizons, search.deepest, -1
    search.deepest = ply
    for index in range(first, first + count):
        odds = floats(search.odds)[index]
        if mover >= 0 or odds > 0:
            paths.advance(search, ply, paths.move_at(search, index))
            _visit(search, ply + 1, depth - 1, first + count)
        if paths.failed(search):
            return
        if mover < 0:
            for place in range(length + 1 if odds > 0 else 0):
                values[place] += odds * child[place]
        else:
            shorter = (
                search.players == 1 and child[0] == values[0] and child[length] < values[length]
            )
            if index == first or child[mover] > values[mover] or shorter:
                for place in range(length + 1):
                    values[place] = child[place]
                lines.extend_line(search, ply, paths.move_at(search, index))
                best = index - first
        if ply == 0:
            floats(search.root_values)[index] = (
                child[search.player] if mover >= 0 or odds > 0 else np.nan
            )
            search.roots_done = index + 1
    if search.table:
        _remember(search, ply, depth, best, search.horizons > horizons)
    search.deepest = max(search.deepest, deepest)


@routine
def _finish_line(search: Any, depth: int) -> None:
    """The best line stops at a position that was recalled. The table has the rest."""
    for ply in range(min(search.line_room, depth)):
        move = search.best_lines + ply * search.move_size
        if ply == words(search.best_lengths)[0]:
            address = _find(search, ply, depth - ply)
            best = entry_at(address, 0).best if address else -1
            if not 0 <= best < paths.list_moves(search, ply, search.roots_done):
                return
            paths.copy_move(search, move, paths.move_at(search, search.roots_done + best))
            words(search.best_lengths)[0] += 1
        paths.advance(search, ply, move)


@kernel("max^n")
def search_root(address: int, depth: int) -> int:
    search = search_at(address, 0)
    search.roots_done, search.ply = 0, 0
    _visit(search, no_literal(0), depth, no_literal(0))
    if search.stored and not paths.failed(search):
        _finish_line(search, depth)
    return 0
