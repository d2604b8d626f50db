"""What a match returns."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from plywise.core.services import Displayed

Interval = tuple[float, float]


@dataclass(frozen=True)
class Forfeit:
    game: int
    player: str
    seat: int
    kind: str
    """`"crash"`, `"hang"`, `"time"` or `"illegal move"`."""
    reason: str


class Unspelt(NamedTuple):
    """In place of a game's moves. To name them takes far longer than to play them natively."""

    course: int
    """Equal for equal games."""
    spell: Callable[[], Sequence[Any]]


class _Moves:
    """Spells them when they are first read."""

    def __get__(self, record: object, _: object = None) -> tuple[Any, ...]:
        if record is None:
            return ()
        if isinstance(moves := vars(record)["moves"], Unspelt):
            moves = vars(record)["moves"] = tuple(moves.spell())
        return moves  # type: ignore[no-any-return]

    def __set__(self, record: object, moves: tuple[Any, ...] | Unspelt) -> None:
        vars(record)["moves"] = moves


@dataclass(frozen=True)
class GameRecord:
    number: int
    round: int
    players: tuple[str, ...]
    """By seat, as are the payoffs, the scores and the seconds."""
    seed: int
    moves: Any
    """By name, from the first position and with the opening, for `after` to replay."""
    payoffs: tuple[float, ...]
    scores: tuple[float, ...]
    """The share of the other seats beaten, with a tie as half."""
    seconds: tuple[float, ...]
    ending: str
    """`"rules"`, `"resignation"`, `"forfeit"`, or `"length"` for a game cut off as a draw."""
    forfeit: Forfeit | None = None
    position: str | None = None
    """The first position's notation, where it has one."""
    interpreted: tuple[str, ...] = ()
    more_forfeits: tuple[Forfeit, ...] = ()
    """Of other seats that failed too."""

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"moves": self.moves}

    @property
    def forfeits(self) -> tuple[Forfeit, ...]:
        return () if self.forfeit is None else (self.forfeit, *self.more_forfeits)


GameRecord.moves = _Moves()


def course_of(game: GameRecord) -> object:
    """Equal for equal games, of those that were played in one way."""
    moves = vars(game)["moves"]
    return moves.course if isinstance(moves, Unspelt) else repr(moves), game.payoffs


@dataclass(frozen=True)
class Standing:
    name: str
    games: int
    score: float
    score_interval: Interval
    payoff: float
    payoff_interval: Interval
    wins: int
    draws: int
    losses: int
    forfeits: int
    elo: float
    """From the mean of all entrants."""
    elo_interval: Interval


@dataclass(frozen=True)
class SeatResult:
    seat: int
    score: float
    """Of whoever sat there, as is the payoff."""
    payoff: float
    by_player: dict[str, float]
    """Each entrant's score in this seat."""


@dataclass(frozen=True)
class SequentialTest:
    elo0: float
    elo1: float
    llr: float
    """The log-likelihood ratio. The test ends when it leaves `bounds`."""
    bounds: Interval
    verdict: str | None
    """`"H1"` if the gain is nearer `elo1`, `"H0"` if nearer `elo0`, or `None` so far."""


@dataclass(frozen=True, repr=False)
class MatchResult(Displayed):
    """The first figures are the first player's. Intervals are at 95%."""

    player: str
    score: float
    score_interval: Interval
    payoff: float
    payoff_interval: Interval
    elo: float
    """What the score says of the player against its opponents."""
    elo_interval: Interval
    standings: list[Standing]
    """From the best."""
    by_seat: list[SeatResult]
    forfeits: list[Forfeit]
    games: list[GameRecord]
    planned: int
    sprt: SequentialTest | None = None
    warnings: list[str] = field(default_factory=list)
    interrupted: bool = False

    def __repr__(self) -> str:
        low, high = self.score_interval
        return (
            f"MatchResult(score={self.score:.3f} ({low:.3f} to {high:.3f}), elo={self.elo:+.0f}, "
            f"games={len(self.games)}, forfeits={len(self.forfeits)})"
        )
