"""Does a strategy win here, and with what zone? It is Kawano's simulation: nothing is searched."""

from __future__ import annotations

from typing import Any

from plywise.engines.threats import board, strategies, zones
from plywise.engines.threats.board import ATTACKER, DEFENDER, NO_POINT, SEVERAL, frame_at, move_at
from plywise.engines.threats.strategies import AT_ONCE, FAILED, HEAD, LISTED, POINT, USUAL, node_at
from plywise.runtime.kernels import call_kernel, inlined, kernel, no_literal, routine, uint8s

_NODE_SALT, _WORTH_KEEPING = 0x5851F42D4C957F2D, 6


@inlined
def wins(address: int, ply: int, node: int, parent: int) -> bool:
    """With the attacker to move. If so, the zone is at this ply."""
    search = board.search_at(address, 0)
    frame = frame_at(search, ply)
    frame.node, frame.parent = node, parent
    return bool(call_kernel(search.follow, address, ply))


@routine
def wins_after(
    address: int, ply: int, reply: int, node: int, parent: int, is_noticed: bool
) -> bool:
    search = board.search_at(address, 0)
    board.defend_at(search, ply, reply)
    if not is_noticed:
        board.overlook(search, ply + 1)
    is_won = wins(address, ply + 1, node, parent)
    board.take_back(search, reply)
    return is_won


@routine
def _beats_every_reply(address: int, ply: int, node: int) -> bool:
    """The node's point has been played, to make the position at the next ply."""
    search, turn = board.search_at(address, 0), ply + 1
    own, first = node_at(search, node), frame_at(search, turn).first_move
    usual, forced = no_literal(own[USUAL]), board.threat(search, turn, ATTACKER)
    if forced == SEVERAL:
        one = board.winning_point(search, turn, no_literal(ATTACKER), no_literal(NO_POINT))
        zones.need(search, ply, one)
        zones.need(search, ply, board.winning_point(search, turn, no_literal(ATTACKER), one))
        return True
    if forced != NO_POINT:
        answer = strategies.listed_answer(search, node, forced)
        if not wins_after(address, turn, forced, usual if answer == FAILED else answer, node, True):
            return False
        zones.need(search, ply, forced)
        zones.include(search, ply, turn + 1)
        return True
    board.pass_at(search, turn)
    if not wins(address, turn + 1, usual, node):
        return False
    count = zones.list_relevant(search, turn + 1, first)
    zones.allow_for_a_move(search, turn + 1)
    zones.include(search, ply, turn + 1)
    for index in range(first, first + count):
        reply = no_literal(move_at(search.moves, index).point)
        if strategies.listed_answer(search, node, reply) == FAILED:
            if not wins_after(address, turn, reply, usual, node, False):
                return False
            zones.include(search, ply, turn + 1)
    for at in range(HEAD, HEAD + 2 * own[LISTED], 2):
        if board.is_empty(search, own[at]):
            if not wins_after(
                address, turn, no_literal(own[at]), no_literal(own[at + 1]), node, True
            ):
                return False
            zones.include(search, ply, turn + 1)
    return True


@inlined
def _play_out(search: Any, address: int, ply: int, point: int, node: int) -> bool:
    is_new = board.is_empty(search, point)
    if is_new:
        board.attack_at(search, ply, point)
    else:  # A four was blocked there.
        board.pass_at(search, ply)
    zones.begin(search, ply, ply + 1)
    zones.need(search, ply, point)
    is_won = _beats_every_reply(address, ply, node)
    if is_new:
        board.take_back(search, point)
    return is_won


@kernel("strategy")
def follow(address: int, ply: int) -> int:
    search = board.search_at(address, 0)
    frame = frame_at(search, ply)
    if board.threat(search, ply, ATTACKER) != NO_POINT:
        zones.clear(search, ply)
        zones.need(
            search,
            ply,
            board.winning_point(search, ply, no_literal(ATTACKER), no_literal(NO_POINT)),
        )
        return 1
    node, block = frame.node, board.threat(search, ply, DEFENDER)
    point = no_literal(node_at(search, node)[POINT])
    if block != NO_POINT and block != point:
        node, point = frame.parent, block
    is_stuck = node == AT_ONCE or point < 0 or uint8s(search.owners)[point] == DEFENDER
    if is_stuck or ply >= search.max_ply or board.must_stop(search, address):
        return 0
    key, began = frame.strict_key ^ node * _NODE_SALT ^ point << 32, search.nodes
    is_known = zones.is_known(search, key)
    if is_known and zones.recall(search, ply, key):
        return 1
    if not _play_out(search, address, ply, point, node):
        return 0
    if not is_known and search.nodes - began >= _WORTH_KEEPING:
        zones.keep(search, ply, key)
    return 1
