"""`plywise equilibrium`."""

from __future__ import annotations

import dataclasses
import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from plywise.cli.common import (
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
from plywise.core.contract import player_count
from plywise.core.game import Game
from plywise.support.errors import FormatError, Unsupported

if TYPE_CHECKING:
    from plywise.engines.equilibria.results import Equilibrium

_METHODS = "auto, backward-induction, pure, mixed, lp, cfr, cfr+, dcfr or mccfr."
_FIELDS = (
    "payoffs",
    "exploitability",
    "method",
    "exact",
    "path",
    "path_names",
    "subgame_perfect",
    "iterations",
    "converged",
    "interrupted",
    "nodes",
    "information_sets",
    "seconds",
    "tree_seconds",
)


def _file(name: str, help: str) -> Any:
    return typer.Option(name, metavar="FILE", help=help)


def equilibrium(
    game: GameSpec,
    method: Annotated[str, typer.Option(help=_METHODS)] = "auto",
    everything: Annotated[
        bool, typer.Option("--all", help="List every equilibrium that the method finds.")
    ] = False,
    table: Annotated[
        bool,
        typer.Option("--normal-form", help="Show the normal form and its dominated strategies."),
    ] = False,
    full: Annotated[
        bool, typer.Option("--full", help="Use the full normal form, not the reduced one.")
    ] = False,
    commitment: Annotated[
        bool, typer.Option("--commitment", help="Show which actions it would pay to give up.")
    ] = False,
    exploitability: Annotated[
        float | None, typer.Option(help="How near is near enough, for CFR.")
    ] = None,
    iterations: Annotated[int | None, typer.Option(help="The most iterations of CFR.")] = None,
    seconds: Annotated[float | None, typer.Option(help="Stop after this long.")] = None,
    whole: Annotated[
        bool, typer.Option("--whole", help="Print the strategy however long it is.")
    ] = False,
    save: Annotated[
        str | None,
        _file("--out", "Store the strategy, for the player equilibrium:file=FILE."),
    ] = None,
    checkpoint: Annotated[
        str | None, _file("--checkpoint", "Keep CFR's progress here, and go on from it.")
    ] = None,
    draw: Annotated[
        str | None, _file("--draw", "Draw the tree with the equilibrium marked: .svg or .txt.")
    ] = None,
    plot: Annotated[
        str | None, _file("--plot", "Plot CFR's convergence: .svg, .png or .pdf.")
    ] = None,
    export: Annotated[
        str | None, _file("--export", "Only write the game, as .efg or .nfg.")
    ] = None,
    moves: Moves = "",
    position: Position = None,
    record: Record = None,
    seed: Seed = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Find equilibria. For games that are not simply won or lost, or that hide information."""
    from plywise.engines.equilibria import solving
    from plywise.render import equilibria

    if (
        sum(map(bool, (everything, table, commitment, export, save or draw or plot or checkpoint)))
        > 1
    ):
        raise FormatError(
            "Give only one of --all, --normal-form, --commitment, --export, and the files of a "
            "single equilibrium."
        )
    if plot:
        from plywise.render.plots import format_of

        format_of(plot)
        method = "dcfr" if method == "auto" and not checkpoint else method
    start = open_game(game, moves, position, record)
    _claim_files(start, save, [draw, plot, export], checkpoint, force)
    if export:
        return _export(start, export)
    if table:
        if seconds is not None:
            raise FormatError("--normal-form is bounded by its size, and takes no --seconds.")
        return _normal_form(start, not full, as_json)
    with LiveLine("Building the tree") as line:
        limits: dict[str, Any] = {
            "seconds": seconds,
            "on_progress": lambda now: line.show(equilibria.progress(now)),
        }
        if commitment:
            from plywise.engines.equilibria.commitment import commitments

            found: Any = commitments(start, **limits)
        elif everything:
            found = solving.equilibria(start, method=method, reduced=not full, **limits)
        else:
            found = solving.equilibrium(
                start,
                method=method,
                exploitability=exploitability,
                iterations=iterations,
                seed=seed,
                checkpoint=checkpoint,
                **limits,
            )
    most = None if whole else equilibria.ROWS_SHOWN
    if commitment:
        return _commitments(found, start, as_json)
    if everything:
        return _several(found, most, as_json)
    _write_files(found, save, draw, plot)
    if as_json:
        print_json(_fields(found))
    else:
        out.print(equilibria.result(found, most))
        with suppress(Unsupported):
            if moves or record:
                odds = {start.move_name(m): share for m, share in found.strategy.at(start).items()}
                out.print(f"{'Here':<10} {equilibria.mixture(odds)}")
    return None


def _fields(found: Equilibrium) -> dict[str, Any]:
    return {name: getattr(found, name) for name in _FIELDS} | {
        "fractions": list(map(str, found.payoffs)) if found.exact else None,
        "threats": None
        if found.threats is None
        else [dataclasses.asdict(t) for t in found.threats],
        "strategy": list(found.strategy),
    }


def _claim_files(
    start: Game, save: str | None, pictures: list[str | None], checkpoint: str | None, force: bool
) -> None:
    from plywise.core.overwriting import claim_picture, claim_stored
    from plywise.engines.equilibria.results import KIND

    if save:
        claim_stored(save, KIND, start, force)
    if checkpoint and force:
        try:
            claim_stored(checkpoint, KIND, start)
        except FormatError:
            Path(checkpoint).expanduser().unlink(missing_ok=True)
    drawn = [path for path in pictures if path]
    for path in drawn:
        claim_picture(path, force)
    places = [os.path.realpath(path) for path in (*drawn, *{save, checkpoint}) if path]
    if any(places.count(os.path.realpath(path)) > 1 for path in drawn):
        raise FormatError("One file is given for two things. Give each its own.")


def _write_files(found: Equilibrium, save: str | None, draw: str | None, plot: str | None) -> None:
    from plywise.support.storage import replace

    if save:
        found.save(save, force=True)
    if plot:
        found.plot(plot, force=True)
    if draw:
        replace(
            draw,
            (str(found.view()) if draw.lower().endswith(".txt") else found.svg()).encode() + b"\n",
        )
    if saved := [path for path in (save, draw, plot) if path]:
        err.print(f"Saved to {', '.join(saved)}", style="dim")


def _export(start: Game, path: str) -> None:
    from plywise.formats.saving import dumps
    from plywise.support.storage import replace

    if (form := path.rpartition(".")[2].lower()) not in ("efg", "nfg"):
        raise FormatError(f"--export writes a .efg or a .nfg file, not {path}.")
    replace(path, dumps(start, form).encode())
    err.print(f"Saved to {path}", style="dim")


def _several(found: list[Equilibrium], most: int | None, as_json: bool) -> None:
    from plywise.render import equilibria

    if as_json:
        return print_json({"equilibria": list(map(_fields, found))})
    for number, each in enumerate(found, 1):
        out.print(f"Equilibrium {number} of {len(found)} ({each.method})", style="bold")
        out.print(equilibria.strategy(each.strategy, most), equilibria.summary(each), "", sep="\n")
    return None if found else out.print("There is no equilibrium in pure strategies.")


def _commitments(found: list[Any], start: Game, as_json: bool) -> None:
    from plywise.engines.equilibria.playing import TreeGame
    from plywise.engines.equilibria.tree import player_names

    if as_json:
        return print_json({"commitments": list(map(dataclasses.asdict, found))})
    names = start.tree.players if isinstance(start, TreeGame) else player_names(player_count(start))
    lines = [f"{names[each.player]}: {each}." for each in found]
    return out.print("\n".join(lines) or "No player gains by giving up one or two actions.")


def _normal_form(start: Game, reduced: bool, as_json: bool) -> None:
    from plywise.engines.equilibria.solving import normal_form
    from plywise.render import equilibria

    with LiveLine("Building the normal form"):
        form = normal_form(start, reduced=reduced)
        dominated = form.dominated(weak=True)
    if as_json:
        return print_json(
            {
                "players": form.players,
                "strategies": form.strategies,
                "payoffs": form.payoffs.tolist(),
                "dominated": list(map(dataclasses.asdict, dominated)),
            }
        )
    out.print(equilibria.normal_form(form))
    lines = [f"{form.players[each.player]}: {each}." for each in dominated]
    return out.print(
        "\nA payoff with * is a best response.",
        "\n".join(lines) or "No strategy is dominated.",
        sep="\n",
    )
