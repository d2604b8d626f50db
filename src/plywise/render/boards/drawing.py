"""From a position to its picture."""

from __future__ import annotations

import weakref
from collections.abc import Callable
from functools import partial
from html import escape

from plywise.core.blame import blaming
from plywise.core.game import Game, defines, hides_state, view_for
from plywise.core.history import bare_copy, copy_with_past, past_of
from plywise.core.values import attributes, digest
from plywise.core.view import Branches, Cards, Grid, Heaps, Panels, Points, View
from plywise.render import svg
from plywise.render.boards import branches, grids, paint, tables
from plywise.render.boards.guessing import Guess
from plywise.render.boards.paint import PAPER, UNIT, Painting
from plywise.support.errors import RulesError

_NOTEBOOK_PIXELS, _GUESSES_KEPT = 420, 16
_guesses: weakref.WeakKeyDictionary[type, dict[bytes, Guess]] = weakref.WeakKeyDictionary()


def _own_view(game: Game, seat: int | None) -> View | None:
    own = view_for(game, seat)
    if own is not None and not isinstance(own, Grid | Heaps | Points | Cards | Branches | Panels):
        raise RulesError(
            f"view() must return a Grid, Heaps, Points, Cards, Branches or Panels, not {own!r:.80}."
        )
    return own


def viewer(game: Game, seat: int | None = None) -> Callable[[Game], View | None]:
    """The game's own `view`, or else a guess, for this position and others of the same rules."""
    # A guess would show what a seat may not see.
    if defines(game, "view") or (seat is not None and hides_state(game)):
        return partial(_own_view, seat=seat)
    start, known = past_of(game).start, _guesses.setdefault(type(game), {})
    if (key := digest(attributes(start))) not in known:
        if len(known) >= _GUESSES_KEPT:
            known.clear()
        with blaming(start):
            known[key] = Guess(start)
    return known[key].grid


def view_of(game: Game, seat: int | None = None) -> View | None:
    """`None` where there is only the game's text."""
    look = viewer(game, seat)
    with blaming(game):
        return look(copy_with_past(game))


def _panels(view: Panels) -> Painting:
    whole, parts = Painting(0, 0), [painting_of(each) for each in view.views]
    widest = max((part.width for part in parts), default=0)
    for number, (own, part) in enumerate(zip(view.views, parts, strict=True)):
        x, y = (whole.width, 0.0) if view.across else ((widest - part.width) / 2, whole.height)
        title = paint.text(part.width / 2, part.height + 0.3 * UNIT, own.caption, 0.4 * UNIT)
        whole.parts.append(svg.element("g", *part.parts, title, transform=f"translate({x} {y})"))
        for place, spot in part.spots.items():
            whole.spots[paint.within(number, place)] = spot._replace(x=spot.x + x, y=spot.y + y)
        whole.width = max(whole.width, x + part.width)
        whole.height = max(whole.height, y + part.height + (0.75 if title else 0.15) * UNIT)
    ground = svg.element("rect", width=whole.width, height=whole.height, rx=10, fill=PAPER)
    whole.parts.insert(0, ground)
    return whole


def painting_of(view: View, turned: bool = False) -> Painting:
    if isinstance(view, Points):
        return tables.points(view)
    if isinstance(view, Panels):
        painting = _panels(view)
    elif isinstance(view, Branches):
        painting = branches.draw(view)
    elif isinstance(view, Grid):
        painting = (
            grids.draw_turned(view) if turned and view.style == "checkered" else grids.draw(view)
        )
    else:
        assert isinstance(view, Heaps | Cards)
        painting = tables.heaps(view) if isinstance(view, Heaps) else tables.cards(view)
    for number, value in enumerate(view.dice):
        x = painting.width / 2 + (number - (len(view.dice) - 1) / 2) * UNIT
        painting.parts.append(paint.die(x, painting.height + 0.6 * UNIT, value))
    painting.height += 1.1 * UNIT * bool(view.dice)
    return painting


def as_svg(painting: Painting) -> str:
    return svg.picture(painting.width, painting.height, *filter(None, painting.parts))


def as_html(game: Game) -> str:
    view = view_of(game)
    if view is None:
        with blaming(game):
            return f"<pre>{escape(str(bare_copy(game)))}</pre>"
    painting = painting_of(view)
    width = painting.width * min(_NOTEBOOK_PIXELS / max(painting.width, painting.height), 1)
    picture = as_svg(painting).replace(
        "<svg", f'<svg style="width:{width:.0f}px;max-width:100%;height:auto"', 1
    )
    return f"<div>{picture}<div>{escape(view.caption)}</div></div>"
