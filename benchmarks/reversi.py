"""Reversi: `endgames [FIRST LAST]` of the FFO, and `strength [OPENINGS [LEVEL]]` against GRhino."""

import random
import subprocess
import time

from measuring import (
    cpu_seconds,
    data_file,
    paired_scores,
    print_header,
    print_row,
    program,
    run_chosen,
)

import plywise as pw

SECONDS, OPENING_PLIES = 0.1, 6


def endgames(first=1, last=49):
    files = [data_file(f"reversi/fforum-{part}.obf") for part in ("1-19", "20-39", "40-59")]
    rows = [row for file in files for row in file.read_text().splitlines() if row.strip()]
    print_header("Reversi endgames", "Number", "Empty", "Score", "Right", "Nodes", "CPU seconds")
    pw.solve(pw.load("reversi", position=rows[39]), shortest=False)  # Compiles, and links.
    all_nodes = all_seconds = 0
    for number, row in enumerate(rows[first - 1 : last], first):
        scores = dict(
            answer.strip().lower().split(":") for answer in row.split(";")[1:] if ":" in answer
        )
        game = pw.load("reversi", position=row)
        result, seconds = cpu_seconds(lambda game=game: pw.solve(game, shortest=False))
        right = result.value == max(map(int, scores.values())) == int(scores[result.move])
        empty, nodes = row[:64].count("-"), f"{result.nodes:,}"
        print_row(number, empty, f"{result.value:+g}", right, nodes, f"{seconds:.2f}")
        all_nodes, all_seconds = all_nodes + result.nodes, all_seconds + seconds
    print_row("All", "", "", "", f"{all_nodes:,}", f"{all_seconds:.2f}")


def ask(peer, command):
    print(command, file=peer.stdin, flush=True)
    answer, _ = peer.stdout.readline(), peer.stdout.readline()
    assert answer.startswith("="), (command, answer)
    return answer[1:].strip().lower()


def play(player, peer, opening, seat, times):
    game = pw.load("reversi")
    player.new_game()
    ask(peer, "clear_board")
    while (payoffs := pw.outcome(game)) is None:
        ply, mover, began = len(pw.history(game)), game.to_move(), time.perf_counter()
        colour, is_told = ("black", "white")[mover], mover == seat or ply < len(opening)
        if pw.legal_moves(game) == ["pass"]:  # It passes without being told.
            game = game.after("pass")
            continue
        if ply < len(opening):
            move = opening[ply]
        else:
            move = player.choose(game) if is_told else ask(peer, f"genmove {colour}")
            times[not is_told].append(time.perf_counter() - began)
        if is_told:
            ask(peer, f"play {colour} {move}")
        game = game.after(move)
    return (payoffs[seat] > 0) + (payoffs[seat] == 0) / 2


def strength(openings=100, level=3):
    """Ours has the time that theirs took on average in the games so far, up to 0.1 s a move."""
    rng, times, pairs = random.Random(0), ([], []), []
    pw.search(pw.load("reversi"), seconds=2)
    command = [program("gtp-rhino"), "-l", str(level)]
    with subprocess.Popen(command, stdin=-1, stdout=-1, text=True) as peer:
        ask(peer, "boardsize 8")
        for _ in range(openings):
            game = pw.load("reversi")
            for _ in range(OPENING_PLIES):
                game = game.after(rng.choice(pw.legal_moves(game)))
            seconds = min(sum(times[1]) / len(times[1]), SECONDS) if pairs else SECONDS / 10
            with pw.player("auto", seconds=seconds) as player:
                pairs.append([play(player, peer, pw.history(game), n, times) for n in (0, 1)])
        ask(peer, "quit")
    print(f"Level {level}, {paired_scores(pairs)} openings")
    ours, theirs = (sum(each) / len(each) for each in times)
    print(f"Seconds a move: ours {ours:.3f}, theirs {theirs:.3f}")


if __name__ == "__main__":
    run_chosen(endgames, strength)
