"""The public tree: what both players see."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

DECISION, DEAL, FOLD, SHOWDOWN = range(4)
"""A deal turns up one card, and has one child, which stands for the play after any card."""


@dataclass(eq=False, slots=True)
class Node:
    kind: int
    player: int
    """Who decides, or who has folded."""
    stakes: tuple[float, float]
    """What each player stands to lose."""
    children: list[Node] = field(default_factory=list)
    mix: Any = None
    """In a strategy that is given: a weight for each child and bucket of hands."""

    def walk(self, past_deals: bool = True) -> Iterator[Node]:
        """Breadth first, so that a node's children stand together."""
        nodes = [self]
        for node in nodes:
            yield node
            if past_deals or node.kind != DEAL:
                nodes.extend(node.children)
