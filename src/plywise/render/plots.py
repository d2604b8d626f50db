"""Curves, by Matplotlib."""

from __future__ import annotations

import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from plywise.support import storage
from plywise.support.errors import unknown

_FORMATS = ("svg", "png", "pdf")


def format_of(path: storage.FilePath) -> str:
    if (suffix := Path(path).suffix[1:].lower()) not in _FORMATS:
        raise unknown("picture format", suffix, _FORMATS)
    return suffix


def _save(figure: Figure, path: storage.FilePath) -> None:
    figure.savefig(data := io.BytesIO(), format=format_of(path), dpi=150)
    storage.replace(path, data.getvalue())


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
        _save(figure, path)
    return figure


def learning_curve(
    scores: Sequence[tuple[float, float, float, float]],
    losses: Sequence[tuple[float, float]],
    title: str,
    path: storage.FilePath,
) -> None:
    """Each score is the seconds, a share, and the ends of its interval."""
    figure = Figure(figsize=(6.4, 5), layout="constrained")
    above, below = figure.subplots(2, sharex=True, height_ratios=(3, 2))
    if scores:
        seconds, *shares = zip(*scores, strict=True)
        score, low, high = ([100 * share for share in each] for each in shares)
        above.fill_between(seconds, low, high, alpha=0.2, linewidth=0, label="95% interval")
        above.plot(seconds, score, marker=".")
        above.legend(loc="lower right")
    above.set(ylabel="Score, %", ylim=(-2, 102))
    above.set_title(title[:80], parse_math=False, fontsize="medium")
    below.plot([each[0] for each in losses], [each[1] for each in losses], marker=".")
    below.set(xlabel="Seconds", ylabel="Loss")
    for axes in (above, below):
        axes.grid(alpha=0.3)
    _save(figure, path)
