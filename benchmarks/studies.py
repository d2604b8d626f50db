"""Tabletop games: `random_games`, `gems`, `coverage`, `mixing`, `cycles`, `samples`.

With no argument, all of them. A number after the name is how many games or seeds.
"""

import random
import statistics
import time

from measuring import cpu_seconds, link_engines, print_header, print_row, run_chosen, side_by_side

import plywise as pw

# isort: split
from hidden_games import Whist
from support import ROOT, TESTS, wander
from tabletop import Pig, Stakes

GAMES = TESTS / "tabletop_games"
PIG_TO_20 = 0.6156


def _plain_loop(cls, games):
    rng = random.Random(0)
    for _ in range(games):
        game = cls()
        while not game.is_over():
            if game.to_move() == pw.CHANCE:
                game.play(rng.choices(*zip(*game.chances(), strict=True))[0])
            else:
                game.play(rng.choice(game.legal_moves()))
        [game.utility(player) for player in range(game.players)]


def random_games(games=20_000):
    game = pw.load(GAMES / "court_cards.py")
    ways = {
        "A plain CPython loop": lambda: _plain_loop(type(game), games),
        "study": lambda: pw.study(game, player="random", games=games, workers=1),
        "match": lambda: pw.match(game, ["random"] * 4, games=games),
    }
    print_header(f"{games:,} random games of court cards", "By", "Games a second", "Times")
    seconds = [own for _, own in side_by_side(*ways.values(), rounds=3)]
    for name, own in zip(ways, seconds, strict=True):
        print_row(name, f"{games / own:,.0f}", f"{seconds[0] / own:.1f}")


def gems(games=1000):
    began = time.perf_counter()
    print(pw.study(pw.load(GAMES / "gem_market.py"), games=games, nodes=200, workers=2))
    print(f"In {time.perf_counter() - began:.0f} s")


def coverage(seeds=400):
    studies = (pw.study(Pig(20), player="perfect", games=500, seed=seed) for seed in range(seeds))
    intervals = [each.seats[0].win_rate_interval for each in studies]
    covered = sum(low <= PIG_TO_20 <= high for low, high in intervals)
    print(f"Pig to 20: {covered} of {seeds} intervals cover {PIG_TO_20:.2%}")


def mixing(seeds=20):
    print_header("The most that a probability is off by", "Rounds", "Nodes", "Mean", "Worst")
    for rounds, nodes in ((1, 200), (1, 20_000), (3, 20_000), (3, 200_000)):
        found = (pw.search(Stakes(rounds), nodes=nodes, seed=seed) for seed in range(seeds))
        mixes = ([move.probability for move in each.moves.values()] for each in found)
        errors = [
            max(abs(a - b) for a, b in zip(mix, (0.25, 0.5, 0.25), strict=True)) for mix in mixes
        ]
        print_row(rounds, f"{nodes:,}", f"{statistics.fmean(errors):.3f}", f"{max(errors):.3f}")


def one_move_ahead(game):
    """To the cell with the most ways on, and not one that the other rider can reach."""
    player = game.to_move()
    risky = {game.ahead(1 - player, way) for way in game.moves_for(1 - player)}

    def worth(way):
        row, column = cell = game.ahead(player, way)
        around = (row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)
        ways_on = sum(map(game.is_free, around))
        return ways_on > 0, cell not in risky, ways_on, random.random()

    return max(game.moves_for(player), key=worth)


def cycles(games=200):
    random.seed(0)
    game = pw.load(ROOT / "examples" / "light_cycles.py")
    for nodes in (200, 2000):
        print(nodes, pw.match(game, [f"auto:nodes={nodes}", one_move_ahead], games=games))


def samples(seconds=1):
    print_header("Simulations a second", "Game", "First sample, ms", "ismcts", "uct, face up")
    for name, game in {
        "Light cycles": pw.load(ROOT / "examples" / "light_cycles.py"),
        "Court cards": wander(pw.load(GAMES / "court_cards.py"), 5, 0),
        "Whist, 32 cards": wander(Whist(), 48, 0),
        "Whist, 52 cards": wander(Whist(13), 80, 0),
    }.items():
        ways = ({}, {"method": "uct", "face_up": True})
        for way in ways:
            pw.search(game, nodes=10, **way)
        link_engines()
        first = cpu_seconds(lambda game=game: pw.search(game, nodes=1))[1]
        found = [pw.search(game, seconds=seconds, **way) for way in ways]
        print_row(name, f"{1000 * first:.0f}", *(f"{f.nodes / f.seconds:,.0f}" for f in found))


if __name__ == "__main__":
    run_chosen(random_games, gems, coverage, mixing, cycles, samples)
