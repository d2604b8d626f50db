"""What the benchmarks share: the first-try games, timing, and tables."""

import contextlib
import importlib
import json
import shutil
import statistics
import sys
import time
import unittest.mock
from pathlib import Path

from plywise.compiler import finding
from plywise.compiler.program import NativeTable
from plywise.runtime.table import Table

FIRST_TRY = Path(__file__).parent.parent / "tests" / "first_try"
sys.path[:0] = str(FIRST_TRY), str(FIRST_TRY.parent)  # The tests have the referees.
EXPECTED = json.loads((FIRST_TRY / "expected.json").read_text())


@contextlib.contextmanager
def unlinked():
    """Engines as they are for their first second on a game, whatever the cache holds."""
    with unittest.mock.patch.object(NativeTable, "entry", Table.entry):
        yield


def link_engines():
    """Those that have run, as they are after that second."""
    for rules in finding._known:
        for kernel in rules.program.linked.values() if rules.program else ():
            kernel.link()


def first_try(name):
    return getattr(importlib.import_module(name), EXPECTED[name]["class"])


def cpu_seconds(job):
    """The job's answer, and the CPU time of all the process's threads."""
    began = time.process_time()
    answer = job()
    return answer, time.process_time() - began


def side_by_side(*jobs, rounds=5):
    """Each job's answer and least time. They take turns, so that a noisy spell hits them all."""
    runs = [[cpu_seconds(job) for job in jobs] for _ in range(rounds)]
    return [min(each, key=lambda run: run[1]) for each in zip(*runs, strict=True)]


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(title, *columns):
    print(f"\n{title}\n")
    print_row(*columns)
    print_row(*["---"] * len(columns))


class MissingError(Exception):
    """This machine lacks what a part needs."""


def data_file(name):
    path = Path(__file__).parent.parent.parent / "shared" / "data" / name
    if not path.exists():
        raise MissingError(f"the reference data is not at {path}")
    return path


def program(name):
    path = shutil.which(name) or shutil.which(name, path="/usr/games")  # Debian's place.
    if path is None:
        raise MissingError(f"{name} is not installed")
    return path


def mean(numbers):
    """With its 95% interval."""
    margin = 1.96 * statistics.stdev(numbers) / len(numbers) ** 0.5
    middle = statistics.fmean(numbers)
    return f"{middle:.3f} ({middle - margin:.3f} to {middle + margin:.3f}) of {len(numbers)}"


def paired_scores(pairs):
    """Of openings that were each played with both colours."""
    counts = "-".join(str(sum(pair.count(each) for pair in pairs)) for each in (1, 0.5, 0))
    return f"{counts} won-drawn-lost: {mean([sum(pair) / 2 for pair in pairs])}"


def run_chosen(*parts):
    """The part that the command line names, with its arguments, or else all of them."""
    named = {part.__name__: part for part in parts}
    if sys.argv[1:] and sys.argv[1] not in named:
        sys.exit(f"The parts are: {', '.join(named)}.")
    for name in sys.argv[1:2] or named:
        try:
            named[name](*(int(word) if word.isdigit() else word for word in sys.argv[2:]))
        except MissingError as error:
            print(f"Skipped {name}: {error}.")
