"""`plywise study`."""

from __future__ import annotations

import sys
from typing import Annotated, Any

import typer

from plywise.cli.cluster import Scheduler, executor_at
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
)
from plywise.support.errors import FormatError
from plywise.support.text import parse_options, parse_value


def _varied(texts: list[str]) -> dict[str, list[Any]]:
    varied: dict[str, list[Any]] = {}
    for name, value in (pair for text in texts for pair in parse_options(text).items()):
        if name in varied:
            raise FormatError(f"Give all the values of {name} at once, as in {name}=10,15.")
        if isinstance(value, str):
            value = [parse_value(part.strip()) for part in value.split(",")]
        varied[name] = list(value) if isinstance(value, list | tuple) else [value]
    return varied


def study(
    game: GameSpec,
    player: Annotated[
        str, typer.Option(help="For every seat, such as random or perfect.")
    ] = "auto",
    games: Annotated[int, typer.Option(help="For each variant.")] = 1000,
    nodes: Annotated[int | None, typer.Option(help="For each move: 200 if not given.")] = None,
    seconds: Annotated[float | None, typer.Option(help="For each move.")] = None,
    vary: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=A,B", help="Values of an option, to set side by side."),
    ] = None,
    paths: Annotated[
        list[str] | None,
        typer.Option("--out", metavar="FILE", help="Save the report as .html, .json or .csv."),
    ] = None,
    workers: Annotated[
        int | None, typer.Option(help="How many games to play at once: one a core if not given.")
    ] = None,
    scheduler: Scheduler = None,
    seed: Seed = None,
    moves: Moves = "",
    position: Position = None,
    record: Record = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Play a game against itself, and report on its balance, its length and its moves."""
    from contextlib import redirect_stdout

    from plywise.arena.studies import studying
    from plywise.render.studies import files, text

    start = open_game(game, moves, position, record)
    for path in paths or ():
        files.claim(path, force)
    with (
        executor_at(scheduler) as executor,
        LiveLine("Playing") as line,
        redirect_stdout(sys.stderr),  # Players may print.
    ):
        result = studying.study(
            start,
            player=player,
            games=games,
            nodes=nodes,
            seconds=seconds,
            vary=_varied(vary or []),
            seed=seed or 0,
            workers=workers,
            executor=executor,
            on_progress=lambda so_far: line.show(text.progress(so_far)),
        )
    if as_json:
        print(files.as_json(result))
    else:
        out.print(text.summary(result))
    for path in paths or () if result.games else ():
        result.save(path, force)
        err.print(f"Saved to {path}.")
    if result.interrupted:
        err.print("Interrupted.")
        raise typer.Exit(INTERRUPTED)
