"""What each selective gain is worth: the search with all of them against itself without one.

Arguments: the game, the games for each gain, the nodes a move, and if wanted, which gains. Each
side gets the nodes that it searches in the same CPU time, so that other work on the machine does
not matter.
"""

import functools
import sys
import time

from measuring import print_header, print_row

import plywise as pw
from plywise.engines.alphabeta.configuring import gains_for
from plywise.engines.search.settings import GAINS, Settings

TIMED_NODES, TIMED_POSITIONS, OPENING_PLIES = 100_000, 12, 6
ALL = dict.fromkeys(GAINS, True)


def speed(game, switches):
    nodes, began = 0, time.process_time()
    for _ in range(TIMED_POSITIONS):
        found = pw.search(game, nodes=TIMED_NODES, **switches)
        game, nodes = game.after(*found.line[:2]), nodes + found.nodes
    return nodes / (time.process_time() - began)


def main(name="chess", games=200, nodes=5000, *chosen):
    game, nodes = pw.load(name), int(nodes)
    pw.prepare(game, **ALL)
    print_header(
        f"{name}, in the time of {nodes} nodes a move",
        "Gain",
        "Games",
        "Score with it",
        "Elo (95% interval)",
    )
    play = functools.partial(pw.match, game, games=int(games), openings=OPENING_PLIES, workers=2)
    for gain in chosen or sorted(gains_for(game, Settings(**ALL), "alphabeta")):
        without = {"selective": False} if gain == "selective" else ALL | {gain: False}
        in_equal_time = round(nodes * speed(game, without) / speed(game, ALL))
        found = play(
            {
                "with": pw.player("alphabeta", nodes=nodes, **ALL),
                "without": pw.player("alphabeta", nodes=in_equal_time, **without),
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
