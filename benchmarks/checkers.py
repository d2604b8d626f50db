"""Checkers: `strength [BALLOTS [WEIGHTS]]` against GuiCheckers, and `endgames [PIECES [FILE]]`.

GuiCheckers is the engine of the package `samuel`, which needs g++ to install.
"""

import contextlib
import csv
import itertools
import json
import os
import random
import re
import resource
import sys
import tempfile
import threading
import time
from pathlib import Path

from measuring import MissingError, data_file, paired_scores, run_chosen

import plywise as pw

# isort: split
from endgame_referee import all_indices, disagreements

SECONDS, SAMPLE = 0.1, 1_000_000


@contextlib.contextmanager
def silenced():
    sys.stdout.flush()
    kept = os.dup(1)
    with open(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), 1)
    try:
        yield
    finally:
        os.dup2(kept, 1)
        os.close(kept)


def pieces_in(fen):
    sides = fen.strip(' ."\n').split(":")[1:]
    return {side[0] + piece for side in sides for piece in re.findall(r"K?\d+", side)}


class GuiCheckers:
    """With its opening book and its four-piece databases. It is told each move of the game."""

    def __init__(self):
        try:
            from samuel import engine
        except ImportError:
            raise MissingError("samuel is not installed") from None
        self.engine, data = engine, Path(sys.prefix, "share", "samuel", "data")
        engine.init(
            *(str(data / name) for name in ("opening.gbk", "2pc.cdb", "3pc.cdb", "4pc.cdb"))
        )
        engine.setlevel(3, 52, 1)
        self.places = {n: engine.setposfromFEN(f"B:W:BK{n}.").index(5) for n in range(1, 33)}

    def begin(self, game):
        self.engine.newgame()
        self.engine.setposfromFEN(f"{game.fen()}.")

    def tell(self, move):
        for one, other in itertools.pairwise(move):
            self.engine.hmove(self.places[one], self.places[other])

    def choose(self, game):
        """Its own limit is in whole seconds, so it is told when to move."""
        (timer := threading.Timer(SECONDS, self.engine.movenow)).start()
        self.engine.cmove("12"[game.to_move()])
        timer.cancel()
        timer.join()
        reached = pieces_in(self.engine.getFEN())
        return next(m for m in pw.legal_moves(game) if pieces_in(game.after(m).fen()) == reached)


def play(player, peer, fen, seat, times):
    game = pw.load("checkers", position=fen)
    player.new_game()
    peer.begin(game)
    while (payoffs := pw.outcome(game)) is None:
        is_ours, began = game.to_move() == seat, time.process_time()
        move = (player if is_ours else peer).choose(game)
        times[not is_ours] += time.process_time() - began
        if is_ours:
            peer.tell(move)
        game = game.after(move)
    return (payoffs[seat] + 1) / 2


def strength(ballots=50, weights="default"):
    listed = json.loads(data_file("checkers/3move_english.json").read_text())
    fens = [listed["all"][name] for name in listed["standard"] if name not in listed["lost"]]
    times = [0.0, 0.0]
    with tempfile.TemporaryDirectory() as folder, silenced():
        peer, start = GuiCheckers(), pw.load("checkers")
        pw.build_endgames(start, path := Path(folder) / "endgames", pieces=4)
        player = pw.player("auto", seconds=SECONDS, endgames=path, weights=weights)
        player.choose(start)
        pairs = [
            [play(player, peer, fen, seat, times) for seat in (0, 1)]
            for fen in random.Random(0).sample(fens, ballots)
        ]
    print(f"{paired_scores(pairs)} ballots")
    print(f"CPU seconds: ours {times[0]:.0f}, theirs {times[1]:.0f}")


def endgames(pieces=5, file=None):
    rows = csv.DictReader(data_file("checkers/position-counts.csv").read_text().splitlines())
    known = sum(int(row["both_sides_present"]) for row in rows if int(row["pieces"]) <= pieces)
    with tempfile.TemporaryDirectory() as folder:
        path, began = Path(file or Path(folder, "endgames")), time.process_time()
        counts = pw.build_endgames(pw.load("checkers"), path, pieces=pieces)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        print(f"{counts}, of {known:,} published")
        print(f"{time.process_time() - began:.0f} CPU seconds and {peak:.2f} GB", end=", ")
        print(f"for a file of {path.stat().st_size / 1e6:.1f} MB")
        numbers, rng, wrong, tried = all_indices(pieces), random.Random(0), 0, 0
        while tried < SAMPLE:
            found, count = disagreements(path, rng.choices(numbers, k=SAMPLE // 4))
            wrong, tried = wrong + len(found), tried + count
        print(f"{wrong} of {tried:,} sampled entries disagree with their successors")


if __name__ == "__main__":
    run_chosen(strength, endgames)
