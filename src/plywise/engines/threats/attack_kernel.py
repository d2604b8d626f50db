"""The search for a winning strategy.

The attacker tries only likely moves, each of which takes from a budget that grows by iterative
deepening. The defender is first made to pass. The strategy that then wins has a zone, and every
reply in it is answered: by that strategy, by one that answered another reply, or by a search.
So a win is proven, and a failure proves nothing.
"""

from __future__ import annotations

from typing import Any

from plywise.engines.threats import board, candidates, network, samples, strategies, zones
from plywise.engines.threats.board import ATTACKER, DEFENDER, NO_POINT, SEVERAL, frame_at, move_at
from plywise.engines.threats.candidates import FOURS_ONLY
from plywise.engines.threats.follow_kernel import wins, wins_after
from plywise.engines.threats.strategies import AT_ONCE, FAILED
from plywise.runtime.kernels import (
    call_kernel,
    inlined,
    kernel,
    no_literal,
    routine,
)

_DEFENDER_SALT = 0x1B873593CC9E2D51
_STEP, _MARGIN, _PASSING = 5, 8, 4
"""Of budgets: between iterations, how far below the network's they begin, and what a pass costs."""
_TABLED, _JUDGED = 4, 28
"""The least budgets at which the table is used, and at which the network orders replies."""
_SIBLINGS, _MOST_BUDGET = 3, 1000


@inlined
def _search(address: int, ply: int, budget: int) -> int:
    search = board.search_at(address, 0)
    frame_at(search, ply).budget = budget
    return int(call_kernel(search.attack, address, ply))


@routine
def _search_after(address: int, ply: int, reply: int, budget: int) -> int:
    search = board.search_at(address, 0)
    frame_at(search, ply).reply = reply
    board.defend_at(search, ply, reply)
    node = _search(address, ply + 1, budget)
    board.take_back(search, reply)
    return node


@routine
def _answer(address: int, ply: int, index: int, usual: int, budget: int) -> int:
    """To the reply at this place on the stack."""
    search = board.search_at(address, 0)
    reply, none = no_literal(move_at(search.moves, index).point), no_literal(AT_ONCE)
    if budget >= _JUDGED:
        node = strategies.known_win(search, board.key_after(search, ply, DEFENDER, reply))
        if node != FAILED:
            return node
    if wins_after(address, ply, reply, usual, none, False):
        return usual
    tried, first = 0, frame_at(search, ply).first_move
    for earlier in range(index - 1, first - 1, -1):
        node, is_new = move_at(search.moves, earlier).node, True
        for between in range(earlier + 1, index):
            is_new &= move_at(search.moves, between).node != node
        if is_new and node != usual:
            if wins_after(address, ply, reply, node, none, False):
                return int(node)
            tried += 1
            if tried == _SIBLINGS:
                break
    return _search_after(address, ply, reply, budget)


@inlined
def _holds(search: Any, ply: int, index: int, budget: int) -> int:
    if budget >= _TABLED:
        key = frame_at(search, ply).key ^ _DEFENDER_SALT
        strategies.remember(search, key, move_at(search.moves, index).point, budget)
    return FAILED


@routine
def _face_replies(address: int, ply: int, point: int, budget: int) -> int:
    """The attacker has played the point, and has no four."""
    search = board.search_at(address, 0)
    frame = frame_at(search, ply)
    if candidates.open_four_point(search, ply, no_literal(DEFENDER)) != NO_POINT:
        return FAILED
    if budget >= _TABLED:
        known = strategies.entry_for(search, frame.key ^ _DEFENDER_SALT)
        if known.key == frame.key ^ _DEFENDER_SALT:
            if _search_after(address, ply, no_literal(known.answer), budget) == FAILED:
                return FAILED
    frame.reply = NO_POINT
    board.pass_at(search, ply)
    usual = _search(address, ply + 1, max(budget - _PASSING, FOURS_ONLY))
    if usual == FAILED or not wins(address, ply + 1, usual, no_literal(AT_ONCE)):
        return FAILED
    first = frame.first_move
    count = zones.list_relevant(search, ply + 1, first)
    plain = candidates.order_replies(search, ply, first, count, budget >= _JUDGED)
    for index in range(first, first + plain):
        answer = move_at(search.moves, index).node = _answer(address, ply, index, usual, budget)
        if answer == FAILED:
            return _holds(search, ply, index, budget)
    # Most fours only put the end off. If one does more, each gets an answer of its own.
    node, is_enough = strategies.stored(search, point, usual, first, plain), True
    for index in range(first + plain, first + count):
        reply = no_literal(move_at(search.moves, index).point)
        if node != FAILED and is_enough:
            is_enough = wins_after(address, ply, reply, usual, node, False)
    if is_enough:
        return node
    for index in range(first + plain, first + count):
        reply = no_literal(move_at(search.moves, index).point)
        answer = move_at(search.moves, index).node = _search_after(address, ply, reply, budget)
        if answer == FAILED:
            return _holds(search, ply, index, budget)
    return strategies.stored(search, point, usual, first, count)


@routine
def try_move(address: int, ply: int, point: int, budget: int) -> int:
    search = board.search_at(address, 0)
    board.attack_at(search, ply, point)
    forced = board.threat(search, ply + 1, ATTACKER)
    if forced == NO_POINT:
        node = _face_replies(address, ply + 1, point, budget)
    else:
        node = AT_ONCE if forced == SEVERAL else _search_after(address, ply + 1, forced, budget)
        if node != FAILED:
            node = strategies.stored(search, point, node, no_literal(0), no_literal(0))
    board.take_back(search, point)
    return node


@routine
def _try_each(address: int, ply: int, count: int, budget: int) -> int:
    search = board.search_at(address, 0)
    first = frame_at(search, ply).first_move
    for index in range(first, first + count):
        move = move_at(search.moves, index)
        if move.cost <= budget:
            node = try_move(address, ply, no_literal(move.point), budget - move.cost)
            if node != FAILED:
                return node
    return FAILED


@routine
def _by_network(address: int, ply: int, failed: int, budget: int) -> tuple[int, int]:
    """Also gives the budget that was enough, or the greatest that is known not to be."""
    search = board.search_at(address, 0)
    hopeless = int(min(network.judge(search, ply) - _MARGIN, _MOST_BUDGET))
    known = tried = failed if failed > max(hopeless, FOURS_ONLY) else samples.NEVER
    failed = max(failed, hopeless)
    if failed >= budget:
        return FAILED, failed
    count = candidates.list_judged(search, ply, budget)
    for allowed in range(budget - (budget - failed - 1) // _STEP * _STEP, budget + 1, _STEP):
        node = _try_each(address, ply, count, allowed)
        if node != FAILED:
            point = no_literal(strategies.node_at(search, node)[strategies.POINT])
            samples.note(search, point, known, tried, allowed, budget)
            return node, allowed
        tried = allowed
    if not board.must_stop(search, address):
        samples.note(search, no_literal(NO_POINT), known, tried, tried, budget)
    return FAILED, budget


@kernel("threat")
def attack(address: int, ply: int) -> int:
    """A node that wins with the attacker to move, or `FAILED`."""
    search = board.search_at(address, 0)
    frame = frame_at(search, ply)
    if board.threat(search, ply, ATTACKER) != NO_POINT:
        return AT_ONCE
    budget, block = frame.budget, board.threat(search, ply, DEFENDER)
    if block == SEVERAL or ply >= search.max_ply or board.must_stop(search, address):
        return FAILED
    if block != NO_POINT:
        node = strategies.known_win(search, frame.key) if budget >= _JUDGED else FAILED
        return try_move(address, ply, block, budget) if node == FAILED else node
    point = candidates.open_four_point(search, ply, no_literal(ATTACKER))
    if point != NO_POINT:
        return strategies.stored(search, point, no_literal(AT_ONCE), no_literal(0), no_literal(0))
    failed = -1
    if budget >= _TABLED:
        known = strategies.entry_for(search, frame.key)
        if known.key == frame.key:
            if known.answer != FAILED or known.budget >= budget:
                return int(known.answer)
            failed = known.budget
    node, plain = FAILED, min(budget, FOURS_ONLY)
    if failed < plain:
        node = _try_each(address, ply, candidates.list_fours(search, ply), plain)
    if node == FAILED and plain < budget:
        node, budget = _by_network(address, ply, max(failed, plain), budget)
    if budget >= _TABLED and not board.must_stop(search, address):
        strategies.remember(search, frame.key, node, budget)
    return node
