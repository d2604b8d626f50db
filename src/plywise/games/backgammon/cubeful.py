"""The player with the cube: it looks up to two rolls ahead, and weighs the cube before each."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from plywise.core.advice import Advice, Effort
from plywise.engines.expectimax.outlook import Outlook
from plywise.games.backgammon.bearoff import Bearoff, home_of
from plywise.games.backgammon.equities import Stakes, match_equity
from plywise.games.backgammon.notation import Standing
from plywise.games.backgammon.races import Race
from plywise.games.backgammon.rules import ROLLS, Cubeless

_FILTERS = ((12, 0.25), (6, 0.12))
"""Before each further roll: how many moves stay, and by what share of a stake they may trail."""


def _rolls_ahead(effort: Effort) -> range:
    """After the first ply, each roll and the move that follows it are two more."""
    counts = range(len(_FILTERS) + 1)
    return counts if effort.depth is None else counts[: max(1, (effort.depth + 1) // 2)]


def _advice(turn: int, mover: int, values: dict[Any, float], nodes: int) -> Advice:
    """The values are for the player whose turn it is."""
    own = {move: float(value if mover == turn else -value) for move, value in values.items()}
    best = max(own, key=own.__getitem__)
    return Advice(best, (-own[best], own[best]) if mover else (own[best], -own[best]), own, nodes)


def _cube_values(
    standing: Standing, turn: int, choices: Sequence[Any], rolling: Callable[[Stakes], Any]
) -> dict[Any, float]:
    """With no choices, it only values the roll."""
    stakes = Stakes.of(standing, turn)
    if not choices:
        return {None: rolling(stakes)}
    answers = [rolling(stakes.doubled_by(0)), stakes.payoff(1)]
    values = answers if standing.is_offered else [rolling(stakes), min(answers)]
    return dict(zip(choices, values, strict=True))


def _exactly(table: Bearoff, game: Cubeless, standing: Standing, choices: Sequence[Any]) -> Advice:
    turn, rolls = game.turn, table.rolls

    def number(position: Cubeless, side: int) -> int:
        return table.sides[side].numbers[home_of(position.checkers[turn ^ side])]

    if game.dice[0]:
        theirs = table.on_roll(Stakes.of(standing, 1 - turn), 1, rolls)[number(game, 1)]
        values = {move: -theirs[number(game.after(move), 0)] for move in game.legal_moves()}
    else:
        place = number(game, 0), number(game, 1)
        values = _cube_values(
            standing, turn, choices, lambda own: table.rolling(own, 0, rolls)[place]
        )
    return _advice(turn, turn ^ standing.is_offered, values, 1)


def _checker_play(
    outlook: Outlook | Race, game: Cubeless, stakes: Stakes, effort: Effort
) -> Iterator[Advice]:
    moves, payoffs = game.legal_moves(), stakes.payoffs()
    kept, values, stake = (
        list(range(len(moves))),
        np.zeros(len(moves)),
        (payoffs[3] - payoffs[2]) / 2,
    )
    for rolls in _rolls_ahead(effort):
        chances = []
        for index in kept:
            if rolls and not effort.seconds_left():
                return
            chances.append(outlook.chances(moves[index], rolls, payoffs))
        found = -stakes.turned().on_roll(np.array(chances)[..., ::-1], rolls)
        if rolls:  # A move that was left out keeps its distance from those that stayed.
            values = np.minimum(values + (found - values[kept]).mean(), found.min())
        values[kept] = found
        order = sorted(range(len(moves)), key=lambda index: (-values[index], index not in kept))
        yield _advice(game.turn, game.turn, {moves[n]: values[n] for n in order}, outlook.nodes)
        for count, margin in _FILTERS[rolls : rolls + 1]:
            kept = [n for n in order[:count] if values[n] >= values.max() - margin * stake]


def advise(
    game: Cubeless, standing: Standing, choices: Sequence[str], effort: Effort
) -> Iterator[Advice]:
    """`choices` are to roll or double, or to take or drop, or else there are none."""
    stakes = Stakes.of(standing, game.turn)
    if not game.has_begun:
        value = match_equity(*stakes.away, stakes.is_crawford) if stakes.away else 0.0
        yield _advice(game.turn, game.turn, {None: value}, 1)
        return
    if table := effort.off_the_clock(lambda: Bearoff.of(game)):
        yield _exactly(table, game, standing, choices)
        return
    outlook = effort.off_the_clock(
        lambda: Race.of(game) or Outlook(game, Cubeless(), game.turn, len(ROLLS))
    )
    payoffs = effort.off_the_clock(stakes.payoffs)
    if game.dice[0]:
        yield from _checker_play(outlook, game, stakes, effort)
        return
    for rolls in _rolls_ahead(effort):
        chances = outlook.chances(None, rolls, payoffs)
        rolling = partial(Stakes.rolling, chances=chances, rolls=rolls)
        values = _cube_values(standing, game.turn, choices, rolling)
        yield _advice(game.turn, game.turn ^ standing.is_offered, values, outlook.nodes)
