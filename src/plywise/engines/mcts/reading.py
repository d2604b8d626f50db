"""From the trees of a search to its move, its values and its line."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.engines.mcts import picking
from plywise.engines.mcts.trees import Tree
from plywise.engines.run.root import WIDE
from plywise.engines.search.engine import Engine, Finding

_LONGEST_LINE = 256


@dataclass
class _Choice:
    """One move of the root, over all trees."""

    tree: Tree
    index: int
    totals: NDArray[np.float64]
    """This search's simulations, then every player's payoffs in them."""
    visits: int = 0
    best: tuple[float, float] = (-math.inf, 0)
    proof: NDArray[np.float64] | None = None


def _places_to_read(tree: Tree, engine: Engine) -> Iterable[int]:
    """Of a wide root's moves, only the most visited and the best that are proven."""
    below = tree.children(0)
    if not engine.root.is_wide:
        return range(len(below))
    children = tree.nodes[below.start : below.stop]
    is_proven, few = children["is_proven"] != 0, WIDE // 8
    open_places, proven = np.flatnonzero(~is_proven), np.flatnonzero(is_proven)
    visited = open_places[np.argsort(-children["visits"][open_places], kind="stable")[:few]]
    return [*visited, *proven[np.argsort(-children["mean"][proven], kind="stable")[:few]]]


def _choices(trees: Sequence[Tree], engine: Engine) -> dict[int, _Choice]:
    choices: dict[int, _Choice] = {}
    for tree in trees:
        visits = tree.nodes["visits"]
        for place in _places_to_read(tree, engine):
            index = tree.children(0)[place]
            blank = _Choice(tree, index, np.zeros(tree.totals.shape[1]))
            choice = choices.setdefault(engine.number_of(tree.edges[index]), blank)
            choice.totals += tree.totals[place]
            choice.visits += 0 if tree.is_a_view else int(visits[index])
            if tree.totals[place, 0]:
                choice.best = max(choice.best, (tree.bests[place, 0], -tree.bests[place, 1]))
            if choice.proof is None and (proof := tree.proof(index)) is not None:
                choice.tree, choice.index, choice.proof = tree, index, proof
    return choices


def _values(choice: _Choice, engine: Engine) -> NDArray[np.float64] | None:
    if choice.proof is not None:
        return choice.proof[:-1]
    if choice.totals[0]:
        own: NDArray[np.float64] = choice.totals[1:] / choice.totals[0]
        return own
    if not choice.tree.nodes["visits"][choice.index]:
        return None
    # Only an earlier search visited it, and the tree has no mean but the mover's.
    record, players = engine.record, engine.table.players
    mean = choice.tree.mean(choice.index)
    values = np.full(players, (players * record["draw_utility"] - mean) / max(players - 1, 1))
    values[max(engine.root.mover, 0)] = mean
    return values


def _row(choice: _Choice, worth: float) -> list[float]:
    plies = picking.UNPROVEN if choice.proof is None else choice.proof[-1]
    prior = choice.tree.nodes["prior"][choice.index]
    return [choice.visits, worth, prior, plies, choice.best[0], -choice.best[1]]


def _line(tree: Tree, index: int, even: float) -> list[Any]:
    line, nodes = [tree.table.read_move(tree.edges[index])], tree.nodes
    while (
        (below := tree.children(index)) and nodes["mover"][index] >= 0 and len(line) < _LONGEST_LINE
    ):
        children, mover = nodes[below.start : below.stop], int(nodes["mover"][index])
        if nodes["is_proven"][index]:
            proofs = {
                below[n]: tree.proofs[below[n]] for n in np.flatnonzero(children["is_proven"])
            }
            ranks = {
                n: picking.proof_rank(p[mover], p[-1], even, len(p) - 1) for n, p in proofs.items()
            }
            index = max(ranks, key=ranks.__getitem__)
        elif children["visits"].any():
            index = below[children["visits"].argmax()]
        else:
            break
        line.append(tree.table.read_move(tree.edges[index]))
    return line


def read(trees: Sequence[Tree], engine: Engine) -> Finding | None:
    root, profile, choices = engine.root, engine.profile, _choices(trees, engine)
    values = {
        n: own for n, choice in choices.items() if (own := _values(choice, engine)) is not None
    }
    if not values:
        return None
    worth = {number: float(own[root.player]) for number, own in values.items()}
    moves = {n: {"visits": choice.visits, "value": worth.get(n)} for n, choice in choices.items()}
    if root.mover < 0:
        weights = [choices[number].visits for number in values]
        return Finding(tuple(np.average(list(values.values()), 0, weights).tolist()), [], moves)
    is_settled = any(tree.proof(0) is not None for tree in trees)
    even, numbers = float(engine.record["draw_utility"]), list(choices)
    table = [cell for n in numbers for cell in _row(choices[n], worth.get(n, even))]
    if profile.players == 1 and not profile.has_chance and not is_settled:
        number = numbers[picking.best_of_puzzle(table, len(numbers))]
        # With a network, the best that was met may be no more than a lucky estimate.
        met = -math.inf if engine.record["has_guide"] else float(choices[number].best[0])
        return Finding((max(met, worth[number]),), [root.moves[number]], moves, 1)
    given = even, engine.record["scale"], profile.players, is_settled
    number = numbers[picking.pick(table, len(numbers), *given)]
    best = choices[number]
    line = _line(best.tree, best.index, even)
    payoffs = tuple(values[number].tolist()) if number in values else (even,) * profile.players
    is_decided = (
        is_settled
        and profile.players == 2
        and payoffs[0] != payoffs[1]
        and profile.payoffs.constant_sum
    )
    plies = int(best.proof[-1]) + 1 if is_decided and best.proof is not None else None
    return Finding(payoffs, line, moves, len(line), is_settled, plies)
