"""From the records of games to a match's result."""

from __future__ import annotations

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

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


class _Tally:
    """One entrant's. At a larger table it may have several seats, which count as one game."""

    def __init__(self) -> None:
        self.scores: dict[int, list[float]] = defaultdict(list)
        self.payoffs: dict[int, list[float]] = defaultdict(list)
        self.counts = Counter[str]()

    def add(self, game: GameRecord, name: str, largest: float) -> None:
        seats = [seat for seat, each in enumerate(game.players) if each == name]
        score = fmean(game.scores[seat] for seat in seats)
        self.scores[game.round].append(score)
        self.payoffs[game.round].append(
            fmean(min(max(game.payoffs[seat], -largest), largest) for seat in seats)
        )
        self.counts["wins" if score > 0.5 else "losses" if score < 0.5 else "draws"] += 1
        self.counts["forfeits"] += any(each.player == name for each in game.forfeits)

    def standing(
        self, name: str, originals: dict[int, int], span: float, elo: float, error: float
    ) -> Standing:
        scores, payoffs = (
            [(sum(own), len(own)) for own in each.values()] for each in (self.scores, self.payoffs)
        )
        copies = Counter(originals[number] for number in self.scores)
        counts = [copies[number] for number in self.scores]
        return Standing(
            name,
            sum(size for _, size in scores),
            *statistics.score_interval(scores, counts),
            *statistics.payoff_interval(payoffs, span, counts),
            self.counts["wins"],
            self.counts["draws"],
            self.counts["losses"],
            self.counts["forfeits"],
            elo,
            (elo - error, elo + error),
        )


def _meetings(
    rounds: list[list[GameRecord]], names: Sequence[str]
) -> list[tuple[int, int, float, int]]:
    numbers, meetings = {name: number for number, name in enumerate(names)}, []
    for games in rounds:
        tables = [list(zip(game.players, game.scores, strict=True)) for game in games]
        results = defaultdict(list)
        for table in tables if len(tables[0]) > 1 else [[seat for (seat,) in tables]]:
            for (one, own), (other, theirs) in itertools.permutations(table, 2):
                if numbers[one] < numbers[other]:
                    results[numbers[one], numbers[other]].append(compared(own, theirs))
        meetings += [(*pair, sum(own), len(own)) for pair, own in results.items()]
    return meetings


def _by_seat(games: Sequence[GameRecord], largest: float) -> list[SeatResult]:
    results = []
    for seat in range(len(games[0].players) if games else 0):
        own = defaultdict(list)
        for game in games:
            own[game.players[seat]].append(game.scores[seat])
        payoff = fmean(min(max(game.payoffs[seat], -largest), largest) for game in games)
        by_player = {name: fmean(scores) for name, scores in own.items()}
        results.append(
            SeatResult(seat, fmean(game.scores[seat] for game in games), payoff, by_player)
        )
    return results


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
    finite = [payoff for game in games for payoff in game.payoffs if math.isfinite(payoff)]
    largest = 2 * max(map(abs, finite), default=0) or 1.0  # What infinity counts as.
    seen = [min(max(payoff, -largest), largest) for game in games for payoff in game.payoffs]
    tallies = {name: _Tally() for name in names}
    for game in games:
        for name in dict.fromkeys(game.players):
            tallies[name].add(game, name, largest)
    span = max(seen, default=0) - min(seen, default=0)
    originals = repeats.originals(each[0].round for each in rounds)
    new = [each for each in rounds if originals[each[0].round] == each[0].round]
    elos, errors = statistics.ratings(len(names), _meetings(new, names))
    standings = [
        tallies[name].standing(name, originals, span, elo, error)
        for name, elo, error in zip(names, elos.tolist(), errors.tolist(), strict=True)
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
        _by_seat(games, largest),
        [forfeit for game in games for forfeit in game.forfeits],
        games,
        warnings=_warnings(games, new),
        **more,
    )
