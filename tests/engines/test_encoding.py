"""Games as numbers: inputs, move numbers, symmetries and self-play."""

import dataclasses
import enum
import random

import numpy as np
import pytest

import plywise as pw
from plywise.engines.networks.encoding.anchors import anchors_of
from plywise.engines.playing import notes
from plywise.engines.playing.samples import Samples
from support import TESTS, RarelyBuggy, Ring, Subtraction, sample, wander


class Colour(enum.Enum):
    RED = 1
    BLUE = 2


@dataclasses.dataclass
class Pawn:
    place: int
    colour: Colour | None


class Mixed(Subtraction):
    """Its attributes are of every kind that inputs are read from."""

    def __init__(self):
        super().__init__(9)
        self.cells, self.marks, self.seen = np.zeros((3, 3), int), {}, set()
        self.pawn, self.heat, self.mask, self.rules = Pawn(0, None), 0.0, 0, "never changes"

    def play(self, move):
        super().play(move)
        row, column = divmod(self.stones, 3)
        self.cells[row, column] = move
        self.marks[row, column] = "XO"[self.turn]
        self.seen.add(move)
        self.pawn = Pawn(move, Colour.RED if self.turn else Colour.BLUE)
        self.heat, self.mask = self.heat / 2 + move, self.mask | 1 << 4 * self.stones + move


def test_inputs_come_from_attributes_of_every_kind():
    encoding = pw.encoding(Mixed())
    on = {
        name
        for name, value in zip(
            encoding.feature_names, encoding.features(Mixed().after(2)), strict=True
        )
        if value
    }
    assert encoding.source == "attributes" and encoding.moves == (1, 2, 3)
    assert on >= {
        "cells[2,1]=2",
        "marks[2,1]=O",
        "seen has 2",
        "pawn.colour=RED",
        "mask bit 30",
        "stones=7",
        "player 1 to move",
    }
    assert not any(name.startswith(("rules", "seen has 1", "marks[2,2]")) for name in on)


@pytest.mark.parametrize(
    ("name", "board", "count"),
    [("hex5", (5, 5), 1), ("tictactoe_xo", (3, 3), 7), ("kalah", None, 0)],
)
def test_boards_and_their_symmetries_are_found(name, board, count):
    encoding = pw.encoding(game := sample(name))
    assert (
        None if encoding.grid is None else encoding.grid.shape[1:],
        len(encoding.symmetries),
    ) == (board, count)
    for symmetry in encoding.symmetries:
        own, twin, rng = game, game, random.Random(0)
        for _ in range(4):
            number = encoding.number(move := rng.choice(pw.legal_moves(own)))
            own, twin = (
                own.after(move),
                twin.after(encoding.moves[list(symmetry.moves).index(number)]),
            )
            assert (encoding.features(own)[symmetry.inputs] == encoding.features(twin)).all()


def test_a_board_that_only_looks_symmetric_is_not_mirrored():
    class Lopsided(type(sample("tictactoe_xo"))):
        def utility(self, player):
            return super().utility(player) * (
                1 + str(self).count("X", 0, 2) + 2 * str(self).count("X", 2, 4)
            )

    assert len(pw.encoding(Lopsided()).symmetries) < 2


def test_connect_fours_planes_are_its_board():
    encoding = pw.encoding(game := pw.load("connect-four", position="11223"))
    own, other, _, threats, _ = encoding.features(game)[encoding.grid]
    assert (own[-2].tolist(), other[-1].tolist()) == ([1, 1, 0, 0, 0, 0, 0], [1, 1, 1, 0, 0, 0, 0])
    assert np.argwhere(threats).tolist() == [[5, 3]]


@pytest.mark.parametrize("given", [[0, 0], [7], [-1]])
def test_bad_inputs_are_named(given):
    class Listing(Subtraction):
        input_shape = (7,)

        def active_inputs(self, player):
            return given

    with pytest.raises(pw.RulesError, match="active_inputs"):
        pw.self_play(Listing(), 1)


def test_self_play_notes_what_python_sees():
    encoding, found = pw.encoding(Mixed()), pw.self_play(Mixed(), 6, simulations=300)
    assert np.allclose(found.policy.sum(axis=1), 1) and not found.policy[~found.legal].any()
    for number in range(6):
        game, rows = Mixed(), np.flatnonzero(found.games == number)
        for row, following in zip(rows, [*found.features[rows[1:]], None], strict=True):
            assert (found.features[row] == encoding.features(game)).all()
            assert (found.legal[row] == encoding.legal(game)).all() and found.players[
                row
            ] == game.turn
            if game.stones % 4 and game.stones < 8:
                assert encoding.moves[found.policy[row].argmax()] == game.stones % 4
            children = [game.after(move) for move in pw.legal_moves(game)]
            game = next(
                each
                for each in children
                if (
                    each.stones == 0
                    if following is None
                    else (encoding.features(each) == following).all()
                )
            )
        assert found.values[rows].tolist() == [list(pw.outcome(game))] * len(rows)


@pytest.mark.filterwarnings("ignore::plywise.InterpretedWarning")
def test_a_users_network_steers_self_play_the_same_in_any_batch_and_interpreted():
    class Slow(Subtraction):
        def play(self, move):
            super().play(eval("move"))

    def network(features, legal):
        return legal * [1e-9, 1, 1e-9, 0], np.zeros((len(legal), 2))

    first, *others = (
        pw.self_play(game(15), 5, network=network, simulations=4, batch=batch, random_plies=2)
        for game, batch in ((Subtraction, 1), (Subtraction, 4), (Slow, 4))
    )
    assert (first.policy[first.legal[:, 2]].argmax(axis=1) == 1).mean() > 0.7
    for other in others:
        assert np.array_equal(first.features, other.features) and np.array_equal(
            first.policy, other.policy
        )


def test_self_play_follows_chance_and_repetition():
    class Endless(Ring):
        repetition = "draw"

        def legal_moves(self):
            return ["step"]

    assert len(pw.self_play(Endless(), 1)) == 12
    found = pw.self_play(wander(pw.load("pig", target=10), 1, 0), 20, simulations=8)
    assert set(found.players) == {0, 1} and set(found.values[:, 0]) == {0, 1}


def test_a_fault_in_self_play_shows_the_users_error():
    with pytest.raises(pw.RulesError, match="IndexError"):
        pw.self_play(
            RarelyBuggy(60),
            4,
            network=lambda _, legal: (legal * [0, 0, 1, 0], np.zeros((len(legal), 2))),
        )


@pytest.mark.parametrize("masks", [(1,), (1, -1), (1, 1 << 6)])
def test_masks_that_do_not_fit_the_shape_are_refused(masks):
    class Masked(Subtraction):
        input_shape = (70,)

        def input_masks(self, player):
            return masks

    with pytest.raises(pw.RulesError, match=r"input_masks|70 inputs"):
        pw.encoding(Masked()).features(Masked())


@pytest.mark.parametrize(
    ("name", "shape", "symmetries"),
    [("ataxx", (7, 7), 3), ("konane", (6, 6), 3), ("penguin_fish", (7, 7), 0)],
)
def test_a_board_is_found_in_padded_bits_sets_and_dicts(name, shape, symmetries):
    game = wander(pw.load(TESTS / "second_try" / f"{name}.py"), 9, seed=1)
    encoding = pw.encoding(game, "structure")
    assert encoding.grid.shape[1:] == shape and len(encoding.symmetries) >= symmetries
    assert len(np.unique(encoding.grid)) == encoding.grid.size
    if name == "konane":
        stones = {
            tuple(cell) for cell in np.argwhere(encoding.features(game)[encoding.grid])[:, 1:]
        }
        assert stones == game.state[1] | game.state[2]


def test_a_move_is_anchored_at_the_cells_that_it_changes():
    game = sample("hex5")
    anchors = anchors_of(game, numbers := pw.encoding(game, "structure"), numbers.grid, 2)
    assert anchors.tolist() == [*([cell, -1] for cell in range(25)), [-1, -1]]


def test_lambda_returns_skip_what_was_not_searched_and_stop_at_each_game():
    rows = np.zeros(6, notes.SAMPLE)
    rows["viewer"][[3, 5]] = notes.ENDED
    values = np.array([[0.0], [np.nan], [0.5], [1], [4], [0]])
    found = Samples(rows, values, rows[:0], None, rows[:0]).lambda_returns(values, 0.5)
    assert found.ravel().tolist() == [0.375, 0.75, 0.75, 1, 2, 0]


@pytest.mark.parametrize("network", [None, lambda _, legal: (legal, np.zeros((len(legal), 2)))])
def test_no_position_is_lost_when_the_notes_fill(network, monkeypatch):
    whole = pw.self_play(Subtraction(15), 9, simulations=4, network=network, batch=4)
    monkeypatch.setattr("plywise.engines.playing.actor._SAMPLE_ROOM", 1)
    parts = pw.self_play(Subtraction(15), 9, simulations=4, network=network, batch=4)
    assert all(map(np.array_equal, vars(whole).values(), vars(parts).values()))
