"""A tree as indented text, and as Graphviz DOT."""

from __future__ import annotations

from collections.abc import Iterator

from plywise.engines.explain import nodes
from plywise.render.svg import printable
from plywise.render.trees.folding import MORE
from plywise.render.trees.shown import Shown

_SHAPES = {
    nodes.MAX: "triangle",
    nodes.MIN: "invtriangle",
    nodes.CHANCE: "circle",
    nodes.PLAYER: "hexagon",
    nodes.LEAF: "box",
    MORE: "plaintext",
}


def _lines(node: Shown, lead: str, indent: str) -> Iterator[str]:
    edge, own = printable(node.edge), " ".join(filter(None, [node.title, node.value]))
    remarks = [
        " ".join(node.notes),
        "not shown" * (node.kind == MORE),
        "pruned" * node.is_pruned,
        "past the horizon" * node.past_horizon,
        "best" * node.is_best,
        "<-" * node.is_current,
    ]
    yield lead + "  ".join(filter(None, [f"{edge}: {own}".rstrip() if edge else own, *remarks]))
    for child in node.children:
        branch, trunk = ("└─ ", "   ") if child is node.children[-1] else ("├─ ", "│  ")
        yield from _lines(child, indent + branch, indent + trunk)


def text(root: Shown, caption: str) -> str:
    return "\n".join([*_lines(root, "", ""), "", printable(caption)])


def _quoted(text: str) -> str:
    """Graphviz reads backslashes and HTML entities even in quotes."""
    return (
        '"' + printable(text).replace("&", "&amp;").replace("\\", "\\\\").replace('"', '\\"') + '"'
    )


def dot(root: Shown, caption: str) -> str:
    numbers = {node: number for number, node in enumerate(root.walk())}
    lines = [
        "digraph search {",
        f"  graph [ordering=out, label={_quoted(caption)}];",
        "  edge [arrowhead=none];",
    ]
    for node, number in numbers.items():
        faint = ", style=dashed, color=gray50, fontcolor=gray50" * node.is_pruned
        lines.append(
            f"  n{number} [shape={_SHAPES[node.kind]}, label={_quoted(node.value)}, "
            f"xlabel={_quoted(' '.join(node.notes))}{faint}];"
        )
        for child in node.children:
            solid = ", penwidth=3" * child.is_best
            style = ", style=dashed, color=gray50" if child.is_pruned else solid
            lines.append(f"  n{number} -> n{numbers[child]} [label={_quoted(child.edge)}{style}];")
    return "\n".join([*lines, "}", ""])
