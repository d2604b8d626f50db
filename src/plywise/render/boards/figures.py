"""Chessmen, and a crown for a disc. Each outline is drawn in a box of 100 by 100."""

from __future__ import annotations

from plywise.render.svg import element


def _ball(x: int, y: int, radius: int) -> str:
    half = f"a{radius} {radius} 0 1 0"
    return f"M{x - radius} {y}{half} {2 * radius} 0{half} {-2 * radius} 0z"


_BASE = "M25 88h50v-6q0-7-7-7H32q-7 0-7 7z"
_OUTLINES = {
    "pawn": ("M40 47h20v6h-4q0 13 9 22H35q9-9 9-22h-4z", _ball(50, 35, 13), _BASE),
    "knight": ("M33 75q0-15 17-28-8 0-14 6l-6 5q-10-1-11-10l13-17 5-8 1-11 9 8q29 4 25 55z", _BASE),
    "bishop": (
        "M50 20q18 14 16 30-1 8-8 12l6 13H36l6-13q-7-4-8-12-2-16 16-30z",
        _ball(50, 15, 5),
        _BASE,
    ),
    "rook": ("M28 19h10v8h7v-8h10v8h7v-8h10v17l-8 7v23l4 9H32l4-9V43l-8-7z", _BASE),
    "queen": (
        "M31 75L17 35l18 20-2-30 12 27 5-33 5 33 12-27-2 30 18-20-14 40z",
        *(_ball(x, y, 5) for x, y in ((16, 32), (33, 22), (50, 16), (67, 22), (84, 32))),
        _BASE,
    ),
    "king": (
        "M47 7h6v7h7v6h-7v14h-6V20h-7v-6h7z",
        "M33 75Q14 55 22 43q10-12 28 2 18-14 28-2 8 12-11 32z",
        "M50 30q17 9 0 34-17-25 0-34z",
        _BASE,
    ),
}
_DETAILS = {
    "knight": "M37 33h1M54 28q12 10 11 36",
    "bishop": "M56 34l-8 13M43 62h14",
    "rook": "M37 43h26M37 66h26",
    "queen": "M33 67h34",
}
_CROWN = "M31 64l-5-26 14 11 10-18 10 18 14-11-5 26z"


def figure(name: str, x: float, y: float, side: float, colour: tuple[str, str, str]) -> str:
    """Empty for a name that has no drawing."""
    fill, _, ink = colour
    if name == "crown":
        shapes = [element("path", d=_CROWN, fill="#e2b23a", stroke="#7a5a10", stroke_width=2)]
    else:
        shapes = [
            element("path", d=outline, fill=fill, stroke="#15171a", stroke_width=3)
            for outline in _OUTLINES.get(name, ())
        ]
        shapes += (
            [element("path", d=_DETAILS[name], fill="none", stroke=ink, stroke_width=3)]
            if name in _DETAILS
            else []
        )
    place = f"translate({x - side / 2:.1f} {y - side / 2:.1f}) scale({side / 100:.3g})"
    return (
        element("g", *shapes, transform=place, stroke_linejoin="round", stroke_linecap="round")
        if shapes
        else ""
    )
