"""A figure as SVG."""

from __future__ import annotations

from plywise.render.svg import element, picture, words
from plywise.render.trees.shapes import WHITE, Figure, Group, Line, Shape, Text

_RIM = {"stroke": WHITE, "stroke_width": 4, "paint_order": "stroke", "stroke_linejoin": "round"}
_TYPED = {"font_family": "monospace", "style": "white-space: pre"}


def _text(text: Text) -> str:
    return element(
        "text",
        words(text.text),
        x=text.at[0],
        y=text.at[1],
        font_size=text.size,
        fill=text.colour,
        font_weight=600 if text.is_bold else None,
        text_anchor=None if text.is_centred else "start",
        **(_RIM if text.has_rim else _TYPED if text.is_typed else {}),
    )


def _shape(shape: Shape) -> str:
    if isinstance(shape, Text):
        return _text(shape)
    paint: dict[str, object] = {"fill": shape.fill or "none"}
    if pen := shape.pen:
        dashes = pen.dashes and "{} {}".format(*pen.dashes)
        paint |= {"stroke": pen.colour, "stroke_width": pen.width, "stroke_dasharray": dashes}
    if isinstance(shape, Line):
        path = "L".join(f"{x:.1f} {y:.1f}" for x, y in shape.points)
        return element("path", d=f"M{path}{'Z' * bool(shape.fill)}", **paint)
    (x, y), (across, down) = shape.centre, shape.radii
    return element("ellipse", cx=x, cy=y, rx=across, ry=down, **paint)


def _group(group: Group) -> str:
    title = group.tooltip and element("title", words(group.tooltip))
    return element("g", title, *map(_shape, group.shapes), data_fold=group.fold)


def svg(figure: Figure) -> str:
    ground = element("rect", width="100%", height="100%", fill=WHITE)
    return picture(figure.width, figure.height, ground, *map(_group, figure.groups))
