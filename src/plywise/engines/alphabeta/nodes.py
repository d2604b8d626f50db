"""The steps at a node that negamax, quiescence and selective search have in common.

Each of them takes a window and gives a score for `side`: 1 for the root player, and -1 for the
opponent. docs/search.md says what the table may and may not be trusted with.
"""

from __future__ import annotations

from typing import Any

from plywise.engines.alphabeta import leaves, ordering
from plywise.engines.alphabeta import transpositions as table
from plywise.engines.alphabeta.scores import VOID, Score, below, negated, seen_by
from plywise.engines.alphabeta.transpositions import AT_LEAST, AT_MOST, TO_THE_END, Known
from plywise.engines.run import path as paths
from plywise.engines.search import lines
from plywise.runtime import kernels as rule
from plywise.runtime.kernels import inlined


@inlined
def enter(search: Any, ply: int, alpha: Score, beta: Score, side: int) -> tuple[bool, Score]:
    """Whether a limit, a repetition or mate distance pruning settles the node, and its score."""
    if not paths.count_node(search):
        return True, VOID
    lines.clear_line(search, ply)
    if leaves.is_drawn(search, ply):
        return True, seen_by(side, leaves.draw(search))
    if search.selective:
        level = side * search.level
        if alpha[0] > level and -alpha[1] <= ply:
            return True, alpha
        if beta[0] < level and beta[1] <= ply:
            return True, beta
    return False, VOID


@inlined
def is_forced(search: Any, ply: int) -> bool:
    """Whether the mover faces a threat that must be met, such as a check."""
    state = paths.state_at(search, ply)
    return bool(search.has_must_respond and rule.must_respond(search.rules, (state,)) != 0)


@inlined
def has_free_key(search: Any) -> bool:
    """A selective search takes positions that count as repeats to be worth the same."""
    return bool(search.selective and search.repetition == paths.DRAW)


@inlined
def key_of(search: Any, ply: int) -> tuple[int, int]:
    """Its entry is fetched from memory meanwhile."""
    if has_free_key(search):
        key = paths.key_at(search.keys, search.past + ply)
    else:
        rule.key(search.rules, (paths.state_at(search, ply), search.key))
        key = paths.key_at(search.key, 0)
    table.fetch_early(search, key.low ^ search.key_salt)
    return key.low ^ search.key_salt, key.high


@inlined
def table_cuts_off(search: Any, known: Known, depth: int, alpha: Score, beta: Score) -> bool:
    """Where repetition counts, another path may have another value: share only estimates."""
    is_too_high = known.bounds & AT_LEAST and not below(known.score, beta)
    is_too_low = known.bounds & AT_MOST and not below(alpha, known.score)
    if not (is_too_high or is_too_low) or known.depth < depth:
        return False
    is_exact = known.depth == TO_THE_END or known.is_decided
    if is_exact and search.repetition != paths.ALLOWED and not search.selective:
        return False
    search.horizons += known.depth != TO_THE_END
    return True


@inlined
def movers_window(
    search: Any, ply: int, alpha: Score, beta: Score, side: int
) -> tuple[int, Score, Score]:
    """The mover's side and window. They are those given, unless a player moves twice running."""
    mover = paths.to_move(search, ply)
    if mover < 0:
        paths.fail(search, paths.SURPRISE)
    if (mover == search.player) == (side > 0):
        return side, alpha, beta
    return -side, negated(beta), negated(alpha)


@inlined
def make_move(search: Any, ply: int, index: int, side: int, tried: int) -> None:
    if paths.failed(search):
        return
    if search.selective:
        ordering.note_move(search, ply, index, side, tried)
    paths.advance(search, ply, paths.move_at(search, index))
    if has_free_key(search) and search.table:
        key_of(search, ply + 1)


@inlined
def bounds_of(score: Score, alpha: Score, beta: Score) -> int:
    """What a score says of the true value, when it was found with this window."""
    return AT_LEAST * below(alpha, score) | AT_MOST * below(score, beta)
