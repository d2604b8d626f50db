"""A position as the page needs it: its picture, its moves, and where to click for each."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable
from dataclasses import replace
from itertools import pairwise
from typing import Any

from plywise.core import contract
from plywise.core.blame import blaming
from plywise.core.drawing import is_setting_up
from plywise.core.game import Game, hides_state
from plywise.core.history import bare_copy, past_of
from plywise.core.notation import as_key, as_plain_data, name_of
from plywise.core.payoffs import agreed_outcome
from plywise.core.view import Cards, Grid, Panels, Points, View
from plywise.engines.run.root import Root, root_of
from plywise.games.catalogue import built_in_name
from plywise.render import svg, terminal
from plywise.render.boards import clicks, drawing, paint
from plywise.web import dead_stones, layout, pointing
from plywise.web.asking import MAX_MOVES_SHOWN, DrawingAsk, GlanceAsk
from plywise.web.parts import parts_of
from plywise.web.secrecy import UNSEEN


def _place(spot: Hashable) -> str:
    return ",".join(map(str, spot)) if isinstance(spot, tuple) else str(spot)


def tokens(moves: list[Any], names: list[str]) -> dict[Any, Any]:
    """What a request says for each move: its name, or where two share one, its value."""
    counts = Counter(names)
    is_misread = {
        move for move, name in zip(moves, names, strict=True) if type(move) is str and move != name
    }
    return {
        as_key(move): name if counts[name] == 1 and name not in is_misread else as_plain_data(move)
        for move, name in zip(moves, names, strict=True)
    }


def _falls(view: View | None, paths: list[list[clicks.Path]]) -> bool:
    """Whether pieces drop, so that a click anywhere in a column will do."""
    if not isinstance(view, Grid) or not all(len(own) == 1 and len(own[0]) == 1 for own in paths):
        return False
    cells: list[Any] = [own[0][0] for own in paths]
    filled = clicks.contents(view)
    rests = all(row + 1 == len(view.cells) or (row + 1, column) in filled for row, column in cells)
    return (
        rests
        and not filled.keys() & set(cells)
        and len({column for _, column in cells})
        == len(cells)
        == sum((0, c) not in filled for c in range(len(view.cells[0])))
    )


def _last_change(view: View, root: Root | None, move: Any, seat: int | None) -> list[Hashable]:
    """`root` is the position before."""
    if root is None:
        return []
    before = drawing.view_of(root.game, seat)
    if isinstance(before, Grid) and before.clicks is not None and root.mover >= 0 and seat is None:
        with blaming(root.game):
            return next((list(path) for own, path in before.clicks() if own == move), [])
    old, new = clicks.contents(before), clicks.contents(view)
    if isinstance(view, Grid) and root.mover >= 0:
        return clicks.path_between(view, old, new, root.mover, Counter())
    if isinstance(view, Panels):
        grids = [number for number, own in enumerate(view.views) if isinstance(own, Grid)]
        return [place for place in clicks.changed(old, new) if place[0] in grids]
    if isinstance(view, Cards) and seat is not None:  # Hands close up, so places mean little.
        return []
    return clicks.changed(old, new)[: 1 if isinstance(view, Cards) else None]


def _wants_dots(view: View, paths: list[list[clicks.Path]]) -> bool:
    """Not where they would cover what is written."""
    filled = clicks.contents(view)
    firsts = (filled.get(path[0]) for own in paths for path in own)
    return not any(piece and (piece.owner is None or piece.note) for piece in firsts)


def _dice(view: View | None, root: Root | None, move: Any) -> str | None:
    """The picture of a chance move that looks like a roll, if the board shows none."""
    faces = move if isinstance(move, tuple) else (move,)
    if root is None or root.mover >= 0 or (view and view.dice) or len(root.moves) < 6:
        return None
    rolls = [each if isinstance(each, tuple) else (each,) for each in root.moves]
    if not all(face in range(1, 7) for roll in rolls for face in roll):
        return None
    dice = [paint.die((n + 0.5) * paint.UNIT, paint.UNIT / 2, face) for n, face in enumerate(faces)]
    return svg.picture(len(faces) * paint.UNIT, paint.UNIT, *dice)


def _tiles(view: View) -> dict[str, dict[str, str]] | None:
    """Where a rack lies under a board of tiles, the letters on each."""
    board = view.views[0] if isinstance(view, Panels) and len(view.views) == 2 else None
    if not isinstance(board, Grid) or board.style != "tiles" or view.clicks is not tuple:
        return None
    pieces: Any = clicks.contents(view).items()
    return {
        "rack": {_place(at): own.glyph for at, own in pieces if at[:2] == (1, 0)},
        "lying": {_place(at): own.glyph for at, own in pieces if not at[0] and own.owner == 0},
    }


def describe(
    game: Game, before: Game | None, seat: int | None, ask: DrawingAsk | GlanceAsk
) -> dict[str, Any]:
    """With a `seat`, only what that player may see."""
    root, view = root_of(game, sort_moves=False), drawing.view_of(game, seat)
    moves, names = (
        (list(root.moves), list(root.names)) if root and seat in (None, root.mover) else ([], [])
    )
    moves, names = moves[:MAX_MOVES_SHOWN], names[:MAX_MOVES_SHOWN]  # The rest can be typed.
    can_click = view is not None and root is not None and root.mover >= 0
    paths = (
        clicks.paths_for(game, view, moves, root.mover, seat is not None)
        if can_click and view and root
        else [[] for _ in moves]
    )
    earlier = None if before is None else root_of(before, sort_moves=False)
    last_move = None if earlier is None else past_of(game).moves[-1]
    said, players = tokens(moves, names), contract.player_count(game)
    seen = earlier if earlier and seat in (None, earlier.mover) else None
    laid = None if view or is_setting_up(game) else layout.laid_out(game, seat)
    parts = parts_of(moves, names) if view is None or not all(paths) else [[] for _ in moves]
    is_chosen = laid and moves and root and root.mover >= 0
    pointed = pointing.pointed(game, seat, moves, laid or []) if is_chosen else [{}] * len(moves)
    described: dict[str, Any] = {
        "mover": root and root.mover,
        "payoffs": None if root else agreed_outcome(game),
        "colours": [paint.colour_of(view or View(), player)[0] for player in range(players)],
        "text": terminal.seen_text(game, seat),
        "seen": None if seat is None or not hides_state(game) else terminal.observed(game, seat),
        "dice": _dice(view, seen, last_move),
        "last": earlier and entry(earlier.game, last_move, seat, earlier),
        "board": None,
        "layout": laid,
        "moves": [
            {
                "move": said[as_key(move)],
                "name": name,
                "paths": [list(map(_place, path)) for path in own],
                "parts": words,
                **more,
            }
            for move, name, own, words, more in zip(
                moves, names, paths, parts, pointed, strict=True
            )
        ],
    }
    if view is not None:
        stacked = replace(view, across=False) if ask.narrow and isinstance(view, Panels) else view
        painting = drawing.painting_of(stacked, ask.turned)
        described["board"] = {
            "svg": drawing.as_svg(painting),
            "spots": {
                _place(name): [round(n, 1) for n in spot] for name, spot in painting.spots.items()
            },
            "last": [
                _place(place)
                for place in _last_change(view, earlier, last_move, seat)
                if place in painting.spots
            ],
            "has_dots": _wants_dots(view, paths),
            "stride": 2 if isinstance(view, Points | Panels) else 1,
            "falls": bool(moves) and _falls(view, paths),
            "caption": view.caption,
            "tiles": _tiles(view),
            "dead": dead_stones.spots_of(game),
        }
    return described


def entries(line: list[Game], seat: int | None) -> list[dict[str, Any]]:
    """For the moves between these positions, which follow each other."""
    return [entry(before, past_of(after).moves[-1], seat) for before, after in pairwise(line)]


def entry(before: Game, move: Any, seat: int | None, root: Root | None = None) -> dict[str, Any]:
    """A move for the list, as a seat sees it. It has no `move` if it is another's and is hidden.

    The last move of a simultaneous round has all the round's names in `revealed`, by seat.
    """
    root = root or root_of(before, sort_moves=False)
    assert root is not None
    names = None if seat is None else terminal.revealed(before, move)
    found: dict[str, Any] = {"mover": root.mover} | ({"revealed": names} if names else {})
    if seat not in (None, root.mover):
        told = names[max(names)] if names else terminal.announcement(before, move, seat or 0)
        return found | {"name": told or UNSEEN}
    with blaming(before):
        name = name_of(bare_copy(before), move)
    if seat is not None and built_in_name(type(before)):  # Ours say nothing that is not public.
        told = terminal.announcement(before, move, seat) or ""
        name = told if told.startswith(name) else name
    return found | {"move": tokens(list(root.moves), list(root.names))[as_key(move)], "name": name}
