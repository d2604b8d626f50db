"""Proof-number search over the first moves, with the depth-first search at its leaves.

A budget has to be enough for the longest line, and then pays for every poor move as well. Here
the work goes to the move that has the least left to prove. A position's `need` is on the scale of
budgets, so it is like the logarithm of a proof number. Only the kernels ever decide a win.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

from plywise.engines.threats.board import NO_POINT, SEVERAL
from plywise.engines.threats.lines import Key, Lines, Stones
from plywise.engines.threats.space import Space

_LEAF_NODES, _GLANCE_NODES, _OUT_OF_REACH, _SHORTFALL = 10_000, 200, 80, 4
"""A leaf that needs more than is in reach only gets a glance. Then it needs more than it had."""
_EASY, _EASY_NODES, _WORSE_THAN_PASSING, _LEAST_NEED = 32, 30_000, 3, 10
"""Replies that take only an easy budget are left to the kernel, as are those that look useless."""
_SOFTNESS, _DOUBT, _EXPLORING, _HOPELESS = 6.0, 3.0, 10.0, 1e4
_MOST_MOVES, _SIBLINGS, _WORTH_SAVING, _POSITION_BYTES = 12, 3, 30, 3000


@dataclass(eq=False, slots=True, weakref_slot=True)
class _Position:
    """The attacker is to move."""

    key: Key
    need: float
    node: int | None = None
    attempts: list[_Attempt] | None = None
    untried: list[tuple[int, float]] = field(default_factory=list)
    """The least likely first."""
    first_need: float = 0
    visits: int = 0


@dataclass(eq=False, slots=True)
class _Attempt:
    point: int
    doubt: float
    need: float
    visits: int = 0
    unbeaten: dict[int, float] | None = None
    """The need after each reply."""
    children: dict[int, _Position] = field(default_factory=dict)
    answers: list[int] = field(default_factory=list)
    """The nodes that have beaten replies, which are tried on others."""
    tried: dict[int, int] = field(default_factory=dict)
    """For each reply, how many of those."""


def _with(points: tuple[int, ...], point: int) -> tuple[int, ...]:
    return points if point == NO_POINT else tuple(sorted((*points, point)))


def _soft_maximum(needs: list[float]) -> float:
    most = max(needs, default=0)
    total = sum(math.exp((need - most) / _SOFTNESS) for need in needs)
    return most + _SOFTNESS * math.log(total or 1)


def _promise(attempt: _Attempt) -> float:
    """The network errs, so a move that has had many visits gives way."""
    return attempt.need + _DOUBT * attempt.doubt + _EXPLORING * math.log(1 + attempt.visits)


class BestFirst:
    def __init__(self, lines: Lines, space: Space, own: Stones, other: Stones, memory: int) -> None:
        self._lines, self._space, self._memory = lines, space, memory
        self.hints: dict[Key, int] = {}
        """Nodes that have won positions before."""
        self._root = _Position((tuple(sorted(own)), tuple(sorted(other))), 0)
        self._positions = WeakValueDictionary[Key, _Position]()

    @property
    def node(self) -> int | None:
        return self._root.node

    @property
    def is_finished(self) -> bool:
        """It has won, or has no move left to try."""
        return self.node is not None or self._root.need >= _HOPELESS

    @property
    def is_full(self) -> bool:
        return self._space.is_crowded or len(self._positions) * _POSITION_BYTES > self._memory

    def lemmas(self) -> dict[Key, int]:
        """The positions that it took work to win, below those that are not yet won."""
        known = self._positions.values()
        return {each.key: each.node for each in known if each.node and each.visits >= _WORTH_SAVING}

    def grow(self, is_enough: Callable[[], bool]) -> None:
        while not (self.is_finished or self.is_full or is_enough()):
            self._visit(self._root)

    def _win(self, position: _Position, node: int) -> None:
        position.node, position.attempts, position.untried = node, [], []
        self._space.enter(*position.key)
        self._space.keep_win(node)

    def _simulate(self, position: _Position, nodes: list[int]) -> None:
        self._space.enter(*position.key)
        if (node := next(filter(self._space.wins_by, nodes), None)) is not None:
            self._win(position, node)

    def _expand(self, position: _Position) -> None:
        space = self._space
        space.enter(*position.key)
        if (hint := self.hints.get(position.key)) and space.wins_by(hint):
            position.visits = _WORTH_SAVING
            return self._win(position, hint)
        node = space.deepen(_LEAF_NODES if position.need < _OUT_OF_REACH else _GLANCE_NODES)
        if node is not None:
            return self._win(position, node)
        images, moves = self._lines.keeping(*position.key), dict[int, tuple[int, float]]()
        for point, logit in space.moves()[: _MOST_MOVES * len(images)]:
            moves.setdefault(min(image[point] for image in images), (point, -logit))
        position.first_need = max(position.need, space.budget + _SHORTFALL)
        position.attempts, position.untried = [], list(moves.values())[::-1]
        return None

    def _visit(self, position: _Position) -> None:
        position.visits += 1
        if position.attempts is None:
            self._expand(position)
        elif position.attempts:
            self._pursue(position, min(position.attempts, key=_promise))
        attempts = position.attempts or []
        if position.untried and (not attempts or attempts[-1].visits):
            point, doubt = position.untried.pop()
            position.attempts = attempts = [
                *attempts,
                _Attempt(point, doubt, position.first_need + doubt),
            ]
        needs = (each.need + _DOUBT * (each.doubt - attempts[0].doubt) for each in attempts)
        position.need = min(needs, default=_HOPELESS)

    def _child(self, position: _Position, attempt: _Attempt, reply: int, need: float) -> _Position:
        if reply not in attempt.children:
            key = _with(position.key[0], attempt.point), _with(position.key[1], reply)
            attempt.children[reply] = self._positions.setdefault(key, _Position(key, need))
        return attempt.children[reply]

    def _pursue(self, position: _Position, attempt: _Attempt) -> None:
        attempt.visits += 1
        if attempt.unbeaten is None:
            self._space.enter(*position.key)
            replies = self._space.replies(attempt.point)
            bar = max([_EASY, *(need + _WORSE_THAN_PASSING for _, need in replies[:1])])
            kept = replies[:1] + [each for each in replies[1:] if each[1] > bar]
            attempt.unbeaten = {reply: max(need, _LEAST_NEED) for reply, need in kept}
        elif attempt.unbeaten:
            self._answer(position, attempt, attempt.unbeaten)
        if not attempt.unbeaten:
            self._conclude(position, attempt)
        if attempt.unbeaten:
            attempt.need = _soft_maximum(list(attempt.unbeaten.values()))

    def _answer(self, position: _Position, attempt: _Attempt, unbeaten: dict[int, float]) -> None:
        """The hardest reply first. Then a pass, since what beats that beats most replies."""
        is_pass_due = attempt.answers and NO_POINT in unbeaten
        reply = NO_POINT if is_pass_due else max(unbeaten, key=unbeaten.__getitem__)
        child = self._child(position, attempt, reply, unbeaten[reply])
        if child.node is None and (new := attempt.answers[attempt.tried.get(reply, 0) :]):
            self._simulate(child, new[::-1][:_SIBLINGS])
            attempt.tried[reply] = len(attempt.answers)
        if child.node is None:
            self._visit(child)
        if child.node is None:
            unbeaten[reply] = child.need
            return
        del unbeaten[reply]
        if child.node not in attempt.answers:
            attempt.answers.append(child.node)
        for other in list(unbeaten) if reply == NO_POINT else ():
            sibling = self._child(position, attempt, other, unbeaten[other])
            if sibling.node is None:
                self._simulate(sibling, [child.node])
            if sibling.node is not None:
                del unbeaten[other]

    def _conclude(self, position: _Position, attempt: _Attempt) -> None:
        """The kernel faces every reply, and finds the answers to the hard ones in its table."""
        space = self._space
        space.enter(*position.key)
        node, reply = space.attempt(attempt.point, _EASY, _EASY_NODES * attempt.visits)
        if node is not None:
            self._win(position, node)
        elif reply != SEVERAL and reply not in attempt.children:
            attempt.unbeaten = {reply: _EASY}
        elif reply != SEVERAL and space.is_stopped:
            attempt.visits *= 2
        else:
            position.attempts = [each for each in position.attempts or () if each is not attempt]
