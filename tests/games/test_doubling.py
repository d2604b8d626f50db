"""Backgammon's cube: its rules, its equities, its player and its files."""

import random
import re

import numpy as np
import pytest

import plywise as pw
from plywise.games.backgammon.equities import ODDS, Stakes, match_equity
from plywise.games.backgammon.notation import CENTRE
from plywise.games.backgammon.races import Race, rolls_needed
from support import data_file, run

START = "-b----E-C---eE---c-e----B-"
LAST_ROLL = "-A---A------------------a-"
"""The bottom player is off with 23 rolls of 36, and otherwise loses."""
SURE_GAMMON = "-A----------o-------------"


def at(board, cube="0:0", turn=1, dice="00", rest="0:0:0:0"):
    return pw.load("backgammon", position=f"XGID={board}:{cube}:{turn}:{dice}:{rest}:10")


def random_match(seed, **options):
    game, rng = pw.load("backgammon", **options), random.Random(seed)
    while moves := pw.legal_moves(game):
        game = game.after(rng.choices(moves, [0.03 if m == "double" else 1 for m in moves])[0])
    return game


def test_the_cube_passes_to_whoever_takes():
    game = pw.load("backgammon", cube=True).after("31", "8/5 6/5")
    assert (game.to_move(), pw.legal_moves(game)) == (1, ["roll", "double"])
    assert pw.outcome(game.after("double", "pass")) == (-1, 1)
    taken = game.after("double", "take", "21", "13/10")
    assert pw.outcome(taken.after("double", "drop")) == (2, -2)
    assert taken.after("roll", "21", "13/10").to_move() == pw.CHANCE
    assert pw.load("backgammon").after("31", "8/5 6/5").to_move() == pw.CHANCE


@pytest.mark.parametrize(
    ("cube", "rule", "points"), [("0:0", 0, 2), ("0:0", 1, 1), ("2:-1", 1, 8), ("1:1", 0, 4)]
)
def test_a_gammon_is_worth_twice_the_cube_but_for_the_jacoby_rule(cube, rule, points):
    game = at(SURE_GAMMON, cube, dice="21", rest=f"0:0:{rule}:0")
    assert pw.outcome(game.after("1/off")) == (points, -points)


def test_nobody_doubles_in_the_crawford_game_and_the_trailer_may_after_it():
    opening = ("31", "8/5 6/5")
    crawford = at(SURE_GAMMON, dice="21", rest="2:0:0:5").after("1/off")
    assert (crawford.score, crawford.after(*opening).to_move()) == ([4, 0], pw.CHANCE)
    later = at(SURE_GAMMON.swapcase()[::-1], turn=-1, dice="21", rest="4:0:1:5").after("1/off")
    assert (later.score, later.after(*opening).to_move()) == ([4, 2], 1)
    assert later.after("13", "8/5 6/5").to_move() == pw.CHANCE
    assert pw.outcome(later.after(*opening, "double", "drop")) is None
    assert pw.outcome(at(SURE_GAMMON, dice="21", rest="3:0:0:5").after("1/off")) == (1, -1)


def test_an_xgid_and_gnu_backgammons_ids_give_one_position():
    """GNU Backgammon gave these for it."""
    ours = at("-a--aBC-B---eD---c-e----BB", "1:-1", -1, "52", "2:4:0:7")
    theirs = pw.load("backgammon", cube=True, position="sDN4AGzgc/ABIg:UYnqACAAIAAE")
    assert (ours.position_id(), ours.dice) == (theirs.position_id(), theirs.dice)
    assert Stakes.of(ours.standing(), ours.turn) == Stakes.of(theirs.standing(), theirs.turn)
    assert Stakes.of(ours.standing(), 0) == (2, 1, (5, 3), False, False)
    plain = pw.load("backgammon", cube=False, position=f"XGID={START}:1:1:1:31:0:0:0:0:10")
    assert plain.position_id() == "4HPwATDgc/ABMA" and not hasattr(plain, "cube")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"match": 5, "score": (5, 0)}, "needs a match to more than 5"),
        ({"match": 5, "crawford": True}, "Crawford"),
        ({"match": 5, "jacoby": True}, "money play"),
        ({"match": 5, "cube": False}, "need the cube"),
        ({"match": 1000}, "limits"),
        ({"position": f"XGID={START}:0:0:1:B:0:0:0:0:10"}, "beaver"),
        ({"position": f"XGID={START}:1:-1:1:D:0:0:0:0:10"}, "no right"),
        ({"position": f"XGID={START[1:]}:0:0:1:00:0:0:0:0:10"}, "An XGID is like"),
        ({"position": f"XGID={START}:0:0:1:00:0:0:0:0:10", "match": 3}, "its own match"),
    ],
)
def test_what_cannot_be_played_is_refused(options, words):
    with pytest.raises(pw.FormatError, match=words):
        pw.load("backgammon", **options)


@pytest.mark.parametrize(("wins", "won", "lost"), [(0.5, 1, 1), (0.4, 1.3, 1.1), (0.65, 1.2, 1.4)])
def test_money_equities_are_janowskis(wins, won, lost):
    chances = np.array([0, lost - 1, 2 - lost, 2 - won, won - 1, 0])
    chances = chances * np.repeat([1 - wins, wins], 3)
    slope = won + lost + 0.5 * 0.68
    assert Stakes(2, 0, None).estimate(chances) == pytest.approx(
        2 * (wins * slope - lost), abs=0.01
    )
    theirs = wins * slope - lost - 0.5 * 0.68
    assert Stakes(2, 1, None).estimate(chances) == pytest.approx(2 * theirs, abs=0.01)
    centred = Stakes(1, CENTRE, None)
    assert centred.estimate(chances) == pytest.approx(-centred.estimate(chances[::-1]))


def test_the_match_equities_are_near_a_published_table():
    text = data_file("backgammon/Kazaross-XG2.xml").read_text("latin-1")
    rows = [list(map(float, re.findall(r"<me>\s*([0-9.]+)", row))) for row in text.split("<row>")]
    for own in range(1, 16):
        ours = [match_equity(own, other, 1 in (own, other)) / 2 + 0.5 for other in range(1, 16)]
        assert ours == pytest.approx(rows[own][:15], abs=0.006)
        assert match_equity(own, 1) / 2 + 0.5 == pytest.approx(rows[26][own - 1], abs=0.007)


def test_the_last_roll_is_a_double_and_a_take():
    found = pw.search(at(LAST_ROLL))
    values = {move: each.value for move, each in found.moves.items()}
    assert values == pytest.approx({"roll": 10 / 36, "double": 20 / 36})
    answer = pw.search(at(LAST_ROLL, dice="D"))
    assert (found.move, answer.move, answer.value) == ("double", "take", pytest.approx(-20 / 36))


@pytest.mark.parametrize(
    ("board", "cube", "turn", "roll", "double"),
    [
        ("-A----A------------aa-----", "0:0", -1, 0.168, 0.214),
        ("----A-A------------a----a-", "0:0", 1, 0.303, 0.501),
    ],
)
def test_small_bearoffs_agree_with_gnu_backgammon(board, cube, turn, roll, double):
    values = {move: each.value for move, each in pw.search(at(board, cube, turn)).moves.items()}
    assert values == pytest.approx({"roll": roll, "double": double}, abs=1e-3)


@pytest.mark.parametrize("dice", ["00", "D", "21"])
def test_a_bearoff_agrees_with_the_solver(dice):
    game = at("--A-A-A------------a-aa---", "2:-1", -1, dice)
    assert pw.search(game).values == pytest.approx(pw.solve(game).values)


@pytest.mark.parametrize(
    ("home", "rolls"), [((0, 0, 0, 0, 0, 14), 11.5025), ((2, 2, 2, 2, 3, 3), 7.6544)]
)
def test_the_one_sided_table_agrees_with_gnu_backgammon(home, rolls):
    table = rolls_needed()
    number = table.number([1, *home])
    assert table.means[number] == pytest.approx(rolls, abs=1e-4)
    assert table.chances[number] @ range(43) == pytest.approx(rolls, abs=1e-4)


@pytest.mark.parametrize("board", ["-AA--B--------------a-ab--", "-B-----------------a-a----"])
@pytest.mark.parametrize("rolls", range(3))
def test_a_race_agrees_with_the_solver(board, rolls):
    def won(game, move):
        chances = Race.of(game).chances(move, rolls, None)[..., 3]
        for _ in range(rolls):
            chances = chances @ ODDS
        return 2 * chances - 1

    game = pw.load("backgammon", position=f"XGID={board}:0:0:-1:00:0:0:0:0:10", cube=False)
    exact = pw.solve_all(game)
    assert won(game, None) == pytest.approx(exact.result().values[1], abs=2e-3)
    for move in (rolled := game.after("61")).legal_moves():
        wanted = exact.result(rolled.after(move)).values[1]
        assert won(rolled, move) == pytest.approx(wanted, abs=2e-3)


def test_many_checkers_on_the_lowest_points_are_solved_exactly():
    found = pw.search(at("-AE-------------------abc-", "1:1"))
    values = {move: each.value / 2 for move, each in found.moves.items()}
    assert values == pytest.approx({"roll": 0.661, "double": 0.794}, abs=1e-3)


def test_a_long_bearoff_is_played_from_the_table():
    found = pw.search(at("-BBBBCC------------ccbbbb-", dice="61"))
    assert found.line_names == ["6/off 1/off"] and found.nodes < 10_000


def test_a_drop_by_the_first_player_is_written_as_gnu_backgammon_needs():
    game = pw.load("backgammon", match=3).after("13", "8/4", "roll", "31", "8/4", "double", "drop")
    assert re.search(r"Drops +Wins 1 point\n", text := pw.dumps(game.after("61"), "mat"))
    assert pw.history(pw.loads(text, number=2)) == [(6, 1)]


def test_the_player_knows_the_score():
    assert pw.search(at(START)).move == "roll"
    assert pw.search(at(START, rest="1:4:0:5")).move == "double"
    assert pw.search(at(SURE_GAMMON)).move == "roll"
    assert pw.search(at(SURE_GAMMON, rest="0:0:1:0"), nodes=1).value == pytest.approx(1, abs=0.02)
    opening = at(START, dice="31", rest="0:0:0:7")
    assert opening.move_name(pw.search(opening).move) == "8/5 6/5"


@pytest.mark.parametrize(
    ("name", "results"),
    [
        ("charlot1-charlot2_7p_2025-11-08-2305", ["0-2", "2-0", "4-0", "3-0"]),
        ("gnubg-selfplay-3pt", ["0-2", "1-0", "0-2"]),
    ],
)
def test_real_matches_replay(name, results):
    records = list(pw.read_records(data_file(f"backgammon/{name}.mat")))
    assert [each.error or each.result for each in records] == results
    for each in records:
        assert pw.history(pw.loads(pw.dumps(each.game, "mat"))) == pw.history(each.game)


@pytest.mark.parametrize(
    "options", [{"match": 5}, {"match": 2}, {"cube": True, "jacoby": True}, {}]
)
@pytest.mark.parametrize("seed", range(3))
def test_a_match_is_written_and_read_back(options, seed, tmp_path):
    game = random_match(seed, **options)
    (path := tmp_path / "match.mat").write_text(pw.dumps(game, "mat"), "utf-16")
    records = list(pw.read_records(path))
    assert [move for each in records for move in pw.history(each.game)] == pw.history(game)
    assert pw.outcome(records[-1].game) == pw.outcome(game) == pw.outcome(pw.loads(pw.dumps(game)))


def test_other_programs_spellings_and_a_wrong_move():
    text = (
        "3 point match\nGame 1\nAnn : 0\tBo : 0\n1) 66: 24/18(2)\n\nGame 2\nAnn : 0   Bo : 1\n"
        "1) 21: 13/11 6/5\t64: 24/20* 24/18\n2) 66: Cannot Move   Doubles => 2\n3) Passes\n"
    )
    assert pw.loads(text, number=2).score == [0, 2]
    with pytest.raises(pw.FormatError, match="Game 1, move 1"):
        pw.loads(text)


def test_the_cube_in_the_terminal():
    spot = ("--position", f"XGID={LAST_ROLL}:1:1:1:00:0:0:0:0:10", "--seed", 1)
    shown = run("play", "backgammon", *spot, typed="double\nquit\n").output
    assert "Cube: 2, with X" in shown and "plays take" in shown and "Cube: 4, with O" in shown


@pytest.mark.parametrize("method", ["auto", "specialist"])
def test_a_depth_limits_the_rolls_that_the_network_looks_ahead(method):
    game = at(START, dice="31")
    found = [pw.search(game, method=method, depth=depth, seconds=60) for depth in (1, 3, 5, 9)]
    assert {(each.method, each.line_names[0]) for each in found} == {("specialist", "8/5 6/5")}
    assert found[0].nodes < found[1].nodes < found[2].nodes == found[3].nodes
    assert found[2].value == pw.search(game, seconds=60).value


def test_a_depth_with_an_evaluation_is_for_a_general_search():
    found = pw.search(at(START, dice="31"), depth=1, weights="linear")
    assert found.method == "expectiminimax"
