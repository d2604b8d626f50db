"""One equilibrium of a two-player tree, from its sequence form.

After Koller, Megiddo and von Stengel: a linear program if it is zero-sum, and else Lemke's method.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from plywise.engines.equilibria.exact import Number, shares
from plywise.engines.equilibria.pivoting import lemke
from plywise.engines.equilibria.sequences import EMPTY, Sequences, expected_payoffs
from plywise.engines.equilibria.tree import Behaviour
from plywise.engines.equilibria.watch import Watch
from plywise.support.errors import LimitExceeded
from plywise.support.limits import MAX_EXACT_SEQUENCES

_SIMPLE_DENOMINATOR, _TOLERANCE = 10_000, 1e-7


def _constraints(sequences: Sequences, player: int) -> Iterator[dict[int, int]]:
    """On a player's weights: the first sums to 1, and each other to 0."""
    yield {EMPTY: 1}
    for number in sequences.tree.sets_of(player):
        span = sequences.span(number)
        yield dict.fromkeys(range(span.start, span.stop), 1) | {sequences.before[number]: -1}


def _completed(sequences: Sequences, plans: Sequence[Sequence[Number]], one: Number) -> Behaviour:
    """Where a player's own play never leads, anything will do, so they do what is best."""
    partial, tree = sequences.behaviour_from(plans), sequences.tree
    behaviour = [
        own or shares([one] * len(turn.actions))
        for own, turn in zip(partial, tree.set_turns, strict=True)
    ]
    for player in {
        turn.player for own, turn in zip(partial, tree.set_turns, strict=True) if not own
    }:
        response = sequences.best_response(behaviour, player)
        for number in tree.sets_of(player):
            behaviour[number] = partial[number] or tuple(
                one * each for each in sequences.best_action(response, number)
            )
    return behaviour


def exact_equilibrium(sequences: Sequences, pair: Sequence[int], watch: Watch) -> Behaviour:
    """No other player than those of `pair` may have a choice."""
    tree, sizes = sequences.tree, [sequences.counts[player] for player in pair]
    if sum(sizes) > MAX_EXACT_SEQUENCES:
        raise LimitExceeded(
            f"The players have {sum(sizes):,} actions in all their information sets. Unless a "
            f"game is zero-sum, the limit is {MAX_EXACT_SEQUENCES:,}."
        )
    places = (0, sizes[0])
    rows: list[dict[int, Number]] = [defaultdict(int) for _ in range(sum(sizes))]
    offsets = [0] * len(rows)
    for side, player in enumerate(pair):
        ceiling = max(payoffs[player] for payoffs in tree.endings) + 1  # Lemke needs losses.
        for node, reach in sequences.endings():
            own, other = (places[n] + sequences.last[node][pair[n]] for n in (side, 1 - side))
            rows[own][other] += reach * (ceiling - tree.payoffs[node][player])
        for number, constraint in enumerate(_constraints(sequences, player)):
            for sign in (1, -1):  # An equation is two inequalities.
                for sequence, factor in constraint.items():
                    rows[places[side] + sequence][len(rows)] = sign * factor
                rows.append(
                    {places[side] + each: -sign * factor for each, factor in constraint.items()}
                )
                offsets.append(sign * (number == 0))
    found = lemke(rows, offsets, watch)
    assert found is not None
    plans = [[1] * count for count in sequences.counts]
    for side, player in enumerate(pair):
        plans[player] = found[places[side] : places[side] + sizes[side]]
    return _completed(sequences, plans, 1)


def payoff_matrix(sequences: Sequences) -> Any:
    """The first player's, by the two players' sequences, as a SciPy sparse array."""
    from scipy import sparse

    nodes, reach = zip(*sequences.endings(rough=True), strict=True)
    places = np.array([sequences.last[node] for node in nodes])
    payoffs = np.array([float(sequences.tree.payoffs[node][0]) for node in nodes])
    return sparse.csr_array((payoffs * reach, (places[:, 0], places[:, 1])), shape=sequences.counts)


def linear_program(sequences: Sequences, watch: Watch) -> Behaviour:
    """In floats, by HiGHS, unless simple fractions near them are exactly an equilibrium."""
    from scipy import optimize, sparse

    def constraint_matrix(player: int) -> Any:
        rows = list(_constraints(sequences, player))
        entries = np.array(
            [(factor, n, each) for n, row in enumerate(rows) for each, factor in row.items()]
        )
        return sparse.csr_array(
            (entries[:, 0], entries[:, 1:].T), shape=(len(rows), sequences.counts[player])
        )

    payoffs, own, other = payoff_matrix(sequences), constraint_matrix(0), constraint_matrix(1)
    weights, values = own.shape[1], other.shape[0]
    found = optimize.linprog(
        -np.eye(1, weights + values, weights)[0],
        A_ub=sparse.hstack([-payoffs.T / sequences.tree.usual_stake, other.T]),
        b_ub=np.zeros(other.shape[1]),
        A_eq=sparse.hstack([own, sparse.csr_array((own.shape[0], values))]),
        b_eq=np.eye(1, own.shape[0])[0],
        bounds=[(0, None)] * weights + [(None, None)] * values,
        options={
            "time_limit": max(watch.clock.remaining, 0.0),
            "primal_feasibility_tolerance": 1e-10,
            "dual_feasibility_tolerance": 1e-10,
        },
    )
    if not found.success:
        raise LimitExceeded(f"The linear program was not solved: {found.message} Try dcfr.")
    plans = [
        np.where(each > 1e-12, each, 0.0).tolist()
        for each in (found.x[:weights], -found.ineqlin.marginals)
    ]
    rough = _completed(sequences, plans, 1.0)
    payoffs = expected_payoffs(sequences.tree, rough)
    gap = sum(sequences.best_response(rough, player).value - payoffs[player] for player in (0, 1))
    if gap > _TOLERANCE * sequences.tree.usual_stake:
        raise LimitExceeded(
            "The payoffs differ too much in size for floats: the linear program's answer can be "
            f"exploited by {gap / 2:.3g}. Try dcfr, or mixed for fractions."
        )
    simple = [
        [Fraction(each).limit_denominator(_SIMPLE_DENOMINATOR) for each in own] for own in rough
    ]
    if any(
        abs(a - b) > 1e-10
        for near, own in zip(simple, rough, strict=True)
        for a, b in zip(near, own, strict=True)
    ):
        return rough
    guess = [shares(own) for own in simple]
    best = tuple(sequences.best_response(guess, player).value for player in (0, 1))
    return guess if best == expected_payoffs(sequences.tree, guess) else rough
