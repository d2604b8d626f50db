"""One iteration of alpha-beta at the root, where moves keep their order and their values."""

from __future__ import annotations

from typing import Any

import numpy as np

from plywise.engines.alphabeta import leaves, nodes, ordering, pruning
from plywise.engines.alphabeta.negamax import negamax
from plywise.engines.alphabeta.records import frame_at, root_at, search_at
from plywise.engines.alphabeta.scores import (
    BEYOND,
    Score,
    amount,
    below,
    just_above,
    negated,
    ordinal,
)
from plywise.engines.alphabeta.selective import selective
from plywise.engines.alphabeta.transpositions import NO_MOVE
from plywise.engines.run import path as paths
from plywise.engines.search import lines
from plywise.runtime.kernels import kernel, no_literal, routine

_ASPIRING_DEPTH, _FIRST_WIDTH, _WIDENING, _WIDEST = 5, 0.2, 2.5, 8
_FULLY_SEARCHED, _ROOT_CARE, _MOST_RISES = 3, 2, 3


@routine
def _least_wanted(search: Any, done: int, low: Score) -> Score:
    """What a root move must beat to be among the `exact_moves` best so far."""
    for turn in range(done if done >= search.exact_moves else 0):
        own, as_good = root_at(search.roots, turn), 0
        for other in range(done if own.exact else 0):
            rival = root_at(search.roots, other)
            as_good += rival.exact and not below(
                (rival.ending, rival.detail), (own.ending, own.detail)
            )
        if as_good >= search.exact_moves and below(low, (own.ending, own.detail)):
            low = own.ending, own.detail
    return low


@routine
def _move_up(search: Any, turn: int) -> None:
    one, other = root_at(search.roots, turn), root_at(search.roots, turn - 1)
    one.index, other.index = other.index, one.index
    one.ending, other.ending = other.ending, one.ending
    one.detail, other.detail = other.detail, one.detail
    one.exact, other.exact = other.exact, one.exact
    one.nodes, other.nodes = other.nodes, one.nodes


@routine
def _order_of(search: Any, turn: int) -> int:
    return int(ordering.rank_at(search.ranks, root_at(search.roots, turn).index).order)


@routine
def _sort_the_rest(search: Any) -> None:
    """All but the best move so far, as at any other ply."""
    zero = no_literal(0)
    ordering.rank_moves(search, zero, zero, search.root_count, no_literal(1), no_literal(NO_MOVE))
    for last in range(2, search.root_count):
        turn = last
        while turn > 1 and _order_of(search, turn - 1) < _order_of(search, turn):
            _move_up(search, turn)
            turn -= 1


@routine
def _reduction(search: Any, depth: int, turn: int, index: int) -> int:
    if not search.reductions or search.exact_moves > 1 or turn < _FULLY_SEARCHED:
        return 0
    if search.has_noise and ordering.priority_of(search, 0, index) > 0:
        return 0
    return max(min(pruning.late_move_reduction(search, depth, turn) - _ROOT_CARE, depth - 3), 0)


@routine
def _search_reply(search: Any, depth: int, alpha: Score, beta: Score) -> Score:
    """The score of the move that was just played."""
    ply, side = no_literal(1), no_literal(-1)
    paths.return_to(search, ply)
    given = (search, ply, depth, search.root_room, negated(beta), negated(alpha), side)
    return negated(selective(*given) if search.selective else negamax(*given))


@routine
def _search_moves(search: Any, depth: int, low: Score, high: Score) -> Score:
    """The root's moves are on the stack, and are tried in the order of `roots`."""
    search.roots_done, ply, best = 0, no_literal(0), low
    if search.selective and search.ordering and search.exact_moves == 1:
        _sort_the_rest(search)
    for turn in range(search.root_count):
        root = root_at(search.roots, turn)
        move = paths.move_at(search, root.index)
        began = search.nodes
        nodes.make_move(search, ply, root.index, no_literal(1), turn)
        alpha = best if search.exact_moves == 1 else _least_wanted(search, turn, low)
        is_bounded = below(low, alpha) or (low[0] > -BEYOND and turn >= search.exact_moves)
        scouting = search.ordering and is_bounded
        reduced = _reduction(search, depth, turn, root.index) if scouting else 0
        while True:
            frame_at(search.frames, ply + 1).expects_cutoff = scouting
            limit = just_above(alpha) if scouting else high
            score = _search_reply(search, depth - 1 - reduced, alpha, limit)
            if paths.failed(search):
                return best
            if not (scouting and below(alpha, score)):
                break
            scouting, reduced = reduced > 0, 0
        root.ending, root.detail, root.exact = score[0], score[1], below(alpha, score)
        search.roots_done, root.nodes = turn + 1, root.nodes + search.nodes - began
        if search.root_lines and root.exact:
            lines.keep_reply(search, root.index)
        if below(best, score):
            best, search.improved = score, True
            search.best_ending, search.best_detail = score
            lines.extend_line(search, ply, move)
            for later in range(turn if search.ordering else 0, 0, -1):
                _move_up(search, later)
            if not below(score, high):
                break
    return best


@kernel("alpha-beta")
def search_root(address: int, depth: int) -> int:
    """One iteration. It looks only for scores above the floor."""
    search = search_at(address, 0)
    search.roots_done, search.ply, search.improved, search.excluded = 0, 0, False, NO_MOVE
    search.extension_limit = min(2 * depth, search.max_ply)
    frame_at(search.frames, 0).estimate = np.nan
    if not paths.count_node(search):
        return 0
    if depth == 0:
        search.best_ending, search.best_detail = search.level, ordinal(leaves.estimate(search, 0))
        return 0
    floor, ceiling = (search.floor_ending, search.floor_detail), (no_literal(BEYOND), no_literal(0))
    aspires = search.aspiration and depth >= _ASPIRING_DEPTH and search.best_ending == search.level
    centre, width = amount(search.best_detail), _FIRST_WIDTH if aspires else np.inf
    rises = 0
    while True:
        # An aspiration window: the value is seldom far from the last, and narrow is quick.
        low, high = floor, ceiling
        if width < _WIDEST and abs(centre) < np.inf:
            low = (search.level, ordinal(centre - width * search.margin))
            high = (search.level, ordinal(centre + width * search.margin))
        best = _search_moves(search, depth - min(rises, _MOST_RISES), low, high)
        # A move that keeps beating the window is played anyway, so its value needs less depth.
        has_risen = not below(best, high) and best[0] == search.level
        rises = rises + 1 if has_risen and search.reductions and depth != search.asked_depth else 0
        if paths.failed(search) or low == floor or (below(low, best) and below(best, high)):
            return 0
        centre, width = amount(best[1]) if best[0] == search.level else np.inf, width * _WIDENING
