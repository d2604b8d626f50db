"""Perft on the first-try games: Plywise beside the same class in CPython with hand-made copies.

Both sides count the moves of the last ply without playing them, and ask each position only once
whether the game is over.
"""

import statistics
import sys
from functools import partial

from measuring import (
    EXPECTED,
    cpu_seconds,
    first_try,
    link_engines,
    print_header,
    print_row,
    side_by_side,
    unlinked,
)

import plywise as pw

# The depth, then the attributes that a hand-made copy must not share.
GAMES = {
    "breakthrough": (5, lambda g: {"board": g.board.copy()}),
    "connect_four_lists": (
        8,
        lambda g: {"columns": [c[:] for c in g.columns], "history": g.history[:]},
    ),
    "dots_and_boxes": (7, lambda g: {"drawn": g.drawn.copy(), "owner": g.owner.copy()}),
    "hex5": (5, lambda g: {"grid": [row[:] for row in g.grid]}),
    "isolation": (7, lambda g: {"blocked": [r[:] for r in g.blocked], "locations": g.locations[:]}),
    "kalah": (9, lambda g: {"board": g.board[:]}),
    "mu_torere": (26, lambda g: {"points": g.points[:]}),
    "nim3p": (10, lambda g: {"heaps": g.heaps[:]}),
    "othello_bits": (8, lambda g: {"bb": g.bb[:]}),
    "pig_to_20": (15, lambda g: {"scores": g.scores[:]}),
    "tictactoe_xo": (9, lambda g: {"board": [row[:] for row in g.board]}),
}


def plain_perft(start, depth, fresh_parts):
    cls, new = type(start), object.__new__
    has_own_end = cls.is_over is not pw.Game.is_over

    def count(game, depth):
        if has_own_end and game.is_over():
            return 0
        moves = game.legal_moves()
        if depth == 1:
            return len(moves if type(moves) is list else list(moves))
        total = 0
        for move in moves:
            child = new(cls)
            child.__dict__ = game.__dict__ | fresh_parts(game)
            child.play(move)
            total += count(child, depth - 1)
        return total

    return count(start, depth)


def measure(name):
    depth, fresh_parts = GAMES[name]
    game = first_try(name)()
    _, compiling = cpu_seconds(lambda: pw.prepare(game, native="require", depth=1))
    pw.perft(game, 1)
    link_engines()
    count_natively = partial(pw.perft, game, depth, native="require")
    (first, at_first), (count, ours), (plain, theirs) = side_by_side(
        unlinked()(count_natively), count_natively, lambda: plain_perft(game, depth, fresh_parts)
    )
    assert first == count == plain, (name, first, count, plain)
    ratios = theirs / at_first, theirs / ours
    shown = f"{theirs:.2f} s", f"{1000 * ours:.1f} ms", *(f"{ratio:.0f}x" for ratio in ratios)
    print_row(name, f"{compiling:.2f} s", depth, f"{count:,}", *shown)
    return ratios


def main(names):
    # The engines are compiled once, for all games.
    pw.perft(pw.load("nim"), 1)
    pw.prepare(pw.load("nim"))
    pw.prepare(pw.load("pig"), depth=1)
    pw.prepare(first_try("nim3p")([1]), depth=1)
    columns = "Game", "Compile", "Depth", "Count", "CPython", "Plywise", "At first", "Linked"
    print_header("Perft", *columns)
    means = map(statistics.geometric_mean, zip(*map(measure, names), strict=True))
    print("\nGeometric means: {:.0f}x at first, and {:.0f}x linked".format(*means))


if __name__ == "__main__":
    main(sys.argv[1:] or list(EXPECTED))
