"""easyAI's and OpenSpiel's games in our engines, and our players in theirs."""

import easyAI
import numpy as np
import pyspiel
import pytest
from easyAI.games import Cram, Knights, Nim, TicTacToe

import plywise as pw


def seats():
    return [easyAI.AI_Player(easyAI.Negamax(2)) for _ in range(2)]


@pytest.mark.parametrize(
    "make",
    [
        lambda: Nim(seats(), piles=(2, 3, 1)),
        lambda: Knights(seats(), (4, 4)),
        lambda: Cram(seats(), (3, 3)),
    ],
)
def test_an_easyai_game_has_easyais_value(make):
    (theirs := easyAI.Negamax(14))(make())
    original = make()
    game = pw.from_easyai(original)
    assert (
        np.sign(pw.solve(game).value)
        == np.sign(pw.search(game, depth=14).value)
        == np.sign(theirs.alpha)
        != 0
    )
    assert str(pw.from_easyai(original)) == str(pw.from_easyai(make()))


def test_a_player_is_an_easyai_ai():
    game = TicTacToe(
        [
            easyAI.AI_Player(pw.as_easyai("alphabeta:depth=6")),
            easyAI.AI_Player(lambda g: g.possible_moves()[0]),
        ]
    )
    game.play(verbose=False)
    assert game.lose() and game.current_player == 2


def test_openspiel_games_in_the_engines():
    state = pyspiel.load_game("tic_tac_toe").new_initial_state()
    for action in (0, 1, 3):
        state.apply_action(action)
    game = pw.from_openspiel(state)
    assert (pw.solve(game).move, pw.solve(game).plies, pw.history(game)) == (6, 4, [0, 1, 3])
    assert pw.search(game.after(6, 4), nodes=300, seed=1).values[0] > 0.5
    assert pw.search(pw.load("openspiel:pig(winscore=4)"), depth=3).method == "expectiminimax"
    with pytest.raises(pw.Unsupported, match="turn-based"):
        pw.from_openspiel("matrix_rps")
    with pytest.raises(pw.RulesError, match="from_openspiel"):
        pw.search(state)


def test_a_player_is_an_openspiel_bot():
    bots = [pw.as_openspiel("equilibrium:seed=1"), pyspiel.make_uniform_random_bot(1, 1)]
    game = pyspiel.load_game("kuhn_poker")
    assert (
        np.mean([pyspiel.evaluate_bots(game.new_initial_state(), bots, n)[0] for n in range(150)])
        > -0.1
    )
    assert str(pw.equilibrium(pw.from_openspiel(game)).payoffs[0]) == "-1/18"


ACTIONS = {"fold": 0, "check": 1, "call": 1, "raise": 2}


@pytest.mark.parametrize(
    ("name", "method", "target", "numbers"),
    [
        (
            "leduc",
            "dcfr",
            0.001,
            ACTIONS | {card: n for n, card in enumerate(["Js", "Jh", "Qs", "Qh", "Ks", "Kh"])},
        ),
        *(
            (
                "kuhn",
                method,
                0.005,
                {"J": 0, "Q": 1, "K": 2, "check": 0, "fold": 0, "bet": 1, "call": 1},
            )
            for method in ("cfr", "cfr+", "mccfr")
        ),
    ],
)
def test_openspiel_confirms_the_exploitability(name, method, target, numbers):
    start, theirs = pw.load(name), pyspiel.load_game(f"{name}_poker")
    found = pw.equilibrium(start, method=method, exploitability=target, seed=1)
    policy, waiting = {}, [(start, theirs.new_initial_state())]
    while waiting:
        game, state = waiting.pop()
        if state.is_terminal():
            assert list(pw.outcome(game)) == state.returns()
        else:
            waiting += [
                (game.after(move), state.child(numbers[move])) for move in game.legal_moves()
            ]
            if not state.is_chance_node() and state.information_state_string() not in policy:
                policy[state.information_state_string()] = [
                    (numbers[move], p) for move, p in found.strategy.at(game).items()
                ]
    assert pyspiel.exploitability(theirs, policy) == pytest.approx(found.exploitability, abs=1e-9)
    assert found.exploitability <= target
