import enum
from dataclasses import dataclass
from typing import NamedTuple

import pytest

import plywise as pw
from plywise.core.naming import observation_text
from support import TESTS


class Gem(enum.Enum):
    WHITE, BLUE, DARK_GREEN = range(3)


@dataclass(frozen=True)
class Take:
    gems: tuple


@dataclass(frozen=True)
class DrawTwo:
    pass


class Point(NamedTuple):
    x: int
    y: int


class Step(NamedTuple):
    source: Point
    target: Point


class Offer(pw.Game):
    def __init__(self, move):
        self.moves = [move]

    def to_move(self):
        return 0

    def legal_moves(self):
        return self.moves

    def play(self, move):
        self.moves = []

    def utility(self, player):
        return 0


@pytest.mark.parametrize(
    ("move", "name"),
    [
        (Take(tuple(Gem)), "Take white, blue, dark green"),
        (DrawTwo(), "Draw two"),
        (Step(Point(0, 1), Point(2, 3)), "Step from 0,1 to 2,3"),
        (("buy", Gem.BLUE, None), "Buy blue"),
        (Point(1, 2), "1,2"),
        (((0, 1), (2, 3)), "0,1-2,3"),
    ],
)
def test_a_move_names_itself_and_is_found_by_that_name(move, name):
    game = Offer(move)
    assert game.move_name(move) == name and pw.history(game.after(name))[0] == move


def test_a_target_is_a_player_and_the_names_of_saved_games_are_still_read():
    game = pw.load(TESTS / "tabletop_games/court_cards.py").after(2, 1, 1, 3, 8)
    names = list(map(game.move_name, game.legal_moves()))
    assert names == [*(f"Priest on Player {n}" for n in (2, 3, 4)), "Princess"]
    assert game.after("PRINCESS,None,None").seats[0].out
    assert observation_text(game.observe(0)).startswith("hand: priest, princess; seen: none;")
