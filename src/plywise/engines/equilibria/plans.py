"""Pure strategies: a plan gives an action for each of a player's information sets."""

from __future__ import annotations

import itertools
import math
from collections import defaultdict

from plywise.engines.equilibria.exact import about
from plywise.engines.equilibria.sequences import EMPTY, Sequences
from plywise.engines.equilibria.tree import Tree
from plywise.support.errors import LimitExceeded
from plywise.support.limits import MAX_PROFILES

Plan = dict[int, int]
"""A reduced one leaves out the sets that its own actions rule out."""
_MOST_ACTIONS_LISTED = 20_000_000


def _log_count(sequences: Sequences, player: int, reduced: bool) -> float:
    tree, logs = sequences.tree, [0.0] * sequences.counts[player]
    if not reduced or sequences.forgetful_set is not None:
        return sum(math.log10(len(tree.set_turns[n].actions)) for n in tree.sets_of(player))
    for number in reversed(tree.sets_of(player)):
        most = max(own := logs[sequences.span(number)])
        logs[sequences.before[number]] += most + math.log10(
            sum(10 ** (each - most) for each in own)
        )
    return logs[EMPTY]


def refuse_large_form(sequences: Sequences, reduced: bool) -> None:
    players = range(len(sequences.tree.players))
    logs = [_log_count(sequences, player, reduced) for player in players]
    is_too_long = 10 ** min(max(logs), 9) * len(sequences.starts) > _MOST_ACTIONS_LISTED * len(
        players
    )
    if sum(logs) > math.log10(MAX_PROFILES + 0.5) or is_too_long:
        raise LimitExceeded(
            f"The {'reduced' if reduced else 'full'} normal form has "
            f"{' x '.join(map(about, logs))} strategies over {len(sequences.starts):,} "
            "information sets, which is too large to build. "
            f"The limit is {MAX_PROFILES:,} cells."
        )


def _full(tree: Tree, player: int) -> list[Plan]:
    sets = tree.sets_of(player)
    choices = itertools.product(*(range(len(tree.set_turns[number].actions)) for number in sets))
    return [dict(zip(sets, actions, strict=True)) for actions in choices]


def _reachable_part(tree: Tree, plan: Plan) -> tuple[tuple[int, int], ...]:
    reached, stack = set(), [0]
    while stack:
        children, number = tree.children(node := stack.pop()), tree.sets[node]
        stack += [children[plan[number]]] if number in plan else children
        reached.add(number)
    return tuple(pair for pair in plan.items() if pair[0] in reached)


def plans_of(sequences: Sequences, player: int, reduced: bool) -> list[Plan]:
    tree = sequences.tree
    if not reduced:
        return _full(tree, player)
    if sequences.forgetful_set is not None:
        return list(
            map(dict, dict.fromkeys(_reachable_part(tree, plan) for plan in _full(tree, player)))
        )
    after: dict[int, list[Plan]] = defaultdict(lambda: [{}])
    for number in reversed(tree.sets_of(player)):
        span, before = sequences.span(number), sequences.before[number]
        own = [
            {number: action} | rest
            for action, each in enumerate(range(span.start, span.stop))
            for rest in after.pop(each, [{}])
        ]
        after[before] = [plan | beside for plan in own for beside in after[before]]
    return after[EMPTY]


def plan_name(tree: Tree, sets: list[int], plan: Plan) -> str:
    return ", ".join(tree.set_turns[n].actions[plan[n]] if n in plan else "*" for n in sets) or "-"
