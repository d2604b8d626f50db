"""What a study returns. Every interval is at 95%."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from plywise.arena.matches.results import Interval
from plywise.core import services
from plywise.core.services import Displayed
from plywise.support.storage import FilePath


@dataclass(frozen=True)
class SeatFigures:
    seat: int
    win_rate: float
    """A shared win is split."""
    win_rate_interval: Interval
    payoff: float
    payoff_interval: Interval
    payoff_spread: float
    """The standard deviation."""
    is_uneven: bool
    """Whether it wins more or less than an even share, beyond chance."""


@dataclass(frozen=True)
class Length:
    """In moves by players. Dice and draws do not count."""

    mean: float
    mean_interval: Interval
    spread: float
    median: float
    usual: tuple[int, int]
    """Nine games in ten lie within it."""
    shortest: int
    longest: int
    counts: dict[int, int]
    """How many games had each length."""


@dataclass(frozen=True)
class Lead:
    games: int
    judged_by: str
    """`"evaluate"` or `"playouts"`."""
    changes: float
    changes_interval: Interval
    decided: float
    """The share of a game that is over when its winner takes the lead for good."""
    decided_interval: Interval
    leader_wins: list[tuple[float, float, Interval]]
    """For shares of the game: how often whoever leads then goes on to win."""


@dataclass(frozen=True)
class MoveFigures:
    """Of a kind of move, or of a card."""

    name: str
    offered: int
    """The turns on which it could be chosen, and so could something else."""
    chosen: int
    choice_rate: float
    choice_rate_interval: Interval
    win_rate: float | None
    """Of its chooser, over all the times that it was chosen."""
    win_rate_interval: Interval | None
    advantage: float | None
    """That, less the same over all those seats' choices. Where nobody wins, it is of the payoff."""
    advantage_interval: Interval | None
    stands_out: bool
    """Whether the advantage is beyond chance, allowing for how many moves there are."""
    verdict: str | None
    """`"never chosen"` or `"always chosen"`, if that is too often for chance."""


@dataclass(frozen=True)
class Rung:
    """One player among copies of a weaker one, in each seat in turn."""

    player: str
    opponent: str
    games: int
    win_rate: float
    win_rate_interval: Interval


@dataclass(frozen=True, repr=False)
class Study(Displayed):
    """With `vary`, the figures are those of the variant that was given, or else of the first."""

    game: str
    options: dict[str, Any]
    player: str
    games: int
    planned: int
    seats: list[SeatFigures]
    has_winners: bool
    """False where one plays alone, or all are always paid alike. Then only payoffs matter."""
    draws: float
    """The share of games that paid everyone alike."""
    draws_interval: Interval
    length: Length
    lead: Lead | None
    moves: list[MoveFigures]
    """From the surest advantage down."""
    ladder: list[Rung]
    notes: list[str]
    variants: list[Study] = field(default_factory=list)
    interrupted: bool = False

    def save(self, path: FilePath, force: bool = False) -> None:
        """As a page, as JSON or as CSV, by the name's ending. Only a study is written over."""
        services.save_study(self, path, force)

    def __str__(self) -> str:
        return str(services.study_text(self))

    def __repr__(self) -> str:
        rates = ", ".join(f"{seat.win_rate:.3f}" for seat in self.seats)
        return f"Study({self.game}, games={self.games}, win rates {rates})"
