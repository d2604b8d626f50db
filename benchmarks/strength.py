"""Strength at equal time on games of different kinds: `untrained`, `trained`, `threads`.

A number after the name is how many games each match has, and further words name some of the games.
`untrained` needs BASELINE, the `src` folder of the release to compare with.
"""

import os
import pickle
import subprocess
import sys
import warnings

from measuring import MissingError, print_header, print_row

import plywise as pw
from plywise.engines.search.recipe import Recipe

# isort: split
from support import ROOT

SECONDS, TRAINING_SECONDS = 0.02, float(os.environ.get("TRAINING_SECONDS", 300))
SPECS = {
    "hex": "tests/first_try/hex5.py:size=7",
    "breakthrough": "tests/first_try/breakthrough.py",
    "connect-four": "tests/first_try/connect_four_lists.py",
    "dots": "tests/first_try/dots_and_boxes.py:rows=3,cols=4",
    # These were written after tuning had ended.
    "nested": "benchmarks/held_out/nested_boards.py",
    "amazons": "benchmarks/held_out/amazons.py",
    "einstein": "benchmarks/held_out/einstein.py",
    "yavalath": "benchmarks/held_out/yavalath.py",
}
GAMES = {name: f"{ROOT}/{spec}" for name, spec in SPECS.items()}
_SERVE = """
import pickle, sys, plywise as pw
answers, sys.stdout = sys.stdout.buffer, sys.stderr
start, player = pw.load(sys.argv[1]), pw.player("auto", seconds=float(sys.argv[2]))
game, played = start, []
player.prepare(start)
while sys.stdin.buffer.peek():
    seed, places = pickle.load(sys.stdin.buffer)
    if not played or places[: len(played)] != played:
        game, played = start, []
        player.new_game()
        player.reseed(seed)
    for place in places[len(played) :]:
        game = game.after(sorted(pw.legal_moves(game), key=repr)[place])
    played = places
    pickle.dump(sorted(pw.legal_moves(game), key=repr).index(player.choose(game)), answers)
    answers.flush()
"""


class Released(pw.Player):
    """`auto` of another release, in a process of its own. Moves are sent as places in a list."""

    name = "released"

    def __init__(self, spec):
        self.spec, self.seed, self.process = spec, 0, None

    def reseed(self, seed):
        self.seed = seed

    def choose(self, game):
        self.process = self.process or subprocess.Popen(
            [sys.executable, "-c", _SERVE, self.spec, str(SECONDS)],
            env=os.environ | {"PYTHONPATH": os.environ["BASELINE"]},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        position, places = pw.load(self.spec), []
        for move in pw.history(game):
            places.append(sorted(pw.legal_moves(position), key=repr).index(move))
            position = position.after(move)
        pickle.dump((self.seed, places), self.process.stdin)
        self.process.stdin.flush()
        return sorted(pw.legal_moves(game), key=repr)[pickle.load(self.process.stdout)]


def score(name, own, other, games, workers=1):
    players = {"own": own, "other": other}
    found = pw.match(
        pw.load(GAMES[name]), players, games=games, openings=2, timeout=600, workers=workers
    )
    assert not found.forfeits, found.forfeits
    low, high = found.score_interval
    return f"{found.score:.0%} ({100 * low:.0f} to {100 * high:.0f})"


def timed(method="auto", **options):
    return pw.player(method, seconds=SECONDS, **options)


def untrained(games, names):
    if "BASELINE" not in os.environ:
        raise MissingError("the variable BASELINE is not set")
    print_header("The untrained auto", "Game", "Picks", "Against the release's", "Against mcts")
    for name in names:
        method = pw.search(pw.load(GAMES[name]), seconds=SECONDS).method
        plain = "itself" if method == "mcts" else score(name, timed(), timed("mcts"), games)
        print_row(name, method, score(name, timed(), Released(GAMES[name]), games), plain)


def trained(games, names):
    print_header(
        f"Trained for {TRAINING_SECONDS:g} s", "Game", "Games", "Against the untrained", "By"
    )
    for name in names:
        player = pw.train(pw.load(GAMES[name]), seconds=TRAINING_SECONDS, threads=2)
        own, how = timed(weights=player.weights), Recipe(**player.weights.details["recipe"])
        print_row(name, f"{player.curve[-1].games:,}", score(name, own, timed(), games, 2), how)


def threads(games, names):
    print_header("Two threads", "Game", "Against one")
    for name in names:
        print_row(name, score(name, timed(threads=2), timed(), games))


if __name__ == "__main__":
    warnings.simplefilter("ignore", pw.MatchWarning)
    parts, words = {each.__name__: each for each in (untrained, trained, threads)}, sys.argv[1:]
    count = next((int(word) for word in words if word.isdecimal()), 200)
    for part in [parts[word] for word in words if word in parts] or parts.values():
        try:
            part(count, [word for word in words if word in GAMES] or list(GAMES))
        except MissingError as error:
            print(f"Skipped {part.__name__}: {error}.")
