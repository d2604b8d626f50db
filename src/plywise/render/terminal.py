"""Boards and results as coloured terminal text. A game's own text is never read as markup."""

from __future__ import annotations

import itertools
import re
from collections.abc import Container, Mapping, Sequence
from itertools import zip_longest
from typing import Any

from rich.text import Text

from plywise.core.blame import blaming
from plywise.core.game import CHANCE, CHOSEN, Game, Simultaneous, defines, hides_state, view_for
from plywise.core.history import bare_copy, copy_with_past, round_start
from plywise.core.naming import observation_text
from plywise.core.notation import name_of
from plywise.core.results import SearchResult
from plywise.core.view import Grid, Panels, Piece, View

PLAYER_STYLES = ("bold red", "bold yellow", "bold cyan", "bold magenta", "bold green", "bold blue")
_LINE_SHOWN = 12


def player_style(player: int) -> str:
    return PLAYER_STYLES[player % len(PLAYER_STYLES)]


def observed(game: Game, seat: int) -> str:
    with blaming(game):
        return observation_text(type(game).observe(bare_copy(game), seat), "\n")


def seen_text(game: Game, seat: int | None) -> str:
    """All that a seat may be shown, or with `None` the whole position."""
    with blaming(game):
        own = copy_with_past(game)
        if seat is None or not hides_state(game):
            return str(own) if seat is None else str(view_for(own, seat) or own)
        picture = view_for(own, seat)
        return observed(game, seat) if picture is None else str(picture)


def board(game: Game, before: Game | None = None, seat: int | None = None) -> Text:
    """The position, with what has changed since `before` underlined. A `seat` limits what shows."""
    with blaming(game):
        picture = view_for(copy_with_past(game), seat)
        if picture is None:
            return _coloured(seen_text(game, seat))
        return _picture(picture, None if before is None else view_for(bare_copy(before), seat))


def _picture(view: View, old: View | None) -> Text:
    if isinstance(view, Grid):
        return _grid(view, old if isinstance(old, Grid) else None)
    if not isinstance(view, Panels):
        return _coloured(str(view))
    olds = dict(enumerate(old.views if isinstance(old, Panels) else ()))
    blocks = [_picture(each, olds.get(number)) for number, each in enumerate(view.views)]
    if view.across:
        lines = [list(block.split()) for block in blocks]
        widths = [max(map(len, block)) + 4 for block in lines]
        blocks = [
            Text("").join(
                line + " " * (width - len(line)) for line, width in zip(row, widths, strict=True)
            )
            for row in zip_longest(*lines, fillvalue=Text())
        ]
    return Text("\n").join(blocks + list(map(Text, view._footer())))


def announcement(before: Game, move: Any, seat: int) -> str | None:
    """What the game says that the seat is told of another's move."""
    with blaming(before):
        told = type(before).announce(bare_copy(before), move, seat)
    return None if told is None else str(told)


def revealed(before: Game, move: Any) -> dict[int, str] | None:
    """If only a round's moves are hidden: their names by seat once this one ends it, else none."""
    if not isinstance(before, Simultaneous) or hides_state(before) or defines(before, "announce"):
        return None
    with blaming(before):
        game, names = bare_copy(before), dict[int, str]()
        if game.to_move() < 0:
            return {CHANCE: name_of(game, move)}
        moves = [*getattr(game, CHOSEN), move]
        game = bare_copy(round_start(before))
        while (seat := game.to_move()) >= 0 and seat > max(names, default=-1):
            if seat > before.to_move():
                return {}
            names[seat] = name_of(game, own := moves[min(seat, len(moves) - 1)])
            game.play(own)
            if not getattr(game, CHOSEN):
                break
    return names


def _grid(grid: Grid, before: Grid | None) -> Text:
    glyphs = [piece.glyph for row in grid.cells for piece in row if piece]
    width = max(map(len, [".", *glyphs, *grid.column_labels]))
    margin = max(map(len, grid.row_labels), default=-1) + 1
    old = {
        (r, c): piece
        for r, row in enumerate(before.cells if before else ())
        for c, piece in enumerate(row)
    }
    lines = []
    for r, row in enumerate(grid.cells):
        label = Text(f"{grid.row_labels[r]} ".rjust(margin) if grid.row_labels else "", "dim")
        cells = [
            _cell(piece, width, old.get((r, c), piece) != piece) for c, piece in enumerate(row)
        ]
        lines.append(Text.assemble(" " * r * (grid.style == "hexes"), label, Text(" ").join(cells)))
    if grid.column_labels:
        margin += (len(grid.cells) - 1) * (grid.style == "hexes")
        lines.append(
            Text(" " * margin + " ".join(label.rjust(width) for label in grid.column_labels), "dim")
        )
    return Text("\n").join(lines + list(map(Text, grid._footer())))


def _cell(piece: Piece | None, width: int, changed: bool) -> Text:
    if piece is None or piece.owner is None:
        return Text((piece.glyph if piece else ".").rjust(width), "dim")
    return Text(piece.glyph.rjust(width), player_style(piece.owner) + " underline" * changed)


_USUAL_OWNERS = {"X": 0, "x": 0, "O": 1, "o": 1}
"""These keep their colours whatever else is on the board."""


def _coloured(picture: str) -> Text:
    """A picture with a few different letters in it shows pieces, so each letter gets a colour."""
    text = Text.from_ansi(picture.rstrip("\n"))
    letters = sorted(set(re.findall(r"[^\W\d_]", text.plain)))
    if len(letters) > 4:
        for number, letter in enumerate("XO"):
            text.highlight_regex(rf"\b{letter}\b", player_style(number))
    if not text.spans and len(letters) <= 4:
        usual = {letter: _USUAL_OWNERS[letter] for letter in letters if letter in _USUAL_OWNERS}
        spare = (seat for seat in itertools.count() if seat not in usual.values())
        for letter in letters:
            seat = usual[letter] if letter in usual else next(spare)
            text.highlight_regex(re.escape(letter), player_style(seat))
    return text


def plies_text(plies: int) -> str:
    return f"{plies} {'ply' if plies == 1 else 'plies'}"


def labelled(rows: Mapping[str, str | Text]) -> Text:
    return Text("\n").join(
        Text.assemble((f"{label:<10} ", "dim"), text) for label, text in rows.items()
    )


def columns(
    header: Sequence[str], rows: Sequence[Sequence[str]], left: Container[int] = ()
) -> Text:
    """A table. Its columns are set to the right, but for those in `left`."""
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]

    def spaced(row: Sequence[str]) -> str:
        return "  ".join(
            cell.ljust(widths[n]) if n in left else cell.rjust(widths[n])
            for n, cell in enumerate(row)
        ).rstrip()

    return Text("\n").join([Text(spaced(header), "dim"), *(Text(spaced(row)) for row in rows)])


def value(result: SearchResult) -> str:
    text = f"{result.value:+.4g}" if result.value else "0"
    if result.plies:
        wins = result.value > min(result.values)
        return f"{text} ({'wins' if wins else 'loses'} in {plies_text(result.plies)})"
    return f"{text} (exact)" if result.proven else text


def speed(result: SearchResult) -> str:
    rate = result.nodes / max(result.seconds, 1e-9)
    return (
        f"{rate / 1e6:.1f}M/s"
        if rate >= 1e6
        else f"{rate / 1e3:.0f}k/s"
        if rate >= 1e3
        else f"{rate:.0f}/s"
    )


def line(result: SearchResult) -> str:
    return " ".join(result.line_names[:_LINE_SHOWN] + ["..."] * (len(result.line) > _LINE_SHOWN))


def progress(result: SearchResult) -> Text:
    counts = f"depth {result.depth:>2}  {result.nodes:>11,} nodes  {speed(result):>7}  "
    return Text.assemble(
        (counts, "dim"),
        f"value {value(result):<9} ",
        line(result),
        no_wrap=True,
        overflow="ellipsis",
    )
