"""`plywise train` and `plywise endgames`."""

from __future__ import annotations

import dataclasses
import os
import statistics
from typing import TYPE_CHECKING, Annotated, Any

import typer

from plywise.cli.cluster import Scheduler, executor_at
from plywise.cli.common import (
    AsJson,
    FeatureWeights,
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
    read_weights,
)
from plywise.render import terminal
from plywise.support.text import parse_options

if TYPE_CHECKING:
    from plywise.learn.results import Strength, TrainedPlayer, TrainingProgress

_WEIGHTS_SHOWN, _ROUNDS_SHOWN = 30, 12


def _elo(strength: Strength) -> str:
    low, high = strength.elo_interval
    return f"{strength.elo:+.0f} Elo ({low:+.0f} to {high:+.0f})"


def _progress(now: TrainingProgress) -> str:
    counts = f": {now.seconds:,.0f} s, {now.games:,} games" * bool(now.seconds)
    return (
        now.stage
        + counts
        + (f", loss {now.loss:.4f}, score {now.strength.score:.0%}" if now.strength else "")
    )


def _fields(strength: Strength) -> dict[str, Any]:
    return dataclasses.asdict(strength) | {
        "elo": strength.elo,
        "elo_interval": strength.elo_interval,
    }


def _verdict(trained: TrainedPlayer, file: str | None) -> str:
    if (last := trained.strength) is None:
        return "Its strength has not been measured."
    low, high = last.interval
    score = f"It scores {last.score:.0%} ({low:.0%} to {high:.0%}) against {trained.opponent}"
    if low > 0.5:
        return f"{score}. " + (f"Use it as auto:weights={file}" if file else "Keep it with --out.")
    found = "is the weaker" if high < 0.5 else "was not shown to be stronger"
    return f"{score}, so it {found}. Play with plain auto, or train for longer."


def _show(trained: TrainedPlayer) -> None:
    if trained.worth:
        ranked = sorted(trained.worth.items(), key=lambda pair: -pair[1].score)
        rows = [
            (name, f"{each.rounds:,}", f"{each.score:.1%}", _elo(each)) for name, each in ranked
        ]
        out.print(
            terminal.columns(("Feature", "Openings", "Score with it", "Worth"), rows, left=(0, 3))
        )
        return
    if not trained.opponent:
        out.print(f"{trained.curve[-1].games:,} games in {trained.curve[-1].seconds:,.0f} s.")
        return
    if not trained.curve:
        return
    tested = [each for each in trained.curve if each.strength]
    rows = [
        (
            f"{each.seconds:,.0f}",
            f"{each.games:,}",
            f"{each.loss:.4f}",
            f"{each.strength.score:.0%}, {_elo(each.strength)}",
        )
        for each in tested[:: -(len(tested) // _ROUNDS_SHOWN + 1)][::-1]
        if each.strength
    ]
    out.print(
        terminal.columns(
            ("Seconds", "Games", "Loss", f"Against {trained.opponent}"), rows, left=[3]
        )
    )
    if speeds := [each.games_a_second for each in trained.curve if each.games_a_second]:
        shares = [each.network_share for each in trained.curve if each.network_share]
        share = f", {statistics.fmean(shares):.0%} of the time in the network" if shares else ""
        out.print(f"\nSelf-play: {statistics.fmean(speeds):,.1f} games a second{share}.")
    if recipe := getattr(trained.weights, "details", {}).get("recipe"):
        from plywise.engines.search.recipe import Recipe

        out.print(f"The race was won by {Recipe(**recipe)}.")
    if isinstance(trained.weights, dict) and len(trained.weights) <= _WEIGHTS_SHOWN:
        out.print()
        out.print(
            terminal.columns(
                ("Feature", "Weight"),
                [(name, f"{each:+.4g}") for name, each in trained.weights.items()],
                left=[0],
            )
        )


def train(
    game: GameSpec,
    method: Annotated[
        str,
        typer.Option(
            help="auto races several. Or tune, ablate, td, rollouts, nnue, ntuple, alphazero or "
            "specialist."
        ),
    ] = "auto",
    file: Annotated[
        str | None,
        typer.Option(
            "--out", metavar="FILE", help="Where the weights go. The same command resumes."
        ),
    ] = None,
    seconds: Annotated[
        float | None,
        typer.Option(help="How long in all: 60, or for holdem 3600, if no limit is given."),
    ] = None,
    games: Annotated[int | None, typer.Option(help="How many games in all.")] = None,
    target: Annotated[
        str | None,
        typer.Option(help="For tune: fit to self-play (play) or to solved values (solved)."),
    ] = None,
    weights: FeatureWeights = None,
    depth: Annotated[int | None, typer.Option(help="The depth of each move's search.")] = None,
    nodes: Annotated[int | None, typer.Option(help="The nodes of each move's search.")] = None,
    simulations: Annotated[
        int | None, typer.Option(help="For auto and alphazero: each move's.")
    ] = None,
    network: Annotated[
        str | None,
        typer.Option(help="For auto: dense or convolutional. For alphazero: dense or residual."),
    ] = None,
    width: Annotated[int | None, typer.Option(help="The units or channels in a layer.")] = None,
    layers: Annotated[int | None, typer.Option(help="Hidden layers, or residual blocks.")] = None,
    inputs: Annotated[
        str | None,
        typer.Option(help="What a network sees: own, features, attributes, structure or board."),
    ] = None,
    variant: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="Other options to train on too, such as size=13."),
    ] = None,
    alone: Annotated[
        bool, typer.Option("--alone", help="For nnue: replace the features, not add to them.")
    ] = False,
    buckets: Annotated[
        int | None, typer.Option(help="For holdem: the kinds of hand on a street.")
    ] = None,
    threads: Annotated[int | None, typer.Option(help="By default, every core up to eight.")] = None,
    scheduler: Scheduler = None,
    moves: Moves = "",
    position: Position = None,
    record: Record = None,
    seed: Seed = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Learn by self-play, or find what each feature is worth."""
    from plywise.learn import runs, training

    given: dict[str, Any] = {
        "target": target,
        "weights": read_weights(weights),
        "depth": depth,
        "nodes": nodes,
        "simulations": simulations,
        "network": network,
        "width": width,
        "layers": layers,
        "inputs": inputs,
        "variants": (variant and list(map(parse_options, variant))) or None,
        "alone": alone or None,
        "buckets": buckets,
    }
    start = open_game(game, moves, position, record)
    if file is not None and method != "ablate" and runs.checkpoint_path(file).exists():
        err.print(f"Resuming from {runs.checkpoint_path(file)}", style="dim")
    with executor_at(scheduler) as executor, LiveLine("Starting") as line:
        trained = training.train(
            start,
            method=method.lower(),
            seconds=seconds,
            games=games,
            out=file,
            threads=threads,
            executor=executor,
            seed=seed or 0,
            force=force,
            on_progress=lambda now: line.show(_progress(now)),
            **{name: value for name, value in given.items() if value is not None},
        )
    if as_json:
        weighed = trained.weights if isinstance(trained.weights, dict) else file
        print_json(
            {
                "weights": weighed,
                "curve": list(map(dataclasses.asdict, trained.curve)),
                "worth": {name: _fields(each) for name, each in trained.worth.items()},
            }
        )
    else:
        _show(trained)
    if (
        file is not None
        and trained.curve
        and not trained.worth
        and os.path.exists(os.path.expanduser(file))
    ):
        advice = f" Use it as the player auto:weights={file}" * (not trained.opponent)
        err.print(f"Saved to {file}.{advice}", style="dim")
    if trained.interrupted and not (trained.curve or trained.worth):
        err.print("Stopped before the first round had ended, so nothing was learnt or saved.")
    elif trained.opponent and not trained.worth:
        (err if as_json else out).print(_verdict(trained, file))
    if trained.interrupted:
        raise KeyboardInterrupt
