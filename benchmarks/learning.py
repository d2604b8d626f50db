"""Trained players: `uct GAME WEIGHTS [GAMES]`, `hex5`, `blunders` or `nnue [GAMES]`."""

import tempfile
from pathlib import Path

from bitbully import BitBully, Board
from connect_four import positions
from measuring import FIRST_TRY, run_chosen

import plywise as pw

SIMULATIONS = 400


def report(title, result):
    (low, high), (least, most) = result.score_interval, result.elo_interval
    print(
        f"{title}: {result.score:.1%} ({low:.0%} to {high:.0%}), {result.elo:+.0f} Elo "
        f"({least:+.0f} to "
        f"{most:+.0f}), in {len(result.games)} games with {len(result.forfeits)} forfeits"
    )


def uct(game="connect-four", weights="alphazero", games=100, rival="uct"):
    players = {
        "network": pw.player("auto", weights=weights, nodes=SIMULATIONS),
        "rival": pw.player(rival, nodes=SIMULATIONS),
    }
    report(
        f"{game} against {rival}",
        pw.match(pw.load(game), players, games=games, openings=2),
    )


def hex5(seconds=300, games=100):
    rules = FIRST_TRY / "hex5.py"
    with tempfile.TemporaryDirectory() as folder:
        weights = Path(folder, "hex5.plywise")
        pw.train(pw.load(rules), method="alphazero", seconds=seconds, threads=1, out=weights)
        uct(rules, weights, games)


def blunders(weights="alphazero"):
    """The share of moves that turn a win into less, or a draw into a loss."""
    peer = BitBully(opening_book=None)
    rows = [row for row in positions("Test_L2_R2", 1000) if row[1] >= 0]
    scores = [
        peer.score_all_moves(Board([int(column) - 1 for column in moves])) for moves, _ in rows
    ]
    for name, options in (("network", {"weights": weights}), ("UCT", {"method": "uct"})):
        chosen = (
            pw.search(
                pw.load("connect-four", position=moves), nodes=SIMULATIONS, seed=0, **options
            ).move
            for moves, _ in rows
        )
        lost = sum(
            own[move - 1] < min(best, 1)
            for own, move, (_, best) in zip(scores, chosen, rows, strict=True)
        )
        print(f"{name}: {lost} value-losing moves in {len(rows)} positions, {lost / len(rows):.1%}")


def nnue(games=120, weights="nnue", seconds=0.02):
    players = {each: pw.player("auto", weights=each) for each in (weights, "linear")}
    report(
        f"Chess at {seconds} s a move",
        pw.match(pw.load("chess"), players, games=games, seconds=float(seconds), openings=6),
    )


if __name__ == "__main__":
    run_chosen(uct, hex5, blunders, nnue)
