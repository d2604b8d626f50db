"""What is written on each node, after a search, in the middle of it, or on a worksheet."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from plywise.engines.explain import nodes
from plywise.engines.explain.nodes import Node, Step

BLANK = "___"
_SIGNS = {"exact": "", "lower": "≥", "upper": "≤"}


@dataclass(frozen=True)
class Label:
    value: str = ""
    note: str = ""
    """Alpha and beta, or the visits."""
    is_pruned: bool = False
    is_unseen: bool = False
    is_current: bool = False
    is_best: bool = False


def number(value: float) -> str:
    return f"{value + 0.0:.4g}" if math.isfinite(value) else "∞" if value > 0 else "-∞"


def kind_name(node: Node) -> str:
    if node.kind == nodes.PLAYER:
        return f"player {(node.mover or 0) + 1}"
    return node.kind.upper() if node.kind in (nodes.MAX, nodes.MIN) else node.kind


def edge_name(node: Node, names_moves: bool) -> str:
    odds = "" if node.probability is None else f"p={node.probability:.3g}"
    return f"{node.name * names_moves} {odds}".strip()


def _value(node: Node) -> str:
    if node.values is not None:
        return f"({', '.join(map(number, node.values))})"
    return (
        ""
        if node.value is None
        else _SIGNS[node.bound]
        + number(node.value if node.visits is None else float(f"{node.value:.2g}"))
    )


def _window(alpha: float | None, beta: float | None) -> str:
    return "" if alpha is None or beta is None else f"\u03b1={number(alpha)} β={number(beta)}"


def after_steps(root: Node, steps: Sequence[Step], is_over: bool) -> dict[Node, Label]:
    """Alpha and beta are the latest: as the node was left, or as they stand."""
    latest = {step.node: step for step in steps}
    pruned = {each for step in steps if step.event == "prune" for each in step.node.walk()}
    best, node = set(), root.best
    while is_over and node is not None:
        best.add(node)
        node = node.best
    labels = {}
    for node in root.walk():
        step, is_leaf = latest.get(node), node.kind == nodes.LEAF
        if is_leaf or node.visits is not None or (step and step.event == "leave"):
            value = _value(node)
        else:
            sign = {nodes.MAX: "≥", nodes.MIN: "≤"}.get(node.kind)
            value = sign + number(step.value) if sign and step and step.value is not None else ""
        note = _window(step.alpha, step.beta) if step and not is_leaf and node not in pruned else ""
        labels[node] = Label(
            value,
            note if node.visits is None else f"{node.visits:,} visit{'s' * (node.visits != 1)}",
            node in pruned,
            not is_over and step is None and node not in pruned,
            not is_over and step is not None and step is steps[-1],
            node in best,
        )
    return labels


def worksheet(root: Node, has_windows: bool) -> dict[Node, Label]:
    """The root is of a search that pruned nothing, so that the sheet gives nothing away."""
    window = f"\u03b1={BLANK} β={BLANK}" * has_windows
    return {
        node: Label(_value(node))
        if node.kind == nodes.LEAF
        else Label(BLANK, window * (node.kind != nodes.CHANCE))
        for node in root.walk()
    }
