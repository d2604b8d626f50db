"""Evaluations for the first-try Connect Four, such as a class hands in."""

from pathlib import Path

RULES = Path(__file__).parent / "first_try" / "connect_four_lists.py"
HEAD = "def evaluate(game, player):\n"
CENTRE = "game.columns[3].count(player) - game.columns[3].count(1 - player)"


def lines_of_four(weights=(0, 1, 5, 20, 1000)):
    return f"""\
WEIGHTS = {list(weights)}
def evaluate(game, player):
    total = 0
    for col in range(7):
        for row in range(6):
            for dc, dr in ((1, 0), (0, 1), (1, 1), (1, -1)):
                if col + 3 * dc < 7 and 0 <= row + 3 * dr < 6:
                    line = [game.disc(col + n * dc, row + n * dr) for n in range(4)]
                    own, other = line.count(player), line.count(1 - player)
                    total += (other == 0) * WEIGHTS[own] - (own == 0) * WEIGHTS[other]
    return total
"""


def table_of_squares(table):
    return f"""\
import numpy as np
TABLE = np.array({table})
def evaluate(game, player):
    return sum(
        TABLE[row, col] * (1 if disc == player else -1)
        for col, discs in enumerate(game.columns)
        for row, disc in enumerate(discs)
    )
"""


# Each is known by the kind of its fault, and the line that is to blame.
BROKEN = {
    ("load", 1): "def evaluate(game, player)\n    return 0\n",
    ("load", 2): f"import sys\nsys.exit()\n{HEAD}    return 0\n",
    ("raises IndexError", 3): f"{HEAD}    n = 0\n    return game.columns[3][n]\n",
    ("not-a-number", 2): f"{HEAD}    total = {CENTRE}\n",
    ("query-changes", 4): (
        f"{HEAD}    game.history.append(0)\n    game.history.pop()\n"
        f"    game.columns[0].append(player)\n    return {CENTRE}\n"
    ),
    ("random-evaluation", 4): (
        f"import random\n{HEAD}    total = {CENTRE}\n    total += random.random()\n"
        "    return total\n"
    ),
    ("evaluation-side", 2): f"{HEAD}    return game.columns[3].count(0)\n",
    ("evaluation-side", 11): lines_of_four().replace("return total", "return -total"),
    ("hang", 2): f"{HEAD}    while game.winner is None: pass\n",
    ("exits", 2): f"{HEAD}    raise SystemExit\n",
    ("exits", None): f"import os\n{HEAD}    os._exit(0)\n",
    ("memory", 4): f"{HEAD}    kept = []\n    while True:\n        kept.append(b'x' * 10**8)\n",
}
