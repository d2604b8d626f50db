"""Searched trees for the page that steps through them."""

from __future__ import annotations

import base64
import functools
from contextlib import suppress
from dataclasses import fields
from typing import Any

from plywise.core.game import Game
from plywise.engines.search.settings import MONTE_CARLO
from plywise.render.trees.explaining import explain
from plywise.render.trees.explanation import Explanation, Look
from plywise.support.errors import LimitExceeded
from plywise.web.asking import MAX_TREE_NODES, Refusal, TreeAsk
from plywise.web.registry import Registry

_DRAWN = {each.name for each in fields(Look)}
_SEARCHED = TreeAsk.model_fields.keys() - _DRAWN - {"tree", "position", "format"}


@functools.lru_cache(8)
def _explained(start: Game | str, **options: Any) -> Explanation:
    return explain(start, max_nodes=MAX_TREE_NODES, **options)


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
    if ask.method not in MONTE_CARLO:
        options.pop("nodes", None)
    found = search(start, **options)
    counts: dict[str, Any] = {found.method: {"nodes": found.nodes, "leaves": found.leaves}}
    if found.method == "alphabeta":
        counts["minimax"] = None
        with suppress(LimitExceeded):
            whole = search(start, **options | {"method": "minimax"})
            counts["minimax"] = {"nodes": whole.nodes, "leaves": whole.leaves}
    picture = found._drawn(ask.format, Look(**ask.model_dump(include=_DRAWN)))
    estimate = ask.position and search(start, depth=0).root.features
    return {
        "picture": base64.b64encode(picture).decode() if isinstance(picture, bytes) else picture,
        "value": found.value,
        "steps": len(found.steps),
        "narration": found.narration(ask.step) if ask.step and not ask.worksheet else "",
        "counts": counts,
        "features": estimate or {},
    }
