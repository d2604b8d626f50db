"""What each selective gain is worth: the default search against itself without that one.

Arguments: the game, the games for each gain, and if wanted, which gains.
"""

import sys
import warnings

from measuring import print_header, print_row

import plywise as pw

GAINS = {
    "chess": (
        "selective",
        "aspiration",
        "reductions",
        "null_move",
        "futility",
        "extensions",
        "exchanges",
    ),
    "checkers": ("selective", "aspiration", "reductions", "futility", "extensions"),
}
SECONDS = 0.01


def main(name="chess", games=200, *chosen):
    print_header(f"{name} at {SECONDS} s a move", "Gain", "Score with it", "Elo (95% interval)")
    warnings.simplefilter("ignore", pw.MatchWarning)
    for gain in chosen or GAINS[name]:
        players = [
            f"alphabeta:seconds={SECONDS},memory=16MB{more}" for more in ("", f",{gain}=false")
        ]
        found = pw.match(
            pw.load(name), players, games=int(games), openings=4, workers=2, max_plies=240
        )
        print_row(
            gain,
            f"{found.score:.1%}",
            f"{found.elo:+.0f} ({found.elo_interval[0]:+.0f} to {found.elo_interval[1]:+.0f})",
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
