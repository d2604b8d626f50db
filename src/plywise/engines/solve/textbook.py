"""The solving methods as a textbook writes them, in plain Python.

Exact search is `engines.textbook.alphabeta` to the end, and backward induction is `maxn`.
"""

from __future__ import annotations

import math
from collections import defaultdict, deque
from dataclasses import dataclass, field
from typing import Any

from plywise.core.game import CHANCE, Game
from plywise.engines.textbook import successor


def reachable(start: Game) -> tuple[dict[Any, Game], dict[Any, list[tuple[Any, float]]]]:
    """Every position by its key, and the keys that each leads to, with a chance turn's odds."""
    positions, children, queue = {start.key(): start}, defaultdict(list), deque([start])
    while queue:
        game = queue.popleft()
        if game.is_over():
            continue
        is_chance = game.to_move() == CHANCE
        for move, odds in game.chances() if is_chance else [(m, 1) for m in game.legal_moves()]:
            child = successor(game, move)
            children[game.key()].append((child.key(), odds))
            if positions.setdefault(child.key(), child) is child:
                queue.append(child)
    return positions, children


def retrograde(start: Game) -> dict[Any, tuple[int, int]]:
    """The winner of each position that has one, and the plies that the win takes."""
    positions, children = reachable(start)
    parents = defaultdict(list)
    for key, own in children.items():
        for child, _ in own:
            parents[child].append(key)
    escapes = {key: len(own) for key, own in children.items()}
    decided = {
        key: (int(game.utility(1) > game.utility(0)), 0)
        for key, game in positions.items()
        if game.is_over() and game.utility(0) != game.utility(1)
    }
    queue = deque(decided)
    while queue:
        child = queue.popleft()
        winner, plies = decided[child]
        for key in parents[child]:
            escapes[key] -= 1
            if key not in decided and (positions[key].to_move() == winner or not escapes[key]):
                decided[key] = winner, plies + 1
                queue.append(key)
    return decided


def value_iteration(start: Game, sweeps: int, discount: float = 1) -> dict[Any, float]:
    """The first player's value everywhere.

    Where a player can keep the game going for ever, only a discount below 1 makes that worth 0.
    """
    positions, children = reachable(start)
    values = {key: game.utility(0) if game.is_over() else 0 for key, game in positions.items()}
    for _ in range(sweeps):
        for key, own in reversed(children.items()):
            choose = {CHANCE: sum, 0: max, 1: min}[positions[key].to_move()]
            values[key] = discount * choose([odds * values[child] for child, odds in own])  # type: ignore[operator]
    return values


@dataclass
class ProofNode:
    game: Game
    proof: float = 1
    """How many leaves must at least be won to prove the win."""
    disproof: float = 1
    children: list[ProofNode] = field(default_factory=list)


def proof_number_search(start: Game, player: int) -> bool:
    """Whether the player can force a win. Df-pn does the same without keeping the tree."""

    def leaf(game: Game) -> ProofNode:
        if not game.is_over():
            return ProofNode(game)
        wins = game.utility(player) > game.utility(1 - player)
        return ProofNode(game, 0, math.inf) if wins else ProofNode(game, math.inf, 0)

    def expand_most_proving(node: ProofNode) -> None:
        attacks = node.game.to_move() == player
        if node.children:
            expand_most_proving(
                min(node.children, key=lambda n: n.proof if attacks else n.disproof)
            )
        else:
            node.children = [leaf(successor(node.game, move)) for move in node.game.legal_moves()]
        proofs, disproofs = [n.proof for n in node.children], [n.disproof for n in node.children]
        node.proof = min(proofs) if attacks else sum(proofs)
        node.disproof = sum(disproofs) if attacks else min(disproofs)

    root = leaf(start)
    while root.proof and root.disproof:
        expand_most_proving(root)
    return root.proof == 0
