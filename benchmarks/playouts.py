"""Plain UCT on rules that are written with sets, dicts and objects, beside another release.

python benchmarks/playouts.py [the `src` folder of a checkout of that release]
"""

import os
import subprocess
import sys
from pathlib import Path

from measuring import FIRST_TRY, print_header, print_row

ROOT = Path(__file__).parent.parent
GAMES = {
    "Dots and Boxes 4x4": (f"{FIRST_TRY / 'dots_and_boxes.py'}:rows=4,cols=4", 20_000),
    "Hex 11x11": (f"{FIRST_TRY / 'hex5.py'}:size=11", 20_000),
    "gem_market.py": (str(ROOT.parent / "shared" / "tabletop-games" / "gem_market.py"), 1000),
}
TIMING = """
import sys, time, plywise as pw
game, times = pw.load(sys.argv[1]), []
while game.to_move() == pw.CHANCE:
    game = game.after(pw.legal_moves(game)[0])
pw.search(game, method="uct", seconds=5)  # Long enough for the engine to be linked.
for seed in range(3):
    began = time.process_time()
    pw.search(game, method="uct", nodes=int(sys.argv[2]), seed=seed, native="require")
    times.append(time.process_time() - began)
print(int(sys.argv[2]) / min(times))
"""


def simulations_a_second(source, spec, simulations):
    command = [sys.executable, "-c", TIMING, spec, str(simulations)]
    environment = os.environ | {"PYTHONPATH": str(source)}
    return float(subprocess.run(command, env=environment, capture_output=True, check=True).stdout)


def main(other=None):
    print_header("Simulations a second of CPU time", "Game", "Now", "The other", "Ratio")
    for name, (spec, simulations) in GAMES.items():
        if not Path(spec.rpartition(".py")[0] + ".py").exists():
            print_row(name, "skipped: its file is absent", "", "")
            continue
        now = simulations_a_second(ROOT / "src", spec, simulations)
        then = other and simulations_a_second(other, spec, simulations)
        print_row(
            name, f"{now:,.0f}", *((f"{then:,.0f}", f"{now / then:.1f}x") if then else ("", ""))
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
