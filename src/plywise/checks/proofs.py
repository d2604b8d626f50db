"""Verifying a proof against every defence, in plain Python that shares nothing with the search.

Sets of points and of lines are ints. For each side, `planes[n]` has the lines that hold none of
the other's stones, and lack at most n + 1.

The defender has too many moves to try one by one, so each win comes with its zone: the points that
it needs, and for n from 0 to 3, the lines in which the defender may have at most n more stones.
Stones that keep within the zone never give the defender a four, nor take a point that is needed,
so the same strategy wins with them. If the defender passes and loses, only replies that break the
zone of that win need to be tried.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from plywise.engines.threats.lines import Lines
    from plywise.engines.threats.proofs import Proof

Planes = tuple[int, int, int, int, int]
Zone = tuple[int, int, int, int, int]
"""The points, and then the four sets of lines."""
_WORTH_KEEPING, _MOST_KEPT, _KEPT_EACH, _REPORT_EVERY = 6, 400_000, 8, 20_000


class Refuted(Exception):
    """Its argument is the points played, from the last."""


def _members(bits: int) -> Iterator[int]:
    while bits:
        yield (bits & -bits).bit_length() - 1
        bits &= bits - 1


def _gained(own: Planes, lines: int) -> Planes:
    a, b, c, d, e = own
    return a | b & lines, b | c & lines, c | d & lines, d | e & lines, e


def _blocked(own: Planes, lines: int) -> Planes:
    (a, b, c, d, e), others = own, ~lines
    return a & others, b & others, c & others, d & others, e & others


def _union(one: Zone, other: Zone) -> Zone:
    return (
        one[0] | other[0],
        one[1] | other[1],
        one[2] | other[2],
        one[3] | other[3],
        one[4] | other[4],
    )


class Checker:
    def __init__(self, lines: Lines, proof: Proof, report: Callable[[int], object]) -> None:
        self._lines, self._proof, self._report, self.positions = lines, proof, report, 0
        self._masks = [sum(1 << point for point in line) for line in lines.lines]
        self._through = [
            sum(1 << number for number, line in enumerate(lines.lines) if point in line)
            for point in range(len(lines.moves))
        ]
        self._known: dict[tuple[int, int, int], list[tuple[int, Zone]]] = {}
        self._points_of = functools.lru_cache(1 << 16)(self._covered)

    def _covered(self, lines: int) -> int:
        points = 0
        for line in _members(lines):
            points |= self._masks[line]
        return points

    def _planes(self, own: int, other: int) -> Planes:
        lacking = [
            (n, (mask & ~own).bit_count()) for n, mask in enumerate(self._masks) if not mask & other
        ]
        a, b, c, d, e = (
            sum(1 << n for n, count in lacking if count <= most) for most in range(1, 6)
        )
        return a, b, c, d, e

    def _with_more(self, zone: Zone, stones: int) -> Zone | None:
        """The zone once the defender has these too, if it can bear them."""
        needed, none, one, two, three = zone
        for point in _members(stones):
            lines = self._through[point]
            if needed >> point & 1 or none & lines:
                return None
            none, one, two = none | one & lines, one | two & lines, two | three & lines
        return needed, none, one, two, three

    def _wins(
        self,
        place: int,
        parent: int,
        own: Planes,
        other: Planes,
        mine: int,
        theirs: int,
    ) -> Zone:
        """With the attacker to move."""
        if own[0]:
            gaps = self._points_of(own[0]) & ~mine
            return gaps & -gaps, 0, 0, 0, 0
        point = self._proof.nodes[place].point
        if other[0]:
            fours = self._points_of(other[0]) & ~theirs
            if fours & fours - 1:
                raise Refuted([])
            if fours.bit_length() - 1 != point:
                place, point = parent, fours.bit_length() - 1
        if not place or theirs >> point & 1:
            raise Refuted([])
        # A strategy that beat other stones of the defender's can act as if they were still there.
        for before, known in self._known.get(key := (place, point, mine), ()):
            if zone := self._with_more(known, theirs & ~before):
                return zone
        began = self.positions = self.positions + 1
        if began % _REPORT_EVERY == 0:
            self._report(began)
        if not mine >> point & 1:
            own, other = _gained(own, self._through[point]), _blocked(other, self._through[point])
        try:
            zone = self._beats_all(place, own, other, mine | 1 << point, theirs)
        except Refuted as refutation:
            refutation.args[0].append(point)
            raise
        zone = _union(zone, (1 << point, *other[1:]))
        if self.positions - began >= _WORTH_KEEPING:
            if len(self._known) >= _MOST_KEPT:
                self._known.clear()
            self._known[key] = [(theirs, zone), *self._known.get(key, ())[:_KEPT_EACH]]
        return zone

    def _beats_all(self, place: int, own: Planes, other: Planes, mine: int, theirs: int) -> Zone:
        """With the defender to move, who has no four."""
        node = self._proof.nodes[place]
        listed, fours = dict(node.listed), own[0] and self._points_of(own[0]) & ~mine
        if fours & fours - 1:
            return fours, 0, 0, 0, 0
        if fours:
            zone, replies = (fours, 0, 0, 0, 0), fours
        else:
            needed, none, one, two, three = self._wins(node.usual, place, own, other, mine, theirs)
            zone = needed, one, two, three, three
            replies = needed | self._points_of(none) | sum(1 << reply for reply in listed)
        for reply in _members(replies & ~mine & ~theirs):
            lines, stone = self._through[reply], 1 << reply
            after = _blocked(own, lines), _gained(other, lines), mine, theirs | stone
            try:
                zone = _union(zone, self._wins(listed.get(reply, node.usual), place, *after))
            except Refuted as refutation:
                refutation.args[0].append(reply)
                raise
        return zone

    def unanswered(self) -> list[int]:
        """The defender's first replies that no strategy is given for. The others are verified."""
        proof, beaten = self._proof, set[int]()
        mine, before = (sum(1 << n for n in each) for each in (proof.attackers, proof.defenders))
        if self._planes(before, mine)[0] or (mine | before).bit_count() == len(self._lines.moves):
            raise Refuted([])
        keeping = [
            image
            for image in self._lines.symmetries
            if all({image[n] for n in each} == each for each in (proof.attackers, proof.defenders))
        ]
        for reply, place in proof.answers.items():
            theirs = before | 1 << reply
            try:
                self._wins(
                    place,
                    0,
                    self._planes(mine, theirs),
                    self._planes(theirs, mine),
                    mine,
                    theirs,
                )
            except Refuted as refutation:
                refutation.args[0].append(reply)
                raise
            beaten.update(image[reply] for image in keeping)
        return sorted({*range(len(self._lines.moves))} - beaten - proof.attackers - proof.defenders)
