"""A game in extensive form, as flat lists in depth-first order. Nothing here recurses."""

from __future__ import annotations

import functools
import hashlib
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from plywise.core.game import CHANCE
from plywise.core.values import Shared
from plywise.engines.equilibria.exact import Number
from plywise.support.limits import SUM_TOLERANCE

Payoffs = tuple[Number, ...]
Behaviour = list[tuple[Number, ...]]
"""For each information set, the probability of each action."""
NO_SET = -1
_MOVES_IN_A_NAME = 12


class Turn(NamedTuple):
    """What can be done at a node. Many nodes share one."""

    player: int
    actions: tuple[str, ...]
    """Names, all different."""
    moves: tuple[Any, ...]
    odds: tuple[Number, ...] = ()
    lasting_names: tuple[str, ...] = ()
    """As stored files have them, if not as in `actions`."""


def distinct(labels: Sequence[str], blank: str = "") -> tuple[str, ...]:
    """An empty label becomes its number, and labels that are alike get theirs added."""
    names = [
        " ".join(label.split()) or f"{blank}{number}" for number, label in enumerate(labels, 1)
    ]
    while len(counts := Counter(names)) < len(names):
        names = [
            f"{name} #{number}" if counts[name] > 1 else name
            for number, name in enumerate(names, 1)
        ]
    return tuple(names)


@functools.lru_cache(maxsize=4096)
def surely(action: int, count: int) -> tuple[int, ...]:
    return tuple(int(each == action) for each in range(count))


@dataclass(eq=False, repr=False)
class Tree(Shared):
    players: tuple[str, ...]
    turns: list[Any] = field(default_factory=list)
    """Each node's `Turn`, or `None` at an ending."""
    payoffs: list[Any] = field(default_factory=list)
    """At each ending."""
    keys: dict[int, Hashable] = field(default_factory=dict)
    """Nodes with one key are an information set. A node with none is alone in its own."""
    set_labels: dict[Hashable, str] = field(default_factory=dict)
    node_labels: dict[int, str] = field(default_factory=dict)
    outcomes: dict[int, tuple[str, Payoffs]] | None = None
    """What a file paid at each node on the way, only to write it back."""
    title: str = ""
    comment: str = ""

    def __len__(self) -> int:
        return len(self.turns)

    def __repr__(self) -> str:
        return f"<tree of {len(self):,} nodes>"

    def add(self, turn: Turn | None, payoffs: Payoffs | None = None, key: Hashable = None) -> None:
        if key is not None:
            self.keys[len(self.turns)] = key
        self.turns.append(turn)
        self.payoffs.append(payoffs)

    @functools.cached_property
    def sizes(self) -> list[int]:
        """Of the subtree at each node."""
        turns, sizes = self.turns, [1] * len(self)
        for node in reversed(range(len(self))):
            if (turn := turns[node]) is not None:
                end = node + 1
                for _ in turn.actions:
                    end += sizes[end]
                sizes[node] = end - node
        return sizes

    def children(self, node: int) -> list[int]:
        sizes, found, child = self.sizes, [], node + 1
        while child < node + sizes[node]:
            found.append(child)
            child += sizes[child]
        return found

    @functools.cached_property
    def links(self) -> tuple[list[int], list[int]]:
        """Each node's parent, and which of its actions leads to the node."""
        parents, actions, sizes = [0] * len(self), [0] * len(self), self.sizes
        for node, turn in enumerate(self.turns):
            if turn is not None:
                child = node + 1
                for action in range(len(turn.actions)):
                    parents[child], actions[child] = node, action
                    child += sizes[child]
        return parents, actions

    @functools.cached_property
    def _numbering(self) -> tuple[list[int], list[int]]:
        sets, keys = [NO_SET] * len(self), self.keys
        firsts: list[int] = []
        numbers: dict[Hashable, int] = {}
        for node, turn in enumerate(self.turns):
            if turn is not None and turn.player != CHANCE:
                new = len(firsts)
                sets[node] = numbers.setdefault(keys[node], new) if node in keys else new
                if sets[node] == new:
                    firsts.append(node)
        return sets, firsts

    @property
    def sets(self) -> list[int]:
        """Each node's information set. They are numbered as they first appear."""
        return self._numbering[0]

    @property
    def firsts(self) -> list[int]:
        """Each information set's first node."""
        return self._numbering[1]

    @functools.cached_property
    def set_turns(self) -> list[Turn]:
        return [self.turns[node] for node in self.firsts]

    @functools.cached_property
    def hides_information(self) -> bool:
        return len(self.firsts) < len(self) - self.sets.count(NO_SET)

    @functools.cached_property
    def endings(self) -> list[Payoffs]:
        """The different payoffs."""
        return [each for each in dict.fromkeys(self.payoffs) if each is not None]

    @functools.cached_property
    def usual_stake(self) -> float:
        """How much the first player's payoffs typically differ. A few huge ones do not count."""
        payoffs = sorted({each[0] for each in self.endings})
        middle = payoffs[len(payoffs) // 2]
        gaps = sorted(abs(each - middle) for each in payoffs if each != middle) or [1]
        return float(gaps[(len(gaps) - 1) // 2])

    def is_absent_minded(self) -> bool:
        """Whether one play can meet an information set twice, with a choice there."""
        ends: dict[int, int] = {}
        for node, number in enumerate(self.sets):
            if number != NO_SET and len(self.turns[node].actions) > 1:
                if node < ends.get(number, 0):
                    return True
                ends[number] = node + self.sizes[node]
        return False

    def unequal_sums(self) -> tuple[Payoffs, Payoffs] | None:
        """Two endings that show that the payoffs do not sum to a constant."""
        low, high = min(self.endings, key=sum), max(self.endings, key=sum)
        gap = sum(high) - sum(low)
        is_rounding = gap < 1 and gap <= SUM_TOLERANCE**1.5 * max(map(abs, low + high))
        return None if is_rounding else (low, high)

    def way_to(self, node: int) -> Iterator[str]:
        """The actions that lead to a node, last first."""
        parents, actions = self.links
        while node:
            yield self.turns[parents[node]].actions[actions[node]]
            node = parents[node]

    def name_of(self, node: int) -> str:
        if label := self.set_labels.get(self.keys.get(node), "").strip():
            return label
        way = [
            action
            for _, action in zip(range(_MOVES_IN_A_NAME + 1), self.way_to(node), strict=False)
        ]
        way[_MOVES_IN_A_NAME:] = ["..."] * (len(way) > _MOVES_IN_A_NAME)
        return ", ".join(reversed(way)) or "start"

    @functools.cached_property
    def set_names(self) -> list[str]:
        """The label, or else the way to the first node. A player's all differ."""
        names = list(map(self.name_of, self.firsts))
        for player in range(len(self.players)):
            own = self.sets_of(player)
            for number, name in zip(own, distinct([names[each] for each in own]), strict=True):
                names[number] = name
        return names

    def sets_of(self, player: int) -> list[int]:
        return [number for number, turn in enumerate(self.set_turns) if turn.player == player]

    def part(
        self,
        root: int,
        cut: Mapping[int, Payoffs],
        without: frozenset[tuple[int, int]] = frozenset(),
    ) -> tuple[Tree, list[int]]:
        """The subtree at `root`, and which of this tree's sets each of its own is.

        The nodes in `cut` become endings. `without` has the (set, action) pairs to leave out.
        """
        part, stack, sets = Tree(self.players), [root], self.sets
        while stack:
            turn = self.turns[node := stack.pop()]
            if turn is None or node in cut:
                part.add(None, cut.get(node, self.payoffs[node]))
                continue
            children = self.children(node)
            if without and turn.player != CHANCE:
                kept = [n for n in range(len(children)) if (sets[node], n) not in without]
                turn = Turn(
                    turn.player,
                    tuple(turn.actions[n] for n in kept),
                    tuple(turn.moves[n] for n in kept),
                )
                children = [children[n] for n in kept]
            part.add(turn, key=None if sets[node] == NO_SET else sets[node])
            stack += reversed(children)
        originals: list[Any] = [part.keys[node] for node in part.firsts]
        return part, originals

    @functools.cached_property
    def checksum(self) -> str:
        """Of all that a strategy depends on."""
        state = hashlib.sha256()
        for turn, payoffs, number in zip(self.turns, self.payoffs, self.sets, strict=True):
            head = (turn.player, turn.lasting_names or turn.actions, number) if turn else ()
            state.update(f"{head}{' '.join(map(str, turn.odds if turn else payoffs))};".encode())
        return state.hexdigest()[:16]


def player_names(count: int) -> tuple[str, ...]:
    return tuple(f"Player {number + 1}" for number in range(count))
