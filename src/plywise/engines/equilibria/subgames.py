"""Subgame perfection. Each subgame is taken by itself, with those inside it replaced by payoffs."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction

from plywise.engines.equilibria import nash
from plywise.engines.equilibria.exact import written
from plywise.engines.equilibria.induction import behaviour_of, induce, perfect_plays
from plywise.engines.equilibria.normal_form import NormalForm
from plywise.engines.equilibria.programs import exact_equilibrium
from plywise.engines.equilibria.sequences import EMPTY, expected_payoffs, sequences_of
from plywise.engines.equilibria.tree import NO_SET, Behaviour, Payoffs, Tree, surely
from plywise.engines.equilibria.watch import Watch
from plywise.support.errors import Unsupported


@dataclass(frozen=True)
class Threat:
    """What a player would not really do, if the game got there."""

    player: int
    information_set: str
    action: str
    better: str
    payoff: Fraction
    """The player's in the subgame, if they keep to their strategy."""
    better_payoff: Fraction

    def __str__(self) -> str:
        why = f"{self.better!r} pays {written(self.better_payoff)}, not {written(self.payoff)}"
        return f"{self.action!r} at {self.information_set!r} is not credible: {why}"


def _roots(tree: Tree) -> list[int]:
    """Of the subgames, inner ones first. No information set crosses a subgame's border."""
    lasts = dict(zip(tree.sets, range(len(tree)), strict=True))
    roots = []
    spans: list[tuple[int, int]] = []
    for node in reversed(range(len(tree))):
        turn, number = tree.turns[node], tree.sets[node]
        own = (node, node) if number == NO_SET else (tree.firsts[number], lasts[number])
        low, high = own
        for _ in turn.actions if turn else ():
            below = spans.pop()
            low, high = min(low, below[0]), max(high, below[1])
        spans.append((low, high))
        if not node or (
            turn and own == (node, node) and low == node and high < node + tree.sizes[node]
        ):
            roots.append(node)
    return roots


def _inside_out(tree: Tree, settle: Callable[[Tree, list[int]], Behaviour]) -> Behaviour:
    behaviour: Behaviour = [()] * len(tree.firsts)
    values: dict[int, Payoffs] = {}
    for root in _roots(tree):
        part, sets = tree.part(root, values)
        own = settle(part, sets)
        values[root] = expected_payoffs(part, own)
        for number, odds in zip(sets, own, strict=True):
            behaviour[number] = odds
    return behaviour


def _any_equilibrium(part: Tree, watch: Watch) -> Behaviour:
    if not part.hides_information:
        return induce(part)
    sequences = sequences_of(part)
    choosers = sorted({turn.player for turn in part.set_turns if len(turn.actions) > 1})
    if len(choosers) < 2 and sequences.forgetful_set is None:
        return _answered(part, [None] * len(part.firsts))
    if len(choosers) == 2 and sequences.forgetful_set is None:
        return exact_equilibrium(sequences, choosers, watch)
    form = NormalForm(part, reduced=True)
    if not (profiles := nash.pure_profiles(form)):
        cause = (
            "imperfect recall"
            if sequences.forgetful_set is not None
            else f"{len(choosers)} players who choose"
        )
        raise Unsupported(
            "This game, or a subgame, has no equilibrium in pure strategies, and mixed ones are "
            f"not found with {cause}. They are for two players with perfect recall."
        )
    return _answered(part, nash.partial_behaviour(part, form, profiles[0]))


def subgame_perfect(tree: Tree, watch: Watch) -> Behaviour:
    return _inside_out(tree, lambda part, _: _any_equilibrium(part, watch))


def _answered(part: Tree, partial: nash.Partial) -> Behaviour:
    behaviour = [
        own or surely(0, len(turn.actions))
        for own, turn in zip(partial, part.set_turns, strict=True)
    ]
    sequences = sequences_of(part)
    for player in range(len(part.players)) if sequences.forgetful_set is None else ():
        if free := [number for number in part.sets_of(player) if partial[number] is None]:
            response = sequences.best_response(behaviour, player)
            for number in free:
                behaviour[number] = sequences.best_action(response, number)
    return behaviour


def completed(tree: Tree, partial: nash.Partial, watch: Watch) -> Behaviour:
    """What was left open is chosen to be credible. No such choice changes anyone's payoffs."""
    if all(partial):
        return [own for own in partial if own]
    if not tree.hides_information and all(1 in own for own in partial if own):
        if plays := perfect_plays(tree, {n: own.index(1) for n, own in enumerate(partial) if own}):
            return behaviour_of(plays[0])

    def settle(part: Tree, sets: list[int]) -> Behaviour:
        own = [partial[number] for number in sets]
        try:
            return _answered(part, own) if any(own) else _any_equilibrium(part, watch)
        except Unsupported:
            return _answered(part, own)

    return _inside_out(tree, settle)


def _regrets(
    part: Tree, behaviour: Behaviour
) -> Iterator[tuple[int, int, int, Fraction, Fraction]]:
    """The sets on a better strategy's way where the player does worse, each with both actions."""
    sequences, payoffs = sequences_of(part), expected_payoffs(part, behaviour)
    for player, payoff in enumerate(payoffs):
        response, reached = sequences.best_response(behaviour, player), {EMPTY}
        for number in part.sets_of(player) if response.value > payoff else ():
            if sequences.before[number] in reached:
                worth, start = response.worth[sequences.span(number)], sequences.starts[number]
                played = [action for action, share in enumerate(behaviour[number]) if share]
                worst, best = min(played, key=worth.__getitem__), worth.index(max(worth))
                if worth[worst] < worth[best]:
                    yield number, worst, best, Fraction(payoff), Fraction(response.value)
                    played = [best]
                reached.update(start + action for action in played)


def threats_in(tree: Tree, behaviour: Behaviour) -> list[Threat]:
    """None if, and only if, the behaviour is an equilibrium of every subgame."""
    threats = []

    def inspect(part: Tree, sets: list[int]) -> Behaviour:
        own = [behaviour[number] for number in sets]
        for number, action, better, payoff, gain in _regrets(part, own):
            turn = part.set_turns[number]
            threats.append(
                Threat(
                    turn.player,
                    tree.set_names[sets[number]],
                    turn.actions[action],
                    turn.actions[better],
                    payoff,
                    gain,
                )
            )
        return own

    _inside_out(tree, inspect)
    return threats
