"""What the benchmarks share: the first-try games, timing, and tables."""

import importlib
import json
import sys
import time
from pathlib import Path

FIRST_TRY = Path(__file__).parent.parent / "tests" / "first_try"
sys.path.insert(0, str(FIRST_TRY))
EXPECTED = json.loads((FIRST_TRY / "expected.json").read_text())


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


def data_file(name):
    path = Path(__file__).parent.parent.parent / "shared" / "data" / name
    if not path.exists():
        print(f"Skipped: the reference data is not at {path}.")
        sys.exit()
    return path
