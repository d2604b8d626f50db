"""`plywise explain`."""

from __future__ import annotations

import dataclasses
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from plywise.cli.common import (
    AsJson,
    EvaluationFile,
    FeatureWeights,
    Force,
    Moves,
    Position,
    Record,
    SearchMethod,
    Seed,
    err,
    open_game,
    out,
    print_json,
    read_evaluation,
    read_weights,
)
from plywise.render import terminal
from plywise.support.errors import FormatError, LimitExceeded, unknown

if TYPE_CHECKING:
    from plywise.engines.explain.nodes import Node
    from plywise.render.trees.explanation import Explanation

_FORMATS = {"text": "text", "txt": "text", "svg": "svg", "dot": "dot", "gv": "dot"}


def explain(
    game: Annotated[
        str,
        typer.Argument(
            metavar="GAME",
            help="A game, or a tree such as '[[3,12,8],[2,4,6],[14,5,2]]'.",
            show_default=False,
        ),
    ],
    depth: Annotated[int | None, typer.Option(help="In plies: 2 if not given.")] = None,
    method: SearchMethod = "auto",
    ordering: Annotated[bool, typer.Option(help="Try promising moves first.")] = False,
    quiescence: Annotated[bool, typer.Option(help="Follow noisy moves past the horizon.")] = False,
    fail: Annotated[
        str, typer.Option(metavar="soft|hard", help="Whether values may lie outside the window.")
    ] = "soft",
    root: Annotated[
        str, typer.Option(metavar="max|min", help="Who moves first in a typed tree.")
    ] = "max",
    nodes: Annotated[int | None, typer.Option(help="Simulations: 1,000 if not given.")] = None,
    evaluate: EvaluationFile = None,
    weights: FeatureWeights = None,
    worksheet: Annotated[
        bool, typer.Option("--worksheet", help="Leave the answers blank.")
    ] = False,
    step: Annotated[int | None, typer.Option(help="Show the search after so many steps.")] = None,
    form: Annotated[
        str | None,
        typer.Option(
            "--format", metavar="text|svg|dot", help="By default, as the file's name says."
        ),
    ] = None,
    file: Annotated[
        str | None, typer.Option("--out", metavar="FILE", help="Write the tree here.")
    ] = None,
    moves: Moves = "",
    position: Position = None,
    record: Record = None,
    seed: Seed = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Show a small search. It gives every node's value, alpha and beta, and what is pruned."""

    from plywise.core.overwriting import claim_picture
    from plywise.render.trees import explaining
    from plywise.support.storage import replace

    form = (form or (file and Path(file).suffix[1:]) or "text").lower()
    if form not in _FORMATS:
        raise unknown("format", form, ["text", "svg", "dot"])
    if as_json and file is not None:
        raise FormatError("--json prints its result. Give it or --out, not both.")
    start = (
        game if game.lstrip().startswith(("[", "(")) else open_game(game, moves, position, record)
    )
    given: dict[str, Any] = {
        "depth": depth,
        "ordering": ordering,
        "quiescence": quiescence,
        "fail": fail,
        "root": root,
        "nodes": nodes,
        "seed": seed,
        "evaluate": read_evaluation(evaluate),
        "weights": read_weights(weights),
    }
    if file is not None:
        claim_picture(file, force)
    found = explaining.explain(start, method=method.lower(), **given)
    if as_json:
        names = ("value", "move", "method", "nodes", "leaves", "conventions")
        print_json(
            {name: getattr(found, name) for name in names}
            | {"pruned": [node.value for node in found.pruned], "root": _as_data(found.root)}
        )
        return
    shown = getattr(found, _FORMATS[form])(worksheet=worksheet, step=step)
    if file is not None:
        replace(file, (shown.rstrip("\n") + "\n").encode())
        err.print(f"Saved to {file}", style="dim")
    else:
        print(shown.rstrip("\n"))
    if (file or form == "text") and not worksheet and step is None:
        rows = {"Value": f"{found.value:g}", found.method: _counts(found)}
        if found.method == "alphabeta":
            with suppress(LimitExceeded):
                rows["minimax"] = _counts(explaining.explain(start, method="minimax", **given))
        if found.root.features:
            terms = [
                (name, f"{value:.4g}", f"{weight:.4g}", f"{value * weight + 0.0:+.4g}")
                for name, (value, weight) in found.root.features.items()
            ]
            out.print(terminal.columns(("Feature", "Value", "Weight", "Worth"), terms, left=[0]))
        out.print(terminal.labelled(rows))


def _counts(found: Explanation) -> str:
    return f"nodes: {found.nodes:,}" + f", leaves read: {found.leaves:,}" * bool(found.leaves)


def _as_data(node: Node) -> dict[str, Any]:
    fields = {field.name: getattr(node, field.name) for field in dataclasses.fields(node)}
    best = node.best and node.children.index(node.best)
    return fields | {"best": best, "children": list(map(_as_data, node.children))}
