"""From the records of games to a match's result."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

import numpy as np

from plywise.arena.matches import statistics
from plywise.arena.matches.repeats import Repeats
from plywise.arena.matches.results import GameRecord, MatchResult, SeatResult, Standing

_REPEATED_SHARE = 0.25


def compared(own: float, other: float) -> float:
    return 1.0 if own > other else 0.0 if own < other else 0.5


def scores_of(payoffs: Sequence[float]) -> tuple[float, ...]:
    others = len(payoffs) - 1
    return tuple(
        (sum(compared(own, each) for each in payoffs) - 0.5) / others if others else 0.5
        for own in payoffs
    )


def _by_round(games: Iterable[GameRecord]) -> list[list[GameRecord]]:
    return [list(each) for _, each in itertools.groupby(games, lambda game: game.round)]


def _scored_together(games: list[GameRecord]) -> list[GameRecord]:
    """Lone players are scored against each other, on the same dice."""
    scores = scores_of([-math.inf if game.forfeit else game.payoffs[0] for game in games])
    pairs = zip(games, scores, strict=True)
    return [replace(game, scores=(0.0 if game.forfeit else score,)) for game, score in pairs]


def score_in(games: Sequence[GameRecord], name: str) -> statistics.Round:
    games = _scored_together(list(games)) if len(games[0].players) == 1 else games
    own = [game.scores[game.players.index(name)] for game in games if name in game.players]
    return sum(own), len(own)


class _Table:
    """A row for each game and a column for each seat, since a match may have a million games."""

    def __init__(self, games: Sequence[GameRecord], names: Sequence[str]) -> None:
        self._names, self._games = names, games
        numbers = {name: number for number, name in enumerate(names)}
        seatings = {
            players: [numbers[name] for name in players] for players in {g.players for g in games}
        }
        shape = len(games), len(games[0].players) if games else 0
        self._entrants = np.array([seatings[game.players] for game in games], int).reshape(shape)
        self._scores = np.array([game.scores for game in games], float).reshape(shape)
        self._rounds = np.array([game.round for game in games], int)
        payoffs = np.array([game.payoffs for game in games], float).reshape(shape)
        infinity = 2 * np.abs(payoffs[np.isfinite(payoffs)]).max(initial=0) or 1.0
        self._payoffs = payoffs.clip(-infinity, infinity)

    def standing(
        self, number: int, originals: dict[int, int], elo: float, error: float
    ) -> Standing:
        """At a larger table an entrant may have several seats, which count as one game."""
        name, sits = self._names[number], self._entrants == number
        plays = sits.any(1)
        scores, payoffs = (
            (each * sits).sum(1)[plays] / sits.sum(1)[plays]
            for each in (self._scores, self._payoffs)
        )
        rounds, places, sizes = np.unique(
            self._rounds[plays], return_inverse=True, return_counts=True
        )
        scored, paid = (
            list(zip(np.bincount(places, each).tolist(), sizes.tolist(), strict=True))
            for each in (scores, payoffs)
        )
        copies = Counter(map(originals.get, rounds.tolist()))
        counts = [copies[each] for each in rounds.tolist()]
        span, signs = (
            float(np.ptp(self._payoffs)) if plays.size else 0,
            np.sign(scores.round(9) - 0.5),
        )
        return Standing(
            name,
            len(scores),
            *statistics.score_interval(scored, counts),
            *statistics.payoff_interval(paid, span, counts),
            int((signs > 0).sum()),
            int((signs == 0).sum()),
            int((signs < 0).sum()),
            sum(any(f.player == name for f in g.forfeits) for g in self._games if g.forfeit),
            elo,
            (elo - error, elo + error),
        )

    def meetings(self, rounds: Sequence[int]) -> Any:
        """As `statistics.ratings` takes them. Lone players meet those of the same round."""
        rows, count = np.flatnonzero(np.isin(self._rounds, rounds)), len(self._names)
        numbers, entrants, scores = self._rounds[rows], self._entrants[rows], self._scores[rows]
        seats = range(entrants.shape[1])
        pairs: list[Any] = [
            ((slice(None), a), (slice(None), b)) for a, b in itertools.permutations(seats, 2)
        ]
        if len(seats) == 1:
            for gap in range(1, count):
                (near,) = np.nonzero(numbers[gap:] == numbers[:-gap])
                pairs += itertools.permutations([(near, 0), (near + gap, 0)])
        keys, results = [np.zeros(0, int)], [np.zeros(0)]
        for one, other in pairs:
            kept = entrants[one] < entrants[other]
            keys.append(((numbers[one[0]] * count + entrants[one]) * count + entrants[other])[kept])
            results.append(np.sign(scores[one] - scores[other])[kept] / 2 + 0.5)
        met, places, sizes = np.unique(
            np.concatenate(keys), return_inverse=True, return_counts=True
        )
        totals = np.bincount(places, np.concatenate(results))
        return np.column_stack([met // count % count, met % count, totals, sizes])

    def by_seat(self) -> list[SeatResult]:
        columns = zip(self._entrants.T, self._scores.T, self._payoffs.T, strict=True)
        return [
            SeatResult(
                seat,
                fmean(scores.tolist()),
                fmean(payoffs.tolist()),
                {
                    self._names[each]: fmean(scores[entrants == each].tolist())
                    for each in dict.fromkeys(entrants.tolist())
                },
            )
            for seat, (entrants, scores, payoffs) in enumerate(columns)
        ]


def _warnings(games: Sequence[GameRecord], new: list[list[GameRecord]]) -> list[str]:
    played = sum(not game.forfeit for game in games)
    repeats, texts = played - sum(not game.forfeit for each in new for game in each), []
    if repeats > _REPEATED_SHARE * played:
        texts.append(
            f"{repeats} of the {played} games repeat an earlier one, move for move, and add "
            "nothing to the intervals. Vary the games with openings, such as 4 random plies."
        )
    for name in sorted({name for game in games for name in game.interpreted}):
        texts.append(
            f"{name} runs interpreted, so at equal time it searches far less than a native player."
        )
    return texts


def summarise(
    records: Iterable[GameRecord], names: Sequence[str], repeats: Repeats, **more: Any
) -> MatchResult:
    rounds = _by_round(sorted(records, key=lambda game: game.number))
    rounds = [_scored_together(games) if len(games[0].players) == 1 else games for games in rounds]
    games = [game for each in rounds for game in each]
    table, originals = _Table(games, names), repeats.originals(each[0].round for each in rounds)
    new = [each for each in rounds if originals[each[0].round] == each[0].round]
    elos, errors = statistics.ratings(len(names), table.meetings([each[0].round for each in new]))
    standings = [
        table.standing(number, originals, *rating)
        for number, rating in enumerate(zip(elos.tolist(), errors.tolist(), strict=True))
    ]
    first = standings[0]
    low, high = map(statistics.elo_of, first.score_interval)
    return MatchResult(
        first.name,
        first.score,
        first.score_interval,
        first.payoff,
        first.payoff_interval,
        statistics.elo_of(first.score),
        (low, high),
        sorted(standings, key=lambda each: (-round(each.elo, 6), -each.score)),
        table.by_seat(),
        [forfeit for game in games for forfeit in game.forfeits],
        games,
        warnings=_warnings(games, new),
        **more,
    )
