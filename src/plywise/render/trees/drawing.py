"""A tree as SVG, with MAX pointing up and MIN down, as textbooks draw them."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Mapping

from plywise.engines.explain import nodes
from plywise.engines.explain.nodes import Node
from plywise.render.svg import element, picture, words
from plywise.render.trees.labels import Label, edge_name, kind_name

_LEVEL, _MARGIN, _GAP, _LETTER, _NARROWEST, _CAPTION_LINE = 104, 24, 10, 7.4, 480, 17
_INK, _FAINT, _BEST, _CUT, _CURRENT = "#22272e", "#868e99", "#1a7f4b", "#c8372d", "#d98a00"
_FILLS = {
    nodes.MAX: "#d7e8fb",
    nodes.MIN: "#fbdfd9",
    nodes.CHANCE: "#fbf0cd",
    nodes.PLAYER: "#e6ddf7",
    nodes.LEAF: "#f1f3f5",
}
_TOPS = {nodes.MAX: 24, nodes.CHANCE: 19}
_BOTTOMS = {nodes.MIN: 24, nodes.CHANCE: 19}
_HALF_HEIGHT = 15


_RIM = {"stroke": "#fff", "stroke_width": 4, "paint_order": "stroke", "stroke_linejoin": "round"}
"""Keeps text readable over lines."""


def _text(x: float, y: float, text: str, colour: str, size: int = 12, **more: object) -> str:
    return text and element("text", words(text), x=x, y=y, font_size=size, fill=colour, **more)


def _half_width(node: Node, label: Label) -> float:
    half = max(len(label.value) * _LETTER + 14, 32) / 2
    return (
        max(1.3 * half, 26)
        if node.kind in (nodes.MAX, nodes.MIN)
        else max(half, 19 * (node.kind == nodes.CHANCE))
    )


def _outline(kind: str, half: float) -> str:
    outlines = {
        nodes.MAX: f"M0-24L{half:.0f} 15H{-half:.0f}Z",
        nodes.MIN: f"M0 24L{half:.0f}-15H{-half:.0f}Z",
        nodes.CHANCE: f"M0-19a{half:.0f} 19 0 1 0 0 38a{half:.0f} 19 0 1 0 0-38Z",
    }
    return outlines.get(kind, f"M{-half:.0f}-15h{2 * half:.0f}v30h{-2 * half:.0f}Z")


class _Drawing:
    def __init__(
        self, labels: Mapping[Node, Label], final: Mapping[Node, Label], names_moves: bool
    ) -> None:
        """Room is left by the `final` labels, so that nothing moves from step to step."""
        self._labels, self._final, self._names_moves = labels, final, names_moves
        self._widths: dict[Node, float] = {}
        self.places: dict[Node, tuple[float, float]] = {}

    def width(self, node: Node) -> float:
        if node not in self._widths:
            label = self._final[node]
            beside = max(map(len, label.note.split()), default=0) * _LETTER
            across = 2 * (_half_width(node, label) + beside * bool(node.children))
            own = max(across, beside, len(edge_name(node, self._names_moves)) * _LETTER) + _GAP
            self._widths[node] = max(own, sum(map(self.width, node.children)))
        return self._widths[node]

    def place(self, node: Node, left: float, y: float) -> None:
        x = left + self.width(node) / 2
        start = x - sum(map(self.width, node.children)) / 2
        for child in node.children:
            self.place(child, start, y + _LEVEL)
            start += self.width(child)
        if node.children:
            x = (self.places[node.children[0]][0] + self.places[node.children[-1]][0]) / 2
        self.places[node] = x, y

    def edges(self, node: Node) -> Iterator[str]:
        x, y = self.places[node]
        y += _BOTTOMS.get(node.kind, _HALF_HEIGHT)
        for child in node.children:
            label, (to_x, to_y) = self._labels[child], self.places[child]
            to_y -= _TOPS.get(child.kind, _HALF_HEIGHT)
            yield element(
                "line",
                x1=x,
                y1=y,
                x2=to_x,
                y2=to_y,
                stroke=_BEST if label.is_best else _FAINT,
                stroke_width=3 if label.is_best else 1.2,
                stroke_dasharray="4 4"
                if label.is_pruned
                else "1 4"
                if child.past_horizon
                else None,
            )
            if label.is_pruned and not self._labels[node].is_pruned:
                cross = f"M{(x + to_x) / 2 - 5:.0f} {(y + to_y) / 2 - 5:.0f}l10 10m0-10l-10 10"
                yield element("path", d=cross, stroke=_CUT, stroke_width=2.2)

    def node(self, node: Node) -> str:
        label, (x, y) = self._labels[node], self.places[node]
        is_faint, half = label.is_pruned or label.is_unseen, _half_width(node, self._final[node])
        ink = _FAINT if is_faint else _INK
        outline = element(
            "path",
            d=_outline(node.kind, half),
            fill="#fff" if is_faint else _FILLS[node.kind],
            stroke=_CURRENT if label.is_current else ink,
            stroke_width=3.5 if label.is_current else 1.2,
            stroke_dasharray="4 3" if label.is_pruned else None,
        )
        baseline = {nodes.MAX: 10, nodes.MIN: -1}.get(node.kind, 5)
        size = 11 if len(label.value) > 3 else 14
        return element(
            "g",
            element("title", words(_tooltip(node))),
            outline,
            _text(0, baseline, label.value, ink, size, font_weight=600),
            *(
                _text(half + 2, 14 * line - 3, part, _INK, 12, text_anchor="start", **_RIM)
                if node.children
                else _text(0, 30 + 14 * line, part, _INK)
                for line, part in enumerate(label.note.split())
            ),
            _text(
                0,
                -_TOPS.get(node.kind, _HALF_HEIGHT) - 7,
                edge_name(node, self._names_moves),
                ink,
                12,
                **_RIM,
            ),
            transform=f"translate({x:.0f} {y:.0f})",
        )


def _tooltip(node: Node) -> str:
    terms = [
        f"{name} {value:.4g} x {weight:.4g}"
        for name, (value, weight) in (node.features or {}).items()
    ]
    return ", ".join([kind_name(node), *terms])


def svg(
    root: Node,
    labels: Mapping[Node, Label],
    final: Mapping[Node, Label],
    names_moves: bool,
    caption: str,
) -> str:
    drawing = _Drawing(labels, final, names_moves)
    width = max(drawing.width(root) + 2 * _MARGIN, _NARROWEST)
    drawing.place(root, (width - drawing.width(root)) / 2, _MARGIN + 24)
    bottom = max(y for _, y in drawing.places.values()) + 68
    lines = textwrap.wrap(caption, min(int((width - 2 * _MARGIN) / 6.6), 150))
    height = bottom + _CAPTION_LINE * len(lines)
    return picture(
        width,
        height,
        element("rect", width="100%", height="100%", fill="#fff"),
        *(part for node in root.walk() for part in drawing.edges(node)),
        *map(drawing.node, root.walk()),
        *(
            _text(width / 2, bottom + _CAPTION_LINE * n, line, _FAINT)
            for n, line in enumerate(lines)
        ),
    )
