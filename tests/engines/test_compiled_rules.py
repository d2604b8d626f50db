"""`plywise.rules`, in batches and from Numba; and `check(profile=True)`."""

import numba
import numpy as np
import pytest

import plywise as pw
from support import BadIndex, Corridor, Subtraction, sample, samples, wander


@numba.njit
def count(rules, states, moves, ply):
    total = 0
    for index in range(rules.legal_moves(states[ply], moves[ply])):
        rules.play(states[ply], moves[ply, index], states[ply + 1])
        total += 1 if ply + 2 == len(states) else count(rules, states, moves, ply + 1)
    return total


def numba_perft(game, depth):
    rules = pw.rules(game)
    states = np.zeros((depth + 1, rules.state_words), np.int64)
    states[0] = rules.encode(game)
    return count(rules, states, np.zeros((depth, 64, rules.move_words), np.int64), 0)


@pytest.mark.parametrize("name", ["kalah", "dots_and_boxes", "pig_to_20", "breakthrough"])
def test_perft_in_batches_and_in_numba(name):
    game, counts = sample(name), samples("first_try")[name]["perft"][:4]
    rules = pw.rules(game)
    states = rules.encode([game])
    for expected in counts:
        listed = rules.legal_moves(states)
        states = rules.play(states.repeat(listed.counts, axis=0), listed.moves)
        assert len(states) == expected
    assert numba_perft(game, 4) == counts[-1]


@numba.njit
def ask_all(rules, state):
    return (
        rules.to_move(state),
        rules.is_over(state),
        rules.evaluate(state, 1),
        rules.key(state),
        rules.players,
    )


def test_every_answer_is_the_games_own():
    games = [wander(sample("kalah"), plies, plies) for plies in range(12)]
    rules = pw.rules(games[0])
    states = rules.encode(games)
    assert [vars(game) for game in rules.decode(states)] == [vars(game) for game in games]
    assert rules.to_move(states).tolist() == [game.to_move() for game in games]
    assert rules.evaluate(states).tolist() == [
        [game.evaluate(0), game.evaluate(1)] for game in games
    ]
    assert np.isnan(rules.utility(states)).all()
    assert len({tuple(key) for key in rules.key(states)}) == len(games)
    assert rules.decode_move(rules.legal_moves(states[3]).moves) == games[3].legal_moves()
    assert ask_all(rules, states[5]) == (
        games[5].to_move(),
        False,
        games[5].evaluate(1),
        tuple(rules.key(states[5])),
        2,
    )


def test_endings_and_chances():
    rules = pw.rules(Subtraction(2))
    end = rules.play(rules.encode(Subtraction(2)), rules.encode_move(2))
    assert rules.is_over(end)
    assert rules.utility(end).tolist() == [1, -1]
    pig = sample("pig_to_20")
    rules = pw.rules(pig)
    rolls = rules.chances(rules.encode([pig, pig.after(0)]))
    assert rolls.counts.tolist() == [0, 6]
    assert rolls.probabilities == pytest.approx([1 / 6] * 6)


def test_mistakes():
    rules = pw.rules(Subtraction())
    state = rules.encode(Subtraction())
    with pytest.raises(pw.IllegalMove, match="Legal moves: 1 2 3"):
        rules.play(state, rules.encode_move(7))
    with pytest.raises(pw.FormatError, match="row of"):
        rules.is_over(np.zeros(99))
    with pytest.raises(pw.FormatError, match="other options"):
        rules.encode(sample("kalah"))
    with pytest.raises(pw.Unsupported, match="no evaluation"):
        rules.evaluate(state)
    with pytest.raises(pw.RulesError, match="no evaluation"):
        ask_all(rules, state)
    with pytest.raises(pw.RulesError, match=r"self.cells\[self.steps\] = 1"):
        numba_perft(BadIndex(), 31)


class Growing(Corridor):
    def at_the_end(self):
        self.cells += [7] * 100


def test_outgrowing_the_state_is_said_and_then_mended():
    with pytest.raises(pw.RulesError, match="outgrown"):
        numba_perft(Growing(), 30)
    assert numba_perft(Growing(), 30) == 2


class Laborious(Subtraction):
    def evaluate(self, player):
        return sum((self.stones * n + player) ** 2 % 17 for n in range(3000)) / 1e6


def test_profile_names_the_dearest_rule_and_the_state():
    report = pw.check(Laborious(), games=5, profile=True)
    assert "Costs most evaluate()" in str(report)
    assert list(report.attribute_bytes) == ["stones", "turn"]


def test_profile_finds_a_history_that_hides_transpositions():
    (problem,) = pw.check(sample("connect_four_lists"), games=20, profile=True).problems
    assert problem.startswith("self.history hides transpositions")
    assert "return self.columns, self.winner" in problem
    assert pw.check(sample("tictactoe_xo"), games=20, profile=True).problems == []
