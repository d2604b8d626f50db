"""Equilibria, strategies and normal forms as text."""

from __future__ import annotations

import itertools
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np
from rich.text import Text

from plywise.core.view import View
from plywise.engines.equilibria.exact import listed, written
from plywise.render import terminal
from plywise.render.boards.drawing import as_svg, painting_of
from plywise.render.svg import printable
from plywise.support.limits import MAX_NODES_DRAWN

if TYPE_CHECKING:
    from plywise.engines.equilibria.normal_form import NormalForm
    from plywise.engines.equilibria.results import Equilibrium
    from plywise.engines.equilibria.strategy import Strategy
    from plywise.engines.equilibria.watch import EquilibriumProgress

ROWS_SHOWN = 40
_PATH_SHOWN, _WIDEST_TABLE, _NOTEBOOK_NODES = 30, 8, MAX_NODES_DRAWN // 10
_NEGLIGIBLE = 5e-4


def picture(view: View) -> str:
    return as_svg(painting_of(view))


def mixture(odds: dict[str, Any]) -> str:
    played = {
        name: share
        for name, share in odds.items()
        if share >= (_NEGLIGIBLE if isinstance(share, float) else 0) and share
    }
    return ", ".join(
        name
        if share == 1
        else f"{name} {f'{share:.3f}' if isinstance(share, float) else written(share)}"
        for name, share in played.items()
    )


def strategy(shown: Strategy, most: int | None = None) -> Text:
    tree, rows = shown._tree, []
    numbers = [
        number
        for player in range(len(shown))
        for number in tree.sets_of(player)[: most and most // len(shown) + 1]
    ]
    for number in numbers:
        turn = tree.set_turns[number]
        name = (
            tree.set_names[number]
            if len(tree) < 100_000 or not most
            else tree.name_of(tree.firsts[number])
        )
        rows.append(
            (
                tree.players[turn.player],
                name,
                mixture(dict(zip(turn.actions, shown._behaviour[number], strict=True))),
            )
        )
    table = terminal.columns(
        ("Who", "Where", "Plays"), [list(map(printable, row)) for row in rows], left=range(3)
    )
    left = len(tree.firsts) - len(rows)
    return Text.assemble(table, (f"\n... and {left:,} more information sets" * bool(left), "dim"))


def summary(found: Equilibrium) -> Text:
    rows: dict[str, str | Text] = {"Payoffs": Text(listed(found.payoffs), "bold")}
    if names := found.path_names:
        rows["Path"] = printable(
            ", ".join(names[:_PATH_SHOWN] + ["..."] * (len(names) > _PATH_SHOWN))
        )
    if found.threats is not None:
        threats = (
            printable(f"{found._tree.players[each.player]}: {each}") for each in found.threats
        )
        rows["Nash"] = (
            "subgame perfect"
            if not found.threats
            else "\n           ".join(["not subgame perfect", *threats])
        )
    return terminal.labelled(rows)


def result(found: Equilibrium, most: int | None = ROWS_SHOWN) -> Text:
    work = (
        f"{found.method}, "
        + f"{found.iterations:,} iterations, " * bool(found.iterations)
        + f"{found.seconds:.3f} s"
    )
    rows = {
        "Distance": f"exploitability {written(found.exploitability, 3)}"
        + ", short of the target" * (not found.converged),
        "Method": work,
        "Tree": f"{found.nodes:,} nodes, {found.information_sets:,} information sets, "
        f"{found.tree_seconds:.3f} s",
    }
    if found.exact:
        del rows["Distance"]
    return Text.assemble(
        strategy(found.strategy, most), "\n\n", summary(found), "\n", terminal.labelled(rows)
    )


def normal_form(form: NormalForm) -> Text:
    """A `*` marks each payoff that is a best response."""

    def cell(profile: tuple[int, ...]) -> str:
        marks = (
            form.payoffs[(*profile, player)]
            == best[player][(*profile[:player], *profile[player + 1 :])]
            for player in range(len(profile))
        )
        return ", ".join(
            written(payoff) + "*" * bool(mark)
            for payoff, mark in zip(form.payoffs[profile], marks, strict=True)
        )

    best = [
        np.asarray(form.payoffs[..., player].max(axis=player))
        for player in range(len(form.players))
    ]
    names = [list(map(printable, own)) for own in form.strategies]
    if len(names) == 2 and len(names[1]) <= _WIDEST_TABLE:
        rows = [
            [name, *(cell((row, column)) for column in range(len(names[1])))]
            for row, name in enumerate(names[0])
        ]
        return terminal.columns(
            [printable(" \\ ".join(form.players)), *names[1]], rows, left=range(_WIDEST_TABLE + 1)
        )
    profiles = itertools.product(*map(range, form.shape))
    rows = [
        [*(own[n] for own, n in zip(names, profile, strict=True)), cell(profile)]
        for profile in profiles
    ]
    return terminal.columns(
        [*map(printable, form.players), "Payoffs"], rows, left=range(len(names) + 1)
    )


def progress(now: EquilibriumProgress) -> str:
    found = "" if now.exploitability is None else f", exploitability {now.exploitability:.3g}"
    return f"{now.count:,} {now.stage} in {now.seconds:.0f} s{found}"


def html(found: Equilibrium) -> str:
    return (
        found.svg() if found.nodes <= _NOTEBOOK_NODES else ""
    ) + f"<pre>{escape(str(found))}</pre>"
