"""Checkers: `strength` against OpenSpiel's MCTS, and `endgames`, which checks every entry."""

import itertools
import sys
import tempfile
import time
from pathlib import Path

import pyspiel
from measuring import FIRST_TRY
from uct import their_bot

import plywise as pw

sys.path.insert(0, str(FIRST_TRY.parent))
from endgame_referee import all_indices, disagreements

SECONDS = 0.05


def cell(square):
    row, place = divmod(square - 1, 4)
    return f"{'hgfedcba'[2 * place + (row + 1) % 2]}{row + 1}"


def actions(move):
    """OpenSpiel plays a multiple jump leg by leg."""
    return [cell(one) + cell(other) for one, other in itertools.pairwise(move)]


def play(player, seat, seed):
    """By OpenSpiel's rules too, under which 40 plies with no capture are a draw."""
    theirs = pyspiel.load_game("checkers")
    simulations = 100
    game, state = pw.load("checkers"), theirs.new_initial_state()
    player.new_game()
    while not state.is_terminal() and pw.outcome(game) is None:
        moves, legs = pw.legal_moves(game), []
        moves = [player.choose(game)] if game.to_move() == seat else moves
        while not any(actions(move) == legs for move in moves):
            if game.to_move() == seat:
                action = state.string_to_action(actions(moves[0])[len(legs)])
            else:
                began, action = (
                    time.perf_counter(),
                    their_bot(
                        theirs, simulations, seed * 1000 + state.move_number(), solve=True
                    ).step(state),
                )
                simulations = max(
                    int(simulations * min(SECONDS / (time.perf_counter() - began), 1.5)), 50
                )
            legs.append(state.action_to_string(action))
            state.apply_action(action)
        game = game.after(next(move for move in moves if actions(move) == legs))
    return (state.returns()[seat] + 1) / 2


def strength(games=60):
    player = pw.player("auto", seconds=SECONDS)
    scores = [play(player, number % 2, number) for number in range(int(games))]
    counts = "-".join(str(scores.count(each)) for each in (1, 0.5, 0))
    print(f"At {SECONDS} s a move: {counts} won-drawn-lost, {sum(scores) / len(scores):.1%}")


def endgames(pieces=4):
    with tempfile.TemporaryDirectory() as folder:
        print(
            pw.build_endgames(
                pw.load("checkers"), path := Path(folder) / "endgames", pieces=int(pieces)
            )
        )
        indices = all_indices(int(pieces))
        print(
            f"{len(disagreements(path, indices))} of {len(indices):,} entries disagree with their "
            "successors"
        )


if __name__ == "__main__":
    for part in sys.argv[1:2] or ("strength", "endgames"):
        globals()[part](*sys.argv[2:])
