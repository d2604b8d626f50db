"""Other histories that would have shown one player just the same.

A history is as likely as its chance moves make it, with the other players moving at random. Where
there are few, all are listed. Otherwise a Metropolis-Hastings chain walks among them: it swaps two
moves or forgets some, and then replays the rest, drawing anew each move that no longer fits.
"""

from __future__ import annotations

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

SURVEY, LIST, WALK, DRAW = range(4)
HISTORIES = record_type(
    *("task", "player", "plies", "steps", "random", "key"),
    "kept",  # Two moves for each ply: the history's, and one on trial.
    *("free", "free_count", "chance_count"),  # The plies that may differ, with chance's first.
    *("accepted", "stride"),  # The stride is how many proposals lie between two samples.
    *("listed", "listed_count", "listed_room", "listed_totals", "tries_left"),
    "pool",
    base=paths.PATH,
)
STEP = record_type(
    *("low", "high"),  # What the player saw after this ply.
    *("is_own", "is_chance"),
    *("legal", "fitting"),  # How many moves the true history had here, and how many looked alike.
    "side",  # Which of the ply's two moves and states are the history's.
    *(("odds", np.float64), ("trial_odds", np.float64)),
    "source",  # The ply whose move is wanted here, or `FORGOTTEN`.
    "has_changed",
    "refuted_at",  # The latest ply that has told against another move here.
)
_histories_at, _step_at = record_view(HISTORIES), record_view(STEP)
FORGOTTEN, _NO_MOVE = -1, 0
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


@routine
def _fits(walk: Any, ply: int, parent: int, child: int, move: int) -> bool:
    """Play the move. True if the player then sees what they did see."""
    _note(walk, ply, move)
    rule.play(walk.rules, (parent, child, move))
    rule.observe(walk.rules, (child, walk.player, walk.key))
    step, key = _step_at(walk.steps, ply), paths.key_at(walk.key, 0)
    return bool(key.low == step.low and key.high == step.high and not paths.failed(walk))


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


@routine
def _play_on_trial(walk: Any, start: int) -> float:
    """How much likelier the new history is, over the chance that it was the one proposed."""
    ratio = 1.0
    for ply in range(start, walk.plies):
        step, move = _step_at(walk.steps, ply), _wanted(walk, ply, False)
        parent, child = _state_before(walk, ply, ply > start), _state_before(walk, ply + 1, True)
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
        if move == _NO_MOVE or not paths.is_same_move(walk, own, move):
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
        if not _step_at(walk.steps, ply).is_own and (
            kind >= _QUARTERS or random_numbers.below(walk, 4) == 0
        ):
            _step_at(walk.steps, ply).source, start = FORGOTTEN, min(start, ply)
    return start, kind < _SINGLES


@routine
def _walk(walk: Any, proposals: int) -> None:
    for _ in range(proposals if walk.free_count else 0):
        if not paths.count_node(walk):
            return
        start, is_single = _edit(walk)
        if start == walk.plies:
            continue
        ratio, edited = _play_on_trial(walk, start), _step_at(walk.steps, start)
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
def _survey(walk: Any) -> None:
    """Follow the true history, and note what was seen and what else would have fitted."""
    for ply in range(walk.plies + 1):
        step, parent, walk.ply = _step_at(walk.steps, ply), _state_before(walk, ply, False), ply
        mover = rule.to_move(walk.rules, (parent,))
        step.is_own, step.is_chance = mover == walk.player, mover < 0
        if ply == walk.plies or paths.failed(walk):
            return
        child, move = _state_before(walk, ply + 1, False), _move(walk, ply, False)
        step.legal = _list(walk, ply, parent, no_literal(0))
        step.odds = max(_odds_of(walk, move, step.legal), 1e-30)  # Anything at all can be dealt.
        _fits(walk, ply, parent, child, move)
        step.low, step.high = paths.key_at(walk.key, 0).low, paths.key_at(walk.key, 0).high
        step.fitting = 1 if step.is_own else _draw_fitting(walk, ply, parent, step.legal)[1]
        if not paths.count_node(walk):
            return
        _note(walk, ply, move)


@routine
def _list_all(walk: Any, ply: int, first: int, odds: float) -> bool:
    """False if there are too many."""
    parent = _state_before(walk, ply, True)
    count = _list(walk, ply, parent, first)
    if ply == walk.plies and count:
        if walk.listed_count == walk.listed_room:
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


@kernel("histories")
def run(address: int, amount: int) -> int:
    """After `DRAW`, the pool has so many positions, and `line` leads to the last."""
    walk = _histories_at(address, 0)
    if walk.task == SURVEY:
        _survey(walk)
    elif walk.task == LIST:
        walk.tries_left, walk.listed_count, walk.ply = amount, 0, 0
        if not _list_all(walk, no_literal(0), no_literal(0), 1.0):
            walk.listed_count = 0
        for ply in range(walk.plies):
            _note(walk, ply, _move(walk, ply, False))
    elif walk.task == WALK:
        _walk(walk, amount)
    for index in range(amount if walk.task == DRAW else 0):
        if walk.listed_count:
            _replay_listed(walk)
        else:
            _walk(walk, walk.stride)
        last, child = walk.plies - 1, walk.pool + index * walk.state_size
        move = walk.line + last * walk.move_size
        rule.play(walk.rules, (_state_before(walk, last, False), child, move))
    return 0
