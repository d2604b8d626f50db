"""`plywise explain` and `exercise`."""

from __future__ import annotations

import dataclasses
import re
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
from plywise.support.errors import FormatError, LimitExceeded
from plywise.support.text import parse_value

if TYPE_CHECKING:
    from plywise.engines.explain.nodes import Node
    from plywise.render.trees.explanation import Explanation

_Root = Annotated[str, typer.Option(metavar="max|min", help="Who moves first in a typed tree.")]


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
    deepening: Annotated[bool, typer.Option(help="Search each depth in turn.")] = False,
    table: Annotated[bool, typer.Option(help="Use a transposition table.")] = False,
    fail: Annotated[
        str, typer.Option(metavar="soft|hard", help="Whether values may lie outside the window.")
    ] = "soft",
    root: _Root = "max",
    nodes: Annotated[int | None, typer.Option(help="Simulations: 1,000 if not given.")] = None,
    evaluate: EvaluationFile = None,
    weights: FeatureWeights = None,
    worksheet: Annotated[
        bool, typer.Option("--worksheet", help="Leave the answers blank.")
    ] = False,
    key: Annotated[
        bool, typer.Option("--key", help="Beside a worksheet's file, write its answers.")
    ] = False,
    branches: Annotated[
        str | None,
        typer.Option(metavar="N|all", help="The most at a node: in a picture, what fits a slide."),
    ] = None,
    boards: Annotated[bool, typer.Option("--boards", help="Draw each node's position.")] = False,
    step: Annotated[int | None, typer.Option(help="Show the search after so many steps.")] = None,
    form: Annotated[
        str | None,
        typer.Option(
            "--format",
            metavar="text|svg|pdf|png|tikz|dot",
            help="By default, as the file's name says.",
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
    from plywise.render.trees.explanation import Look, format_named

    form = format_named(form or (file and Path(file).suffix[1:]) or "text")
    if file is None and (key or form in ("pdf", "png")):
        raise FormatError(f"{'--key' if key else form.upper()} needs a file: give --out.")
    if as_json and file is not None:
        raise FormatError("--json prints its result. Give it or --out, not both.")
    start = (
        game if game.lstrip().startswith(("[", "(")) else open_game(game, moves, position, record)
    )
    given: dict[str, Any] = {
        "depth": depth,
        "ordering": ordering,
        "quiescence": quiescence,
        "deepening": deepening,
        "table": table,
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
    look: dict[str, Any] = {"step": step, "boards": boards}
    look["branches"] = branches and parse_value(branches)
    if file is None:
        print(found._drawn(form, Look(worksheet, **look)).rstrip("\n"))
    elif key:
        _save_with_key(found, file, force, format=form, **look)
    else:
        found.save(file, format=form, worksheet=worksheet, force=force, **look)
        err.print(f"Saved to {file}", style="dim")
    if step is not None and not worksheet:
        told = f"Step {min(step, len(found.steps)):,} of {len(found.steps):,}."
        (out if form == "text" else err).print(f"{told} {found.narration(step)}".strip())
    elif (file or form == "text") and not (worksheet or key):
        rows = {"Value": f"{found.value:g}"}
        for number, each in enumerate(found.iterations if deepening else (), 1):
            count = sum(not node.pruned for node in each.walk())
            best = f", best {each.best.name}" if each.best else ""
            rows[f"Depth {number}"] = f"value {each.value:g}{best}, nodes: {count:,}"
        rows[found.method] = _counts(found)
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


def _save_with_key(found: Explanation, file: str, force: bool, **look: Any) -> None:
    from plywise.core.overwriting import claim_picture

    claim_picture(key := Path(file).with_stem(f"{Path(file).stem}-key"), force)
    found.save(file, worksheet=True, force=force, **look)
    look["branches"] = "all"
    found.save(key, force=force, **look)
    err.print(f"Saved the worksheet to {file}, and its key to {key}", style="dim")


def exercise(
    shape: Annotated[
        str, typer.Argument(metavar="[SHAPE]", help="The moves at each level, such as 3,2,2.")
    ] = "3,3",
    pruned: Annotated[
        str | None,
        typer.Option(metavar="N|most", help="Leaves to prune: half the most if not given."),
    ] = None,
    root: _Root = "max",
    file: Annotated[
        str | None, typer.Option("--out", metavar="FILE", help="Write a worksheet and its key.")
    ] = None,
    seed: Seed = None,
    force: Force = False,
) -> None:
    """Make a tree for an exercise in alpha-beta, with a chosen amount of pruning."""
    from plywise.engines.explain import exercises

    widths = [parse_value(each) for each in re.findall(r"[^\s,x()\[\]]+", shape)]
    wanted = pruned and parse_value(pruned)
    tree = exercises.exercise(widths, pruned=wanted, root=root.lower(), seed=seed or 0)
    if file is not None:
        from plywise.render.trees import explaining

        _save_with_key(explaining.explain(tree, root=root), file, force)
    print(tree)


def _counts(found: Explanation) -> str:
    if found.root.visits is not None:
        return f"simulations: {found.root.visits:,}"
    return f"nodes: {found.nodes:,}" + f", leaves read: {found.leaves:,}" * bool(found.leaves)


def _as_data(node: Node) -> dict[str, Any]:
    fields = {field.name: getattr(node, field.name) for field in dataclasses.fields(node)}
    best = node.children.index(node.best) if node.best in node.children else None
    return fields | {"best": best, "children": list(map(_as_data, node.children))}
