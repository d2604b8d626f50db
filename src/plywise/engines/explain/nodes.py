"""The record of a search: its tree, and the steps that it took."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

MAX, MIN, CHANCE, PLAYER, LEAF = "max", "min", "chance", "player", "leaf"


@dataclass(eq=False)
class Node:
    """A position in a searched tree. Values are MAX's, or with `values`, the root player's."""

    name: str
    """Of the move that leads here."""
    kind: str
    """`"max"`, `"min"`, `"chance"`, `"leaf"`, or `"player"` where the players are not opposed."""
    move: Any = None
    mover: int | None = None
    probability: float | None = None
    value: float | None = None
    values: tuple[float, ...] | None = None
    bound: Literal["exact", "lower", "upper"] = "exact"
    alpha: float | None = None
    beta: float | None = None
    """The window that the node was entered with."""
    visits: int | None = None
    wins: float | None = None
    """Of the player who moved here. A draw is half."""
    pruned: bool = False
    from_table: bool = False
    """Whether the transposition table gave its value."""
    past_horizon: bool = False
    """Whether quiescence search reached it."""
    features: dict[str, tuple[float, float]] | None = None
    """Where an estimate was read: each feature's value and weight."""
    best: Node | None = field(default=None, repr=False)
    children: list[Node] = field(default_factory=list, repr=False)

    def walk(self) -> Iterator[Node]:
        """This node and all below it, depth first."""
        stack = [self]
        while stack:
            yield (node := stack.pop())
            stack += reversed(node.children)


@dataclass(frozen=True)
class Step:
    event: str
    """`"enter"`, `"update"`, `"prune"`, `"hit"`, `"leave"` or `"deepen"`. In Monte Carlo search,
    `"select"`, `"expand"`, `"playout"` or `"backup"`.
    """
    node: Node
    value: float | None
    """The node's so far, the new depth, or the playout's payoff."""
    alpha: float | None
    beta: float | None


def kind_of(mover: int, player: int, is_opposed: bool) -> str:
    """`player` is MAX."""
    if mover < 0:
        return CHANCE
    return (MAX if mover == player else MIN) if is_opposed else PLAYER
