"""Records as other programs write them, and what survives opening and saving one."""

import io
import pickle

import chess.pgn
import pytest
from sgfmill import sgf

import plywise as pw
from plywise.poker.ranges import read_range
from support import data_file

pytestmark = pytest.mark.filterwarnings("ignore::plywise.RecordWarning")


@pytest.fixture
def records(tmp_path):
    def read(text, suffix, encoding="utf-8"):
        (path := tmp_path / f"games.{suffix}").write_bytes(text.encode(encoding))
        return list(pw.read_records(path))

    return read


@pytest.mark.parametrize(
    ("black", "white", "encoding"),
    [
        *((name, "Smith", "cp1252") for name in ("Réti", "Åström", "Tromsø", "½", "“Lékó”")),
        *(
            (name, "Bureš", "cp1252")
            for name in ("Žižka", "“I\u2019m lost”", "½\u2013½", "½½½ ———")
        ),
        ("Ботвинник", "Таль", "cp1251"),
        ("柯洁", "古力", "gbk"),
        ("山田", "可能", "shift_jis"),
        ("이세돌", "박정환", "cp949"),
        *(("Réti", "山田", each) for each in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be")),
    ],
)
def test_an_encoding_that_is_not_declared(records, black, white, encoding):
    text = f"(;SZ[9]PB[{black}]PW[{white}];B[ee];W[cc]C[{'Pure ASCII. ' * 200}])"
    (record,) = records(text, "sgf", encoding)
    assert (record.tags["PB"], record.tags["PW"], record.moves) == (black, white, ["E5", "C7"])


@pytest.mark.parametrize(
    ("declared", "name", "encoding"),
    [
        ("gb2312", "誠", "gbk"),
        ("Shift_JIS", "髙表", "cp932"),
        ("Big5", "功", "big5"),
        ("ISO-8859-2", "Dvořák", "iso8859-2"),
        ("ISO-8859-1", "Šimon", "cp1252"),
        ("gb2312", "柯洁", "utf-8"),
        ("no-such", "Réti", "cp1252"),
    ],
)
def test_one_that_is(records, declared, name, encoding):
    (record,) = records(f"(;CA[{declared}]SZ[9]PB[{name}];B[ee])", "sgf", encoding)
    assert (record.tags["PB"], record.moves) == (name, ["E5"])


@pytest.mark.parametrize(
    ("root", "komi"),
    [
        ("KM[50]AP[GNU Go:3.8]AP[foxwq]", 0.5),
        ("KM[375]RU[Chinese]AP[foxwq]", 7.5),
        ("KM[650]AP[foxwq]", 6.5),
        ("KM[750]RU[Chinese]AP[foxwq]", 7.5),
        ("KM[6.5]AP[foxwq]", 6.5),
        ("KM[2.75]", 5.5),
        ("KM[50]", 50),
        ("KO[6.5]HA[even]SZ[19:19]", 6.5),
    ],
)
def test_komi(root, komi):
    game = pw.loads(f"({root};B[qd];W[dc])")
    assert game.komi == pw.loads(pw.dumps(game, "sgf")).komi == komi


def test_utf8_with_a_letter_cut_short():
    game = pw.loads("(;CA[UTF-8]PB[柯洁]C[好".encode()[:-1] + b"];B[pd];W[dd])")
    assert pw.history(game) == ["Q16", "D16"]


def test_game_information_in_a_later_node():
    game = pw.loads("(;SZ[9];KM[6½]RE[B+R];B[aa])")
    assert (game.komi, "RE[" in pw.dumps(game.after("E5"), "sgf")) == (6.5, False)


@pytest.mark.parametrize(
    ("rules", "result"), [("Chinese", "B+4.5"), ("AGA", "B+5.5"), ("NZ", "B+6.5")]
)
def test_what_white_gets_for_a_handicap(rules, result):
    game = pw.loads(f"(;SZ[7]KM[0.5]HA[2]RU[{rules}]AB[da:dg]AW[ea:eg];W[];B[])")
    assert str(game).endswith(result)


def test_suicide_where_the_rules_allow_it():
    text = "(;SZ[5]RU[%s]AB[aa]AW[ab][bb][ca];B[ba];W[aa])"
    assert pw.loads(text % "NZ").stones_by_colour()["black"] == []
    with pytest.raises(pw.FormatError, match="illegal move"):
        pw.loads(text % "Japanese")
    assert pw.search(pw.loads(text % "NZ"), nodes=200, native="require").value < 0


def sgf_shape(node):
    own = {name: node.get_raw_list(name) for name in sorted(node.properties()) if name != "CA"}
    return own | ({"C": node.get("C")} if "C" in own else {}), list(map(sgf_shape, node))


SGF = r"""(;FF[4]GM[1]SZ[9]KM[0.5]HA[2]RU[Japanese]RE[W+R]PB[one [3k\]]AB[cg][gc]C[a\\b]
;W[ee]C[Why?]LB[aa:A\:1](;B[ce](;W[ec])(;W[eg]TR[ee]))(;B[ec]C[two
lines];W[]))"""


@pytest.mark.parametrize("name", [None, "ff4_ex", "7x7", "panda1"])
def test_sgf_is_saved_as_it_was_opened(name):
    data = data_file(f"go/{name}.sgf").read_bytes() if name else SGF.encode()
    data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    saved = pw.dumps(pickle.loads(pickle.dumps(pw.loads(data))), "sgf").encode()
    theirs, ours = (sgf.Sgf_game.from_bytes(each).get_root() for each in (data, saved))
    for root in (theirs, ours):
        root.set("FF", 4), root.set("GM", 1), root.set("KM", 0)
    assert sgf_shape(ours)[1] == sgf_shape(theirs)[1]
    assert sgf_shape(ours)[0].keys() == sgf_shape(theirs)[0].keys()


def test_what_an_sgf_record_gives(records):
    (record,) = records(SGF, "sgf")
    assert (record.tags["PB"], record.result) == ("one [3k]", "W+R")
    assert [(node.move, node.comments) for node in record.line[:2]] == [
        (None, ["a\\b"]),
        ("E5", ["Why?"]),
    ]
    assert [node.move for node in record.line[2].variations[0]] == ["E7", "pass"]
    assert "Result: W+R, as recorded" in str(record.game)
    assert all(
        each in pw.dumps(record.game, "sgf") for each in ("HA[2]", "RU[Japanese]", "RE[W+R]")
    )
    further = pw.dumps(record.game.after("A1"), "sgf")
    assert ("RE[" in further, pw.history(pw.loads(further))[-2:]) == (False, ["E7", "A1"])
    assert "HA[2]" in pw.dumps(pw.load("go", handicap=2), "sgf")


PGN = r"""[Event "The \"Open\"] of \\"]
[Site "C:\"]
[Annotator "Engine"]
[Result "0.5-0.5"]

{Before.} 1. e4!? $14 {Main.} (1. d4 d5 (1... Nf6 {Deep.}) 2. c4 +=) (1. c4) 1... e7e5 ; To the end
2. Nf3 0.5-0.5
"""


def pgn_shape(node):
    own = (node.move, getattr(node, "nags", None), " ".join(node.comments).split())
    return own, list(map(pgn_shape, node.variations))


def test_pgn_is_saved_as_it_was_opened(records):
    (record,) = records(PGN, "pgn")
    assert (record.tags["Event"], record.tags["Site"]) == ('The "Open"] of \\', "C:\\")
    assert (record.result, record.warnings) == ("1/2-1/2", [])
    assert record.line[1].variations[0][1].variations[0][0].comments == ["Deep."]
    saved = pw.dumps(record.game, "pgn")
    assert " ".join(saved.partition("\n\n")[2].split()) == (
        "{Before.} 1. e4!? $14 {Main.} (1. d4 d5 (1... Nf6 {Deep.}) 2. c4 $14) (1. c4) 1... e5 "
        "{To the end} 2. Nf3 1/2-1/2"
    )
    assert records(saved, "pgn")[0].tags.items() >= (record.tags | {"Result": "1/2-1/2"}).items()
    assert pw.dumps(record.game.after("Nc6"), "pgn").endswith("Nf3 Nc6 *\n")


def test_odd_results_and_signs_are_kept(records):
    text = '[Round "1"]\n[Round "2"]\n[Result "0-0"]\n\n1. e4+= N e5-+ *'
    text += '\n\n{Next.}\n[Round "3"]\n1. d4 *'
    first, second = (pw.dumps(each.game, "pgn") for each in records(text, "pgn"))
    assert first.endswith('[Result "0-0"]\n\n1. e4 $14 $146 e5 $19 *\n')
    assert second.endswith("{Next.} 1. d4 *\n")


def test_annotated_games_read_the_same_to_the_chess_package():
    path = data_file("chess/pgn/dortmund.pgn")
    with path.open(encoding="latin-1") as file:
        for record, _ in zip(pw.read_records(path), range(30), strict=False):
            theirs = chess.pgn.read_game(file)
            ours = chess.pgn.read_game(io.StringIO(pw.dumps(record.game, "pgn")))
            assert (pgn_shape(ours), ours.headers) == (pgn_shape(theirs), theirs.headers)


def test_a_stale_right_to_castle_is_dropped(records):
    (record,) = records('[FEN "r4rk1/8/8/8/8/8/8/2R1K2R w KQkq - 0 1"]\n1. Ke2 *', "pgn")
    assert (record.error, len(record.warnings)) == (None, 1)
    assert pw.load("chess", position=record.tags["FEN"]).fen().split()[2] == "K"


def test_pdn_with_set_ups_is_saved_as_it_was_opened(records):
    text = (
        '[Event "Club"]\n[Result "2-0"]\n\n1. 11-15! {Old Faithful} (1. 9-14) 1... 23-19 '
        '/FEN "B:W18,32:B14,1"/ {Put right.} 2. 14x23 /FEN "B::"/ 3. 1-5 2-0'
    )
    (record,) = records(text, "pdn")
    assert (record.error, record.game.fen()) == (None, "W:W32:B5,23")
    saved = pw.dumps(record.game, "pdn")
    assert " ".join(saved.partition("\n\n")[2].split()) == text.partition("\n\n")[2]
    assert '[Event "Club"]' in saved


DEAL = "N:AK... .AK.. ..AK. ...AK"
PBN = f"""[Event "##Final"]
[Site "Hall"]
[Board "1"]
[Room "Open"]
[Room "IMP"]
[Deal "{DEAL}"]
[Declarer "W"]
[Contract "1NR"]
[Result "0"]
[Play "N"]
SA HA DA CA
CK SK HK DK

[Site "#"]
[Auction "N"]
1S 2H P 4H X AP

[Board "2"]
[Deal "N:SAK HAK DAK CAK"]
[Declarer "S"]
[Contract "2D"]

[Board "1"]
[Room "Third"]
[Site "?"]
[Result "2"]

[Board "3"]
[Declarer "S"]
[Contract "2D"]
"""


def test_pbn_tables_inherit_what_they_leave_out(records):
    first, second, other, third, undealt = records(PBN, "pbn")
    assert (pw.history(first.game)[4:], first.game.doubled) == (["SK", "HK", "DK", "CK"], "XX")
    assert [second.tags[name] for name in ("Event", "Site", "Board", "Declarer", "Contract")] == [
        *("Final", "Hall", "1", "E", "4HX")
    ]
    assert (second.result, pw.history(second.game)) == ("*", [])
    assert other.game.hands == second.game.hands == third.game.hands
    assert [third.tags[name] for name in ("Contract", "Event", "Site")] == ["4HX", "Final", "?"]
    assert "no deal" in undealt.error


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("AA,[50]KK, QQ[/50],JJ", "AA,KK:0.5,QQ:0.5,JJ"),
        ("[12.5]AKs[/12.5],[100]22+[/100]", "AKs:0.125,22+"),
        ("AA:5e-05,KK:1E-1", "AA:0.00005,KK:0.1"),
    ],
)
def test_weights_in_ranges(typed, plain):
    assert read_range(typed) == pytest.approx(read_range(plain))


@pytest.mark.parametrize("text", ["[50]KK", "KK[/50]", "[50]KK[/25]", "[150]KK[/150]"])
def test_brackets_that_say_no_weight(text):
    with pytest.raises(pw.FormatError, match="weight"):
        read_range(text)


def test_a_pass_in_reversi():
    before = pw.load("reversi", position="d3c3b3b2e6a3a1c1")
    assert pw.load("reversi", position="D3C3B3B2E6A3A1C1PA").key() == before.after("PA").key()
    assert pw.history(before.after("ps")) == ["pass"]


def test_connect_four_as_a_board():
    game = pw.load("connect-four").after(4, 4, 5, 3, 6)
    rows = "......./......./......./......./...O.../..OXXX."
    spellings = rows, rows.replace("/", "").translate(str.maketrans(".XO", "012")), str(game)
    for text in (*spellings, rows.translate(str.maketrans("XO/", "ry\n"))):
        assert vars(pw.load("connect-four", position=text)) == vars(game)
    for text, cause in ((rows[::-1], "hangs"), (rows.replace("O", "X"), "as many"), ("XO", "42")):
        with pytest.raises(pw.FormatError, match=cause):
            pw.load("connect-four", position=text)


def test_operations_of_cgp():
    def at(operations):
        return pw.load(
            "scrabble", words=["cat"], position=f"{'15/' * 14}15 CAT/DOG 0/0 0 {operations}"
        )

    assert at("lex NWL23; bb 50; ld english; lm pass;").racks == at("").racks
    assert sum(at("oru;").racks[1]) == 0
    for operation in ("bb 35;", "lex CSW21; var WordSmog;", "mcnz 4;", "bdn SuperCrosswordGame;"):
        with pytest.raises(pw.FormatError, match="Only the usual rules"):
            at(operation)


def test_openings_from_a_file_of_pgn(tmp_path):
    (path := tmp_path / "openings.pgn").write_text("1. e4 e5 *\n\n1. d4 {Closed.} d5 *\n")
    result = pw.match(pw.load("chess"), ["random"] * 2, games=4, openings=path, max_plies=2)
    assert [game.moves[:2] for game in result.games[::2]] == [("e4", "e5"), ("d4", "d5")]
