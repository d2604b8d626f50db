"""A table of mixed strategies, for the terminal and for SVG to draw."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class ChartCell(NamedTuple):
    label: str
    shares: Sequence[float]
    """Of each move."""
    fullness: float
    """From 0 to 1: how much of it is in play."""


class Chart(NamedTuple):
    title: str
    rows: Sequence[Sequence[ChartCell]]
    moves: Mapping[str, float]
    """From the meekest to the boldest, each with its share of the whole."""
    neutral: int
    """The number of the move that neither gives up nor raises the stakes."""
