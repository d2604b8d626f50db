"""A winning strategy outside a search's memory, and as a file. docs/files.md gives the format."""

from __future__ import annotations

import functools
import lzma
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from plywise.engines.threats.lines import Key, Lines, Stones
from plywise.support import storage
from plywise.support.errors import FormatError

KIND, VERSION = "proof", 1
_MOST_FOLLOWED, _NEAR = 100, 64
_FOR_WORDS = [{"id": lzma.FILTER_LZMA2, "lc": 0, "lp": 2, "pb": 2}]


class Node(NamedTuple):
    """As in `strategies.py`. Other nodes are known by their places, which are earlier."""

    point: int
    usual: int
    listed: tuple[tuple[int, int], ...] = ()


_NOTHING = Node(-1, 0)


def copier(read: Callable[[int], Node | None], put: Callable[[Node], int]) -> Callable[[int], int]:
    """It copies a strategy, and gives its new number. Where `read` gives no node, it stops."""

    @functools.cache
    def copy(number: int) -> int:
        if not number or (old := read(number)) is None:
            return 0
        usual, listed = copy(old.usual), [(reply, copy(n)) for reply, n in old.listed]
        return put(Node(old.point, usual, tuple(pair for pair in listed if pair[1] != usual)))

    return copy


@dataclass
class Proof:
    checksum: int
    """Of the lines."""
    attackers: Stones
    defenders: Stones
    """With the attacker's first move, if there is one to make."""
    first: int | None = None
    answers: dict[int, int] = field(default_factory=dict)
    """The node for each reply that is beaten. Their images under a symmetry are left out."""
    unproven: list[int] = field(default_factory=list)
    tried: int = 0
    """The nodes that a search of each of those has had."""
    lemmas: dict[int, dict[Key, int]] = field(default_factory=dict)
    """For each of those, the nodes that win positions on the way. They only spare a search."""
    is_book: bool = False
    is_whole: bool = True
    """If not, small strategies are left out, for a search to find again."""
    nodes: list[Node] = field(default_factory=lambda: [_NOTHING])

    @functools.cached_property
    def _places(self) -> dict[Node, int]:
        return {node: place for place, node in enumerate(self.nodes)}

    def put(self, node: Node) -> int:
        if self._places.setdefault(node, len(self.nodes)) == len(self.nodes):
            self.nodes.append(node)
        return self._places[node]

    def without_small_parts(self, least: int) -> Proof:
        sizes = [0]
        for node in self.nodes[1:]:
            below = {node.usual, *(child for _, child in node.listed)}
            sizes.append(min(1 + sum(sizes[each] for each in below), least))
        kept = replace(self, nodes=[_NOTHING], lemmas={}, is_whole=False)
        copy = copier(lambda n: self.nodes[n] if sizes[n] == least else None, kept.put)
        kept.answers = {reply: copy(root) for reply, root in self.answers.items()}
        return kept

    def compacted(self) -> Proof:
        """Without the nodes that nothing leads to."""
        kept = replace(self, nodes=[_NOTHING])
        copy = copier(self.nodes.__getitem__, kept.put)
        kept.answers = {reply: copy(root) for reply, root in self.answers.items()}
        kept.lemmas = {
            reply: {key: copy(root) for key, root in own.items()}
            for reply, own in self.lemmas.items()
        }
        return kept

    def _follow(self, lines: Lines, own: Stones, replies: list[int]) -> Iterator[int | None]:
        """The defender's stones in the order given, and then in as many others as is quick."""
        seen, other = set[tuple[int, Stones]](), frozenset(replies)

        def walk(place: int, parent: int, mine: Stones, theirs: Stones) -> Iterator[int | None]:
            point, fours = self.nodes[place].point, lines.winning_points(theirs, mine)
            if fours and point not in fours:
                place, point = parent, min(fours)
            if (mine, theirs) == (own, other):
                yield point if place and point not in own else None
            elif place and point in own - mine and (place, theirs) not in seen:
                if len(seen) == _MOST_FOLLOWED:
                    return
                seen.add((place, theirs))
                node = self.nodes[place]
                for reply in (each for each in replies if each not in theirs):
                    child = dict(node.listed).get(reply, node.usual)
                    yield from walk(child, place, mine | {point}, theirs | {reply})

        for reply in filter(self.answers.__contains__, replies):
            yield from walk(self.answers[reply], 0, self.attackers, self.defenders | {reply})

    def point_for(self, lines: Lines, own: Stones, replies: list[int]) -> int | None:
        """One that wins for the side to move, if the strategy reaches this position."""
        is_start = own | {self.first} == self.attackers and frozenset(replies) == self.defenders
        if is_start and not self.unproven:
            return None if self.first in own else self.first
        for image in lines.symmetries:
            mine, theirs = frozenset(image[n] for n in own), [image[n] for n in replies]
            if mine >= self.attackers and self.defenders.issubset(theirs):
                for point in self._follow(lines, mine, theirs):
                    if point is not None:
                        return image.index(point)
        return None


def _packed(numbers: list[int]) -> Any:
    data = np.array(numbers, "<i4").tobytes()
    return np.frombuffer(lzma.compress(data, filters=_FOR_WORDS), np.uint8)


def stored(proof: Proof, game: dict[str, Any]) -> storage.Stored:
    def back(place: int, child: int) -> int:
        """A far child is shared by many, so its own place packs better than its distance."""
        return child - place if child and place - child < _NEAR else child

    nodes = list(enumerate(proof.nodes))[1:]
    columns = {
        "points": [node.point for _, node in nodes],
        "usual": [back(place, node.usual) for place, node in nodes],
        "counts": [len(node.listed) for _, node in nodes],
        "replies": [reply for _, node in nodes for reply, _ in node.listed],
        "children": [back(place, child) for place, node in nodes for _, child in node.listed],
    }
    details = {
        name: getattr(proof, name) for name in ("checksum", "first", "tried", "is_whole", "is_book")
    }
    details |= {
        name: sorted(getattr(proof, name)) for name in ("attackers", "defenders", "unproven")
    }
    details["answers"] = list(map(list, proof.answers.items()))
    details["lemmas"] = [
        [reply, *key, place] for reply, own in proof.lemmas.items() for key, place in own.items()
    ]
    arrays = {name: _packed(numbers) for name, numbers in columns.items()}
    return storage.Stored(KIND, VERSION, game, details, arrays)


class _StoredNodes(Sequence[Node]):
    """Each is made when it is asked for, since a game needs few of a book's."""

    def __init__(self, arrays: Mapping[str, Any]) -> None:
        self._columns = {
            name: np.frombuffer(lzma.decompress(each.tobytes()), "<i4")
            for name, each in arrays.items()
        }
        self._ends = np.cumsum(np.append(0, self._columns["counts"]))

    def __len__(self) -> int:
        return len(self._ends)

    def __getitem__(self, place: Any) -> Any:
        if not place:
            return _NOTHING
        own, listed = self._columns, slice(*self._ends[place - 1 : place + 1])
        point, given = int(own["points"][place - 1]), own["children"][listed].tolist()
        usual, *children = (n + place * (n < 0) for n in (int(own["usual"][place - 1]), *given))
        return Node(
            point, usual, tuple(zip(own["replies"][listed].tolist(), children, strict=True))
        )


def _restored(found: storage.Stored, lazily: bool) -> Proof:
    nodes, details = _StoredNodes(found.arrays), found.details
    fields: dict[str, Any] = {**details, "answers": dict(details["answers"])}
    fields["nodes"] = nodes if lazily else list(nodes)
    fields.update((name, frozenset(details[name])) for name in ("attackers", "defenders"))
    fields["lemmas"] = {}
    for reply, own, other, place in details["lemmas"]:
        fields["lemmas"].setdefault(reply, {})[tuple(own), tuple(other)] = place
    return Proof(**fields)


def read(path: storage.FilePath, lines: Lines, lazily: bool = False) -> Proof:
    """If `lazily`, no node can be added."""
    found = storage.read(path, {KIND: VERSION})
    if found.details.get("checksum") != lines.checksum:
        raise FormatError(
            f"{path} is a proof for other winning lines, those of {found.game['name']}."
        )
    return _restored(found, lazily)


def is_proof(path: object) -> bool:
    header = storage.header_of(path) if isinstance(path, str | os.PathLike) else None
    return header is not None and header["kind"] == KIND
