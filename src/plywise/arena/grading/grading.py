"""`grade`."""

from __future__ import annotations

import itertools
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from typing import Any

from plywise.arena.grading import marking
from plywise.arena.grading.exam import OPPONENTS, Exam, search_for, with_positions
from plywise.arena.grading.hand_ins import hand_ins
from plywise.arena.grading.results import Grade, Grades
from plywise.arena.grading.supervising import Supervisor, Task
from plywise.arena.matches.conditions import named
from plywise.arena.specs import player
from plywise.checks.evaluations import located
from plywise.checks.tracing import Place
from plywise.core import contract, services
from plywise.core.game import Game
from plywise.engines.run.executors import cores
from plywise.support.errors import FormatError
from plywise.support.options import check_watchers, duration, whole_number
from plywise.support.storage import FilePath
from plywise.support.throttle import Throttle

_MOST_CROSSED, _CROSS_GAMES, _MOST_CROSS_ROUNDS = 64, 120, 10
"""The best hand-ins meet, for about so many games each."""


def grade(
    game: Game,
    files: FilePath | Iterable[FilePath],
    *,
    depth: int | None = None,
    nodes: int | None = None,
    out: FilePath | None = None,
    seed: int = 0,
    workers: int | None = None,
    games: int = 480,
    opponents: Sequence[Any] | Mapping[str, Any] = OPPONENTS,
    timeout: float | None = 600,
    force: bool = False,
    on_progress: Callable[[Grades], object] | None = None,
) -> Grades:
    """Check each file's `evaluate(game, player)`, and score it against fixed opponents.

    All search to the same `depth` or `nodes` (depth 4 if neither is given) on the same openings,
    so a mark depends only on its own file and the seed. A file with an error gets 0. With `out`,
    the marks and a page for each file are saved in that folder. Each file runs in a process of
    its own, for at most `timeout` seconds, but with all your rights: this is no sandbox.
    Ctrl-C gives the marks so far, and saves them unless that would lose any.
    """
    check_watchers(None, on_progress)
    for name, limit in (("depth", depth), ("nodes", nodes)):
        whole_number(name, 1 if limit is None else limit, 1)
    settings, waiting = search_for(game, depth, nodes), hand_ins(game, files)
    if not (seated := {each.name: player(each.spec) for each in named(opponents)}):
        raise FormatError("Give at least one opponent.")
    exam = Exam(
        game,
        settings,
        seated,
        -(-whole_number("games", games, 1) // (len(seated) * contract.player_count(game))),
        whole_number("seed", seed, -(1 << 64)),
        None if timeout is None else duration("timeout", timeout) or None,
    )
    workers = whole_number("workers", cores() if workers is None else workers, 1)
    if out is not None:
        services.claim_grades(out, [each.name for each in waiting], force)
    running, reporting = _Grading(exam, waiting), Throttle()
    try:
        running.exam = with_positions(exam, workers)
        with closing(Supervisor(running.exam, workers)) as supervisor:
            for _ in itertools.chain(running.mark(supervisor), running.cross(supervisor, workers)):
                if on_progress is not None and reporting.is_due():
                    on_progress(running.result())
    except KeyboardInterrupt:
        result = replace(running.result(), interrupted=True)
        with suppress(FormatError):  # Fewer marks do not replace more.
            if out is not None and len(result):
                result.save(out)
        return result
    if out is not None:
        running.result().save(out, force)
    return running.result()


def _outcome(task: Task) -> Grade:
    known: Grade = (task.answers or task.arguments)[-1]
    if task.mishap is None:
        return known
    kind, text, dump = task.mishap
    places = Place.listed_in(dump, marking.path_of(known.file))
    return marking.failed(known, located(kind, text, places[0] if places else None))


class _Grading:
    def __init__(self, exam: Exam, waiting: list[Grade]) -> None:
        self.exam, self._waiting, self._marked = exam, waiting, list[Grade]()
        self._cross_table: dict[tuple[str, str], float] = {}
        self._cross_rounds = 0

    def result(self) -> Grades:
        exam, settings = self.exam, self.exam.settings
        limits = [f"depth {settings.depth}"] * bool(settings.depth)
        limits += [f"{settings.nodes:,} nodes"] if settings.nodes else []
        return Grades(
            exam.game,
            f"{settings.method} to {' or '.join(limits)}",
            list(exam.opponents),
            exam.games,
            exam.seed,
            len(exam.solved),
            len(self._waiting),
            sorted(self._marked, key=lambda each: (not each.ok, -each.score, each.name)),
            dict(self._cross_table),
            2 * self._cross_rounds,
        )

    def mark(self, supervisor: Supervisor) -> Iterator[None]:
        for each in self._waiting:
            if os.path.isfile(marking.path_of(each.file)):
                supervisor.waiting.append(Task(marking.mark, (each,)))
            else:
                self._marked.append(
                    marking.failed(each, located("load", "There is no such file.", None))
                )
        for task in supervisor.run():
            self._marked += [_outcome(task)] if task else []
            yield

    def cross(self, supervisor: Supervisor, workers: int) -> Iterator[None]:
        """A pair that fails is left blank."""
        sound = [each for each in self.result() if each.games == self.exam.games][:_MOST_CROSSED]
        names = {each.file: each.name for each in sound}
        if self.exam.seats != 2 or len(names) < 2:
            return
        most = min(_CROSS_GAMES, self.exam.games) // (2 * len(names) - 2)
        rounds = self._cross_rounds = min(max(most, 1), _MOST_CROSS_ROUNDS)
        pairs = list(itertools.combinations(sorted(names), 2))
        shares = filter(None, (pairs[first::workers] for first in range(workers)))
        supervisor.waiting += (Task(marking.meet, (share, rounds)) for share in shares)
        for task in supervisor.run():
            if task is not None and task.answers:
                pairs = task.arguments[0]
                for (one, other), score in zip(pairs, task.answers[1:], strict=False):
                    if score is not None:
                        self._cross_table[names[one], names[other]] = score
                        self._cross_table[names[other], names[one]] = 1 - score
                if rest := pairs[len(task.answers) :]:
                    supervisor.waiting.append(Task(marking.meet, (rest, rounds)))
            yield
