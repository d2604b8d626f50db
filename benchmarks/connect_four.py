"""Connect Four solved on one core with no book, beside BitBully, and then on two threads.

`scores` checks every score of the five easier sets, and the first 200 of the hardest.
`empty` solves the empty board, and `perfect` times the perfect player.
"""

import random
import time

from bitbully import BitBully, Board
from measuring import cpu_seconds, data_file, print_header, print_row, run_chosen

import plywise as pw

TIMED = {"Test_L1_R3": 50, "Test_L1_R2": 200}
CHECKED = dict.fromkeys(
    ["Test_L3_R1", "Test_L2_R1", "Test_L2_R2", "Test_L1_R1", "Test_L1_R2"], 1000
) | {"Test_L1_R3": 200}


def positions(name, count):
    rows = data_file(f"connect4/{name}").read_text().splitlines()[:count]
    return [(moves, int(score)) for moves, score in map(str.split, rows)]


def our_score(moves, **options):
    result = pw.solve(pw.load("connect-four", position=moves), book=False, **options)
    return result.value * (22 - (len(moves) + (result.plies or 0) + 1) // 2), result.nodes


def beside_bitbully():
    peer = BitBully(opening_book=None)
    print_header(
        "CPU seconds, with fresh tables for each position",
        "Set",
        "Plywise",
        "Nodes",
        "BitBully",
        "Ratio",
    )
    for name, count in TIMED.items():
        ours = theirs = nodes = 0
        for moves, score in positions(name, count):
            board = Board([int(column) - 1 for column in moves])
            peer.reset_transposition_table()
            their_score, seconds = cpu_seconds(lambda board=board: peer.mtdf(board))
            theirs += seconds
            (own_score, used), seconds = cpu_seconds(lambda moves=moves: our_score(moves))
            ours, nodes = ours + seconds, nodes + used
            assert own_score == their_score == score, moves
        print_row(
            f"{name}, first {count}",
            f"{ours:.1f}",
            f"{nodes:,}",
            f"{theirs:.1f}",
            f"{theirs / ours:.2f}x",
        )


def on_two_threads():
    print_header("Wall-clock seconds", "Set", "One thread", "Two threads", "Ratio")
    for name, count in TIMED.items():
        seconds = {1: 0, 2: 0}
        for moves, score in positions(name, count):
            for threads in seconds:
                began = time.perf_counter()
                assert our_score(moves, threads=threads)[0] == score, moves
                seconds[threads] += time.perf_counter() - began
        print_row(
            f"{name}, first {count}",
            f"{seconds[1]:.1f}",
            f"{seconds[2]:.1f}",
            f"{seconds[1] / seconds[2]:.2f}",
        )


def scores():
    print_header("Published scores", "Set", "Positions", "Wrong")
    for name, count in CHECKED.items():
        print_row(
            name,
            count,
            sum(our_score(moves)[0] != score for moves, score in positions(name, count)),
        )


def empty():
    for all_moves in (False, True):
        result = pw.solve(pw.load("connect-four"), book=False, all_moves=all_moves)
        print(
            result,
            f"{result.seconds:.0f} s",
            [(each.value, each.plies) for each in result.moves.values()] * all_moves,
            flush=True,
        )


def perfect(games=200):
    """The opponents run from random to strong. BitBully, with its book, judges every move."""
    judge, slowest, moves, given_away = BitBully(), 0, 0, 0
    for seed in range(games):
        rng, game = random.Random(seed), pw.load("connect-four")
        blunders = (1, 0.5, 0.2, 0.05)[seed // 2 % 4]
        with pw.player("perfect") as player:
            while pw.outcome(game) is None:
                worth = judge.score_all_moves(Board([move - 1 for move in pw.history(game)]))
                best = [
                    column + 1 for column in sorted(worth) if worth[column] == max(worth.values())
                ]
                if game.to_move() == seed % 2:
                    began = time.perf_counter()
                    move = player.choose(game)
                    slowest = max(slowest, time.perf_counter() - began)
                    moves, given_away = moves + 1, given_away + (move not in best)
                else:
                    move = rng.choice(pw.legal_moves(game) if rng.random() < blunders else best)
                game = game.after(move)
    print(f"{games} games, {moves} moves, {given_away} not the best; slowest {slowest:.2f} s")


if __name__ == "__main__":
    our_score("4453546111")  # Compiles, off the clock.
    run_chosen(beside_bitbully, on_two_threads, scores, empty, perfect)
