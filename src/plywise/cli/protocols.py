"""`plywise gtp` and `plywise uci`: playing for a GUI or another program."""

from __future__ import annotations

import sys
from typing import Annotated

import typer

from plywise.cli.common import FeatureWeights, Seed, Threads, open_game, read_weights
from plywise.support.errors import Unsupported


def gtp(
    game: Annotated[
        str,
        typer.Argument(metavar="[GAME]", help="Go with its options, such as go:size=9,ko=simple."),
    ] = "go",
    player: Annotated[str, typer.Option(help="Any player, such as mcts:nodes=5000.")] = "auto",
    seconds: Annotated[
        float | None, typer.Option(help="The most for a move. With no clock either, 1.")
    ] = None,
    nodes: Annotated[int | None, typer.Option(help="The most simulations for a move.")] = None,
    threads: Threads = 1,
    seed: Seed = None,
    resign: Annotated[bool, typer.Option(help="Whether to resign a hopeless game.")] = True,
) -> None:
    """Play Go by the Go Text Protocol. A GUI or another program drives it."""
    from plywise.arena import specs
    from plywise.protocols.gtp import Session

    given = {
        "seconds": seconds,
        "nodes": nodes,
        "seed": seed,
        "threads": threads if threads != 1 else None,
    }
    with specs.player(
        player, **{name: value for name, value in given.items() if value is not None}
    ) as own:
        lines = (line.decode(errors="replace") for line in sys.stdin.buffer)
        for reply in Session(open_game(game, "", None, None), own, resign).replies(lines):
            print(reply, end="", flush=True)


def uci(
    game: Annotated[str, typer.Argument(metavar="[GAME]", help="Only chess speaks it.")] = "chess",
    weights: FeatureWeights = None,
    threads: Threads = 1,
) -> None:
    """Play chess by the Universal Chess Interface. A GUI or another program drives it."""
    from plywise.engines.search.settings import Settings
    from plywise.protocols.uci import Session

    if game.strip().lower() != "chess":
        raise Unsupported(f"UCI is for chess, not for {game}.")
    settings = Settings.checked(weights=read_weights(weights), threads=threads)
    Session(lambda line: print(line, flush=True), settings).serve(
        line.decode(errors="replace") for line in sys.stdin.buffer
    )
