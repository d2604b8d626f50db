"""9x9 Go at a second a move against GNU Go level 10. Arguments: workers, and a log to resume."""

import sys

import plywise as pw

GNU_GO = "gtp:gnugo --mode gtp --level 10 --chinese-rules --capture-all-dead --positional-superko"

if __name__ == "__main__":
    workers, log = [*sys.argv[1:], *["1", None][len(sys.argv) - 1 :]]
    players = {"Plywise": "mcts:seconds=1", "GNU Go": GNU_GO}
    result = pw.match(pw.load("go", size=9), players, games=50, workers=int(workers), log=log)
    print(result, [each.by_player["Plywise"] for each in result.by_seat], result.forfeits)
