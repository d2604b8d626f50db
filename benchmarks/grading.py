"""Sixty hand-ins at depth 4, by the command, each with rules that have never been compiled."""

import csv
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measuring import print_header, print_row

# isort: split
from hand_ins import BROKEN, RULES, lines_of_four, table_of_squares


def _write_class(folder):
    rng = random.Random()
    texts = list(BROKEN.values())
    while len(texts) < 60:
        weights = [0, *sorted(rng.sample(range(1, 100), 3)), 1000]
        table = [[9 - abs(3 - c) - rng.randrange(4) for c in range(7)] for _ in range(6)]
        texts.append(lines_of_four(weights) if len(texts) % 3 else table_of_squares(table))
    for number, text in enumerate(texts):
        (folder / f"student{number}.py").write_text(text)


def main():
    with tempfile.TemporaryDirectory() as name:
        _write_class(folder := Path(name))
        began = time.perf_counter()
        command = ["plywise", "grade", RULES, folder, "--depth", "4", "--out", folder / "marks"]
        subprocess.run([sys.executable, "-m", *command], check=True, stdout=subprocess.DEVNULL)
        seconds = time.perf_counter() - began
        with (folder / "marks" / "grades.csv").open(encoding="utf-8-sig") as file:
            rows = [row for row in csv.DictReader(file) if int(row["games"])]
    errors = [abs(float(row[end]) - float(row["score"])) for row in rows for end in ("low", "high")]
    print_header("Grading", "Hand-ins", "Sound", "Seconds", "Widest 95% error, in points")
    print_row(60, len(rows), f"{seconds:.0f}", f"{100 * max(errors):.1f}")


if __name__ == "__main__":
    main()
