"""The player with the cube: it looks up to two rolls ahead, and weighs the cube before each."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from plywise.core.advice import Advice, Effort
from plywise.engines.expectimax.outlook import Outlook
from plywise.games.backgammon.equities import Stakes, match_equity
from plywise.games.backgammon.notation import Standing
from plywise.games.backgammon.rules import ROLLS, Cubeless

_FILTERS = ((12, 0.25), (6, 0.12))
"""Before each further roll: how many moves stay, and by what share of a stake they may trail."""


def _advice(turn: int, mover: int, values: dict[Any, float], nodes: int) -> Advice:
    """The values are for the player whose turn it is."""
    own = {move: float(value if mover == turn else -value) for move, value in values.items()}
    best = max(own, key=own.__getitem__)
    return Advice(best, (-own[best], own[best]) if mover else (own[best], -own[best]), own, nodes)


def _cube_action(
    outlook: Outlook, turn: int, standing: Standing, choices: Sequence[Any]
) -> Iterator[Advice]:
    """With no choices, it only values the roll."""
    stakes = Stakes.of(standing, turn)
    for rolls in range(len(_FILTERS) + 1):
        chances = outlook.chances(None, rolls, stakes.payoffs())
        values = [stakes.rolling(chances, rolls)]
        if choices:
            answers = [stakes.doubled_by(0).rolling(chances, rolls), stakes.payoff(1)]
            values = answers if standing.is_offered else [*values, min(answers)]
        named = dict(zip(choices or [None], values, strict=True))
        yield _advice(turn, turn ^ standing.is_offered, named, outlook.nodes)


def _checker_play(
    outlook: Outlook, game: Cubeless, stakes: Stakes, effort: Effort
) -> Iterator[Advice]:
    moves, payoffs = game.legal_moves(), stakes.payoffs()
    kept, values, stake = (
        list(range(len(moves))),
        np.zeros(len(moves)),
        (payoffs[3] - payoffs[2]) / 2,
    )
    for rolls in range(len(_FILTERS) + 1):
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
    stakes, made = Stakes.of(standing, game.turn), list[Outlook]()
    if not game.has_begun:
        value = match_equity(*stakes.away, stakes.is_crawford) if stakes.away else 0.0
        yield _advice(game.turn, game.turn, {None: value}, 1)
        return
    effort.off_the_clock(lambda: made.append(Outlook(game, Cubeless(), game.turn, len(ROLLS))))
    effort.off_the_clock(stakes.payoffs)
    if game.dice[0]:
        yield from _checker_play(made[0], game, stakes, effort)
    else:
        yield from _cube_action(made[0], game.turn, standing, choices)
