"""A study's charts, as SVG."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from plywise.arena.matches.results import Interval
from plywise.render.svg import element, picture, words

_WIDTH, _HEIGHT, _ROW, _MARGIN, _LETTER, _LONGEST_LABEL, _BARS = 820, 240, 26, 40, 7.2, 44, 40
_INK, _GRID, _PLAIN, _MARKED = "#24292f", "#dfe3e8", "#2b6cb0", "#c05621"


class Row(NamedTuple):
    label: str
    value: float
    interval: Interval
    is_marked: bool = False


def _text(x: float, y: float, text: str, anchor: str = "middle") -> str:
    return element("text", words(text), x=x, y=y, font_size=13, fill=_INK, text_anchor=anchor)


def _line(x1: float, y1: float, x2: float, y2: float, colour: str, **more: object) -> str:
    return element("line", x1=x1, y1=y1, x2=x2, y2=y2, stroke=colour, **more)


def _ticks(low: float, high: float, least_step: float = 0) -> list[float]:
    """Round numbers, from at most `low` to at least `high`."""
    rough = max((high - low) / 6, least_step) or 1
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * n for n in (1, 2, 5, 10) if power * n >= rough)
    first = math.floor(low / step + 1e-9)
    return [n * step for n in range(first, max(math.ceil(high / step - 1e-9), first + 1) + 1)]


def _scale(ticks: Sequence[float], start: float, end: float) -> Callable[[float], float]:
    low, high = ticks[0], ticks[-1]
    return lambda value: start + (end - start) * (min(max(value, low), high) - low) / (high - low)


def intervals(rows: Sequence[Row], usual: float | None, spell: Callable[[float], str]) -> str:
    """A dot and a whisker for each row. A dashed line marks what is `usual`."""
    ends = [end for row in rows for end in (row.value, *row.interval) if math.isfinite(end)]
    ticks = _ticks(*(pick(ends if usual is None else [*ends, usual]) for pick in (min, max)))
    labels = [
        r.label if len(r.label) <= _LONGEST_LABEL else r.label[: _LONGEST_LABEL - 1] + "…"
        for r in rows
    ]
    left, bottom = max(map(len, labels)) * _LETTER + 24, len(rows) * _ROW + 8
    x = _scale(ticks, left, _WIDTH - _MARGIN)
    parts = [
        _line(x(t), 0, x(t), bottom, _GRID) + _text(x(t), bottom + 16, spell(t)) for t in ticks
    ]
    if usual is not None:
        parts.append(_line(x(usual), 0, x(usual), bottom, _INK, stroke_dasharray="4 3"))
    for number, (label, row) in enumerate(zip(labels, rows, strict=True)):
        y, colour = (number + 0.65) * _ROW, _MARKED if row.is_marked else _PLAIN
        whisker = _line(x(row.interval[0]), y, x(row.interval[1]), y, colour, stroke_width=2.5)
        dot = element("circle", cx=x(row.value), cy=y, r=5, fill=colour)
        parts += [_text(left - 14, y + 4, label, "end"), whisker, dot]
    return picture(_WIDTH, bottom + 24, *parts)


def _frame(
    across: Sequence[float], up: Sequence[float], spell: Callable[[float], str], caption: str
) -> tuple[list[str], Callable[[float], float], Callable[[float], float]]:
    left, bottom = 1.5 * _MARGIN, _HEIGHT - _MARGIN - 4
    x, y = _scale(across, left, _WIDTH - _MARGIN), _scale(up, bottom, 10)
    parts = [_text(x(t), bottom + 18, spell(t)) for t in across]
    for t in up:
        parts += [
            _line(left, y(t), _WIDTH - _MARGIN, y(t), _GRID),
            _text(left - 8, y(t) + 4, spell(t), "end"),
        ]
    return [*parts, _text((left + _WIDTH - _MARGIN) / 2, _HEIGHT - 6, caption)], x, y


def histogram(counts: Mapping[int, int], caption: str) -> str:
    first, size = min(counts), (max(counts) - min(counts)) // _BARS + 1
    bars: dict[float, int] = {}
    for value, count in counts.items():
        start = first + (value - first) // size * size - 0.5
        bars[start] = bars.get(start, 0) + count
    across, up = _ticks(max(min(bars), 0), max(bars) + size, 1), _ticks(0, max(bars.values()), 1)
    parts, x, y = _frame(across, up, "{:,.0f}".format, caption)
    for start, count in bars.items():
        extent = {"width": max(x(start + size) - x(start) - 1, 1.0), "height": y(0) - y(count)}
        parts.append(element("rect", x=x(start), y=y(count), **extent, fill=_PLAIN))
    return picture(_WIDTH, _HEIGHT, *parts)


def curve(points: Sequence[tuple[float, float, Interval]], usual: float, caption: str) -> str:
    """Of shares against shares, in a band."""
    parts, x, y = _frame(_ticks(0, 1), _ticks(0, 1), "{:.0%}".format, caption)
    band = [(at, ends[1]) for at, _, ends in points] + [
        (at, ends[0]) for at, _, ends in points[::-1]
    ]
    outline, middle = (
        " ".join(f"{x(a):.1f},{y(b):.1f}" for a, b, *_ in own) for own in (band, points)
    )
    return picture(
        _WIDTH,
        _HEIGHT,
        *parts,
        _line(x(0), y(usual), x(1), y(usual), _INK, stroke_dasharray="4 3"),
        element("polygon", points=outline, fill=_PLAIN, opacity=0.18),
        element("polyline", points=middle, fill="none", stroke=_PLAIN, stroke_width=2.5),
    )
