"""How a game describes its picture, for the terminal, a notebook and the browser to draw."""

from __future__ import annotations

import operator
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any, Literal, get_args

Cell = tuple[int, int]
"""A row from the top and a column from the left, each from 0."""
Style = Literal["squares", "checkered", "felt", "holes", "intersections", "hexes", "tiles"]
_OBJECTS_WRITTEN, _STACK_WRITTEN, _SHORT_NOTE = 30, 5, 3


@dataclass(frozen=True)
class Piece:
    """What stands on a cell: a few characters, and the player whose colour it takes."""

    glyph: str
    owner: int | None = None
    figure: str = ""
    """A shape to draw in its place: pawn, knight, bishop, rook, queen, king or crown."""
    note: str = ""
    """Small print, on a card or a tile."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "glyph", str(self.glyph))
        object.__setattr__(self, "note", str(self.note))
        if self.owner is not None:
            object.__setattr__(self, "owner", operator.index(self.owner))


def _keep_pieces(view: View, name: str) -> None:
    rows = [list(row) for row in getattr(view, name)]
    for cell in (cell for row in rows for cell in row if not isinstance(cell, Piece | None)):
        raise TypeError(f"{type(view).__name__} takes a Piece or None for each, not {cell!r:.40}.")
    object.__setattr__(view, name, rows)


def _keep_labels(view: View, name: str, count: int) -> None:
    labels = [str(label) for label in getattr(view, name)]
    if labels and len(labels) != count:
        raise ValueError(f"{type(view).__name__} needs {count} {name}, not {len(labels)}.")
    object.__setattr__(view, name, labels)


@dataclass(frozen=True, kw_only=True)
class View:
    caption: str = ""
    colours: Sequence[str] = ()
    """Each player's: black, white, red, yellow, blue, green, purple or orange."""
    dice: Sequence[int] = ()
    clicks: Callable[[], Iterable[tuple[Any, Sequence[Hashable]]]] | None = field(
        default=None, compare=False, repr=False
    )
    """Gives moves, each with the places to click. By default, those that the move changes."""

    def _lines(self) -> list[str]:
        raise NotImplementedError

    def _footer(self) -> list[str]:
        dice = ["Dice: " + " ".join(map(str, self.dice))] * bool(self.dice)
        return dice + [self.caption] * bool(self.caption)

    def __str__(self) -> str:
        return "\n".join(self._lines() + self._footer())


@dataclass(frozen=True)
class Grid(View):
    """A board as rows of cells, top row first. An empty cell is `None`."""

    cells: Sequence[Sequence[Piece | None]]
    column_labels: Sequence[str] = ()
    row_labels: Sequence[str] = ()
    style: Style = field(default="squares", kw_only=True)
    discs: bool = field(default=False, kw_only=True)
    """Whether players' pieces are plain discs, with no glyph."""
    links: Sequence[tuple[Cell, Cell]] = field(default=(), kw_only=True)
    """Ways from one cell to another: a ladder if it leads up, and else a snake."""
    shades: Mapping[Cell, str] = field(default_factory=dict, kw_only=True)
    """Squares that are tinted with one of the players' colours, by its name."""

    def __post_init__(self) -> None:
        _keep_pieces(self, "cells")
        _keep_labels(self, "row_labels", len(self.cells))
        _keep_labels(self, "column_labels", max(map(len, self.cells), default=0))
        if self.style not in get_args(Style):
            raise ValueError(f"A Grid's style is one of {get_args(Style)}, not {self.style!r}.")
        for row, column in (*self.shades, *(end for link in self.links for end in link)):
            if not (0 <= row < len(self.cells) and 0 <= column < len(self.cells[row])):
                raise ValueError(f"The Grid has no cell {(row, column)} to shade or link.")

    def _footer(self) -> list[str]:
        def name(cell: Cell) -> str:
            piece = self.cells[cell[0]][cell[1]]
            return piece.glyph if piece else f"{cell[0] + 1},{cell[1] + 1}"

        ways = " ".join(f"{name(start)}>{name(end)}" for start, end in self.links)
        return [ways] * bool(ways) + super()._footer()

    def _lines(self) -> list[str]:
        rows = [[piece.glyph if piece else "." for piece in row] for row in self.cells]
        labels = list(self.row_labels) or [""] * len(rows)
        if self.column_labels:
            rows.append(list(self.column_labels))
            labels.append("")
        width = max((len(text) for row in rows for text in row), default=1)
        margin = max(map(len, labels), default=0)
        return [
            " " * number * (self.style == "hexes")
            + " ".join([label.rjust(margin)] * bool(margin) + [text.rjust(width) for text in row])
            for number, (label, row) in enumerate(zip(labels, rows, strict=True))
        ]


@dataclass(frozen=True)
class Heaps(View):
    """Rows of like objects. With a `goal` they are bars, as of scores on the way to it."""

    counts: Sequence[int]
    labels: Sequence[str] = ()
    goal: int | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        _keep_labels(self, "labels", len(self.counts))

    def _label(self, heap: int) -> str:
        return self.labels[heap] if self.labels else str(heap + 1)

    def _lines(self) -> list[str]:
        margin = max((len(self._label(heap)) for heap in range(len(self.counts))), default=0)
        return [
            f"{self._label(heap):>{margin}}: "
            + (
                f"{count} of {self.goal}"
                if self.goal
                else f"{'| ' * min(count, _OBJECTS_WRITTEN)}({count})"
            )
            for heap, count in enumerate(self.counts)
        ]


@dataclass(frozen=True)
class Points(View):
    """A backgammon board. Points run from the bottom right to the left, and back along the top."""

    stacks: Sequence[tuple[int, int]]
    """For each point, its count and their owner."""
    labels: Sequence[str]
    bar: Sequence[int]
    off: Sequence[int]
    cube: tuple[int, int | None] | None = None
    """The doubling cube's value, and its owner if it has one."""

    def _lines(self) -> list[str]:
        half = len(self.stacks) // 2

        def cell(point: int, row: int) -> str:
            count, owner = self.stacks[point]
            if count <= row:
                return "." * (row == 0)
            return (
                str(count) if row == _STACK_WRITTEN - 1 and count > _STACK_WRITTEN else "XO"[owner]
            )

        def line(cells: Sequence[str]) -> str:
            quarters = cells[: half // 2], cells[half // 2 :]
            return " |".join("".join(f"{each:>3}" for each in part) for part in quarters).rstrip()

        top, bottom, rows = range(half, 2 * half), range(half - 1, -1, -1), range(_STACK_WRITTEN)
        return [
            line([self.labels[point] for point in top]),
            *(line([cell(point, row) for point in top]) for row in rows),
            "",
            *(line([cell(point, row) for point in bottom]) for row in reversed(rows)),
            line([self.labels[point] for point in bottom]),
            *(
                f"{mark}: {bar} on the bar, {off} off"
                for mark, bar, off in zip("XO", self.bar, self.off, strict=True)
            ),
            *(
                f"Cube: {value}, " + ("in the middle" if owner is None else f"with {'XO'[owner]}")
                for value, owner in filter(None, [self.cube])
            ),
        ]


def _card_text(card: Piece | None) -> str:
    if card is None:
        return "??"
    return f"{card.glyph} ({card.note})" if card.note else card.glyph


@dataclass(frozen=True)
class Cards(View):
    """Rows of cards or tiles. `None` is one that lies face down."""

    rows: Sequence[Sequence[Piece | None]]
    labels: Sequence[str] = ()

    def __post_init__(self) -> None:
        _keep_pieces(self, "rows")
        _keep_labels(self, "labels", len(self.rows))

    def _lines(self) -> list[str]:
        labels = [f"{label}: " for label in self.labels] or [""] * len(self.rows)
        lines = []
        for label, row in zip(labels, self.rows, strict=True):
            names = map(_card_text, row)
            is_wordy = any(card and len(card.note) > _SHORT_NOTE for card in row)
            lines.append(label + ("\n" + " " * len(label) if is_wordy else " ").join(names))
        return lines


@dataclass(frozen=True)
class Panels(View):
    """Several views, one under another. A place is the view's number, and then its own place."""

    views: Sequence[View]
    across: bool = field(default=False, kw_only=True)
    """Whether they stand side by side instead."""

    def _lines(self) -> list[str]:
        blocks = [str(view).splitlines() for view in self.views]
        if not self.across:
            return [line for block in blocks for line in block]
        widths = [max(map(len, block), default=0) for block in blocks]
        rows = zip_longest(*blocks, fillvalue="")
        return ["    ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


@dataclass(frozen=True)
class Branch:
    """A node of a game tree, and the action that leads to it."""

    depth: int
    action: str
    text: str
    """Who moves, or the payoffs."""
    mover: int | None = None
    weight: float = 0.0
    """How likely the action is to be played."""
    group: int | None = None
    """The same for nodes that the mover cannot tell apart."""
    is_here: bool = False


@dataclass(frozen=True)
class Branches(View):
    """A game tree, depth first."""

    nodes: Sequence[Branch]

    def _lines(self) -> list[str]:
        return [
            "  " * node.depth
            + f"{'*' if node.weight else '-'} {node.action}: " * bool(node.depth)
            + node.text
            + (f" [set {node.group + 1}]" if node.group is not None else "")
            + "  <- here" * node.is_here
            for node in self.nodes
        ]
