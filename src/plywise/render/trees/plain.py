"""A tree as indented text, and as Graphviz DOT."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from plywise.engines.explain import nodes
from plywise.engines.explain.nodes import Node
from plywise.render.svg import printable
from plywise.render.trees.labels import Label, edge_name, kind_name

_SHAPES = {
    nodes.MAX: "triangle",
    nodes.MIN: "invtriangle",
    nodes.CHANCE: "circle",
    nodes.PLAYER: "hexagon",
    nodes.LEAF: "box",
}


def _lines(
    node: Node, labels: Mapping[Node, Label], names_moves: bool, lead: str, indent: str
) -> Iterator[str]:
    label, edge = labels[node], printable(edge_name(node, names_moves))
    own = " ".join(filter(None, ["" if node.kind == nodes.LEAF else kind_name(node), label.value]))
    remarks = [
        label.note,
        "pruned" * label.is_pruned,
        "past the horizon" * node.past_horizon,
        "best" * label.is_best,
    ]
    yield lead + "  ".join(filter(None, [f"{edge}: {own}".rstrip() if edge else own, *remarks]))
    for child in node.children:
        branch, trunk = ("└─ ", "   ") if child is node.children[-1] else ("├─ ", "│  ")
        yield from _lines(child, labels, names_moves, indent + branch, indent + trunk)


def text(root: Node, labels: Mapping[Node, Label], names_moves: bool) -> str:
    return "\n".join(_lines(root, labels, names_moves, "", ""))


def _quoted(text: str) -> str:
    """Graphviz reads backslashes and HTML entities even in quotes."""
    return (
        '"' + printable(text).replace("&", "&amp;").replace("\\", "\\\\").replace('"', '\\"') + '"'
    )


def dot(root: Node, labels: Mapping[Node, Label], names_moves: bool, caption: str) -> str:
    numbers = {node: number for number, node in enumerate(root.walk())}
    lines = [
        "digraph search {",
        f"  graph [ordering=out, label={_quoted(caption)}];",
        "  edge [arrowhead=none];",
    ]
    for node, number in numbers.items():
        label = labels[node]
        faint = ", style=dashed, color=gray50, fontcolor=gray50" * label.is_pruned
        lines.append(
            f"  n{number} [shape={_SHAPES[node.kind]}, label={_quoted(label.value)}, "
            f"xlabel={_quoted(label.note)}{faint}];"
        )
        for child in node.children:
            style = (
                ", style=dashed, color=gray50"
                if labels[child].is_pruned
                else ", penwidth=3" * labels[child].is_best
            )
            lines.append(
                f"  n{number} -> n{numbers[child]} "
                f"[label={_quoted(edge_name(child, names_moves))}{style}];"
            )
    return "\n".join([*lines, "}", ""])
