"""Tuned weights against the hand-set ones, in ordinary matches at equal depth."""

import sys
import warnings

from measuring import print_header, print_row

import plywise as pw

SECONDS, GAMES, DEPTHS = 60, 400, (4, 6)

warnings.simplefilter("ignore", pw.MatchWarning)
print_header(
    f"After {SECONDS} s of tuning on one core: Elo over the hand-set weights",
    "Game",
    *(f"Depth {n}" for n in DEPTHS),
)
for name in sys.argv[1:] or ("connect-four", "reversi"):
    game = pw.load(name)
    tuned, cells = pw.train(game, method="tune", seconds=SECONDS, seed=1, threads=1).weights, []
    for depth in DEPTHS:
        players = {
            "tuned": pw.player("alphabeta", depth=depth, weights=tuned),
            "hand-set": pw.player("alphabeta", depth=depth, weights={}),
        }
        found = pw.match(game, players, games=GAMES, openings=4, seed=7)
        cells.append(
            f"{found.elo:+.0f} ({found.elo_interval[0]:+.0f} to {found.elo_interval[1]:+.0f})"
        )
    print_row(name, *cells)
