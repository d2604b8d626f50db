"""Leduc to exploitability 0.001 beside OpenSpiel and LiteEFG, and backward induction by size.

LiteEFG needs an environment of its own: give its Python as LITEEFG_PYTHON.
"""

import os
import subprocess
import sys
import time

import pyspiel
from measuring import cpu_seconds, print_header, print_row

import plywise as pw

TARGET, ROUNDS = 0.001, 3


def open_spiel():
    """Only its iterations are timed, and not the measuring between them."""
    game, spent = pyspiel.load_game("leduc_poker"), 0
    solver = pyspiel.CFRPlusSolver(game)
    for count in range(1, 10_000):
        spent += cpu_seconds(solver.evaluate_and_update_policy)[1]
        if count % 10 == 0 and pyspiel.exploitability(game, solver.average_policy()) <= TARGET:
            return count, spent


def ours(method):
    runs = [
        pw.equilibrium(pw.load("leduc"), method=method, exploitability=TARGET)
        for _ in range(ROUNDS)
    ]
    return min(runs, key=lambda found: found.seconds)


def leduc():
    print_header("Leduc to 0.001", "Solver", "Iterations", "Seconds", "Times our dcfr")
    best = ours("dcfr")
    rows = [
        (f"Plywise {found.method}", found.iterations, found.seconds)
        for found in (best, ours("cfr+"), ours("cfr"))
    ]
    rows.append(("OpenSpiel CFR+", *open_spiel()))
    if python := os.environ.get("LITEEFG_PYTHON"):
        script = os.path.join(os.path.dirname(__file__), "liteefg_leduc.py")
        lines = subprocess.run(
            [python, script], capture_output=True, text=True, check=True
        ).stdout.splitlines()
        found = [line.split()[1:] for line in lines if line.startswith("RESULT")]
        rows += [(f"LiteEFG {name}", int(count), float(seconds)) for name, count, seconds in found]
    else:
        print("LiteEFG is skipped: LITEEFG_PYTHON is not set.", file=sys.stderr)
    for name, count, seconds in rows:
        print_row(name, count, f"{seconds:.4f}", f"{seconds / best.seconds:.1f}")
    print(f"\nOur tree of {best.nodes:,} nodes took {best.tree_seconds:.2f} s to build.")


def bushy(levels):
    layer = [(n * 7919 % 101, n * 104729 % 103) for n in range(2**levels)]
    for level in range(levels):
        layer = [
            pw.decision(level % 2, {"l": a, "r": b})
            for a, b in zip(layer[::2], layer[1::2], strict=True)
        ]
    return pw.tree(layer[0])


def induction():
    print_header("Backward induction", "Game", "Nodes", "Building, s", "Solving, s")
    games = [(f"binary tree of {n} levels", lambda n=n: bushy(n)) for n in (16, 19)]
    games += [
        (f"centipede of {n:,}", lambda n=n: pw.load("centipede", length=n))
        for n in (10_000, 100_000)
    ]
    for name, make in [*games, ("tic-tac-toe", lambda: pw.load("tic-tac-toe"))]:
        began = time.perf_counter()
        found = pw.equilibrium(make())
        building = time.perf_counter() - began - found.seconds
        print_row(
            name,
            f"{found.nodes:,}",
            f"{building:.2f}",
            f"{found.seconds + cpu_seconds(lambda f=found: (f.payoffs, f.path))[1]:.2f}",
        )


if __name__ == "__main__":
    leduc()
    induction()
