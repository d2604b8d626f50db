"""Curves, by Matplotlib."""

from __future__ import annotations

import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from plywise.core import storage
from plywise.core.errors import unknown

_FORMATS = ("svg", "png", "pdf")


def format_of(path: storage.FilePath) -> str:
    if (suffix := Path(path).suffix[1:].lower()) not in _FORMATS:
        raise unknown("picture format", suffix, _FORMATS)
    return suffix


def curve(
    points: Sequence[tuple[float, float]],
    across: str,
    up: str,
    title: str,
    path: storage.FilePath | None,
    logarithmic: bool = False,
) -> Any:
    figure = Figure(figsize=(6.4, 3.8), layout="constrained")
    axes = figure.add_subplot(xlabel=across, ylabel=up)
    axes.plot(*zip(*points, strict=True), marker="." if len(points) < 40 else "")
    if logarithmic and any(y > 0 for _, y in points):
        axes.set(xscale="log", yscale="log")
    axes.set_title(title[:80], parse_math=False)
    axes.grid(alpha=0.3)
    if path is not None:
        figure.savefig(data := io.BytesIO(), format=format_of(path), dpi=150)
        storage.replace(path, data.getvalue())
    return figure
