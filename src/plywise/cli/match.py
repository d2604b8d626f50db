"""`plywise match`."""

from __future__ import annotations

import dataclasses
import signal
import sys
from typing import Annotated

import typer

from plywise.cli.cluster import Scheduler, executor_at
from plywise.cli.common import (
    INTERRUPTED,
    AsJson,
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
from plywise.render import matches
from plywise.support.text import parse_value


def match(
    game: GameSpec,
    players: Annotated[
        list[str],
        typer.Argument(
            metavar="PLAYER...",
            help="Such as random, mcts:nodes=400, mine.py or 'gtp:gnugo --mode gtp'.",
            show_default=False,
        ),
    ],
    games: Annotated[
        int | None, typer.Option(help="For each group of players: 100 if not given.")
    ] = None,
    openings: Annotated[
        str | None,
        typer.Option(
            metavar="N|FILE", help="Random plies to start with, or a file of moves or positions."
        ),
    ] = None,
    seconds: Annotated[float | None, typer.Option(help="For each move.")] = None,
    clock: Annotated[
        str | None, typer.Option(help="Seconds for the game and an increment, such as 10+0.1.")
    ] = None,
    depth: Annotated[
        int | None, typer.Option(help="For players with no limit of their own.")
    ] = None,
    nodes: Annotated[
        int | None, typer.Option(help="For players with no limit of their own.")
    ] = None,
    sprt: Annotated[
        str | None,
        typer.Option(
            metavar="ELO0,ELO1", help="Stop once the gain is known to be nearer one of these."
        ),
    ] = None,
    workers: Annotated[int, typer.Option(help="How many games to play at once.")] = 1,
    scheduler: Scheduler = None,
    log: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Record the games, and resume from those that it has."),
    ] = None,
    timeout: Annotated[
        float,
        typer.Option(help="With no clock, the seconds after which a player has hung. 0 is never."),
    ] = 60,
    max_plies: Annotated[int, typer.Option(help="A longer game is a draw.")] = 10_000,
    seed: Seed = None,
    moves: Moves = "",
    position: Position = None,
    record: Record = None,
    as_json: AsJson = False,
) -> None:
    """Find out which player is better. More players than seats make a round robin."""
    from contextlib import redirect_stdout

    from plywise.formats.openings import match as play_match

    start = open_game(game, moves, position, record)
    usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with (
            executor_at(scheduler) as executor,
            LiveLine("Playing") as line,
            redirect_stdout(sys.stderr),  # Players may print.
        ):
            result = play_match(
                start,
                players,
                games=games,
                seed=seed or 0,
                workers=workers,
                executor=executor,
                openings=int(openings) if openings and openings.isdecimal() else openings,
                seconds=seconds,
                clock=clock,
                depth=depth,
                nodes=nodes,
                sprt=None if sprt is None else parse_value(sprt),
                log=log,
                timeout=timeout,
                max_plies=max_plies,
                on_progress=lambda so_far: line.show(matches.progress(so_far)),
            )
    finally:
        signal.signal(signal.SIGTERM, usual)
    if as_json:
        print_json(dataclasses.asdict(result))
    elif result.games:
        out.print(matches.summary(result))
    if result.interrupted:
        err.print(
            "Interrupted." + " The same command will resume from the log." * (log is not None)
        )
        raise typer.Exit(INTERRUPTED)
