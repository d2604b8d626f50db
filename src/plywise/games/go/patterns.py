"""The 3x3 shapes in whose middle a stone is usually good: after MoGo (Gelly et al., 2006)."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

# X and O are stones, x is anything but X, o anything but O, ? anything, and # off the board.
_SHAPES = {
    "enclosing hane": "XOX/.../???",
    "hane that does not cut": "XO./.../?.?",
    "bend": "XO?/X../x.?",
    "diagonal attachment": ".O./X../...",
    "unprotected cut": "XO?/O.o/?o?",
    "cut after a peep": "XO?/O.X/???",
    "wedge": "?X?/O.O/ooo",
    "chase on the edge": "X.?/O.?/###",
    "block of a cut on the edge": "OX?/X.O/###",
    "block of a connection on the edge": "?X?/x.O/###",
    "descent": "?XO/x.x/###",
    "cut on the edge": "?OX/X.O/###",
}
_MEANINGS = {"x": ".O#", "o": ".X#", "?": ".XO#"}
CELLS = 9


def _images(rows: list[str]) -> Iterator[str]:
    for _ in range(4):
        rows = ["".join(column) for column in zip(*reversed(rows), strict=True)]
        yield from ("".join(rows), "".join(reversed(rows)))


def _table() -> bytes:
    table = bytearray(1 << 2 * CELLS)
    for image in {image for shape in _SHAPES.values() for image in _images(shape.split("/"))}:
        for cells in itertools.product(*(_MEANINGS.get(cell, cell) for cell in image)):
            one, other = (
                sum(1 << n for n, cell in enumerate(cells) if cell in (mark, "#")) for mark in "XO"
            )
            table[one << CELLS | other] = table[other << CELLS | one] = 1
    return bytes(table)


GOOD_SHAPES = _table()
"""By nine bits for each colour, where a point off the board has both."""
