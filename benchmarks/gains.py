"""What each selective gain is worth: the search with all of them against itself without one.

Arguments: the game, the games for each gain, and if wanted, which gains. Each side gets the nodes
that it searches in the same CPU time, so that other work on the machine does not matter.
"""

import functools
import sys
import time

from measuring import print_header, print_row

import plywise as pw
from plywise.engines.search.alphabeta_setup import gains_for
from plywise.engines.search.settings import GAINS, Settings

NODES, TIMED_NODES, TIMED_POSITIONS, OPENING_PLIES = 5000, 100_000, 12, 6
ALL = dict.fromkeys(GAINS, True)


def speed(game, switches):
    nodes, began = 0, time.process_time()
    for _ in range(TIMED_POSITIONS):
        found = pw.search(game, nodes=TIMED_NODES, **switches)
        game, nodes = game.after(*found.line[:2]), nodes + found.nodes
    return nodes / (time.process_time() - began)


def main(name="chess", games=200, *chosen):
    game = pw.load(name)
    pw.prepare(game, **ALL)
    print_header(
        f"{name}, in the time of {NODES} nodes a move",
        "Gain",
        "Games",
        "Score with it",
        "Elo (95% interval)",
    )
    play = functools.partial(pw.match, game, games=int(games), openings=OPENING_PLIES)
    for gain in chosen or sorted(gains_for(game, Settings(**ALL), "alphabeta")):
        without = {"selective": False} if gain == "selective" else ALL | {gain: False}
        nodes = round(NODES * speed(game, without) / speed(game, ALL))
        found = play(
            {
                "with": pw.player("alphabeta", nodes=NODES, **ALL),
                "without": pw.player("alphabeta", nodes=nodes, **without),
            }
        )
        print_row(
            gain,
            games,
            f"{found.score:.1%}",
            "{:+.0f} ({:+.0f} to {:+.0f})".format(found.elo, *found.elo_interval),
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
