"""What the proof searches know of a position before they search it.

A search answers one question: which player gets the score that they need? The two needs leave no
score between them. A node holds the score that each player is sure of, counted from the root.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from plywise.engines.endgames import probing
from plywise.engines.run import path as paths
from plywise.engines.solve.proofs import scores, table
from plywise.runtime import kernels as rule
from plywise.runtime.abi import OVER, WORD
from plywise.runtime.kernels import (
    floats,
    inlined,
    record_type,
    record_view,
    routine,
    words,
)

NODE = record_type(
    "key_low",
    "key_high",
    "first_sure",
    "second_sure",
    "mover",
    "move",  # The address of the move that leads here.
    ("promise", np.float64),  # Children are searched in falling order of it.
    ("is_keyed", np.int32),
    ("is_presumed", np.int32),  # Whether a line came back here, and was taken to gain nothing.
)
BOOK_ENTRY = record_type("key_low", "key_high", "first_sure", "second_sure")
_HOOK_ANSWER = record_type(
    *((name, np.float64) for name in ("low", "low_plies", "high", "high_plies"))
)

SEARCH = record_type(
    *("first_need", "second_need"),
    *scores.FIELDS,
    "payoffs_seen",  # For each rank, from the lowest: both payoffs of an ending that has it.
    *("proofs", "stored"),
    *("has_bounds", "has_sufficient", "has_symmetry", "has_priority"),
    "scratch",
    *("usual_answer", "usual_own", "usual_other"),
    "root",
    "children",  # A node beside each move on the stack.
    *("book", "book_size", "book_reach"),
    *("drawing_keys", "drawing_count"),  # Positions whose next occurrence ends the game.
    *("salt_low", "salt_high"),  # Mixed into keys, since those positions change other values.
    "endgames",
    "too_deep",
    "contradicted",
    # For games that can go on for ever.
    *("watches_cycles", "trail", "defender", "presumed_sure", "misled"),
    # Exact search.
    *("history", "usual_work", "usual_cuts", "light_until", "next_chores", "root_move"),
    *(("estimate_error", np.float64), ("guess", np.float64), "last_heavy_ply"),
    *("team", "team_size", "member"),
    # Proof numbers.
    *("numbers", "number_buckets", "number_salt", "child_numbers", "forcing_only"),
    # Books.
    *("lines", "line_count", "line_room", ("least_work", np.float64)),
    base=paths.PATH,
)
search_at, node_at = record_view(SEARCH), record_view(NODE)
_book_entry_at, _hook_answer_at = record_view(BOOK_ENTRY), record_view(_HOOK_ANSWER)
NODE_SIZE = NODE.itemsize
_RELEARN_EVERY = 64
_MOVER_SALT, _PAST_SALT = 0x5851F42D4C957F2D, 0x2545F4914F6CDD1D


@inlined
def sure(node: Any, player: int) -> int:
    return int(node.second_sure if player else node.first_sure)


@inlined
def assure(node: Any, player: int, own: int, other: int) -> None:
    """Note that `player` is sure of the score `own`, and the opponent of `other`."""
    node.first_sure = max(node.first_sure, other if player else own)
    node.second_sure = max(node.second_sure, own if player else other)


@inlined
def need(search: Any, player: int) -> int:
    return int(search.second_need if player else search.first_need)


@inlined
def is_decided(search: Any, node: Any) -> bool:
    return bool(node.first_sure >= search.first_need or node.second_sure >= search.second_need)


@inlined
def must_stop(search: Any) -> bool:
    if search.nodes >= search.node_limit or rule.stop_requested(search.rules):
        paths.fail(search, paths.STOPPED)
    return paths.failed(search)


@routine
def read_ending(search: Any, ply: int, node: Any) -> None:
    paths.read_payoffs(search, ply)
    if not paths.failed(search):
        _end_with_payoffs(search, ply, node)


@routine
def _consult_endgames(search: Any, ply: int, node: Any) -> None:
    """To leave the root's slice counts as an ending, so that a winner makes progress."""
    result, plies = probing.look_up(search, ply)
    if result != probing.ABSENT:
        payoffs, won = floats(search.payoffs), probing.probe_at(search.endgames, 0).payoff
        own = won if result == probing.WON else search.total - won
        own = search.even_payoff if result == probing.DRAWN else own
        payoffs[node.mover], payoffs[1 - node.mover] = own, search.total - own
        _end_with_payoffs(search, ply + plies, node)


@inlined
def _end_with_payoffs(search: Any, ply: int, node: Any) -> None:
    payoffs = floats(search.payoffs)
    rank = scores.rank_of(search, payoffs[0] - search.even_payoff)
    seen = floats(search.payoffs_seen + 2 * WORD * (rank + search.level_count))
    if seen[0] != payoffs[0]:  # Threads share this memory, so it is seldom written.
        seen[0], seen[1] = payoffs[0], payoffs[1]
    node.mover, node.first_sure = OVER, scores.score_of(rank, ply)
    node.second_sure = -node.first_sure


@routine
def _is_drawn_by_repetition(search: Any, ply: int) -> bool:
    if search.repetition != paths.ALLOWED:
        return paths.is_drawn(search, ply)
    rule.repetition_key(search.rules, (paths.state_at(search, ply), search.scratch))
    own = paths.key_at(search.scratch, 0)
    for index in range(search.drawing_count):
        other = paths.key_at(search.drawing_keys, index)
        if own.low == other.low and own.high == other.high:
            return True
    return False


@inlined
def assume_nothing(search: Any, ply: int, node: Any) -> None:
    """At worst, a player loses all that can be lost at this ply."""
    node.first_sure = node.second_sure = scores.score_of(-search.top_rank, ply)
    node.is_keyed = node.is_presumed = 0


@inlined
def _read_bounds(search: Any, ply: int, node: Any) -> None:
    """Most positions give the same answer, so the scores of one recent answer are kept."""
    given, usual = _hook_answer_at(search.scratch, 0), _hook_answer_at(search.usual_answer, 0)
    own, other = search.usual_own, search.usual_other
    differs = given.low != usual.low or given.high != usual.high
    if differs or given.low_plies != usual.low_plies or given.high_plies != usual.high_plies:
        own = scores.at_least(search, given.low - search.even_payoff, int(given.low_plies))
        other = scores.at_least(search, search.even_payoff - given.high, int(given.high_plies))
        if search.nodes % _RELEARN_EVERY == 0:
            usual.low, usual.low_plies, search.usual_own = given.low, given.low_plies, own
            usual.high, usual.high_plies, search.usual_other = given.high, given.high_plies, other
    assure(node, node.mover, scores.later(own, ply), scores.later(other, ply))


@inlined
def appraise(search: Any, ply: int, node: Any) -> None:
    """Fill a node from the rules alone: an ending, or the game's own bounds."""
    state = paths.state_at(search, ply)
    assume_nothing(search, ply + (search.repetition != paths.FORBIDDEN), node)
    if search.has_bounds:
        mover = rule.value_bounds(search.rules, (state, search.scratch))
    elif paths.is_over(search, ply):
        mover = OVER
    else:
        mover = paths.to_move(search, ply)
    node.mover = mover
    if mover < 0:
        if mover == OVER:
            read_ending(search, ply, node)
        else:
            paths.fail(search, paths.SURPRISE)
    elif search.endgames:
        if ply > 0:
            _consult_endgames(search, ply, node)
    elif search.has_bounds:
        _read_bounds(search, ply, node)
    elif (search.drawing_count or search.repetition == paths.DRAW) and ply > 0:
        if _is_drawn_by_repetition(search, ply):
            node.mover, node.first_sure, node.second_sure = OVER, 0, 0


@routine
def _mix_in_past(search: Any, ply: int, node: Any) -> None:
    """Where the way to a position changes its future, the positions on it are part of its key."""
    for earlier in range(search.past + ply):
        key = paths.key_at(search.keys, earlier)
        node.key_low += key.low * _PAST_SALT
        node.key_high += key.high * _PAST_SALT


@inlined
def give_key(search: Any, ply: int, address: int, mover: int) -> None:
    node, state = node_at(address, 0), paths.state_at(search, ply)
    if search.has_symmetry:
        rule.canonical_key(search.rules, (state, address))
    else:
        rule.key(search.rules, (state, address))
    # A symmetry may swap the players, and scores are by seat.
    node.key_low ^= search.salt_low ^ mover * _MOVER_SALT
    node.key_high ^= search.salt_high
    node.is_keyed = 1
    if search.repetition != paths.ALLOWED:
        _mix_in_past(search, ply, node)


@routine
def _consult_book(search: Any, ply: int, node: Any) -> None:
    low, high = 0, search.book_size - 1
    while low < high:
        middle = (low + high) // 2
        if _book_entry_at(search.book, middle).key_low < node.key_low:
            low = middle + 1
        else:
            high = middle
    entry = _book_entry_at(search.book, low)
    if entry.key_low == node.key_low and entry.key_high == node.key_high:
        assure(node, 0, scores.later(entry.first_sure, ply), scores.later(entry.second_sure, ply))


@inlined
def look_up(search: Any, ply: int, node: Any) -> int:
    """Add what the table and the book know. Gives the table's entry, or 0."""
    if ply < search.book_reach:
        _consult_book(search, ply, node)
    return table.recall(search.proofs, node, ply)


@inlined
def list_sufficient(search: Any, ply: int, first: int) -> int:
    if not search.has_sufficient:
        return paths.list_moves(search, ply, first)
    listed = rule.sufficient_moves(search.rules, paths.onto_stack(search, ply, first))
    return paths.admit(search, ply, first, listed)


@inlined
def enter_root(search: Any) -> None:
    search.ply = 0
    appraise(search, search.ply, node_at(search.root, 0))
    if not paths.failed(search):
        give_key(search, search.ply, search.root, node_at(search.root, 0).mover)
        look_up(search, search.ply, node_at(search.root, 0))
    words(search.trail)[0] = search.root


@inlined
def store(search: Any, ply: int, node: Any, work: int) -> None:
    table.remember(search.proofs, node, ply, float(work))
    search.stored += 1
    if node.first_sure + node.second_sure > 0 and not search.watches_cycles:
        if not paths.failed(search):
            search.contradicted, search.ply = 1, ply
            paths.fail(search, paths.STOPPED)
