"""Laying a tree out, with MAX pointing up and MIN down, as textbooks draw them."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Iterator

from plywise.engines.explain import nodes
from plywise.render.trees.folding import MORE
from plywise.render.trees.shapes import WHITE, Figure, Group, Line, Oval, Pen, Shape, Text, box
from plywise.render.trees.shown import Shown
from plywise.render.trees.thumbnails import Thumbnail

_LEVEL, _MARGIN, _GAP, _LETTER, _NARROWEST, _TEXT_LINE = 104, 20, 3, 7, 560, 17
_INK, _FAINT, _BEST, _CUT, _CURRENT = "#22272e", "#6e7781", "#1a7f4b", "#c8372d", "#d98a00"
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


def _form(node: Shown) -> str:
    return nodes.LEAF if node.is_boxed else node.kind


def _type_size(value: str) -> int:
    return 11 if len(value) > 3 else 14


def _half_width(node: Shown) -> float:
    value = max(node.value, node.room[0] if node.room else "", key=len)
    half = max(len(value) * _type_size(value) * 0.62 + 10, 28) / 2
    if _form(node) in (nodes.MAX, nodes.MIN):
        return max(1.5 * half, 26)
    return max(half, 19 * (_form(node) == nodes.CHANCE))


def _outline(node: Shown, x: float, y: float, pen: Pen, fill: str) -> Shape:
    half, form = _half_width(node), _form(node)
    if form == nodes.CHANCE:
        return Oval((x, y), (half, 19), pen, fill)
    if form in (nodes.MAX, nodes.MIN):
        up = 1 if form == nodes.MAX else -1
        return Line([(x, y - 24 * up), (x + half, y + 15 * up), (x - half, y + 15 * up)], pen, fill)
    return Line(box(x - half, y - _HALF_HEIGHT, 2 * half, 2 * _HALF_HEIGHT), pen, fill)


class Drawing:
    def __init__(self, root: Shown, board_of: Callable[[Shown], Thumbnail | None]) -> None:
        self._root, self._boards = root, board_of
        self._extents: dict[Shown, tuple[float, float, float]] = {}
        self._places: dict[Shown, tuple[float, float]] = {}
        self.width = max(sum(self._extent(root)[:2]) + 2 * _MARGIN, _NARROWEST)

    def _board_of(self, node: Shown) -> Thumbnail | None:
        return None if node.kind == MORE else self._boards(node)

    def _extent(self, node: Shown) -> tuple[float, float, float]:
        """How far its subtree reaches left and right, and how far left its children start."""
        if node not in self._extents:
            notes, board = (node.room[1] if node.room else node.notes), self._board_of(node)
            note, half = max(map(len, notes), default=0) * _LETTER, _half_width(node)
            across = max(len(node.edge) * _LETTER, board.width if board else 0)
            left = max(half, across / 2, 0 if node.children else note / 2)
            right, middle, span = max(left, half + note * bool(node.children)), 0.0, 0.0
            if below := list(map(self._extent, node.children)):
                span = sum(each[0] + each[1] for each in below)
                middle = (below[0][0] + span - below[-1][1]) / 2
            self._extents[node] = max(left + _GAP, middle), max(right + _GAP, span - middle), middle
        return self._extents[node]

    def _place(self, node: Shown, x: float, y: float, level: float) -> None:
        self._places[node], start = (x, y), x - self._extent(node)[2]
        for child in node.children:
            left, right, _ = self._extent(child)
            self._place(child, start + left, y + level, level)
            start += left + right

    def _top(self, node: Shown) -> float:
        board = self._board_of(node)
        above = _TOPS.get(_form(node), _HALF_HEIGHT) + (board.height + 3 if board else 0)
        return self._places[node][1] - above

    def _edges(self, node: Shown) -> Iterator[Shape]:
        x, y = self._places[node]
        y += _BOTTOMS.get(_form(node), _HALF_HEIGHT)
        for child in node.children:
            to_x, to_y = self._places[child][0], self._top(child)
            dots = (1, 4) if child.past_horizon or child.kind == MORE else None
            pen = Pen(_FAINT, 1.2, (4, 4) if child.is_pruned else dots)
            if child.is_best or (child.is_on_path and child.is_boxed):
                pen = Pen(_BEST if child.is_best else _CURRENT, 3, dots)
            yield Line([(x, y), (to_x, to_y)], pen)
            if child.is_pruned and not node.is_pruned:
                at_x, at_y = (x + to_x) / 2, (y + to_y) / 2
                cross = [(-5, -5), (5, 5), (0, 0), (5, -5), (-5, 5)]
                yield Line([(at_x + dx, at_y + dy) for dx, dy in cross], Pen(_CUT, 2.2))

    def _shapes(self, node: Shown) -> Iterator[Shape]:
        (x, y), is_faint = self._places[node], node.is_pruned or node.is_unseen or node.kind == MORE
        ink, fill = (_FAINT, WHITE) if is_faint else (_INK, _FILLS[node.kind])
        pen = (
            Pen(_CURRENT, 3.5)
            if node.is_current
            else Pen(ink, 1.2, (4, 3) if node.is_pruned else None)
        )
        if board := self._board_of(node):
            yield from board.shapes(x - board.width / 2, self._top(node))
        yield _outline(node, x, y, Pen(WHITE) if node.kind == MORE else pen, fill)
        baseline = {nodes.MAX: 10, nodes.MIN: -2}.get(_form(node), 5)
        yield Text((x, y + baseline), node.value, ink, _type_size(node.value), is_bold=True)
        for line, note in enumerate(node.notes):
            beside = x + _half_width(node) + 2, y + 14 * line - 3
            at = beside if node.children else (x, y + 30 + 14 * line)
            yield Text(at, note, _INK, is_centred=not node.children, has_rim=True)
        yield Text((x, self._top(node) - 7), node.edge, ink, has_rim=True)

    def _group(self, node: Shown) -> Group:
        fold = f"+{node.place}" if node.kind == MORE else node.place if node.children else None
        shapes = [each for each in self._shapes(node) if not isinstance(each, Text) or each.text]
        return Group(shapes, node.tooltip, fold)

    def figure(self, narration: str, conventions: str) -> Figure:
        everyone = list(self._root.walk())
        tallest = max((board.height for board in map(self._board_of, everyone) if board), default=0)
        left, right, _ = self._extent(self._root)
        x = (self.width + left - right) / 2
        self._place(self._root, x, _MARGIN + 24 + tallest, _LEVEL + tallest)
        bottom = 44 + max(self._places[n][1] + 14 * len(n.notes) for n in everyone)
        letters = min(int((self.width - 2 * _MARGIN) / 6.8), 150)
        lines = [(line, _INK) for line in textwrap.wrap(narration, letters)]
        lines += [(line, _FAINT) for line in textwrap.wrap(conventions, letters)]
        caption = [
            Text((self.width / 2, bottom + _TEXT_LINE * n), *line) for n, line in enumerate(lines)
        ]
        edges = Group([edge for node in everyone for edge in self._edges(node)])
        groups = [edges, *map(self._group, everyone), Group(caption)]
        return Figure(self.width, bottom + _TEXT_LINE * len(lines), groups)
