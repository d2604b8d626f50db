"""Trained players against fixed ones: `uct GAME WEIGHTS [GAMES]`, `blunders` or `nnue [GAMES]`."""

import sys

from bitbully import BitBully, Board
from connect_four import positions

import plywise as pw

SIMULATIONS = 400


def report(title, result):
    (low, high), (least, most) = result.score_interval, result.elo_interval
    print(
        f"{title}: {result.score:.1%} ({low:.0%} to {high:.0%}), {result.elo:+.0f} Elo "
        f"({least:+.0f} to "
        f"{most:+.0f}), in {len(result.games)} games with {len(result.forfeits)} forfeits"
    )


def uct(game="connect-four", weights="alphazero", games=200, rival="uct"):
    players = {
        "network": pw.player("auto", weights=weights, nodes=SIMULATIONS),
        "rival": pw.player(rival, nodes=SIMULATIONS),
    }
    report(
        f"{game} against {rival}",
        pw.match(pw.load(game), players, games=int(games), openings=2),
    )


def blunders(weights="alphazero"):
    """The share of moves that turn a win into less, or a draw into a loss."""
    peer, rows = (
        BitBully(opening_book=None),
        [row for row in positions("Test_L2_R2", 1000) if row[1] >= 0],
    )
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


def nnue(games=200, weights="nnue", seconds=0.02):
    players = {each: pw.player("auto", weights=each) for each in (weights, "linear")}
    report(
        f"Chess at {seconds} s a move",
        pw.match(pw.load("chess"), players, games=int(games), seconds=float(seconds), openings=6),
    )


if __name__ == "__main__":
    for part in sys.argv[1:2] or ("uct", "blunders", "nnue"):
        globals()[part](*sys.argv[2:])
