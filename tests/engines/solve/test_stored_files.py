"""Solutions, books and checkpoints on disk."""

import json
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest

import plywise as pw
from plywise.support import storage
from support import Subtraction, run, wander

SMALL = "connect-four:width=6,height=5"


@pytest.fixture
def saved(tmp_path):
    path = tmp_path / "my solution.plywise"
    pw.solve_all(Subtraction()).save(path)
    return path


@pytest.mark.parametrize(
    "spec", ["tic-tac-toe", "pig:target=15", "nim:heaps=2,3", "pig:target=6,players=3"]
)
def test_a_solution_reopens_whole(tmp_path, spec):
    game, path = pw.load(spec), tmp_path / "solution"
    solution = pw.solve_all(game)
    solution.save(path)
    later = wander(game, 3, seed=1)
    for native in (True, False):
        reopened = pw.open_solution(path, later, native=native)
        for name, array in solution.arrays().items():
            np.testing.assert_array_equal(reopened.arrays()[name], array)
        assert reopened.result(later).moves == solution.result(later).moves


def test_arrays_describe_the_game():
    solution = pw.solve_all(pw.load("tic-tac-toe"))
    arrays = solution.arrays()
    row = solution.index(pw.load("tic-tac-toe").after(4, 1))
    assert (arrays["values"][row].tolist(), arrays["plies"][row], arrays["ply"][row]) == (
        [1, -1],
        5,
        2,
    )
    best = arrays["children"][arrays["first_child"][row] + arrays["best"][row]]
    assert arrays["plies"][best] == 4
    assert arrays["is_over"].sum() == 958


def test_a_stored_solution_is_a_player(saved):
    with pw.player(f"perfect:book={saved}") as perfect:
        result = perfect.search(Subtraction().after(2))
    assert (result.move, result.plies, result.nodes, result.proven) == (3, 9, 0, True)


def test_a_file_of_other_rules_is_refused_by_name(saved):
    class RarelyOther(Subtraction):
        def play(self, move):
            self.stones -= move + (self.stones == 20 and move == 3 and self.turn == 1)
            self.turn = 1 - self.turn

    for game in (RarelyOther(), pw.load("nim")):
        with pytest.raises(pw.FormatError, match=r"my solution.*other rules.*Subtraction"):
            pw.open_solution(saved, game)
        with pytest.raises(pw.FormatError, match="other rules"):
            pw.solve(game, book=saved)


def test_a_damaged_file_is_refused_by_name(saved):
    whole = saved.read_bytes()
    for data in (whole[:-1], whole[:40], b"", b"text", whole[:-1] + bytes([whole[-1] ^ 1])):
        saved.write_bytes(data)
        with pytest.raises(pw.FormatError, match=r"my solution.*damaged"):
            pw.open_solution(saved, Subtraction())


def test_a_newer_file_asks_for_an_upgrade(saved):
    stored = storage.read(saved, {"solution": 1})
    storage.write(saved, storage.Stored(**vars(stored) | {"version": 99}))
    with pytest.raises(pw.FormatError, match="Upgrade"):
        pw.open_solution(saved, Subtraction())


def test_a_checkpoint_never_replaces_another_file(saved):
    whole = saved.read_bytes()
    with pytest.raises(pw.FormatError, match="kind solution, not checkpoint"):
        pw.solve(Subtraction(), checkpoint=saved)
    assert saved.read_bytes() == whole


def test_a_stopped_solve_resumes(tmp_path):
    game, path, stop = (
        pw.load("connect-four", position="444444"),
        tmp_path / "progress",
        threading.Event(),
    )
    whole = pw.solve(game, book=False, all_moves=True)

    def stop_halfway(progress):
        if progress.nodes > whole.nodes / 2:
            stop.set()

    with pytest.raises(pw.LimitExceeded):
        pw.solve(
            game, book=False, all_moves=True, checkpoint=path, stop=stop, on_progress=stop_halfway
        )
    resumed = pw.solve(game, book=False, all_moves=True, checkpoint=path)
    assert resumed.moves == whole.moves
    assert resumed.nodes < 0.8 * whole.nodes
    with pytest.raises(pw.FormatError, match="another position"):
        pw.solve(game.after(3), checkpoint=path)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl-C to one process")
def test_the_command_resumes_after_ctrl_c(tmp_path):
    command = [sys.executable, "-m", "plywise", "solve", "reversi", "--checkpoint", tmp_path / "c"]
    for resumes in (False, True):
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            lines = list(
                iter(
                    lambda: ("nodes" not in (line := process.stderr.readline()) and line) or None,
                    None,
                )
            )
            time.sleep(0.2)
            process.send_signal(signal.SIGINT)
            assert "will resume" in process.stderr.read()
        assert (process.returncode, "Resuming" in "".join(lines)) == (130, resumes)


def test_a_book_saves_work_and_changes_no_answer(tmp_path):
    path, game = tmp_path / "book", pw.load(SMALL)
    assert (
        run("book", SMALL, path, "--plies", 2, "--cost", 20_000, "--seconds", 0.05).exit_code == 2
    )
    assert run("book", SMALL, path, "--plies", 2, "--cost", 20_000).exit_code == 0
    for position in (game, game.after(1), game.after(6, 2)):
        with_book, without = (pw.solve(position, book=book) for book in (path, False))
        assert (with_book.value, with_book.plies) == (without.value, without.plies)
        assert with_book.nodes < without.nodes / 3
    with pytest.raises(pw.FormatError, match="other rules"):
        pw.solve(pw.load("connect-four", width=5, height=6), book=path)


def test_the_command(tmp_path):
    fields = json.loads(run("solve", "nim:heaps=1,2", "--all-moves", "--json").stdout)
    assert (fields["move"], fields["value"], fields["plies"]) == ([2, 1], 1, 3)
    assert fields["moves"]["1,1"]["plies"] == 2
    text = run("solve", "tic-tac-toe", "--out", tmp_path / "all").stdout
    assert ["All", "5,478", "2,936", "1,068", "1,474"] in [
        line.split() for line in text.splitlines()
    ]
    assert (
        "wins in 5 plies"
        in run("solve", "tic-tac-toe", "--moves", "4 1", "--book", tmp_path / "all").stdout
    )
    fields = json.loads(run("solve", "pig:target=10", "--all", "--json").stdout)
    assert fields["advantages"] == pytest.approx([fields["value"] - 0.5, 0.5 - fields["value"]])
