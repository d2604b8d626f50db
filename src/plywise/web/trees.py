"""Searched trees for the page that steps through them."""

from __future__ import annotations

import functools
from contextlib import suppress
from typing import Any

from plywise.core.game import Game
from plywise.engines.explain.nodes import LEAF, Step
from plywise.render.trees.explaining import explain
from plywise.render.trees.explanation import Explanation
from plywise.render.trees.labels import kind_name, number
from plywise.support.errors import LimitExceeded
from plywise.web.asking import MAX_TREE_NODES, Refusal, TreeAsk
from plywise.web.registry import Registry

_SEARCHED = {"depth", "method", "ordering", "quiescence", "fail", "root", "nodes"}


@functools.lru_cache(8)
def _explained(start: Game | str, **options: Any) -> Explanation:
    return explain(start, max_nodes=MAX_TREE_NODES, **options)


def _narration(step: Step) -> str:
    node, value = step.node, "" if step.value is None else number(step.value)
    if step.event == "prune":
        return "This branch cannot change the result, so it is pruned."
    if node.kind == LEAF:
        return "Reach a leaf." if step.event == "enter" else f"The leaf is worth {value}."
    name = f"the {kind_name(node)} node"
    return {
        "enter": f"Enter {name}.",
        "update": f"The best so far at {name} is {value}.",
        "leave": f"Leave {name} with {value}.",
    }[step.event]


def shown(registry: Registry, ask: TreeAsk) -> dict[str, Any]:
    if (ask.tree is None) == (ask.position is None):
        raise Refusal(422, "Give a tree or a position.")
    start = registry.position(ask.position) if ask.position else ask.tree or ""
    search = (
        _explained
        if type(start).__hash__ in (object.__hash__, str.__hash__)
        else _explained.__wrapped__
    )
    options = ask.model_dump(include=_SEARCHED if ask.position else _SEARCHED - {"depth", "nodes"})
    found = search(start, **options)
    counts: dict[str, Any] = {found.method: {"nodes": found.nodes, "leaves": found.leaves}}
    if found.method == "alphabeta":
        counts["minimax"] = None
        with suppress(LimitExceeded):
            whole = search(start, **options | {"method": "minimax"})
            counts["minimax"] = {"nodes": whole.nodes, "leaves": whole.leaves}
    steps = found.steps[: ask.step] if ask.step and not ask.worksheet else []
    estimate = ask.position and search(start, depth=0).root.features
    return {
        "picture": getattr(found, ask.format)(worksheet=ask.worksheet, step=ask.step),
        "value": found.value,
        "steps": len(found.steps),
        "narration": _narration(steps[-1]) if steps else "",
        "counts": counts,
        "features": estimate or {},
    }
