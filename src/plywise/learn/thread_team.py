"""Many jobs on several threads, for a time or a count. It mends the rules' faults as it goes."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from plywise.compiler.rules import Rules
from plywise.core.game import Game
from plywise.engines.run.worker import Stopped, start_with_deep_stack
from plywise.runtime.table import RuleFault, Table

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
            hand = table = None
            try:
                for number in numbers():
                    while number not in answers and not errors:
                        if hand is None:
                            hands.append(hand := hire(table := self._open()))
                        try:
                            answers[number] = job(hand, number)
                        except RuleFault as fault:
                            self._rules.recover(table, fault, self._game, self._needed)  # type: ignore[arg-type]
                            hand = None
            except BaseException as error:
                errors.append(error)

        threads = [threading.Thread(target=work, daemon=True) for _ in range(self._threads)]
        self._await(threads, hands, errors)
        if errors:
            raise next((error for error in errors if not isinstance(error, Stopped)), errors[0])
        return [answers[number] for number in sorted(answers)]

    def _await(
        self,
        threads: list[threading.Thread],
        hands: list[Any],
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
                for hand in hands if errors else ():
                    with suppress(KeyboardInterrupt):
                        hand.stop()
