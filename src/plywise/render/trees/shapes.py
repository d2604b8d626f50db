"""What a picture of a tree is made of, in pixels from its top left. Each format draws these."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

Point = tuple[float, float]
WHITE = "#ffffff"


class Pen(NamedTuple):
    colour: str
    width: float = 1.2
    dashes: tuple[int, int] | None = None


class Line(NamedTuple):
    points: Sequence[Point]
    pen: Pen | None
    fill: str | None = None
    """With one, the line is closed."""


class Oval(NamedTuple):
    centre: Point
    radii: Point
    pen: Pen | None
    fill: str


class Text(NamedTuple):
    at: Point
    """On its baseline."""
    text: str
    colour: str
    size: float = 12
    is_centred: bool = True
    is_bold: bool = False
    is_typed: bool = False
    """In letters of one width."""
    has_rim: bool = False
    """Which keeps it readable over lines."""


Shape = Line | Oval | Text


class Group(NamedTuple):
    shapes: Sequence[Shape]
    tooltip: str = ""
    fold: str | None = None
    """The place of the node that a click folds or, after a `+`, unfolds."""


@dataclass(frozen=True)
class Figure:
    width: float
    height: float
    groups: Sequence[Group]

    @property
    def shapes(self) -> Iterator[Shape]:
        return (shape for group in self.groups for shape in group.shapes)


def box(left: float, top: float, width: float, height: float) -> list[Point]:
    return [(left, top), (left + width, top), (left + width, top + height), (left, top + height)]
