"""`plywise export`."""

from __future__ import annotations

from typing import Annotated

import typer

from plywise.cli.common import (
    EvaluationFile,
    FeatureWeights,
    Force,
    GameSpec,
    LiveLine,
    MemorySize,
    err,
    open_game,
    read_evaluation,
    read_weights,
)


def export(
    game: GameSpec,
    out: Annotated[str, typer.Option(metavar="FILE", help="The bot to write.")] = "bot.py",
    weights: FeatureWeights = None,
    evaluate: EvaluationFile = None,
    method: Annotated[
        str, typer.Option(help="auto, alphabeta, expectiminimax, maxn, uct or mcts.")
    ] = "auto",
    memory: MemorySize = None,
    platform: Annotated[
        str | None, typer.Option(help="Where it will run: linux-x86_64 or linux-aarch64.")
    ] = None,
    force: Force = False,
) -> None:
    """Write a bot as one file, which needs only Python's standard library."""
    from plywise.bots import exporting

    with LiveLine("Exporting"):
        exporting.export(
            open_game(game, "", None, None),
            out,
            weights=read_weights(weights),
            evaluate=read_evaluation(evaluate),
            method=method.lower(),
            memory=memory,
            platform=platform,
            force=force,
        )
    err.print(f"Saved to {out}. It has new_game() and choose(game, seconds).", style="dim")
