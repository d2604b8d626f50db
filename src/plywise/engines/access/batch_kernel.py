"""One rule, called on every state of an array."""

from __future__ import annotations

from typing import Any

import numpy as np

from plywise.runtime import kernels as rule
from plywise.runtime.abi import WORD, Fault
from plywise.runtime.kernels import (
    context_at,
    floats,
    inlined,
    kernel,
    record_type,
    record_view,
    words,
)

OPERATIONS = ("to_move", "is_over", "legal_moves", "chances", "play", "utility", "evaluate", "key")
TO_MOVE, IS_OVER, LEGAL_MOVES, CHANCES, PLAY, UTILITY, EVALUATE, KEY = range(len(OPERATIONS))

BATCH = record_type(
    "rules",
    *("states", "count"),
    "done",  # The states before this one have their answers.
    "answers",
    *("moves", "odds", "room"),  # Listed moves go here, end to end.
    "listed",
    "given",  # The move to play in each state.
    "checks",  # Whether to see first that it is legal.
)
batch_at = record_view(BATCH)
_ILLEGAL, _STOPPED, _FULL = int(Fault.SURPRISE), int(Fault.STOPPED), int(Fault.MOVES_FULL)


@inlined
def _is_legal(batch: Any, context: Any, state: int, move: int) -> bool:
    count = rule.legal_moves(batch.rules, (state, batch.moves, batch.room))
    if count > batch.room:
        context.fault = _FULL
    for index in range(0 if context.fault else count):
        same = True
        for word in range(context.move_words):
            same &= words(batch.moves)[index * context.move_words + word] == words(move)[word]
        if same:
            return True
    return False


@inlined
def _list(batch: Any, context: Any, state: int, operation: int) -> int:
    out, room = batch.moves + batch.listed * context.move_words * WORD, batch.room - batch.listed
    if operation == LEGAL_MOVES:
        count = rule.legal_moves(batch.rules, (state, out, room))
    elif (
        rule.is_over(batch.rules, (state,))
        or context.fault
        or rule.to_move(batch.rules, (state,)) >= 0
    ):
        count = 0
    else:
        count = rule.chances(batch.rules, (state, out, room, batch.odds + batch.listed * WORD))
    if count > room:
        context.fault = _FULL
    batch.listed += 0 if context.fault else count
    return int(count)


@kernel("batch")
def run_batch(address: int, operation: int) -> int:
    batch = batch_at(address, 0)
    context = context_at(batch.rules, 0)
    for index in range(batch.done, batch.count):
        state = batch.states + index * context.state_size
        if operation == TO_MOVE:
            words(batch.answers)[index] = rule.to_move(batch.rules, (state,))
        elif operation == IS_OVER:
            words(batch.answers)[index] = rule.is_over(batch.rules, (state,))
        elif operation in (LEGAL_MOVES, CHANCES):
            words(batch.answers)[index] = _list(batch, context, state, operation)
        elif operation == KEY:
            rule.key(batch.rules, (state, batch.answers + 2 * index * WORD))
        elif operation == PLAY:
            move = batch.given + index * context.move_words * WORD
            if not batch.checks or _is_legal(batch, context, state, move):
                rule.play(batch.rules, (state, batch.answers + index * context.state_size, move))
            elif not context.fault:
                context.fault = _ILLEGAL
        else:
            is_over = rule.is_over(batch.rules, (state,)) != 0
            is_drawing = context.is_drawing_at and rule.is_drawing(batch.rules, (state,))
            for player in range(context.players):
                value = np.nan
                if not context.fault and operation == UTILITY and is_over:
                    value = rule.utility(batch.rules, (state, player))
                elif not context.fault and operation == EVALUATE and not (is_over or is_drawing):
                    value = rule.evaluate(batch.rules, (state, player))
                floats(batch.answers)[index * context.players + player] = value
        if not context.fault and rule.stop_requested(batch.rules):
            context.fault = _STOPPED
        if context.fault:
            break
        batch.done = index + 1
    return 0
