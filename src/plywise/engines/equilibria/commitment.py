"""Which of their own actions a player would gain by giving up, for all to see."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from plywise.core.game import Game
from plywise.engines.equilibria import methods, solving, subgames
from plywise.engines.equilibria.exact import Number, written
from plywise.engines.equilibria.induction import perfect_plays
from plywise.engines.equilibria.normal_form import NormalForm
from plywise.engines.equilibria.sequences import expected_payoffs, sequences_of
from plywise.engines.equilibria.tree import Payoffs, Tree
from plywise.engines.equilibria.watch import Watch
from plywise.engines.run.worker import Event
from plywise.support import options
from plywise.support.errors import LimitExceeded

_MOST_NODES_TRIED = 5_000_000
Choice = tuple[int, int]
"""An information set and an action, by number."""


@dataclass(frozen=True)
class Commitment:
    player: int
    given_up: tuple[tuple[str, str], ...]
    """Each an information set and an action."""
    before: Fraction
    after: Fraction
    """The player's payoff in their worst equilibrium, or if that does not rise, in their best."""
    sure: bool
    """Whether every equilibrium after is better for them than every one before."""

    def __str__(self) -> str:
        actions = " and ".join(f"{action!r} at {where!r}" for where, action in self.given_up)
        doubt = "" if self.sure else ", depending on which equilibrium is played"
        rise = f"from {written(self.before)} to {written(self.after)}"
        return f"giving up {actions} raises the payoff {rise}{doubt}"


def _perfect_payoffs(tree: Tree, watch: Watch) -> list[Payoffs]:
    if not tree.hides_information:
        return [play.payoffs for play in perfect_plays(tree, {})]
    found = methods.listed_behaviours(tree, methods.listing_method(tree), True, watch)
    perfect = [each for each in found if not subgames.threats_in(tree, each)]
    return [
        expected_payoffs(tree, each) for each in perfect or [subgames.subgame_perfect(tree, watch)]
    ]


def _range(payoffs: list[Payoffs], player: int) -> tuple[Number, Number]:
    return min(each[player] for each in payoffs), max(each[player] for each in payoffs)


def _sets_of(own: list[Choice], at_most: int, counts: list[int]) -> Iterator[tuple[Choice, ...]]:
    """Smaller ones first. Each leaves an action at every information set."""
    for size in range(1, min(at_most, len(own)) + 1):
        for actions in itertools.combinations(own, size):
            if all(gone < counts[n] for n, gone in Counter(n for n, _ in actions).items()):
                yield actions


def _paying(
    tree: Tree,
    player: int,
    candidates: Iterator[tuple[Choice, ...]],
    before: tuple[Number, Number],
    watch: Watch,
) -> Iterator[Commitment]:
    paying = {frozenset[Choice](): before}
    for count, actions in enumerate(candidates):
        watch.tick("commitments", count)
        after = _range(_perfect_payoffs(tree.part(0, {}, frozenset(actions))[0], watch), player)
        parts = (payoffs for part, payoffs in paying.items() if part.issubset(actions))
        if all(after[0] > low or after[1] > high for low, high in parts):
            paying[frozenset(actions)], end = after, int(after[0] <= before[0])
            names = tuple((tree.set_names[n], tree.set_turns[n].actions[own]) for n, own in actions)
            is_sure = after[0] > before[1]
            yield Commitment(player, names, Fraction(before[end]), Fraction(after[end]), is_sure)


def commitments(
    game: Game | NormalForm,
    *,
    at_most: int = 2,
    seconds: float | None = None,
    stop: Event | None = None,
    on_progress: solving.OnProgress = None,
) -> list[Commitment]:
    """Each set of `at_most` actions that pays to give up, and pays more than any part of it.

    Play is subgame perfect before and after.
    """
    at_most = options.whole_number("at_most", at_most, 1)
    watch = solving.watch_for(seconds, stop, on_progress)
    tree = solving.unfolded(game, watch)[1]
    sequences_of(tree).require_recall("Commitment")
    counts = [len(turn.actions) for turn in tree.set_turns]
    choices = [
        [(n, action) for n in tree.sets_of(player) if counts[n] > 1 for action in range(counts[n])]
        for player in range(len(tree.players))
    ]
    trials = sum(
        math.comb(len(own), size)
        for own in choices
        for size in range(1, min(at_most, len(own), 64) + 1)
    )
    if trials * len(tree) > _MOST_NODES_TRIED:
        raise LimitExceeded(
            f"There are {trials:,} commitments to try in a tree of {len(tree):,} nodes, which is "
            "too many." + " Give a smaller at_most=." * (at_most > 1)
        )
    usual = _perfect_payoffs(tree, watch)
    return [
        each
        for player, own in enumerate(choices)
        for each in _paying(
            tree, player, _sets_of(own, at_most, counts), _range(usual, player), watch
        )
    ]
