"""Stale work is never believed, and no file of the user's is written over."""

import json
import shutil

import pytest

import plywise as pw
from support import TESTS, run

pytestmark = pytest.mark.filterwarnings("ignore::plywise.TrainingWarning")
RULES = """
import json, pathlib
import plywise as pw

PRIZE = json.loads(pathlib.Path(__file__).with_name("prize.json").read_text())

class Pile(pw.Game):
    feature_weights = {"rest": 1.0}
    def __init__(self, needed=8):
        self.needed, self.stones, self.turn, self.run = needed, 48, 0, 0
    def to_move(self):
        return self.turn
    def is_over(self):
        return self.run == self.needed or not self.stones
    def legal_moves(self):
        return [n for n in (1, 2, 3) if n <= self.stones]
    def play(self, move):
        if self.turn == 0:
            self.run = self.run + 1 if move == 1 else 0
        self.stones, self.turn = self.stones - move, 1 - self.turn
    def utility(self, player):
        return (PRIZE if self.stones else 1) * (-1 if player == self.turn else 1)
    def features(self, player):
        return {"rest": (1 if player == self.turn else -1) * (1 if self.stones % 4 else -1)}
"""
TRAIN = ("train", "pile.py", "--games", 8, "--nodes", 20, "--threads", 1)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pile.py").write_text(RULES)
    (tmp_path / "prize.json").write_text("1")
    return tmp_path


def change_the_prize(folder):
    (folder / "prize.json").write_text("-1")
    (folder / "pile.py").write_text(RULES + "# One process runs the same text only once.")


def test_a_checkpoint_is_for_its_options_its_code_and_its_data(folder):
    def solved(**options):
        return pw.solve(pw.load("pile.py", **options), checkpoint="kept").value

    assert solved(needed=11) == 1
    with pytest.raises(pw.FormatError, match="other rules"):
        solved(needed=13)
    (folder / "pile.py").write_text("# Only a comment is new.\n" + RULES)
    assert solved(needed=11) == 1
    (folder / "pile.py").write_text(RULES.replace("PRIZE if", "-PRIZE if"))
    with pytest.raises(pw.FormatError, match="other rules"):
        solved(needed=11)
    change_the_prize(folder)
    with pytest.raises(pw.FormatError, match="other rules"):
        solved(needed=11)


def test_the_commands_own_checkpoint_is_discarded_after_an_edit(folder):
    from plywise.engines.solve.checkpoints import usual_place

    spec = "pile.py:needed=11"
    pw.solve(pw.load(spec), checkpoint=(stale := usual_place(pw.load(spec), hooks=True)))
    assert stale.exists()
    change_the_prize(folder)
    assert json.loads(run("solve", spec, "--json").stdout)["value"] == -1
    assert not stale.exists()
    usual_place(pw.load(spec), hooks=True).write_text("damaged")
    assert json.loads(run("solve", spec, "--json").stdout)["value"] == -1


def test_a_log_is_for_the_players_as_they_were(folder):
    def played(move, games):
        (folder / "mine.py").write_text(f"def choose(game):\n    return min({move}, game.stones)\n")
        return pw.match(pw.load("pile.py"), ["mine.py", "random"], games=games, log="log.jsonl")

    first = played(1, 2).games
    assert played(1, 4).games[:2] == first
    with pytest.raises(pw.FormatError, match=r"mine.* has changed"):
        played(2, 4)


@pytest.mark.parametrize("make", [str, pw.player])
def test_a_name_does_not_hide_a_players_options(make):
    def played(depth):
        players = {"mine": make(f"alphabeta:depth={depth}"), "other": "random"}
        return pw.match(pw.load("pile.py"), players, games=2, log="log.jsonl").games

    assert played(1) == played(1)
    with pytest.raises(pw.FormatError, match="mine has changed"):
        played(2)


def test_a_file_that_a_rule_opens_is_part_of_the_rules(folder):
    reading = "json.loads(pathlib.Path('data', f'{0}.json').read_text())"
    (folder / "lazy.py").write_text(RULES.replace("(PRIZE if", f"({reading} if"))
    (folder / "data").mkdir()
    (folder / "data" / "0.json").write_text("1")
    assert pw.solve(pw.load("lazy.py", needed=11), checkpoint="kept", native=False).value == 1
    (folder / "data" / "0.json").write_text("-1")
    with pytest.raises(pw.FormatError, match="other rules"):
        pw.solve(pw.load("lazy.py", needed=11), checkpoint="kept", native=False)


def test_training_does_not_go_on_after_the_features_are_edited(folder):
    assert run(*TRAIN, "--out", "tuned").exit_code == 0
    (folder / "pile.py").write_text(RULES.replace("% 4", "% 3"))
    assert "features were edited" in run(*TRAIN, "--out", "tuned").stderr


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("pile.py", ("solve", "pile.py", "--out")),
        ("book-1.plywise", ("solve", "nim", "--out")),
        ("td-1.plywise", (*TRAIN, "--out")),
        ("prize.json", (*TRAIN, "--out")),
        ("solution-1.plywise", ("book", "nim")),
        ("match-1.jsonl", ("endgames", "checkers", "--pieces", 2)),
        ("kuhn.efg", ("equilibrium", "kuhn.efg", "--out")),
        ("kuhn.efg", ("equilibrium", "kuhn.efg", "--export")),
        ("cfr-1.plywise", ("equilibrium", "deterrence", "--draw")),
        ("pile.py", ("explain", "pile.py", "--format", "text", "--out")),
    ],
)
def test_only_force_replaces_a_file_of_another_kind_or_game(folder, name, command):
    (folder / "kuhn.efg").write_text(pw.dumps(pw.load("kuhn"), "efg") + "\n\n")
    if not (folder / name).exists():
        shutil.copy(TESTS / "stored" / name, folder)
    before, refused = (folder / name).read_bytes(), run(*command, name)
    assert (refused.exit_code, (folder / name).read_bytes()) == (2, before)
    assert f"{name} would be lost" in refused.stderr
    assert run(*command, name, "--force").exit_code == 0
    assert (folder / name).read_bytes() != before


def test_our_own_file_is_replaced_unless_it_is_another_games():
    for _ in range(2):
        pw.solve_all(pw.load("nim")).save("nim.plywise")
        assert run("explain", "nim", "--out", "tree.svg").exit_code == 0
    with pytest.raises(pw.FormatError, match="holds the solution of Nim"):
        pw.solve_all(pw.load("nim", misere=True)).save("nim.plywise")


def test_weights_that_were_edited_are_kept(folder):
    assert run(*TRAIN, "--out", "tuned.json").exit_code == 0
    assert run(*TRAIN, "--games", 16, "--out", "tuned.json").exit_code == 0
    (folder / "tuned.json").write_text('{"rest": 7}')
    assert "has been edited" in run(*TRAIN, "--games", 24, "--out", "tuned.json").stderr
    assert (folder / "tuned.json").read_text() == '{"rest": 7}'
