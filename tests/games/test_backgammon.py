"""Backgammon's notation. `test_built_in_games` compares its rules with OpenSpiel's."""

import gnubg_nn
import pytest

import plywise as pw
from plywise.core.history import advance_by_text
from support import wander

START = "4HPwATDgc/ABMA"


def test_position_ids_agree_with_gnu_backgammon():
    assert pw.load("backgammon").position_id() == START
    assert pw.load("backgammon").after("31", "8/5 6/5").position_id() == "sGfwATDgc/ABMA"
    for seed in range(15):
        game = wander(pw.load("backgammon"), 9 * seed, seed)
        sides = [game.checkers[1 - game.turn], game.checkers[game.turn]]
        assert gnubg_nn.position_id([side[1:] for side in sides]) == game.position_id()
        assert pw.load("backgammon", position=game.position_id()).checkers == sides[::-1]


def test_a_match_id_gives_the_dice_and_the_seat():
    game = pw.load("backgammon", position=f"{START}:QYkqASAAIAAA")
    assert (game.to_move(), game.dice) == (1, (5, 2))


@pytest.mark.parametrize(
    "position", ["4HPwATD", "//////////////", f"{START}:71", f"{START}:////////////"]
)
def test_bad_positions(position):
    with pytest.raises(pw.FormatError):
        pw.load("backgammon", position=position)


@pytest.mark.parametrize(
    ("dice", "spellings"),
    [
        ("65", ["24/13", "24/18/13", "18/13 24/18", "24/18, 18/13"]),
        ("11", ["8/7(2) 6/5(2)", "6/5 8/7 6/5 8/7"]),
    ],
)
def test_a_turn_may_be_spelt_in_many_ways(dice, spellings):
    game = pw.load("backgammon", position=f"{START}:{dice}")
    assert len({game.after(text).position_id() for text in spellings}) == 1
    for wrong in ("24/12", "24/18", "pass", "8/7(3)"):
        with pytest.raises(pw.IllegalMove):
            game.after(wrong)


def test_a_checker_hits_on_its_way_only_if_that_is_written():
    game = advance_by_text(pw.load("backgammon"), "21; 13/11 24/23; 4-1")
    assert game.after("6/1").checkers[0][25] == 1
    assert game.after("6/2*/1*").checkers[0][25] == 2
    assert pw.loads(pw.dumps(game.after("6/2*/1*"))).checkers[0][25] == 2


def test_search_beats_chance():
    result = pw.match(pw.load("backgammon"), ["auto:depth=1", "random"], games=10)
    assert result.score >= 0.9
