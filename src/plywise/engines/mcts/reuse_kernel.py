"""Sliding one subtree to the front. Children lie after their parent, so one pass does it."""

from __future__ import annotations

from typing import Any

from plywise.engines.mcts.nodes import NODE, edge_at, node_at, rave_at, search_at
from plywise.engines.mcts.proofs import proof_at
from plywise.engines.run import path as paths
from plywise.runtime import kernels as rule
from plywise.runtime.abi import WORD
from plywise.runtime.kernels import int32s, kernel, routine, words

_NODE_WORDS = NODE.itemsize // WORD


@routine
def slide_subtree(search: Any, root: int) -> None:
    """`marks` starts as zeros, and gets for each node to keep its parent's new index plus 1."""
    size, marks = 0, int32s(search.marks)
    marks[root] = 1
    for index in range(root, search.tree_size):
        if not marks[index]:
            continue
        if rule.stop_requested(search.rules):
            paths.fail(search, paths.STOPPED)
            return
        parent, node = node_at(search.tree, marks[index] - 1), node_at(search.tree, index)
        if size and parent.first == index:
            parent.first = size
        for child in range(node.first, node.first + node.count):
            marks[child] = size + 1
        for place in range(search.players + 1 if node.is_proven else 0):
            proof_at(search, size)[place] = proof_at(search, index)[place]
        if search.has_rave:
            kept, rave = rave_at(search.rave, size), rave_at(search.rave, index)
            kept.total, kept.visits, kept.slot = rave.total, rave.visits, rave.slot
        paths.copy_move(search, edge_at(search, size), edge_at(search, index))
        for word in range(_NODE_WORDS):
            words(search.tree)[size * _NODE_WORDS + word] = words(search.tree)[
                index * _NODE_WORDS + word
            ]
        size += 1
    search.tree_size = size


@kernel("tree reuse")
def keep_subtree(address: int, root: int) -> int:
    slide_subtree(search_at(address, 0), root)
    return 0
