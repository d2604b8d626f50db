"""Chess against the chess package and published counts, its notations, and UCI."""

import io
import random
import re
import sys
import threading
import time

import chess
import chess.engine
import chess.pgn
import pytest

import plywise as pw
from plywise.engines import textbook
from plywise.engines.search.settings import GAINS, Settings
from plywise.protocols.uci import Session
from support import PLAIN, data_file, run

KIWIPETE = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"
BENCH = (
    chess.STARTING_FEN,
    KIWIPETE,
    "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1",
    "r4rk1/1pp1qppp/p1np1n2/2b1p1B1/2B1P1b1/P1NP1N2/1PP1QPPP/R4RK1 w - - 0 10",
)
MATE_IN_ONE = "6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1"


def at(fen, **options):
    return pw.load("chess", position=fen, **options)


def test_random_games_agree_with_the_chess_package():
    for seed in range(12):
        rng, board = random.Random(seed), chess.Board(BENCH[seed % 4])
        game = at(board.fen())
        while not (board.is_game_over() or board.is_repetition() or board.is_fifty_moves()):
            assert game.fen() == board.fen()
            assert sorted(pw.legal_moves(game)) == sorted(move.uci() for move in board.legal_moves)
            move = rng.choice(sorted(board.legal_moves, key=str))
            assert game.move_name(move.uci()) == board.san(move)
            assert game.read_move(board.san(move)) == game.read_move(board.lan(move)) == move.uci()
            game = game.after(move.uci())
            board.push(move)
        assert pw.outcome(game)[0] == (board.is_checkmate() and (1 - 2 * board.turn))
        assert (
            chess.pgn.read_game(io.StringIO(text := pw.dumps(game, "pgn"))).end().board().fen()
            == board.fen()
        )
        assert pw.history(pw.loads(text)) == pw.history(game)


def test_perft():
    assert pw.perft(at(KIWIPETE, draws=False), 4, native="require") == 4_085_603
    for name, depth, step in (("perftsuite", 4, 1), ("perft-marcel", 3, 40)):
        for line in data_file(f"chess/{name}.epd").read_text().splitlines()[::step]:
            assert pw.perft(at(line, draws=False), depth) == int(
                re.search(rf"D{depth} (\d+)", line)[1]
            )


def test_draws():
    shuffle = ["Nf3", "Nf6", "Ng1", "Ng8"] * 2
    assert pw.outcome(pw.load("chess").after(*shuffle)) == (0, 0)
    assert pw.outcome(pw.load("chess", draws=False).after(*shuffle)) is None
    assert pw.outcome(at("8/8/4k3/8/8/3BK3/8/8 w - - 0 1")) == (0, 0)
    late = at(MATE_IN_ONE.replace("0 1", "99 80"))
    assert (pw.outcome(late.after("Ra8#")), pw.outcome(late.after("Ra7"))) == ((1, -1), (0, 0))


@pytest.mark.parametrize(
    ("fen", "words"),
    [
        ("8/8/8/8 w", "4 ranks"),
        ("k7/9/8/8/8/8/8/K7 w", "no piece"),
        ("k7/7/8/8/8/8/8/K7 w", "rank 7 has 7"),
        ("8/8/8/8/8/8/8/K7 w", "Black has 0 kings"),
        ("k6P/8/8/8/8/8/8/K7 w", "pawn stands on h8"),
        ("k7/8/8/8/8/8/8/K7 x", "w or b"),
        ("rnbkqbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBKQBNR w KQkq", "Chess960"),
        ("k7/8/8/8/8/8/8/K7 w - e6", "passed e6"),
        ("k7/8/8/8/8/8/8/K7 w - - -1 1", "counts"),
        ("k6R/8/8/8/8/8/8/K7 w", "Black is in check"),
    ],
)
def test_an_impossible_fen_says_why(fen, words):
    with pytest.raises(pw.FormatError, match=words):
        at(fen)


def test_moves_as_people_write_them():
    game = at(KIWIPETE)
    for text, move in {
        "0-0": "e1g1",
        "o-o-o": "e1c1",
        "nxf7!?": "e5f7",
        "E2A6": "e2a6",
        "♕xf6": "f3f6",
        "de6": "d5e6",
    }.items():
        assert pw.history(game.after(text)) == [move]
    with pytest.raises(pw.IllegalMove, match="Nbd2 or Nfd2"):
        at("k7/8/8/8/8/5N2/8/KN6 w").after("Nd2")


def test_one_bad_game_does_not_lose_the_others(tmp_path):
    games = [
        "1. e4 e5 2. Ke3 1-0",
        "1.e4 e5 2.Nf3 Nf6 3.Bc4 Bc5 (3...d5 {a (b}) 4.0-0 0-0 *",
        "1. d4 { oops",
        "1. d4 (1. e4",
        "1. c4 0-1",
    ]
    (path := tmp_path / "some games.pgn").write_text(
        "".join(f'[Event "{n} é"]\n\n\n{text}\n\n' for n, text in enumerate(games)),
        "latin-1",
        newline="\r\n",
    )
    records = list(pw.read_records(path))
    assert [each.error is None for each in records] == [False, True, False, False, True]
    assert records[0].error.startswith("Game 1, move 2. Ke3") and records[4].tags == {
        "Event": "4 é"
    }
    assert len(pw.history(pw.load(path, number=2))) == 8
    assert run("replay", path).exit_code == 1


@pytest.mark.parametrize(
    ("text", "games"),
    [
        (
            '[White "a"]\n1. e4 {oops e5 1-0\n\n[White "b"]\n1. d4 {x} d5 0-1',
            [(1, True, 0), (2, False, 0)],
        ),
        ("1. Nf3 Nf6\n\n1. d4 d5 1\u20130", [(2, False, 0)] * 2),
        ("1. e4 e5 3. Nf3± Nc6+- 1/2", [(4, False, 1)]),
        ("1 e4 1... e5 2 Nf3", [(3, False, 0)]),
        (
            '[Event "a"]\n1. e4 * White left\n[Event b]\n[Site "s"]\n1. d4 *',
            [(1, False, 1), (1, False, 0)],
        ),
        ('[FEN "8/P6k/8/8/8/8/8/K7 w"]\n[Result "0-1"]\n1. a8(Q) 1-0', [(1, False, 1)]),
    ],
)
def test_careless_records(text, games, tmp_path):
    (path := tmp_path / "games.pgn").write_text(text, "utf-8")
    assert [(len(r.moves), bool(r.error), len(r.warnings)) for r in pw.read_records(path)] == games


def test_fields_that_epd_or_a_person_leaves_out():
    assert at(chess.STARTING_BOARD_FEN).fen() == chess.STARTING_FEN
    assert at("k7/8/8/8/8/8/8/KR6 w - - hmvc 90; fmvn 77;").fen().endswith("90 77")


def test_real_files_replay():
    plies = {
        "kasparov-deep-blue-1997": [89, 89, 95, 111, 98, 37],
        "stockfish-learning": [154],
        "chessbase-empty-line": [134],
        "anastasian-lewis": [84],
        "uci-moves": [113],
        "utf8-bom": [0, 0],
        "annotated": [5],
    }
    for name, counts in plies.items():
        records = list(pw.read_records(data_file(f"chess/pgn/{name}.pgn")))
        assert [(len(each.moves), each.error) for each in records] == [
            (count, None) for count in counts
        ]
    assert (
        sum(
            len(pw.history(each.game))
            for each in pw.read_records(data_file("chess/pgn/dortmund.pgn"))
        )
        == 27_742
    )


def test_the_bench_signature():
    """A change that is not meant to alter the search must leave this as it is.

    The history table is indexed by the moves' numbers, so renumbering strings alters it.
    """
    assert sum(pw.search(at(fen), depth=10, native="require").nodes for fen in BENCH) == 263_969


def test_a_plain_search_equals_the_textbook():
    game = at(BENCH[2])
    assert pw.search(game, depth=2, weights="linear", **PLAIN).value == pytest.approx(
        textbook.alphabeta(game, 2, 0)[1]
    )
    explained = pw.explain(game.after("e4"), depth=1, quiescence=True)
    assert pw.search(game.after("e4"), depth=1, selective=False).value == pytest.approx(
        explained.value
    )


def test_mates_are_found_at_their_length_and_never_called_proven():
    for moves in range(1, 5):
        for record in list(pw.read_records(data_file(f"chess/mate{moves}.fen")))[:5]:
            found = pw.search(record.game, nodes=20_000_000)
            assert (found.value, found.plies, found.proven) == (1, 2 * moves - 1, False)
    assert pw.search(at(MATE_IN_ONE), selective=False).proven


@pytest.mark.parametrize("gain", GAINS)
def test_each_gain_can_be_switched(gain):
    usual, without = (
        pw.search(at(KIWIPETE), depth=8, **options) for options in ({}, {gain: False})
    )
    assert usual.nodes != without.nodes


def test_aspiration_and_threads_leave_a_plain_value_as_it_is():
    game, options = at(BENCH[2]), {"depth": 6, "selective": False, "table": False}
    assert pw.search(game, aspiration=True, **options).value == pw.search(game, **options).value
    assert pw.search(at("k7/8/2K5/8/8/8/8/7R w"), threads=2, selective=False, depth=5).plies == 3


def test_several_lines_are_the_best_moves_in_order():
    game, options = at(BENCH[2]), {"depth": 4, "selective": False, "table": False}
    every = sorted(
        (each.value for each in pw.search(game, all_moves=True, **options).moves.values()),
        reverse=True,
    )
    lines = pw.search(game, lines=3, **options).lines
    assert [each.value for each in lines] == every[:3]
    assert all(len(pw.history(game.after(*each.line))) >= 4 for each in lines)


def test_the_evaluation_is_the_same_for_both_colours():
    for fen in BENCH:
        assert at(fen).evaluate(0) == pytest.approx(at(chess.Board(fen).mirror().fen()).evaluate(1))


def test_the_options_that_lichess_bot_sets():
    program = [sys.executable, "-c", "import plywise.cli.main as m; m.main_as_uci()"]
    with chess.engine.SimpleEngine.popen_uci(program, timeout=120) as engine:
        engine.configure({"Move Overhead": 100, "SyzygyPath": "./syzygy/", "UCI_ShowWDL": True})
        board = chess.Board("4k3/8/8/8/8/8/8/Q3K2R w KQ - 0 1")
        odds = engine.analyse(board, chess.engine.Limit(depth=3))["wdl"].white()
    assert odds.wins + odds.draws + odds.losses == 1000
    assert odds.wins > 900


def test_the_chess_package_drives_uci():
    with chess.engine.SimpleEngine.popen_uci(
        [sys.executable, "-m", "plywise", "uci"], timeout=120
    ) as engine:
        engine.configure({"Hash": 16, "Threads": 2})
        engine.ping()
        assert (
            engine.play(
                chess.Board("k7/8/1K6/8/8/8/8/7R b - - 0 1"), chess.engine.Limit(time=0.001)
            ).move.uci()
            == "a8b8"
        )
        assert engine.analyse(chess.Board(MATE_IN_ONE), chess.engine.Limit(mate=1))[
            "score"
        ].white() == chess.engine.Mate(1)
        board = chess.Board(KIWIPETE)
        lines = engine.analyse(board, chess.engine.Limit(depth=5), multipv=3)
        assert len({each["pv"][0] for each in lines}) == 3
        only = [chess.Move.from_uci("a2a3")]
        assert engine.play(board, chess.engine.Limit(nodes=500), root_moves=only).move == only[0]
        for _ in range(4):
            board.push(
                engine.play(
                    board,
                    chess.engine.Limit(white_clock=0.5, black_clock=0.5, remaining_moves=9),
                    ponder=True,
                ).move
            )


def test_uci_ignores_what_it_does_not_know_and_waits_for_stop():
    said, mated = [], threading.Event()

    def hear(line):
        said.append(line)
        if "score mate 1" in line:
            mated.set()

    def lines():
        yield from (
            "",
            "hello there",
            "joho isready",
            "setoption name Nope value 3",
            "setoption name Hash value lots",
        )
        yield from (
            "position startpos moves e2e5",
            "go depth 1",
            f"position fen {MATE_IN_ONE}",
            "go nonsense infinite",
        )
        assert mated.wait(60)
        time.sleep(0.1)
        yield "isready"
        assert said[-1] == "readyok" and [each for each in said if "bestmove" in each] == [
            "bestmove 0000"
        ]
        yield "stop"
        assert said[-1] == "bestmove a1a8"
        yield from ("position fen 8/1P5k/7p/8/8/8/8/K7 w - - 0 1 moves b7b8n", "go depth 1")
        yield from ("position startpos", "go depth 60", "go depth 60", "stop")
        yield from ("position startpos moves" + " g1f3 g8f6 f3g1 f6g8" * 3, "go depth 2")

    Session(hear, Settings()).serve(lines())
    assert said[0] == "readyok" and "e2e5" in said[1]
    assert [each for each in said if "bestmove" in each][2].startswith("bestmove h")
    assert said[-1].split()[1] in pw.legal_moves(pw.load("chess"))


@pytest.mark.parametrize("weights", ["nnue", "linear"])
@pytest.mark.parametrize(("ranks", "lead"), [("3b4/8/3RK3", 2), ("8/8/2NNK3", 6)])
def test_a_lead_counts_for_little_in_an_ending_that_is_drawn(ranks, lead, weights):
    found = pw.search(at(f"8/8/3k4/{ranks}/8/8 b"), depth=1, weights=weights, quiescence=False)
    assert abs(found.value) < lead / 3


@pytest.mark.parametrize("weights", ["nnue", "linear"])
@pytest.mark.parametrize("pieces", ["KQ6", "KR6", "KBB5"])
def test_a_bare_king_is_mated_in_time(pieces, weights):
    game = at(f"8/8/8/4k3/8/8/8/{pieces} w")
    while not game.is_over():
        game = game.after(pw.search(game, nodes=20_000, weights=weights).move)
    assert game.utility(0) == 1


@pytest.mark.parametrize("fen", [*BENCH, "8/8/8/4k3/8/8/8/KR6 w"])
def test_explain_adds_up_to_what_a_search_sees(fen):
    found = pw.search(at(fen), depth=1, quiescence=False)
    explained = pw.explain(at(fen), depth=1, quiescence=False)
    assert explained.value == pytest.approx(found.value)


def test_networks_that_read_the_attributes_have_the_inputs_that_they_were_stored_with():
    assert len(pw.encoding(pw.load("chess"), "attributes").feature_names) == 1202


def test_what_is_attacked_agrees_with_the_chess_package():
    rng, game, board = random.Random(0), pw.load("chess", draws=False), chess.Board()
    while (moves := pw.legal_moves(game)) and board.ply() < 200:
        kingless = board.copy(stack=False)
        kingless.remove_piece_at(board.king(board.turn))
        attacked = (n for n in chess.SQUARES if kingless.is_attacked_by(not board.turn, n))
        assert game.attacked == chess.SquareSet(attacked).mask
        game = game.after(move := rng.choice(moves))
        board.push_uci(move)


@pytest.mark.parametrize("count", [2, 3, 5])
def test_there_are_just_as_many_lines_as_were_asked_for(count):
    plain = {"depth": 3, "selective": False}
    every = pw.search(pw.load("chess"), all_moves=True, **plain).moves.values()
    lines = pw.search(pw.load("chess"), lines=count, **plain).lines
    assert [each.value for each in lines] == sorted(each.value for each in every)[::-1][:count]
