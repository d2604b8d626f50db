"""LiteEFG's side of cfr.py. Only its iterations are timed, and each variant's best run counts."""

import importlib
import time

import LiteEFG
import pyspiel

TARGET, MOST_ITERATIONS = 0.001, 3000
VARIANTS = {"DCFR": "last-iterate", "CFRplus": "linear-avg-iterate", "PCFR": "linear-avg-iterate"}


def run(name, average):
    graph = importlib.import_module(f"LiteEFG.baselines.{name}").graph()
    game = LiteEFG.OpenSpielEnv(pyspiel.load_game("leduc_poker"), traverse_type="Enumerate")
    game.set_graph(graph)
    spent, strategy = 0, graph.current_strategy(*["average-iterate"] * (name == "DCFR"))
    for count in range(1, MOST_ITERATIONS):
        began = time.process_time()
        graph.update_graph(game)
        game.update_strategy(strategy)
        spent += time.process_time() - began
        if count % 10 == 0 and sum(game.exploitability(strategy, average)) / 2 <= TARGET:
            return spent, count
    return float("inf"), MOST_ITERATIONS


for name, average in VARIANTS.items():
    seconds, count = min(run(name, average) for _ in range(2))
    print("RESULT", name, count, seconds)
