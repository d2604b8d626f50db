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


def cpu_seconds(job, repeats=3):
    """The job's answer, and the least CPU time of all the process's threads over some runs."""
    times = []
    for _ in range(repeats):
        began = time.process_time()
        answer = job()
        times.append(time.process_time() - began)
    return answer, min(times)


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(title, *columns):
    print(f"\n{title}\n")
    print_row(*columns)
    print_row(*["---"] * len(columns))
