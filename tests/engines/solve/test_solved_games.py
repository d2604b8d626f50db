"""The built-in games' solutions, against published figures and independent checks."""

import functools
import itertools
import operator
import random

import numpy as np
import pytest

import plywise as pw
from gomoku_referee import longest_defence
from plywise.engines.solve import textbook as twins
from support import data_file, sample, wander


@pytest.mark.parametrize(
    ("name", "count"),
    [("L3_R1", 150), ("L2_R1", 150), ("L2_R2", 60), ("L1_R1", 60), ("L1_R2", 20), ("L1_R3", 1)],
)
def test_connect_four_scores(name, count):
    for row in data_file(f"connect4/Test_{name}").read_text().splitlines()[:count]:
        moves, score = row.split()
        result = pw.solve(pw.load("connect-four", position=moves), book=False)
        winners_discs = (len(moves) + (result.plies or 0) + 1) // 2
        assert result.value * (22 - winners_discs) == int(score), moves


def test_connect_four_is_not_searched_by_dives():
    """They suit Reversi. Here they would more than double the nodes."""
    assert pw.solve(pw.load("connect-four", position="474362661"), book=False).nodes < 3_000_000


@pytest.mark.parametrize(
    ("width", "height"), [(4, 4), (5, 4), (6, 4), (4, 5), (5, 5), (6, 5), (4, 6), (5, 6)]
)
def test_small_connect_four_boards(width, height):
    result = pw.solve(pw.load("connect-four", width=width, height=height))
    assert (result.value, result.plies) == ((-1, 24) if (width, height) == (6, 4) else (0, None))


def test_the_empty_board_by_the_book():
    result = pw.solve(pw.load("connect-four"), all_moves=True, seconds=30)
    assert [each.value for each in result.moves.values()] == [-1, -1, 0, 1, 0, -1, -1]
    assert (result.move, result.plies) == (4, 41)


@pytest.mark.parametrize(
    ("spec", "plies"),
    [
        ("connect-four", 20),
        ("connect-four:width=5,height=5", 7),
        ("connect-four:width=6,height=4", 6),
        ("connect-four:width=5,height=7", 15),
        ("connect-four:width=9,height=7", 44),
        ("gomoku:width=4,height=4,k=3", 2),
        ("gomoku:width=5,height=4,k=4", 7),
        ("gomoku:width=6,height=3,k=3,rule=exact", 5),
        ("gomoku:width=1,height=12,k=3", 2),
        ("gomoku:width=12,height=1,k=2,rule=exact", 2),
        ("reversi:size=6", 21),
        ("reversi", 50),
    ],
)
def test_a_games_knowledge_changes_no_answer(spec, plies):
    compared = 0
    for seed in range(12):
        game = wander(pw.load(spec), plies + seed % 3, seed)
        try:
            plain = pw.solve(game, hooks=False, all_moves=True, seconds=0.5)
        except pw.LimitExceeded:
            continue
        assert pw.solve(game, all_moves=True, shortest=True).moves == plain.moves, pw.history(game)
        compared += 1
    assert compared >= 3


def test_counts_of_positions():
    solution = pw.solve_all(pw.load("tic-tac-toe"))
    assert len(solution) == 5478
    assert [row.positions for row in solution.by_ply()] == [
        1,
        9,
        72,
        252,
        756,
        1260,
        1520,
        1140,
        390,
        78,
    ]
    assert (solution.by_ply()[9].won, solution.by_ply()[9].drawn) == (62, 16)
    assert len(pw.solve_all(pw.load("connect-four", width=5, height=4))) == 3_945_711


@pytest.mark.parametrize("misere", [False, True])
def test_nim_follows_the_xor_rule(misere):
    solution = pw.solve_all(pw.load("nim", heaps=(3, 4, 6), misere=misere))
    for game in map(solution.position, range(len(solution))):
        wins = functools.reduce(operator.xor, game.heaps) != 0
        wins ^= misere and max(game.heaps) <= 1
        assert solution.result(game).value == pw.solve(game).value == (1 if wins else -1)


def test_ghost_is_won_by_h_and_n():
    result = pw.solve(pw.load("ghost", words=data_file("words/enable1.txt")), all_moves=True)
    assert [letter for letter, each in result.moves.items() if each.value > 0] == ["h", "n"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "latin-1"])
def test_a_word_list_as_people_save_it(tmp_path, encoding):
    path = tmp_path / "my words.txt"
    path.write_bytes(" Café \r\n\r\nTABLE\r\ntables\r\nit's\r\ncat\r\n".encode(encoding))
    result = pw.solve(pw.load("ghost", words=path), all_moves=True)
    assert {m: (each.value, each.plies) for m, each in result.moves.items()} == {
        "c": (1, 4),
        "t": (-1, 5),
    }


@pytest.mark.parametrize(
    ("width", "height", "k", "value"),
    [
        (3, 3, 3, 0),
        (3, 4, 4, 0),
        (4, 4, 4, 0),
        (4, 5, 4, 0),
        (4, 6, 4, 0),
        (5, 5, 4, 0),
        (3, 4, 3, 1),
        (4, 4, 3, 1),
        (5, 6, 4, 1),
    ],
)
def test_m_n_k_games(width, height, k, value):
    assert pw.solve(pw.load("gomoku", width=width, height=height, k=k)).value == value


def test_six_in_a_line_wins_only_freestyle():
    moves = "a1 a3 b1 b3 c1 c3 e1 e3 f1 h3 d1"
    assert pw.outcome(pw.load("gomoku", position=moves)) == (1, -1)
    assert pw.outcome(pw.load("gomoku", position=moves, rule="exact")) is None


def test_a_deep_win_at_gomoku_stands_against_every_defence():
    moves, empty = ["h11", "i7", "j6", "e5", "f11", "i6", "i8", "g8"], pw.load("gomoku")
    with pw.player("perfect", shortest=False) as player:
        result = player.search(empty.after(*moves))
        assert (result.value, result.method) == (1, "dfpn")
        assert result.plies >= 15
        longest_defence(moves, lambda line: player.choose(empty.after(*line)), result.plies)
    with pytest.raises(AssertionError):
        longest_defence(moves, lambda line: pw.legal_moves(empty.after(*line))[0], result.plies)


def test_reversi_endgames():
    for row in data_file("reversi/fforum-1-19.obf").read_text().splitlines()[:6]:
        position, *answers = (part.strip() for part in row.strip().strip(";").split(";"))
        scores = {move.lower(): int(score) for move, score in (each.split(":") for each in answers)}
        result = pw.solve(pw.load("reversi", position=position))
        assert result.value == max(scores.values()) == scores[result.move]


def test_pig():
    assert pw.solve(pw.load("pig")).value == pytest.approx(0.5306, abs=5e-5)
    small = pw.load("pig", target=8)
    assert pw.solve(small).value == pytest.approx(twins.value_iteration(small, 300)[small.key()])
    three = pw.solve(pw.load("pig", target=10, players=3)).values
    assert sum(three) == pytest.approx(1)
    assert three[0] > three[1] > three[2]


def test_snakes_and_ladders_against_a_markov_chain():
    game = pw.load("snakes-and-ladders")
    step = np.zeros((101, 101))
    for square, roll in itertools.product(range(100), range(1, 7)):
        step[square, game.leads_to[square + roll] if square + roll <= 100 else square] += 1 / 6
    places, finishes = np.eye(101)[0], []
    for _ in range(2000):
        places = places @ step
        finishes.append(places[100])
    same_round = sum(chance**2 for chance in finishes)
    assert pw.solve(game).value == pytest.approx((1 + same_round) / 2, abs=1e-9)


@pytest.mark.parametrize(
    ("name", "value"), [("dots_and_boxes", 2), ("pig_to_20", 0.61555855), ("tictactoe_xo", 0)]
)
def test_first_try_games(name, value):
    assert pw.solve(sample(name)).value == pytest.approx(value, abs=1e-8)


def test_the_perfect_player_never_gives_value_away():
    rng, start = random.Random(1), pw.load("connect-four", width=5, height=4)
    solution = pw.solve_all(start)
    with pw.player("perfect") as perfect:
        for seat in (0, 1) * 5:
            game = start
            while pw.outcome(game) is None:
                move = rng.choice(pw.legal_moves(game))
                if game.to_move() == seat:
                    move, best = perfect.choose(game), solution.result(game)
                    assert (best.moves[move].value, best.moves[move].plies) == (
                        best.value,
                        best.plies,
                    )
                game = game.after(move)
