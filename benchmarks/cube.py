"""Backgammon with the cube: `errors [MATCHES [PLIES]]`, in self-play, by GNU Backgammon."""

import random
import re
import subprocess
import tempfile
from pathlib import Path

from measuring import mean, print_header, print_row, program, run_chosen

import plywise as pw

KINDS = ("Chequerplay statistics", "Cube statistics", "Overall statistics")


def played(seed):
    game, rng = pw.load("backgammon", match=7), random.Random(seed)
    with pw.player("auto") as player:
        while not game.is_over():
            if game.to_move() == pw.CHANCE:
                game = game.after(*rng.choices(*zip(*game.chances(), strict=True)))
            else:
                game = game.after(player.choose(game))
    return game


def analysed(game, plies):
    """For each of `KINDS`, the two players' mean error rate."""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "match.mat")).write_text(pw.dumps(game, "mat"))
        commands = [
            *(f"set analysis {kind} evaluation plies {plies}" for kind in ("chequer", "cube")),
            *("set threads 1", f'import mat "{path}"', "analyse match", "show statistics match"),
        ]
        report = subprocess.run(
            [program("gnubg"), "-t", "-q", "-r"],
            input="\n".join(commands) + "\n",
            capture_output=True,
            text=True,
            check=True,
        ).stdout
    rows = (re.search(r"Error rate mEMG \(MWC\)(.*)", report.split(kind)[1])[1] for kind in KINDS)
    return [sum(abs(float(n)) for n in re.findall(r"([-+0-9.]+) +\(", row)) / 2 for row in rows]


def errors(matches=10, plies=2):
    print_header("Errors in mEMG a decision", "Match", "Checkers", "Cube", "Overall")
    overall = []
    for seed in range(matches):
        rates = analysed(played(seed), plies)
        print_row(seed, *(f"{each:.1f}" for each in rates))
        overall.append(rates[-1])
    print(f"Overall: {mean(overall)}")


if __name__ == "__main__":
    run_chosen(errors)
