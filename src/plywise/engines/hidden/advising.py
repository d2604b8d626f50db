"""Running the methods that work from samples: `ismcts`, `sampling` and a game's `specialist`."""

from __future__ import annotations

import functools
import logging
import math
import random
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from typing import Any

from plywise.core import contract
from plywise.core.advice import Advice, Effort
from plywise.core.blame import blaming
from plywise.core.game import Game, Simultaneous, defines
from plywise.core.history import Walk, round_start
from plywise.core.notation import as_key
from plywise.core.results import MoveResult, SearchResult
from plywise.engines.hidden import ismcts, ismcts_kernel, sampling
from plywise.engines.hidden.sampler import Sampler
from plywise.engines.hidden.worlds import Resampled
from plywise.engines.run.root import Root, final_values, root_of
from plywise.engines.run.worker import Clock, Stopped, Worker
from plywise.engines.search.settings import Settings
from plywise.runtime.table import Table
from plywise.support.errors import Unsupported
from plywise.support.throttle import Throttle

_MOST_OPENING_CHANCES = 500
_TOO_SHORT = (
    "The time was too short to sample what {} hides, so a move was chosen at random. Give it more "
    "time, or a method resample(self, player, rng)."
)


@functools.cache
def _say_once(text: str) -> None:
    logging.getLogger("plywise").warning(text)


class Advising:
    """Making one compiles all that is known to be needed."""

    def __init__(
        self, game: Game, settings: Settings, method: str, search: sampling.Search
    ) -> None:
        self._game, self._settings, self._search = game, settings, search
        self._root = root_of(game, sort_moves=False)
        self._adopt(method)

    def _adopt(self, method: str) -> None:
        game, self.method = self._game, method
        self._sampler: Sampler | None = None
        if self._root is None:
            return
        if method == "ismcts":
            ismcts_kernel.simulate.load()
            start = round_start(game) if isinstance(game, Simultaneous) else game
            self._sampler = Sampler(start, self._root.player, self._settings, ismcts.RULES_NEEDED)
        elif defines(game, "observe") and (method == "sampling" or not defines(game, "resample")):
            self._sampler = Sampler(game, self._root.player, self._settings)
        if method == "sampling":
            self._search(game, replace(sampling.for_each_world(self._settings), nodes=1), {})

    @property
    def is_native(self) -> bool:
        return self._sampler is None or self._sampler.table.native

    def warm_up(self) -> None:
        """Only a specialist knows what it needs, so it is asked for a first move."""
        walk, players = Walk(self._game), contract.player_count(self._game)
        with blaming(self._game, walk.played):
            while (moves := walk.moves()) and contract.mover(walk.game, players) < 0:
                if len(walk.played) == _MOST_OPENING_CHANCES:
                    return
                walk.play(moves[len(walk.played) * 7 % len(moves)])
        settings = replace(self._settings, nodes=1, on_progress=None)
        Advising(walk.finish(), settings, self.method, self._search).run({})

    def _from_specialist(
        self, root: Root, clock: Clock, memory: dict[str, Any]
    ) -> Iterator[Advice]:
        """It is given a sample, so it cannot see what is hidden."""
        game, seed = self._game, self._settings.seed or 0
        if self._sampler is not None:
            with closing(self._sampler.positions(clock)) as positions:
                world = next(positions)
        else:
            hides = defines(game, "observe")
            world = Resampled(game, root.player, seed).position() if hides else game.after()
        effort = Effort(
            random.Random(f"specialist {seed}"),
            self._settings.nodes,
            lambda: 0.0 if clock.expired else clock.remaining,
            clock.pause_for,
            memory,
            self._settings.weights,
            self._settings.depth,
        )
        with blaming(game):
            advice = iter(type(game).specialist(world, effort))
        while True:
            with blaming(game):
                found = next(advice, None)
            if found is None:
                return
            yield found

    def _advice(self, root: Root, clock: Clock, memory: dict[str, Any]) -> Generator[Advice]:
        if self.method == "specialist":
            has_answered = False
            for found in self._from_specialist(root, clock, memory):
                has_answered = True
                yield found
            if has_answered:
                return
            if not defines(self._game, "observe"):
                raise Unsupported(f"{type(self._game).__name__}.specialist() gave no advice here.")
            clock.pause_for(lambda: self._adopt("ismcts"))
        sampler, settings = self._sampler, self._settings
        assert sampler is not None

        def work(table: Table, worker: Worker) -> Iterator[Advice]:
            if self.method == "sampling":
                return sampling.advise(root, sampler.worlds, settings, clock, self._search)
            tables = [
                table,
                *(sampler.open() for _ in range((settings.threads - 1) * table.native)),
            ]
            engine = ismcts.Ismcts(root, tables, sampler.rules.profile, settings, memory)
            return engine.advise(sampler.worlds, worker)

        yield from sampler.run(clock, work)

    def run(self, memory: dict[str, Any]) -> SearchResult:
        root, settings = self._root, self._settings
        if root is None:
            return SearchResult(None, *final_values(self._game), self.method, proven=True, plies=0)
        seconds = settings.time_limit if settings.may_be_cut_short else settings.usual_seconds
        clock, reporting = Clock(seconds, settings.stop), Throttle()
        clock.limit_to(min(clock.limit, settings.aim_seconds or math.inf))
        blind = random.Random(settings.seed or 0).choice(contract.sorted_moves(root.moves))
        best = Advice(
            blind if root.mover >= 0 else None,
            [self._game.draw_utility or 0] * contract.player_count(self._game),
        )
        try:
            with suppress(Stopped), closing(self._advice(root, clock, memory)) as advice:
                for best in advice if settings.nodes != 0 else ():
                    if not isinstance(best, Advice):
                        break  # `_result` says what is wrong with it.
                    if clock.expired or best.nodes >= (settings.nodes or math.inf):
                        break
                    if settings.on_progress and reporting.is_due():
                        settings.on_progress(self._result(root, best, clock))
        except KeyboardInterrupt:
            clock.interrupted = True
        if (
            isinstance(best, Advice)
            and best.nodes == 0
            and not best.moves
            and clock.remaining <= 0 < clock.limit
            and len(root.moves) > 1
        ):
            _say_once(_TOO_SHORT.format(type(self._game).__name__))
        return self._result(root, best, clock)

    def _result(self, root: Root, advice: Advice, clock: Clock) -> SearchResult:
        numbers = {as_key(move): number for number, move in enumerate(root.moves)}
        with blaming(self._game):
            is_sound = isinstance(advice, Advice) and (
                root.mover < 0 or as_key(advice.move) in numbers
            )
            if not is_sound or len(advice.values) != contract.player_count(self._game):
                raise contract.Breach(
                    "specialist() must yield an Advice with a legal move and a value for each "
                    f"player, not {advice!r:.200}."
                )
        chosen = [numbers[as_key(advice.move)]] if root.mover >= 0 else []
        return SearchResult(
            move=root.moves[chosen[0]] if chosen else None,
            value=float(advice.values[root.player]),
            values=tuple(map(float, advice.values)),
            method=self.method,
            line=[root.moves[number] for number in chosen],
            line_names=[root.names[number] for number in chosen],
            moves={
                key: MoveResult(
                    root.names[n],
                    advice.moves.get(key),
                    visits=advice.visits.get(key),
                    probability=advice.probabilities.get(key, 0.0)
                    if advice.probabilities
                    else None,
                )
                for key, n in numbers.items()
            },
            depth=len(chosen) * bool(advice.nodes),
            nodes=advice.nodes,
            leaves=advice.nodes,
            seconds=clock.elapsed,
            proven=advice.proven,
            native=self.is_native,
            interrupted=clock.interrupted,
        )
