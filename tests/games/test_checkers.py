"""Checkers: published counts, its notations, and its endgame database."""

import random

import pytest

import plywise as pw
from endgame_referee import all_indices, disagreements
from support import data_file, run, wander


def at(fen):
    return pw.load("checkers", position=fen)


def names(game):
    return sorted(map(game.move_name, pw.legal_moves(game)))


def test_perft():
    published = [7, 49, 302, 1469, 7361, 36768, 179740, 845931, 3963680, 18391564]
    assert [
        pw.perft(pw.load("checkers", draws=False), depth, native="require")
        for depth in range(1, 11)
    ] == published


def test_jumps():
    assert names(at("B:W26,27:B22")) == ["22x31"]
    game = at("B:W6,7,14,15:B2")
    assert names(game) == ["2x11x18", "2x9x18"]
    with pytest.raises(pw.IllegalMove, match="ambiguous"):
        game.after("2x18")
    assert at("B:W6,7,14,15:BK2").after("2x9x18x11x2").fen() == "W:W:BK2"


@pytest.mark.parametrize(
    ("fen", "words"),
    [
        ("B:W33:B1", "no square"),
        ("B:W5:B5", "two pieces"),
        ("B:W1:B9", "crowned"),
        ("X", "side to move"),
        ("B:W5-20:B1", "16 pieces"),
    ],
)
def test_an_impossible_fen_says_why(fen, words):
    with pytest.raises(pw.FormatError, match=words):
        at(fen)


def test_pdn_round_trip():
    game = wander(at("W:W21-32:B1-8,K12"), 60, 1)
    assert pw.history(pw.loads(pw.dumps(game, "pdn"))) == pw.history(game)
    with pytest.raises(pw.FormatError, match=r"Game 1, move 1\. 2x18: it could be"):
        pw.loads('[FEN "B:W6,7,14,15:B2"]\n1. 2x18 *')


def test_no_move_is_silently_lost(tmp_path):
    (path := tmp_path / "games.pdn").write_text("1. 11 - 15 23 - 19 0-0\n\n1. 1115 2319 *")
    first, second = pw.read_records(path)
    assert len(pw.history(first.game)) == 2 and "1115" in second.error


def test_real_files_replay():
    for name, count, faulty, doubtful in (
        ("tinsley", 724, [541], []),
        ("OCA_2.0", 43, [], []),
        ("inferno", 68, [], []),
        ("tricks-traps-and-shots", 91, [], [57, 90]),
        ("beginner", 58, [], [10]),
    ):
        records = list(pw.read_records(data_file(f"checkers/{name}.pdn")))
        assert (
            len(records),
            [r.number for r in records if r.error],
            [r.number for r in records if r.warnings],
        ) == (count, faulty, doubtful)
        assert all("move 62. 32-28" in each.error for each in records if each.error)


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    path = tmp_path_factory.mktemp("endgames") / "three pieces"
    assert run("endgames", "checkers", path, "--pieces", 3).exit_code == 0
    return path


def test_entries_agree_with_their_successors(database):
    wrong, count = disagreements(database, random.Random(0).sample(all_indices(3), 20_000))
    assert wrong == [] and count > 15_000


def test_the_counts_are_chinooks(tmp_path):
    """With both sides on the board: 3,488 positions of two pieces, and 196,032 of three."""
    game, path = pw.load("checkers"), tmp_path / "endgames"
    assert pw.build_endgames(game, path, pieces=2).positions == 3_488
    assert pw.build_endgames(game, path, pieces=3, threads=2).positions == 3_488 + 196_032


def test_a_database_agrees_with_a_table_of_all_positions(database):
    start = pw.load("checkers", position="W:W22,30:B7", draws=False)
    solution, rng = pw.solve_all(start), random.Random(0)
    values = set()
    for row in rng.sample(range(len(solution)), 60):
        game = solution.position(row)
        found = pw.solve(game, endgames=database)
        values.add(found.value)
        assert found.value == solution.result(game).value
        if found.move is not None:
            assert solution.result(game).moves[found.move].value == found.value
    assert values == {-1, 0, 1}


@pytest.mark.parametrize("method", ["auto", "perfect"])
@pytest.mark.parametrize("position", ["W:WK29,K30:BK1", "W:W29,30:BK1"])
def test_a_won_ending_is_won(database, method, position):
    game = pw.load("checkers", position=position, draws=False)
    assert pw.solve(game, endgames=database).value == 1
    winner = pw.player(method, endgames=database, **{"depth": 1} if method == "auto" else {})
    players = pw.player("perfect", book=pw.solve_all(game)), winner
    while pw.outcome(game) is None and len(pw.history(game)) < 120:
        game = game.after(players[game.to_move()].choose(game))
    assert pw.outcome(game) == (-1, 1)


def test_solve_searches_into_the_database(database):
    game = pw.load("checkers", position="W:WK18,K19,K23:BK10,K11", draws=False)
    found = pw.search(game, depth=1, endgames=database)
    assert not found.proven
    game = pw.load("checkers", position="B:WK15,K32:BK10,K11", draws=False)
    assert pw.solve(game, endgames=database, seconds=20).value == 1
    with pytest.raises(pw.Unsupported, match="draws=False"):
        pw.solve(at("W:WK29,K30:BK1"), endgames=database)


def test_a_build_goes_on_after_ctrl_c(database, tmp_path):
    game, path, shares = pw.load("checkers"), tmp_path / "endgames", []

    def interrupt(words):
        if float(words.partition("%")[0]) > 30:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        pw.build_endgames(game, path, pieces=3, on_progress=interrupt)
    assert not path.exists()
    pw.build_endgames(game, path, pieces=3, on_progress=shares.append)
    assert float(shares[0].partition("%")[0]) > 10
    assert path.read_bytes() == database.read_bytes() and list(tmp_path.iterdir()) == [path]


def test_what_cannot_be_built_or_used_is_refused(database, tmp_path):
    with pytest.raises(pw.LimitExceeded, match="positions"):
        pw.build_endgames(pw.load("checkers"), tmp_path / "x", pieces=7)
    with pytest.raises(pw.Unsupported, match="endgame_index"):
        pw.search(pw.load("nim"), endgames=database)
    with pytest.raises(pw.FormatError, match="no endgame database"):
        pw.search(pw.load("checkers"), endgames=tmp_path / "x")
