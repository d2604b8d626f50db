"""What games and results look like in a notebook."""

from __future__ import annotations

from collections.abc import Iterable
from html import escape
from typing import Any

from plywise.core.game import Game
from plywise.core.results import MoveResult, SearchResult, SolveResult
from plywise.render import matches, solutions, terminal
from plywise.render.boards.drawing import as_html

_MOVES_SHOWN = 20


def _table(rows: Iterable[Iterable[str]]) -> str:
    cells = (
        "".join(f'<td style="text-align:left">{escape(cell)}</td>' for cell in row) for row in rows
    )
    return "<table>" + "".join(f"<tr>{row}</tr>" for row in cells) + "</table>"


def _move(move: MoveResult) -> list[str]:
    worth = (
        ""
        if move.value is None
        else "at most " * (move.bound == "upper") + f"{move.value + 0.0:+.4g}"
    )
    return [move.name, worth, "" if move.visits is None else f"{move.visits:,} visits"]


def _search(result: SearchResult) -> str:
    work = (
        f"{result.method}, depth {result.depth}, {result.nodes:,} nodes in {result.seconds:.2f} s"
    )
    summary = [
        ("Best move", "".join(result.line_names[:1])),
        ("Value", terminal.value(result)),
        ("Line", terminal.line(result)),
        ("Search", work),
    ]
    moves = sorted(
        result.moves.values(),
        key=lambda m: (-(m.visits or 0), m.value is None, -(m.value or 0), m.bound),
    )
    return _table(summary) + _table(map(_move, moves[:_MOVES_SHOWN]))


def html(shown: Any) -> str:
    if isinstance(shown, Game):
        return as_html(shown)
    if isinstance(shown, SearchResult):
        return _search(shown)
    if type(shown).__module__.startswith("plywise.engines.equilibria"):
        from plywise.render import equilibria

        return (
            equilibria.html(shown) if hasattr(shown, "svg") else f"<pre>{escape(str(shown))}</pre>"
        )
    if type(shown).__module__.startswith("plywise.arena.studies"):
        from plywise.render.studies import page

        return page.body(shown)
    if type(shown).__module__.startswith("plywise.arena.grading"):
        from plywise.render.grades import pages

        return pages.body(shown)
    text = solutions.result(shown) if isinstance(shown, SolveResult) else matches.summary(shown)
    return f"<pre>{escape(text.plain)}</pre>"
