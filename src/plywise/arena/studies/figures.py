"""From what was kept of a study's games to its figures."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from statistics import NormalDist
from typing import Any

import numpy as np

from plywise.arena.matches.results import Interval
from plywise.arena.matches.statistics import Z, student, wilson, worth_of
from plywise.arena.studies.batches import SUMS, win_shares
from plywise.arena.studies.results import Lead, Length, MoveFigures, SeatFigures

_FALSE_ALARMS, _FEWEST_OFFERS, _CLEAR_LEAD, _DIGITS = 0.05, 30, 2.0, 10


def _z_among(count: int) -> float:
    """Bonferroni's, so that of so many even things, none is likely to stand out."""
    return NormalDist().inv_cdf(1 - _FALSE_ALARMS / 2 / max(count, 1))


def share_of(values: Any, z: float = Z) -> tuple[float, Interval]:
    """Of results from 0 to 1, each of one game."""
    if not len(values):
        return 0.0, (0.0, 1.0)
    mean = float(np.mean(values))
    squares = float(np.square(values - mean).sum())
    return mean, wilson(mean, worth_of(mean, squares, len(values), len(values)), z)


def mean_of(values: Any) -> tuple[float, Interval]:
    mean, count = float(np.mean(values)) if len(values) else 0.0, len(values)
    half = (
        student(count - 1) * float(np.std(values, ddof=1)) / count**0.5 if count > 1 else math.inf
    )
    return mean, (mean - half, mean + half)


def seats_from(payoffs: Any) -> list[SeatFigures]:
    wins, count = win_shares(payoffs), payoffs.shape[1]
    surely = [share_of(own, _z_among(count if count > 2 else 1))[1] for own in wins.T]
    return [
        SeatFigures(
            seat,
            *share_of(wins[:, seat]),
            *mean_of(payoffs[:, seat]),
            float(payoffs[:, seat].std()) if len(payoffs) else 0.0,
            not low - 1e-9 <= 1 / count <= high + 1e-9,
        )
        for seat, (low, high) in enumerate(surely)
    ]


def length_from(lengths: Any) -> Length:
    known = lengths if len(lengths) else np.zeros(1, np.int64)
    low, high = np.quantile(known, [0.05, 0.95], method="nearest").tolist()
    counts = {n: count for n, count in enumerate(np.bincount(lengths).tolist()) if count}
    middle = float(known.std()), float(np.median(known))
    return Length(
        *mean_of(lengths), *middle, (low, high), int(known.min()), int(known.max()), counts
    )


def _leaders(prospects: Any, playouts: int) -> list[int]:
    """At each stage, or -1. A lead that is within the noise of the playouts changes nothing."""
    leader, leaders = -1, []
    for own in prospects.tolist():
        best = own.index(top := max(own))
        rival = own[leader] if leader >= 0 else sorted(own)[-2]
        noise = math.sqrt(max(top + rival - (top - rival) ** 2, 0) / playouts) if playouts else 0
        leader = best if top > rival + _CLEAR_LEAD * noise else leader
        leaders.append(leader)
    return leaders


def teams_in(payoffs: Any) -> list[list[int]]:
    """The seats that were always paid alike."""
    teams: dict[bytes, list[int]] = {}
    for seat, own in enumerate(payoffs.T):
        teams.setdefault(own.tobytes(), []).append(seat)
    return list(teams.values())


def lead_from(prospects: Any, payoffs: Any, playouts: int) -> Lead | None:
    if len(teams := teams_in(payoffs)) < 2:
        return None
    join = np.sum if playouts else np.mean
    prospects = np.stack([join(prospects[..., team], -1) for team in teams], -1)
    payoffs = payoffs[:, [team[0] for team in teams]]
    wins, stages = win_shares(payoffs), prospects.shape[1]
    changes, decided = list[int](), list[float]()
    for own, won in zip(prospects, wins, strict=True):
        leaders = _leaders(own, playouts) + [int(won.argmax())] * int(won.max() == 1)
        steps = [
            (n, a) for n, (a, b) in enumerate(zip([-1, *leaders], leaders, strict=False)) if a != b
        ]
        changes.append(sum(before >= 0 for _, before in steps))
        decided += [steps[-1][0] / stages] if won.max() == 1 else []
    if not decided:
        return None
    curve = [
        (stage / stages, *share_of((win_shares(prospects[:, stage]) * wins).sum(1)))
        for stage in range(stages)
    ]
    (mean, (low, high)), basis = mean_of(changes), "playouts" if playouts else "evaluate"
    return Lead(len(wins), basis, mean, (max(low, 0), high), *share_of(np.array(decided)), curve)


def _without_twins(tallies: Mapping[str, Any]) -> dict[str, Any]:
    """A kind that has only one card says no more than the card."""
    kept = Counter[Any]()
    for name, row in tallies.items():
        kept[name.split()[:1] and name.split()[0], *row[:3]] += 1
    return {name: row for name, row in tallies.items() if kept[name, *row[:3]] < 2}


def _squares(sums: Mapping[str, float], kind: str, mean: float) -> float:
    """Of each game's total, about what so many choices would be expected to bring."""
    own = sums[f"{kind}_squares"] - 2 * mean * sums[f"{kind}_products"]
    return max(own + mean * mean * sums["count_squares"], 0)


def _fares(sums: Mapping[str, float], spread: float | None, z: float) -> tuple[float, Interval]:
    """By wins, or with the `spread` of the payoffs, by those."""
    chosen, games = int(sums["chosen"]), int(sums["games"])
    if spread is None:
        mean = min(round(sums["win_total"] / chosen, _DIGITS), 1)
        return mean, wilson(mean, worth_of(mean, _squares(sums, "win", mean), chosen, games), z)
    mean = round(sums["payoff_total"] / chosen, _DIGITS)
    half = (
        z * math.sqrt(_squares(sums, "payoff", mean) + (2 * spread * chosen / games) ** 2) / chosen
    )
    return mean, (mean - half, mean + half)


def _rounded(interval: Iterable[float], less: float = 0) -> Interval:
    """Sums come in the order in which threads end, which must not show."""
    low, high = (round(each - less, _DIGITS) for each in interval)
    return low, high


def _offers_needed(tallies: Mapping[str, Any]) -> tuple[float, float]:
    """For "never" and "always" to be more than luck, for a move that is as popular as most."""
    rates = [chosen / offered for offered, chosen, *_ in tallies.values() if 0 < chosen < offered]
    rate, luck = float(np.median(rates or [0.5])), math.log(_FALSE_ALARMS / len(tallies))
    never, always = (max(luck / math.log(each), _FEWEST_OFFERS) for each in (1 - rate, rate))
    return never, always


def _move_from(
    name: str, row: Any, usual: Any, spread: float | None, z: float, needed: tuple[float, float]
) -> MoveFigures:
    sums = dict(zip(SUMS, row.tolist(), strict=False))
    offered, chosen = int(sums["offered"]), int(sums["chosen"])
    verdicts = (
        {0: "never chosen", offered: "always chosen"} if offered >= needed[chosen > 0] else {}
    )
    counts = name, offered, chosen, chosen / offered, wilson(chosen / offered, offered, Z)
    if not chosen:
        return MoveFigures(*counts, None, None, None, None, False, verdicts.get(chosen))
    expected = float(row[len(SUMS) :] @ usual) / chosen
    won, (mean, interval) = _fares(sums, None, Z), _fares(sums, spread, Z)
    low, high = _rounded(_fares(sums, spread, z)[1], expected)
    advantage = round(mean - expected, _DIGITS), _rounded(interval, expected)
    stands_out = not low <= 0 <= high
    return MoveFigures(
        *counts, won[0], _rounded(won[1]), *advantage, stands_out, verdicts.get(chosen)
    )


def moves_from(
    tallies: Mapping[str, Any], turns: Any, payoffs: Any, has_winners: bool
) -> list[MoveFigures]:
    """What is usual is a mean over choices too, since winners may have more turns than losers."""
    if not (tallies := _without_twins(tallies)):
        return []
    usual = turns[:, 1 if has_winners else 2] / turns[:, 0].clip(1)
    spread, z = None if has_winners else float(payoffs.std()), _z_among(len(tallies))
    needed = _offers_needed(tallies)
    moves = [_move_from(name, row, usual, spread, z, needed) for name, row in tallies.items()]
    sure = {move.name: (move.advantage_interval or [-math.inf])[0] for move in moves}
    # A kind has more games behind it than any of its cards, but a card that beats it is the news.
    advantages, stars = {move.name: move.advantage or 0 for move in moves}, dict[str, float]()
    for move in moves:
        kind = move.name.partition(" ")[0]
        if move.stands_out and advantages[move.name] > max(advantages.get(kind, math.inf), 0):
            stars[kind] = max(stars.get(kind, 0), sure[move.name])
    ranks = {name: min(own, stars.get(name, own)) for name, own in sure.items()}
    return sorted(moves, key=lambda move: (-ranks[move.name], move.name in stars, move.name))


def summed(tallies: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    total: dict[str, Any] = {}
    for each in tallies:
        for name, row in each.items():
            total[name] = total.get(name, 0) + row
    return total
