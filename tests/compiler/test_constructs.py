"""Kinds of construct that generated programs do not cover, assumptions, and falling back."""

import copy
import dataclasses
import enum
import functools
import heapq
import itertools
import linecache
import os
import random
import subprocess
import sys
import time
from collections import defaultdict, deque

import numpy as np
import pytest

import differential
import plywise as pw
from plywise.engines import textbook
from support import ROOT, Corridor, Subtraction


@pytest.mark.parametrize("seed", range(5000, 5030))
def test_generated_programs(seed, tmp_path):
    assert differential.run(seed, tmp_path) == "native"


class Scored(Subtraction):
    """Its evaluation is whatever `score` computes, so a search of depth 1 shows each value."""

    def evaluate(self, player):
        return self.score(self.stones)


def assert_same_scores(cls):
    for stones in (4, 13, 21):
        result = pw.search(cls(stones), depth=1, all_moves=True, native="require")
        plain = {move: textbook.successor(cls(stones), move).evaluate(0) for move in (1, 2, 3)}
        assert {move: each.value for move, each in result.moves.items()} == pytest.approx(plain)


class Side(enum.Flag):
    LEFT = 1
    RIGHT = 2


@dataclasses.dataclass(frozen=True, slots=True)
class Vector:
    x: int
    y: int = 0

    def __add__(self, other):
        return Vector(self.x + other.x, self.y + other.y)

    @classmethod
    def diagonal(cls, n):
        return cls(n, n)


WORDS = frozenset(f"{n:x}{n * 7:o}" for n in range(5000))
NEIGHBOURS = {n: [(n + 1) % 3000, n * 7 % 3000] for n in range(3000)}
GRID = np.arange(10_000).reshape(100, 100) % 37


@functools.cache
def ways(n):
    return 1 if n < 2 else ways(n - 1) + ways(n - 2)


def matching(self, n):
    match [("none",), (n, "x"), [1, 2, n], Vector(n, 2), None, {"n": n}][n % 6]:
        case (int(count), "x" | "y"):
            return count
        case [first, *rest] if rest:
            return first + sum(rest)
        case Vector(x, y=2):
            return -x
        case {"n": value}:
            return 3 * value
        case None:
            return 0.5
        case _:
            return 77


def closures(self, n):
    seen, calls = set(), 0

    def visit(node):
        nonlocal calls
        calls += 1
        if node not in seen and node < 40:
            seen.add(node)
            for following in (node + 3, node * 2):
                visit(following)

    def adder(amount):
        return lambda value: value + amount

    visit(n)
    return adder(calls)(len(seen))


def finally_runs(self, n):
    log = []
    for step in range(4):
        try:
            if step == n % 4:
                continue
            log.append(10 // (step - 1))
        except ArithmeticError:
            break
        finally:
            log.append(step)
    return sum(value * (place + 1) for place, value in enumerate(log))


def queues(self, n):
    heap, queue, groups = [], deque([n], maxlen=3), defaultdict(list)
    for step in range(n):
        heapq.heappush(heap, (step * 7 % 5, step))
        queue.append(step)
        groups[step % 3].append(step)
    return sum(heapq.heappop(heap)[1] for _ in range(n // 2)) + queue.popleft() + len(groups[1])


def look_ahead(self, n):
    twin = copy.deepcopy(self)
    twin.play(1)
    return twin.stones * 100 + self.after(1).turn + self.stones


def large_tables(self, n):
    return (f"{n % 10}{n % 10 * 7}" in WORDS) + NEIGHBOURS[n * 99][1] + GRID[n, n + 1]


def wide_integers(self, n):
    return (3 ** (5 * n) >> n) % 1009 + ((1 << 10 * n) - 1).bit_count() + float(1 << 4 * n) / 2**60


def iterators(self, n):
    rest, round_and_round = iter([n, 2, 3, 4]), itertools.cycle((1, 10, 100))
    return (
        next(rest) * next(rest)
        + sum(next(round_and_round) for _ in range(n))
        + sum(rest)
        + next(rest, 50)
    )


def keywords(self, n):
    def scale(value, by=1, **unused):
        return value * by + len(unused)

    return scale(n, by=3, colour="red") + functools.partial(scale, by=n)(2) + Side(n % 4).value


def windows(self, n):
    board = np.pad(GRID[:4, n : n + 5], 1)
    lines = np.lib.stride_tricks.sliding_window_view(board, 3, axis=1).reshape(-1, 3)
    return (lines.sum(axis=1) > 30).sum() + board[[1, 2], [3, n % 5]].sum()


def many_strings(self, n):
    return int(sorted(f"{k * n % 97:02d}{chr(97 + k)}" for k in range(20))[7][:2])


SCORES = [
    iterators,
    keywords,
    windows,
    many_strings,
    matching,
    closures,
    finally_runs,
    queues,
    look_ahead,
    large_tables,
    wide_integers,
    lambda self, n: (
        (Vector.diagonal(n) + dataclasses.replace(Vector(1), y=n)).y + (Vector(n) in {Vector(3)})
    ),
    lambda self, n: ((Side.LEFT if n % 2 else Side.RIGHT) | Side.LEFT).value + ways(n),
]


@pytest.mark.parametrize("score", SCORES, ids=lambda score: score.__name__)
def test_constructs(score):
    assert_same_scores(type("Case", (Scored,), {"score": score}))


class Seat:
    def __init__(self):
        self.taken = []


class Seats(Subtraction):
    """`current` is one of `seats`, not a copy of it."""

    def __init__(self):
        super().__init__(9)
        self.seats = [Seat(), Seat()]
        self.current = self.seats[0]

    def legal_moves(self):
        return [n for n in super().legal_moves() if n not in self.seats[self.turn].taken[-1:]]

    def play(self, move):
        self.current.taken.append(move)
        super().play(move)
        self.current = self.seats[self.current is self.seats[0]]


class SameRowThrice(Subtraction):
    def __init__(self):
        super().__init__(12)
        self.rows = [[0, 0]] * 3

    def play(self, move):
        self.rows[move - 1][0] += 1
        super().play(min(self.rows[0][0], self.stones))


class LateAttribute(Subtraction):
    last = None

    def legal_moves(self):
        return [n for n in super().legal_moves() if n != self.last]

    def play(self, move):
        self.last = move
        super().play(move)


@pytest.mark.parametrize("cls", [Seats, SameRowThrice, LateAttribute])
def test_positions_keep_their_shape(cls):
    depths = range(1, 7)
    assert [pw.perft(cls(), d, native="require") for d in depths] == [
        textbook.perft(cls(), d) for d in depths
    ]


class Surprising(Corridor):
    def utility(self, player):
        return (len(str(self.cells)) if self.steps == 30 else -1) * (1 - 2 * player)


SURPRISES = [
    lambda self: self.cells.extend(range(300)),
    lambda self: self.cells.append(7**40),
    lambda self: self.cells.append((None, True)),
    lambda self: setattr(self, "cells", [self.cells] * 2),
    lambda self: setattr(self, "extra", self.cells.append(-(1 << self.steps * 9))),
]


@pytest.mark.parametrize("surprise", range(len(SURPRISES)))
@pytest.mark.filterwarnings("ignore::plywise.InterpretedWarning")
def test_what_profiling_never_saw(surprise):
    cls = type("Case", (Surprising,), {"at_the_end": SURPRISES[surprise]})
    result = pw.search(cls(), depth=40)
    assert result.value == cls().after(*["go"] * 30).utility(0)
    assert result.native or surprise == 3  # A list that holds its own kind has no flat form.


TAKES = [1, 2]


class ByConstants(Subtraction):
    most = 9

    def __init__(self, least=1):
        super().__init__()
        self.least = least

    def legal_moves(self):
        return [n for n in TAKES if self.least <= n <= min(self.most, self.stones)]


def test_constants_are_checked_at_every_call(monkeypatch):
    def counts(game):
        return pw.perft(game, 2, native="require")

    assert (counts(ByConstants()), counts(ByConstants(2))) == (4, 1)
    monkeypatch.setitem(globals(), "TAKES", [1, 2, 3])
    assert counts(ByConstants()) == 9
    TAKES.append(4)
    assert counts(ByConstants()) == 16
    monkeypatch.setattr(ByConstants, "most", 1)
    assert counts(ByConstants()) == 1
    monkeypatch.setattr(ByConstants, "legal_moves", lambda self: range(5))
    assert counts(ByConstants()) == 25


CELL = """
class InACell(Subtraction):
    def legal_moves(self):
        return [n for n in (1, 4) if n <= self.stones]
"""


def test_a_notebook_cell_compiles_and_bare_exec_falls_back():
    """Notebooks put each cell's text in linecache, under a made-up file name."""
    linecache.cache["<cell-1>"] = (len(CELL), None, CELL.splitlines(keepends=True), "<cell-1>")
    cell, bare = {"Subtraction": Subtraction}, {"Subtraction": Subtraction}
    exec(compile(CELL, "<cell-1>", "exec"), cell)
    exec(CELL, bare)
    assert pw.perft(cell["InACell"](), 5, native="require") == 32
    with pytest.warns(pw.InterpretedWarning, match="cannot be found"):
        assert pw.perft(bare["InACell"](), 5) == 32


def test_a_file_edited_since_it_ran_is_not_compiled(tmp_path):
    path, names = tmp_path / "edited.py", {"Subtraction": Subtraction}
    exec(compile(CELL, path, "exec"), names)
    path.write_text(CELL.replace("(1, 4)", "(1, 4, 400)"))
    with pytest.raises(pw.Unsupported, match="has changed"):
        pw.perft(names["InACell"](), 2, native="require")


@pytest.mark.parametrize(
    ("effect", "words"),
    [
        (lambda: random.random(), "uses randomness.*roll, pick or Deck"),
        (lambda: np.random.default_rng().random(), "uses randomness"),
        (lambda: time.time(), "reads the clock"),
        (lambda: open(os.devnull).close(), "input or output"),
        (lambda: os.path.join("a", "b"), "no native form"),
    ],
)
def test_falling_back_warns_once_with_the_line(effect, words):
    class Impure(Subtraction):
        def play(self, move):
            effect()
            super().play(move)

    with pytest.warns(pw.InterpretedWarning, match=words) as caught:
        assert pw.perft(Impure(), 3) == pw.perft(Impure(), 3) == 27
    assert len(caught) == 1
    assert caught[0].filename == __file__
    assert f"test_constructs.py, line {effect.__code__.co_firstlineno}:" in str(caught[0].message)
    with pytest.raises(pw.Unsupported, match=words):
        pw.perft(Impure(), 3, native="require")


class RarelyPrints(Corridor):
    def at_the_end(self):
        print(end="", file=sys.stderr)


def test_a_line_that_does_not_compile_costs_nothing_until_it_is_reached():
    assert pw.search(RarelyPrints(), depth=10, native="require").native
    with pytest.warns(pw.InterpretedWarning, match="print"):
        result = pw.search(RarelyPrints(), depth=40)
    assert (result.value, result.native) == (1, False)


class OddEvaluation(Subtraction):
    def evaluate(self, player):
        return len(os.path.join("a", "b"))


def test_an_evaluation_that_does_not_compile_leaves_the_rules_native():
    assert pw.search(OddEvaluation(), method="uct", nodes=10, native="require").native
    with pytest.warns(pw.InterpretedWarning):
        assert not pw.search(OddEvaluation(), depth=2).native


def test_an_evaluation_that_calls_the_weighted_sum_is_told_what_to_write():
    def with_a_bonus(game, player):
        return game.evaluate(player) + 1

    with pytest.warns(pw.InterpretedWarning, match="one more of features") as caught:
        pw.search(pw.load("connect-four"), depth=1, evaluate=with_a_bonus)
    assert caught[0].filename == __file__


class FromASet(Subtraction):
    def __init__(self):
        super().__init__()
        self.free = {"pear", "fig", "apple", "plum", "date", "lime", "kiwi"}

    def legal_moves(self):
        return list(self.free)

    def play(self, move):
        self.free.remove(move)
        self.turn = 1 - self.turn


SET_PROBE = """
import plywise as pw
from compiler import test_constructs
for native in (False, "require"):
    print(pw.search(test_constructs.FromASet(), method="minimax", native=native).line)
"""


@pytest.mark.parametrize("hash_seed", ["1", "2"])
def test_moves_from_a_set_are_sorted(hash_seed):
    environment = os.environ | {"PYTHONHASHSEED": hash_seed}
    printed = subprocess.check_output(
        [sys.executable, "-c", SET_PROBE], cwd=ROOT / "tests", env=environment, text=True
    )
    assert printed.splitlines() == [str(sorted(FromASet().free))] * 2


class Claims(Subtraction):
    """Two orders of the same claims are equal as dicts, but pay differently."""

    def __init__(self):
        self.claims = {}

    def to_move(self):
        return len(self.claims) % 2

    def legal_moves(self):
        return [n for n in range(1, 6) if n not in self.claims]

    def play(self, move):
        self.claims[move] = True

    def utility(self, player):
        return sum(n * (place + 1) * (-1) ** place for place, n in enumerate(self.claims)) * (
            1 - 2 * player
        )


def test_a_dicts_order_is_part_of_the_position_where_it_matters():
    for game in (Claims(), Claims().after(3), Claims().after(5)):
        assert (
            pw.search(game, depth=5, native="require").value
            == textbook.minimax(game, 5, game.to_move())[1]
        )


class Army:
    def __init__(self, game, number):
        self.game, self.number, self.rival = game, number, None
        self.soldiers = [Soldier(self, strength) for strength in (1, 2, 2)]


class Soldier:
    def __init__(self, army, strength):
        self.army, self.strength = army, strength


class Armies(pw.Game):
    """Objects that refer to each other and to the game."""

    def __init__(self):
        self.rounds, self.current = 0, Army(self, 0)
        self.current.rival = Army(self, 1)
        self.current.rival.rival = self.current

    def to_move(self):
        return self.current.number

    def legal_moves(self):
        return [
            n
            for n, soldier in enumerate(self.current.soldiers)
            if soldier.army.game.rounds < 7 * soldier.strength
        ]

    def play(self, move):
        soldier = self.current.soldiers.pop(move)
        soldier.army = self.current = soldier.army.rival
        self.current.soldiers += [soldier, Soldier(self.current, 1)][: soldier.strength]
        self.rounds += 2

    def utility(self, player):
        return len(self.current.soldiers) * (1 if player == self.current.number else -1)


def test_objects_that_refer_to_each_other():
    assert pw.perft(Armies(), 5, native="require") == textbook.perft(Armies(), 5)
    assert (
        pw.search(Armies(), depth=4, native="require").value == textbook.minimax(Armies(), 4, 0)[1]
    )
    assert pw.check(Armies(), games=10).problems == []
