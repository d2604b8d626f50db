"""Kinds of code that other people's games have, each compared with CPython."""

import typing
from typing import NamedTuple

import numpy as np
import pytest

import plywise as pw
from plywise.engines import textbook
from support import Subtraction

Cell = typing.NewType("Cell", int)
GRID = np.arange(12).reshape(3, 4)


def same_scores(score):
    """Its value in many positions, as an evaluation that must compile."""
    for stones in (4, 13, 21):
        game, evaluate = Subtraction(stones), lambda game, player: score(game.stones)
        found = pw.search(game, depth=1, all_moves=True, evaluate=evaluate, native="require")
        plain = {move: score(stones - move) for move in (1, 2, 3)}
        assert {move: each.value for move, each in found.moves.items()} == pytest.approx(plain)


def same_tree(game, depth=6):
    for each in range(depth + 1):
        assert pw.perft(game, each, native="require") == pw.perft(game, each, native=False)
    assert pw.search(game, depth=4, native="require").value == pytest.approx(
        pw.search(game, depth=4, native=False).value
    )


def dicts_in_a_list(n):
    rows = [{k: k * row for k in range(n % 4) if k != row} for row in range(3)]
    sets = [{k for k in range(row)} for row in range(n % 5) if row != 1]  # noqa: C416
    return sum(sum(row.values()) for row in rows) + sum(map(len, sets))


def indexed_by_a_row(n):
    places = np.array([[n % 3, 1], [2, n % 4]])
    board = GRID.copy()
    board[tuple(places[0])] = 50
    return sum(board[tuple(row)] for row in places)


def new_type(n):
    return Cell(n) + 1


def no_dimensions(n):
    total = np.array(n)
    return float(np.array(2.5) * total + np.asarray(GRID[1, 1])) + int(total) + total.item()


class Guarded:
    def __setattr__(self, name, value):
        if name == "size" and value < 0:
            value = 0
        super().__setattr__(name, value)


class Counted:
    def __init__(self):
        object.__setattr__(self, "writes", 0)

    def __setattr__(self, name, value):
        object.__setattr__(self, "writes", self.writes + 1)
        self.__dict__[name] = value


def own_setattr(n):
    guarded, counted = Guarded(), Counted()
    guarded.size = counted.one = counted.two = 10 - n
    return guarded.size + counted.writes * 100 + counted.two


class Countdown:
    def __init__(self, left):
        self.left = left

    def __iter__(self):
        return self

    def __next__(self):
        if self.left <= 0:
            raise StopIteration
        self.left -= 3
        return self.left


def iterators_by_name(n):
    items, own = [n, 2, 3].__iter__(), Countdown(n + 9)
    first = items.__next__() * 10 + next(items) + (x * x for x in range(n, 99)).__next__()
    return first + own.__next__() + next(own) + sum(own) + next(iter(own), 1000)


@pytest.mark.parametrize(
    "score",
    [dicts_in_a_list, indexed_by_a_row, new_type, no_dimensions, own_setattr, iterators_by_name],
)
def test_expressions(score):
    same_scores(score)


class Play(NamedTuple):
    card: int
    target: int


class DealtThenPlayed(pw.Game):
    def __init__(self):
        self.hand, self.total, self.plays = [], 0, 0

    def to_move(self):
        return self.plays % 2 if len(self.hand) == 2 else pw.CHANCE

    def legal_moves(self):
        if self.plays == 3:
            return []
        return [Play(card, 1) for card in set(self.hand)] if len(self.hand) == 2 else [1, 2]

    def play(self, move):
        if len(self.hand) < 2:
            self.hand.append(move)
        else:
            self.hand.remove(move.card)
            self.total, self.plays = self.total + move.card, self.plays + 1

    def utility(self, player):
        return self.total % 2 * (1 - 2 * player)


class TwoBoards(Subtraction):
    """Either array may be replaced by a new one, but never by the other."""

    def __init__(self, stones=9):
        super().__init__(stones)
        self.boards = [np.zeros(3, int), np.zeros(3, int)]

    def play(self, move):
        side = self.to_move()
        self.boards[side] = np.roll(self.boards[side], 1)
        self.boards[side][move - 1] += 1
        super().play(move)

    def evaluate(self, player):
        return self.boards[player][0] - self.boards[1 - player][1]


@pytest.mark.parametrize("cls", [DealtThenPlayed, TwoBoards])
def test_games(cls):
    same_tree(cls())


class OneBoardTwice(TwoBoards):
    def play(self, move):
        super().play(move)
        if self.stones == 4:
            self.boards[0] = self.boards[1]

    def legal_moves(self):
        return [move for move in super().legal_moves() if self.boards[0][move - 1] < 2]


@pytest.mark.filterwarnings("ignore::plywise.InterpretedWarning")
def test_an_array_that_is_really_held_twice_stays_one():
    game = OneBoardTwice(12)
    assert pw.perft(game, 8) == textbook.perft(game, 8)


@pytest.mark.parametrize(
    "name", ["TicTacToe", "ConnectFour", "Nim", "Knights", "AweleTactical", "Cram"]
)
def test_easyais_games_compile(name):
    easy_ai, games = pytest.importorskip("easyAI"), pytest.importorskip("easyAI.games")
    cls = getattr(games, name)
    same_tree(pw.from_easyai(cls([easy_ai.AI_Player(None), easy_ai.AI_Player(None)])), depth=3)
