"""TD(lambda): play a game by the network's values one move ahead, then learn from it backwards."""

from __future__ import annotations

from typing import Any

import numpy as np

from plywise.engines.networks import td_kernel
from plywise.engines.networks.td_kernel import LAYERS, layer_at, network_at
from plywise.engines.run import path as paths
from plywise.runtime import kernels as rule
from plywise.runtime import random_numbers
from plywise.runtime.kernels import (
    context_at,
    floats,
    inlined,
    kernel,
    no_literal,
    record_type,
    record_view,
    routine,
    singles,
    words,
)

PLAY = record_type(
    *("most_plies", "positions"),
    *((name, np.float64) for name in ("rate", "foresight", "exploration", "loss")),
    "explored",  # For each ply, whether its move was made at random.
    "targets",  # For each player and step of the ladder.
    "earlier_inputs",
    base=paths.PATH,
)
_play_at = record_view(PLAY)


@routine
def _worth(game: Any, net: Any, ply: int, first: int, mover: int) -> float:
    state, is_drawn = paths.state_at(game, ply), paths.is_drawn(game, ply)
    if paths.is_finished(game, ply, first):
        return float(rule.utility(game.rules, (state, mover)))
    if is_drawn:
        return float(game.draw_utility)
    td_kernel.read(game.rules, net, state, mover)
    td_kernel.forward(net)
    return td_kernel.value(net, mover)


@routine
def _mean_worth(game: Any, net: Any, ply: int, first: int, mover: int) -> float:
    """Of a move that is half played: over its next draw, with any further ones sampled."""
    total, count = 0.0, paths.list_chances(game, ply, first)
    for index in range(first, first + count):
        paths.advance(game, ply, paths.move_at(game, index))
        reached = ply + 1
        while paths.is_drawing(game, paths.state_at(game, reached)) and reached < game.max_ply:
            drawn = paths.random_outcome(game, reached, first + count)
            paths.advance(game, reached, drawn)
            reached += 1
        total += floats(game.odds)[index] * _worth(game, net, reached, first + count, mover)
    return total


@routine
def _best_move(game: Any, net: Any, ply: int, count: int, mover: int) -> int:
    best, best_value = 0, -np.inf
    for index in range(count if count > 1 else 0):
        paths.advance(game, ply, paths.move_at(game, index))
        if paths.is_drawing(game, paths.state_at(game, ply + 1)):
            value = _mean_worth(game, net, ply + 1, count, mover)
        else:
            value = _worth(game, net, ply + 1, count, mover)
        if value > best_value:
            best, best_value = index, value
    return best


@routine
def _play(game: Any, net: Any) -> int:
    """Leaves the result in `payoffs`, and gives the number of plies."""
    paths.call_it_a_draw(game)
    ply = game.ply = no_literal(0)
    while ply < game.most_plies and paths.count_node(game) and not paths.is_drawn(game, ply):
        count = paths.list_moves(game, ply, 0)
        if count == 0:
            paths.read_payoffs(game, ply)
            break
        mover = paths.to_move(game, ply)
        words(game.explored)[ply] = mover >= 0 and random_numbers.fraction(game) < game.exploration
        if mover < 0:
            index = random_numbers.weighted(game, game.odds, paths.list_chances(game, ply, 0))
        elif words(game.explored)[ply]:
            index = random_numbers.below(game, count)
        else:
            index = _best_move(game, net, ply, count, mover)
        paths.advance(game, ply, paths.move_at(game, index))
        ply += 1
    return int(ply)


@inlined
def _is_news(game: Any, net: Any, player: int) -> bool:
    """False if the inputs are those of the next ply, as when they ignore the dice."""
    first, mark = layer_at(net.layers, 0), 1
    for place in range(first.count):
        mark = mark * 0x2545F4914F6CDD1D + words(first.listed)[place] ^ mark >> 32
    earlier, words(game.earlier_inputs)[player] = words(game.earlier_inputs)[player], mark
    return bool(earlier != mark)


@routine
def _learn(game: Any, net: Any, ply: int, player: int) -> None:
    """What follows a random move says nothing of the position before it."""
    game.ply = ply
    td_kernel.read(game.rules, net, paths.state_at(game, ply), player)
    if not _is_news(game, net, player) and not words(game.explored)[ply]:
        return
    td_kernel.forward(net)
    last, targets = layer_at(net.layers, LAYERS - 1), floats(game.targets + 8 * player * net.steps)
    for unit in range(last.width):
        singles(last.errors)[unit] = 0
    for step in range(net.steps):
        own = td_kernel.output(net, player, step)
        error = 0.0 if words(game.explored)[ply] else own - targets[step]
        singles(last.errors)[player * net.seat_outputs + step] = error
        game.loss += error * error
        targets[step] = own - game.foresight * error
    game.positions += 1
    td_kernel.descend(net, game.rate)


@kernel("TD learning")
def play_and_learn(address: int, games: int) -> int:
    game = _play_at(address, 0)
    net = network_at(context_at(game.rules, 0).network, 0)
    rungs = floats(net.rungs)
    for _ in range(games):
        plies = _play(game, net)
        for player in range(game.players):
            words(game.earlier_inputs)[player] = 0
            for step in range(net.steps):
                share = (floats(game.payoffs)[player] - rungs[step]) / (
                    rungs[step + 1] - rungs[step]
                )
                floats(game.targets)[player * net.steps + step] = min(max(share, 0.0), 1.0)
            for ply in range(plies - 1, -1, -1):
                if paths.failed(game):
                    return 0
                if not paths.is_drawing(game, paths.state_at(game, ply)):
                    _learn(game, net, ply, player)
        if paths.failed(game):
            break
    return 0
