"""Many jobs on several threads, for a time or a count. It mends the rules' faults as it goes."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from plywise.compiler.rules import Rules
from plywise.core.game import Game
from plywise.engines.run.attempt import Attempt
from plywise.engines.run.worker import Stopped, alongside
from plywise.runtime.table import Table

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

    def share_of(self, whole: Budget) -> float:
        pairs = (self.seconds, whole.seconds), (self.games, whole.games)
        return max(own / limit for own, limit in pairs if limit < math.inf)

    def in_rounds(self, seats: int) -> Budget:
        return Budget(self.seconds, self.games / seats)


class ThreadTeam:
    def __init__(
        self,
        game: Game,
        rules: Rules,
        needed: Collection[str],
        threads: int,
        weights: Sequence[float] = (),
    ) -> None:
        self._weights = weights or [0.0] * len(rules.profile.feature_names)
        self._game, self._rules, self._needed, self._threads = game, rules, needed, threads
        self.on_game: Callable[[], object] = lambda: None
        self._open()  # Compiling should not count as time spent learning.

    def _open(self) -> Table:
        return self._rules.open(self._game, self._needed, self._weights, True)

    def run(
        self, hire: Callable[[Table], Any], job: Callable[[Any, int], Any], budget: Budget
    ) -> list[Any]:
        """Each job's answer, in the order of their numbers.

        `hire` makes what a thread works with. After its `stop`, a job raises `Stopped`.
        """
        answers: dict[int, Any] = {}
        errors: list[BaseException] = []
        hands: list[Any] = []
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
            hand = None
            try:
                for number in numbers():
                    while number not in answers and not errors:
                        if hand is None:
                            hands.append(hand := hire(table := self._open()))
                        with Attempt(self._rules, table, self._game, self._needed) as attempt:
                            answer = job(hand, number)
                        if attempt.is_sound:
                            answers[number] = answer
                        else:
                            hand = None
            except BaseException as error:
                errors.append(error)

        def stop() -> None:
            for hand in hands:
                hand.stop()

        with alongside([work] * self._threads, stop) as threads:
            try:
                for thread in threads:
                    while thread.is_alive() and not errors:
                        thread.join(_POLL_SECONDS)
                        self.on_game()
            except BaseException as error:
                errors.insert(0, error)
        if errors:
            raise next((error for error in errors if not isinstance(error, Stopped)), errors[0])
        return [answers[number] for number in sorted(answers)]
