"""Elo against the depth of alpha-beta, from a round robin. It draws docs/depth.svg."""

from pathlib import Path

import matplotlib.pyplot as plt
from measuring import print_header, print_row

import plywise as pw

DEPTHS, GAMES, OPENING_PLIES = range(1, 8), 40, 4
PICTURE = Path(__file__).parent.parent / "docs" / "depth.svg"

if __name__ == "__main__":
    plt.rcParams["svg.fonttype"] = "none"
    figure, axes = plt.subplots(figsize=(6.4, 3.8), layout="constrained")
    print_header("Elo from the mean, at each depth", "Game", *DEPTHS)
    for name in ("connect-four", "reversi"):
        players = {depth: pw.player("alphabeta", depth=depth, weights={}) for depth in DEPTHS}
        result = pw.match(pw.load(name), players, games=GAMES, openings=OPENING_PLIES)
        standings = sorted(result.standings, key=lambda each: int(each.name))
        elos = [each.elo for each in standings]
        errors = [each.elo_interval[1] - each.elo for each in standings]
        print_row(
            name, *(f"{elo:+.0f} ± {error:.0f}" for elo, error in zip(elos, errors, strict=True))
        )
        axes.errorbar(DEPTHS, elos, errors, marker="o", capsize=3, label=name)
    axes.set(xlabel="Depth in plies", ylabel="Elo from the mean, with 95% intervals")
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(PICTURE, metadata={"Date": None})
