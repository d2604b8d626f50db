"""Alpha-beta for two players with opposed payoffs. With `pruning` off it is minimax.

Scores and windows are passed from the root player's side, and a node turns them to its own mover's.
So a player may move twice running, and the estimate is always the root player's own.
docs/search.md says what the table may and may not be trusted with.
"""

from __future__ import annotations

from typing import Any

from plywise.engines import path as paths
from plywise.engines.search import lines, ordering
from plywise.engines.search import transpositions as table
from plywise.engines.search.scores import BEYOND, Score, below, ordinal, seen_by
from plywise.engines.search.transpositions import AT_LEAST, AT_MOST, DECIDED, TO_THE_END
from plywise.native import kernels as rule
from plywise.native.kernels import floats, inlined, kernel, record_type, record_view, routine

SEARCH = record_type(
    *("pruning", "ordering", "quiescence", "all_moves", "has_estimate", "has_hints"),
    "player",  # The root player.
    "level",  # The ordinal of a drawn ending's payoff.
    "horizons",  # Counts the times that an estimate stood in for an ending.
    *("table", "key"),
    *("ranks", "killers", "history"),
    *("roots", "root_count", "roots_done", "best_root", "best_ending", "best_detail"),
    *lines.FIELDS,
    base=paths.PATH,
)
ROOT = record_type("index", "ending", "detail", "exact")
search_at, root_at = record_view(SEARCH), record_view(ROOT)

MAX_QUIESCENCE = 32
_VOID = (0, 0)


@inlined
def _ending(search: Any, ply: int) -> Score:
    paths.read_payoffs(search, ply)
    own, other = floats(search.payoffs)[search.player], floats(search.payoffs)[1 - search.player]
    if own == other or ordinal(own) == search.level:
        return search.level, ordinal(own)
    return ordinal(own), -ply if ordinal(own) > search.level else ply


@inlined
def _estimate(search: Any, ply: int) -> Score:
    search.leaves += 1
    search.horizons += 1
    if not search.has_estimate or paths.failed(search):
        return search.level, ordinal(search.draw_utility)
    return search.level, ordinal(
        rule.evaluate(search.rules, (paths.state_at(search, ply), search.player))
    )


@inlined
def _is_trusted(search: Any, entry: Any, depth: int) -> bool:
    """Where repetition counts, another path may have another value: share only estimates."""
    exact = entry.depth == TO_THE_END or entry.flags & DECIDED
    return bool(entry.depth >= depth and (search.repetition == paths.ALLOWED or not exact))


@routine
def _visit(search: Any, ply: int, depth: int, first: int, low: Score, high: Score) -> Score:
    """The score of the position at `ply`: exact inside the window, and a bound outside it."""
    # 1. Limits, and endings by repetition.
    if paths.failed(search) or not paths.count_node(search):
        return _VOID
    lines.clear_line(search, ply)
    if paths.is_drawn(search, ply):
        search.leaves += 1
        return search.level, ordinal(search.draw_utility)
    state = paths.state_at(search, ply)

    # 2. The horizon. Quiescence goes on past it, with the estimate as a move that is always open.
    best, hint, key_low, key_high = (-BEYOND, 0), -1, 0, 0
    horizons, repeats = search.horizons, search.repeats
    is_null_window = low[0] == high[0] and low[1] + 1 == high[1]
    if depth <= 0:
        if paths.is_finished(search, ply, first):
            return _ending(search, ply)
        best = _estimate(search, ply)
        if not search.quiescence or depth <= -MAX_QUIESCENCE or ply >= search.max_ply:
            return best

    # 3. The moves. The table's entry is fetched from memory meanwhile.
    count = 0
    if depth > 0:
        if search.table:
            rule.key(search.rules, (state, search.key))
            key = paths.key_at(search.key, 0)
            key_low, key_high = key.low, key.high ^ search.player
            table.fetch_early(search, key_low)
        count = 0 if paths.failed(search) else paths.list_moves(search, ply, first)
        if count == 0:
            return _ending(search, ply)

    # 4. The table. Positions on the best line are searched again, so that the line is whole.
    if depth > 0 and search.table:
        entry = table.slot_for(search, key_low, key_high)
        if entry.low == key_low and entry.high == key_high:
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
    first_alpha = alpha
    if depth <= 0:
        best = seen_by(sign, best)
        if not below(best, beta):
            return seen_by(sign, best)
        alpha = best if below(alpha, best) and search.pruning else alpha
        listed = rule.noisy_moves(
            search.rules, (state, paths.move_at(search, first), search.move_room - first)
        )
        count = paths.admit(search, ply, first, listed)

    # 6. Each move in turn. The table's comes first, and often saves ranking the others.
    hint = hint if search.ordering and hint < count else -1
    best_index = 0
    for tried in range(count):
        index = tried
        if tried == 0 and hint >= 0:
            index = hint
        elif search.ordering and count > 1:
            if tried == (hint >= 0):
                ordering.rank_moves(search, ply, first, count, sign, hint)
                if paths.failed(search):
                    return _VOID
            index = ordering.pick(search, first, count, tried)
        move = paths.move_at(search, first + index)
        paths.advance(search, ply, move)

        # 7. Principal-variation search: show that a later move is no better, or search it in full.
        scouting = search.ordering and tried > 0 and depth > 1 and not is_null_window
        while True:
            limit = (alpha[0], alpha[1] + 1) if scouting else beta
            window = (alpha, limit) if sign > 0 else (seen_by(sign, limit), seen_by(sign, alpha))
            score = seen_by(
                sign, _visit(search, ply + 1, depth - 1, first + count, window[0], window[1])
            )
            if paths.failed(search):
                return _VOID
            if not (scouting and below(alpha, score) and below(score, beta)):
                break
            scouting, search.ply = False, ply + 1
        if below(best, score):
            best, best_index = score, index
            if below(alpha, score):
                if not below(score, beta):
                    if search.ordering and depth > 0:
                        ordering.reward(search, ply, first + index, sign, depth)
                    break
                lines.extend_line(search, ply, move)
                alpha = score if search.pruning else alpha

    # 8. Remember it. A score that repetition had a part in holds for this path alone.
    if depth > 0 and search.table:
        at_least, at_most = below(first_alpha, best), below(best, beta)
        if sign < 0:
            at_least, at_most = at_most, at_least
        bounds = (AT_LEAST * at_least | AT_MOST * at_most) * (search.repeats == repeats)
        reach = TO_THE_END if search.horizons == horizons else depth
        best_index = best_index if below(first_alpha, best) or hint < 0 else hint
        table.store(search, key_low, key_high, ply, reach, seen_by(sign, best), bounds, best_index)
    return seen_by(sign, best)


@kernel("alpha-beta")
def search_root(address: int, depth: int) -> int:
    """Search the root's moves, which are on the stack, in the order of `roots`."""
    search = search_at(address, 0)
    search.roots_done, search.ply = 0, 0
    ply, count = search.ply, search.root_count
    lowest, highest = (-BEYOND + ply, ply), (BEYOND + ply, ply)  # No literals: see `_perft`.
    if not paths.count_node(search):
        return 0
    if depth == 0:
        search.best_ending, search.best_detail = _estimate(search, ply)
        return 0
    best = lowest
    for turn in range(count):
        root = root_at(search.roots, turn)
        move = paths.move_at(search, root.index)
        paths.advance(search, ply, move)
        alpha = best if search.pruning and not search.all_moves else lowest
        scouting = search.ordering and below(lowest, alpha)
        while True:
            beta = (alpha[0], alpha[1] + 1) if scouting else highest
            score = _visit(search, ply + 1, depth - 1, count, alpha, beta)
            if paths.failed(search):
                return 0
            if not (scouting and below(alpha, score)):
                break
            scouting, search.ply = False, ply + 1
        root.ending, root.detail, root.exact = score[0], score[1], below(alpha, score)
        search.roots_done = turn + 1
        if below(best, score):
            best, search.best_root = score, turn
            search.best_ending, search.best_detail = score
            lines.extend_line(search, ply, move)
    return 0
