"""`auto` in a game of lines: threats first, and then the usual search, whose move must be safe."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace

from plywise.core.game import Game
from plywise.core.notation import as_key
from plywise.core.results import MoveResult, SearchResult
from plywise.engines.run.root import Root
from plywise.engines.run.worker import Clock
from plywise.engines.search.engine import Memory
from plywise.engines.search.settings import Settings
from plywise.engines.threats import advice
from plywise.engines.threats.advice import Threats
from plywise.engines.threats.lines import Lines

_ATTACKING, _SEARCHING, _DEFENDING = 0.45, 0.2, 0.35
"""Shares of the time."""
_NODES_A_SIMULATION, _MEMORY_SHARE = 20, 4


def threats_for(game: Game, lines: Lines, settings: Settings, memory: Memory) -> Threats:
    kept: Threats | None = memory.get(advice.METHOD)
    if kept is None or kept.lines is not lines:
        kept = Threats(lines, settings.budget // _MEMORY_SHARE, advice.book_for(game, lines))
        memory[advice.METHOD] = kept
    return kept


def _won(root: Root, lines: Lines, move: object, nodes: int, clock: Clock) -> SearchResult:
    high = max(values := lines.payoffs(root.mover))
    moves = {
        as_key(each): MoveResult(name) for each, name in zip(root.moves, root.names, strict=True)
    }
    best = moves[move] = replace(moves[move], value=high)
    return SearchResult(
        next(each for each in root.moves if as_key(each) == move),
        high,
        values,
        advice.METHOD,
        [move],
        [best.name],
        moves,
        depth=1,
        nodes=nodes,
        seconds=clock.elapsed,
        proven=True,
        native=True,
    )


def search(
    root: Root, threats: Threats, settings: Settings, usual: Callable[[Settings], SearchResult]
) -> SearchResult:
    limits = [each for each in (settings.time_limit, settings.aim_seconds) if each is not None]
    seconds, began = min(limits, default=math.inf), threats.space.nodes
    nodes = (1 << 60) if settings.nodes is None else settings.nodes * _NODES_A_SIMULATION
    if math.isinf(seconds) and settings.nodes is None:  # It goes on until it is stopped.
        seconds, searching = settings.usual_seconds, None
    else:
        searching = None if math.isinf(seconds) else _SEARCHING * seconds
    clock = Clock(_ATTACKING * seconds, settings.stop)
    if (move := threats.winning_move(root.game, nodes, clock)) is not None:
        spent = (threats.space.nodes - began) // _NODES_A_SIMULATION
        return _won(root, threats.lines, move, spent, clock)
    attacking = clock.elapsed
    found = usual(
        replace(settings, seconds=0 if clock.interrupted else searching, aim_seconds=None)
    )
    found = replace(
        found, seconds=attacking + found.seconds, interrupted=found.interrupted or clock.interrupted
    )
    if found.proven or found.interrupted:
        return found
    clock = Clock(_DEFENDING * seconds, settings.stop)
    liked = sorted(
        found.moves, key=lambda m: (m != as_key(found.move), -(found.moves[m].visits or 0))
    )
    move = threats.safest(root.game, liked, nodes, clock)
    found = replace(found, seconds=found.seconds + clock.elapsed, interrupted=clock.interrupted)
    if move is None or move == as_key(found.move):
        return found
    return replace(found, move=move, line=[move], line_names=[found.moves[move].name], depth=1)
