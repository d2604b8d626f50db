"""Which places to click for each move, worked out from what the move changes in the picture."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from typing import Any

from plywise.core.blame import blaming
from plywise.core.game import Game
from plywise.core.history import bare_copy
from plywise.core.notation import as_key, name_of
from plywise.core.view import Cards, Grid, Heaps, Panels, Piece, Points, View
from plywise.render.boards.drawing import viewer
from plywise.render.boards.paint import within
from plywise.render.boards.tables import OBJECTS_DRAWN

Path = list[Hashable]
Contents = dict[Hashable, Piece]
_MOST_TRIED = 600


def contents(view: View | None) -> Contents:
    if isinstance(view, Panels):
        return {
            within(number, place): piece
            for number, own in enumerate(view.views)
            for place, piece in contents(own).items()
        }
    if isinstance(view, Heaps):
        drawn = [] if view.goal else [min(count, OBJECTS_DRAWN) for count in view.counts]
        return {(heap, n): Piece("|") for heap, count in enumerate(drawn) for n in range(count)}
    if isinstance(view, Points):
        return {
            n: Piece(str(count), owner) for n, (count, owner) in enumerate(view.stacks) if count
        }
    rows = view.cells if isinstance(view, Grid) else view.rows if isinstance(view, Cards) else ()
    return {(r, c): piece for r, row in enumerate(rows) for c, piece in enumerate(row) if piece}


def changed(before: Contents, after: Contents) -> list[Any]:
    places: list[Any] = [place for place in before | after if before.get(place) != after.get(place)]
    return sorted(places)


def _is_vacant(piece: Piece | None) -> bool:
    return piece is None or piece.owner is None


def path_between(
    view: View, before: Contents, after: Contents, mover: int, shared: Counter[Any]
) -> Path:
    """A piece that arrives, with where it came from; or else what is taken away.

    `shared` counts the moves that change each place. One that few others change is telling.
    """
    places = changed(before, after)
    if not isinstance(view, Grid):
        return [place for place in places if place in before][:1]
    places.sort(key=shared.__getitem__)
    arrived = [p for p in places if not _is_vacant(after.get(p)) and after[p].owner == mover]
    arrived = sorted(arrived, key=lambda p: not _is_vacant(before.get(p))) or [
        p for p in places if p not in before
    ]
    if not arrived:
        return [p for p in places if p not in after or after[p].glyph == "0"][:1] or places[:1]
    left = [
        p for p in places if p in before and before[p].owner == mover and _is_vacant(after.get(p))
    ]
    left.sort(key=lambda p: before[p] != after[arrived[0]])
    return [*left[:1], arrived[0]]


def _by_labels(view: View, names: Sequence[str]) -> list[Path] | None:
    """Moves such as `d3` name their cell, which spares trying each on a large board."""
    if not isinstance(view, Grid):
        return None
    cells = {
        f"{column}{row}": (r, c)
        for r, row in enumerate(view.row_labels)
        for c, column in enumerate(view.column_labels)
    }
    paths: list[Path] = [[cells[name]] if name in cells else [] for name in names]
    return paths if cells and paths.count([]) <= 1 and any(paths) else None


def paths_for(
    game: Game, view: View, moves: Sequence[Any], mover: int, is_hidden: bool = False
) -> list[list[Path]]:
    """For each move, the ways to click it. A move with none needs a button."""
    with blaming(game):
        if view.clicks is not None:
            given = defaultdict[Any, list[Path]](list)
            for move, path in view.clicks():
                given[as_key(move)] += [list(path)] * bool(path)
            return [given[as_key(move)] for move in moves]
        own = bare_copy(game)
        paths = _by_labels(view, [name_of(own, move) for move in moves])
    if paths is None:
        if len(moves) > _MOST_TRIED or is_hidden:  # Trying a move may show what it would reveal.
            return [[] for _ in moves]
        before, afters, look = contents(view), [], viewer(game)
        for move in moves:
            with blaming(game, [move]):
                (child := bare_copy(game)).play(move)
                afters.append(contents(look(child)))
        shared = Counter(place for after in afters for place in changed(before, after))
        paths = [path_between(view, before, after, mover, shared) for after in afters]
        if len({path[0] for path in paths if path}) == 1 and all(len(path) == 2 for path in paths):
            paths = [path[1:] for path in paths]  # Only one piece can move.
        if len(paths) > 1 and paths.count(paths[0]) == len(paths):
            return [[] for _ in moves]  # Clicks cannot tell them apart.
    return [[path] * bool(path) for path in paths]
