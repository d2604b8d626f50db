"""Go: its rules, SGF and GTP."""

import itertools
import os
import random
import re
import shlex
import sys
from types import SimpleNamespace

import pytest
from sgfmill import boards, sgf

import plywise as pw
from plywise.arena.outside import program
from plywise.games.go import scoring
from support import data_file, run

KO = "B1 C1 A2 D2 B3 C3 C2 B2"


def test_chains_and_scores_agree_with_sgfmill():
    for size in (2, 3, 5, 9, 19):
        game, board, rng = (
            pw.load("go", size=size, ko="simple", komi=0),
            boards.Board(size),
            random.Random(size),
        )
        for _ in range(3 * size * size):
            move = rng.choice(list(game.legal_moves())[:-1] or ["pass"])
            if move != "pass":
                board.play(int(move[1:]) - 1, "ABCDEFGHJKLMNOPQRST".index(move[0]), "bw"[game.turn])
            game.play(move)
            if game.is_over():
                break
            assert sum(game.stones).bit_count() == len(board.list_occupied_points())
            assert game.score() == board.area_score()
        assert pw.load("go", size=size, **game.stones_by_colour()).in_atari == game.in_atari


@pytest.mark.parametrize("ko", ["simple", "positional", "situational"])
def test_a_ko_may_be_retaken_only_after_another_move(ko):
    game = pw.load("go", size=5, ko=ko).after(*KO.split())
    with pytest.raises(pw.IllegalMove):
        game.after("C2")
    assert "B2" not in game.after("E5", "E4", "C2").stones_by_colour()["white"]


def test_handicaps():
    assert set(pw.load("go", handicap=5).stones_by_colour()["black"]) == {
        "D4",
        "Q16",
        "D16",
        "Q4",
        "K10",
    }
    assert (pw.load("go", handicap=2).to_move(), pw.load("go", handicap=2).komi) == (1, 0.5)
    for options in (
        {"handicap": 10},
        {"size": 5, "handicap": 2},
        {"size": 20},
        {"size": 1},
        {"komi": "x"},
        {"black": "Z9"},
    ):
        with pytest.raises(pw.FormatError):
            pw.load("go", **options)


@pytest.mark.parametrize(
    ("name", "plies"),
    [
        ("9x9_1", 80),
        ("9x9_2", 53),
        ("game_050", 57),
        ("7x7", 24),
        ("ear-reddening-game", 325),
        ("ff4_ex", 13),
        ("handicap-7-komi-0-with-pass-moves", 8),
        ("panda1", 203),
        ("alphago-lee-sedol/Lee-Sedol-vs-AlphaGo-20160309", 186),
        ("alphago-lee-sedol/AlphaGo-vs-Lee-Sedol-20160310", 211),
        ("alphago-lee-sedol/20160312-Lee-Sedol-vs-AlphaGo", 176),
        ("alphago-lee-sedol/20160313-AlphaGo-vs-Lee-Sedol", 180),
        ("alphago-lee-sedol/Lee-Sedol-vs-AlphaGo-20160315", 280),
    ],
)
def test_records_replay_and_are_written_back(name, plies):
    game = pw.load(data_file(f"go/{name}.sgf"))
    assert len(pw.history(game)) == plies
    text = pw.dumps(game, "sgf")
    assert sum(
        node.get_move()[0] is not None
        for node in sgf.Sgf_game.from_string(text).get_main_sequence()
    ) == len(next(pw.read_records(data_file(f"go/{name}.sgf"))).moves)
    for copy in (pw.loads(text), pw.loads(pw.dumps(game))):
        assert (copy.key(), copy.komi, pw.history(copy)) == (
            game.key(),
            game.komi,
            pw.history(game),
        )


@pytest.mark.parametrize(
    ("name", "plies", "allowed_by"),
    [
        ("positional-superko", 23, "situational"),
        ("situational-superko", 24, "simple"),
        ("suicide", 4, None),
    ],
)
def test_illegal_last_moves_are_caught(name, plies, allowed_by):
    path = data_file(f"go/illegal-last-move/{name}.sgf")
    for ko in ("positional", "situational"):
        if ko != allowed_by:
            with pytest.raises(pw.FormatError, match=f"illegal move. Move {plies}"):
                pw.load(path, ko=ko)
    if allowed_by:
        assert len(pw.history(pw.load(path, ko=allowed_by))) == plies


@pytest.mark.parametrize(
    "text",
    [
        "(;SZ[9];B[zz])",
        "(;SZ[x])",
        "(;SZ[25])",
        "(;GM[6])",
        "(;SZ[9];B[aa",
        "(;SZ[9:5])",
        "(;KM[a])",
        "(;SZ[5]AB[aa]AW[ab][ba])",
    ],
)
def test_a_bad_record_is_a_format_error(text):
    with pytest.raises(pw.FormatError):
        pw.loads(text)


def test_records_that_do_not_alternate():
    with pytest.warns(pw.RecordWarning, match="move 2 is by the player who has just moved"):
        game = pw.loads("(;SZ[5];B[aa];B[bb];W[];B[];W[cc];AE[aa]AW[ee];W[dd])")
    assert game.stones_by_colour() == {"black": ["B4"], "white": ["E1", "D2", "C3"]}


def test_playouts_keep_their_eyes():
    game = pw.load("go", size=3, black="A2 B1 B2 B3 C2")
    assert {game.playout_move(random.Random(n).getrandbits(32)) for n in range(30)} == {"pass"}


def test_it_wins_a_capturing_race_and_does_not_pass_too_soon():
    game = pw.load("go", size=5, komi=0.5, black="C1 C2 C3 C4 C5", white="D1 D2 D3 D4 D5 A3").after(
        "B3", "pass"
    )
    assert pw.outcome(game.after("pass")) == (-1, 1)
    result = pw.search(game, nodes=3000)
    assert (result.method, result.move != "pass", result.value > 0.5) == ("mcts", True, True)


def test_a_game_on_the_full_board_runs_to_its_end():
    (record,) = pw.match(pw.load("go"), ["mcts:nodes=3", "random"], games=1).games
    assert (record.ending, record.moves[-2:]) == ("rules", ("pass", "pass"))


def talk(*commands):
    result = run("gtp", "--nodes", 200, typed="\n".join(commands))
    assert result.exit_code == 0
    return [reply.strip() for reply in result.stdout.split("\n\n")[:-1]]


def test_gtp_plays():
    replies = talk(
        "1 protocol_version",
        "boardsize 7 # comment",
        "",
        "komi 0.5",
        "play\tB d4\r",
        "genmove w",
        "undo",
        "final_score",
        "showboard",
        "quit",
        "name",
    )
    assert replies[:4] == ["=1 2", "=", "=", "="]
    assert re.fullmatch("= [A-G][1-7]", replies[4])
    assert (replies[6], len(replies)) == ("= B+48.5", 9)
    assert "4 . . . X" in replies[7]


def test_gtp_errors():
    wanted = {
        "7 nonsense": "?7 unknown command",
        "8": "?8 unknown command",
        "boardsize": "? syntax error",
        "boardsize x": "? syntax error",
        "boardsize 25": "? unacceptable size",
        "komi nan": "? syntax error",
        "play red a1": "? syntax error",
        "play b i5": "? syntax error",
        "play b z9": "? illegal move",
        "undo": "? cannot undo",
        "fixed_handicap 1": "? invalid number of stones",
        "loadsgf missing": "? cannot load file",
        "set_free_handicap a1 a1": "? bad vertex list",
        "fixed_handicap 2": "= D4 Q16",
        "play w d4": "? illegal move",
        "known_command play": "= true",
    }
    assert talk(*wanted) == list(wanted.values())


def test_gtp_goes_on_after_two_passes_and_out_of_turn():
    replies = talk(
        "boardsize 5",
        "play b c3",
        "play b c4",
        "play w pass",
        "play b pass",
        "play b a1",
        "komi 1",
        "final_score",
    )
    assert replies == ["="] * 7 + ["= B+24"]


WALLS = "AB[da:dg]AW[ea:eg]"
"""On 7x7, Black has 28 points of area and White 21."""


@pytest.mark.parametrize(
    ("rules", "result"), [("Chinese", "B+6.5, with 2 dead"), ("Japanese", "B+7.5, with 2 dead")]
)
def test_dead_stones_come_off_before_the_count(rules, result):
    game = pw.loads(f"(;SZ[7]KM[0.5]RU[{rules}]{WALLS};B[];W[aa];B[bb];W[ag];B[];W[])")
    assert pw.outcome(game) == (-1, 1)
    assert f"Result: {result}" in str(game)


def test_a_seki_is_alive():
    """Each inner chain is shut in, and they share their last two liberties, D1 and D2."""
    rows = [". O . O X . X", "O O O O X X .", ". O . O X . X"]
    rows += ["O O O O X X X", "O X X X O O X", "O X X . O O X", "O X X . O O X"]
    cells = [
        (f"{letter}{7 - n}", mark)
        for n, row in enumerate(rows)
        for letter, mark in zip("ABCDEFG", row.split(), strict=True)
    ]
    black, white = ([name for name, mark in cells if mark == own] for own in "XO")
    game = pw.load("go", size=7, black=black, white=white)
    assert scoring.dead_stones(game) == 0
    assert scoring.in_seki(game, 0).bit_count() == 13


@pytest.mark.parametrize(("name", "result"), [("panda1", "W+34.5"), ("9x9_2", "B+4")])
def test_real_games_are_judged_as_their_players_did(name, result):
    assert scoring.judged(pw.load(data_file(f"go/{name}.sgf"))).result == result


def walled(*more):
    plays = [f"play {side} {column}{row}" for side, column in ("bd", "we") for row in range(1, 8)]
    return talk("boardsize 7", "komi -20", *plays, "play w a1", "play w pass", *more)[18:]


def test_gtp_lists_dead_stones_and_captures_them_before_it_passes():
    assert walled("final_status_list dead", "final_score") == ["= A1", "= B+27"]
    for command in ("genmove b", "kgs-genmove_cleanup b"):
        replies = walled(*[command, "play w pass"] * 12, "final_status_list dead")
        assert (replies[0] != "= pass", "= pass" in replies, "A1" in replies[-1]) == (
            True,
            True,
            False,
        )


OUTSIDER = """
import sys, time
moves, told = iter(sys.argv[1].split()), 0
for line in sys.stdin:
    name, *words = line.split()
    if name == "time_left":
        told = int(words[1]) / max(int(words[2]), 1)
    time.sleep({"genmove": 0.8 * told, "clear_board": 0.6}.get(name, 0))
    print("=", next(moves, "pass") if name == "genmove" else "", end="\\n\\n", flush=True)
"""


@pytest.mark.parametrize("limit", [{"seconds": 0.3}, {"clock": "1.4"}])
def test_an_outside_engine_is_told_its_time_and_means_dead_stones_to_be_dead(tmp_path, limit):
    (path := tmp_path / "engine.py").write_text(OUTSIDER)
    walls = {"black": [f"D{n}" for n in range(1, 8)], "white": [f"E{n}" for n in range(1, 8)]}
    start, moves = pw.load("go", size=7, komi=0.5, **walls), iter(["A1", "pass"])
    engine = "gtp:" + shlex.join([sys.executable, str(path), "B6"])
    result = pw.match(start, [engine, lambda game: next(moves, "pass")], games=1, **limit)
    (record,) = result.games
    assert (record.forfeit, record.payoffs) == (None, (1, -1))
    assert pw.outcome(start.after(*record.moves)) == (-1, 1)


def test_a_quoted_path_on_windows(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(program, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
        patch.setattr(program.shutil, "which", lambda name, path: name)
        words = program._words_of(r'"C:\Go engines\O' "'" r'Hare.exe" --config "a b\c.cfg"')
    assert words == ["C:\\Go engines\\O'Hare.exe", "--config", "a b\\c.cfg"]


def is_taken(game, prey, plies):
    """By the rules alone: the hunter moves first, and each side tries the prey's liberties."""
    chain = game.chains(prey, game.other)
    liberties = list(game.named(game.beside(chain) & game.empty()))
    if len(liberties) != 2 or plies == 0:
        return len(liberties) < 2
    for hunt, flight in (liberties, liberties[::-1]):
        hunted = game.after(hunt)
        if hunted.beside(chain) & hunted.other & hunted.in_atari:
            continue
        if flight not in pw.legal_moves(hunted) or is_taken(hunted.after(flight), prey, plies - 2):
            return True
    return False


@pytest.mark.parametrize("size", [9, 19])
def test_a_ladder_works_unless_a_stone_lies_in_its_way(size):
    verdicts = set()
    for row, letter in itertools.product(range(6, 10), "BCDEFGH"):
        game = pw.load("go", size=size, black="B3 C2 D2 B4", white=f"C3 {letter}{row}")
        prey = 1 << game.points["C3"]
        verdicts.add(is_laddered := game.read_chains()[2] == prey)
        assert is_laddered == is_taken(game, prey, 80)
    assert verdicts == {True, False}


def test_a_network_is_told_the_same_of_a_turned_board():
    assert len(pw.encoding(pw.load("go", size=5), "board").symmetries) == 7


@pytest.mark.parametrize("options", [{"size": 9}, {"size": 7, "komi": 9}, {"handicap": 2}])
def test_auto_is_guided_by_the_network_on_any_board(options):
    game = pw.load("go", **options)
    found, named = (pw.search(game, nodes=60, weights=each) for each in (None, "convolutional"))
    assert found.moves == named.moves and (found.method, found.native) == ("mcts", True)
    assert found.moves != pw.search(game, nodes=60, method="mcts").moves
    assert pw.search(game, nodes=60, all_moves=True).method == "mcts"
    assert not game.beside(game.margin) >> game.points[found.move] & 1


def test_other_games_of_go_are_left_to_playouts():
    class Misere(type(pw.load("go"))):
        def utility(self, player):
            return -super().utility(player)

    for game in (pw.load("go", size=5), pw.load("go", size=9, komi=40), Misere(size=9)):
        assert pw.search(game, nodes=60).moves == pw.search(game, nodes=60, method="mcts").moves


def test_the_first_shipped_network_still_plays():
    assert pw.search(pw.load("go", size=9), weights="alphazero", nodes=8).method == "puct"
