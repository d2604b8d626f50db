"""Trained players against fixed ones: `uct GAME WEIGHTS [GAMES]`, `blunders` or `nnue [GAMES]`."""

import sys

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
    players = {"network": pw.player("auto", weights=weights), "rival": pw.player(rival)}
    report(
        f"{game} against {rival}",
        pw.match(pw.load(game), players, games=int(games), nodes=SIMULATIONS, openings=2),
    )


def blunders(weights="alphazero"):
    """The share of moves that turn a win into less, or a draw into a loss."""
    games = [
        (pw.load("connect-four", position=moves), score)
        for moves, score in positions("Test_L2_R2", 1000)
        if score >= 0
    ]
    for name, options in (("network", {"weights": weights}), ("UCT", {"method": "uct"})):
        lost = sum(
            pw.solve(
                game.after(pw.search(game, nodes=SIMULATIONS, seed=0, **options).move),
                shortest=False,
            ).values[game.to_move()]
            < min(score, 1)
            for game, score in games
        )
        print(
            f"{name}: {lost} value-losing moves in {len(games)} positions, {lost / len(games):.1%}"
        )


def nnue(games=200, weights="nnue", seconds=0.02):
    players = {each: pw.player("auto", weights=each) for each in (weights, "linear")}
    report(
        f"Chess at {seconds} s a move",
        pw.match(pw.load("chess"), players, games=int(games), seconds=float(seconds), openings=6),
    )


if __name__ == "__main__":
    for part in sys.argv[1:2] or ("uct", "blunders", "nnue"):
        globals()[part](*sys.argv[2:])
