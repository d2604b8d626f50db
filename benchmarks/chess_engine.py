"""Chess: `perft`, `speed`, `tactics`, `mates`, `ladder [GAMES [ENGINE]]` or `threads`.

With no argument, all of them.
"""

import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import chess
import chess.engine
from measuring import data_file, print_header, print_row, program, run_chosen, side_by_side

import plywise as pw
from plywise.arena.matches.statistics import score_interval

KIWIPETE = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq -"
BASE, INCREMENT = 4, 0.04
LADDER = ("glaurung", "toga2", "ethereal-chess")
ALONE = {"Threads": 1, "Number of Threads": 1, "OwnBook": False}


def their_perft(board, depth):
    if depth == 1:
        return board.legal_moves.count()
    total = 0
    for move in board.legal_moves:
        board.push(move)
        total += their_perft(board, depth - 1)
        board.pop()
    return total


def perft():
    print_header(
        "Perft, with leaves counted in bulk", "Position", "Depth", "chess", "Plywise", "Ratio"
    )
    for name, fen, depth in (("start", chess.STARTING_FEN, 5), ("Kiwipete", KIWIPETE, 4)):
        game = pw.load("chess", draws=False, position=fen)
        pw.perft(game, 1)
        theirs, ours = side_by_side(
            lambda f=fen, d=depth: their_perft(chess.Board(f), d),
            lambda g=game, d=depth: pw.perft(g, d),
            rounds=2,
        )
        assert theirs[0] == ours[0]
        print_row(
            name,
            depth,
            f"{theirs[1]:.2f} s",
            f"{1000 * ours[1]:.1f} ms",
            f"{theirs[1] / ours[1]:.0f}x",
        )
    for name, depth in (("perftsuite", 5), ("perft-marcel", 4)):
        lines = data_file(f"chess/{name}.epd").read_text().replace("\0", "").strip().splitlines()
        wrong = sum(
            pw.perft(pw.load("chess", draws=False, position=line), depth)
            != int(re.search(rf"D{depth} (\d+)", line)[1])
            for line in lines
        )
        print(f"{name} to depth {depth}: {wrong} wrong of {len(lines)}")


def speed():
    games = [each.game for each in pw.read_records(data_file("chess/bratko-kopec.epd"))]
    pw.prepare(games[0])
    print_header("Nodes a second", "Round", "Stockfish bench", "Plywise", "Ratio")
    for number in range(3):
        report = subprocess.run(
            [program("stockfish"), "bench"], capture_output=True, text=True
        ).stderr
        theirs = int(re.search(r"Nodes/second\s*: (\d+)", report)[1])
        found = [pw.search(game, nodes=250_000, memory="32MB") for game in games]
        ours = sum(each.nodes for each in found) / sum(each.seconds for each in found)
        print_row(number + 1, f"{theirs:,}", f"{ours:,.0f}", f"{ours / theirs:.2f}x")


def tactics():
    records = list(pw.read_records(data_file("chess/win_at_chess_test.epd")))
    missed = [
        each.number
        for each in records
        if pw.search(each.game, seconds=1).move
        not in map(each.game.read_move, each.tags["bm"].split())
    ]
    print(
        f"Win At Chess at one second: {len(records) - len(missed)} of {len(records)}. Missed: "
        f"{missed}"
    )


def mates():
    for moves in range(1, 5):
        found = [
            pw.search(each.game, seconds=10)
            for each in pw.read_records(data_file(f"chess/mate{moves}.fen"))
        ]
        exact = sum(each.plies == 2 * moves - 1 and each.value > 0 for each in found)
        print(
            f"Mate in {moves}: {exact} of {len(found)} at their length, the slowest in "
            f"{max(each.seconds for each in found):.2f} s"
        )


def threads():
    games = [each.game for each in pw.read_records(data_file("chess/bratko-kopec.epd"))]
    for count in (1, 2):
        print(
            f"{count} threads to depth 14: "
            f"{sum(pw.search(game, depth=14, threads=count).seconds for game in games):.1f} s"
        )


def play(engines, fen, our_side):
    """Our score, and how the game ended."""
    board, clocks, name = chess.Board(fen), [BASE, BASE], object()
    while not board.is_game_over() and not board.is_repetition() and not board.is_fifty_moves():
        limit = chess.engine.Limit(
            white_clock=clocks[chess.WHITE],
            black_clock=clocks[chess.BLACK],
            white_inc=INCREMENT,
            black_inc=INCREMENT,
        )
        began, side = time.perf_counter(), board.turn
        move = engines[side != our_side].play(board, limit, game=name).move
        clocks[side] -= time.perf_counter() - began
        if clocks[side] < 0 or move not in board.legal_moves:
            return float(side != our_side), "our fault" if side == our_side else "their fault"
        clocks[side] += INCREMENT
        board.push(move)
    return (float(board.turn != our_side), "mate") if board.is_checkmate() else (0.5, "draw")


def level_openings(count):
    fens = data_file("chess/chessathome_openings.fen").read_text().splitlines()
    return [fen for fen in fens if sorted(fen.split()[0]) == sorted(fen.split()[0].swapcase())][
        ::7
    ][:count]


def ladder(games=200, *names):
    for name in names or LADDER:
        match(name, games)


def match(name, games):
    peer = program(name)

    def play_rounds(fens):
        with (
            chess.engine.SimpleEngine.popen_uci(
                [sys.executable, "-m", "plywise", "uci"], timeout=120
            ) as ours,
            chess.engine.SimpleEngine.popen_uci(peer) as theirs,
        ):
            theirs.configure({key: each for key, each in ALONE.items() if key in theirs.options})
            ours.ping()
            rounds = []
            for fen in fens:
                rounds.append([play((ours, theirs), fen, side) for side in chess.COLORS])
                print(rounds[-1], file=sys.stderr, flush=True)
            return rounds

    fens, workers = level_openings(games // 2), int(os.environ.get("WORKERS", 2))
    with ThreadPoolExecutor(workers) as pool:
        rounds = [
            each
            for part in pool.map(play_rounds, [fens[n::workers] for n in range(workers)])
            for each in part
        ]
    score, (low, high) = score_interval([(sum(own for own, _ in each), 2) for each in rounds])
    endings = [game for each in rounds for game in each]
    counts = "-".join(str(sum(own == result for own, _ in endings)) for result in (1, 0.5, 0))
    print(f"Against {name}: {counts} won-drawn-lost, {score:.1%} ({low:.0%} to {high:.0%})")
    print(
        {fault: sum(how == fault for _, how in endings) for fault in ("our fault", "their fault")}
    )


if __name__ == "__main__":
    run_chosen(perft, speed, threads, tactics, mates, ladder)
