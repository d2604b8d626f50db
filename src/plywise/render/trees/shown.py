"""What is written on each node, after a search, in the middle of it, or on a worksheet."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from plywise.engines.explain import nodes, uct
from plywise.engines.explain.nodes import Node, Step

BLANK = "___"
_SIGNS = {"exact": "", "lower": "≥", "upper": "≤"}


@dataclass(eq=False)
class Shown:
    kind: str
    value: str = ""
    notes: Sequence[str] = ()
    """Alpha and beta, the visits, or UCB's terms."""
    room: tuple[str, Sequence[str]] | None = None
    """The value and the notes that it ends with, so that nothing moves from step to step."""
    title: str = ""
    edge: str = ""
    tooltip: str = ""
    move: Any = None
    place: str = ""
    """Which child it is at each level, such as `.0.2`."""
    is_boxed: bool = False
    is_pruned: bool = False
    is_unseen: bool = False
    is_current: bool = False
    is_best: bool = False
    is_on_path: bool = False
    past_horizon: bool = False
    weight: float = 0
    """The heaviest children are the ones drawn, where not all are."""
    children: list[Shown] = field(default_factory=list)

    def walk(self) -> Iterator[Shown]:
        stack = [self]
        while stack:
            yield (node := stack.pop())
            stack += reversed(node.children)


def number(value: float) -> str:
    if not math.isfinite(value):
        return "∞" if value > 0 else "-∞"
    return f"{value:.0f}" if 1000 <= abs(value) < 1e9 else f"{value + 0.0:.4g}"


def kind_name(node: Node) -> str:
    if node.kind == nodes.PLAYER:
        return f"player {(node.mover or 0) + 1}"
    return node.kind.upper() if node.kind in (nodes.MAX, nodes.MIN) else node.kind


def _value(node: Node) -> str:
    if node.values is not None:
        return f"({', '.join(map(number, node.values))})"
    if node.value is None:
        return ""
    rounded = node.value if node.visits is None else float(f"{node.value:.2g}")
    return _SIGNS[node.bound] + number(rounded)


def _window(alpha: float | None, beta: float | None) -> list[str]:
    return [] if alpha is None or beta is None else [f"\u03b1={number(alpha)}", f"β={number(beta)}"]


def _tree(node: Node, marks: Callable[[Node], dict[str, Any]], place: str = "") -> Shown:
    odds = "" if node.probability is None else f"p={node.probability:.3g}"
    terms = (f"{name} {own:.4g} x {by:.4g}" for name, (own, by) in (node.features or {}).items())
    shown = Shown(
        node.kind,
        title=kind_name(node) * (node.kind != nodes.LEAF),
        edge=f"{node.name} {odds}".strip(),
        tooltip=", ".join([kind_name(node), *terms]),
        move=node.move,
        place=place,
        past_horizon=node.past_horizon,
        children=[_tree(each, marks, f"{place}.{n}") for n, each in enumerate(node.children)],
        **marks(node),
    )
    for child, own in zip(node.children, shown.children, strict=True):
        own.weight = math.inf if child is node.best else child.visits or 0
    shown.is_on_path = shown.is_current or any(each.is_on_path for each in shown.children)
    return shown


def _best_line(root: Node) -> set[Node]:
    return {root.best, *_best_line(root.best)} if root.best else set()


def after_steps(root: Node, steps: Sequence[Step], count: int) -> Shown:
    """Alpha and beta are the latest: as the node was left, or as they stand."""
    last, latest = ({step.node: step for step in each} for each in (steps, steps[:count]))
    pruned = {each for step in steps[:count] if step.event == "prune" for each in step.node.walk()}
    is_over = count >= len(steps)
    best = _best_line(root) if is_over else set()

    def notes(node: Node, step: Step | None) -> list[str]:
        if node.visits is not None:
            return [f"{node.visits:,}", f"visit{'s' * (node.visits != 1)}"]
        if node.from_table:
            return ["table"] * (step is not None)
        is_plain = step is None or node.kind == nodes.LEAF or node in pruned
        return [] if is_plain or step is None else _window(step.alpha, step.beta)

    def marks(node: Node) -> dict[str, Any]:
        step, value = latest.get(node), _value(node)
        if not (is_over or node.kind == nodes.LEAF or (step and step.event == "leave")):
            sign = {nodes.MAX: "≥", nodes.MIN: "≤"}.get(node.kind)
            value = sign + number(step.value) if sign and step and step.value is not None else ""
        return {
            "value": value,
            "notes": notes(node, step),
            "room": (_value(node), notes(node, last.get(node))),
            "is_pruned": node in pruned,
            "is_unseen": not is_over and step is None and node not in pruned,
            "is_current": not is_over and step is not None and step is steps[count - 1],
            "is_best": node in best,
        }

    return _tree(root, marks)


def tally(node: Node) -> str:
    return f"{number(round(node.wins or 0, 1))}/{node.visits}"


def simulated(root: Node, current: Node | None = None, is_selecting: bool = False) -> Shown:
    """Where `current` is being selected, it and its rivals have the terms of UCB."""
    parents = (each for each in root.walk() if current in each.children)
    parent = next(parents, None) if is_selecting else None
    rivals = parent.children if parent and parent.kind != nodes.CHANCE else []
    best = _best_line(root)

    def marks(node: Node) -> dict[str, Any]:
        ucb = uct.Ucb.of(node, parent) if parent and node in rivals else None
        return {
            "value": f"{node.visits} visit{'s' * (node.visits != 1)}"
            if node is root
            else tally(node),
            "notes": [f"{ucb.mean:.2f}", f"+{ucb.bonus:.2f}", f"={sum(ucb):.2f}"] if ucb else [],
            "is_boxed": True,
            "is_current": node is current,
            "is_best": node in best,
        }

    return _tree(root, marks)


def worksheet(root: Node, has_windows: bool) -> Shown:
    """The root is of a search that pruned nothing, so that the sheet gives nothing away."""

    def marks(node: Node) -> dict[str, Any]:
        if node.kind == nodes.LEAF:
            return {"value": _value(node)}
        has_window = has_windows and node.kind != nodes.CHANCE
        return {"value": BLANK, "notes": [f"\u03b1={BLANK}", f"β={BLANK}"] * has_window}

    return _tree(root, marks)
