"""The FFO Reversi endgames, and deep wins at Gomoku, each replayed against every defence."""

from measuring import cpu_seconds, data_file, print_header, print_row, run_chosen

import plywise as pw

# isort: split
import gomoku_referee

DEEP_WINS = [
    "k10 h6 k7 j11 i10 e6 i6 g6 e8 f8 f5 h7",
    "f7 h9 j11 e8 e9 i11 e11 h7 j7 k8 i9 f11 e7",
    "h11 i7 j6 e5 f11 i6 i8 g8",
    "k7 g8 g9 f10 e9 k11 g7 i11 h5 k5 h7 h9 f9 g6 j5",
]


def gomoku():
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


def reversi():
    files = [data_file(f"reversi/fforum-{part}.obf") for part in ("1-19", "20-39", "40-59")]
    rows = [row for file in files for row in file.read_text().splitlines() if row.strip()]
    print_header("Reversi endgames", "Number", "Empty", "Score", "Right", "Nodes", "CPU seconds")
    pw.solve(pw.load("reversi", position=rows[0]))
    for number, row in enumerate(rows[:44], 1):
        scores = dict(
            answer.strip().lower().split(":") for answer in row.split(";")[1:] if ":" in answer
        )
        game = pw.load("reversi", position=row)
        result, seconds = cpu_seconds(lambda game=game: pw.solve(game))
        right = result.value == max(map(int, scores.values())) == int(scores[result.move])
        print_row(
            number,
            row[:64].count("-"),
            f"{result.value:+g}",
            right,
            f"{result.nodes:,}",
            f"{seconds:.1f}",
        )


if __name__ == "__main__":
    run_chosen(gomoku, reversi)
