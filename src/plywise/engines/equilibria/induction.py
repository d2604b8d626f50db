"""Backward induction, for trees that hide nothing."""

from __future__ import annotations

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from plywise.core.game import CHANCE
from plywise.engines.equilibria.exact import Number
from plywise.engines.equilibria.tree import Behaviour, Payoffs, Tree, surely
from plywise.support.errors import LimitExceeded
from plywise.support.limits import MAX_EQUILIBRIA


def mean(odds: Sequence[Number], payoffs: Sequence[Payoffs]) -> Payoffs:
    pairs = [(share, own) for share, own in zip(odds, payoffs, strict=True) if share]
    if len(pairs) == 1:
        return pairs[0][1]
    return tuple(
        sum(share * own[player] for share, own in pairs) for player in range(len(payoffs[0]))
    )


def induce(tree: Tree) -> Behaviour:
    """Of equally good actions, the first is taken."""
    behaviour: Behaviour = []
    values: list[Payoffs] = []  # Going backward, a node's children are on top, the first last.
    for turn, payoffs in zip(reversed(tree.turns), reversed(tree.payoffs), strict=True):
        if turn is None:
            values.append(payoffs)
            continue
        below = [values.pop() for _ in turn.actions]
        if turn.player == CHANCE:
            values.append(mean(turn.odds, below))
        else:
            own = [each[turn.player] for each in below]
            behaviour.append(surely(best := own.index(max(own)), len(own)))
            values.append(below[best])
    return behaviour[::-1]


class Play(NamedTuple):
    """A subgame-perfect way to play from a node."""

    payoffs: Payoffs
    action: int | None
    below: tuple[Any, ...]


def _too_many() -> LimitExceeded:
    return LimitExceeded(
        f"Ties give this game over {MAX_EQUILIBRIA:,} subgame-perfect equilibria. Ask for one."
    )


def _every_play(turn: Any, below: list[list[Play]]) -> list[Play]:
    if math.prod(map(len, below)) > MAX_EQUILIBRIA:
        raise _too_many()
    plays = []
    for chosen in itertools.product(*below):
        if turn.player == CHANCE:
            plays.append(Play(mean(turn.odds, [play.payoffs for play in chosen]), None, chosen))
        else:
            best = max(play.payoffs[turn.player] for play in chosen)
            plays += [
                Play(play.payoffs, n, chosen)
                for n, play in enumerate(chosen)
                if play.payoffs[turn.player] == best
            ]
    if len(plays) > MAX_EQUILIBRIA:
        raise _too_many()
    return plays


def _play_for_each_payoff(turn: Any, below: list[list[Play]], only: int | None) -> list[Play]:
    """An action can be best if every other is followed by what is worst for the mover."""
    if turn.player == CHANCE or not all(below):
        plays = _every_play(turn, below)
    else:
        worst = [min(own, key=lambda play: play.payoffs[turn.player]) for own in below]
        least = max(play.payoffs[turn.player] for play in worst)
        plays = [
            Play(play.payoffs, n, (*worst[:n], play, *worst[n + 1 :]))
            for n, own in enumerate(below)
            for play in own
            if only in (None, n) and play.payoffs[turn.player] >= least
        ]
    return list({play.payoffs: play for play in plays}.values())


def perfect_plays(tree: Tree, fixed: Mapping[int, int] | None = None) -> list[Play]:
    """Every one in pure strategies. With `fixed` actions for some sets, one for each payoff."""
    stack: list[list[Play]] = []
    for node in reversed(range(len(tree))):
        if (turn := tree.turns[node]) is None:
            stack.append([Play(tree.payoffs[node], None, ())])
            continue
        below = [stack.pop() for _ in turn.actions]
        stack.append(
            _every_play(turn, below)
            if fixed is None
            else _play_for_each_payoff(turn, below, fixed.get(tree.sets[node]))
        )
    return stack[0]


def behaviour_of(play: Play) -> Behaviour:
    behaviour: Behaviour = []
    stack = [play]
    while stack:
        if (play := stack.pop()).action is not None:
            behaviour.append(surely(play.action, len(play.below)))
        stack += reversed(play.below)
    return behaviour
