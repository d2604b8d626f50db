"""A game tree, from left to right, so that long names have room."""

from __future__ import annotations

import itertools
from collections import defaultdict

from plywise.core.view import Branch, Branches
from plywise.render.boards import paint
from plywise.render.boards.paint import FAINT, INK, PAPER, Painting, Spot
from plywise.render.svg import element

_ROW, _SIZE, _LETTER, _RADIUS, _RIM, _BEND = 46, 14, 8.2, 10, 24, 40
_PLAYED, _HERE, _LONGEST = "#1a7f4b", "#d98a00", 40


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST else text[: _LONGEST - 1] + "…"


def _places(view: Branches, children: dict[int, list[int]]) -> list[tuple[float, float]]:
    widths: dict[int, float] = defaultdict(float)
    for node in view.nodes:
        own = (
            max(len(_short(node.action)), len(_short(node.text)) * (node.mover is not None) - 2)
            * _LETTER
            + _BEND
            + 3 * _RADIUS
            if node.depth
            else _RIM + len(_short(node.text)) * _LETTER
        )
        widths[node.depth] = max(widths[node.depth], own)
    columns = list(itertools.accumulate(widths[depth] for depth in range(len(widths))))
    rows = {
        place: _RIM + (row + 0.5) * _ROW
        for row, place in enumerate(n for n in range(len(view.nodes)) if not children[n])
    }
    for place in reversed(range(len(view.nodes))):
        if own_children := children[place]:
            rows[place] = (rows[own_children[0]] + rows[own_children[-1]]) / 2
    return [(columns[node.depth], rows[place]) for place, node in enumerate(view.nodes)]


def _edge(node: Branch, start: tuple[float, float], end: tuple[float, float]) -> str:
    way = f"M{start[0]:.0f} {start[1]:.0f}L{start[0] + _BEND:.0f} {end[1]:.0f}H{end[0]:.0f}"
    colour = _PLAYED if node.weight else FAINT
    return element(
        "path",
        d=way,
        fill="none",
        stroke=colour,
        stroke_width=1.3 + 3.2 * node.weight,
        stroke_linejoin="round",
    ) + paint.text(
        start[0] + _BEND + 4,
        end[1] - 12,
        _short(node.action),
        _SIZE,
        _PLAYED if node.weight else INK,
        600 if node.weight else 400,
        "start",
    )


def _node(view: Branches, node: Branch, x: float, y: float, is_end: bool) -> str:
    ring = (
        element("circle", cx=x, cy=y, r=_RADIUS + 5, fill="none", stroke=_HERE, stroke_width=3.5)
        * node.is_here
    )
    is_player = node.mover is not None and node.mover >= 0
    fill, rim, _ = paint.colour_of(view, node.mover or 0) if is_player else ("#fff", INK, INK)
    dot = (
        element("circle", cx=x, cy=y, r=4, fill=INK)
        if node.mover is None
        else element("circle", cx=x, cy=y, r=_RADIUS, fill=fill, stroke=rim, stroke_width=1.5)
    )
    if node.group is not None:
        dot += paint.text(x, y, str(node.group + 1), 11, paint.colour_of(view, node.mover or 0)[2])
    if is_end:
        return ring + dot + paint.text(x + 2 * _RADIUS, y, _short(node.text), _SIZE, anchor="start")
    return (
        ring
        + dot
        + paint.text(
            x - _RADIUS - 5,
            y + 14 * bool(node.depth),
            _short(node.text),
            _SIZE - 2,
            rim,
            500,
            "end",
        )
    )


def draw(view: Branches) -> Painting:
    children: dict[int, list[int]] = defaultdict(list)
    latest: dict[int, int] = {}
    groups: dict[int, list[int]] = defaultdict(list)
    for place, node in enumerate(view.nodes):
        latest[node.depth] = place
        children[latest.get(node.depth - 1, -1)].append(place)
        if node.group is not None:
            groups[node.group].append(place)
    places = _places(view, children)
    width = (
        max(
            x + 2 * _RADIUS + len(_short(node.text)) * _LETTER
            for (x, _), node in zip(places, view.nodes, strict=True)
        )
        + _RIM
    )
    painting = Painting(width, max(y for _, y in places) + _ROW / 2 + _RIM)
    parts = painting.parts
    parts.append(element("rect", width=painting.width, height=painting.height, rx=10, fill=PAPER))
    for members in groups.values():
        colour = paint.colour_of(view, view.nodes[members[0]].mover or 0)[0]
        for (x1, y1), (x2, y2) in itertools.pairwise(places[each] for each in members):
            if any(x == x1 == x2 and y1 < y < y2 for x, y in places):
                continue  # A line would seem to join the nodes between. Their numbers tell.
            way = f"M{x1:.0f} {y1:.0f}L{x2:.0f} {y2:.0f}"
            parts.append(
                element(
                    "path",
                    d=way,
                    fill="none",
                    stroke=colour,
                    stroke_width=2,
                    stroke_dasharray="5 5",
                )
            )
    for place, node in enumerate(view.nodes):
        parts += [
            _edge(view.nodes[child], places[place], places[child]) for child in children[place]
        ]
        parts.append(_node(view, node, *places[place], not children[place]))
        painting.spots[place] = Spot(*places[place], _ROW / 2, _ROW / 2)
    return painting
