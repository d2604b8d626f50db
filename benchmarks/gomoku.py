"""Gomoku: deep `wins`, replayed against every defence, and games by the `book [GAMES [PLAYER]]`."""

import itertools
import random
from collections import Counter

from measuring import cpu_seconds, print_header, print_row, run_chosen

import plywise as pw

# isort: split
import gomoku_referee

DEEP_WINS = [
    "k10 h6 k7 j11 i10 e6 i6 g6 e8 f8 f5 h7",
    "f7 h9 j11 e8 e9 i11 e11 h7 j7 k8 i9 f11 e7",
    "h11 i7 j6 e5 f11 i6 i8 g8",
    "k7 g8 g9 f10 e9 k11 g7 i11 h5 k5 h7 h9 f9 g6 j5",
]


def wins():
    print_header("Gomoku on 15x15", "Position", "Plies", "CPU seconds", "Plies when replayed")
    empty = pw.load("gomoku")
    pw.solve(empty.after(*DEEP_WINS[0].split()), shortest=False)  # Compiles.
    for moves in map(str.split, DEEP_WINS):
        with pw.player("perfect", shortest=False) as player:
            result, seconds = cpu_seconds(lambda p=player, m=moves: p.search(empty.after(*m)))
            replayed = gomoku_referee.longest_defence(
                moves, lambda line, p=player: p.choose(empty.after(*line)), result.plies
            )
        print_row(" ".join(moves), result.plies, f"{seconds:.1f}", replayed)


def defence(kind, rng, strong):
    def choose(game):
        moves = pw.legal_moves(game)
        if kind == "strong":
            is_early = len(pw.history(game)) < 2 * rng.randint(1, 3)
            near = [move for move in moves if distance(move, game) <= 2]
            return rng.choice(near) if is_early else strong.choose(game)
        line = pw.history(game)
        blocks = gomoku_referee.winning_points(frozenset(line[::2]), frozenset(line[1::2]))
        far = [move for move in moves if kind == "random" or distance(move, game) > 3]
        return rng.choice(sorted(blocks) or far or moves)

    return choose


def distance(move, game):
    def apart(other):
        return max(abs(ord(move[0]) - ord(other[0])), abs(int(move[1:]) - int(other[1:])))

    return min(map(apart, pw.history(game)))


def book(games=200, name="auto"):
    """All block a four. The strong one is `auto`, after a few random moves near the stones."""
    rng, won, slowest, strong = random.Random(0), Counter(), 0, pw.player("auto", seconds=0.1)
    ours = pw.player(name)
    ours.choose(pw.load("gomoku"))
    for kind in itertools.islice(itertools.cycle(("strong", "random", "distant")), games):
        game, other = pw.load("gomoku"), defence(kind, rng, strong)
        ours.new_game()
        while pw.outcome(game) is None:
            if game.to_move() == 0:
                move, seconds = cpu_seconds(lambda game=game: ours.choose(game))
                slowest = max(slowest, seconds)
            else:
                move = other(game)
            game = game.after(move)
        won[kind] += pw.outcome(game)[0] > 0
    print(
        f"{name} won {won.total()} of {games}: {dict(won)}. The slowest move took {slowest:.2f} s"
    )


if __name__ == "__main__":
    run_chosen(wins, book)
