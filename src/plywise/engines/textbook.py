"""Each engine as a textbook writes it, in plain Python: to read, and to test the fast ones against.

They use a game's own methods and nothing else, and ignore its repetition rule.
"""

from __future__ import annotations

import copy
import math
import random
from dataclasses import dataclass, field
from typing import Any

from plywise.core.drawing import is_drawing
from plywise.core.game import CHANCE, Game, defines

Rank = tuple[float, float]


def successor(game: Game, move: Any) -> Game:
    child = copy.deepcopy(game)
    child.play(move)
    return child


def estimate(game: Game, player: int) -> float:
    if defines(game, "evaluate") or game.feature_weights is not None:
        return game.evaluate(player)
    return game.draw_utility or 0


def perft(game: Game, depth: int) -> int:
    if depth == 0:
        return 1
    if game.is_over():
        return 0
    return sum(perft(successor(game, move), depth - 1) for move in game.legal_moves())


def rank(game: Game, player: int, ply: int) -> Rank:
    """How much a player likes a leaf: a win, then any estimate or draw, then a loss.

    The first number is the margin of a win or a loss. The second is its distance, which a winner
    wants short and a loser long, or else the estimate.
    """
    if not game.is_over():
        return 0, estimate(game, player)
    own, other = game.utility(player), game.utility(1 - player)
    if own == other:
        return 0, own
    return own - other, -ply if own > other else ply


def minimax(game: Game, depth: float, player: int, ply: int = 0) -> tuple[Rank, float]:
    """The rank and the value, for `player`, of the leaf that best play leads to."""
    if game.is_over():
        return rank(game, player, ply), game.utility(player)
    if depth == 0:
        return rank(game, player, ply), estimate(game, player)
    children = [
        minimax(successor(game, move), depth - 1, player, ply + 1) for move in game.legal_moves()
    ]
    return max(children) if game.to_move() == player else min(children)


def alphabeta(
    game: Game,
    depth: float,
    player: int,
    ply: int = 0,
    alpha: Rank = (-math.inf, -math.inf),
    beta: Rank = (math.inf, math.inf),
    leaves: list[Game] | None = None,
) -> tuple[Rank, float]:
    """As `minimax`, skipping moves that cannot matter. The leaves that it reads go in `leaves`."""
    if game.is_over() or depth == 0:
        if leaves is not None:
            leaves.append(game)
        return minimax(game, 0, player, ply)
    maximising, results = game.to_move() == player, []
    for move in game.legal_moves():
        results.append(
            alphabeta(successor(game, move), depth - 1, player, ply + 1, alpha, beta, leaves)
        )
        if maximising:
            alpha = max(alpha, results[-1][0])
        else:
            beta = min(beta, results[-1][0])
        if alpha >= beta:
            break
    return max(results) if maximising else min(results)


def expectiminimax(game: Game, depth: float, player: int) -> float:
    """Minimax where chance turns take the mean."""
    if game.is_over():
        return game.utility(player)
    if depth <= 0 and not is_drawing(game):
        return estimate(game, player)
    if game.to_move() == CHANCE:
        return sum(
            p * expectiminimax(successor(game, move), depth - 1, player)
            for move, p in game.chances()
        )
    values = [
        expectiminimax(successor(game, move), depth - 1, player) for move in game.legal_moves()
    ]
    return max(values) if game.to_move() == player else min(values)


def maxn(game: Game, depth: float) -> list[float]:
    """Every player's value, when each takes the first move that is best for themselves."""
    players = range(game.players)
    if game.is_over():
        return [game.utility(player) for player in players]
    if depth <= 0 and not is_drawing(game):
        return [estimate(game, player) for player in players]
    if game.to_move() == CHANCE:
        outcomes = [(p, maxn(successor(game, move), depth - 1)) for move, p in game.chances()]
        return [sum(p * values[player] for p, values in outcomes) for player in players]
    children = [maxn(successor(game, move), depth - 1) for move in game.legal_moves()]
    return max(children, key=lambda values: values[game.to_move()])


@dataclass
class Node:
    visits: int = 0
    total: float = 0
    """The payoffs of the player who moved here."""
    children: dict[Any, Node] = field(default_factory=dict)


def uct(
    game: Game, simulations: int, rng: random.Random, exploration: float = math.sqrt(2)
) -> Node:
    """The tree after so many simulations. Its root's most visited child is the move to play."""
    root = Node()
    for _ in range(simulations):
        position, node, trail = copy.deepcopy(game), root, []
        while not position.is_over() and (node.visits or node is root):  # Selection and expansion.
            node.children = node.children or {move: Node() for move in position.legal_moves()}
            mover = position.to_move()
            move = (
                _at_random(position, rng) if mover == CHANCE else _most_promising(node, exploration)
            )
            position.play(move)
            node = node.children[move]
            trail.append((node, max(mover, 0)))
        while not position.is_over():  # Playout.
            position.play(_at_random(position, rng))
        root.visits += 1
        for node, mover in trail:  # Backpropagation.
            node.visits += 1
            node.total += position.utility(mover)
    return root


def _most_promising(node: Node, exploration: float) -> Any:
    def upper_bound(child: Node) -> float:
        if not child.visits:
            return math.inf
        return child.total / child.visits + exploration * math.sqrt(
            math.log(node.visits) / child.visits
        )

    return max(node.children, key=lambda move: upper_bound(node.children[move]))


def _at_random(game: Game, rng: random.Random) -> Any:
    if game.to_move() != CHANCE:
        return rng.choice(list(game.legal_moves()))
    moves, odds = zip(*game.chances(), strict=True)
    return rng.choices(moves, odds)[0]
