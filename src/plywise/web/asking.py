"""What a request may say, and its limits. docs/browser.md states them."""

from __future__ import annotations

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

MAX_BODY_BYTES, MAX_RECORD_BYTES, MAX_RECORD_NODES = 256 << 10, 16 << 20, 5000
MAX_TABLES, TABLE_HOURS = 100, 24
PEOPLE = ("person", "friend")
MAX_SECONDS, MAX_PLIES, MAX_MOVES_SHOWN = 30, 2000, 5000
MAX_TREE_NODES, MAX_STREAMS = 2000, 64
RULES_SECONDS = 20
"""For a position to be made and drawn."""


class Refusal(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Ask(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class PositionAsk(Ask):
    game: Annotated[str, Field(max_length=200)]
    options: Annotated[dict[str, Any], Field(max_length=30)] = {}
    moves: Annotated[list[Any], Field(max_length=MAX_PLIES)] = []
    seat: Annotated[int, Field(ge=0)] | None = None
    """Who is looking, in a game with hidden information. `None` sees everything."""
    face_up: bool = False
    """That nobody is seated. Once somebody has been, naming no seat is not enough."""
    overruled: Annotated[list[str], Field(max_length=1000)] = []
    """In Go, the spots of chains whose life or death the players have settled otherwise."""


class DrawingAsk(PositionAsk):
    turned: bool = False
    """Whether a checkered board is seen from the second player's side."""
    narrow: bool = False
    """Whether panels go one under another, as on a phone."""


Computer = Literal[
    "auto", "trained", "random", "alphabeta", "mcts", "uct", "ismcts", "equilibrium", "perfect"
]
Level = Annotated[int, Field(ge=1, le=10)]


class ChoiceAsk(PositionAsk):
    player: Computer = "auto"
    level: Level = 6


class SeatAsk(Ask):
    player: Computer | Literal["person", "friend"]
    level: Level = 6


class SeatingAsk(PositionAsk):
    seats: Annotated[list[SeatAsk], Field(max_length=64)]


class TableAsk(Ask):
    key: Annotated[str, Field(max_length=100)]
    version: Annotated[list[int], Field(max_length=2)] | None = None
    """The last that the client saw. With nothing to do, the answer waits for another."""
    move: Any = None
    again: bool = False


class GlanceAsk(Ask):
    key: Annotated[str, Field(max_length=100)]
    ply: Annotated[int, Field(ge=0)]
    turned: bool = False
    narrow: bool = False


class AnalysisAsk(PositionAsk):
    seconds: Annotated[float, Field(gt=0, le=MAX_SECONDS)] = 5


class SavingAsk(PositionAsk):
    format: Annotated[str, Field(max_length=10)] = "json"
    source: str | None = None
    variations: Annotated[list[list[Any]], Field(max_length=500)] = []


class OpeningAsk(Ask):
    text: str
    game: Annotated[str, Field(max_length=200)] = ""


class TreeAsk(Ask):
    tree: Annotated[str, Field(max_length=10_000)] | None = None
    position: PositionAsk | None = None
    depth: Annotated[int, Field(ge=0, le=12)] = 2
    method: Literal["auto", "minimax", "alphabeta", "expectiminimax", "maxn", "uct", "mcts"] = (
        "auto"
    )
    ordering: bool = False
    quiescence: bool = False
    deepening: bool = False
    table: bool = False
    boards: bool = False
    branches: Annotated[int, Field(ge=1)] | Literal["all"] | None = None
    folds: Annotated[dict[str, bool], Field(max_length=MAX_TREE_NODES)] = {}
    fail: Literal["soft", "hard"] = "soft"
    root: Literal["max", "min"] = "max"
    nodes: Annotated[int, Field(ge=1, le=MAX_TREE_NODES)] = 300
    worksheet: bool = False
    step: Annotated[int, Field(ge=0)] | None = None
    format: Literal["svg", "dot", "text", "tikz", "pdf", "png"] = "svg"
    narrates: bool = True
