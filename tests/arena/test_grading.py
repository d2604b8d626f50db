"""Grading, and the checks of an evaluation that it shares with `check` and `match`."""

import csv
import sys

import pytest

import plywise as pw
from hand_ins import BROKEN, CENTRE, HEAD, RULES, lines_of_four
from plywise.arena.grading import exam, supervising
from plywise.arena.specs import load_evaluation
from support import TESTS, run

QUICK = {"depth": 2, "games": 40, "opponents": ["random", "uct:nodes=40"]}
FORMULA = "=1+1 <b>"
SOUND = {
    "lines": lines_of_four(),
    "centre": f"{HEAD}    return {CENTRE}\n",
    "prints": f"print('hello')\n{HEAD}    print('<i>', player)\n    return {CENTRE}\n",
    "interpreted": f"import zlib\n{HEAD}    zlib.crc32(b'%d' % player)\n    return {CENTRE}\n",
    FORMULA: f"from connect_four_lists import ROWS\n{HEAD}    return ROWS * ({CENTRE})\n",
}
# No sampled position has these discs, so only a search meets the fault.
RARELY = "len(game.columns[0]) == 6 and len(game.history) < 12"
LATE = {
    ("hang", 3): f"{HEAD}    n = 0\n    while {RARELY}: n = 1 - n\n    return {CENTRE} + n\n",
    ("raises", 2): f"{HEAD}    n = 1 // (not ({RARELY}))\n    return {CENTRE} + n\n",
}


def written(folder, texts):
    for name, text in texts.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / f"{name}.py").write_text(text)
    return [folder / f"{name}.py" for name in texts]


@pytest.fixture(scope="module")
def game():
    return pw.load(RULES)


@pytest.fixture(scope="module")
def graded(game, tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    written(folder, SOUND | {f"{kind} {line}": text for (kind, line), text in BROKEN.items()})
    files = [folder, RULES, folder / "absent.py"]
    with pytest.MonkeyPatch.context() as patch:  # A busy machine is slow to fill the usual limit.
        patch.setattr(supervising, "_MOST_BYTES", 600 << 20)
        return pw.grade(game, files, out=folder / "out", **QUICK), folder


@pytest.mark.parametrize(("kind", "line"), BROKEN)
def test_each_fault_is_named_with_its_line_and_costs_the_mark(graded, kind, line):
    grade = graded[0][f"{kind} {line}"]
    line = None if kind == "memory" and sys.platform == "win32" else line
    assert (grade.problems[0].kind, grade.problems[0].line) == (kind, line)
    assert grade.score == 0 and not grade.ok


def test_equal_evaluations_get_equal_marks_however_they_are_run(graded):
    grades = graded[0]
    alike = [grades[name] for name in SOUND if name != "lines"]
    assert len({(each.score, *each.by_opponent.values()) for each in alike}) == 1
    assert [each.native for each in alike] == [True, True, False, True]
    assert [each.kind for each in grades["prints"].problems] == ["prints"]
    assert grades.cross_table["centre", "interpreted"] == 0.5
    assert grades.cross_table["lines", "centre"] == 1 - grades.cross_table["centre", "lines"] > 0.5
    assert {each.name for each in grades.grades[: len(SOUND)]} == set(SOUND)


def test_a_mark_depends_only_on_the_file_and_the_seed(game, graded):
    grades, folder = graded
    (alone,) = pw.grade(game, folder / "centre.py", workers=1, **QUICK)
    own = grades["centre"]
    assert (alone.by_opponent, alone.solved, alone.lost) == (own.by_opponent, own.solved, own.lost)


def test_the_files_hold_the_marks_as_text(game, graded):
    grades, folder = graded
    with (folder / "out" / "grades.csv").open(encoding="utf-8-sig") as file:
        rows = {row["name"]: row for row in csv.DictReader(file)}
    assert len(rows) == len(SOUND) + len(BROKEN) + 1
    assert float(rows[f"'{FORMULA}"]["score"]) == pytest.approx(grades[FORMULA].score, abs=1e-4)
    assert "no such file" in rows["absent"]["problems"] and not rows["lines"]["problems"]
    pages = [each.read_text() for each in (folder / "out").rglob("*.html")]
    assert len(pages) == len(rows) + 1
    assert not any("<b>" in page or "<i>" in page for page in pages)
    lost = pw.loads((folder / "out" / "pages" / "centre.json").read_text(), game)
    assert pw.outcome(lost)[grades["centre"].lost.seat] < 0


def test_one_file_does_not_replace_the_marks_of_a_class(game, graded):
    folder = graded[1]
    with pytest.raises(pw.FormatError, match="marks for others"):
        pw.grade(game, folder / "centre.py", out=folder / "out")


def test_solved_positions_agree_with_the_solver():
    game = pw.load("connect-four")
    paper = exam.Exam(
        game, exam.search_for(game, 4, None), {"any": pw.player("random")}, 80, 0, None
    )
    solved = exam.with_positions(paper, 2).solved
    assert len(solved) > 30
    for line, keeping in solved:
        exact = pw.solve(game.after(*line), all_moves=True, shortest=False)
        assert keeping == {move for move, each in exact.moves.items() if each.value == exact.value}
        assert len(keeping) < len(exact.moves)


def test_a_fault_that_only_a_search_meets_is_found_too(game, tmp_path):
    files = written(tmp_path, {kind: text for (kind, _), text in LATE.items()})
    grades = pw.grade(game, files, **QUICK | {"depth": 4})
    assert {(each.problems[0].kind, each.problems[0].line) for each in grades} == set(LATE)
    assert all(each.call_seconds and each.score == 0 for each in grades)


def test_files_of_one_name_keep_their_own_helpers(game, tmp_path):
    text = f"import helpers\n{HEAD}    return helpers.judge(game, player)\n"
    files = written(tmp_path, {"a/mine": text, "b/mine": text})
    helpers = {"a/helpers": SOUND["lines"], "b/helpers": f"{HEAD}    return 0\n"}
    written(tmp_path, {n: each.replace("evaluate", "judge") for n, each in helpers.items()})
    position = game.after(3)
    assert [bool(load_evaluation(str(each))(position, 0)) for each in files] == [True, False]
    assert pw.grade(game, files, **QUICK).cross_table["a/mine", "b/mine"] > 0.6


def test_imports_find_the_rules_and_the_libraries_whatever_else_is_handed_in(game, tmp_path):
    texts = {
        "plain": SOUND["centre"],
        "typed": f"import connect_four_lists as c\n{HEAD}"
        f"    return ({CENTRE}) * isinstance(game, c.ConnectFour)",
        "library": "import sys, timeit\nsys.stdout.reconfigure(encoding='utf-8')\n"
        + SOUND["centre"],
        "late": f"{HEAD}    from beside import evaluate\n    return evaluate(game, player)\n",
    }
    files = written(tmp_path, texts)
    written(tmp_path, {"timeit": "(", "connect_four_lists": "(", "beside": SOUND["centre"]})
    grades = pw.grade(game, files, **QUICK)
    assert all(each.ok for each in grades) and len({each.score for each in grades}) == 1


def test_an_evaluation_that_imports_the_rules_gets_the_same_classes(tmp_path):
    mine = f"from own_rules import ConnectFour\n{HEAD}    return type(game) is ConnectFour\n"
    rules, file = written(tmp_path, {"own_rules": RULES.read_text(), "mine": mine})
    game = pw.load(rules)
    assert load_evaluation(str(file))(game, 0)


@pytest.mark.parametrize("rules", ["pig_to_20", "nim3p"])
def test_dice_and_a_third_player(rules, tmp_path):
    (file,) = written(tmp_path, {"mine": f"{HEAD}    return 0\n"})
    (grade,) = pw.grade(pw.load(TESTS / "first_try" / f"{rules}.py"), file, **QUICK)
    assert grade.ok and grade.games >= 40 and 0 < grade.score < 1 and grade.solved is None


def test_hidden_games_are_refused():
    with pytest.raises(pw.Unsupported, match="hide nothing"):
        pw.grade(pw.load("kuhn"), ["mine.py"])


def test_check_and_match_name_a_faulty_evaluation(game, tmp_path):
    faulty = {"meddles": BROKEN["query-changes", 4], "one_side": BROKEN["evaluation-side", 2]}
    files = written(tmp_path, faulty | {"sound": SOUND["centre"]})
    assert "meddles.py, line 4" in run("check", RULES, "--evaluate", files[0], "--games", 20).output
    assert pw.check(game, evaluate=load_evaluation(str(files[2])), games=60).ok
    with pytest.warns(pw.MatchWarning) as caught:
        pw.match(game, files, depth=1, games=2)
    said = [str(each.message) for each in caught if "is faulty" in str(each.message)]
    assert len(said) == 2 and "changes the position" in said[0] and "wrong side" in said[1]
