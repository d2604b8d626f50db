"""A table for a game whose moves are lines between neighbouring dots."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any

from plywise.core.game import Game
from plywise.core.history import legal_moves, past_of
from plywise.web.parts import is_square, word

Ends = tuple[int, ...]


def ends_of(value: Any) -> Ends | None:
    """From `(r1, c1, r2, c2)` or a pair of squares."""
    if isinstance(value, tuple | frozenset) and len(value) == 2 and all(map(is_square, value)):
        value = min(value) + max(value)
    is_line = isinstance(value, tuple) and list(map(type, value)) == [int] * 4
    if not is_line or abs(value[0] - value[2]) + abs(value[1] - value[3]) != 1:
        return None
    return (*min(value[:2], value[2:]), *max(value[:2], value[2:]))


def tag_of(move: Any) -> str | None:
    return "{},{} to {},{}".format(*ends) if (ends := ends_of(move)) else None


def _keeps_its_lines(start: Game, move: Any) -> bool:
    """A piece's step has two ends too, but is not offered to the next player."""
    return {*legal_moves(start.after(move)), move} == set(legal_moves(start))


def lattice(game: Game, named: dict[str, Any], players: int) -> dict[str, Any] | None:
    """It takes the collections of lines and of boxes out of `named`."""
    past = past_of(game)
    lines: set[Any] = set(map(ends_of, first := legal_moves(past.start)))
    if not lines or None in lines or not _keeps_its_lines(past.start, first[0]):
        return None
    drawn, boxes = set(map(ends_of, past.moves)), dict[Any, Any]()
    for name, value in list(named.items()):
        if isinstance(value, Collection) and all(is_square(n) or ends_of(n) for n in value):
            boxes |= value if isinstance(value, Mapping) and all(map(is_square, value)) else {}
            del named[name]
    return {
        "kind": "lattice",
        "label": "",
        "lines": [{"ends": each, "tag": tag_of(each), "drawn": each in drawn} for each in lines],
        "boxes": [
            {"at": at, "owner": own if own in range(players) else None, "text": word(own)}
            for at, own in boxes.items()
        ],
    }
