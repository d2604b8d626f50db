"""What the pictures of boards share: their record, their colours, discs and dice."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

from plywise.core.view import View
from plywise.render.svg import element, words

UNIT = 60
"""The side of a cell."""
INK, FAINT, PAPER = "#2b2f36", "#7d8590", "#f6f1e7"
COLOURS = {
    # The fill, the rim, and text on it.
    "blue": ("#3572c6", "#22508f", "#fff"),
    "red": ("#d9483b", "#9f2f25", "#fff"),
    "green": ("#3a9a5b", "#25693c", "#fff"),
    "purple": ("#8b5fc7", "#603e91", "#fff"),
    "orange": ("#ea8a2b", "#a85e15", INK),
    "yellow": ("#f4c838", "#b8901a", INK),
    "black": ("#24272c", "#08090b", "#fff"),
    "white": ("#fbfaf6", "#9c988c", INK),
}
_PIPS = {1: "4", 2: "26", 3: "246", 4: "0268", 5: "02468", 6: "023568"}
"""Places on a three by three grid."""


class Spot(NamedTuple):
    """A place that can be clicked: its middle, and its half-width and half-height."""

    x: float
    y: float
    across: float
    down: float


@dataclass
class Painting:
    width: float
    height: float
    parts: list[str] = field(default_factory=list)
    spots: dict[Hashable, Spot] = field(default_factory=dict)


def colour_of(view: View, player: int) -> tuple[str, str, str]:
    names = [name for name in view.colours if name in COLOURS]
    names += [name for name in COLOURS if name not in names]
    return COLOURS[names[player % len(names)]]


def text(
    x: float,
    y: float,
    content: str,
    size: float,
    colour: str = INK,
    weight: int = 600,
    anchor: str | None = None,
) -> str:
    """Centred on the height `y`."""
    return content.strip() and element(
        "text",
        words(content),
        x=x,
        y=y + 0.35 * size,
        font_size=size,
        fill=colour,
        font_weight=weight,
        text_anchor=anchor,
    )


def fitted(content: str, room: float, most: float) -> float:
    return min(most, 1.55 * room / max(len(content), 1))


def disc(x: float, y: float, radius: float, colour: tuple[str, str, str], content: str = "") -> str:
    fill, rim, ink = colour
    return (
        element("circle", cx=x, cy=y + radius / 14, r=radius, fill="#000", opacity=0.22)
        + element("circle", cx=x, cy=y, r=radius, fill=fill, stroke=rim, stroke_width=radius / 16)
        + element(
            "ellipse",
            cx=x - radius / 4,
            cy=y - radius / 2.6,
            rx=radius / 2.4,
            ry=radius / 4,
            fill="#fff",
            opacity=0.1,
        )
        + text(x, y, content, fitted(content, 1.6 * radius, 1.1 * radius), ink)
    )


def die(x: float, y: float, value: int | str, side: float = 0.8 * UNIT) -> str:
    face = element(
        "rect",
        x=x - side / 2,
        y=y - side / 2,
        width=side,
        height=side,
        rx=side / 6,
        fill="#fff",
        stroke=FAINT,
    )
    if isinstance(value, str) or value not in _PIPS:
        return face + text(x, y, str(value), side / max(2, len(str(value)) * 0.7))
    places = (divmod(int(place), 3) for place in _PIPS[value])
    return face + "".join(
        element(
            "circle",
            cx=x + (column - 1) * side / 3.8,
            cy=y + (row - 1) * side / 3.8,
            r=side / 11,
            fill=INK,
        )
        for row, column in places
    )


def tile(x: float, y: float, glyph: str, note: str) -> str:
    side = 0.92 * UNIT
    shape = {"x": x - side / 2, "y": y - side / 2, "width": side, "height": side, "rx": 6}
    return (
        element("rect", **shape, fill="#f0d089", stroke="#9c7a35", stroke_width=2)
        + text(x - 2, y - 2, glyph, fitted(glyph, 0.8 * side, 0.62 * UNIT))
        + text(x + 0.44 * side, y + 0.3 * side, note, 0.25 * UNIT, anchor="end")
    )


def within(panel: int, place: Hashable) -> Hashable:
    return (panel, *place) if isinstance(place, tuple) else (panel, place)
