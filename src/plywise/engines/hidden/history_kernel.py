"""Other histories that would have shown one player just the same.

A history is as likely as its chance moves make it, with the other players moving at random. Where
there are few, all are listed. Otherwise a Metropolis-Hastings chain walks among them: it swaps two
moves or forgets some, and then replays the rest, drawing anew each move that no longer fits.
A run of draws, such as a deal from a `Deck`, is replayed by one call of the rules.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from plywise.engines.run import path as paths
from plywise.runtime import kernels as rule
from plywise.runtime import random_numbers
from plywise.runtime.abi import WORD
from plywise.runtime.kernels import (
    floats,
    inlined,
    kernel,
    no_literal,
    record_type,
    record_view,
    routine,
    words,
)

BEGIN, FINISH, DRAW = range(3)
MIXES, IS_STUCK, IS_HOPELESS = range(3)
"""For `FINISH`: whether some moves could not be changed, and whether the walk cannot guess them."""
HISTORIES = record_type(
    *("task", "player", "plies", "steps", "key"),
    "kept",  # Two moves for each ply: the history's, and one on trial.
    *("free", "free_count", "chance_count"),  # The plies that may differ, with chance's first.
    *("accepted", "stride"),  # The stride is how many proposals lie between two samples.
    *("listed", "listed_count", "listed_bytes", "listed_totals", "tries_left"),
    "pool",
    "run_odds",  # Of each outcome in a run of draws.
    *("quick_tries", "long_tries", ("orders", np.float64), "proposals", "rounds", "has_suspects"),
    base=paths.PATH,
)
STEP = record_type(
    *("low", "high"),  # What the player saw after this ply.
    *("is_own", "is_chance"),
    *("legal", "fitting"),  # How many moves the true history had here, and how many looked alike.
    "side",  # Which of the ply's two moves and states are the history's.
    *(("odds", np.float64), ("trial_odds", np.float64)),
    "source",  # The ply whose move is wanted here, or `FORGOTTEN`.
    *("run_start", "run_end"),  # For a draw: the plies of all the draws that its move makes.
    *("has_changed", "is_suspect"),
    "refuted_at",  # The latest ply that has told against another move here.
)
histories_at, _step_at = record_view(HISTORIES), record_view(STEP)
FORGOTTEN, _NO_MOVE = -1, 0
_CHANGES_A_PLY, _MOST_ROUNDS, _MOST_PARTNERS, _SHORT_RUN = 6, 64, 64, 6
_SWAPS, _SINGLES, _PAIRS, _QUARTERS = 0.6, 0.88, 0.96, 0.99
"""The kinds of proposal, as running shares. The last forgets every ply, so all can be reached."""


@inlined
def _slot(walk: Any, ply: int, on_trial: bool) -> int:
    return int(2 * ply + (_step_at(walk.steps, ply).side ^ on_trial))


@inlined
def _move(walk: Any, ply: int, on_trial: bool) -> int:
    return int(walk.kept + _slot(walk, ply, on_trial) * walk.move_size)


@inlined
def _state_before(walk: Any, ply: int, on_trial: bool) -> int:
    return paths.state_at(walk, _slot(walk, ply - 1, on_trial) + 1 if ply else 0)


@inlined
def _note(walk: Any, ply: int, move: int) -> None:
    if not paths.failed(walk):
        paths.note_move(walk, ply, move)


@routine
def _list(walk: Any, ply: int, state: int, first: int) -> int:
    """The moves and their odds. There are none unless it is the player's turn just when it was."""
    paths.return_to(walk, ply)
    moves, room = paths.move_at(walk, first), walk.move_room - first
    count = rule.legal_moves(walk.rules, (state, moves, room))
    if count > room:
        paths.fail(walk, paths.MOVES_FULL)
    if count == 0 or paths.failed(walk):
        return 0
    mover, is_own = rule.to_move(walk.rules, (state,)), _step_at(walk.steps, ply).is_own != 0
    if (mover == walk.player) != is_own:
        return 0
    if mover >= 0:
        for index in range(first, first + count):
            floats(walk.odds)[index] = 1.0 if is_own else 1 / count
    elif rule.context_at(walk.rules, 0).chances_at:
        count = rule.chances(walk.rules, (state, moves, room, walk.odds + first * WORD))
    else:
        paths.fail(walk, paths.SURPRISE)
    return 0 if paths.failed(walk) else int(count)


@inlined
def _looks_alike(walk: Any, ply: int, child: int) -> bool:
    rule.observe(walk.rules, (child, walk.player, walk.key))
    step, key = _step_at(walk.steps, ply), paths.key_at(walk.key, 0)
    return bool(key.low == step.low and key.high == step.high and not paths.failed(walk))


@routine
def _fits(walk: Any, ply: int, parent: int, child: int, move: int) -> bool:
    """Play the move. True if the player then sees what they did see."""
    _note(walk, ply, move)
    rule.play(walk.rules, (parent, child, move))
    return _looks_alike(walk, ply, child)


@inlined
def _odds_of(walk: Any, move: int, count: int) -> float:
    """A deck may list a card twice."""
    total = 0.0
    for index in range(count):
        total += floats(walk.odds)[index] * paths.is_same_move(
            walk, move, paths.move_at(walk, index)
        )
    return total


@routine
def _draw_fitting(walk: Any, ply: int, parent: int, count: int) -> tuple[float, int, int]:
    """Of the listed moves that fit: their odds in all, their number, and one drawn by its odds."""
    total, fitting, drawn, spare = 0.0, 0, 0, paths.state_at(walk, 2 * walk.plies + 1)
    for index in range(count):
        odds, move = floats(walk.odds)[index], paths.move_at(walk, index)
        if odds > 0 and _fits(walk, ply, parent, spare, move):
            total, fitting = total + odds, fitting + 1
            drawn = move if random_numbers.fraction(walk) * total <= odds else drawn
    return total, fitting, drawn


@inlined
def _wanted(walk: Any, ply: int, on_trial: bool) -> int:
    source = _step_at(walk.steps, ply).source
    return _NO_MOVE if source == FORGOTTEN else _move(walk, source, on_trial)


@inlined
def _is_in_a_run(step: Any) -> bool:
    """A single draw is like any other chance turn."""
    return bool(step.run_end - step.run_start > 1)


@routine
def _play_run(walk: Any, start: int, end: int, parent: int, child: int) -> bool:
    """The line's outcomes from `start` to `end`. False unless the move draws them all."""
    context, odds = rule.context_at(walk.rules, 0), floats(walk.run_odds)
    for ply in range(start, end):
        odds[ply] = 0
    if not paths.is_drawing(walk, parent):
        return False
    context.more, context.odds = end - start - 1, walk.run_odds + start * WORD
    rule.play(walk.rules, (parent, child, walk.line + start * walk.move_size))
    context.more = context.odds = 0
    walk.ply = start
    while walk.ply < end and odds[walk.ply] > 0:
        walk.ply += 1
    return bool(walk.ply == end and not paths.failed(walk))


@routine
def _run_on_trial(walk: Any, start: int, parent: int) -> float:
    """As `_play_on_trial`. What is forgotten is drawn by its odds, which then cancel."""
    end, ratio = _step_at(walk.steps, start).run_end, 1.0
    child = _state_before(walk, end, True)
    for ply in range(start, end):
        move = _wanted(walk, ply, False)
        if move == _NO_MOVE:
            if ply > start and not _play_run(walk, start, ply, parent, child):
                return 0.0
            count = _list(walk, ply, child if ply > start else parent, no_literal(0))
            if count == 0:
                return 0.0
            move = paths.move_at(walk, random_numbers.weighted(walk, walk.odds, count))
        paths.copy_move(walk, _move(walk, ply, True), move)
        _note(walk, ply, move)
    if not (_play_run(walk, start, end, parent, child) and _looks_alike(walk, end - 1, child)):
        paths.return_to(walk, end - 1)
        return 0.0
    for ply in range(start, end):
        step = _step_at(walk.steps, ply)
        step.trial_odds = floats(walk.run_odds)[ply]
        ratio *= 1.0 if step.source == FORGOTTEN else step.trial_odds / step.odds
    return ratio


@routine
def _play_on_trial(walk: Any, start: int) -> float:
    """How much likelier the new history is, over the chance that it was the one proposed."""
    ratio = 1.0
    for ply in range(start, walk.plies):
        step, move = _step_at(walk.steps, ply), _wanted(walk, ply, False)
        parent, child = _state_before(walk, ply, ply > start), _state_before(walk, ply + 1, True)
        if _is_in_a_run(step):
            ratio *= _run_on_trial(walk, ply, parent) if ply == step.run_start else 1.0
            if ratio == 0:
                return 0.0
            continue
        count = _list(walk, ply, parent, no_literal(0))
        weight = _odds_of(walk, move, count) if move != _NO_MOVE else 0.0
        if not (weight > 0 and _fits(walk, ply, parent, child, move)):
            weight, _, move = _draw_fitting(walk, ply, parent, 0 if step.is_own else count)
            if weight == 0 or not _fits(walk, ply, parent, child, move):
                paths.return_to(walk, ply)
                return 0.0
        paths.copy_move(walk, _move(walk, ply, True), move)
        step.trial_odds = _odds_of(walk, move, count)
        ratio *= weight / step.odds
    return ratio * (
        _list(walk, walk.plies, _state_before(walk, walk.plies, True), no_literal(0)) > 0
    )


@routine
def _way_back(walk: Any, start: int) -> float:
    """The same edit must be able to undo itself. This is the factor for that."""
    ratio, spare = 1.0, paths.state_at(walk, 2 * walk.plies + 1)
    for ply in range(start, walk.plies):
        own, move = _move(walk, ply, False), _wanted(walk, ply, True)
        if _is_in_a_run(_step_at(walk.steps, ply)):  # Nothing there is drawn anew to fit.
            if move != _NO_MOVE and not paths.is_same_move(walk, own, move):
                return 0.0
        elif move == _NO_MOVE or not paths.is_same_move(walk, own, move):
            parent = _state_before(walk, ply, False)
            count = _list(walk, ply, parent, no_literal(0))
            is_legal = move != _NO_MOVE and _odds_of(walk, move, count) > 0
            if is_legal and _fits(walk, ply, parent, spare, move):
                return 0.0
            ratio *= _step_at(walk.steps, ply).odds / _draw_fitting(walk, ply, parent, count)[0]
        _note(walk, ply, own)
    return ratio


@inlined
def _edit(walk: Any) -> tuple[int, bool]:
    """Set each ply's `source`. Gives the first that is edited, and whether it is the only one."""
    for ply in range(walk.plies):
        _step_at(walk.steps, ply).source = ply
    free, kind, place = (
        words(walk.free),
        random_numbers.fraction(walk),
        random_numbers.below(walk, walk.free_count),
    )
    one, start = free[place], free[place]
    if kind < _SWAPS:
        is_chance = place < walk.chance_count
        alike = walk.chance_count if is_chance else walk.free_count - walk.chance_count
        other = free[random_numbers.below(walk, alike) + (0 if is_chance else walk.chance_count)]
        _step_at(walk.steps, one).source, _step_at(walk.steps, other).source = other, one
        is_idle = paths.is_same_move(walk, _move(walk, one, False), _move(walk, other, False))
        return walk.plies if is_idle else min(one, other), False
    _step_at(walk.steps, one).source = FORGOTTEN
    if _SINGLES <= kind < _PAIRS:
        other = free[random_numbers.below(walk, walk.free_count)]
        _step_at(walk.steps, other).source, start = FORGOTTEN, min(one, other)
    for ply in range(walk.plies if kind >= _PAIRS else 0):
        step = _step_at(walk.steps, ply)
        is_kept = step.is_own or (_is_in_a_run(step) and step.fitting == 1)
        if not is_kept and (kind >= _QUARTERS or random_numbers.below(walk, 4) == 0):
            step.source, start = FORGOTTEN, min(start, ply)
    return start, kind < _SINGLES


@routine
def _walk(walk: Any, proposals: int) -> None:
    for _ in range(proposals if walk.free_count else 0):
        if not paths.count_node(walk):
            return
        start, is_single = _edit(walk)
        if start == walk.plies:
            continue
        edited = _step_at(walk.steps, start)
        start = edited.run_start if _is_in_a_run(edited) else start
        ratio = _play_on_trial(walk, start)
        if ratio == 0 and is_single:
            edited.refuted_at = max(edited.refuted_at, walk.ply)
        is_taken = ratio > 0 and random_numbers.fraction(walk) < ratio * _way_back(walk, start)
        if paths.failed(walk):
            return
        is_new = False
        for ply in range(start, walk.plies):
            step = _step_at(walk.steps, ply)
            if is_taken:
                differs = not paths.is_same_move(
                    walk, _move(walk, ply, False), _move(walk, ply, True)
                )
                step.has_changed, is_new = step.has_changed | differs, is_new | differs
                step.side, step.odds = step.side ^ 1, step.trial_odds
            _note(walk, ply, _move(walk, ply, False))
        walk.accepted += is_new


@routine
def _follow_truth(walk: Any) -> None:
    """The line has the true history. Note what the player saw of it."""
    for ply in range(walk.plies + 1):
        step = _step_at(walk.steps, ply)
        step.side = step.has_changed = step.refuted_at = step.run_start = step.run_end = 0
    for ply in range(walk.plies + 1):
        step, parent, walk.ply = _step_at(walk.steps, ply), _state_before(walk, ply, False), ply
        mover = rule.to_move(walk.rules, (parent,))
        step.is_own, step.is_chance = mover == walk.player, mover < 0
        if ply == walk.plies or not paths.count_node(walk):
            return
        child, move = _state_before(walk, ply + 1, False), _move(walk, ply, False)
        paths.copy_move(walk, move, walk.line + ply * walk.move_size)
        step.legal = _list(walk, ply, parent, no_literal(0))
        step.odds = max(_odds_of(walk, move, step.legal), 1e-30)  # Anything at all can be dealt.
        _fits(walk, ply, parent, child, move)
        step.low, step.high = paths.key_at(walk.key, 0).low, paths.key_at(walk.key, 0).high
        if paths.is_drawing(walk, parent):
            before = _step_at(walk.steps, max(ply - 1, 0))
            step.run_start = before.run_start if ply and before.run_end else ply
            for earlier in range(step.run_start, ply + 1):
                _step_at(walk.steps, earlier).run_end = ply + 1


@routine
def _fitting_before_draws(walk: Any, ply: int, count: int) -> int:
    """A half-played move shows nothing, so another in its place is tried with the same draws after
    it. If it cannot have those, it may yet fit with others.
    """
    after, parent = _step_at(walk.steps, ply + 1), _state_before(walk, ply, False)
    child, last = _state_before(walk, ply + 1, True), _state_before(walk, after.run_end, True)
    fitting = 0
    for index in range(count):
        if _fits(walk, ply, parent, child, paths.move_at(walk, index)):
            is_drawn = _play_run(walk, ply + 1, after.run_end, child, last)
            fitting += not is_drawn or _looks_alike(walk, after.run_end - 1, last)
        if fitting > 1 and after.run_end - ply > _SHORT_RUN:
            return count
    return fitting


@routine
def _survey(walk: Any) -> None:
    """Note how many moves would have looked alike at each ply, and so which plies may differ."""
    _follow_truth(walk)
    walk.orders, walk.free_count = 0.0, 0
    for ply in range(walk.plies):
        step, parent = _step_at(walk.steps, ply), _state_before(walk, ply, False)
        count = 0 if step.is_own else _list(walk, ply, parent, no_literal(0))
        if _step_at(walk.steps, ply + 1).run_end:
            step.fitting = max(_fitting_before_draws(walk, ply, count), 1)
        else:
            step.fitting = max(_draw_fitting(walk, ply, parent, count)[1], 1)
        if not paths.count_node(walk):
            return
        _note(walk, ply, _move(walk, ply, False))
        walk.orders += math.log(step.fitting)
    for is_chance in (1, 0):
        for ply in range(walk.plies):
            step = _step_at(walk.steps, ply)
            is_last_card = step.is_chance and step.legal == 1
            if step.is_chance == is_chance and (step.fitting > 1 or is_last_card):
                words(walk.free)[walk.free_count] = ply
                walk.free_count += 1
        walk.chance_count = walk.free_count if is_chance else walk.chance_count


@routine
def _list_all(walk: Any, ply: int, first: int, odds: float) -> bool:
    """False if there are too many."""
    parent = _state_before(walk, ply, True)
    count = _list(walk, ply, parent, first)
    if ply == walk.plies and count:
        if walk.listed_count == walk.listed_bytes // ((walk.plies + 1) * walk.move_size):
            return False
        size, totals = walk.plies * walk.move_size, floats(walk.listed_totals)
        for at in range(size // WORD):
            words(walk.listed + walk.listed_count * size)[at] = words(walk.line)[at]
        walk.listed_count += 1
        totals[walk.listed_count] = totals[walk.listed_count - 1] + odds
        return True
    for index in range(first, first + count):
        step, move = _step_at(walk.steps, ply), paths.move_at(walk, index)
        if step.is_own and not paths.is_same_move(walk, move, _move(walk, ply, False)):
            continue
        walk.tries_left -= 1
        if walk.tries_left < 0 or not paths.count_node(walk):
            return False
        share = floats(walk.odds)[index] * step.legal  # Near 1, so that products do not vanish.
        is_open = share > 0 and _fits(walk, ply, parent, _state_before(walk, ply + 1, True), move)
        if is_open and not _list_all(walk, ply + 1, first + count, odds * share):
            return False
    return not paths.failed(walk)


@routine
def _replay_listed(walk: Any) -> None:
    totals, low, high = floats(walk.listed_totals), 0, walk.listed_count
    target = random_numbers.fraction(walk) * totals[high]
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if totals[middle] < target else (low, middle)
    for ply in range(walk.plies):
        move = walk.listed + (low * walk.plies + ply) * walk.move_size
        _note(walk, ply, move)
        before, after = _state_before(walk, ply, False), _state_before(walk, ply + 1, False)
        rule.play(walk.rules, (before, after, move))


@routine
def _try_listing(walk: Any, tries: int) -> bool:
    walk.tries_left, walk.listed_count, walk.ply = tries, 0, 0
    if not _list_all(walk, no_literal(0), no_literal(0), 1.0):
        walk.listed_count = 0
    for ply in range(walk.plies):
        _note(walk, ply, _move(walk, ply, False))
    return bool(walk.listed_count)


@routine
def _mark_suspects(walk: Any) -> None:
    """Hidden moves that never changed, and that one later sight refutes, may be locked together.

    What is refuted as soon as its move is over has simply been seen.
    """
    for ply in range(walk.plies):
        step = _step_at(walk.steps, ply)
        shown_at = max(step.run_end, _step_at(walk.steps, ply + 1).run_end) - 1
        is_fixed = step.fitting > 1 and not step.has_changed
        step.is_suspect = is_fixed and not 0 <= step.refuted_at <= shown_at
        for earlier in range(ply if step.is_suspect else 0):
            other = _step_at(walk.steps, earlier)
            walk.has_suspects |= other.is_suspect and other.refuted_at == step.refuted_at


@routine
def _begin(walk: Any) -> None:
    """Each pair of plies is offered a swap several times. Few changes call for more `rounds`."""
    walk.listed_count = walk.accepted = walk.has_suspects = walk.nodes = 0
    _survey(walk)
    is_few = walk.orders < math.log(walk.quick_tries)
    if paths.failed(walk) or (is_few and _try_listing(walk, walk.quick_tries)):
        return
    walk.proposals = walk.free_count * (2 * min(walk.free_count, _MOST_PARTNERS) + 30)
    _walk(walk, walk.proposals)
    wanted = 0
    for ply in range(walk.plies):
        wanted += _CHANGES_A_PLY * _step_at(walk.steps, ply).has_changed
    walk.rounds = -(-wanted // max(walk.accepted, 1))
    walk.stride = max(walk.rounds, 1) * (walk.free_count // 4 + 2)
    _mark_suspects(walk)


@routine
def _finish(walk: Any, trouble: int) -> None:
    """By listing after all, unless that would take longer than walking on."""
    if walk.listed_count or (walk.rounds <= 1 and trouble == MIXES):
        return
    rounds = min(walk.rounds, _MOST_ROUNDS) if trouble == MIXES else _MOST_ROUNDS
    steps = 4 * rounds * walk.proposals * walk.plies
    tries = walk.long_tries if rounds == _MOST_ROUNDS else min(steps, walk.long_tries)
    is_few = walk.orders < (1 if trouble == MIXES else 2) * math.log(tries)
    if not (is_few and _try_listing(walk, tries)) and trouble != IS_HOPELESS:
        _walk(walk, walk.proposals * rounds)


@routine
def _draw_world(walk: Any, world: int) -> None:
    """The last move is played again, since an interpreted position cannot be copied."""
    if walk.listed_count:
        _replay_listed(walk)
    else:
        _walk(walk, walk.stride)
    last = _step_at(walk.steps, walk.plies - 1)
    if _is_in_a_run(last):
        _play_run(
            walk, last.run_start, walk.plies, _state_before(walk, last.run_start, False), world
        )
    else:
        move = walk.line + (walk.plies - 1) * walk.move_size
        rule.play(walk.rules, (_state_before(walk, walk.plies - 1, False), world, move))


@kernel("histories")
def run(address: int, amount: int) -> int:
    """After `DRAW`, the pool has so many positions, and `line` leads to the last."""
    walk = histories_at(address, 0)
    if walk.task == BEGIN:
        _begin(walk)
    elif walk.task == FINISH:
        _finish(walk, amount)
    for index in range(amount if walk.task == DRAW else 0):
        _draw_world(walk, walk.pool + index * walk.state_size)
    return 0
