"""What `grade` returns."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from plywise.arena.matches.results import Interval
from plywise.checks.report import Problem
from plywise.core import services
from plywise.core.game import Game
from plywise.core.services import Displayed
from plywise.support.storage import FilePath


@dataclass(frozen=True)
class LostGame:
    opponent: str
    seat: int
    """The hand-in's."""
    moves: list[Any]
    """From the position that was graded on, for `after` to replay."""
    opening: int
    """How many of the players' first moves were random."""
    estimates: list[float | None]
    """What the hand-in made of the position before each move."""


@dataclass(frozen=True)
class Grade:
    name: str
    file: str
    problems: list[Problem] = field(default_factory=list)
    score: float = 0.0
    """From 0 to 1, with a draw as half. A file with an error gets 0."""
    score_interval: Interval = (0.0, 0.0)
    """At 95%."""
    by_opponent: dict[str, float] = field(default_factory=dict)
    games: int = 0
    solved: float | None = None
    """The share of the solved positions in which its move keeps the value."""
    call_seconds: float | None = None
    """The median, in CPython."""
    native: bool = False
    lost: LostGame | None = None

    @property
    def ok(self) -> bool:
        return not any(problem.is_error for problem in self.problems)


@dataclass(frozen=True, repr=False)
class Grades(Displayed):
    """Iterate for each `Grade`, from the best, or index by name."""

    game: Game
    search: str
    """How each hand-in was searched with."""
    opponents: list[str]
    games: int
    """For each hand-in."""
    seed: int
    solved_positions: int
    planned: int
    grades: list[Grade]
    cross_table: dict[tuple[str, str], float] = field(default_factory=dict)
    """The first's score against the second. It has no bearing on the marks."""
    cross_games: int = 0
    """For each pair."""
    interrupted: bool = False

    def __iter__(self) -> Iterator[Grade]:
        return iter(self.grades)

    def __len__(self) -> int:
        return len(self.grades)

    def __getitem__(self, name: str) -> Grade:
        return {each.name: each for each in self.grades}[name]

    def save(self, folder: FilePath, force: bool = False) -> None:
        """As grades.csv, index.html, and a page for each file in `pages`."""
        services.save_grades(self, folder, force)

    def __str__(self) -> str:
        return str(services.grades_text(self))

    def __repr__(self) -> str:
        faulty = sum(not each.ok for each in self.grades)
        return f"Grades({type(self.game).__name__}, files={len(self)}, with errors={faulty})"
