"""Seeded properties of every parser: what it accepts, what it ignores, and how it refuses."""

import codecs

import pytest

import fuzzing
import plywise as pw
from plywise.games.word_lists import read_words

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
        ("(;SZ[9]KM[375];B[ee])", "komi is 375"),
        ("(;SZ[9]HA[2];W[ee])", "no stones"),
        ("(;SZ[9];B[ee]W[cc])", "both Black's and White's"),
        ("e4 is best", "does not begin as PGN"),
        ("1. " + "{" * 200_000, "no partner"),
    ],
    ids=lambda text: text[:30],
)
def test_a_record_that_could_be_misread_is_refused(text, cause):
    with pytest.raises(pw.FormatError, match=cause):
        pw.loads(text)


def test_doubts_about_one_game_are_warned_of():
    with pytest.warns(pw.RecordWarning, match="move 5 follows move 1"):
        pw.loads("1. e4 e5 5. Nf3")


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
