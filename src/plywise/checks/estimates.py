"""Whether an evaluation points the same way as the payoffs that follow it."""

from __future__ import annotations

import math
import statistics
from collections.abc import Iterator, Sequence

from plywise.checks.playouts import Playout
from plywise.checks.report import Problem
from plywise.core.blame import where
from plywise.core.game import Game
from plywise.core.payoffs import Payoffs

_FEWEST_GAMES = 12
_AGAINST, _SURE = -0.2, -3.5
"""A rank correlation below the first, and that many standard errors from none, is no accident."""
LAST_PLIES = 4


def _last(playout: Playout) -> tuple[float, ...]:
    return playout.estimates[max(playout.estimates)]


def _ranks(values: Sequence[float]) -> list[float]:
    ordered = sorted(values)
    return [ordered.index(value) + ordered.count(value) / 2 for value in values]


def _correlation(pairs: list[tuple[float, float]]) -> float:
    try:
        return statistics.correlation(*(_ranks(side) for side in zip(*pairs, strict=True)))
    except statistics.StatisticsError:
        return 0.0


def judge(game: Game, playouts: list[Playout], is_given: bool) -> Iterator[Problem]:
    ended, payoffs = [each for each in playouts if each.payoffs and each.estimates], Payoffs()
    if not ended:
        return
    for playout in ended:
        payoffs.add(playout.payoffs or ())
    if is_given and len({e for each in ended for e in each.estimates.values()}) == 1:
        text = "The evaluation gives every position the same number, so it guides no search."
        yield Problem(text, "constant-evaluation", is_error=False)
    players = len(_last(ended[0]))
    opposed = players == 2 and payoffs.constant_sum
    if opposed and (problem := _ignores_player(game, ended)):
        yield problem
    elif len(ended) >= _FEWEST_GAMES:
        found = (
            _against_payoffs(game, ended, player, plies)
            for player in range(players)
            for plies in (1, LAST_PLIES)
        )
        yield from [problem for problem in found if problem][:1]
    if any(each.has_chance for each in playouts) or not opposed:
        yield from _beyond_payoffs(game, ended, payoffs)


def _ignores_player(game: Game, playouts: list[Playout]) -> Problem | None:
    everything = [pair for each in playouts for pair in each.estimates.values()]
    if len(set(everything)) < 2 or any(first != second for first, second in everything):
        return None
    playout = max(playouts, key=lambda each: abs(_last(each)[0]))
    line = playout.line[: max(playout.estimates)]
    return Problem(
        "The evaluation looks to be from the wrong side: it gives both players the same number.\n"
        "evaluate() must say how good the position is for `player`, whoever is to move.\n"
        f"It gives both {_last(playout)[0]:g} {where(game, line)}",
        "evaluation-side",
        line,
    )


def _against_payoffs(
    game: Game, playouts: list[Playout], player: int, plies: int
) -> Problem | None:
    pairs = [
        (
            statistics.median_low(each[player] for each in [*playout.estimates.values()][-plies:]),
            (playout.payoffs or ())[player],
        )
        for playout in playouts
    ]
    correlation = _correlation(pairs)
    if correlation > _AGAINST or correlation * math.sqrt(len(pairs) - 1) > _SURE:
        return None
    # A weak guide can mislead just before the end and still be sound overall.
    overall = [
        (
            statistics.median_low(e[player] for e in each.estimates.values()),
            (each.payoffs or ())[player],
        )
        for each in playouts
    ]
    worst = max(playouts, key=lambda each: (-(each.payoffs or ())[player], _last(each)[player]))
    line = worst.line[: max(worst.estimates)]
    return Problem(
        "The evaluation looks to be from the wrong side: it orders "
        "near-endings against their utility.\n"
        f"The more it gives player {player}, the less they go on to get (rank correlation "
        f"{correlation:.2f} over {len(pairs)} games).\nIt gives "
        f"{_last(worst)[player]:g}, one "
        f"move before a utility of {(worst.payoffs or ())[player]:g}, {where(game, line)}",
        "evaluation-side",
        line,
        is_error=_correlation(overall) <= 0,
    )


def _beyond_payoffs(game: Game, playouts: list[Playout], payoffs: Payoffs) -> Iterator[Problem]:
    """With chance or a third player, estimates and payoffs compete on one scale."""
    spread = payoffs.high - payoffs.low
    for playout in playouts if spread > 0 else ():
        for ply, estimates in playout.estimates.items():
            if max(estimates) > payoffs.high + spread / 2:
                yield Problem(
                    f"The evaluation gives {max(estimates):g}, far above the best "
                    f"payoff seen, {payoffs.high:g}, so a "
                    "search would put off winning.\nIn this kind of game an "
                    "estimate must be on the utility's "
                    f"scale.\nThis happens {where(game, playout.line[:ply])}",
                    "evaluation-scale",
                    playout.line[:ply],
                    is_error=False,
                )
                return
