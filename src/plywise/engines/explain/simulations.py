"""The top of a Monte Carlo search's tree, as nodes that can be shown."""

from __future__ import annotations

from plywise.core.blame import blaming
from plywise.core.game import Game
from plywise.core.history import advance, bare_copy
from plywise.core.notation import name_of
from plywise.engines.explain import nodes
from plywise.engines.explain.nodes import Node
from plywise.engines.mcts.trees import Tree
from plywise.engines.search.engine import Memory
from plywise.engines.search.settings import Settings
from plywise.engines.searching import run_search


def simulated(game: Game, settings: Settings, depth: int, is_opposed: bool) -> Node:
    """Means are MAX's, or where the players are not opposed, of the player who made the move."""
    memory: Memory = {}
    result = run_search(game, settings, memory)
    root = Node("", nodes.LEAF, value=result.value, visits=result.nodes)
    if "trees" in memory:
        tree: Tree = memory["trees"][0][0]
        player = max(int(tree.nodes["mover"][0]), 0)
        total = sum(result.values) * (len(result.values) > 1)

        def fill(node: Node, index: int, position: Game, left: int) -> None:
            visited = [
                child
                for child in tree.children(index)
                if tree.nodes["visits"][child] or tree.proof(child) is not None
            ]
            if not visited or not left:
                return
            mover = node.mover = int(tree.nodes["mover"][index])
            node.kind = nodes.kind_of(mover, player, is_opposed)
            for child in sorted(visited, key=lambda each: -tree.nodes["visits"][each]):
                move, mean = tree.table.read_move(tree.edges[child]), tree.mean(child)
                with blaming(position):
                    name = name_of(bare_copy(position), move)
                is_turned = is_opposed and max(mover, 0) != player
                odds = float(tree.nodes["prior"][child]) if mover < 0 else None
                below = Node(
                    name,
                    nodes.LEAF,
                    move,
                    probability=odds,
                    value=total - mean if is_turned else mean,
                    visits=int(tree.nodes["visits"][child]),
                )
                node.children.append(below)
                if left > 1:
                    fill(below, child, advance(position, [move]), left - 1)
            node.best = node.children[0] if mover >= 0 else None

        fill(root, 0, game, depth)
        root.best = next(
            (child for child in root.children if result.line and child.move == result.move), None
        )
    return root
