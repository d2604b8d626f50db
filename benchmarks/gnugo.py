"""9x9 Go at a second a move against GNU Go level 10: `match [WORKERS [LOG TO RESUME]]`.

`counts [GAMES [SIZE]]` compares our judgement of finished games with plain GNU Go's.
"""

import shlex
import subprocess

from measuring import program, run_chosen

import plywise as pw
from plywise.games.go import scoring

OPTIONS = "--mode gtp --level 10 --chinese-rules --capture-all-dead --positional-superko"


def match(workers=1, log=None):
    peer = f"gtp:{shlex.quote(program('gnugo'))} {OPTIONS}"
    players = {"Plywise": "mcts:seconds=1", "GNU Go": peer}
    result = pw.match(pw.load("go", size=9), players, games=50, workers=workers, log=log)
    print(result, [each.by_player["Plywise"] for each in result.by_seat], result.forfeits)


def its_count(game, *options):
    plays = [f"play {'bw'[ply % 2]} {move}" for ply, move in enumerate(pw.history(game))]
    commands = "\n".join([*game.gtp_setup()[:3], *plays, "final_score", "quit", ""])
    command = [program("gnugo"), "--mode", "gtp", *options]
    said = subprocess.run(command, input=commands, capture_output=True, text=True, check=True)
    result = said.stdout.split()[-2]
    return 0 if result == "0" else float(result[2:]) * (1 if result[0] == "B" else -1)


def counts(games=20, size=9):
    start, peer = pw.load("go", size=size), f"gtp:{shlex.quote(program('gnugo'))} --mode gtp"
    ours = "mcts:nodes=3000" if size == 9 else f"{peer} --level 1"
    played = pw.match(start, [ours, f"{peer} --never-resign"], games=games, openings=2).games
    by_area = by_territory = same_score = all_alive = 0
    for record in played:
        game = start.after(*record.moves)
        lead, area, territory = (
            scoring.judged(game).lead,
            its_count(game, "--chinese-rules"),
            its_count(game),
        )
        print(f"ours {lead:+}, by area {area:+}, by territory {territory:+}", flush=True)
        by_area += record.payoffs[0] * area > 0
        by_territory += record.payoffs[0] * territory > 0
        same_score += lead == area
        all_alive += pw.outcome(game)[0] * area > 0
    print(
        f"Of {len(played)} games, {by_area} have GNU Go's winner by area, {by_territory} by "
        f"territory, and {same_score} its very score. With all stones alive, {all_alive} would."
    )


if __name__ == "__main__":
    run_chosen(match, counts)
