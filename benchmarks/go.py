"""Go against other programs. Each match takes `[GAMES [WORKERS [LOG TO RESUME]]]`.

`katago` plays one visit of KataGo's small network, and `release` plays version 0.1.0, both on 9x9
at 0.4 s a move. `gnugo_13` and `gnugo_19` play GNU Go level 10 at a second a move.
`counts [GAMES [SIZE]]` compares our judgement of finished games with plain GNU Go's.
"""

import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from measuring import data_file, program, run_chosen

import plywise as pw
from plywise.games.go import scoring

GNU_GO = "--mode gtp --level 10 --chinese-rules --capture-all-dead --positional-superko"
KATAGO = (
    "maxVisits=1,numSearchThreads=1,numEigenThreadsPerModel=1,rules=tromp-taylor,"
    "allowResignation=false,logDir=,logToStderr=false"
)
RELEASE = "c5d2027"


def match(size, seconds, name, command, games, workers, log):
    start = pw.load("go", size=size)
    players = {"Plywise": f"auto:seconds={seconds}", name: f"gtp:{shlex.join(map(str, command))}"}
    result = pw.match(start, players, games=games, workers=workers, log=log)
    print(result, [each.by_player["Plywise"] for each in result.by_seat], result.forfeits)
    endings = [(each, pw.outcome(start.after(*each.moves))) for each in result.games]
    others = sum(ending is not None and tuple(each.payoffs) != ending for each, ending in endings)
    resigned = sum(ending is None for _, ending in endings)
    print(f"{resigned} ended early, and {others} have another winner with all stones alive.")


def katago(games=100, workers=1, log=None):
    path, network = Path(program("katago")), data_file("go/g170-b6c96.bin.gz")
    config = next(path.resolve().parent.parent.rglob("gtp_example.cfg"))
    command = path, "gtp", "-model", network, "-config", config, "-override-config", KATAGO
    match(9, 0.4, "KataGo", command, games, workers, log)


def release(games=40, workers=1, log=None):
    folder = Path(tempfile.gettempdir()) / f"plywise-{RELEASE}"
    if not folder.exists():
        subprocess.run(["git", "clone", "-q", Path(__file__).parent.parent, folder], check=True)
        subprocess.run(["git", "-C", folder, "checkout", "-q", RELEASE], check=True)
    command = "env", f"PYTHONPATH={folder / 'src'}", sys.executable, "-m", "plywise", "gtp"
    match(9, 0.4, "0.1.0", (*command, "--seconds", 0.4), games, workers, log)


def gnugo_13(games=20, workers=1, log=None):
    match(13, 1, "GNU Go", (program("gnugo"), *GNU_GO.split()), games, workers, log)


def gnugo_19(games=4, workers=1, log=None):
    match(19, 1, "GNU Go", (program("gnugo"), *GNU_GO.split()), games, workers, log)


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
    run_chosen(katago, release, gnugo_13, gnugo_19, counts)
