"""Exported bots, against the solver, and in a Python that has nothing installed."""

import json
import os
import re
import runpy
import subprocess
import sys

import pytest

import plywise as pw
from support import ROOT, TESTS, run, sample, wander

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="A bot runs only on Linux.")

RULES = """
import collections, dataclasses, enum
import plywise as pw
from squares import EMPTY, STEPS

class Side(enum.Enum):
    LEFT, RIGHT = 0, 1

@dataclasses.dataclass
class Runner:
    place: int = 0

class Race(pw.Game):
    def __init__(self, length=9):
        self.length, self.runner, self.side, self.last = length, Runner(), Side.LEFT, EMPTY
        self.used = collections.defaultdict(lambda: 0)
    def to_move(self):
        return self.side.value
    def legal_moves(self):
        left = self.length - self.runner.place
        return [(self.side, STEPS[4000 + n]) for n in range(3) if STEPS[4000 + n] <= left]
    def play(self, move):
        self.runner.place += move[1]
        self.used[move[1]] += 1
        self.side, self.last = Side(1 - self.side.value), move[1]
    def utility(self, player):
        return -1 if player == self.side.value else 1
    def view(self):
        return pw.Heaps([self.runner.place])
"""

SHUTTLE = """
import plywise as pw

class Shuttle(pw.Game):
    repetition = "forbidden"
    def __init__(self):
        self.at, self.turn = 0, 0
    def to_move(self):
        return self.turn
    def legal_moves(self):
        return [1, 2, 5]
    def play(self, move):
        self.at, self.turn = (self.at + move) % 7, 1 - self.turn
    def utility(self, player):
        return -1 if player == self.turn else 1
"""

BEHIND = """
import plywise as pw

class Behind(pw.Game):
    LENGTH = 40
    def __init__(self):
        self.line = []
    def to_move(self):
        return len(self.line) % 2
    def legal_moves(self):
        return [] if self.line[:1] == [3] or len(self.line) == self.LENGTH else [0, 1, 2, 3]
    def play(self, move):
        self.line.append(move)
    def utility(self, player):
        loss = 1 if self.line == [3] else 10 + sum(self.line) % 5
        return loss if player else -loss
"""


def exported(game, folder, **options):
    pw.export(game, folder / "bot.py", **options)
    return runpy.run_path(str(folder / "bot.py"))


def alone(folder, code, typed=""):
    command = [sys.executable, "-S", "-I", "-c", f"import sys; sys.path.append('.')\n{code}"]
    return subprocess.run(command, cwd=folder, input=typed, capture_output=True, text=True)


@pytest.fixture(scope="module")
def race(tmp_path_factory):
    source, folder = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("bot")
    (source / "race.py").write_text(RULES)
    (source / "squares.py").write_text("EMPTY = object()\nSTEPS = [n % 3 + 1 for n in range(5000)]")
    assert run("export", f"{source}/race.py:length=11", "--out", folder / "bot.py").exit_code == 0
    return pw.load(source / "race.py", length=11), folder


def test_a_bot_needs_only_the_standard_library(race):
    done = alone(race[1], "import bot; print(bot.choose(bot.new_game()), bot.Race.__name__)")
    assert (done.stdout, done.stderr) == ("(<Side.LEFT: 0>, 3) Race\n", "")


def test_a_position_whose_attributes_were_set(race):
    code = "import bot; g = bot.new_game(); g.runner.place = 5; print(bot.choose(g)[1])"
    assert (done := alone(race[1], code)).stdout == "2\n" and not done.stderr


@pytest.mark.parametrize(
    "change, why",
    [
        ("g.used.update(dict.fromkeys(range(99), 0))", "self.used"),
        ("g.length = 2", "other options"),
    ],
)
def test_a_position_that_does_not_fit_gets_a_legal_move(race, change, why):
    code = f"import bot; g = bot.new_game(); {change}; print(bot.choose(g) in g.legal_moves())"
    assert (done := alone(race[1], code)).stdout == "True\n" and why in done.stderr


def test_a_position_that_does_not_fit_is_still_won(race):
    code = "import bot; g = bot.new_game(); g.runner.place = 8.0; print(bot.choose(g)[1])"
    assert (done := alone(race[1], code)).stdout == "3\n" and "self.runner" in done.stderr


def test_added_lines_may_use_any_name(race):
    code = "exec(open('bot.py').read()); time = sys = _values = 0; print(choose(new_game())[1])"
    assert alone(race[1], code).stdout == "3\n"


def test_behind_in_a_game_of_scores_it_takes_the_least_loss(tmp_path):
    (tmp_path / "behind.py").write_text(BEHIND)
    bot = exported(pw.load(tmp_path / "behind.py"), tmp_path, method="mcts")
    assert bot["choose"](bot["new_game"](), 0.05) == 3


def test_a_bot_draws_from_a_deck(tmp_path):
    bot = exported(pw.load(ROOT / "examples" / "harvest.py"), tmp_path)
    game = bot["new_game"]()
    for name in ("Scarecrow", "Orchard", "Manor"):
        game.play(next(card for card in game.legal_moves() if card.name == name))
    assert bot["choose"](game, 0.1).card.name == "Orchard"


def test_rules_changed_at_run_time_are_refused(tmp_path):
    (tmp_path / "behind.py").write_text(BEHIND)
    type(game := pw.load(tmp_path / "behind.py")).LENGTH = 20
    with pytest.raises(pw.Unsupported, match="set at run time"):
        pw.export(game, tmp_path / "bot.py")


def test_a_bot_is_a_player_for_the_librarys_own_class(race, capfd):
    game, folder = race
    assert pw.player(str(folder / "bot.py")).choose(game) == pw.solve(game).move
    assert "bot:" not in capfd.readouterr().err


def test_on_another_platform_it_says_what_it_is_for(tmp_path):
    other = "linux-aarch64" if os.uname().machine == "x86_64" else "linux-x86_64"
    pw.export(sample("tictactoe_xo"), tmp_path / "bot.py", platform=other)
    assert f"This bot was built for {other}" in alone(tmp_path, "import bot").stderr


@pytest.mark.parametrize(
    "name, method, plies",
    [
        ("tictactoe_xo", "alphabeta", 2),
        ("tictactoe_xo", "mcts", 3),
        ("tictactoe_xo", "maxn", 3),
        ("nim3p", "maxn", 3),
        ("kalah", "auto", 60),
        ("connect_four_lists", "auto", 34),
    ],
)
def test_its_moves_keep_the_value(tmp_path, capfd, name, method, plies):
    bot = exported(sample(name), tmp_path, method=method)
    assert len((tmp_path / "bot.py").read_text()) < 100_000
    for seed in range(6):
        game = wander(sample(name), plies + seed % 2, seed)
        if name == "tictactoe_xo" or pw.search(game, nodes=20_000, depth=50).proven:
            truth = pw.solve(game, all_moves=True)
            assert truth.moves[bot["choose"](game, 5)].value == truth.value
        assert bot["choose"](game, 0.001) in pw.legal_moves(game)
    assert "bot:" not in capfd.readouterr().err


@pytest.mark.parametrize("method", ["expectiminimax", "mcts"])
def test_dice(tmp_path, method):
    bot = exported(pw.load("pig", target=20), tmp_path, method=method)
    game = bot["new_game"]()
    with pytest.raises(ValueError, match="chance turn"):
        bot["choose"](game.after("roll"))
    assert bot["choose"](game.after("roll", 2), 0.2) == "roll"


@pytest.mark.parametrize("method", ["alphabeta", "mcts"])
def test_a_repetition_rule_sees_the_past(tmp_path, method):
    (tmp_path / "shuttle.py").write_text(SHUTTLE)
    game = pw.load(tmp_path / "shuttle.py")
    bot = exported(game, tmp_path, method=method)
    for plies in range(3, 9):
        position = wander(game, plies, seed=plies)
        truth = pw.solve(position, all_moves=True)
        for given in (position, bot["new_game"]().after(*pw.history(position))):
            assert truth.moves[bot["choose"](given, 5)].value == truth.value


def test_a_network_goes_with_it(tmp_path):
    game = pw.load("backgammon")
    bot = exported(game, tmp_path)
    position = game.after("3-1")
    assert position.move_name(bot["choose"](position, 0.2)) == "8/5 6/5"


def test_what_is_refused(tmp_path):
    (out := tmp_path / "mine.py").write_text("print('mine')")
    with pytest.raises(pw.FormatError, match="would be lost"):
        pw.export(sample("kalah"), out)
    with pytest.raises(pw.Unsupported, match="hides information"):
        pw.export(pw.load("kuhn"), tmp_path / "bot.py")
    text = (TESTS / "first_try" / "kalah.py").read_text()
    (tmp_path / "note.txt").touch()
    (tmp_path / "reads.py").write_text(f"open({str(tmp_path / 'note.txt')!r}).close()\n{text}")
    with pytest.raises(pw.Unsupported, match=r"does not run by itself.*note\.txt"):
        pw.export(pw.load(tmp_path / "reads.py"), tmp_path / "bot.py")
    assert out.read_text() == "print('mine')" and not (tmp_path / "bot.py").exists()


def test_the_manuals_referee_and_agent(tmp_path):
    page = (ROOT / "docs" / "bots.md").read_text()
    referee, agent = re.findall(r"^```py\n(.*?)^```", page, re.DOTALL | re.MULTILINE)
    pw.export(sample("connect_four_lists"), tmp_path / "bot.py")
    bot = (tmp_path / "bot.py").read_text()
    (tmp_path / "entry.py").write_text(bot + referee)
    done = alone(tmp_path, "import entry", typed="-1\n0\n0\n6\n")
    assert re.fullmatch(r"([0-6]\n){4}", done.stdout) and not done.stderr
    board = [0] * 28 + [2, 2, 0, 0, 0, 0, 0] + [1, 1, 1, 0, 0, 0, 0]
    pw.export(sample("connect_four_lists"), tmp_path / "bot.py")
    with pytest.raises(pw.FormatError, match="has been edited"):
        pw.export(sample("connect_four_lists"), tmp_path / "entry.py")
    (tmp_path / "entry.py").write_text(bot + agent)
    code = (
        "from types import SimpleNamespace as N; space = {}; exec(open('entry.py').read(), space); "
        f"print(list(space.values())[-1](N(board={json.dumps(board)}), N(rows=6, columns=7)))"
    )
    assert ((done := alone(tmp_path, code)).stdout, done.stderr) == ("3\n", "")
