"""The command, as a user runs it."""

import json
import math

import pytest

from support import ROOT, TESTS, run


def test_games():
    assert set(json.loads(run("games", "--json").stdout)) == {
        "tic-tac-toe",
        "nim",
        "connect-four",
        "reversi",
        "ghost",
        "go",
        "backgammon",
        "gomoku",
        "pig",
        "snakes-and-ladders",
        "chess",
        "checkers",
        "centipede",
        "deterrence",
        "holdem",
        "kuhn",
        "leduc",
        *("battleship", "guess-who", "bridge", "scrabble"),
    }
    assert "connect-four:width=7,height=6" in run("games").stdout


def test_best_prints_progress_apart_from_its_answer():
    result = run("best", "connect-four", "--moves", "4 4 5 5", "--depth", 5)
    assert "wins in 3 plies" in result.stdout
    assert "depth  2" in result.stderr
    assert "depth  2" not in result.stdout


def test_best_as_json():
    fields = json.loads(run("best", "tic-tac-toe", "--position", "XO./X../...", "--json").stdout)
    assert (fields["move"], fields["value"], fields["values"], fields["proven"]) == (
        6,
        -1,
        [1, -1],
        True,
    )
    assert {"line", "moves", "depth", "nodes", "seconds", "native", "method"} <= fields.keys()


def test_an_infinite_value_is_still_json():
    text = run("best", f"{TESTS / 'first_try' / 'isolation.py'}:width=3,height=3", "--json").stdout
    assert math.isinf(json.loads(text, parse_constant=pytest.fail)["value"])


def test_perft():
    assert (
        run("perft", "reversi", 4).stdout == run("perft", "reversi", "--depth", 4).stdout == "244\n"
    )


def test_check_sets_the_exit_status():
    good, bad = (
        run("check", ROOT / "examples" / "pawns.py"),
        run("check", f"{TESTS / 'checks' / 'test_check.py'}:Stuck"),
    )
    assert (good.exit_code, bad.exit_code) == (0, 1)
    assert "native, compiled" in good.stdout
    assert "no legal moves" in bad.stdout


def test_play_with_hint_undo_and_save(tmp_path):
    saved = tmp_path / "my game.json"
    typed = (
        f"hint\n3,1\nundo\n9,9\nlevel 9\n1,2\nsave {saved}\nsave {saved}\n" + "1,1\n2,1\n3,1\n" * 9
    )
    result = run("play", "nim:heaps=2,1,1", typed=typed)
    for words in (
        "Hint: 1,2",
        "Legal moves: 1,1 1,2 2,1 3,1",
        "level 9",
        "exists already",
        "You win",
    ):
        assert words in result.stdout
    assert json.loads(saved.read_text())["moves"][0] == "1,2"
    assert "wins in 1 ply" in run("best", saved).stdout


def test_watching_a_game_with_dice():
    result = run(
        "play", TESTS / "first_try" / "pig_to_20.py", "--seat", 0, "--level", 3, "--seed", 1
    )
    assert "Chance:" in result.stdout
    assert " wins. Payoffs" in result.stdout


def test_a_games_text_is_not_markup(tmp_path):
    rules = tmp_path / "rules.py"
    rules.write_text(
        (TESTS / "first_try" / "kalah.py")
        .read_text()
        .replace('"[%2d] %s', '"[/bold] :smile: [%2d] %s')
    )
    assert "[/bold] :smile:" in run("best", rules, "--depth", 1).stdout


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["best", "revers"], "Did you mean 'reversi'"),
        (
            ["best", "reversi", "--moves", "f5 a1"],
            "Move 2: 'a1' is not a legal move. Legal moves: f4 d6 f6",
        ),
        (["best", "nim", "--method", "ismcts"], "hide information"),
        (["perft", "nim:heap=3"], "Did you mean 'heaps'"),
        (["play", "nim", "--seat", "3"], "--seat must be"),
        (["best", "nothing.json"], "Cannot read nothing.json"),
        (
            ["best", f"{TESTS / 'support.py'}:BadIndex", "--depth", "40"],
            "self.cells[self.steps] = 1",
        ),
    ],
)
def test_a_mistake_gives_a_message_and_status_2(arguments, words):
    result = run(*arguments)
    assert result.exit_code == 2
    assert words in result.stderr


def test_a_file_that_does_not_load(tmp_path):
    (tmp_path / "broken.py").write_text("import plywise\nclass Broken(plywise.Game)\n")
    result = run("check", tmp_path / "broken.py")
    assert result.exit_code == 2
    assert "line 2" in result.stderr
