"""What the best-first search asks about one position, which is the root. Lists go on the stack."""

from __future__ import annotations

from plywise.engines.threats import board, candidates, network, strategies
from plywise.engines.threats.attack_kernel import try_move
from plywise.engines.threats.board import (
    ATTACKER,
    BLOCK,
    DEFENDER,
    EMPTY,
    LONGEST,
    NO_POINT,
    SEVERAL,
    frame_at,
    move_at,
)
from plywise.runtime.kernels import int16s, kernel, no_literal, uint8s, words

_ANY_DOUBT, _FOR_GOOD = 1000, 1 << 30


@kernel("threat position")
def enter(address: int, ply: int) -> int:
    """Make the planes and keys, from `owners`."""
    search = board.search_at(address, 0)
    frame, owners, defenders = frame_at(search, ply), uint8s(search.owners), words(search.defenders)
    frame.key = 1
    for word in range(search.point_words):
        defenders[word] = 0
    for point in range(search.points):
        if owners[point] != EMPTY:
            frame.key = board.key_after(search, ply, owners[point], point)
        defenders[point >> 6] |= (owners[point] == DEFENDER) << (point & 63)
    frame.strict_key, frame.last = frame.key, search.points
    for word in range(search.line_words * BLOCK):
        board.planes_at(search, ply, 0)[word] = 0
    for line in range(search.lines):
        gaps = sides = 0
        for place in range(LONGEST):
            point = board.points_of(search, line)[place]
            gaps += owners[point] == EMPTY
            sides |= (point < search.points) << owners[point]
        for side in range(2):
            for plane in range(LONGEST if sides & 2 >> side else max(gaps - 1, 0), LONGEST):
                board.planes_at(search, ply, side)[BLOCK * (line >> 6) + plane] |= 1 << (line & 63)
    return 0


@kernel("threat moves")
def list_moves(address: int, ply: int) -> int:
    """Each with the logarithm of its probability."""
    search = board.search_at(address, 0)
    block, first = board.threat(search, ply, DEFENDER), move_at(search.moves, 0)
    if block != NO_POINT:
        first.point, first.score = block, 0
        return int(block != SEVERAL)
    network.judge(search, ply)
    return candidates.list_judged(search, ply, no_literal(_ANY_DOUBT))


@kernel("threat replies")
def list_replies(address: int, point: int) -> int:
    """To this move, each with the budget that the network expects. Passing is `NO_POINT`."""
    search, ply, first = board.search_at(address, 0), no_literal(1), no_literal(1)
    board.attack_at(search, no_literal(0), point)
    forced, passing, count = board.threat(search, ply, ATTACKER), move_at(search.moves, 0), 0
    passing.point = forced
    if forced >= 0:
        board.defend_at(search, ply, forced)
    else:
        board.pass_at(search, ply)
    passing.score = network.judge(search, ply + 1)
    if forced == NO_POINT:
        for slot in range(1, search.active_count + 1):
            reply = no_literal(int16s(search.active)[slot])
            board.defend_at(search, ply, reply)
            move_at(search.moves, first + count).point = reply
            count += candidates.open_four_point(search, ply + 1, no_literal(ATTACKER)) == NO_POINT
            board.take_back(search, reply)
        count = candidates.order_replies(search, ply, first, count, True)
    return count + int(forced != SEVERAL)


@kernel("threat move")
def attempt(address: int, point: int) -> int:
    """As `attack`, with this move alone. If it fails, the next frame has the reply that held."""
    search = board.search_at(address, 0)
    frame_at(search, no_literal(1)).reply = SEVERAL
    return try_move(address, no_literal(0), point, frame_at(search, no_literal(0)).budget)


@kernel("threat win")
def keep_win(address: int, node: int) -> int:
    search = board.search_at(address, 0)
    strategies.remember(search, frame_at(search, no_literal(0)).key, node, no_literal(_FOR_GOOD))
    return 0


KERNELS = enter, list_moves, list_replies, attempt, keep_win
