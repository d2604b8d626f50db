"""`plywise play`."""

from __future__ import annotations

from typing import Annotated

import typer

from plywise.cli.common import GameSpec, Moves, Position, Record, Seed, open_game
from plywise.core import contract
from plywise.support.errors import FormatError


def play(
    game: GameSpec,
    level: Annotated[
        int | None, typer.Option(help="The computer's strength, from 1 to 10: 6 if not given.")
    ] = None,
    seat: Annotated[
        int, typer.Option(help="Which player you are, from 1. With 0 you only watch.")
    ] = 1,
    opponent: Annotated[
        str | None, typer.Option(help="Any player, such as random or alphabeta:depth=4.")
    ] = None,
    games: Annotated[
        int, typer.Option(min=1, help="How many, moving to the next seat after each.")
    ] = 1,
    moves: Moves = "",
    position: Position = None,
    record: Record = None,
    seed: Seed = None,
) -> None:
    """Play against the computer."""
    from plywise.cli.session import DEFAULT_LEVEL, Session

    start = open_game(game, moves, position, record)
    contract.require_game(start)
    if not 0 <= seat <= contract.player_count(start):
        raise FormatError(
            f"--seat must be from 1 to {contract.player_count(start)}, or 0 to watch."
        )
    if level is not None and opponent is not None:
        raise FormatError("Give --level or --opponent, not both.")
    spec = opponent or f"auto:level={DEFAULT_LEVEL if level is None else level}"
    Session(start, seat - 1, spec, seed).run(games)
