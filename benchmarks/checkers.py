"""Checkers: `strength` against OpenSpiel's MCTS, and `endgames`, which checks every entry."""

import itertools
import random
import tempfile
import time
from pathlib import Path

import numba
import numpy as np
import pyspiel
from measuring import run_chosen
from uct import their_bot

import plywise as pw
from plywise.compiler.finding import rules_for
from plywise.engines.endgames.files import open_endgames
from plywise.runtime import kernels as rule
from plywise.runtime import translation  # noqa: F401  It tells Numba of routines.
from plywise.runtime.evaluation import Evaluation
from plywise.runtime.table import address_of

# isort: split
from endgame_referee import all_indices, disagreements

SECONDS, SAMPLE, ROOM = 0.05, 100_000, 64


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
                began = time.perf_counter()
                action = their_bot(
                    theirs, simulations, seed * 1000 + state.move_number(), solve=True
                ).step(state)
                simulations = max(
                    int(simulations * min(SECONDS / (time.perf_counter() - began), 1.5)), 50
                )
            legs.append(state.action_to_string(action))
            state.apply_action(action)
        game = game.after(next(move for move in moves if actions(move) == legs))
    return (state.returns()[seat] + 1) / 2


def strength(games=40):
    player = pw.player("auto", seconds=SECONDS)
    scores = [play(player, number % 2, number) for number in range(games)]
    counts = "-".join(str(scores.count(each)) for each in (1, 0.5, 0))
    print(f"At {SECONDS} s a move: {counts} won-drawn-lost, {sum(scores) / len(scores):.1%}")


@numba.njit
def count_wrong(rules, root, state, child, moves, move_size, plies):
    wrong = 0
    for index in range(len(plies)):
        count = (
            rule.legal_moves(rules, (state, moves, np.int64(ROOM)))
            if rule.set_endgame(rules, (root, state, index))
            else 0
        )
        fastest_win, slowest_loss, can_draw = 0, 0, False
        for move in range(count):
            rule.play(rules, (state, child, moves + move * move_size))
            is_over = rule.is_over(rules, (child,))
            theirs = 0 if is_over else plies[rule.endgame_index(rules, (child,))]
            if is_over or theirs < 0:
                fastest_win = min(fastest_win or 1 - theirs, 1 - theirs)
            can_draw, slowest_loss = can_draw or theirs == 0, max(slowest_loss, theirs + 1)
        wrong += plies[index] != (fastest_win or (0 if can_draw else -slowest_loss))
    return wrong


def native_disagreements(path):
    game = pw.load("checkers")
    table = rules_for(game, Evaluation()).open(
        game, ["set_endgame", "endgame_index"], (), "require"
    )
    states, moves = table.new_states(3), np.zeros((ROOM, table.move_words), np.int64)
    table.write_state(game, states[0])
    wrong = count_wrong(
        table.address,
        *map(address_of, states),
        address_of(moves),
        moves.strides[0],
        open_endgames(path, game).plies,
    )
    assert not table.context["fault"]
    return wrong


def endgames(pieces=4):
    with tempfile.TemporaryDirectory() as folder:
        print(
            pw.build_endgames(pw.load("checkers"), path := Path(folder) / "endgames", pieces=pieces)
        )
        indices = all_indices(pieces)
        print(
            f"Natively, {native_disagreements(path)} of {len(indices):,} entries disagree with "
            "their successors"
        )
        sample = random.Random(0).sample(indices, min(SAMPLE, len(indices)))
        print(f"In CPython, {len(disagreements(path, sample))} of {len(sample):,} do")


if __name__ == "__main__":
    run_chosen(strength, endgames)
