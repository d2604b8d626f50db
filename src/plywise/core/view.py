"""How a game describes its picture, for any renderer to draw."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Piece:
    """What stands on a cell: a character or two, and the player whose colour it takes."""

    glyph: str
    owner: int | None = None


@dataclass(frozen=True)
class Grid:
    """A board as rows of cells, top row first. An empty cell is `None`."""

    cells: Sequence[Sequence[Piece | None]]
    column_labels: Sequence[str] = ()
    row_labels: Sequence[str] = ()
    caption: str = ""

    def __str__(self) -> str:
        rows = [[piece.glyph if piece else "." for piece in row] for row in self.cells]
        labels = list(self.row_labels) or [""] * len(rows)
        if self.column_labels:
            rows.append(list(self.column_labels))
            labels.append("")
        width = max((len(text) for row in rows for text in row), default=1)
        margin = max(map(len, labels), default=0)
        lines = [
            " ".join([label.rjust(margin)] * bool(margin) + [text.rjust(width) for text in row])
            for label, row in zip(labels, rows, strict=True)
        ]
        return "\n".join(lines + [self.caption] * bool(self.caption))
