"""`plywise grade`."""

from __future__ import annotations

import dataclasses
from pathlib import Path
from typing import Annotated, Any

import typer

from plywise.cli.common import (
    INTERRUPTED,
    AsJson,
    Force,
    GameSpec,
    LiveLine,
    Moves,
    Position,
    Record,
    Seed,
    err,
    open_game,
    out,
    print_json,
)


def grade(
    game: GameSpec,
    files: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE...",
            help="Files with evaluate(game, player), or folders of them.",
            show_default=False,
        ),
    ],
    depth: Annotated[
        int | None, typer.Option(help="Of each search: 4 if no limit is given.")
    ] = None,
    nodes: Annotated[int | None, typer.Option(help="For each search.")] = None,
    folder: Annotated[
        str | None, typer.Option("--out", metavar="FOLDER", help="Save grades.csv and the pages.")
    ] = None,
    games: Annotated[int, typer.Option(help="For each file.")] = 480,
    opponents: Annotated[
        list[str] | None,
        typer.Option("--opponent", metavar="PLAYER", help="Once for each, from the weakest."),
    ] = None,
    timeout: Annotated[float, typer.Option(help="The seconds for each file. 0 is no limit.")] = 600,
    workers: Annotated[
        int | None, typer.Option(help="How many files at once: one a core if not given.")
    ] = None,
    seed: Seed = None,
    moves: Moves = "",
    position: Position = None,
    record: Record = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Check and mark evaluations against fixed opponents. The files run with all your rights."""
    from plywise.arena.grading import grading
    from plywise.render.grades import text

    start = open_game(game, moves, position, record)
    chosen: dict[str, Any] = {"opponents": opponents} if opponents else {}
    with LiveLine("Choosing positions") as line:
        result = grading.grade(
            start,
            files,
            depth=depth,
            nodes=nodes,
            out=folder,
            seed=seed or 0,
            workers=workers,
            games=games,
            timeout=timeout,
            force=force,
            on_progress=lambda so_far: line.show(text.progress(so_far)),
            **chosen,
        )
    if as_json:
        print_json({"grades": [dataclasses.asdict(each) | {"ok": each.ok} for each in result]})
    else:
        out.print(text.summary(result))
    if result.interrupted:
        err.print(f"Interrupted, with {len(result)} of {result.planned} marked.")
        raise typer.Exit(INTERRUPTED)
    if folder is not None:
        err.print(f"Saved {Path(folder, 'grades.csv')} and {Path(folder, 'index.html')}.")
