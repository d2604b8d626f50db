"""Value iteration on a group of positions that lead to each other, with proof of its accuracy.

Each value is squeezed between a floor and a ceiling. Plain iteration would leave them apart where
a player can keep the game going for ever, so `_escape_traps` also counts the worth of that.

Without opposed payoffs a value is not unique. Then a strategy is guessed by iteration, and kept
only if no player's best reply to it gains anything.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from plywise.core.game import CHANCE
from plywise.engines.run import path as paths
from plywise.engines.solve.graphs.graph_kernel import edges_of, values_of
from plywise.runtime import kernels as rule
from plywise.runtime.abi import WORD
from plywise.runtime.kernels import floats, inlined, int32s, routine, words

OPPOSED, FOLLOWING, REPLYING = range(3)
"""Who chooses freely: both sides, nobody, or only the player whose value is wanted."""
_RAISES, _LOWERS, _FOLLOWS, _AVERAGES = range(4)
_TRAPS_EVERY = 16
_MOST_GUESSES = 20_000
_GAIN_ALLOWED = 1000
"""In tolerances: what a best reply may gain through rounding alone."""


@inlined
def mean(graph: Any, position: int, column: int, stride: int) -> float:
    """Kept within its terms, so that rounding gains nothing round a cycle."""
    total, weight, lowest, highest = 0.0, 0.0, np.inf, -np.inf
    for edge in edges_of(graph, position):
        odds = floats(graph.edge_odds)[edge]
        value = floats(column)[int32s(graph.targets)[edge] * stride]
        if odds > 0:
            total, weight = total + odds * value, weight + odds
            lowest, highest = min(lowest, value), max(highest, value)
    return min(max(total / weight, lowest), highest)


@inlined
def _role(graph: Any, position: int, player: int, mode: int) -> int:
    mover = int32s(graph.movers)[position]
    if mover == CHANCE:
        return _AVERAGES
    if mode == OPPOSED:
        return _RAISES if mover == player else _LOWERS
    return _RAISES if mode == REPLYING and mover == player else _FOLLOWS


@inlined
def _chosen(graph: Any, position: int) -> int:
    return int(
        int32s(graph.targets)[words(graph.first_edges)[position] + int32s(graph.best)[position]]
    )


@inlined
def _extreme(graph: Any, position: int, column: int, sign: int) -> tuple[float, int]:
    """The highest of the children's numbers, or with a negative sign the lowest, and its move."""
    is_chance = int32s(graph.movers)[position] == CHANCE
    best, move = -np.inf, 0
    for edge in edges_of(graph, position):
        value = sign * floats(column)[int32s(graph.targets)[edge]]
        if value > best and not (is_chance and floats(graph.edge_odds)[edge] == 0):
            best, move = value, edge - words(graph.first_edges)[position]
    return sign * best, move


@routine
def _tighten(graph: Any, start: int, end: int, player: int, mode: int, sign: int) -> bool:
    """One sweep over the floors, or with a negative sign the ceilings. True if any moved.

    A move is noted only when it improves its player's bound, so the moves make progress.
    """
    column, moved = graph.floors if sign > 0 else graph.ceilings, False
    for place in range(end - 1, start - 1, -1):
        position = int32s(graph.queue)[place]
        role, move = _role(graph, position, player, mode), 0
        if role == _AVERAGES:
            value = mean(graph, position, column, 1)
        elif role == _FOLLOWS:
            value = floats(column)[_chosen(graph, position)]
        else:
            value, move = _extreme(graph, position, column, 1 if role == _RAISES else -1)
        if sign * value > sign * floats(column)[position]:
            floats(column)[position], moved = value, True
            if mode == OPPOSED and role == (_RAISES if sign > 0 else _LOWERS):
                int32s(graph.best)[position] = move
    return moved


@routine
def _escape_traps(graph: Any, start: int, end: int, player: int, mode: int, sign: int) -> bool:
    """Raise each floor to what keeping the game going secures, even if the dice were hostile.

    With a negative sign, lower the ceilings likewise.
    """
    column = graph.floors if sign > 0 else graph.ceilings
    bounds, before, members = floats(column), floats(graph.traps), int32s(graph.queue)
    keeper, changing, moved = _RAISES if sign > 0 else _LOWERS, True, False
    for place in range(start, end):
        before[place] = bounds[members[place]]
        bounds[members[place]] = sign * max(sign * before[place], sign * graph.draw_utility)
    while changing and not rule.stop_requested(graph.rules):
        changing = False
        for place in range(end - 1, start - 1, -1):
            position = members[place]
            role = _role(graph, position, player, mode)
            if role == _FOLLOWS:
                value = bounds[_chosen(graph, position)]
            else:
                value = _extreme(graph, position, column, sign if role == keeper else -sign)[0]
            value = sign * max(sign * value, sign * before[place])
            if sign * value < sign * bounds[position]:
                bounds[position], changing = value, True
    for place in range(start, end):
        position = members[place]
        if bounds[position] != before[place]:
            moved = True
            if mode == OPPOSED and _role(graph, position, player, mode) == keeper:
                int32s(graph.best)[position] = _extreme(graph, position, column, sign)[1]
    return moved


@routine
def _squeeze(graph: Any, start: int, end: int, player: int, mode: int) -> float:
    """Bound one player's values in the group. Gives the widest gap left."""
    floors, ceilings, members = floats(graph.floors), floats(graph.ceilings), int32s(graph.queue)
    lowest = highest = graph.draw_utility
    for place in range(start, end):
        for edge in edges_of(graph, members[place]):
            child = int32s(graph.targets)[edge]
            if not start < int32s(graph.order)[child] <= end:
                value = floors[child] = ceilings[child] = values_of(graph, child)[player]
                lowest, highest = min(lowest, value), max(highest, value)
    for place in range(start, end):
        floors[members[place]], ceilings[members[place]] = lowest, highest
    sweeps, gap, moved = 0, highest - lowest, True
    while gap > graph.tolerance and moved:
        sweeps, moved = sweeps + 1, False
        for sign in (1, -1):
            moved |= _tighten(graph, start, end, player, mode, sign)
        for sign in (1, -1):
            if sweeps % _TRAPS_EVERY == 0 or not moved:
                moved |= _escape_traps(graph, start, end, player, mode, sign)
        if rule.stop_requested(graph.rules):
            paths.fail(graph, paths.STOPPED)
            break
        gap = 0.0
        for place in range(start, end):
            gap = max(gap, ceilings[members[place]] - floors[members[place]])
    return float(gap)


@routine
def _guess_strategy(graph: Any, start: int, end: int) -> None:
    """Iterate max^n from the worth of endless play. A move is changed only for a clear gain."""
    members, targets = int32s(graph.queue), int32s(graph.targets)
    has_choices = False
    for place in range(start, end):
        position = members[place]
        has_choices |= int32s(graph.movers)[position] >= 0 and len(edges_of(graph, position)) > 1
        for player in range(graph.players):
            values_of(graph, position)[player] = graph.draw_utility
    for _ in range(_MOST_GUESSES if has_choices else 0):
        change = 0.0
        for place in range(end - 1, start - 1, -1):
            position = members[place]
            mover, values = int32s(graph.movers)[position], values_of(graph, position)
            for edge in edges_of(graph, position):
                if mover >= 0:
                    gain = (
                        values_of(graph, targets[edge])[mover]
                        - values_of(graph, _chosen(graph, position))[mover]
                    )
                    if gain > graph.tolerance:
                        int32s(graph.best)[position] = edge - words(graph.first_edges)[position]
            for player in range(graph.players):
                if mover >= 0:
                    value = values_of(graph, _chosen(graph, position))[player]
                else:
                    value = mean(graph, position, graph.values + WORD * player, graph.players)
                change, values[player] = max(change, abs(value - values[player])), value
        if change <= graph.tolerance or rule.stop_requested(graph.rules):
            break


@routine
def _can_choose(graph: Any, start: int, end: int, player: int) -> bool:
    for place in range(start, end):
        position = int32s(graph.queue)[place]
        if int32s(graph.movers)[position] == player and len(edges_of(graph, position)) > 1:
            return True
    return False


@routine
def solve_group(graph: Any, start: int, end: int) -> None:
    members, floors, ceilings = int32s(graph.queue), floats(graph.floors), floats(graph.ceilings)
    for place in range(start, end):
        if int32s(graph.movers)[members[place]] >= 0:
            int32s(graph.best)[members[place]] = 0
    mode, widest = OPPOSED if graph.is_opposed else FOLLOWING, 0.0
    if mode == FOLLOWING:
        _guess_strategy(graph, start, end)
    for player in range(1 if mode == OPPOSED else graph.players):
        widest = max(widest, _squeeze(graph, start, end, player, mode))
        for place in range(start, end):
            values = values_of(graph, members[place])
            values[player] = (floors[members[place]] + ceilings[members[place]]) / 2
            if mode == OPPOSED and graph.players == 2:
                values[1] = graph.total - values[0]
        if mode == FOLLOWING and _can_choose(graph, start, end, player):
            _squeeze(graph, start, end, player, REPLYING)
            for place in range(start, end):
                gain = ceilings[members[place]] - values_of(graph, members[place])[player]
                if gain > _GAIN_ALLOWED * graph.tolerance + widest and not paths.failed(graph):
                    graph.is_unsettled = 1
                    paths.fail(graph, paths.STOPPED)
    graph.error += widest / 2
