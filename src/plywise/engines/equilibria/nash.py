"""Every pure equilibrium of a normal form, and for two players, every extreme mixed one."""

from __future__ import annotations

import functools
import operator
from collections.abc import Sequence
from typing import Any

from plywise.engines.equilibria.exact import Number, shares
from plywise.engines.equilibria.normal_form import NormalForm
from plywise.engines.equilibria.pivoting import vertices
from plywise.engines.equilibria.sequences import sequences_of
from plywise.engines.equilibria.tree import Tree, surely
from plywise.engines.equilibria.watch import Watch
from plywise.support.errors import LimitExceeded
from plywise.support.limits import MAX_EQUILIBRIA

Mixture = dict[int, Number]
"""The probability of each strategy that is played."""
Partial = list[tuple[Number, ...] | None]
"""A behaviour that leaves open what a player does where their own play never leads."""
_MOST_ENTRIES_PIVOTED, _MOST_ON_BOTH_SIDES = 20_000_000, 20


def pure_profiles(form: NormalForm) -> list[list[Mixture]]:
    return [[{strategy: 1} for strategy in profile] for profile in form._pure_profiles()]


def _best_response_vertices(
    form: NormalForm, kept: Sequence[list[int]], player: int, watch: Watch
) -> dict[Any, tuple[set[int], set[int]]]:
    """The player's mixtures at the vertices, with what each plays and what answers it best."""
    rows = form._rows(1 - player, kept).tolist()
    floor, found = min(map(min, rows)) - 1, {}
    height, width = len(rows), len(rows[0])
    for count, values in enumerate(vertices([[each - floor for each in row] for row in rows])):
        watch.tick("vertices", count)
        if (
            count * height * width > _MOST_ENTRIES_PIVOTED
            or min(height, width) > _MOST_ON_BOTH_SIDES
        ):
            size = " x ".join(map(str, form.shape))
            raise LimitExceeded(
                f"This {size} game has too many mixtures to try them all. Ask for one "
                "equilibrium, or for the pure ones."
            )
        if played := {n - height for n in values if n >= height}:
            mixture = shares([values.get(height + n, 0) for n in range(width)])
            found[mixture] = played, set(range(height)) - values.keys()
    return found


def extreme_profiles(form: NormalForm, watch: Watch) -> list[list[Mixture]]:
    """In a degenerate game, every other equilibrium is a blend of some of these."""
    kept = [list(range(size)) for size in form.shape]
    for player, strategy, *_ in list(form._eliminations(False, False, watch)):
        kept[player].remove(strategy)
    rows, columns = (_best_response_vertices(form, kept, player, watch) for player in (0, 1))
    others = list(columns)
    # Sets of the second player's mixtures, as bits.
    answered_by = [
        sum(1 << n for n, each in enumerate(others) if row in columns[each][1])
        for row in range(len(kept[0]))
    ]
    avoiding = [
        sum(1 << n for n, each in enumerate(others) if not each[column])
        for column in range(len(kept[1]))
    ]
    profiles = []
    for mixture, (played, answers) in rows.items():
        needs = [answered_by[row] for row in played] + [
            own for n, own in enumerate(avoiding) if n not in answers
        ]
        matching = functools.reduce(operator.and_, needs)
        while matching:
            matching ^= 1 << (last := matching.bit_length() - 1)
            pair = zip(kept, (mixture, others[last]), strict=True)
            profiles.append(
                [{own[n]: share for n, share in enumerate(each) if share} for own, each in pair]
            )
        refuse_many(len(profiles))
    return sorted(profiles, key=lambda profile: (sum(map(len, profile)), list(map(list, profile))))


def refuse_many(count: int) -> None:
    if count > MAX_EQUILIBRIA:
        raise LimitExceeded(f"This game has over {MAX_EQUILIBRIA:,} such equilibria. Ask for one.")


def partial_behaviour(tree: Tree, form: NormalForm, profile: Sequence[Mixture]) -> Partial:
    """By Kuhn's theorem, with perfect recall it plays just as the mixtures do."""
    if all(len(mixture) == 1 for mixture in profile):
        plan = {
            number: action
            for own, (strategy,) in zip(form._plans, profile, strict=True)
            for number, action in own[strategy].items()
        }
        return [
            surely(plan[n], len(turn.actions)) if n in plan else None
            for n, turn in enumerate(tree.set_turns)
        ]
    sequences = sequences_of(tree)
    weights = [[0] * count for count in sequences.counts]
    for player, mixture in enumerate(profile):
        for strategy, share in mixture.items():
            reached = {0}
            for number, action in sorted(form._plans[player][strategy].items()):
                if sequences.before[number] in reached:
                    reached.add(sequence := sequences.starts[number] + action)
                    weights[player][sequence] += share
    return sequences.behaviour_from(weights)
