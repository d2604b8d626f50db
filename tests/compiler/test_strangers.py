"""Kinds of code that other people's games have, each compared with CPython."""

import contextlib
import copy
import functools
import logging
import queue
import typing
from collections import Counter, defaultdict, namedtuple
from fractions import Fraction
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np
import pytest
from scipy.signal import convolve2d

import plywise as pw
from plywise.engines import textbook
from support import ROOT, Subtraction

Cell = typing.NewType("Cell", int)
LOG = logging.getLogger("chatty")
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


class Square(namedtuple("Square", "file rank")):
    def __new__(cls, file, rank=1):
        return super().__new__(cls, file % 8, rank + 1)


def own_new(n):
    square = copy.deepcopy([copy.copy(Square(n))])[0]
    return square.file * 100 + square._replace(file=9).rank * 10 + Square(rank=n, file=1)[1]


def suppressing(n):
    with contextlib.suppress(IndexError), np.errstate(all="ignore"):
        return [5, 6, 7, 8][n % 7]
    return "x".center(n % 6, "-").index("x") + "ab".center(n % 8).index("a")


def _by_remainder(one, other):
    return one % 3 - other % 3 or other - one


def compared(n):
    key = functools.cmp_to_key(_by_remainder)
    return sorted([3, n, 1, 7], key=key)[1] + max(n, 4, key=key)


@functools.total_ordering
class Piece:
    def __init__(self, worth):
        self.worth, self.trail = worth, [worth]

    def __eq__(self, other):
        return self.__dict__ == other.__dict__

    def __lt__(self, other):
        return self.worth < other.worth

    def __deepcopy__(self, memo):
        twin = memo[id(self)] = Piece.__new__(Piece)
        for name, value in self.__dict__.items():
            setattr(twin, name, copy.deepcopy(value, memo))
        twin.worth += 1
        return twin

    def clone(self):
        twin = Piece.__new__(Piece)
        twin.__dict__ = self.__dict__.copy()
        return twin

    def up(self, by):
        return self.worth + by

    def down(self, by):
        return self.worth - by


def own_copies(n):
    piece = Piece(n)
    first, second = copy.deepcopy([piece, piece])
    first.trail.append(1)
    piece.clone().trail.append(2)
    flags = (first is second) + 2 * (piece >= Piece(11)) + 4 * (Piece(n) == Piece(12))
    return second.worth * 1000 + len(second.trail) * 100 + len(piece.trail) * 10 + flags


class Shown:
    def __init__(self):
        self.cells = defaultdict(int)

    def __str__(self):
        return "".join(str(self.cells[cell]) for cell in range(3))


def printed(n):
    stack, shown = [1, 2, n], Shown()
    print(*(stack.pop() for _ in range(n % 3)), f"{shown}" if n % 2 else "")
    return len(stack) * 10 + len(shown.cells)


def emptied_as_it_is_read(n):
    cells = set(range(n))
    cells.difference_update(cell for cell in range(n) if cell - 1 not in cells)
    return len(cells) + int(np.delete(GRID[0], (0, n % 4)).sum())


def tables_of_methods(n):
    piece = Piece(n)
    return {0: piece.up, 1: piece.down}[n % 2](3) + sum(f(1) for f in [piece.up, piece.up])


def fractions(n):
    odds = [Fraction(k, n + 1) for k in range(-1, 3)]
    total = sum(odds) * 2 - Fraction(1, -6) / Fraction(n, 7) + (1 - odds[0])
    return float(total) + total.denominator + (max(odds) > Fraction(1, 6)) + (odds[1] == 0)


def hashes(n):
    return hash((n, -1, (2**70, -n), Square(n))) % 9973 + hash(-n) + hash(n << 61) + hash(()) % 7


def small_library(n):
    waiting, space = queue.Queue(), SimpleNamespace(total=Counter(a=n)["a"])
    for each in range(n % 4):
        waiting.put(each)
    while not waiting.empty():
        space.total = 3 * space.total + waiting.get()
    longest = len(max({(n,), (1, 2), (2, n)}, key=len))
    return space.total + longest + f"{n - 5:08b}{n * 99:x}".count("0") + int(format(n, "b"))


def rearranged(n):
    row, weights = np.append(GRID[n % 3], n), np.arange(1, 30)
    parts = [
        *(np.delete(row, n % 5), np.delete(GRID, [0, n % 4], 1).ravel(), np.insert(row, -n % 3, 7)),
        *(np.tile(row, 2), np.repeat(row, n % 3), np.take(GRID, [1, n % 12]), np.mod(row, -3)),
        *(np.swapaxes(GRID, 0, 1).ravel(), np.dstack([GRID, GRID * n]).ravel(), np.ones([2], int)),
        *(np.argsort(row % 3, kind="stable"), np.concatenate([row.astype(np.int8), [1]])),
    ]
    parts += [np.hstack((row > 3, False)) * 1, np.array([np.array(n), np.array(2)])]
    place = np.ravel_multi_index((n % 3, 2), GRID.shape) + np.expand_dims(row, -1).shape[1]
    return int(sum((part * weights[: len(part)]).sum() for part in parts) + place)


def convolved(n):
    total, kernel = 0, np.array([[1, 2], [n, -1]])
    for mode in ("full", "same", "valid"):
        cells = convolve2d(n % 3 == GRID % 3, kernel, mode=mode).ravel()
        for row in (cells, np.convolve(GRID[1], kernel[1], mode), np.convolve([n], GRID[0], mode)):
            total += int((row * np.arange(1, len(row) + 1)).sum())
    return total


@pytest.mark.parametrize(
    "score",
    [
        *(dicts_in_a_list, indexed_by_a_row, new_type, no_dimensions, own_setattr),
        *(iterators_by_name, own_new, own_copies, tables_of_methods, fractions, hashes),
        *(small_library, rearranged, convolved, printed, emptied_as_it_is_read),
        *(suppressing, compared),
    ],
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


class Growing(Subtraction):
    def __init__(self, stones=9):
        super().__init__(stones)
        self.frames = np.zeros((0, 2), np.int8)

    def play(self, move):
        self.frames = np.concatenate((np.full((1, 2), move, np.int8), self.frames[:2]))
        super().play(move)

    def evaluate(self, player):
        return (
            int(self.frames[-1, 1] * len(self.frames)) * (1 - 2 * player) if self.frames.size else 0
        )


class Low:
    def moves(self, most):
        return filter(lambda move: move <= most, [1])


class High:
    def moves(self, most):
        return filter(lambda move: move <= most, [2, 3])


class ByPieces(Subtraction):
    """Each turn of the loop makes a generator of another class's."""

    def legal_moves(self):
        for number in range(self.stones % 2 + 1):
            yield from (High() if number else Low()).moves(self.stones)


@pytest.mark.parametrize("cls", [DealtThenPlayed, TwoBoards, Growing, ByPieces])
def test_games(cls):
    same_tree(cls())


class Chatty(Subtraction):
    def take(self, move):
        super().play(move)
        return [move / 3]

    def play(self, move):
        print("took " + str(self.take(move)), f"{self.stones:.2f}", end="")
        LOG.debug("%s", self)


def test_printing_is_left_out_but_not_what_it_calls(capsys, caplog):
    game = Chatty(20)
    pw.perft(game, 1, native="require"), capsys.readouterr()
    assert pw.perft(game, 8, native="require") == textbook.perft(Subtraction(20), 8)
    assert not capsys.readouterr().out
    assert sum("print nothing" in each for each in caplog.messages) == 1


def test_the_manuals_wrapper_of_another_librarys_board(tmp_path):
    pytest.importorskip("chess")
    page = (ROOT / "docs" / "existing-rules.md").read_text()
    (tmp_path / "wrapped.py").write_text(page.split("```py\n")[1].split("```")[0])
    assert pw.perft(pw.load(tmp_path / "wrapped.py"), 4, native="require") == 197_281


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
