"""What each selective gain is worth: the search with all of them against itself without one.

Arguments: the game, the games for each gain, and if wanted, which gains. Each side gets the nodes
that it searches in the same CPU time, so that other work on the machine does not matter.
"""

import sys
import time
from collections import Counter
from dataclasses import replace

from measuring import print_header, print_row

import plywise as pw
from plywise.core.weights import resolve_weights
from plywise.engines.search import alphabeta_setup
from plywise.engines.search.settings import GAINS, Settings
from plywise.learn import native_sparring
from plywise.learn.gym import Gym
from plywise.learn.results import Strength

NODES, TIMED_GAMES, OPENING_PLIES = 5000, 6, 6
native_sparring._OVERRUN = 1


class Switching(native_sparring.NativeSparring):
    """A side is a set of gains, in place of weights."""

    def use(self, gains):
        self.gains, self._settings = (
            gains,
            replace(self._settings, nodes=self.budgets.get(gains, NODES)),
        )
        alphabeta_setup.choose_gains(self._record, gains)

    def _think(self, *given):
        began, found = time.thread_time(), super()._think(*given)
        self.seconds[self.gains] += time.thread_time() - began
        self.nodes[self.gains] += int(self._record["nodes"])
        return found


def main(name="chess", games=200, *chosen):
    game, settings = pw.load(name), Settings(nodes=NODES, **dict.fromkeys(GAINS, True))
    gym, every = (
        Gym(game, settings),
        frozenset(alphabeta_setup.gains_for(game, settings, "alphabeta")),
    )
    (table := gym._open()).set_weights(resolve_weights(game, gym.profile.feature_names, None))
    sparring = Switching(game, table, gym.profile, settings, OPENING_PLIES)
    print_header(
        f"{name}, in the time of {NODES} nodes a move",
        "Gain",
        "Games",
        "Score with it",
        "Elo (95% interval)",
    )
    for gain in chosen or sorted(every):
        without = frozenset() if gain == "selective" else every - {gain}
        sparring.budgets, sparring.seconds, sparring.nodes, scores = {}, Counter(), Counter(), []
        for seed in range(-TIMED_GAMES // 2, int(games) // 2):
            if seed >= 0:
                own, other = (
                    sparring.nodes[each] / sparring.seconds[each] for each in (every, without)
                )
                sparring.budgets = {without: round(NODES * other / own)}
            first, second = (
                sparring.play(seed + 1000, sides, False).payoffs
                for sides in ((every, without), (without, every))
            )
            scores += [
                sum(0.25 + 0.25 * ((each > 0) - (each < 0)) for each in (first[0], second[1]))
            ] * (seed >= 0)
        found = Strength.of(scores)
        print_row(
            gain,
            2 * len(scores),
            f"{found.score:.1%}",
            "{:+.0f} ({:+.0f} to {:+.0f})".format(found.elo, *found.elo_interval),
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
