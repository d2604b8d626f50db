"""9x9 Go at a second a move against GNU Go level 10: `match [WORKERS [LOG TO RESUME]]`."""

import shlex

from measuring import program, run_chosen

import plywise as pw

OPTIONS = "--mode gtp --level 10 --chinese-rules --capture-all-dead --positional-superko"


def match(workers=1, log=None):
    peer = f"gtp:{shlex.quote(program('gnugo'))} {OPTIONS}"
    players = {"Plywise": "mcts:seconds=1", "GNU Go": peer}
    result = pw.match(pw.load("go", size=9), players, games=50, workers=workers, log=log)
    print(result, [each.by_player["Plywise"] for each in result.by_seat], result.forfeits)


if __name__ == "__main__":
    run_chosen(match)
