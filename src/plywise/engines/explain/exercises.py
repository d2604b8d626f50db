"""Trees for exercises in alpha-beta, with a chosen shape and amount of pruning."""

from __future__ import annotations

import math
import random
from collections.abc import Sequence
from typing import Any

from plywise.support import options
from plywise.support.errors import FormatError, LimitExceeded, unknown

_MOST_LEAVES, _MOST_LEVELS, _LEAST_RANGE = 256, 8, 20
_CHANGES_A_LEAF, _MOST_CHANGES = 12, 20_000


class _Shape:
    """A tree is the list of its leaves, and a node is its level and its first leaf."""

    def __init__(self, widths: Sequence[int], maximises: bool) -> None:
        self._widths, self._sign = widths, 1 if maximises else -1
        self.sizes = [math.prod(widths[level:]) for level in range(len(widths) + 1)]

    def _side(self, level: int) -> int:
        return -self._sign if level % 2 else self._sign

    def _blocks(self, leaves: list[int], level: int) -> list[list[int]]:
        size = self.sizes[level + 1]
        return [leaves[first : first + size] for first in range(0, len(leaves), size)]

    def searched(
        self, leaves: list[int], level: int = 0, alpha: float = -math.inf, beta: float = math.inf
    ) -> tuple[float, int]:
        """The value for the side to move, and how many leaves alpha-beta reads."""
        if level == len(self._widths):
            return self._side(level) * leaves[0], 1
        best, read = -math.inf, 0
        for block in self._blocks(leaves, level):
            value, count = self.searched(block, level + 1, -beta, -max(alpha, best))
            best, read = max(best, -value), read + count
            if best >= beta:
                break
        return best, read

    def best_first(self, leaves: list[int], level: int = 0) -> list[int]:
        if level == len(self._widths):
            return leaves
        blocks = [self.best_first(each, level + 1) for each in self._blocks(leaves, level)]
        blocks.sort(key=lambda block: -self._side(level) * block[0])
        return [leaf for block in blocks for leaf in block]

    def ever_better(self, leaves: list[int], level: int = 0) -> list[int]:
        """Each move's leaves all beat those of the moves before it, so nothing is pruned."""
        if level == len(self._widths):
            return leaves
        blocks = self._blocks(sorted(leaves, reverse=self._side(level) < 0), level)
        return [leaf for block in blocks for leaf in self.ever_better(block, level + 1)]

    def changed(self, leaves: list[int], rng: random.Random) -> list[int]:
        """Two leaves swapped, or two subtrees of a level."""
        size, other = self.sizes[rng.choice([-1, rng.randrange(1, len(self.sizes))])], leaves[:]
        one, two = (slice(n, n + size) for n in rng.choices(range(0, len(leaves), size), k=2))
        other[one], other[two] = leaves[two], leaves[one]
        return other

    def nested(self, leaves: list[int], level: int = 0) -> Any:
        if level == len(self._widths):
            return leaves[0]
        return [self.nested(block, level + 1) for block in self._blocks(leaves, level)]


def _widths(shape: Any) -> list[int]:
    if not isinstance(shape, list | tuple) or not 0 < len(shape) <= _MOST_LEVELS:
        raise FormatError(
            f"A shape is the moves at each of 1 to {_MOST_LEVELS} levels, such as (3, 2, 2), "
            f"not {shape!r:.60}."
        )
    widths = [options.whole_number("The moves at a level", each, 1) for each in shape]
    if math.prod(widths) > _MOST_LEAVES:
        raise LimitExceeded(f"The limit is {_MOST_LEAVES} leaves, not {math.prod(widths):,}.")
    return widths


def _wanted(pruned: Any, most: int) -> int:
    if pruned is None or pruned == "most":
        return most if pruned else (most + 1) // 2
    if options.whole_number("pruned", pruned, 0) > most:
        raise FormatError(f"Even in the best order, only {most} leaves of that shape are pruned.")
    return int(pruned)


def exercise(
    shape: Sequence[int] = (3, 3),
    *,
    pruned: int | str | None = None,
    root: str = "max",
    seed: int = 0,
) -> list[Any]:
    """A tree of nested lists for `explain`, in which alpha-beta leaves `pruned` leaves unread.

    `shape` has the number of moves at each level. `pruned` may be `"most"`, and is half of that
    if not given. No two leaves are equal, so the answer does not depend on how ties are treated.
    """
    if root not in ("max", "min"):
        raise unknown("root", root, ("max", "min"))
    tree = _Shape(_widths(shape), root == "max")
    rng, count = random.Random(options.whole_number("seed", seed, -(1 << 64))), tree.sizes[0]
    leaves = rng.sample(range(1, max(2 * count, _LEAST_RANGE)), count)
    most = count - tree.searched(tree.best_first(leaves))[1]
    wanted = _wanted(pruned, most)

    def gap(leaves: list[int]) -> int:
        return abs(count - tree.searched(leaves)[1] - wanted)

    # A walk that never strays further. It goes on once it is there, to hide where it began.
    leaves = min(leaves, tree.best_first(leaves), tree.ever_better(leaves), key=gap)
    least = gap(leaves)
    for changes in range(_MOST_CHANGES):
        if least == 0 and changes > _CHANGES_A_LEAF * count:
            return list(tree.nested(leaves))
        if (own := gap(other := tree.changed(leaves, rng))) <= least:
            leaves, least = other, own
    raise FormatError(
        f"No tree of that shape was found with exactly {wanted} leaves pruned. The nearest has "
        f"{count - tree.searched(leaves)[1]}."
    )
