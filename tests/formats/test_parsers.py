"""Seeded properties of every parser: what it accepts, what it ignores, and how it refuses."""

import codecs

import pytest

import fuzzing
import plywise as pw
from plywise.cli.common import read_weights
from plywise.core.history import advance_by_text
from plywise.core.weights import resolve_weights
from plywise.formats.loading import load_onto
from plywise.games.word_lists import read_words
from support import TESTS

FIRST_TRY = TESTS / "first_try"

SAVED = {
    "with a mark": lambda text: codecs.BOM_UTF8 + text.encode(),
    "by Notepad": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "big-endian": lambda text: text.encode("utf-16-be"),
    "on an old Mac": lambda text: text.replace("\n", "\r").encode("latin-1"),
    "with blanks": lambda text: ("\n\n  " + text.replace("\n", " \t\n") + "\n\n").encode(),
}


@pytest.mark.parametrize("name", fuzzing.PARSERS)
def test_samples_are_read_and_their_mutations_fail_only_as_promised(name):
    read, samples = fuzzing.parser(name)
    for sample in samples:
        read(sample)
    assert [fault for fault in fuzzing.faults(name, range(60)) if fault[1]] == []


@pytest.mark.parametrize("form", fuzzing.RECORDS)
def test_a_record_reads_back_however_it_is_saved(form, tmp_path):
    for seed, save in enumerate(SAVED.values()):
        game, text = fuzzing.record_of(form, seed)
        for suffix in (form.upper(), "txt"):
            (path := tmp_path / f"my game, é #{seed}.{suffix}").write_bytes(save(text))
            assert str(pw.load(path)) == str(game)


DEAL = '[Deal "N:AK... 32... QJ... 54..."]\n[Declarer "N"]\n[Contract "1NT"]\n'


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ('[ Event "x" ]\r1 e4 e5 ; note\r2 Nf3', "1. e4 e5 2. Nf3"),
        ("% made here\n{ a note } 1. B2B4 E7E5", "1. b4 e5"),
        ('[Event "a"]\n[Site "b"]\n[Site "c"]\n1. e4!* e5', "1. e4 e5"),
        ("11-15 23-19", "1. 11-15 23-19"),
        ("1. 11 - 15 23-19 2. 8-11 22-17 3. 4- 8", "1. 11-15 23-19 2. 8-11 22-17 3. 4-8"),
        (
            DEAL + "\n[Play E]\nS2 SJ S4 SA\n\nS3 SQ S5 SK",
            DEAL + '[Play "E"]\nS2 SJ S4 SA S3 SQ S5 SK',
        ),
        ("(;sz[9];B [ EE ];w[cc];B[pass])", "(;SZ[9];B[ee];W[cc];B[])"),
        ("(;SiZe[9]HA[1]KM[6,5];Black[ee]Comment[(;w[aa\\])])", "(;SZ[9];B[ee])"),
        ("(;CA[Shift_JIS]SZ[9]C[\u8868];B[ee];W[cc])".encode("shift_jis"), "(;SZ[9];B[ee];W[cc])"),
    ],
)
def test_a_record_as_people_type_it_equals_the_clean_one(typed, clean):
    assert pw.history(pw.loads(typed)) == pw.history(pw.loads(clean)) != []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1. e4 e5 [2. f4] 2. Nf3", "no partner"),
        ("1. e4 e5 [Or f4] 2. Nf3", "neither a tag nor a move"),
        ('[FEN "4k3/8/8/8/8/8/3B4/4K3 w - - 0 1"]\n1. b2b4', "not legal"),
        ("4k3/8/8/8/8/8/8/4K3 w - - 0 1 moves e1e2", "moves cannot follow"),
        (DEAL + '{ open [Play "E"]\nS2', "never closed"),
        ("(;SZ[9]KM[six];B[ee])", "komi is 'six'"),
        ("(;SZ[9:5];B[ee])", "rectangular board, here 9x5, is not supported"),
        ("(;SZ[9]HA[2];W[ee])", "no stones"),
        ("(;SZ[9];B[ee]W[cc])", "both Black's and White's"),
        ("(;SZ[9];B[ee]B[cc])", "several points"),
        ("(;SZ[9];B[ee];W[kk])", "Move 2 is at 'kk'"),
        ("e4 is best", "does not begin as PGN"),
        ("1. " + "{" * 200_000, "no partner"),
    ],
    ids=lambda text: text[:30],
)
def test_a_record_that_could_be_misread_is_refused(text, cause):
    with pytest.raises(pw.FormatError, match=cause):
        pw.loads(text)


@pytest.mark.parametrize(
    ("text", "doubt"),
    [
        ("1. e4 e5 5. Nf3", "move 5 follows move 1"),
        ("(;SZ[9]KM[375];B[ee])", "taken for 7.5 points"),
        ("(;SZ[9];B[ee];B[cc])", "taken to have passed"),
        ("(;SZ[9]C[\u8868];B[ee];W[cc])".encode("shift_jis"), "swallowed moves"),
    ],
)
def test_doubts_about_one_game_are_warned_of(text, doubt):
    with pytest.warns(pw.RecordWarning, match=doubt):
        pw.loads(text)


@pytest.mark.parametrize(
    ("name", "typed", "clean"),
    [
        ("chess", "1.e4 {best} e5 (1... c5 (1... e6) 2. c3) 2. Nf3 2... Nc6 1-0", "e4 e5 Nf3 Nc6"),
        ("checkers", "1.11-15 23-19 2. 8-11", "11-15 23-19 8-11"),
        ("connect-four", "1) 4 4 2) 5 3", "4453"),
        ("connect-four", "1. 4 4\n2. 5 3", "4453"),
        ("go", "1. D4 2. E5", "D4 E5"),
        (FIRST_TRY / "tictactoe_xo.py", "1) (1, 1) (0, 2) 2) (2, 2)", "1 1 0 2 2 2"),
    ],
)
def test_numbers_in_a_line_of_moves_are_not_moves(name, typed, clean):
    lines = [pw.history(advance_by_text(pw.load(name), text)) for text in (typed, clean)]
    assert lines[0] == lines[1] != []


@pytest.mark.parametrize("text", ["4.", "4. 4. 5.", "1. 4 4 2. 5 3.", "1) 4 4 2)"])
def test_a_move_with_a_full_stop_is_not_dropped_as_a_number(text):
    with pytest.raises(pw.IllegalMove, match="no move follows"):
        advance_by_text(pw.load("connect-four"), text)


def test_one_faulty_game_loses_no_other(tmp_path):
    hand = fuzzing.record_of("phh", 0)[1]
    (hands := tmp_path / "many.phhs").write_text(f"[1]\n{hand}[2]\nantes = [\n[3]\n{hand}")
    (games := tmp_path / "many.sgf").write_text("(;B[aa])(;B[bb]!(;W[cc]))\n(;SZ[5];B[cc])")
    for path in (hands, games):
        assert [bool(each.error) for each in pw.read_records(path)] == [False, True, False]
    assert pw.history(pw.load(f"{games}:number=3")) == ["C3"]


def test_a_record_takes_the_options_given_with_it_or_refuses_them(tmp_path):
    (foreign := tmp_path / "game.sgf").write_text("(;SZ[5]KM[0];B[cc])")
    (saved := tmp_path / "game.json").write_text(pw.dumps(pw.load("go", size=5, komi=1)))
    assert load_onto(pw.load("go:komi=3"), str(foreign)).komi == 3
    assert load_onto(pw.load("go:komi=1"), str(saved)).size == 5
    with pytest.raises(pw.FormatError, match="another komi"):
        load_onto(pw.load("go:komi=3"), str(saved))
    for path in (foreign, saved):
        with pytest.raises(pw.FormatError, match="position"):
            load_onto(pw.load("go", position="A1"), str(path))


def test_the_counts_of_a_chess_position():
    chess = pytest.importorskip("chess")
    fields = "4k3/8/8/8/8/8/8/R3K3 w Q -"
    assert pw.load("chess", position=f'[FEN "{fields} 0 0"]').fen() == f"{fields} 0 1"
    game = pw.load("chess", position=f"{fields} hmvc\t99; fmvn 70;")
    assert chess.Board.from_epd(pw.dumps(game, "epd"))[0].fen() == f"{fields} 99 70"
    assert pw.dumps(game, "fen") == f"{fields} 99 70\n"


def test_windows_quotes_and_dashes_are_read(tmp_path):
    (path := tmp_path / "game.pgn").write_bytes('[White "\u0160"]\n1. e4 1\u20130'.encode("cp1252"))
    (record,) = pw.read_records(path)
    assert (record.tags["White"], record.result, record.error) == ("\u0160", "1-0", None)


def test_weights_are_named_in_any_spelling():
    names, given = (
        ["own places", "(0, 1)", "wins_next"],
        read_weights("Own Places=1, (0, 1)=2,wins-next=3"),
    )
    assert resolve_weights(pw.load("nim"), names, given) == [1, 2, 3]


def test_options_are_read_in_any_spelling():
    text = DEAL + '[Play "E"]\nS2 SJ S4 SA'
    assert len(pw.history(pw.loads(text, contract="1n", declarer="north"))) == 4
    assert str(pw.load("reversi", position="f5;d6;c3")) == str(
        pw.load("reversi", position="f5d6c3")
    )
    assert pw.loads(pw.dumps(pw.load("go", size=5, ko="simple"), "sgf")).ko_rule == "simple"


def test_definitions_and_comments_are_no_words(tmp_path):
    (path := tmp_path / "words").write_text("# some words\nCAT\ta small animal\ndog, emu\n")
    assert read_words(path) == {"cat", "dog", "emu"}
    path.write_text("CAT a small animal\n")
    with pytest.raises(pw.FormatError, match="Line 1"):
        read_words(path)


@pytest.mark.parametrize("size", [float("-inf"), float("inf"), float("nan"), -1.0])
def test_a_size_that_is_no_amount_is_refused(size):
    with pytest.raises(pw.FormatError, match="Give memory in bytes"):
        pw.search(pw.load("nim"), depth=1, memory=size)
