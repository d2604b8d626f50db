"""Marking one hand-in, and playing hand-ins against each other. This runs in a worker."""

from __future__ import annotations

import math
import os
import random
import re
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from statistics import fmean

import numpy as np

from plywise.arena.grading.exam import Exam
from plywise.arena.grading.results import Grade, LostGame
from plywise.arena.matches.standings import scores_of
from plywise.arena.matches.statistics import score_interval
from plywise.arena.native_games import NativeGames, Stalled
from plywise.arena.players import RandomPlayer
from plywise.arena.specs import load_evaluation
from plywise.checks.evaluations import CALL_SECONDS, Examination, brief, located
from plywise.checks.report import Problem
from plywise.checks.tracing import Place
from plywise.compiler.finding import rules_for
from plywise.core.drawing import is_drawing
from plywise.core.history import bare_copy
from plywise.core.notation import as_key
from plywise.core.player import Player
from plywise.engines.playing.actor import MOST_PLIES
from plywise.engines.playing.games import Played
from plywise.engines.searching import run_search
from plywise.runtime.evaluation import Evaluation, Evaluator
from plywise.support.errors import PlywiseError
from plywise.support.modules import split_file_spec
from plywise.support.tracebacks import user_traceback

_EXAMINING_SECONDS, _SLOWEST_CALL = 10.0, 0.05
_MOST_LINES = 24


def path_of(spec: str) -> str:
    return (split_file_spec(spec) or (spec, ""))[0]


def _loaded(spec: str) -> Evaluator:
    os.chdir(Path(path_of(spec)).parent)  # Where its author ran it, beside any data.
    random.seed(0)  # It may draw its weights as it loads.
    np.random.seed(0)
    function: Evaluator = load_evaluation(spec)
    return function


def _failure(spec: str, error: BaseException, is_loaded: bool) -> Problem:
    file = path_of(spec)
    text = str(error) if isinstance(error, PlywiseError) else user_traceback(error)
    place = next(reversed(Place.listed_in(text, file)), None)
    lines = text.replace(os.path.join(Path(file).parent, ""), "").splitlines()
    causes = [line for line in lines[1:] if re.match(r"[\w.]+(:|$)", line)]
    cause = (causes or lines)[0]
    if place is not None:
        cause = f"evaluate() raises {cause}" if is_loaded else f"The file does not load: {cause}"
    more = "\n".join(map(brief, lines[:_MOST_LINES])) * (is_loaded and len(lines) > 1)
    kind = "raises" if is_loaded else "load"
    return located(kind, cause, place, more, getattr(error, "moves", ()))


class _Games:
    """A hand-in against the opponents."""

    def __init__(self, exam: Exam, evaluate: Evaluator) -> None:
        self._exam, self._evaluate, others = exam, evaluate, exam.seats - 1
        self._seated = [each for each in exam.opponents.values() for _ in range(others)]
        self._tables = [(n, seat) for n in range(len(exam.opponents)) for seat in range(exam.seats)]
        self._seatings = [
            np.insert(np.arange(others) + number * others, seat, len(self._seated))
            for number, seat in self._tables
        ]
        self._open(native=True)
        self._scores: list[list[float]] = []
        self._lost: tuple[int, Played] | None = None

    def _open(self, native: bool) -> None:
        players = [*self._seated, self._exam.searcher(self._evaluate, native)]
        self._games = NativeGames(players, MOST_PLIES)
        self._is_native = not self._games.prepare(self._exam.game).needs_python

    def play_round(self) -> None:
        exam, rounds = self._exam, [len(self._scores)] * len(self._tables)
        try:
            played = self._games.run(
                exam.game,
                lambda loop: exam.play(loop, rounds, self._seatings),
                threading.Event(),
                CALL_SECONDS if self._is_native else None,
                lambda loop: loop.nodes,
            )
        except Stalled:  # Only Python can say on which line.
            self._open(native=False)
            return self.play_round()
        payoffs = zip(played.payoffs.tolist(), self._tables, strict=True)
        self._scores.append([scores_of(each)[seat] for each, (_, seat) in payoffs])
        for number, score in enumerate(self._scores[-1]):
            # A loss to the weakest opponent is the easiest to learn from.
            is_weaker = not self._lost or self._tables[number][0] < self._tables[self._lost[0]][0]
            if score < 0.5 and is_weaker:
                self._lost = number, played
        return None

    def scored(self, grade: Grade) -> Grade:
        names = list(self._exam.opponents)
        score, interval = score_interval([(sum(each), len(each)) for each in self._scores])
        means = np.reshape(self._scores, (-1, len(names), self._exam.seats)).mean((0, 2))
        return replace(
            grade,
            score=score,
            score_interval=interval,
            games=len(self._scores) * len(self._tables),
            by_opponent=dict(zip(names, means.tolist(), strict=True)),
        )

    def lost_game(self) -> LostGame | None:
        if self._lost is None:
            return None
        exam, (number, played) = self._exam, self._lost
        (opponent, seat), line = self._tables[number], exam.line(played, number)
        position, estimates = bare_copy(exam.game), list[float | None]()
        for move in line:
            estimates.append(None)
            with suppress(Exception):  # Its searches may never have asked about this one.
                if not is_drawing(position):
                    estimates[-1] = float(self._evaluate(bare_copy(position), seat))
            position.play(move)
        return LostGame(list(exam.opponents)[opponent], seat, line, exam.opening, estimates)


def _share_kept(exam: Exam, evaluate: Evaluator) -> float | None:
    settings = replace(exam.settings, evaluate=evaluate)
    kept = [
        as_key(run_search(exam.game.after(*each.line), settings, {}).move) in each.keeping
        for each in exam.solved
    ]
    return sum(kept) / len(kept) if kept else None


def _warned(grade: Grade, kind: str, text: str, place: Place | None = None) -> Grade:
    summary, _, more = text.partition("\n")
    problem = located(kind, summary, place, more, is_error=False)
    return replace(grade, problems=[*grade.problems, problem])


def _marked(exam: Exam, grade: Grade, evaluate: Evaluator) -> Iterator[Grade]:
    deadline = time.monotonic() + (exam.timeout or math.inf)
    evaluation = Evaluation.choose(exam.game, evaluate, False)
    found = Examination(exam.game, evaluate, exam.playouts, _EXAMINING_SECONDS)
    grade = replace(grade, problems=found.problems, call_seconds=found.call_seconds)
    if grade.ok and exam.timeout and (seconds := found.call_seconds or 0) > _SLOWEST_CALL:
        text = f"evaluate() is too slow to search with: a call takes {seconds:.2g} s."
        grade.problems.append(located("slow", text, None))
    yield grade
    if not grade.ok:
        return
    games, rules = _Games(exam, evaluate), rules_for(exam.game, evaluation)
    for _ in range(exam.rounds):
        games.play_round()
        yield (grade := games.scored(grade))
        if time.monotonic() > deadline and grade.games < exam.games:
            text = f"Only {grade.games} of {exam.games} games fitted in {exam.timeout:g} s."
            grade = _warned(grade, "slow", text)
            break
    why = rules.why_not_native({"evaluate"})
    if why is not None and not rules_for(exam.game, Evaluation()).why_not_native(()):
        text = f"evaluate() does not compile, so it was graded slowly. That costs no marks.\n{why}"
        place = why.location and Place(why.location.file, why.location.line)
        grade = _warned(grade, "interpreted", text, place)
    yield replace(grade, native=not why, lost=games.lost_game(), solved=_share_kept(exam, evaluate))


def mark(exam: Exam, grade: Grade) -> Iterator[Grade]:
    """What is known so far: once the file is loaded, after each round, and at the end."""
    evaluate = None
    try:
        evaluate = _loaded(grade.file)
        yield grade
        for grade in _marked(exam, grade, evaluate):  # noqa: B020
            yield grade
    except BaseException as error:
        yield failed(grade, _failure(grade.file, error, evaluate is not None))


def failed(grade: Grade, problem: Problem) -> Grade:
    return Grade(
        grade.name, grade.file, [problem, *grade.problems], call_seconds=grade.call_seconds
    )


def meet(exam: Exam, pairs: Sequence[tuple[str, str]], rounds: int) -> Iterator[float | None]:
    """`None` once the files are loaded, and then the first's score in each pair, if any."""
    places, seated = dict[str, int](), list[Player]([RandomPlayer()])
    for file in dict.fromkeys(chain.from_iterable(pairs)):
        with suppress(PlywiseError):  # It cannot be loaded beside another.
            seated.append(exam.searcher(_loaded(file)))
            places[file] = len(seated) - 1
    games = NativeGames(seated, MOST_PLIES)
    patience = None if games.prepare(exam.game).needs_python else CALL_SECONDS
    numbers = [("pair", number // 2) for number in range(2 * rounds)]

    def score(one: int, other: int) -> float:
        job = partial(exam.play, rounds=numbers, seatings=[(one, other), (other, one)] * rounds)
        played = games.run(exam.game, job, threading.Event(), patience, lambda loop: loop.nodes)
        return fmean(scores_of(each)[n % 2] for n, each in enumerate(played.payoffs.tolist()))

    yield None
    for pair in pairs:
        yield score(*map(places.__getitem__, pair)) if places.keys() >= set(pair) else None
