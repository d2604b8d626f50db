"""Backgammon against GNU Backgammon's 2-ply, cubeless. Arguments: games, player, their plies.

The player is a spec, or `cube` for the one that has the cube, with a cube that cannot be turned.

Each roll's luck is what it does to GNU Backgammon's estimate, less the mean over all rolls. That
has a mean of 0 whoever plays, so taking it off a result leaves the mean and lowers the error.
"""

import math
import random
import statistics
import sys

import gnubg_nn

import plywise as pw
from plywise.games.backgammon import cubeful
from plywise.games.backgammon.notation import HIGHEST_CUBE, Standing


def sides_of(game):
    return [game.checkers[seat][1:] for seat in (1 - game.turn, game.turn)]


def equity(sides):
    """For the player about to roll."""
    win, gammon, backgammon, lost_gammon, lost_backgammon = gnubg_nn.probabilities(sides, 0)
    return 2 * win - 1 + gammon + backgammon - lost_gammon - lost_backgammon


def after_their_move(sides, dice, plies=0):
    key = gnubg_nn.best_move(sides, *dice, n=plies, b=1)[1]
    return [list(side) for side in gnubg_nn.board_from_position_key(key)]


def their_move(game, plies):
    wanted = after_their_move(sides_of(game), game.dice, plies)
    (move,) = (move for move in game.legal_moves() if sides_of(game.after(move)) == wanted)
    return move


def with_a_dead_cube(game):
    effort = pw.Effort(random.Random(), None, lambda: math.inf, lambda work: work(), {})
    *_, advice = cubeful.advise(game, Standing(cube=HIGHEST_CUBE), (), effort)
    return advice.move


def play(choose, seat, seed, plies):
    """The points for the seat, and its luck."""
    game, rng, luck = pw.load("backgammon"), random.Random(seed), 0
    while not game.is_over():
        rolls, odds = zip(*game.chances(), strict=True)
        (dice,), before = rng.choices(rolls, odds), game
        game = game.after(dice)
        if before.has_begun:
            worth = {roll: -equity(after_their_move(sides_of(game), roll)) for roll in rolls}
            own = worth[dice] - statistics.fmean(worth.values(), odds)
            luck += own if game.turn == seat else -own
        game = game.after(choose(game) if game.turn == seat else their_move(game, plies))
    return game.utility(seat), luck


def main(games=500, player="auto:depth=3", plies=2):
    choose = with_a_dead_cube if player == "cube" else pw.player(player).choose
    for dice in ("31", "61"):
        game = pw.load("backgammon").after(dice)
        print(f"{dice}: {game.move_name(choose(game))}")
    results = []
    for number in range(1, int(games) + 1):
        results.append(play(choose, number % 2, number, int(plies)))
        if number % 50 == 0 or number == int(games):
            raw, fair = [points for points, _ in results], [each[0] - each[1] for each in results]
            shown = (
                f"{statistics.fmean(each):+.3f} ± {statistics.stdev(each) / number**0.5:.3f}"
                for each in (raw, fair)
            )
            print(
                "{} games: {} points a game, and without luck {}".format(number, *shown), flush=True
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
