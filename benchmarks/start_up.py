"""Whole processes, from their start to a first move: warm, from a wheel, and as exported bots.

python benchmarks/start_up.py [warm | wheel | bots]
"""

import os
import runpy
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measuring import run_chosen

import plywise as pw

ROOT = Path(__file__).parent.parent
FIRST_TRY = sorted((ROOT / "tests" / "first_try").glob("*.py"))
UCI = "uci\nisready\nquit\n"
FIRST_MOVE = "import bot; bot.choose(bot.new_game(), 0.01)"


def seconds(command, typed="", **options):
    began = time.perf_counter()
    subprocess.run(command, input=typed, text=True, capture_output=True, check=True, **options)
    return time.perf_counter() - began


def beside_imports(python, label, arguments, runs, empties_cache=False, typed=""):
    """The two commands take turns, so that both meet the same machine."""
    own, floor = [], []
    with tempfile.TemporaryDirectory() as cache:
        settings = os.environ | ({"PLYWISE_CACHE": cache} if empties_cache else {})
        settings.pop("PYTHONDONTWRITEBYTECODE", None)
        for _ in range(runs + 1):
            shutil.rmtree(Path(cache, "code"), ignore_errors=True)
            floor.append(seconds([python, "-c", "import numpy, llvmlite.binding"]))
            own.append(seconds([python, "-m", "plywise", *arguments], typed, env=settings))
    own, floor = statistics.median(own[1:]), statistics.median(floor[1:])
    print(f"{label:24} {own:5.2f} s, {own / floor:4.1f}x the imports' {floor:.2f} s")


def first_moves(python, games, runs, empties_cache=False):
    for game in games:
        arguments = ["best", str(game), "--depth", "2"]
        beside_imports(python, Path(game).stem, arguments, runs, empties_cache)
    beside_imports(python, "readyok", ["uci"], runs, empties_cache, UCI)


def warm():
    first_moves(sys.executable, [*FIRST_TRY, "chess", "go", "backgammon"], runs=7)


def wheel():
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        python = str(Path(folder, "bin", "python"))
        print(f"pip install takes {seconds([python, '-m', 'pip', 'install', str(ROOT)]):.0f} s")
        print("From an empty cache, on the processor that built the wheel:")
        first_moves(python, FIRST_TRY, runs=3, empties_cache=True)
        for path in Path(folder).glob("lib/*/site-packages/plywise/runtime/bitcode/*"):
            if b"\x7fELF" in path.read_bytes()[:40]:
                path.unlink()
        print("With only its bitcode, as on another processor:")
        first_moves(python, FIRST_TRY, runs=3, empties_cache=True)


def speed(search):
    began = time.perf_counter()
    return search() / (time.perf_counter() - began)


def bots():
    for path in FIRST_TRY:
        with tempfile.TemporaryDirectory() as folder:
            game, out = pw.load(path), Path(folder, "bot.py")
            pw.export(game, out)
            bot = runpy.run_path(str(out))
            while len(moves := pw.legal_moves(game)) == 1 or game.to_move() == pw.CHANCE:
                game = game.after(moves[-1])  # A bot does not search a forced move.

            def by_bot(bot=bot, game=game):
                bot["choose"].__globals__["_engines"].clear()  # The library's table is fresh too.
                bot["choose"](game, 0.3)
                return bot["last_search"]["nodes"]

            def by_library(game=game):
                return pw.search(game, seconds=0.3).nodes

            pairs = [(speed(by_bot), speed(by_library)) for _ in range(7)]
            share = statistics.median(own / theirs for own, theirs in pairs)
            flags = ["-I"] if "import numpy" in path.read_text() else ["-I", "-S"]
            code = f"import sys; sys.path.append('.'); {FIRST_MOVE}"
            start = min(
                seconds([sys.executable, "-B", *flags, "-c", code], cwd=folder) for _ in range(5)
            )
            print(
                f"{path.stem:24} {len(out.read_text()):7,} characters, first move in "
                f"{start - 0.01:.3f} s and its thinking, {share:4.0%} of the library's speed"
            )


if __name__ == "__main__":
    run_chosen(warm, wheel, bots)
