"""Many games on several threads, for a time or a count. It mends the rules' faults as it goes."""

from __future__ import annotations

import math
import statistics
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from plywise.arena.matches.standings import scores_of
from plywise.core.game import Game
from plywise.engines.search import alphabeta_setup
from plywise.engines.search.methods import obstacle_to_alphabeta
from plywise.engines.search.root_kernel import search_root
from plywise.engines.search.searching import prepare_search
from plywise.engines.search.settings import Settings
from plywise.engines.worker import start_with_deep_stack
from plywise.engines.workspace import rules_needed
from plywise.learn.episodes import Episode, Sparring, Stopped
from plywise.learn.native_sparring import NativeSparring
from plywise.learn.plain_sparring import PlainSparring
from plywise.native.evaluation import Evaluation
from plywise.native.rules import rules_for
from plywise.native.table import RuleFault

_MOST_OPENING_PLIES, _OPENING_SHARE = 10, 0.4
_POLL_SECONDS = 0.05


@dataclass(frozen=True)
class Budget:
    """Whichever ends first. Games that are under way are finished."""

    seconds: float = math.inf
    games: float = math.inf

    def part(self, share: float) -> Budget:
        return Budget(
            self.seconds * share,
            self.games if math.isinf(self.games) else math.ceil(self.games * share),
        )


class Gym:
    evaluation = Evaluation(weighted=True, for_network=True)

    def __init__(self, game: Game, settings: Settings, solves: bool = False) -> None:
        self.game, self._settings, self._solves = game, settings, solves
        self._rules = rules_for(game, self.evaluation)
        self.profile = self._rules.profile
        self.is_won_or_lost = obstacle_to_alphabeta(self.profile) is None
        self._needed = rules_needed(
            game,
            "utility",
            "evaluate",
            "features",
            *alphabeta_setup.hooks_needed(game, settings, "alphabeta"),
        )
        self._opening_plies = min(
            _MOST_OPENING_PLIES,
            max(int(_OPENING_SHARE * statistics.median(map(len, self.profile.lines))), 1),
        )
        self.on_game: Callable[[], object] = lambda: None
        self._open()
        if self.is_won_or_lost:  # Compiling should not count as time spent learning.
            search_root.load()
        else:
            prepare_search(game, replace(settings, weights=[0.0] * len(self.profile.feature_names)))

    def _open(self) -> Any:
        return self._rules.open(
            self.game, self._needed, [0.0] * len(self.profile.feature_names), self._settings.native
        )

    def _sparring(self, table: Any, learning: bool) -> Sparring:
        if (
            self.is_won_or_lost
            and self.game.repetition != "forbidden"
            and not (self._solves and learning)
        ):
            return NativeSparring(
                self.game, table, self.profile, self._settings, self._opening_plies
            )
        return PlainSparring(
            self.game,
            self.profile,
            self._settings,
            self._opening_plies,
            self.is_won_or_lost,
            self._solves,
        )

    def _run(
        self, job: Callable[[Sparring, int], Any], budget: Budget, learning: bool
    ) -> list[Any]:
        """Each job's answer, in the order of their numbers."""
        answers: dict[int, Any] = {}
        errors: list[BaseException] = []
        sparrings: list[Sparring] = []
        deadline, lock, taken = time.monotonic() + budget.seconds, threading.Lock(), 0

        def numbers() -> Iterator[int]:
            nonlocal taken
            while True:
                with lock:
                    if errors or taken >= budget.games or (taken and time.monotonic() > deadline):
                        return
                    number, taken = taken, taken + 1
                yield number

        def work() -> None:
            sparring = table = None
            try:
                for number in numbers():
                    while number not in answers and not errors:
                        if sparring is None:
                            sparrings.append(
                                sparring := self._sparring(table := self._open(), learning)
                            )
                        try:
                            answers[number] = job(sparring, number)
                        except RuleFault as fault:
                            self._rules.recover(table, fault, self.game, self._needed)  # type: ignore[arg-type]
                            sparring = None
            except BaseException as error:
                errors.append(error)

        threads = [
            threading.Thread(target=work, daemon=True) for _ in range(self._settings.threads)
        ]
        self._await(threads, sparrings, errors)
        if errors:
            raise next((error for error in errors if not isinstance(error, Stopped)), errors[0])
        return [answers[number] for number in sorted(answers)]

    def _await(
        self,
        threads: list[threading.Thread],
        sparrings: list[Sparring],
        errors: list[BaseException],
    ) -> None:
        for thread in threads:
            start_with_deep_stack(thread)
        for thread in threads:
            while thread.is_alive():
                try:
                    thread.join(_POLL_SECONDS)
                    self.on_game()
                except BaseException as error:
                    errors.insert(0, error)
                for sparring in sparrings if errors else ():
                    with suppress(KeyboardInterrupt):
                        sparring.stop()

    def self_play(self, weights: Any, seed: int, budget: Budget) -> list[Episode]:
        return self._run(
            lambda sparring, number: sparring.play(
                seed + number, [weights] * self.profile.players, True
            ),
            budget,
            True,
        )

    def duel(self, own: Any, other: Any, seed: int, budget: Budget) -> list[float]:
        """The mean score of `own` in each round, in which it takes every seat on one opening."""
        seats = range(self.profile.players)

        def play_round(sparring: Sparring, number: int) -> float:
            def score(seat: int) -> float:
                sides: Sequence[Any] = [own if each == seat else other for each in seats]
                return scores_of(sparring.play(seed + number, sides, False).payoffs)[seat]

            if len(seats) == 1:
                return scores_of(
                    [
                        sparring.play(seed + number, [each], False).payoffs[0]
                        for each in (own, other)
                    ]
                )[0]
            return statistics.fmean(map(score, seats))

        return self._run(play_round, Budget(budget.seconds, budget.games / len(seats)), False)
