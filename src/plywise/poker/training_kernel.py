"""Monte Carlo CFR with external sampling: one deal, all one's own actions, one of the other's."""

from __future__ import annotations

from typing import Any

import numpy as np

from plywise.poker.bucket_kernel import bucket_in, row_for, sorter_at
from plywise.poker.cards import DECK_SIZE, FLOP, PREFLOP, RIVER, hand_class
from plywise.poker.cfr.tree import DEAL, FOLD, SHOWDOWN
from plywise.poker.ranking import strength
from plywise.runtime.kernels import (
    floats,
    inlined,
    kernel,
    no_literal,
    record_type,
    record_view,
    routine,
)

MOST_ACTIONS, MOST_PLIES = 8, 64
NODE = record_type(
    *("kind", "player", "street", "first", "count", "cells", "cell_bytes"),
    ("stakes", (np.float64, 2)),
)
"""`cells` has for each bucket the regrets, the strategy's sums, and a value with its weight."""
TRAINER = record_type(
    *("nodes", "sorter", "deals", "player", "winner"),
    ("random", np.uint64),
    ("weight", np.float64),
    ("deck", (np.int64, DECK_SIZE)),
    ("buckets", (np.int64, (2, RIVER + 1))),
    ("chances", (np.float64, (MOST_PLIES, MOST_ACTIONS))),
    ("values", (np.float64, (MOST_PLIES, MOST_ACTIONS))),
)
_node_at, _trainer_at = record_view(NODE), record_view(TRAINER)
_MULTIPLIER, _INCREMENT = np.uint64(6364136223846793005), np.uint64(1442695040888963407)
_UNUSED_BITS, _DEALS_A_WEIGHT, _NOBODY, _HOLE_CARDS = np.uint64(11), 1e6, -1, 4


@inlined
def _uniform(trainer: Any) -> Any:
    trainer.random = trainer.random * _MULTIPLIER + _INCREMENT
    return np.int64(trainer.random >> _UNUSED_BITS) / 2.0**53


@routine
def _deal(trainer: Any) -> None:
    deck, sorter = trainer.deck, sorter_at(trainer.sorter, 0)
    for place in range(_HOLE_CARDS + 5):
        other = place + int(_uniform(trainer) * (DECK_SIZE - place))
        deck[place], deck[other] = deck[other], deck[place]
    board = 1 << deck[_HOLE_CARDS] | 1 << deck[_HOLE_CARDS + 1]
    for player in range(2):
        trainer.buckets[player, PREFLOP] = hand_class(deck[2 * player], deck[2 * player + 1])
    for street in range(FLOP, RIVER + 1):
        board |= 1 << deck[_HOLE_CARDS + 1 + street]
        row = row_for(sorter, board)
        for player in range(2):
            bucket = bucket_in(sorter, row, deck[2 * player], deck[2 * player + 1])
            trainer.buckets[player, street] = bucket
    first = strength(board | 1 << deck[0] | 1 << deck[1])
    second = strength(board | 1 << deck[2] | 1 << deck[3])
    trainer.winner = _NOBODY if first == second else int(second > first)


@inlined
def _payoff(trainer: Any, node: Any) -> Any:
    winner = 1 - node.player if node.kind == FOLD else trainer.winner
    if winner == _NOBODY:
        return 0.0
    return node.stakes[1 - winner] if winner == trainer.player else -node.stakes[1 - winner]


@inlined
def _match_regrets(cell: Any, count: int, chances: Any) -> None:
    total = 0.0
    for action in range(count):
        total += max(cell[action], 0.0)
    for action in range(count):
        chances[action] = max(cell[action], 0.0) / total if total > 0 else 1 / count


@routine
def _traverse(trainer: Any, index: int, ply: int) -> float:
    chances, values = trainer.chances[ply], trainer.values[ply]
    while True:
        node = _node_at(trainer.nodes, index)
        index, count = node.first, node.count
        if node.kind == DEAL:
            continue
        if node.kind in (FOLD, SHOWDOWN):
            return float(_payoff(trainer, node))
        cell = floats(node.cells + trainer.buckets[node.player, node.street] * node.cell_bytes)
        _match_regrets(cell, count, chances)
        if node.player == trainer.player:
            break
        left = _uniform(trainer)
        for action in range(count):
            cell[count + action] += trainer.weight**2 * chances[action]
            left -= chances[action]
            index += left >= 0 and action < count - 1
    value = 0.0
    for action in range(count):
        values[action] = _traverse(trainer, index + action, ply + 1)
        value += chances[action] * values[action]
    for action in range(count):
        cell[action] += trainer.weight * (values[action] - value)
    cell[2 * count] += trainer.weight * value
    cell[2 * count + 1] += trainer.weight
    return value


@kernel("blueprint")
def train(address: int, deals: int) -> int:
    """Later deals count for more, as in linear CFR."""
    trainer = _trainer_at(address, 0)
    root = no_literal(0)
    for _ in range(deals):
        trainer.deals += 1
        trainer.weight = trainer.deals / _DEALS_A_WEIGHT
        _deal(trainer)
        for player in range(2):
            trainer.player = player
            _traverse(trainer, root, root)
    return 0
