"""Game theory as a textbook writes it: recursion over a `Game`, in plain Python."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any

from plywise.core.game import CHANCE, Game, defines

Policy = Callable[[Game], Mapping[Any, Any]]
Known = tuple[Any, ...]
"""All that a player has seen and done."""


def backward_induction(game: Game) -> tuple[Any, ...]:
    """Everyone's payoff. Of equally good moves, the first is taken."""
    if game.is_over():
        return tuple(game.utility(player) for player in range(game.players))
    if game.to_move() == CHANCE:
        outcomes = [(odds, backward_induction(game.after(move))) for move, odds in game.chances()]
        return tuple(
            sum(odds * own[player] for odds, own in outcomes) for player in range(game.players)
        )
    return max(
        (backward_induction(game.after(move)) for move in game.legal_moves()),
        key=lambda own: own[game.to_move()],
    )


def _learn(known: Known, game: Game, move: Any, player: int) -> tuple[Game, Known]:
    child = game.after(move)
    seen = child.observe(player) if defines(game, "observe") else move
    return child, (*known, move if game.to_move() == player else None, seen)


def best_response(start: Game, policy: Policy, player: int) -> Any:
    """What the player can get. They pick one move for all the positions that look alike."""

    def value(positions: list[tuple[Game, Any]]) -> Any:
        total, onward = 0, defaultdict(list)
        waiting: list[tuple[Game, Known, Any]] = [(game, (), reach) for game, reach in positions]
        while waiting:
            game, known, reach = waiting.pop()
            if game.is_over():
                total += reach * game.utility(player)
            elif game.to_move() == player:
                onward[known].append((game, reach))
            else:
                odds = dict(game.chances()) if game.to_move() == CHANCE else policy(game)
                waiting += [
                    (*_learn(known, game, move, player), reach * odds[move]) for move in odds
                ]
        for alike in onward.values():
            total += max(after(alike, move) for move in alike[0][0].legal_moves())
        return total

    def after(alike: list[tuple[Game, Any]], move: Any) -> Any:
        groups = defaultdict(list)
        for game, reach in alike:
            child, known = _learn((), game, move, player)
            groups[known].append((child, reach))
        return sum(map(value, groups.values()))

    return value([(start, 1)])


def cfr(start: Game, iterations: int) -> dict[tuple[int, Known], dict[Any, float]]:
    """The average strategy at each information set. The two players update in turn."""
    regrets: dict[Any, dict[Any, float]] = defaultdict(lambda: defaultdict(float))
    sums: dict[Any, dict[Any, float]] = defaultdict(lambda: defaultdict(float))

    def in_proportion(weights: Mapping[Any, float], moves: list[Any]) -> dict[Any, float]:
        total = sum(max(weights.get(move, 0), 0) for move in moves)
        return {
            move: max(weights.get(move, 0), 0) / total if total else 1 / len(moves)
            for move in moves
        }

    def walk(game: Game, known: list[Known], player: int, own: float, others: float) -> float:
        if game.is_over():
            return game.utility(player)
        mover, values = game.to_move(), {}
        key = mover, known[mover]
        odds = (
            dict(game.chances())
            if mover == CHANCE
            else in_proportion(current.get(key, {}), list(game.legal_moves()))
        )
        for move, share in odds.items():
            later = [_learn(known[each], game, move, each)[1] for each in (0, 1)]
            reach = (own * share, others) if mover == player else (own, others * share)
            values[move] = walk(game.after(move), later, player, *reach)
        value = sum(odds[move] * values[move] for move in odds)
        for move in odds if mover == player else ():
            regrets[key][move] += others * (values[move] - value)
            sums[key][move] += own * odds[move]
        return value

    for player in [0, 1] * iterations:
        current = {key: dict(own) for key, own in regrets.items()}
        walk(start, [(), ()], player, 1.0, 1.0)
    return {key: in_proportion(own, list(own)) for key, own in sums.items()}
