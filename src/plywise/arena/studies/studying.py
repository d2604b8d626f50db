"""`study`."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any

import numpy as np

from plywise.arena.matches.schedule import derived_seed
from plywise.arena.native_games import next_batch_size
from plywise.arena.players import RandomPlayer, SearchPlayer
from plywise.arena.specs import player_with_budget
from plywise.arena.studies import batches, figures, planning
from plywise.arena.studies.batches import Batch, Findings
from plywise.arena.studies.planning import Variant
from plywise.arena.studies.results import Rung, Study
from plywise.core import contract
from plywise.core.game import Game
from plywise.core.making import options_of
from plywise.core.values import freeze
from plywise.engines.playing.review_kernel import STAGES
from plywise.engines.run.executors import cores, dispatcher_for
from plywise.engines.run.worker import Clock, Event, Stopped
from plywise.support.errors import FormatError
from plywise.support.options import check_watchers, duration, whole_number
from plywise.support.throttle import Throttle

_USUAL_NODES, _REPORT_SECONDS, _REPORT_SHARE, _FEW_DIFFERENT = 200, 0.2, 0.02, 0.1
_FEWEST_FOR_TEAMS = 30


def study(
    game: Game,
    *,
    player: Any = "auto",
    games: int = 1000,
    nodes: int | None = None,
    seconds: float | None = None,
    vary: Mapping[str, Iterable[Any]] | None = None,
    seed: int = 0,
    workers: int | None = None,
    executor: Executor | None = None,
    stop: Event | None = None,
    on_progress: Callable[[Study], object] | None = None,
) -> Study:
    """Play a game against itself, and report on its balance, its length and its moves.

    `nodes` or `seconds` are for each move: 200 nodes, if neither is given. `vary` has lists of
    values for the game's options, and each combination plays `games`. All cores are used, unless
    `workers` or an `executor` says otherwise. Ctrl-C gives the report so far.
    """
    contract.require_game(game)
    check_watchers(stop, on_progress)
    games, seed = whole_number("games", games, 1), whole_number("seed", seed, -(1 << 64))
    budget: dict[str, Any] = {"nodes": whole_number("nodes", nodes, 1)} if nodes is not None else {}
    budget |= {} if seconds is None else {"seconds": duration("seconds", seconds)}
    if budget and not isinstance(player, str):
        raise FormatError(f"{next(iter(budget))}= is only for a player given as text.")
    own = player_with_budget(player, budget or {"nodes": _USUAL_NODES})
    if workers is not None:
        workers = whole_number("workers", workers, 1)
    elif executor is None:  # Others play in Python, where threads would only wait for each other.
        workers = cores() if type(own) in (RandomPlayer, SearchPlayer) else 1
    variants = [planning.plan(*each, own, games, seed) for each in planning.games_for(game, vary)]
    running = _Running(game, variants, planning.title_of(own))
    try:
        running.play(workers, executor, stop, on_progress)
    except (KeyboardInterrupt, Stopped):
        running.interrupted = True
    return running.result()


class _Running:
    def __init__(self, game: Game, variants: list[Variant], player: str) -> None:
        self._game, self._variants, self._player, self.interrupted = game, variants, player, False
        owned = [(v, each) for v in variants for each in (v.series, *v.rungs.values())]
        self._owners, self._series = map(list, zip(*owned, strict=True))
        self._found: list[dict[int, Findings]] = [{} for _ in owned]
        self._sizes = [1] * len(owned)

    def _batches(self, workers: int) -> Iterator[Batch]:
        """All series keep pace, so that a report so far has some of each."""
        sent = [0] * len(self._series)
        while left := [n for n, each in enumerate(self._series) if sent[n] < each.planned]:
            number = min(left, key=lambda n: sent[n] / self._series[n].planned)
            series, openings, start = self._series[number], self._owners[number].openings, None
            count = min(self._sizes[number], -(-(series.planned - sent[number]) // workers))
            if openings.is_dealt_in_init:
                count, start = 1, openings.for_round(0, derived_seed(series.seed, sent[number]))
            yield Batch(number, sent[number], count, start)
            sent[number] += count

    def play(
        self,
        workers: int | None,
        executor: Executor | None,
        stop: Event | None,
        on_progress: Callable[[Study], object] | None,
    ) -> None:
        reporting = Throttle(_REPORT_SECONDS)
        with dispatcher_for(executor, batches.play, self._series, workers) as dispatcher:
            for batch, found in dispatcher.each(
                self._batches(dispatcher.size), Clock(stop=stop).check
            ):
                self._found[batch.series][batch.first] = found
                self._sizes[batch.series] = next_batch_size(batch.count, found.seconds)
                if on_progress is not None and reporting.is_due():
                    began = time.monotonic()
                    on_progress(self.result())
                    reporting.seconds = max(
                        (time.monotonic() - began) / _REPORT_SHARE, _REPORT_SECONDS
                    )

    def _findings(self, series: object) -> dict[int, Findings]:
        number = next(n for n, each in enumerate(self._series) if each is series)
        return dict(sorted(self._found[number].items()))

    def _ladder(self, variant: Variant) -> Iterator[Rung]:
        for names, series in variant.rungs.items():
            wins: list[float] = []
            for first, found in self._findings(series).items():
                shares = batches.win_shares(found.payoffs)
                rows = np.arange(len(shares))
                wins += shares[rows, (first + rows) % shares.shape[1]].tolist()
            yield Rung(*names, len(wins), *figures.share_of(np.array(wins)))

    def _study_of(self, variant: Variant) -> Study:
        series, found = variant.series, list(self._findings(variant.series).values())
        seats = contract.player_count(series.game)

        def joined(parts: Iterable[Any], *shape: int) -> Any:
            return np.concatenate([np.zeros((0, *shape), np.int64), *parts])

        payoffs = joined((each.payoffs for each in found), seats)
        are_drawn = payoffs.min(1) == payoffs.max(1)
        has_winners = seats > 1 and (variant.is_a_contest or not are_drawn.all() or not found)
        prospects = joined((each.prospects for each in found), STAGES, seats)
        judged = joined((each.payoffs[: len(each.prospects)] for each in found), seats)
        notes, different = variant.notes[:], len(np.unique(joined(each.courses for each in found)))
        if cut_off := sum(each.cut_off for each in found):
            notes.append(
                f"{cut_off:,} games were cut off as draws after {planning.MOST_PLIES:,} plies."
            )
        if different <= _FEW_DIFFERENT * len(payoffs) > 0:
            notes.append(
                f"The games took only {different:,} different course{'s' * (different > 1)}."
            )
        teams = figures.teams_in(payoffs) if (~are_drawn).sum() >= _FEWEST_FOR_TEAMS else []
        for team in (each for each in teams if len(each) > 1):
            names = " and ".join(str(seat + 1) for seat in team)
            notes.append(f"Players {names} win together. For their team, add up their win rates.")
        return Study(
            type(series.game).__name__,
            (options_of(series.game) or {}) | variant.options,
            self._player,
            len(payoffs),
            series.planned,
            figures.seats_from(payoffs),
            has_winners,
            *figures.share_of(are_drawn * 1.0),
            figures.length_from(joined(each.lengths for each in found)),
            figures.lead_from(prospects, judged, series.playouts) if len(judged) else None,
            figures.moves_from(
                figures.summed([each.tallies for each in found]),
                sum(each.turns for each in found),
                payoffs,
                has_winners,
            ),
            list(self._ladder(variant)) if has_winners else [],
            notes,
            interrupted=self.interrupted,
        )

    def result(self) -> Study:
        studies = list(map(self._study_of, self._variants))
        if not self._variants[0].options:
            return studies[0]
        given = planning.all_options(self._game)
        as_given = (
            each
            for each, variant in zip(studies, self._variants, strict=True)
            if all(freeze(given.get(n)) == freeze(value) for n, value in variant.options.items())
        )
        return replace(next(as_given, studies[0]), variants=studies)
