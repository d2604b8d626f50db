"""Boards of squares, intersections and hexes."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace

from plywise.core.view import Cell, Grid, Piece
from plywise.render.boards import paint
from plywise.render.boards.figures import figure
from plywise.render.boards.paint import INK, PAPER, UNIT, Painting, Spot
from plywise.render.svg import element

_BACKGROUNDS = {
    "felt": "#2c7a4b",
    "holes": "#2558b3",
    "intersections": "#e0b870",
    "checkered": "#8a6644",
}
_LIGHT_LABELS = ("felt", "holes", "checkered")
_ROW_OF_HEXES = math.sqrt(3) / 2
_RIM, _LABEL_SIZE = 0.2 * UNIT, 0.3 * UNIT
_TINT = 0.42
_LADDER, _SNAKE = "#a9762f", "#4d9a55"


def _cell(grid: Grid, cell: Cell, x: float, y: float) -> str:
    square = {"x": x - UNIT / 2, "y": y - UNIT / 2, "width": UNIT, "height": UNIT}
    if (shade := paint.COLOURS.get(grid.shades.get(cell, ""))) is not None:
        rim = {"stroke": "#cdbf9f", "stroke_width": 1.5}
        return element("rect", **square, fill=shade[0], fill_opacity=_TINT, **rim)
    if grid.style == "holes":
        return element(
            "circle", cx=x, cy=y, r=0.41 * UNIT, fill="#e9eef7", stroke="#1b428a", stroke_width=2
        )
    if grid.style == "hexes":
        radius = UNIT / 2 / _ROW_OF_HEXES
        turns = [n * math.pi / 3 for n in range(6)]
        corners = (f"{x + radius * math.sin(a):.1f},{y + radius * math.cos(a):.1f}" for a in turns)
        return element(
            "polygon", points=" ".join(corners), fill="#ead9b4", stroke="#a98f5c", stroke_width=1.5
        )
    if grid.style == "checkered":
        return element("rect", **square, fill=("#efdcb9", "#b98a5e")[sum(cell) % 2])
    if grid.style == "felt":
        return element("rect", **square, fill="#348d57", stroke="#1f5c37", stroke_width=2)
    return element(
        "rect",
        **square,
        fill=("#fffdf8", "#f3ead7")[sum(cell) % 2 and not grid.shades],
        stroke="#cdbf9f",
        stroke_width=1.5,
    )


def _star_lines(size: int) -> list[int]:
    near = 3 if size >= 13 else 2
    return [near, size - 1 - near, *[size // 2] * (size >= 15 and size % 2)] if size >= 9 else []


def _lines(spots: dict[Cell, Spot], rows: int, columns: int) -> Iterator[str]:
    ends = [((row, 0), (row, columns - 1)) for row in range(rows)]
    ends += [((0, column), (rows - 1, column)) for column in range(columns)]
    for one, other in ends:
        yield element(
            "line",
            x1=spots[one].x,
            y1=spots[one].y,
            x2=spots[other].x,
            y2=spots[other].y,
            stroke="#5c4417",
            stroke_width=1.6,
            stroke_linecap="square",
        )
    stars = {(row, column) for row in _star_lines(rows) for column in _star_lines(columns)}
    for star in sorted(
        stars | ({(rows // 2, columns // 2)} if rows % 2 and columns % 2 else set())
    ):
        yield element("circle", cx=spots[star].x, cy=spots[star].y, r=UNIT / 12, fill="#5c4417")


def _link(start: Spot, end: Spot) -> str:
    length = math.dist(start[:2], end[:2])
    angle = math.degrees(math.atan2(end.y - start.y, end.x - start.x))
    if end.y < start.y:
        rungs = "".join(f"M{at} -7v14" for at in range(8, int(length), 16))
        shape = element(
            "path", d=f"M0 -7h{length:.0f}M0 7h{length:.0f}{rungs}", stroke=_LADDER, stroke_width=3
        )
    else:
        bends = max(round(length / UNIT), 2)
        wave = (
            f"M0 0q{length / bends / 2:.1f} 18 {length / bends:.1f} 0"
            + f"t{length / bends:.1f} 0" * (bends - 1)
        )
        shape = element("path", d=wave, stroke=_SNAKE, stroke_width=7) + element(
            "ellipse", rx=10, ry=7, fill=_SNAKE
        )
        shape += "".join(element("circle", cx=-3, cy=side, r=1.6, fill=INK) for side in (-3, 3))
    return element(
        "g",
        shape,
        transform=f"translate({start.x:.0f} {start.y:.0f}) rotate({angle:.1f})",
        fill="none",
        stroke_linecap="round",
        opacity=0.8,
    )


def _piece(grid: Grid, piece: Piece, x: float, y: float) -> str:
    if piece.owner is None and grid.style == "checkered":
        return paint.text(
            x - 0.3 * UNIT,
            y - 0.33 * UNIT,
            piece.glyph,
            paint.fitted(piece.glyph, 0.35 * UNIT, 0.2 * UNIT),
            "#5a3d22",
            500,
        )
    if piece.owner is None:
        return paint.text(
            x, y, piece.glyph, paint.fitted(piece.glyph, 0.8 * UNIT, 0.36 * UNIT), "#6e6654", 500
        )
    if grid.style == "tiles":
        return paint.tile(x, y, piece.glyph, piece.note)
    colour, reach = paint.colour_of(grid, piece.owner), 0.26 * UNIT
    if not grid.discs and grid.style == "squares" and piece.glyph in ("X", "O") and not grid.shades:
        pen = {
            "fill": "none",
            "stroke": colour[0],
            "stroke_width": UNIT / 9,
            "stroke_linecap": "round",
        }
        side = 2 * reach
        cross = f"M{x - reach} {y - reach}l{side} {side}m0 {-side}l{-side} {side}"
        return (
            element("path", d=cross, **pen)
            if piece.glyph == "X"
            else element("circle", cx=x, cy=y, r=1.1 * reach, **pen)
        )
    drawn = figure(piece.figure, x, y, UNIT, colour)
    if drawn and piece.figure != "crown":
        return drawn
    radius = UNIT * (0.47 if grid.style == "intersections" else 0.4)
    return paint.disc(x, y, radius, colour, "" if grid.discs else piece.glyph) + drawn


def draw(grid: Grid) -> Painting:
    rows, columns = len(grid.cells), max(map(len, grid.cells), default=0)
    is_hex = grid.style == "hexes"
    step, slant = (UNIT * _ROW_OF_HEXES, UNIT / 2) if is_hex else (UNIT, 0)
    label_size = _LABEL_SIZE * min(max(columns / 12, 1), 1.5)  # A large board is drawn smaller.
    left = (
        _RIM
        + 0.65 * label_size * max(map(len, grid.row_labels), default=0)
        + _RIM * bool(grid.row_labels) / 2
    )
    spots = {
        (r, c): Spot(
            left + (c + 0.5) * UNIT + r * slant, _RIM + UNIT / 2 + r * step, UNIT / 2, step / 2
        )
        for r in range(rows)
        for c in range(columns)
    }
    bottom = _RIM + UNIT + max(rows - 1, 0) * step
    width = left + columns * UNIT + max(rows - 1, 0) * slant + _RIM
    height = bottom + _RIM + label_size * bool(grid.column_labels)
    parts = [
        element("rect", width=width, height=height, rx=10, fill=_BACKGROUNDS.get(grid.style, PAPER))
    ]
    if grid.style == "intersections" and spots:
        parts += _lines(spots, rows, columns)
    else:
        parts += [
            _cell(grid, (r, c), *spots[r, c][:2])
            for r, row in enumerate(grid.cells)
            for c in range(len(row))
        ]
    parts += [_link(spots[start], spots[end]) for start, end in grid.links]
    parts += [
        _piece(grid, piece, *spots[r, c][:2])
        for r, row in enumerate(grid.cells)
        for c, piece in enumerate(row)
        if piece
    ]
    ink = "#ffffffcc" if grid.style in _LIGHT_LABELS else "#5c4f33"
    for row, label in enumerate(grid.row_labels):
        parts.append(
            paint.text(
                left / 2 + row * slant, _RIM + UNIT / 2 + row * step, label, label_size, ink, 500
            )
        )
    for column, label in enumerate(grid.column_labels):
        parts.append(
            paint.text(
                left + (column + 0.5) * UNIT + (rows - 1) * slant,
                (bottom + height) / 2,
                label,
                label_size,
                ink,
                500,
            )
        )
    return Painting(width, height, parts, dict(spots.items()))


def draw_turned(grid: Grid) -> Painting:
    """As the other side sees it."""
    cells, last_row = [row[::-1] for row in grid.cells[::-1]], len(grid.cells) - 1

    def turned(cell: Cell) -> Cell:
        return last_row - cell[0], len(grid.cells[cell[0]]) - 1 - cell[1]

    painting = draw(
        replace(
            grid,
            cells=cells,
            column_labels=grid.column_labels[::-1],
            row_labels=grid.row_labels[::-1],
            links=[(turned(start), turned(end)) for start, end in grid.links],
            shades={turned(cell): colour for cell, colour in grid.shades.items()},
        )
    )
    painting.spots = {
        (last_row - r, len(row) - 1 - c): painting.spots[r, c]
        for r, row in enumerate(cells)
        for c in range(len(row))
    }
    return painting
