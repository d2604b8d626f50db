"""`plywise prove`."""

from __future__ import annotations

import dataclasses
from typing import TYPE_CHECKING, Annotated

import typer

from plywise.cli.common import (
    AsJson,
    Force,
    GameSpec,
    LiveLine,
    MemorySize,
    Moves,
    Position,
    Record,
    open_game,
    out,
    print_json,
)
from plywise.render import terminal

if TYPE_CHECKING:
    from plywise.checks.proving import ProofProgress


def _words(known: ProofProgress) -> str:
    counts = f"{len(known.beaten)} of {len(known.beaten) + len(known.unproven)} replies beaten"
    work = f"{known.checked:,} positions verified" if known.checked else f"{known.nodes:,} nodes"
    return f"{counts}; {work} in {known.seconds:,.0f} s"


def prove(
    game: GameSpec,
    file: Annotated[str, typer.Argument(metavar="FILE", help="The proof to make, or go on with.")],
    book: Annotated[
        str | None, typer.Option(metavar="FILE", help="Also write it as a book of at most 3 MB.")
    ] = None,
    seconds: Annotated[
        float | None, typer.Option(help="Search this long. With 0, only verify the file.")
    ] = None,
    threads: Annotated[int | None, typer.Option(help="One a core if not given.")] = None,
    memory: MemorySize = None,
    moves: Moves = "",
    position: Position = None,
    record: Record = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Prove the first player's win in a game of lines, and verify it. It resumes after Ctrl-C."""
    from plywise.checks import proving

    start = open_game(game, moves, position, record)
    with LiveLine("Proving") as line:
        known = proving.prove(
            start,
            file,
            book=book,
            seconds=seconds,
            threads=threads,
            memory=memory,
            force=force,
            on_progress=lambda so_far: line.show(_words(so_far)),
        )
    if as_json:
        print_json(dataclasses.asdict(known))
        return
    rows = {
        "Result": "Not proven yet." if known.unproven else "The first player wins.",
        "Move": "" if known.move is None else str(known.move),
        "Beaten": " ".join(map(str, known.beaten)),
        "Unproven": " ".join(map(str, known.unproven)),
        "Proof": f"{known.size:,} nodes; {_words(known)}",
    }
    out.print(terminal.labelled({name: text for name, text in rows.items() if text}))
