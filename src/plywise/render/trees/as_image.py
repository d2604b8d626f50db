"""A figure as PDF or PNG, by Matplotlib."""

from __future__ import annotations

import io
import warnings
from typing import Any

from matplotlib import figure as plotting
from matplotlib import patches, patheffects

from plywise.render.svg import printable
from plywise.render.trees.shapes import WHITE, Figure, Line, Oval, Text

_PIXELS_AN_INCH, _SHARPNESS, _MOST_PIXELS = 72, 2, 16_000


def _patch(shape: Line | Oval) -> Any:
    pen, paint = shape.pen, dict[str, Any](facecolor=shape.fill or "none")
    if pen:
        dashes = (0, [each / pen.width for each in pen.dashes]) if pen.dashes else "solid"
        paint |= {"edgecolor": pen.colour, "linewidth": pen.width, "linestyle": dashes}
    if isinstance(shape, Line):
        return patches.Polygon(shape.points, closed=bool(shape.fill), **paint)
    return patches.Ellipse(shape.centre, 2 * shape.radii[0], 2 * shape.radii[1], **paint)


def image(figure: Figure, format: str) -> bytes:
    page = plotting.Figure((figure.width / _PIXELS_AN_INCH, figure.height / _PIXELS_AN_INCH))
    axes = page.add_axes((0, 0, 1, 1), xlim=(0, figure.width), ylim=(figure.height, 0))
    axes.set_axis_off()
    for shape in figure.shapes:
        if not isinstance(shape, Text):
            axes.add_artist(_patch(shape))
            continue
        axes.text(
            *shape.at,
            printable(shape.text),
            color=shape.colour,
            size=0.92 * shape.size,  # Its letters are wider than a browser's.
            ha="center" if shape.is_centred else "left",
            weight="bold" if shape.is_bold else "normal",
            family="monospace" if shape.is_typed else "sans-serif",
            parse_math=False,
            path_effects=[patheffects.withStroke(linewidth=3, foreground=WHITE)] * shape.has_rim,
        )
    sharpness = min(_SHARPNESS, _MOST_PIXELS / max(figure.width, figure.height))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # A box stands for a letter that the font lacks.
        page.savefig(data := io.BytesIO(), format=format, dpi=sharpness * _PIXELS_AN_INCH)
    return data.getvalue()
