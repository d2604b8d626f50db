"""Alpha-beta for two players with opposed payoffs. With `pruning` off it is minimax.

Scores and windows are passed from the root player's side, and a node turns them to its own mover's.
So a player may move twice running, and the estimate is always the root player's own.
docs/search.md says what the table may and may not be trusted with.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from plywise.engines import path as paths
from plywise.engines.search import leaves, lines, ordering, selection
from plywise.engines.search import transpositions as table
from plywise.engines.search.records import frame_at, root_at, search_at
from plywise.engines.search.scores import BEYOND, Score, amount, below, ordinal, seen_by
from plywise.engines.search.transpositions import AT_LEAST, AT_MOST, DECIDED, TO_THE_END
from plywise.native import kernels as rule
from plywise.native.kernels import inlined, kernel, routine

MAX_QUIESCENCE = 32
_VOID = (0, 0)
_UNLISTED, _NO_HINT = -1, -1
_UNGUIDED_DEPTH = 4
"""From this depth, a selective search spends a ply less where the table has no move to offer."""
_ASPIRING_DEPTH, _FIRST_WIDTH, _WIDENING, _WIDEST = 5, 0.2, 2.5, 8
_QUIET_EVASIONS = 2


@inlined
def _is_trusted(search: Any, entry: Any, depth: int) -> bool:
    """Where repetition counts, another path may have another value: share only estimates."""
    exact = entry.depth == TO_THE_END or entry.flags & DECIDED
    return bool(
        entry.depth >= depth
        and (search.repetition == paths.ALLOWED or search.selective or not exact)
    )


@inlined
def _key_of(search: Any, ply: int) -> tuple[int, int]:
    """A selective search takes positions that count as repeats to be worth the same."""
    if search.selective and search.repetition == paths.DRAW:
        key = paths.key_at(search.keys, search.past + ply)
    else:
        rule.key(search.rules, (paths.state_at(search, ply), search.key))
        key = paths.key_at(search.key, 0)
    table.fetch_early(search, key.low ^ search.key_salt)
    return key.low ^ search.key_salt, key.high


@inlined
def _next_rank(search: Any, ply: int, first: int, count: int, tried: int) -> Any:
    """Noisy moves that turn out to lose are put off until last."""
    while True:
        rank = ordering.pick(search, first, count, tried)
        if not search.exchanges or rank.hint <= 0 or paths.failed(search):
            return rank
        if selection.gain_of(search, ply, paths.move_at(search, first + rank.index)) >= 0:
            return rank
        rank.hint = ordering.LOSING


@inlined
def _teaches(search: Any, state: int, move: int, ply: int) -> bool:
    """A selective search learns from quiet moves alone, since the others come first anyway."""
    if not (search.selective and search.has_hints and search.has_noise):
        return True
    search.ply = ply
    return bool(rule.move_priority(search.rules, (state, move)) <= 0)


@routine
def _visit(search: Any, ply: int, depth: int, first: int, low: Score, high: Score) -> Score:
    """The score of the position at `ply`: exact inside the window, and a bound outside it."""
    # 1. Limits, endings by repetition, and lines that are too long to matter.
    if paths.failed(search) or not paths.count_node(search):
        return _VOID
    lines.clear_line(search, ply)
    if leaves.is_drawn(search, ply):
        return leaves.draw(search)
    if search.selective and (
        (low[0] > search.level and -low[1] <= ply) or (high[0] < search.level and high[1] <= ply)
    ):
        return low if low[0] > search.level else high  # A win in hand is as fast.
    state, frame = paths.state_at(search, ply), frame_at(search.frames, ply)
    horizons, repeats = search.horizons, search.repeats
    is_scout = low[0] == high[0] and low[1] + 1 == high[1]

    # 2. A threat that must be met is searched a ply further.
    is_forced = search.has_threats and rule.must_respond(search.rules, (state,)) != 0
    depth += is_forced and search.extensions and 0 <= depth < search.extension_limit - ply

    # 3. Endings. The table's entry is fetched meanwhile. A selective search may never list moves.
    uses_table, count = depth > 0 and search.table and not paths.failed(search), _UNLISTED
    key_low, key_high = _key_of(search, ply) if uses_table else (0, 0)
    if paths.failed(search):
        return _VOID
    if depth > 0 and not search.selective:
        count = paths.list_moves(search, ply, first)
    if count == 0 or (count == _UNLISTED and paths.is_finished(search, ply, first)):
        return leaves.ending(search, ply)
    if search.endgames:
        is_known, score = leaves.endgame(search, ply)
        if is_known:
            return score
    if depth <= 0 and (not search.quiescence or depth <= -MAX_QUIESCENCE or ply >= search.max_ply):
        return search.level, ordinal(leaves.estimate(search, ply))

    # 4. The table. Positions on the best line are searched again, so that the line is whole.
    hint = _NO_HINT
    if uses_table and table.look_up(search, key_low, key_high):
        entry = table.found(search)
        hint, score = entry.move, table.stored_score(search, entry, ply)
        too_high = entry.flags & AT_LEAST and not below(score, high)
        too_low = entry.flags & AT_MOST and not below(low, score)
        if (too_high or too_low) and _is_trusted(search, entry, depth):
            search.horizons += entry.depth != TO_THE_END
            return score

    # 5. Whose move it is, and the window from their side.
    mover = 0 if paths.failed(search) else rule.to_move(search.rules, (state,))
    if mover < 0:
        paths.fail(search, paths.SURPRISE)
    if paths.failed(search):
        return _VOID
    sign = 1 if mover == search.player else -1
    alpha, beta = (low, high) if sign > 0 else (seen_by(sign, high), seen_by(sign, low))
    first_alpha, best, level = alpha, (-BEYOND, 0), sign * search.level
    frame.estimate = np.nan
    if not is_forced and (depth <= 0 or search.selective):
        frame.estimate = sign * leaves.estimate(search, ply)
    if paths.failed(search):
        return _VOID

    # 6. Past the horizon, quiescence goes on, with the estimate as a move that is always open.
    if depth <= 0 and not is_forced:
        best = (level, ordinal(frame.estimate))
        if not below(best, beta) or not search.has_noise:
            return seen_by(sign, best)
        alpha = best if below(alpha, best) and search.pruning else alpha
        room = search.move_room - first
        count = paths.admit(
            search,
            ply,
            first,
            rule.noisy_moves(search.rules, (state, paths.move_at(search, first), room)),
        )

    # 7. A mover who is far ahead, or still ahead after passing, is not searched.
    elif search.selective and is_scout and not is_forced and beta[0] == level:
        lead = frame.estimate - amount(beta[1])
        if selection.stands(search, ply, depth, lead):
            return search.level, ordinal(sign * frame.estimate)
        left = selection.hand_over(search, ply, depth, lead)
        if left >= 0:
            score = seen_by(sign, _visit(search, ply + 1, left, first, low, high))
            if not below(score, beta) and not paths.failed(search):
                return seen_by(sign, score if score[0] == level else beta)
    if paths.failed(search):
        return _VOID
    if count == _UNLISTED:
        search.ply = ply
        count = paths.list_moves(search, ply, first)
    depth -= search.reductions and depth >= _UNGUIDED_DEPTH and hint == _NO_HINT

    # 8. Each move in turn. The table's comes first, and often saves ranking the others.
    hint = hint if search.ordering and hint < count else _NO_HINT
    best_index = 0
    for tried in range(count):
        index, priority, learnt = tried, 0.0, 0
        if tried == 0 and hint != _NO_HINT:
            index = hint
        elif search.ordering and count > 1:
            if tried == (hint != _NO_HINT):
                ordering.rank_moves(search, ply, first, count, sign, hint)
            rank = (
                _next_rank(search, ply, first, count, tried)
                if depth > 0
                else ordering.pick(search, first, count, tried)
            )
            index, priority, learnt = rank.index, rank.hint, rank.learnt
        move, is_quiet = paths.move_at(search, first + index), ordering.is_quiet(search, priority)
        if paths.failed(search):
            return _VOID

        # 9. Moves that promise nothing are skipped, once some move is known not to lose.
        may_skip = search.selective and best[0] >= level
        deficit = amount(alpha[1]) - frame.estimate if alpha[0] == level else np.nan
        if may_skip and depth <= 0:
            if is_forced and is_quiet and search.futility and tried >= _QUIET_EVASIONS:
                break
            if search.exchanges and selection.is_hopeless(
                search, selection.gain_of(search, ply, move), deficit
            ):
                continue
        elif may_skip and not is_forced:
            if is_quiet and selection.is_too_late(search, ply, depth, tried):
                break
            if priority <= 0 and selection.loses_too_much(search, ply, move, depth, is_quiet):
                continue
        if paths.failed(search):
            return _VOID
        frame.code = ordering.move_code(search, first + index, sign) if search.selective else 0
        paths.advance(search, ply, move)
        if search.selective and search.repetition == paths.DRAW:
            leaves.fetch_estimate(search, ply + 1)
            if depth > 1 and search.table:
                _key_of(search, ply + 1)
        reduced = 0
        if (
            search.selective
            and tried > 0
            and depth > 0
            and (is_quiet or priority <= 0)
            and not is_forced
        ):
            child = paths.state_at(search, ply + 1)
            is_threat = (
                search.has_threats
                and not paths.failed(search)
                and rule.must_respond(search.rules, (child,)) != 0
            )
            if (
                may_skip
                and is_quiet
                and not is_threat
                and selection.is_futile(search, depth, deficit)
            ):
                continue
            if search.reductions and depth > 2 and tried > 1 - is_scout:
                reduced = max(
                    selection.reduction(search, ply, depth, tried, learnt, is_scout) - is_threat, 0
                )

        # 10. Principal-variation search: show that a later move is no better, or search it in full.
        scouting = reduced > 0 or (search.ordering and tried > 0 and depth > 1 and not is_scout)
        while True:
            limit = (alpha[0], alpha[1] + 1) if scouting else beta
            window = (alpha, limit) if sign > 0 else (seen_by(sign, limit), seen_by(sign, alpha))
            score = seen_by(
                sign,
                _visit(search, ply + 1, depth - 1 - reduced, first + count, window[0], window[1]),
            )
            if paths.failed(search):
                return _VOID
            if not (scouting and below(alpha, score) and (reduced > 0 or below(score, beta))):
                break
            scouting, reduced, search.ply = reduced > 0 and not is_scout, 0, ply + 1
        if below(best, score):
            best, best_index = score, index
            if below(alpha, score):
                if not below(score, beta):
                    if search.ordering and depth > 0 and _teaches(search, state, move, ply):
                        ordering.reward(search, ply, first, index, tried, sign, depth)
                    break
                lines.extend_line(search, ply, move)
                alpha = score if search.pruning else alpha

    # 11. Remember it. A score that repetition had a part in holds for this path alone.
    if uses_table and not paths.failed(search):
        at_least, at_most = below(first_alpha, best), below(best, beta)
        if sign < 0:
            at_least, at_most = at_most, at_least
        bounds = (AT_LEAST * at_least | AT_MOST * at_most) * (
            search.repeats == repeats or search.selective
        )
        reach = TO_THE_END if search.horizons == horizons and not search.selective else depth
        best_index = best_index if below(first_alpha, best) or hint == _NO_HINT else hint
        table.store(search, key_low, key_high, ply, reach, seen_by(sign, best), bounds, best_index)
    return seen_by(sign, best)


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
def _bring_forward(search: Any, turn: int) -> None:
    for later in range(turn, 0, -1):
        one, other = root_at(search.roots, later), root_at(search.roots, later - 1)
        one.index, other.index = other.index, one.index
        one.ending, other.ending = other.ending, one.ending
        one.detail, other.detail = other.detail, one.detail
        one.exact, other.exact = other.exact, one.exact


@routine
def _search_moves(search: Any, depth: int, low: Score, high: Score) -> Score:
    """The root's moves are on the stack, and are tried in the order of `roots`."""
    search.roots_done, search.ply = 0, 0
    ply, count, best = search.ply, search.root_count, low  # No literals: see `_perft`.
    for turn in range(count):
        root = root_at(search.roots, turn)
        move = paths.move_at(search, root.index)
        frame_at(search.frames, ply).code = ordering.move_code(search, root.index, 1)
        paths.advance(search, ply, move)
        alpha = best if search.exact_moves == 1 else _least_wanted(search, turn, low)
        is_bounded = below(low, alpha) or (low[0] > -BEYOND and turn >= search.exact_moves)
        scouting = search.ordering and is_bounded
        while True:
            score = _visit(
                search,
                ply + 1,
                depth - 1,
                search.root_room,
                alpha,
                (alpha[0], alpha[1] + 1) if scouting else high,
            )
            if paths.failed(search):
                return best
            if not (scouting and below(alpha, score)):
                break
            scouting, search.ply = False, ply + 1
        root.ending, root.detail, root.exact = score[0], score[1], below(alpha, score)
        search.roots_done = turn + 1
        if search.root_lines and root.exact:
            lines.keep_reply(search, root.index)
        if below(best, score):
            best, search.improved = score, True
            search.best_ending, search.best_detail = score
            lines.extend_line(search, ply, move)
            if search.ordering:
                _bring_forward(search, turn)
            if not below(score, high):
                break
    return best


@kernel("alpha-beta")
def search_root(address: int, depth: int) -> int:
    """One iteration. It looks only for scores above the floor."""
    search = search_at(address, 0)
    search.roots_done, search.ply, search.improved = 0, 0, False
    search.extension_limit, frame_at(search.frames, 0).estimate = (
        min(2 * depth, search.max_ply),
        np.nan,
    )
    if not paths.count_node(search):
        return 0
    if depth == 0:
        search.best_ending, search.best_detail = (
            search.level,
            ordinal(leaves.estimate(search, search.ply)),
        )
        return 0
    floor, ceiling = (search.floor_ending, search.floor_detail), (BEYOND + search.ply, search.ply)
    aspires = search.aspiration and depth >= _ASPIRING_DEPTH and search.best_ending == search.level
    centre, width = amount(search.best_detail), _FIRST_WIDTH if aspires else np.inf
    while True:
        # An aspiration window: the value is seldom far from the last, and narrow is quick.
        low, high = floor, ceiling
        if width < _WIDEST and abs(centre) < np.inf:
            low, high = (
                (search.level, ordinal(centre - width * search.margin)),
                (search.level, ordinal(centre + width * search.margin)),
            )
        best = _search_moves(search, depth, low, high)
        if paths.failed(search) or low == floor or (below(low, best) and below(best, high)):
            return 0
        centre, width = amount(best[1]) if best[0] == search.level else np.inf, width * _WIDENING
