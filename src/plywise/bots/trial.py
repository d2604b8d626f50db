"""Try a bot out, away from the rules' files, as on a contest's server."""

from __future__ import annotations

import pickle
import subprocess
import sys
import tempfile
from pathlib import Path

from plywise.bots.stand_in import transcript
from plywise.core.game import Game
from plywise.core.history import position_stamp
from plywise.core.making import made_again
from plywise.support.errors import Unsupported

_STARTS = 30
_SCRIPT = """
import pickle, sys
def refuse_files(event, given):
    name = str(given[0]) if event == "open" else ".py"
    if not name.endswith((".py", ".pyc")) and not name.startswith((*sys.path[1:], "/proc", "/sys")):
        raise SystemExit(f"Its rules read {name}, which will not be there.")
sys.addaudithook(refuse_files)
exec(open("bot.py", encoding="utf-8").read(), bot := {"__name__": "bot"})
transcript = bot["choose"].__globals__["_stand_in"].transcript
played = transcript(bot["new_game"](), lambda game: bot["choose"](game, 0.01))
if pickle.load(sys.stdin.buffer) not in (played, None):
    raise SystemExit("Its rules play otherwise than here. Was something in them set at run time?")
"""


def try_out(text: str, start: Game, needs_site: bool) -> None:
    starts = made_again(start, _STARTS)
    is_random = len(set(map(position_stamp, starts))) != 1
    given = pickle.dumps(None if is_random else transcript(starts[0]))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "bot.py").write_text(text, encoding="utf-8")
        command = [sys.executable, "-I", "-B", *["-S"] * (not needs_site), "-c", _SCRIPT]
        done = subprocess.run(command, cwd=folder, capture_output=True, input=given)
    said = done.stderr.decode(errors="replace").strip()
    if done.returncode < 0:
        raise Unsupported(f"The bot crashed, by signal {-done.returncode}. Please report that.")
    if done.returncode or "bot: " in said:
        raise Unsupported(
            f"The bot does not run by itself. {said.rpartition(chr(10))[2]}\nIt holds the text of "
            "the rules' modules, and runs that when it starts. They must read no file, and use "
            "Plywise only to define the game."
        )
