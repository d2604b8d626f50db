"""A `Chart` as terminal text and as SVG."""

from __future__ import annotations

import itertools
import string

from rich.text import Text

from plywise.core.chart import Chart, ChartCell
from plywise.render.svg import element, picture, words

_MEEK, _NEUTRAL, _EMPTY, _INK = "#7fb2e5", "#7fcf8a", "#e9e7e2", "#1b1b1b"
_LEAST_BOLD, _BOLDEST = (255, 200, 130), (228, 74, 66)
_LETTERS, _FAINTEST, _CELL, _MARGIN, _KEY_WIDTH = 5, 0.005, 54, 12, 175


def _colours(chart: Chart) -> list[str]:
    bold = len(chart.moves) - chart.neutral - 1
    shades = [
        "#"
        + "".join(
            f"{round(a + (b - a) * n / bold):02x}"
            for a, b in zip(_LEAST_BOLD, _BOLDEST, strict=True)
        )
        for n in range(1, bold + 1)
    ]
    return [*[_MEEK] * chart.neutral, _NEUTRAL, *shades]


def _marks(chart: Chart) -> list[str]:
    names = list(chart.moves)
    plain = [name[0].upper() for name in names[: chart.neutral + 1]]
    return plain + list(
        itertools.islice(itertools.cycle(string.ascii_lowercase), len(names) - len(plain))
    )


def _strip(text: str, cell: ChartCell, colours: list[str]) -> Text:
    if cell.fullness < _FAINTEST:
        return Text(text.ljust(_LETTERS), "dim")
    ends, strip = list(itertools.accumulate(cell.shares)), Text()
    for place, letter in enumerate(text.ljust(_LETTERS)):
        move = sum(end < (place + 0.5) / _LETTERS for end in ends[:-1])
        strip.append(letter, f"{_INK} on {colours[move]}")
    return strip


def as_text(chart: Chart) -> Text:
    """Under each label is its commonest move and how often, so that it reads without colour too."""
    colours, marks = _colours(chart), _marks(chart)

    def commonest(cell: ChartCell) -> str:
        if cell.fullness < _FAINTEST:
            return "."
        return f"{marks[list(cell.shares).index(max(cell.shares))]} {100 * max(cell.shares):.0f}"

    lines = [Text(chart.title, "bold")]
    for row in chart.rows:
        lines.append(Text(" ").join(_strip(cell.label, cell, colours) for cell in row))
        lines.append(Text(" ").join(_strip(commonest(cell), cell, colours) for cell in row))
    keys = [
        Text.assemble((f" {mark} ", f"{_INK} on {colour}"), f" {move} {share:.1%}")
        for mark, colour, (move, share) in zip(marks, colours, chart.moves.items(), strict=True)
    ]
    return Text("\n").join([*lines, Text(), Text("  ").join(keys)])


def _text(x: float, y: float, text: str, size: int, anchor: str = "start") -> str:
    return element("text", words(text), x=x, y=y, font_size=size, fill=_INK, text_anchor=anchor)


def _cell(chart: Chart, cell: ChartCell, x: float, y: float) -> str:
    side = _CELL - 2
    parts = [element("rect", x=x, y=y, width=side, height=side, fill=_EMPTY)]
    height = side * cell.fullness
    starts = itertools.accumulate(cell.shares, initial=0.0)
    for share, start, fill in zip(cell.shares, starts, _colours(chart), strict=False):
        place = {"x": x + side * start, "y": y + side - height}
        parts += [element("rect", **place, width=side * share, height=height, fill=fill)]
    mix = ", ".join(
        f"{move} {share:.0%}" for move, share in zip(chart.moves, cell.shares, strict=False)
    )
    title = element("title", words(f"{cell.label}: {mix}" if mix else cell.label))
    return element("g", title, *parts, _text(x + 4, y + 16, cell.label, 13))


def as_svg(chart: Chart) -> str:
    width, top = len(chart.rows[0]) * _CELL + 2 * _MARGIN, 3 * _MARGIN
    bottom, across = top + len(chart.rows) * _CELL + _MARGIN, width // _KEY_WIDTH
    height = bottom + -(-len(chart.moves) // across) * 2 * _MARGIN + _MARGIN
    parts = [
        element("rect", width=width, height=height, fill="#fff"),
        _text(_MARGIN, 24, chart.title, 16),
    ]
    for row, cells in enumerate(chart.rows):
        for column, cell in enumerate(cells):
            parts.append(_cell(chart, cell, _MARGIN + column * _CELL, top + row * _CELL))
    for n, ((move, share), fill) in enumerate(
        zip(chart.moves.items(), _colours(chart), strict=True)
    ):
        x, y = _MARGIN + n % across * _KEY_WIDTH, bottom + n // across * 2 * _MARGIN
        parts.append(element("rect", x=x, y=y, width=16, height=16, fill=fill))
        parts.append(_text(x + 22, y + 13, f"{move}: {share:.1%}", 14))
    return picture(width, height, *parts)
