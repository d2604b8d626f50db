"""What a search and a solve return."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from plywise.core.services import Displayed


def even_share(values: Sequence[float]) -> float:
    """What lies between a win and a loss for two players, whose payoffs may be infinite."""
    return 0.0 if values[0] == -values[-1] else sum(values) / 2


@dataclass(frozen=True)
class MoveResult:
    """What a search learnt about one legal move."""

    name: str
    value: float | None = None
    """For the side to move. `None` if the search never reached the move."""
    bound: Literal["exact", "upper"] = "exact"
    """`"upper"` where alpha-beta only showed that the move is worth at most `value`."""
    visits: int | None = None
    """The simulations that began with the move, for Monte Carlo methods."""
    values: tuple[float, ...] | None = None
    """Every player's value, for a move that is solved."""
    plies: int | None = None
    """As in `SolveResult`, counting this move."""
    line: list[Any] = field(default_factory=list)
    """With `lines=`: the play that the search expects, starting with this move."""
    probability: float | None = None
    """Where the move to play is drawn from a mix: this one's chance."""


@dataclass(frozen=True, repr=False)
class SearchResult(Displayed):
    """The best move found, and what the search knows about it."""

    move: Any
    """`None` in a finished game, and on a chance turn."""
    value: float
    """In the game's own utility, for the side to move (player 0 on a chance turn)."""
    values: tuple[float, ...]
    """The value for each player."""
    method: str
    line: list[Any] = field(default_factory=list)
    """The play that the search expects, starting with `move`."""
    line_names: list[str] = field(default_factory=list)
    moves: Mapping[Any, MoveResult] = field(default_factory=dict)
    depth: int = 0
    """The deepest finished search, in plies. For Monte Carlo methods, the length of `line`."""
    nodes: int = 0
    """Positions visited. For Monte Carlo methods, simulations."""
    leaves: int = 0
    """Positions whose utility or estimate was read."""
    seconds: float = 0.0
    proven: bool = False
    """Whether `value` is the game's exact value, and no estimate."""
    plies: int | None = None
    """How far away the end is, where a win or a loss is forced."""
    native: bool = False
    interrupted: bool = False
    """Whether Ctrl-C ended the search."""
    _line_count: int = field(default=1, compare=False)

    @property
    def lines(self) -> list[MoveResult]:
        """With `lines=`: so many of the best moves, in order."""

        def rank(move: MoveResult) -> tuple[bool, float, float]:
            side = move.plies and (1 if (move.value or 0) > even_share(self.values) else -1)
            return (
                move.line[0] == self.move,
                side or 0,
                -side * (move.plies or 0) if side else move.value or 0,
            )

        # A move that was among the best until a later one beat it has a line too.
        found = sorted((move for move in self.moves.values() if move.line), key=rank, reverse=True)
        return found[: self._line_count]

    def __repr__(self) -> str:
        return (
            f"SearchResult(move={self.move!r}, value={self.value:g}, proven={self.proven}, "
            f"depth={self.depth}, nodes={self.nodes}, method={self.method!r})"
        )


@dataclass(frozen=True, repr=False)
class SolveResult(Displayed):
    """A position's value with perfect play."""

    move: Any
    """A best move: `None` in a finished game, and on a chance turn."""
    value: float
    """In the game's own utility, for the side to move (player 0 on a chance turn)."""
    values: tuple[float, ...]
    method: str
    plies: int | None = None
    """How long the game lasts. `None` for a draw, and where chance decides."""
    shortest: bool = True
    """False if the winner may have a faster way, so that `plies` is only an upper bound."""
    moves: Mapping[Any, MoveResult] = field(default_factory=dict)
    nodes: int = 0
    """Positions looked at."""
    seconds: float = 0.0
    error: float = 0.0
    """How far value iteration may be from the true values. For other methods, 0."""
    native: bool = False
    is_won_or_lost: bool = False
    """Whether two players are opposed, with no chance, so that the greater value is a win."""

    def __repr__(self) -> str:
        return (
            f"SolveResult(move={self.move!r}, value={self.value:.10g}, plies={self.plies}, "
            f"nodes={self.nodes}, method={self.method!r})"
        )


@dataclass(frozen=True)
class SolveProgress:
    """What a solve has proven so far."""

    method: str
    nodes: int
    seconds: float
    low: float
    """The side to move gets at least this."""
    high: float
    """It gets at most this."""
    moves: Mapping[Any, MoveResult] = field(default_factory=dict)
    """The moves that are solved already."""
    stage: str = ""
    """What is being done, in a few words."""
