"""Options and rules that are seldom combined, and must still be right."""

import ctypes
import enum
import functools
import math
import mmap
import threading
import time
import warnings
from typing import NamedTuple

import numba
import numpy as np
import pytest

import plywise as pw
from plywise.compiler import watched
from plywise.compiler.finding import rules_for
from plywise.core.identity import identity_of_rules
from plywise.runtime.abi import Fault
from plywise.runtime.evaluation import Evaluation
from plywise.runtime.table import RuleFault


class Steps(pw.Game):
    """Three moves of 1 or 2."""

    def __init__(self):
        self.total = self.plies = 0

    def to_move(self):
        return self.plies % 2

    def legal_moves(self):
        return [1, 2] if self.plies < 3 else []

    def play(self, move):
        self.total += move
        self.plies += 1

    def utility(self, player):
        return self.total * (-1 if player else 1)


class Judge:
    def __init__(self):
        self.weight = 1

    def __call__(self, game, player):
        return self.weight * game.total * (-1 if player else 1)

    value = __call__


def weighed(judge, game, player):
    return judge.value(game, player)


@pytest.mark.parametrize(
    "given", [lambda j: j, lambda j: j.value, lambda j: functools.partial(weighed, j)]
)
def test_an_evaluation_follows_its_own_data(given):
    evaluate = given(judge := Judge())
    assert pw.search(Steps(), depth=1, evaluate=evaluate).move == 2
    judge.weight = -1
    assert pw.search(Steps(), depth=1, evaluate=evaluate).move == 1


def test_an_evaluation_follows_its_default_arguments():
    def evaluate(game, player, weights=[1]):  # noqa: B006
        return weights[0] * game.total * (-1 if player else 1)

    assert pw.search(Steps(), depth=1, evaluate=evaluate).move == 2
    evaluate.__defaults__[0][0] = -1
    assert pw.search(Steps(), depth=1, evaluate=evaluate).move == 1


class Doubled:
    def __set__(self, game, value):
        game.total += value * (game.plies == 250)


class Loose(NamedTuple):
    number: int
    note: int

    def __eq__(self, other):
        return self.number == other.number

    def __hash__(self):
        return self.number


class WithLooseKeys(Steps):
    known = frozenset(Loose(n, n) for n in range(0, 100, 2))

    def utility(self, player):
        return (Loose(self.total, -1) in self.known) * (-1 if player else 1)


class WithMixedArray(Steps):
    def utility(self, player):
        cells = np.array([self.total if self.total > 3 else 0.5, 1])
        cells[1] = 0.5
        return float(cells[1]) * (-1 if player else 1)


@pytest.mark.filterwarnings("ignore::plywise.InterpretedWarning")
@pytest.mark.parametrize("cls", [WithLooseKeys, WithMixedArray])
def test_native_rules_mean_what_plain_ones_do(cls):
    assert pw.solve_all(cls()).arrays()["values"].tolist() == (
        pw.solve_all(cls(), native=False).arrays()["values"].tolist()
    )


def test_a_setter_is_not_passed_by():
    class WithSetter(Steps):
        bonus = Doubled()

        def play(self, move):
            super().play(move)
            self.bonus = move

    with pytest.raises(pw.Unsupported, match="__set__"):
        pw.perft(WithSetter(), 2, native="require")


class Side(enum.IntEnum):
    LEFT, RIGHT = 0, 1


class Shuttle(pw.Game):
    """It starts at 0, and comes back as `Side.LEFT`."""

    repetition, players = "forbidden", 1

    def __init__(self):
        self.side = 0

    def to_move(self):
        return 0

    def legal_moves(self):
        return [Side.RIGHT if self.side == 0 else Side.LEFT]

    def play(self, move):
        self.side = move

    def utility(self, player):
        return 0


class KeyedShuttle(Shuttle):
    def key(self):
        return self.side


@pytest.mark.filterwarnings("ignore::plywise.InterpretedWarning")
@pytest.mark.parametrize("cls", [Shuttle, KeyedShuttle])
def test_a_member_of_an_int_enum_repeats_its_number(cls):
    assert [pw.perft(cls(), depth) for depth in (1, 2)] == [1, 0]


def test_rules_read_nothing_past_a_users_array():
    rules, memory = pw.rules(game := pw.load("connect-four")), mmap.mmap(-1, 2 * mmap.PAGESIZE)
    whole = np.frombuffer(memory, np.int64)
    last = whole[: len(whole) // 2][-rules.state_words :]
    guard = ctypes.c_void_p(whole.ctypes.data + mmap.PAGESIZE)
    assert ctypes.CDLL(None).mprotect(guard, ctypes.c_size_t(mmap.PAGESIZE), 0) == 0

    @numba.njit
    def twice(rules, start, move, last):
        rules.play(start, move, last)
        rules.play(last, move, start)

    twice(rules, start := rules.encode(game), rules.encode_move(4), last)
    assert str(rules.decode(start)) == str(game.after(4, 4))


@pytest.mark.parametrize("method", ["maxn", "expectiminimax"])
def test_any_method_deepens_within_the_usual_second(method):
    assert pw.search(pw.load("connect-four", position="414142"), method=method).move == 4


class Guess(pw.Game):
    """Name one of three hidden numbers, or take a sure half two plies on."""

    players, utility_bounds = 1, (-1, 1)

    def __init__(self):
        self.secret, self.said = -1, ()

    def to_move(self):
        return pw.CHANCE if self.secret < 0 else 0

    def legal_moves(self):
        if self.secret < 0:
            return [0, 1, 2]
        return [0, 1, 2, 3] if not self.said else [3] * (self.said[0] == 3 and len(self.said) < 3)

    def play(self, move):
        if self.secret < 0:
            self.secret = move
        else:
            self.said = (*self.said, move)

    def utility(self, player):
        return 0.5 if self.said[0] == 3 else 1 if self.said[0] == self.secret else -1

    def observe(self, player):
        return self.said


def test_sampling_values_every_move_in_every_world():
    found = pw.search(Guess().after(1), method="sampling", nodes=40, seed=0)
    assert (found.move, found.value) == (3, 0.5)


def test_none_is_the_default_of_every_option():
    game = pw.load("tic-tac-toe")
    assert pw.search(game, depth=5, table=None, lines=None).nodes == pw.search(game, depth=5).nodes


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda game: pw.search(game, method="uct", deepening=False), "deepening"),
        (lambda game: pw.search(game, exploration=math.inf), "finite"),
        (lambda game: pw.explain(game, method="ismcts"), "samples"),
        (lambda game: pw.explain("[1.5.2, 3]"), "1.5.2"),
        (lambda game: pw.explain("[[1], 3]", depth=1), "depth"),
        (lambda game: pw.tree(game, title="mine"), "title"),
        (lambda game: pw.matrix([[1, 2], [3, 4]], actions=2), "actions"),
        (lambda game: pw.equilibrium(game, seed="x"), "seed"),
        (lambda game: pw.match(game, ["random"] * 2, on_progress=3), "on_progress"),
        (lambda game: pw.player("perfect", checkpoint="file"), "checkpoint"),
        (lambda game: pw.open_solution(None, game), "path"),
    ],
)
def test_an_option_that_cannot_be_obeyed_is_named(call, cause):
    with pytest.raises(pw.PlywiseError, match=cause):
        call(pw.load("tic-tac-toe"))


def test_a_mistake_in_a_view_is_shown_at_its_line():
    class Misdrawn(Steps):
        def view(self):
            return pw.Grid([["X", None]])

    assert any("Piece or None" in problem for problem in pw.check(Misdrawn(), games=1).problems)
    assert str(pw.Grid([[pw.Piece(7)]], column_labels=range(1))) == "7\n0"


def test_one_player_in_two_seats_is_two_players():
    class Loyal(pw.Player):
        def new_game(self):
            self.seat = None

        def choose(self, game):
            assert self.seat in (None, game.to_move())
            self.seat = game.to_move()
            return 1

    with warnings.catch_warnings(action="ignore", category=pw.MatchWarning):
        assert pw.match(Steps(), [Loyal()] * 2, games=2).forfeits == []


def test_a_players_file_takes_options(tmp_path):
    (path := tmp_path / "mine.py").write_text("def evaluate(game, player):\n    return 0\n")
    assert pw.player(f"{path}:depth=2").search(Steps()).depth == 2
    assert repr(pw.player("alphabeta:depth=2")) == "player('alphabeta', depth=2)"


def test_an_option_called_draws_is_part_of_a_users_rules():
    class Drawing(Steps):
        def __init__(self, draws=1):
            super().__init__()
            self.plies = 3 - draws

    assert (
        identity_of_rules(Drawing(1))["fingerprint"] != identity_of_rules(Drawing(2))["fingerprint"]
    )


def test_a_stopped_book_says_where_it_is(tmp_path):
    (stop := threading.Event()).set()
    with pytest.raises(pw.LimitExceeded, match="goes on"):
        pw.build_book(pw.load("connect-four", width=6, height=5), tmp_path / "book", stop=stop)


def test_ctrl_c_keeps_the_last_whole_round_and_threads_change_nothing(tmp_path):
    game, out, seen = pw.load("connect-four", width=5, height=4), tmp_path / "w.plywise", []

    def interrupt(progress):
        if progress.games and progress.stage == "Testing":
            seen.append(out.read_bytes())
            raise KeyboardInterrupt

    one, two = (pw.train(game, games=32, nodes=50, threads=n).weights for n in (1, 2))
    assert one == two
    assert pw.train(game, games=32, nodes=50, out=out, on_progress=interrupt).interrupted
    assert [out.read_bytes()] == seen


class Heaps(pw.Game):
    def __init__(self, heaps):
        self.heaps, self.turn = [heaps.pop(), *heaps], 0

    def to_move(self):
        return self.turn

    def legal_moves(self):
        return [place for place, size in enumerate(self.heaps) if size]

    def play(self, move):
        self.heaps[move] -= 1
        self.turn = 1 - self.turn

    def utility(self, player):
        return -1 if player == self.turn else 1


def test_a_saved_game_keeps_its_options_as_they_were_given():
    heaps = [3, 4]
    game = Heaps(heaps).after(0)
    heaps[0] = 9
    assert pw.loads(pw.dumps(game), Heaps).heaps == [3, 3]


class Uncompiled(Steps):
    def play(self, move):
        super().play(eval(str(move)))

    def value_bounds(self):
        return -100, 100


def test_a_check_leaves_the_warning_of_interpreted_rules_to_the_search():
    with warnings.catch_warnings(action="error"):
        report = pw.check(Uncompiled(), games=3)
    assert report.ok and not report.native
    with pytest.warns(pw.InterpretedWarning):
        pw.search(Uncompiled(), depth=2)


class Spinning(Steps):
    def to_move(self):
        while self.total == 6 and self.plies == 0:  # No game gets here.
            pass
        return self.plies % 2


def test_only_an_endless_native_call_is_stopped_while_rules_are_verified(monkeypatch):
    monkeypatch.setattr(watched, "_LOOK_SECONDS", 0.04)
    game = Spinning()
    table = watched.WatchedTable(
        rules_for(game, Evaluation()).open(game, [], (), "require").program, []
    )
    state = table.new_states(1)[0]
    with table.watched():
        table.write_state(game, state)
        time.sleep(0.6)  # As slow rules in CPython would.
        assert table.call("to_move", state) == 0 and not table.context["stop"]
        game.total = 6
        table.write_state(game, state)
        with pytest.raises(RuleFault) as caught:
            table.call("to_move", state)
    assert caught.value.code == Fault.STOPPED
