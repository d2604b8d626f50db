import random

import pytest

import plywise as pw
from support import ROOT, run
from tabletop import Auction, Stakes

MIX = {"rock": 0.25, "paper": 0.5, "scissors": 0.25}


def cycles(**options):
    return pw.load(ROOT / "examples" / "light_cycles.py", **options)


def test_a_round_is_turns_in_seat_order():
    game = Stakes().after("rock")
    assert (game.to_move(), game.lead) == (1, 0)
    assert game.observe(1) == Stakes().after("paper").observe(1)
    assert pw.outcome(game.after("scissors")) == (2, -2)


def test_a_player_with_no_moves_sits_out():
    game = Auction().after(3)
    assert (game.to_move(), game.after(2).to_move()) == (0, 2)
    assert game.after(2, 1, 0, 1).won == [3, 0, 0]


@pytest.mark.parametrize("native", [True, False])
@pytest.mark.parametrize("earlier", [(), ("rock",), ("scissors",)])
def test_a_search_mixes_as_the_equilibrium_does(earlier, native):
    found = pw.search(Stakes().after(*earlier), nodes=400, native=native)
    mix = {move: each.probability for move, each in found.moves.items()}
    assert mix == pytest.approx(MIX, abs=0.02) and found.value == pytest.approx(0, abs=0.1)


def test_the_move_is_drawn_from_the_mix():
    moves = [pw.search(Stakes(), nodes=100, seed=seed).move for seed in range(300)]
    assert {move: moves.count(move) / 300 for move in MIX} == pytest.approx(MIX, abs=0.08)


def test_a_pending_move_changes_nothing():
    for seed in range(3):
        one, other = (
            pw.search(cycles().after(way), nodes=300, seed=seed) for way in ("up", "left")
        )
        assert (one.move, one.moves) == (other.move, other.moves)


def test_a_position_that_is_set_up_needs_no_history():
    game = cycles(width=7, height=3)
    game.heads = [(0, 1), (2, 5)]
    game.walls = {*game.heads, (1, 0), (1, 1)}  # To the left is a dead end.
    assert pw.search(game, nodes=2000).move == "right"
    game.play("right")
    assert pw.search(game, nodes=200).native
    assert game.resample(1, random.Random(0)).walls == game.walls


def test_equilibrium_solves_a_small_one():
    solved = pw.equilibrium(Stakes())
    assert solved.strategy.at(Stakes()) == pytest.approx(MIX, abs=1e-6)
    assert solved.strategy.at(Stakes().after("rock")) == pytest.approx(MIX, abs=1e-6)


def test_the_open_methods_refuse_to_peek():
    with pytest.raises(pw.Unsupported, match="face_up"):
        pw.search(Stakes().after("rock"), method="alphabeta", depth=1)
    assert pw.search(Stakes().after("rock"), depth=1, face_up=True).move == "paper"


@pytest.mark.parametrize("seat", [1, 2])
def test_the_terminal_tells_the_moves_when_all_have_chosen(seat):
    rules = ROOT / "examples" / "light_cycles.py"
    shown = run("play", rules, "--seat", seat, "--opponent", "random", typed="up\nquit\n").stdout
    before, after, _ = shown.split("Your move:")
    assert "plays" not in before and after.count(f"Player {3 - seat} plays ") == 1


def test_a_saved_round_goes_on():
    game = pw.loads(pw.dumps(Stakes(2).after("rock", "paper", "rock")), Stakes)
    assert pw.outcome(game.after("scissors")) == (1, -1)
