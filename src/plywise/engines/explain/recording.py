"""Minimax, alpha-beta, expectiminimax and max^n as the textbook has them, noting every step."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from plywise.engines.explain import nodes
from plywise.engines.explain.nodes import Node, Step
from plywise.engines.explain.positions import Position, Rank
from plywise.engines.explain.typed_trees import DEEPEST
from plywise.support.errors import LimitExceeded

WORST, BEST = (-2, -math.inf), (2, math.inf)
_QUIET_AFTER = 32


@dataclass(frozen=True)
class Conventions:
    prunes: bool
    fails_hard: bool = False
    ordering: bool = False
    quiescence: bool = False
    deepening: bool = False
    table: bool = False


class Recorder:
    def __init__(self, conventions: Conventions, max_nodes: int) -> None:
        self._rules, self._max_nodes, self._nodes = conventions, max_nodes, 1
        self.steps: list[Step] = []
        self.leaves = 0
        self._best_moves: dict[bytes, Any] = {}
        self._table: dict[tuple[bytes, float], tuple[Rank, Node]] = {}

    def _note(self, event: Any, node: Node, rank: Rank | None, window: tuple[Rank, Rank]) -> None:
        alpha, beta = (
            (window[0][1], window[1][1])
            if self._rules.prunes and node.kind != nodes.CHANCE
            else (None, None)
        )
        self.steps.append(Step(event, node, rank and rank[1], alpha, beta))
        if event == "enter":
            node.alpha, node.beta = alpha, beta

    def _count(self, children: int, ply: int) -> None:
        """Pruned children count too, since they are drawn."""
        self._nodes += children
        if self._nodes > self._max_nodes or ply > 2 * DEEPEST:
            size = (
                f"more than {self._max_nodes:,} nodes"
                if self._nodes > self._max_nodes
                else f"lines of over {2 * DEEPEST} plies"
            )
            raise LimitExceeded(f"This tree has {size}, too many to show. Give less depth.")

    def _read(self, position: Position) -> Rank:
        self.leaves += 1
        return position.read()

    def _children(self, position: Position, depth: float, ply: int) -> Sequence[Position]:
        is_noisy = self._rules.quiescence and -_QUIET_AFTER < depth <= 0
        children = (
            position.children() if depth > 0 else position.noisy_children() if is_noisy else []
        )
        self._count(len(children), ply)
        if children and self._rules.ordering and position.node.kind != nodes.CHANCE:
            children = sorted(children, key=lambda child: -position.promise(child))
        if children and self._best_moves and (key := position.key()) in self._best_moves:
            children = sorted(children, key=lambda child: child.node.move != self._best_moves[key])
        return children

    def count_least(
        self,
        position: Position,
        depth: float,
        bounded_by: frozenset[str] = frozenset(),
        ply: int = 0,
    ) -> None:
        """Counts the nodes that no values could spare, and reads no leaf, which is the slow part.

        This is Knuth and Moore's minimal tree: no cutoff comes until the other side has a bound.
        """
        children = self._children(position, depth, ply) if depth > 0 else []
        kind = position.node.kind
        for child in children:
            passed_on = frozenset() if kind == nodes.CHANCE else bounded_by
            self.count_least(child, depth - 1, passed_on, ply + 1)
            if self._rules.prunes and kind != nodes.CHANCE:
                if bounded_by - {kind}:
                    break
                bounded_by |= {kind}

    def deepen(self, start: Callable[[], Position], depth: int) -> Position:
        """Each depth has a tree of its own. Gives the last one's root."""
        for own in range(1, depth + 1):
            self.steps.append(Step("deepen", (position := start()).node, own, None, None))
            self._table.clear()
            self.search(position, own)
        return position

    def _recall(self, key: tuple[bytes, float], node: Node, window: tuple[Rank, Rank]) -> Any:
        """The table's rank, if it settles the node."""
        rank, first = self._table.get(key) or (WORST, None)
        enough = {"exact": True, "lower": rank >= window[1], "upper": rank <= window[0]}
        if first is None or not enough[first.bound]:
            return None
        node.kind, node.from_table, node.bound = nodes.LEAF, True, first.bound
        if self._rules.fails_hard and not window[0] <= rank <= window[1]:
            rank, node.bound = (window[0], "upper") if rank < window[0] else (window[1], "lower")
        node.value, node.values = rank[1], first.values
        self._note("hit", node, rank, window)
        return rank

    def search(
        self, position: Position, depth: float, alpha: Rank = WORST, beta: Rank = BEST, ply: int = 0
    ) -> Rank:
        depth = max(depth, 1) if position.is_drawing() else depth
        node, children = position.node, self._children(position, depth, ply)
        node.past_horizon, rules = depth < 0, self._rules
        key = position.key() if children and (rules.table or rules.deepening) else b""
        if rules.table and (known := self._recall((key, depth), node, (alpha, beta))):
            self._nodes -= len(children)
            return known  # type: ignore[no-any-return]
        if not children:
            node.kind = nodes.LEAF
        node.children = [child.node for child in children]
        self._note("enter", node, None, (alpha, beta))
        if not children:
            rank = self._read(position)
        elif node.kind == nodes.CHANCE:
            rank = self._average(node, children, depth, ply)
        else:
            rank, alpha, beta = self._choose(position, children, depth, (alpha, beta), ply)
        node.value = rank[1]
        if key and rules.table:
            self._table[key, depth] = rank, node
        if key and rules.deepening and node.best:
            self._best_moves[key] = node.best.move
        self._note("leave", node, rank, (alpha, beta))
        return rank

    def _average(self, node: Node, children: Sequence[Position], depth: float, ply: int) -> Rank:
        """No window passes a chance node."""
        mean = 0.0
        for child in children:
            value, odds = self.search(child, depth - 1, ply=ply + 1)[1], child.node.probability
            mean += odds * value if odds else 0
            if odds and child.node.values is not None:
                so_far = node.values or [0.0] * len(child.node.values)
                node.values = tuple(
                    own + odds * each for own, each in zip(so_far, child.node.values, strict=True)
                )
        return 0, mean

    def _choose(
        self,
        position: Position,
        children: Sequence[Position],
        depth: float,
        given: tuple[Rank, Rank],
        ply: int,
    ) -> tuple[Rank, Rank, Rank]:
        node, (alpha, beta), rules = position.node, given, self._rules
        may_stand = depth <= 0 and not position.is_forced()
        best = self._read(position) if may_stand else None
        for place, child in enumerate([None, *children] if best else children):
            if child is not None:
                rank = self.search(child, depth - 1, alpha, beta, ply + 1)
                if best is None or _prefers(node, rank, best, child.node):
                    best, node.best, node.values = rank, child.node, child.node.values
            assert best is not None
            is_cut = rules.prunes and (best >= beta if node.kind == nodes.MAX else best <= alpha)
            if rules.prunes and not is_cut:
                alpha, beta = (
                    (max(alpha, best), beta) if node.kind == nodes.MAX else (alpha, min(beta, best))
                )
            self._note("update", node, best, (alpha, beta))
            if is_cut:
                for rest in children[place + (not may_stand) :]:
                    rest.prune()
                    self._note("prune", rest.node, None, (alpha, beta))
                break
        assert best is not None
        if rules.fails_hard:
            best = min(max(best, given[0]), given[1])
        if rules.prunes and _is_bounded(node, rules.fails_hard, best in given):
            node.bound = "upper" if best <= given[0] else "lower" if best >= given[1] else "exact"
        return best, alpha, beta


def _prefers(node: Node, rank: Rank, best: Rank, child: Node) -> bool:
    if node.kind == nodes.PLAYER:
        assert child.values is not None and node.values is not None and node.mover is not None
        return child.values[node.mover] > node.values[node.mover]
    return rank > best if node.kind == nodes.MAX else rank < best


def _is_bounded(node: Node, fails_hard: bool, is_at_edge: bool) -> bool:
    """A value outside the window is still exact if every child's is."""
    return (fails_hard and is_at_edge) or any(
        child.pruned or child.bound != "exact" for child in node.children
    )
