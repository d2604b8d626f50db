"""Matches, solves, books and self-play on threads, processes and a Dask cluster."""

import importlib
import json
import multiprocessing
import os
import subprocess
import sys
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack

import numpy as np
import pytest
from distributed import Client

import plywise as pw
from support import run, sample

RULES = """
import enum
import plywise as pw
from tools.limits import MOST

Take = enum.IntEnum("Take", ["ONE", "TWO", "THREE"][:MOST])

class Pile(pw.Game):
    def __init__(self, stones=21):
        self.stones, self.turn = stones, 0
    def to_move(self):
        return self.turn
    def legal_moves(self):
        return [n for n in Take if n <= self.stones]
    def play(self, move):
        self.stones, self.turn = self.stones - move, 1 - self.turn
    def utility(self, player):
        return -1 if player == self.turn else 1
"""
PLAYERS = ["uct:nodes=30", "uct:nodes=8", "random"]


class Cluster:
    """A scheduler and workers, each a process of its own, which cannot import the tests."""

    def __init__(self, folder, stack):
        self._folder, self._stack, self.workers = folder, stack, []
        quiet = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
        self._options = (*quiet, "--scheduler-file", folder / "scheduler.json")
        self._start("scheduler", "--port", "0")
        self.hire(), self.hire()
        self.client = stack.enter_context(
            Client(scheduler_file=self._options[-1], set_as_default=False, timeout=120)
        )
        self.client.wait_for_workers(2, timeout=120)
        self.address = self.client.scheduler.address

    def _start(self, role, *more):
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *self._options, *more]
        process = subprocess.Popen(command, cwd=self._folder, stderr=subprocess.DEVNULL)
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        return process

    def hire(self):
        self.workers.append(self._start("worker", "--no-nanny", "--nthreads", "1"))


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with ExitStack() as stack:
        yield Cluster(tmp_path_factory.mktemp("cluster"), stack)


@pytest.fixture(scope="module")
def threads():
    with ThreadPoolExecutor(2) as executor:
        yield executor


def write_rules(folder, most):
    (folder / "tools").mkdir()
    (folder / "tools" / "limits.py").write_text(f"MOST = {most}\n")
    (folder / "my pile.py").write_text(RULES)
    for name in ("tools", "tools.limits"):
        sys.modules.pop(name, None)
    return folder / "my pile.py"


def games_of(result):
    return [(each.number, each.players, each.moves, each.payoffs) for each in result.games]


def test_a_match_is_the_same_anywhere_even_if_a_worker_is_killed(cluster, threads):
    game = sample("tictactoe_xo")

    def played(**where):
        return games_of(pw.match(game, PLAYERS, games=12, seed=5, openings=1, **where))

    def kill_one(so_far):
        if len(so_far.games) < 30 and len(cluster.workers) == 2:
            cluster.workers[0].kill()
            cluster.hire()

    alone = played()
    assert len({each[2] for each in alone}) > 20
    assert played(workers=2) == played(executor=threads) == alone
    assert played(executor=cluster.client, on_progress=kill_one) == alone
    assert cluster.workers[0].wait(10) < 0


def test_rules_are_sent_with_their_imports_and_an_edit_is_sent_again(cluster, tmp_path):
    for most, best in ((3, "ONE"), (2, "TWO")):
        (folder := tmp_path / str(most)).mkdir()
        game = pw.load(write_rules(folder, most), stones=5)
        found = pw.solve(game, executor=cluster.client.get_executor())
        assert (found.move.name, found.value, found.native) == (best, 1, True)


def test_workers_read_the_constants_that_were_set_at_run_time(cluster, tmp_path, monkeypatch):
    (tmp_path / "takings.py").write_text(
        RULES.replace("from tools.limits import MOST", "MOST, BANNED = 3, []")
        .replace("if n <= self.stones", "if n <= min(self.stones, self.most) and n not in BANNED")
        .replace("    def to_move", "    most = 3\n    def to_move")
    )
    monkeypatch.syspath_prepend(tmp_path)
    takings = importlib.import_module("takings")
    assert pw.solve(takings.Pile(9), executor=cluster.client).value == 1
    takings.Pile.most = 2
    assert pw.solve(takings.Pile(9), executor=cluster.client).value == -1
    takings.Pile.most = 3
    takings.BANNED.append(2)
    played = pw.match(takings.Pile(), ["random", "random"], games=4, workers=2)
    assert {move for game in played.games for move in game.moves} == {"ONE", "THREE"}


def test_a_script_is_compiled_once_by_a_worker_that_lacks_its_file(cluster, tmp_path):
    script = write_rules(tmp_path, 3)
    script.write_text(
        RULES + "import distributed, linecache, os, sys, shutil, tools.limits\n"
        "for path in (__file__, tools.limits.__file__): linecache.getlines(path); os.remove(path)\n"
        "class Counter(pw.Player):\n"
        "    def choose(self, game):\n"
        "        from plywise.compiler.finding import _known\n"
        "        move, same = pw.search(game, depth=1, native='require').move, type(game)\n"
        "        assert sum(type(each.profile.game) is same for each in _known) == 1\n"
        "        return move\n"
        "with distributed.Client(sys.argv[1]) as client:\n"
        "    result = pw.match(Pile(), [Counter(), 'random'], games=8, executor=client)\n"
        "print(len(result.games), result.forfeits)\n"
    )
    done = subprocess.run([sys.executable, script, cluster.address], capture_output=True, text=True)
    assert done.stdout.strip() == "8 []", done.stderr


def test_the_commands_take_a_scheduler(cluster, tmp_path):
    there, small = ("--scheduler", cluster.address), "connect-four:width=4,height=4"
    match = ("match", "tic-tac-toe", *PLAYERS[:2], "--games", 4, "--json")
    here, away = (json.loads(run(*match, *more).stdout)["games"] for more in ((), there))
    assert [each["moves"] for each in here] == [each["moves"] for each in away]
    found = json.loads(run("solve", "nim", "--split", 2, "--json", *there).stdout)
    assert (found["value"], found["plies"]) == (1, pw.solve(pw.load("nim")).plies)
    assert run("book", small, tmp_path / "book", "--plies", 1, "--cost", 20, *there).exit_code == 0
    assert pw.solve(pw.load(small), book=tmp_path / "book").nodes < 30
    assert run("train", small, "--games", 16, "--nodes", 50, *there).exit_code == 0
    assert "no Dask scheduler at nonsense://" in run(*match, "--scheduler", "nonsense://").stderr


@pytest.mark.parametrize(
    "spec",
    ["tic-tac-toe:position=X../.O./...", "nim:heaps=2,3", "pig:target=6", "nim3p", "mu_torere"],
)
@pytest.mark.parametrize("split", [1, 3])
def test_a_split_solve_agrees_with_a_whole_one(spec, split, threads):
    game = sample(spec) if ":" not in spec else pw.load(spec)
    whole, parts = pw.solve(game, all_moves=True), pw.solve(game, executor=threads, split=split)
    assert (parts.values, parts.plies) == (pytest.approx(whole.values), whole.plies)
    for move, each in whole.moves.items():
        own = parts.moves[move]
        assert (own.value, own.plies) == (pytest.approx(each.value), each.plies)


def test_a_split_solve_stops_and_resumes(threads, tmp_path):
    game, path = pw.load("connect-four", width=5, height=4), tmp_path / "parts"
    first = pw.solve(game, executor=threads, split=2, checkpoint=path)
    again = pw.solve(game, executor=threads, split=2, checkpoint=path)
    assert (again.value, again.moves, again.nodes) == (0, first.moves, 0) and first.nodes > 1000
    with pytest.raises(pw.FormatError, match="another position or split"):
        pw.solve(game, executor=threads, checkpoint=path)
    with pytest.raises(pw.LimitExceeded, match=r"not solved in 0\.3 s"):
        pw.solve(pw.load("connect-four", width=9), executor=threads, seconds=0.3)
    assert threads.submit(int).result(timeout=30) == 0  # Its tasks were called off.


def test_a_book_from_an_executor_gives_the_true_values(threads, tmp_path):
    game, path = pw.load("connect-four", width=4, height=4), tmp_path / "book"
    made = pw.build_book(game, path, plies=1, cost=50, executor=threads)
    for move in (1, 2):
        plain, quick = (pw.solve(game.after(move), book=book) for book in (False, path))
        assert (quick.value, quick.plies) == (plain.value, plain.plies)
        assert quick.nodes < plain.nodes / 2
    assert pw.build_book(game, path, plies=1, cost=50, executor=threads).nodes < made.nodes / 2


def test_self_play_is_the_same_on_a_cluster(cluster):
    game = pw.load("connect-four", width=4, height=4)
    here, away = (
        pw.self_play(game, 7, simulations=8, executor=on) for on in (None, cluster.client)
    )
    assert all(np.array_equal(array, vars(away)[name]) for name, array in vars(here).items())


@pytest.mark.parametrize("method", ["nnue", "alphazero"])
def test_networks_learn_from_games_played_elsewhere(method, threads):
    game = pw.load("connect-four", width=4, height=4)
    trained = pw.train(game, method=method, games=16, threads=1, executor=threads)
    assert trained.curve[-1].games == 16 and trained.curve[-1].positions > 16


def test_what_an_executor_cannot_do_is_said(threads):
    game, lock = pw.load("tic-tac-toe"), threading.Lock()
    with pytest.raises(pw.FormatError, match=r"takes a concurrent\.futures\.Executor"):
        pw.match(game, PLAYERS, executor=2)
    with pytest.raises(pw.Unsupported, match="cannot be sent"):
        pw.match(game, ["random", lambda _: lock.locked()], executor=threads)
    doomed = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
    with doomed, pytest.raises(pw.PlywiseError, match=r"lost a task\. BrokenProcessPool"):
        pw.match(game, ["random", lambda _: os._exit(3)], executor=doomed)


def test_a_pool_of_processes_plays_the_same_games():
    game = pw.load("connect-four", width=5, height=4)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        here, there = (pw.match(game, PLAYERS[1:], games=4, executor=e) for e in (None, pool))
    assert [each.moves for each in here.games] == [each.moves for each in there.games]
