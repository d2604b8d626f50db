"""`install`, `kills`, `memory`, `threads`, `growth` and `refusals`, or all of them."""

import json
import multiprocessing
import os
import random
import resource
import shutil
import subprocess
import sys
import tempfile
import time
import timeit
import tracemalloc
import urllib.request
import warnings
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from pathlib import Path

import psutil
from measuring import first_try, print_header, print_row, run_chosen

import plywise as pw
from plywise.engines.solve import checkpoints
from plywise.poker.ranges import read_range
from plywise.support import storage

# isort: split
import fuzzing

ROOT = Path(__file__).parent.parent
SIZES = [number / 4 for number in range(1, 10)]


def _output(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


def _use(command, **options):
    """What a newcomer tries first, with the shipped book and weights."""
    best = json.loads(_output(*command, "best", "chess", "--depth", "3", "--json", **options))
    solved = json.loads(_output(*command, "solve", "connect-four", "--json", **options))
    assert best["native"] and (solved["plies"], solved["nodes"] < 10**6) == (41, True)
    assert "Your move" in _output(
        *command, "play", "holdem", "--seat", "2", input="quit", **options
    )
    serving = [*command, "serve", "--host", "127.0.0.1", "--port", "0", "--no-open"]
    with subprocess.Popen(
        serving, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True, **options
    ) as server:
        try:
            address = server.stdout.readline().strip().rstrip("/")
            body = b'{"game": "connect-four", "level": 4}'
            kind = {"Content-Type": "application/json"}
            with urllib.request.urlopen(
                urllib.request.Request(f"{address}/api/choose", body, kind)
            ) as reply:
                assert json.load(reply)["name"] in "1234567"
            with urllib.request.urlopen(f"{address}/play.js") as reply:
                assert b"Board" in reply.read()
        finally:
            server.terminate()


def install():
    """Root may write anywhere, so for root the package is also checked to be unchanged."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        _output(sys.executable, "-m", "venv", folder / "env")
        pip, command = folder / "env/bin/pip", [folder / "env/bin/plywise"]
        _output(pip, "wheel", "--no-deps", "-w", folder, ROOT)
        (wheel,), clean = folder.glob("*.whl"), {"PATH": os.defpath, "HOME": name}
        for source in (wheel, f"git+{ROOT.resolve().as_uri()}"):
            _output(pip, "uninstall", "-y", "plywise")
            _output(pip, "install", "-c", ROOT / "constraints.txt", source)
            package = next(folder.glob("env/lib/*/site-packages/plywise"))
            before = {path: path.stat().st_mtime_ns for path in package.rglob("*")}
            _output("chmod", "-R", "a-w", package)
            with ThreadPoolExecutor(4) as crowd:  # The first time, the cache is empty.
                count = 4 if source == wheel else 1
                list(crowd.map(lambda _: _use(command, cwd=folder, env=clean), range(count)))
            _output("chmod", "-R", "u+w", package)
            assert before == {path: path.stat().st_mtime_ns for path in package.rglob("*")}
            print(
                f"{'A wheel' if count > 1 else 'A git URL'}, read-only, {count} at once: all work."
            )
        print(f"The wheel is {wheel.stat().st_size / 2**20:.1f} MB.")


def _solve(folder):
    game = pw.load("connect-four", width=6, height=5)
    found = pw.solve(game, checkpoint=folder / "solve.plywise", all_moves=True)
    return found.value, [each.value for each in found.moves.values()]


def _match(folder):
    players = ["uct:nodes=20", "random"]
    result = pw.match(pw.load("tic-tac-toe"), players, games=60, log=folder / "match.log")
    return [each.moves for each in result.games]


def _train(folder):
    game = pw.load("connect-four", width=5, height=4)
    trained = pw.train(game, games=64, nodes=50, threads=1, out=folder / "weights.plywise")
    return trained.curve[-1].games, pw.search(
        game, depth=2, weights=folder / "weights.plywise"
    ).depth


def _on_a_full_disk(job, folder, room):
    """No file can grow past so many bytes, which fails a write as a full disk does."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
    try:
        job(folder)
    except pw.FormatError as error:
        os._exit(3 if "Cannot write" in str(error) else 1)


def _require_whole(folder):
    for path in folder.glob("[!.]*.plywise*"):
        if path.suffix != ".svg":
            storage.read(path, dict.fromkeys(("checkpoint", "weights", "training"), 1))


def kills(count=100):
    """Checkpoints are made frequent, so that kills fall inside them."""
    checkpoints._CHECKPOINT_SECONDS, rng, fork = (
        0.02,
        random.Random(0),
        multiprocessing.get_context("fork"),
    )
    warnings.simplefilter("ignore")
    for job in (_solve, _match, _train):
        with tempfile.TemporaryDirectory() as name:
            (folder := Path(name, "run")).mkdir()
            job(Path(name))
            began, truth = time.perf_counter(), job(folder)
            seconds, killed, refused, resumed = time.perf_counter() - began, 0, 0, 0
            while killed < -(-count // 3):
                shutil.rmtree(folder), folder.mkdir()
                for _ in range(6):
                    (process := fork.Process(target=job, args=(folder,))).start()
                    time.sleep(rng.uniform(0, seconds / 3))
                    process.kill(), process.join()
                    assert process.exitcode in (0, -9)
                    killed += process.exitcode == -9
                    _require_whole(folder)
                (
                    process := fork.Process(
                        target=_on_a_full_disk, args=(job, folder, rng.choice([0, 700, 3000]))
                    )
                ).start()
                process.join()
                assert process.exitcode in (0, 3)
                _require_whole(folder)
                assert job(folder) == truth
                refused, resumed = refused + (process.exitcode == 3), resumed + 1
        print(
            f"{job.__name__[1:]}: {killed} kills and {refused} full disks; all {resumed} runs "
            "resumed to the right end.",
            flush=True,
        )


def memory(searches=10_000):
    games = [pw.load("connect-four"), pw.load("pig"), first_try("kalah")()]
    for number in range(searches + 1):
        game = games[number % 3]
        pw.search(game, nodes=300, seed=number, method=("auto", "mcts")[number % 2])
        if number in (searches // 10, searches // 2, searches):
            print(f"After {number:,} searches: {psutil.Process().memory_info().rss / 2**20:.1f} MB")


class Growing(pw.Game):
    """Its number outgrows any profile, so each deeper start has the rules compiled again."""

    def __init__(self, number=1):
        self.number, self.plies = number, 0

    def to_move(self):
        return self.plies % 2

    def legal_moves(self):
        return [2, 3, 5] if self.plies < 7 else []

    def play(self, move):
        self.number, self.plies = self.number * move + 1, self.plies + 1

    def utility(self, player):
        return (self.number % 7 - 3) * (1 - 2 * player)


def threads(rounds=40):
    starts = [Growing(3 ** (4 * number)) for number in range(rounds)]
    with ThreadPoolExecutor(2) as pair:
        found = list(pair.map(lambda game: pw.search(game, depth=7), starts))
    truth = [pw.search(game, depth=7, native=False).value for game in starts]
    assert [each.value for each in found] == truth and all(each.native for each in found)
    print(
        f"Two threads, one class, integers of up to {starts[-1].number.bit_length()} bits: all "
        f"{rounds} agree."
    )


def _chain(count):
    turns = (f'p "" {n % 2 + 1} {n // 2 + 1} "" {{ "a" "b" }} 0\nt "" 0\n' for n in range(count))
    return 'EFG 2 R "" { "A" "B" }\n' + "".join(turns) + 't "" 0\n'


def growth():
    def many(form, gap="\n\n"):
        text = fuzzing.record_of(form, 0)[1]

        def read(count):
            with tempfile.TemporaryDirectory() as folder:
                tables = (f"[{n}]\n" * (form == "phh") + text for n in range(count))
                (path := Path(folder, f"many.{form}")).write_text(gap.join(tables))
                assert [each.error for each in pw.read_records(path)] == [None] * count

        return read

    long_nim = json.loads(pw.dumps(pw.load("nim", heaps=(1,)))) | {"fingerprint": None}
    jobs = {
        **{
            f"{form.upper()} games": (many(form), 20)
            for form in ("pgn", "pdn", "pbn", "phh", "epd")
        },
        "Moves in a PGN game": (
            lambda n: pw.loads("1. " + "Nf3 Nf6 Ng1 Ng8 " * (n // 4), draws=False),
            200,
        ),
        "SGF comments": (lambda n: pw.loads("(;SZ[9]" + ";C[a]" * n + ")"), 5000),
        "EFG nodes": (lambda n: pw.loads(_chain(n // 2)), 4000),
        "NFG cells": (
            lambda n: pw.loads(f'NFG 1 R "" {{ "A" "B" }} {{ {n // 50} 50 }} ' + "1 2 " * n),
            2500,
        ),
        "Parts of a range": (lambda n: read_range("AKs:0.5," * n), 2000),
        "Options of a saved game": (
            lambda n: pw.loads(json.dumps(long_nim | {"options": {"heaps": "1," * n}})),
            5000,
        ),
    }
    print_header(
        "Ten times the input", "Input", "Count", "Seconds", "Times the time", "Times the memory"
    )
    for name, (read, count) in jobs.items():
        read(count)
        costs = []
        for size in (count, 10 * count):
            seconds = min(
                timeit.repeat(partial(read, size), "gc.enable()", time.process_time, 5, 1)
            )
            tracemalloc.start()
            read(size)
            costs.append((seconds, tracemalloc.get_traced_memory()[1]))
            tracemalloc.stop()
        (short, small), (long, large) = costs
        print_row(name, f"{count:,}", f"{short:.3f}", f"{long / short:.1f}", f"{large / small:.1f}")


def _wide_tree(count):
    row = 'c "" 1 "" { "a" 1/2 "b" 1/2 } 0\nt "" 0\n'
    return 'EFG 2 R "" { "A" "B" }\n' + row * (count // 2) + 't "" 0\n'


TOO_LARGE = {
    "An EFG of 6,000,000 nodes": lambda: pw.loads(_wide_tree(6_000_000)),
    "An NFG of 10^12 cells": lambda: pw.loads('NFG 1 R "" { "A" "B" } { 1000000 1000000 } 1 2'),
    "A PGN tag of 50 MB": lambda: pw.loads('[Event "' + "x" * 50_000_000 + '"]\n1. e4'),
    "JSON a million deep": lambda: pw.loads('{"moves": ' + "[" * 10**6),
    "A typed tree a million deep": lambda: pw.explain("[" * 10**6 + "1" + "]" * 10**6),
    "An SGF board of 10^6": lambda: pw.loads("(;SZ[1000000])"),
    "Nim with 10^12 objects": lambda: pw.load("nim", heaps=10**12),
    "Gomoku 10^6 wide": lambda: pw.load("gomoku", width=10**6),
    "Connect Four 10^6 wide": lambda: pw.load("connect-four", width=10**6),
    "A stack of 10^12 chips": lambda: pw.load("holdem", stack=10**12),
    "A turn with nine bet sizes": lambda: pw.poker.solve(
        "Qs Jh 2h 7d", pot=2, stack=10**4, bets=SIZES, raises=SIZES
    ),
    "Endgames of 12 pieces": lambda: pw.build_endgames(pw.load("checkers"), "unmade", pieces=12),
    "Chess explained to depth 9": lambda: pw.explain(pw.load("chess"), depth=9),
    "Connect Four's whole table": lambda: pw.solve_all(pw.load("connect-four"), memory="256MB"),
    "The tree of chess": lambda: pw.equilibrium(pw.load("chess")),
    "Leduc's normal form": lambda: pw.normal_form(pw.load("leduc")),
}


def _refuse(name):
    resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
    began = time.process_time()
    try:
        TOO_LARGE[name]()
    except pw.PlywiseError as error:
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
        return type(error).__name__, f"{time.process_time() - began:.1f}", peak
    raise AssertionError(f"{name} was not refused.")


def refusals():
    """Each in a new process, with 2 GB of address space."""
    print_header("Past the limits", "Input", "Error", "Seconds", "MB")
    for name in TOO_LARGE:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            print_row(name, *process.submit(_refuse, name).result())


if __name__ == "__main__":
    run_chosen(install, kills, memory, threads, growth, refusals)
