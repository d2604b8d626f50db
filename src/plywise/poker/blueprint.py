"""A strategy for the whole hand, over the card and bet abstractions, and its file."""

from __future__ import annotations

import functools
import os
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.poker.buckets import Buckets
from plywise.poker.cfr.tree import DEAL, DECISION, Node
from plywise.support import storage
from plywise.support.errors import FormatError

KIND, VERSION = "blueprint", 1
VALUE_STEPS = 8
"""A stored value counts so many steps to the larger stake."""
NODE = np.dtype(
    [
        *((name, np.int32) for name in ("kind", "player", "street", "first", "count")),
        ("stakes", np.float32, 2),
    ]
)
"""Nodes are breadth first, and `count` children stand together from `first`."""
_PACKED = {"policy": np.uint8, "values": np.int8}


def flattened(root: Node) -> NDArray[Any]:
    rows, streets = [], [0]
    for node, street in zip(root.walk(), streets, strict=True):
        rows.append((node.kind, node.player, street, len(streets), len(node.children), node.stakes))
        streets += [street + (node.kind == DEAL)] * len(node.children)
    return np.array(rows, NODE)


def tree_arrays(nodes: NDArray[Any]) -> dict[str, NDArray[Any]]:
    return {name: nodes[name] for name in NODE.names or ()}


def tree_from(stored: storage.Stored) -> NDArray[Any]:
    nodes = np.zeros(len(stored.arrays["kind"]), NODE)
    for name in NODE.names or ():
        nodes[name] = stored.arrays[name]
    return nodes


class Blueprint:
    def __init__(
        self, nodes: NDArray[Any], centres: NDArray[Any], policy: NDArray[Any], values: NDArray[Any]
    ) -> None:
        """By node and bucket: the weight of the action that leads there, and the mover's value."""
        self.nodes, self.buckets, self.policy, self.values = nodes, Buckets(centres), policy, values

    def children(self, node: int) -> range:
        first = int(self.nodes["first"][node])
        return range(first, first + self.nodes["count"][node])

    def mix(self, node: int, board: Sequence[int]) -> NDArray[Any]:
        """The chance of each action with each hand."""
        weights = self.policy[self.children(node)].astype(float)[:, self.buckets.of_hands(board)]
        chances: NDArray[Any] = weights / weights.sum(axis=0)
        return chances

    def worth(self, node: int, board: Sequence[int]) -> NDArray[Any]:
        """Of each hand to the mover, in units of the larger stake."""
        values: NDArray[Any] = self.values[node, self.buckets.of_hands(board)] / VALUE_STEPS
        return values

    def subtree(self, node: int) -> Node:
        kind, player, _, _, _, stakes = self.nodes[node].item()
        children = self.children(node)
        mix = self.policy[children] if kind == DECISION else None
        return Node(kind, player, tuple(stakes.tolist()), list(map(self.subtree, children)), mix)

    def save(self, path: storage.FilePath, game: dict[str, Any], details: dict[str, Any]) -> None:
        packed = {
            name: np.frombuffer(zlib.compress(getattr(self, name).tobytes()), np.uint8)
            for name in _PACKED
        }
        arrays = tree_arrays(self.nodes) | packed | {"centres": self.buckets.centres}
        storage.write(path, storage.Stored(KIND, VERSION, game, details, arrays))


@functools.lru_cache(maxsize=4)
def _read(path: str, *_: int) -> Blueprint:
    stored = storage.read(path, {KIND: VERSION})
    try:
        nodes = tree_from(stored)
        policy, values = (
            np.frombuffer(zlib.decompress(stored.arrays[name].data), kind).reshape(len(nodes), -1)
            for name, kind in _PACKED.items()
        )
        return Blueprint(nodes, stored.arrays["centres"], policy, values)
    except (KeyError, ValueError, IndexError, zlib.error):
        raise FormatError(f"{path} is damaged: its arrays do not make a blueprint.") from None


def open_blueprint(path: Any) -> Blueprint:
    """It is read again only if the file has changed."""
    if not isinstance(path, str | os.PathLike):
        raise FormatError(f"For hold'em, weights= takes a blueprint's file, not {path!r:.80}.")
    try:
        status = os.stat(os.path.expanduser(path))
    except OSError as error:
        raise FormatError(f"Cannot read {path}: {error.strerror}.") from None
    return _read(os.fspath(path), status.st_mtime_ns, status.st_ino)
