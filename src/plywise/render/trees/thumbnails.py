"""A position, small enough to stand at a node."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator
from functools import partial

from plywise.core.game import Game
from plywise.core.view import Grid
from plywise.render import terminal
from plywise.render.boards import paint
from plywise.render.boards.drawing import view_of
from plywise.render.trees.shapes import Line, Oval, Pen, Shape, Text, box

_SIDE, _SMALLEST_CELL, _LEGIBLE_CELL, _LARGEST_CELL = 56, 5, 10, 16
_MOST_LINES, _LONGEST_LINE, _TYPE_SIZE, _LETTER = 12, 30, 9, 5.5
_RULING = Pen("#d9d2c3", 0.6)


class Thumbnail:
    """A grid is drawn. Any other position is its text."""

    def __init__(self, game: Game) -> None:
        view = view_of(game)
        self._grid = view if isinstance(view, Grid) and any(view.cells) else None
        if (grid := self._grid) is None:
            text = terminal.seen_text(game, None) if view is None else str(view)
            wrap = partial(textwrap.wrap, width=_LONGEST_LINE, drop_whitespace=False)
            lines = [part for line in text.splitlines() for part in wrap(line) or [""]]
            self._lines = lines if len(lines) <= _MOST_LINES else [*lines[: _MOST_LINES - 1], "…"]
            self.width = _LETTER * max(map(len, self._lines), default=0) + 6
            self.height = (_TYPE_SIZE + 1) * len(self._lines) + 4.0
            return
        rows, columns = len(grid.cells), max(map(len, grid.cells))
        least = _SMALLEST_CELL if grid.discs or rows > _MOST_LINES else _LEGIBLE_CELL
        self._cell = min(max(_SIDE / max(rows, columns), least), _LARGEST_CELL)
        self._slant = self._cell / 2 * (grid.style == "hexes")
        self.width, self.height = columns * self._cell + (rows - 1) * self._slant, rows * self._cell

    def _cells(self, grid: Grid, left: float, top: float) -> Iterator[Shape]:
        side = self._cell
        for r, row in enumerate(grid.cells):
            start, y = left + r * self._slant, top + (r + 0.5) * side
            yield Line(box(start, y - side / 2, len(row) * side, side), _RULING, paint.PAPER)
            for c, piece in enumerate(row):
                x, ink = start + (c + 0.5) * side, paint.INK
                yield Line([(x - side / 2, y - side / 2), (x - side / 2, y + side / 2)], _RULING)
                if piece and piece.owner is not None:
                    fill, rim, ink = paint.colour_of(grid, piece.owner)
                    yield Oval((x, y), (0.43 * side, 0.43 * side), Pen(rim, 0.5), fill)
                if piece and not (grid.discs and piece.owner is not None):
                    size = 0.75 * side / max(len(piece.glyph) * 0.7, 1)
                    yield Text((x, y + 0.36 * size), piece.glyph, ink, size, is_bold=True)

    def shapes(self, left: float, top: float) -> Iterator[Shape]:
        if self._grid is not None:
            yield from self._cells(self._grid, left, top)
            return
        yield Line(box(left, top, self.width, self.height), _RULING, paint.PAPER)
        for number, line in enumerate(self._lines, 1):
            at = left + 3, top + (_TYPE_SIZE + 1) * number
            yield Text(at, line, paint.INK, _TYPE_SIZE, is_centred=False, is_typed=True)
