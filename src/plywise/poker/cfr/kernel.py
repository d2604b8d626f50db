"""One pass over a public tree for one player, against the other's whole range.

The other's reach goes down the tree, endings turn it into values, and values come back up. A row
has a float for each hand, weakest first, so that one sweep settles a showdown. A sweep cannot be
vectorised across hands, so it settles eight endings at once.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from plywise.poker.cfr.float8 import (
    BYTES,
    LANE_BYTES,
    LANES,
    filled,
    if_positive,
    lanes_to_rows,
    larger,
    load,
    load_compact,
    rows_to_lanes,
    store,
    store_compact,
)
from plywise.poker.cfr.tree import DEAL, DECISION
from plywise.runtime.kernels import (
    inlined,
    int32s,
    kernel,
    no_literal,
    record_type,
    record_view,
    routine,
    singles,
)

LEARN, FOLLOW, RESPOND = range(3)
"""What the player does: learn from the pass, follow the strategy, or respond best."""
REGRETS, AVERAGE, GIVEN = range(3)
"""Where the strategy comes from."""
DOWN, DEALT, UP = range(3)
"""The stages of a pass. Threads share the one that comes after the first card."""
STEP = record_type(
    *("kind", "player", "first", "count", "row", "deal", "values", "mix"), ("reach", (np.int64, 2))
)
"""A node. `reach` has the other's row, by whose pass it is. `deal` leads to it, or is -1."""
BATCH = record_type(
    ("reach", (np.int64, (2, LANES))),
    ("values", (np.int64, LANES)),
    ("at_showdown", (np.float32, LANES)),
    ("outright", (np.float32, LANES)),
)
"""Eight endings, with what the better hand wins, and what player 0 wins with any hand."""
PART = record_type("first_step", "end_step", "first_batch", "end_batch", "first_part", "end_part")
"""Subtrees of one street that fit the processor's cache, and the parts after the next card."""
HAND = record_type(*((name, np.int32) for name in ("one", "other", "place", "bucket")))
"""Where its cards' sums are, as byte offsets, and its place in a row before its last card."""
BOARD = record_type(
    *("hands", "row_bytes", "ties", "tie_count", "regrets", "sums"),
    *("parent", "first_child", "end_child", "twins", ("chance", np.float32)),
)
"""Board 0 is before any card. `ties` has the end of each run of equal hands. If one child stands
for several cards, `twins` has for each hand the first of those that are alike."""
PASS = record_type(
    *("steps", "batches", "parts", "boards", "card_count", "thread", "threads", "is_compact"),
    *("player", "aim", "source", "bucket_count", "watched", "watched_board", "seen"),
    *("lane_reach", "lane_values", "card_sums", "gathered"),
    *((name, np.float32) for name in ("kept", "faded", "unit")),
)
_step_at, _part_at = record_view(STEP), record_view(PART)
_hand_at, _board_at, _pass_at = record_view(HAND), record_view(BOARD), record_view(PASS)
_REACH, _VALUES, _AT_SHOWDOWN, _OUTRIGHT = (BATCH.fields[name][1] for name in BATCH.names)  # type: ignore[index, union-attr]
_BATCH_BYTES, _ROW_ADDRESSES = BATCH.itemsize, LANES * 8
_NEGLIGIBLE = 1e-20
"""Floats far smaller than this are very slow."""


@inlined
def _child(task: Any, step: Any, action: int) -> Any:
    return _step_at(task.steps, step.first + action)


@inlined
def _recall(task: Any, rows: int, cell: int) -> Any:
    return load_compact(rows + (cell >> 1)) if task.is_compact else load(rows + cell)


@inlined
def _keep(task: Any, rows: int, cell: int, block: Any) -> None:
    """What is below zero is dropped."""
    block = if_positive(block - filled(_NEGLIGIBLE), block, filled(0))
    if task.is_compact:
        store_compact(rows + (cell >> 1), block)
    else:
        store(rows + cell, block)


@inlined
def _rows_of(task: Any, board: Any, step: Any, table: int) -> int:
    return int(table + (step.row * board.row_bytes >> task.is_compact))


@routine
def _weights(task: Any, board: Any, step: Any) -> int:
    """The address of a row for each action, in proportion to its chance."""
    if task.source != GIVEN:
        return _rows_of(task, board, step, board.regrets if task.source == REGRETS else board.sums)
    for action in range(step.count):
        row = singles(task.gathered + action * board.row_bytes)
        mix = singles(step.mix + action * task.bucket_count * LANE_BYTES)
        for hand in range(board.row_bytes // LANE_BYTES):
            row[hand] = mix[_hand_at(board.hands, hand).bucket]
    return int(task.gathered)


@inlined
def _scaling(task: Any, weights: int, at: int, count: int, row_bytes: int) -> Any:
    """What to add to each weight, and then multiply it by. With no weights, all are as likely."""
    total = _recall(task, weights, at)
    for action in range(1, count):
        total += _recall(task, weights, action * row_bytes + at)
    lift = if_positive(total, filled(0), filled(1))
    return lift, filled(1) / (total + lift * filled(count))


@routine
def _spread_reach(task: Any, board: Any, step: Any) -> None:
    player, count, row_bytes = task.player, step.count, board.row_bytes
    weights, sums = _weights(task, board, step), _rows_of(task, board, step, board.sums)
    reach, first = step.reach[player], _child(task, step, 0).reach[player]
    apart, faded = _board_at(task.boards, 0).row_bytes, filled(task.faded)
    is_learning = task.aim == LEARN
    for at in range(0, row_bytes, BYTES):
        lift, scale = _scaling(task, weights, at, count, row_bytes)
        scale = scale * load(reach + at)
        for action in range(count):
            cell = action * row_bytes + at
            share = (_recall(task, weights, cell) + lift) * scale
            store(first + action * apart + at, share)
            if is_learning:
                _keep(task, sums, cell, _recall(task, sums, cell) * faded + share)


@routine
def _own_values(task: Any, board: Any, step: Any) -> None:
    count, row_bytes, is_learning = step.count, board.row_bytes, task.aim == LEARN
    weights, values, first = _weights(task, board, step), step.values, _child(task, step, 0).values
    apart, kept, unit = _board_at(task.boards, 0).row_bytes, filled(task.kept), filled(task.unit)
    for at in range(0, row_bytes, BYTES):
        lift, scale = _scaling(task, weights, at, count, row_bytes)
        value = filled(0)
        for action in range(count):
            chance = (_recall(task, weights, action * row_bytes + at) + lift) * scale
            value += chance * load(first + action * apart + at)
        store(values + at, value)
        for action in range(count if is_learning else 0):
            cell, gain = action * row_bytes + at, load(first + action * apart + at) - value
            _keep(task, weights, cell, _recall(task, weights, cell) * kept + gain * unit)


@routine
def _combine(task: Any, board: Any, step: Any) -> None:
    """The best of the player's own actions, or the sum of the other's."""
    count, values, first = step.count, step.values, _child(task, step, 0).values
    apart, is_own = _board_at(task.boards, 0).row_bytes, step.player == task.player
    for at in range(0, board.row_bytes, BYTES):
        value = load(first + at)
        for action in range(1, count):
            other = load(first + action * apart + at)
            value = larger(value, other) if is_own else value + other
        store(values + at, value)


@inlined
def _unblocked(total: Any, sums: int, hand: Any) -> Any:
    return total - load(sums + hand.one) - load(sums + hand.other)


@routine
def _settle(task: Any, board: Any, batch: int) -> None:
    """Wins less losses is the reach below a hand's ties, plus that up to them, less all of it.

    Each leaves out hands that share a card, and so takes the hand's own reach away twice.
    """
    reach, values, sums, hands = task.lane_reach, task.lane_values, task.card_sums, board.hands
    for at in range(0, board.row_bytes, BYTES):
        rows_to_lanes(batch + _REACH + task.player * _ROW_ADDRESSES, reach, at)
    for card in range(task.card_count):
        store(sums + card * BYTES, filled(0))
    total, start = filled(0), 0
    for tie in range(board.tie_count):
        end = int32s(board.ties)[tie]
        for place in range(start, end):
            store(values + place * BYTES, _unblocked(total, sums, _hand_at(hands, place)))
        for place in range(start, end):
            hand, own = _hand_at(hands, place), load(reach + place * BYTES)
            one, other = sums + hand.one, sums + hand.other
            total += own
            store(one, load(one) + own)
            store(other, load(other) + own)
        for place in range(start, end):
            cell = values + place * BYTES
            store(cell, load(cell) + _unblocked(total, sums, _hand_at(hands, place)))
        start = end
    at_showdown, outright = load(batch + _AT_SHOWDOWN), load(batch + _OUTRIGHT)
    outright = outright * filled(1 - 2 * task.player)
    for place in range(start):
        cell, others = values + place * BYTES, _unblocked(total, sums, _hand_at(hands, place))
        own = load(reach + place * BYTES)
        store(cell, at_showdown * (load(cell) - others) + outright * (others + own))
    for place in range(start, board.row_bytes // LANE_BYTES):
        store(values + place * BYTES, filled(0))
    for at in range(0, board.row_bytes, BYTES):
        lanes_to_rows(values, batch + _VALUES, at)


@routine
def _go_down(task: Any, board: Any, part: Any) -> None:
    for index in range(part.first_step, part.end_step):
        step = _step_at(task.steps, index)
        if step.deal >= 0:
            before = singles(_step_at(task.steps, step.deal).reach[task.player])
            reach, hands = singles(step.reach[task.player]), board.hands
            for hand in range(board.row_bytes // LANE_BYTES):
                reach[hand] = before[_hand_at(hands, hand).place]
        if step.kind == DEAL:
            for at in range(0, board.row_bytes, BYTES):
                store(step.values + at, filled(0))
        elif step.kind == DECISION and step.player != task.player:
            _spread_reach(task, board, step)


@routine
def _show(task: Any, board: Any, step: Any) -> None:
    """The values at the watched node, and then after each action."""
    for row in range(1 + step.count * (step.kind == DECISION)):
        values = singles(_child(task, step, row - 1).values if row else step.values)
        seen = singles(task.seen + row * _board_at(task.boards, 0).row_bytes)
        for hand in range(board.row_bytes // LANE_BYTES):
            seen[_hand_at(board.hands, hand).place] = values[hand]


@routine
def _even_out(task: Any, board: Any, step: Any) -> None:
    """A card that stands for others gave its values for them too, but to the twins of its hands."""
    values, twins, count = singles(step.values), int32s(board.twins), board.row_bytes // LANE_BYTES
    totals = singles(task.lane_values)
    for place in range(2 * count):
        totals[place] = 0
    for hand in range(count):
        totals[2 * twins[hand]] += values[hand]
        totals[2 * twins[hand] + 1] += 1
    for hand in range(count):
        values[hand] = totals[2 * twins[hand]] / totals[2 * twins[hand] + 1]


@routine
def _come_up(task: Any, board: Any, part: Any) -> None:
    for batch in range(part.first_batch, part.end_batch):
        _settle(task, board, task.batches + batch * _BATCH_BYTES)
    for index in range(part.end_step - 1, part.first_step - 1, -1):
        step = _step_at(task.steps, index)
        if step.kind == DECISION and step.player == task.player and task.aim != RESPOND:
            _own_values(task, board, step)
        elif step.kind == DECISION:
            _combine(task, board, step)
        elif step.kind == DEAL and board.twins:
            _even_out(task, board, step)
        if index == task.watched:
            _show(task, board, step)
        if step.deal >= 0:
            before, values = singles(_step_at(task.steps, step.deal).values), singles(step.values)
            hands, chance = board.hands, board.chance
            for hand in range(board.row_bytes // LANE_BYTES):
                before[_hand_at(hands, hand).place] += chance * values[hand]


@inlined
def _matters(task: Any, number: int) -> bool:
    """Whether the board leads to the watched one, or comes from it."""
    watched = task.watched_board
    is_before = _board_at(task.boards, watched).parent == number
    return bool(is_before or watched in (0, number, _board_at(task.boards, number).parent))


@routine
def _deal(task: Any, board: Any, part: Any, first: int, stride: int) -> None:
    for number in range(board.first_child + first, board.end_child, stride):
        for index in range(part.first_part, part.end_part if _matters(task, number) else 0):
            child, later = _board_at(task.boards, number), _part_at(task.parts, index)
            _go_down(task, child, later)
            _deal(task, child, later, no_literal(0), no_literal(1))
            _come_up(task, child, later)


@kernel("range solver")
def traverse(address: int, stage: int) -> int:
    task = _pass_at(address, 0)
    board, part = _board_at(task.boards, 0), _part_at(task.parts, 0)
    if stage == DOWN:
        _go_down(task, board, part)
    elif stage == DEALT:
        _deal(task, board, part, task.thread, task.threads)
    else:
        _come_up(task, board, part)
    return 0
