"""Depth-first proof-number search (Nagai's df-pn), for wins that are deep but narrow.

Each player has a number at a node: how many leaves they would at least have to win to get what
they need. Search goes where the mover's is least. Only the attacker's successes count as proofs,
and go in the two-bound table. The defender's may be due to the attacker's narrow choice of moves.
"""

from __future__ import annotations

from typing import Any

from plywise.engines.run import path as paths
from plywise.engines.solve.proofs import nodes, table
from plywise.engines.solve.proofs.nodes import NODE_SIZE, node_at, sure
from plywise.engines.solve.proofs.scores import HOPELESS
from plywise.runtime import kernels as rule
from plywise.runtime.kernels import inlined, kernel, no_literal, record_type, record_view, routine

NUMBERS = record_type("attack", "defence")
ENTRY = record_type("attack", "defence", "check", "work")
_numbers_at, _entry_at = record_view(NUMBERS), record_view(ENTRY)
NUMBERS_SIZE, WAYS = NUMBERS.itemsize, 4
_ENTRY_SIZE = ENTRY.itemsize
IMPOSSIBLE = 1 << 40
_PLY_SALT = 0x2545F4914F6CDD1D
_HORIZON = 200


@inlined
def _check(search: Any, ply: int, node: Any) -> int:
    """With the ply in the key no line is a cycle. A false match misguides, but proves nothing."""
    return int(node.key_high + (ply + 1) * _PLY_SALT + search.number_salt)


@inlined
def _bucket(search: Any, check: int) -> int:
    return int(search.numbers + (check >> 8) % search.number_buckets * WAYS * _ENTRY_SIZE)


@routine
def _store_numbers(search: Any, ply: int, node: Any, numbers: Any, work: int) -> None:
    check = _check(search, ply, node)
    bucket, chosen = _bucket(search, check), 0
    for way in range(WAYS):
        if _entry_at(bucket, way).check == check:
            chosen, work = way, work + _entry_at(bucket, way).work
            break
        if _entry_at(bucket, way).work < _entry_at(bucket, chosen).work:
            chosen = way
    entry = _entry_at(bucket, chosen)
    entry.check, entry.work = check, work
    entry.attack, entry.defence = max(numbers.attack, 1), min(numbers.defence, IMPOSSIBLE - 1)


@routine
def _first_numbers(search: Any, ply: int, first: int, node: Any, numbers: Any) -> None:
    """For the position at `ply`. The more replies the defender has, the harder it is to prove."""
    attacker = 1 - search.defender
    numbers.attack = numbers.defence = 1
    if sure(node, attacker) >= nodes.need(search, attacker):
        numbers.attack, numbers.defence = 0, IMPOSSIBLE
        return
    if nodes.is_decided(search, node) or ply >= min(search.max_ply, _HORIZON):
        numbers.attack, numbers.defence = IMPOSSIBLE, 0
        return
    check = _check(search, ply, node)
    for way in range(WAYS):
        entry = _entry_at(_bucket(search, check), way)
        if entry.check == check:
            numbers.attack, numbers.defence = entry.attack, entry.defence
            return
    if node.mover == search.defender:
        numbers.attack = max(nodes.list_sufficient(search, ply, first), 1)


@routine
def _expand(search: Any, ply: int, first: int, node: Any) -> int:
    if node.mover != search.defender and search.forcing_only:
        listed = rule.forcing_moves(search.rules, paths.onto_stack(search, ply, first))
        count = paths.admit(search, ply, first, listed)
    else:
        count = nodes.list_sufficient(search, ply, first)
        if count == 0:
            nodes.read_ending(search, ply, node)
    for index in range(first, first + count):
        child = node_at(search.children, index)
        child.move = paths.move_at(search, index)
        paths.advance(search, ply, child.move)
        nodes.appraise(search, ply + 1, child)
        if not nodes.is_decided(search, child):
            nodes.give_key(search, ply + 1, search.children + index * NODE_SIZE, child.mover)
            nodes.look_up(search, ply + 1, child)
        if paths.failed(search):
            return 0
        search.nodes += 1
        numbers = _numbers_at(search.child_numbers, index)
        _first_numbers(search, ply + 1, first + count, child, numbers)
        if _own(search, node.mover, numbers) == 0:
            return index + 1 - first
    return count


@inlined
def _own(search: Any, player: int, numbers: Any) -> int:
    return int(numbers.defence if player == search.defender else numbers.attack)


@routine
def _note_proof(search: Any, ply: int, first: int, count: int, node: Any) -> None:
    attacker = 1 - search.defender
    score = HOPELESS if node.mover == attacker else -HOPELESS
    for index in range(first, first + count):
        child = node_at(search.children, index)
        if node.mover != attacker:
            score = min(score, sure(child, attacker))
        elif sure(child, attacker) > score:
            score = sure(child, attacker)
            if ply == 0:
                search.root_move = child.move
    nodes.assure(node, attacker, score, HOPELESS)


@routine
def _visit(search: Any, ply: int, first: int, place: int, own_limit: int, other_limit: int) -> None:
    """Search the node at this place on the stack, until a player's number reaches their limit."""
    node, numbers = node_at(search.children, place), _numbers_at(search.child_numbers, place)
    if nodes.must_stop(search):
        return
    mover, began = node.mover, search.nodes
    count = _expand(search, ply, first, node)
    if node.mover != mover:  # It proved to be an ending.
        _first_numbers(search, ply, first, node, numbers)
        return
    while not paths.failed(search):
        best, own, second, other = first, IMPOSSIBLE, IMPOSSIBLE, 0
        for index in range(first, first + count):
            each = _numbers_at(search.child_numbers, index)
            other = min(other + _own(search, 1 - mover, each), IMPOSSIBLE - 1)
            if _own(search, mover, each) < own:
                best, own, second = index, _own(search, mover, each), own
            else:
                second = min(second, _own(search, mover, each))
        other = IMPOSSIBLE if own == 0 else other
        numbers.attack, numbers.defence = (other, own) if mover == search.defender else (own, other)
        if own >= own_limit or other >= other_limit:
            break
        child = node_at(search.children, best)
        # Staying a little past the second best saves much going to and fro.
        stay = min(own_limit, second + second // 4 + 1)
        give = (
            other_limit - other + _own(search, 1 - mover, _numbers_at(search.child_numbers, best))
        )
        paths.advance(search, ply, child.move)
        limits = (stay, give) if child.mover == mover else (give, stay)
        _visit(search, ply + 1, first + count, best, limits[0], limits[1])
    if numbers.attack == 0:
        _note_proof(search, ply, first, count, node)
        table.make_room(search.proofs, search.stored)
        nodes.store(search, ply, node, search.nodes - began)
    _store_numbers(search, ply, node, numbers, search.nodes - began)


@kernel("proof-number")
def search_root(address: int, limit: int) -> int:
    """The root is the first node on the stack. `limit` is `IMPOSSIBLE`, but is no literal."""
    search = nodes.search_at(address, 0)
    search.root_move = 0
    nodes.enter_root(search)
    root, numbers = node_at(search.root, 0), _numbers_at(search.child_numbers, 0)
    numbers.attack = numbers.defence = 1
    if not nodes.is_decided(search, root):
        _visit(search, no_literal(0), no_literal(1), no_literal(0), limit, limit)
    return 0
