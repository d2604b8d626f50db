"""Run generated programs natively and in CPython. For a long run: `python tests/differential.py 0
2000`.
"""

import collections
import random
import sys
import tempfile
import warnings
from pathlib import Path

import aliasing_programs
import plywise as pw
import programs
from plywise.compiler.rules import Rules
from plywise.core.values import attributes, clone, freeze
from plywise.runtime.codec import DoesNotFit
from plywise.runtime.evaluation import Evaluation
from plywise.runtime.table import RuleFault

POSITIONS = 50


def described(value):
    """Types included: 1 is not True, and a list is not a tuple."""
    if isinstance(value, list | tuple):
        return type(value).__name__, [described(item) for item in value]
    if isinstance(value, dict):
        return [(described(key), described(item)) for key, item in value.items()]
    return type(value).__name__, freeze(value)


def position(game):
    return {name: described(value) for name, value in attributes(game).items()}


def compare(seed, folder):
    """ "native", or why the program fell back. A wrong result is an AssertionError."""
    path = Path(folder) / f"program_{seed}.py"
    path.write_text((aliasing_programs if seed % 4 == 3 else programs).source(seed))
    start = pw.load(f"{path}:Program")
    rules, rng, checked = Rules(start, Evaluation()), random.Random(seed), 0
    while checked < POSITIONS:
        # Lines that end in rare moves reach branches and sizes that profiling did not.
        line = [rng.choice([50, 50, 7, -3, 0, 1, 2]) for _ in range(12)]
        while (outcome := follow(rules, start, line)) == "again":
            pass
        if outcome != "native":
            return outcome
        checked += len(line)
    return "native"


def follow(rules, start, line):
    if why := rules.why_not_native(()):
        assert "disagree" not in str(why) and "compiler failed" not in str(why), (
            why,
            why.__cause__,
        )
        return why.what
    table, game = rules.open(start, (), (), True), clone(start)
    states = table.new_states(len(line) + 1)
    table.write_state(game, states[0])
    for ply, move in enumerate(line):
        try:
            table.call("play", states[ply], states[ply + 1], table.write_move(move))
        except (RuleFault, DoesNotFit) as fault:
            rules.recover(table, RuleFault(fault.code, line[: ply + 1]), start, ())
            return "again"
        game.play(move)
        native, plain = position(table.read_state(states[ply + 1])), position(game)
        assert native == plain, (
            line[: ply + 1],
            {k: (v, plain[k]) for k, v in native.items() if v != plain[k]},
        )
    return "native"


def run(seed, folder):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # NumPy warns when it wraps.
        try:
            return compare(seed, folder)
        except pw.RulesError as error:
            return f"the program raises {type(error.__cause__).__name__} in CPython"


if __name__ == "__main__":
    tally = collections.Counter()
    with tempfile.TemporaryDirectory() as scratch:
        for number in range(int(sys.argv[1]), int(sys.argv[2])):
            try:
                result = run(number, scratch)
            except Exception as failure:
                result = "WRONG"
                print(number, repr(failure)[:600], flush=True)
            if result not in ("native", "WRONG"):
                print(number, result, flush=True)
            tally[result] += 1
    print(*(f"{count:>5} {result}" for result, count in tally.most_common()), sep="\n")
    sys.exit("WRONG" in tally)
