"""Replays a claimed win on 15x15 against every defence, sharing no code with the game or solver."""

import functools
from collections import Counter

SIDE = 15
POINTS = [f"{letter}{row}" for row in range(1, SIDE + 1) for letter in "abcdefghijklmno"]
LINES = [
    frozenset(POINTS[(row + n * down) * SIDE + column + n * across] for n in range(5))
    for row in range(SIDE)
    for column in range(SIDE)
    for down, across in ((0, 1), (1, 0), (1, 1), (1, -1))
    if row + 4 * down < SIDE and 0 <= column + 4 * across < SIDE
]
THROUGH = {point: [line for line in LINES if point in line] for point in POINTS}


@functools.lru_cache(10_000)
def _nearly_full(own):
    counts = Counter(line for point in own for line in THROUGH[point])
    return [line - own for line, count in counts.items() if count >= 3]


def gaps(own, other, size):
    return {gap for gap in _nearly_full(own) if len(gap) == size and not gap & other}


def winning_points(own, other):
    return set().union(*gaps(own, other, 1))


def wins_at_once(own, other):
    """In one ply or three, or else None."""
    if winning_points(own, other):
        return 1
    partners = Counter(point for gap in gaps(own, other, 2) for point in gap)
    must_block = winning_points(other, own)
    doubles = {point for point, count in partners.items() if count > 1}
    return 3 if any(must_block <= {point} for point in doubles) else None


def longest_defence(moves, choose, plies):
    """The most plies that the side to move needs, playing `choose(moves)`. Fails past `plies`."""
    known = {}

    def attack(line, own, other, left):
        if (own, other) not in known:
            known[own, other] = wins_at_once(own, other) or defend(line, own, other, left)
        assert known[own, other] <= left, line
        return known[own, other]

    def defend(line, own, other, left):
        assert left > 3, line
        move = choose(line)
        assert move in POINTS and move not in own | other
        own |= {move}
        assert not winning_points(other, own), line
        replies = [point for point in POINTS if point not in own and point not in other]
        return 2 + max(attack([*line, move, r], own, other | {r}, left - 2) for r in replies)

    seat = len(moves) % 2
    return attack(moves, frozenset(moves[seat::2]), frozenset(moves[1 - seat :: 2]), plies)
