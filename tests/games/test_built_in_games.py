"""The built-in games against published counts and independent rules; loading and saving."""

import copy
import functools
import itertools
import json
import pickle
import random

import pytest

import plywise as pw
import spiel
from plywise.core.history import advance_by_text
from plywise.engines import textbook
from support import DATA, TESTS, Subtraction, sample, wander

SPECS = [
    "tic-tac-toe",
    "nim",
    "nim:heaps=1,7,misere=true",
    "connect-four",
    "connect-four:width=11,height=9",
    "reversi",
    "reversi:size=6",
    "gomoku:width=7,height=6,k=4",
    "ghost:words=('table','tablet','chair','char')",
    "pig:target=20",
    "go:size=5",
    "backgammon",
    "backgammon:match=2",
    "snakes-and-ladders",
    "checkers",
    "kuhn",
    "leduc",
    "holdem:stack=12",
]


@pytest.mark.parametrize("spec", SPECS)
def test_check_passes(spec):
    report = pw.check(pw.load(spec), games=6)
    assert (report.problems, report.native, report.constant_sum) == ([], True, True)


@pytest.mark.parametrize("spec", ["centipede:length=9", "deterrence"])
def test_check_passes_where_both_may_gain(spec):
    report = pw.check(pw.load(spec), games=15)
    assert (report.problems, report.native, report.constant_sum) == ([], True, False)


@pytest.mark.parametrize("spec", spiel.GAMES)
def test_rules_agree_with_open_spiel(spec):
    assert spiel.compare(spec, games=4 if spec == "backgammon" else 15) >= 4


def test_reversi_perft():
    published = [4, 12, 56, 244, 1396, 8200, 55092, 390216]
    assert [
        pw.perft(pw.load("reversi"), depth, native="require") for depth in range(1, 9)
    ] == published


def test_connect_four_positions():
    layer, counts = {(0, 0): pw.load("connect-four")}, []
    for _ in range(5):
        children = (
            textbook.successor(game, move) for game in layer.values() for move in game.legal_moves()
        )
        layer = {tuple(child.discs): child for child in children}
        counts.append(len(layer))
    assert counts == [7, 49, 238, 1120, 4263]
    assert pw.perft(pw.load("connect-four"), 8) == 5_673_234


@pytest.mark.parametrize(
    ("name", "twin_name", "translate"),
    [
        ("connect-four", "connect_four_lists", lambda move: move - 1),
        (
            "reversi",
            "othello_bits",
            lambda move: 64 if move == "pass" else ord(move[0]) - 97 + 8 * (int(move[1]) - 1),
        ),
        ("tic-tac-toe", "tictactoe_xo", lambda move: divmod(move, 3)),
    ],
)
def test_rules_agree_with_an_independent_version(name, twin_name, translate):
    rng = random.Random(0)
    for _ in range(60):
        game, twin = pw.load(name), sample(twin_name)
        while not game.is_over():
            moves = list(game.legal_moves())
            assert list(map(translate, moves)) == list(twin.legal_moves())
            move = rng.choice(moves)
            game.play(move)
            twin.play(translate(move))
        assert twin.is_over()
        assert (game.utility(0) > 0, game.utility(0) < 0) == (
            twin.utility(0) > 0,
            twin.utility(0) < 0,
        )


def test_connect_four_features_by_counting_lines():
    for seed in range(25):
        game = wander(pw.load("connect-four", width=8, height=5), seed, seed)
        owner = {
            (c, r): p
            for c in range(8)
            for r in range(5)
            for p in (0, 1)
            if game.discs[p] >> 6 * c + r & 1
        }
        lines = [
            [(c + n * dc, r + n * dr) for n in range(4)]
            for c, r, (dc, dr) in itertools.product(
                range(8), range(5), [(1, 0), (0, 1), (1, 1), (1, -1)]
            )
            if c + 3 * dc < 8 and 0 <= r + 3 * dr < 5
        ]

        def with_own(player, count, lines=lines, owner=owner):
            return [
                line for line in lines if [owner[x] for x in line if x in owner] == [player] * count
            ]

        threats = [
            len({x for line in with_own(p, 3) for x in line if x not in owner}) for p in (0, 1)
        ]
        assert game.features(0)["threats"] == threats[0] - threats[1]
        pairs = game.features(1)["pairs"] + game.features(1)["upright_pairs"]
        assert pairs == len(with_own(1, 2)) - len(with_own(0, 2))


def test_a_last_cell_win_is_no_draw():
    assert pw.outcome(
        pw.load("connect-four", position="412224341556473415327641665576122773356371")
    ) == (-1, 1)


def test_reversi_passes():
    game = pw.load("reversi", position="OX" + "-" * 62 + " X")
    assert pw.legal_moves(game) == ["pass"]
    assert pw.legal_moves(game.after("pass")) == ["c1"]
    assert pw.outcome(game.after("pass", "C1")) == (-64, 64)


@pytest.mark.skipif(
    not DATA.is_dir(), reason="needs the shared data folder, which is not part of the project"
)
def test_reversi_endgames():
    for line in (DATA / "reversi" / "fforum-1-19.obf").read_text().splitlines()[:4]:
        result = pw.search(pw.load("reversi", position=line), depth=40)
        assert (result.value, result.proven) == (int(line.split(";")[1].split(":")[1]), True)


@pytest.mark.parametrize("misere", [False, True])
def test_nim_follows_boutons_rule(misere):
    for heaps in itertools.combinations_with_replacement(range(5), 3):
        xor = functools.reduce(int.__xor__, heaps)
        wins = xor == 0 if misere and max(heaps) <= 1 else xor != 0
        result = pw.search(pw.load("nim", heaps=heaps, misere=misere), depth=20)
        assert (result.value, result.proven) == (1 if wins else -1, True)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("conect-four", "Did you mean 'connect-four'"),
        ("connect-four:widht=5", "Did you mean 'width'"),
        ("connect-four:width=0", "width must be"),
        ("connect-four:7", "name=value"),
        ("connect-four:position=1111111", "Move 7"),
        ("reversi:size=7", "size must be"),
        ("reversi:position=a1", "c4"),
        ("tic-tac-toe:position=XXX......", "No game"),
        ("nim:heaps=3,-1", "heap"),
        ("missing.py", "Cannot read missing.py"),
        (f"{TESTS / 'support.py'}", "several games"),
        (f"{TESTS / 'support.py'}:Rign", "Did you mean 'Ring'"),
    ],
)
def test_load_explains_mistakes(spec, message):
    with pytest.raises(pw.FormatError, match=message):
        pw.load(spec)


def test_load_a_file_with_options():
    assert pw.load(f"{TESTS / 'support.py'}:Subtraction:stones=5").stones == 5
    assert pw.load(f"{TESTS / 'first_try' / 'kalah.py'}:pits=3", seeds=2).board[:4] == [2, 2, 2, 0]


def test_after_checks_and_keeps_history():
    start = pw.load("connect-four")
    game = start.after("4", 4).after(" 5 ")
    assert (pw.history(start), pw.history(game)) == ([], [4, 4, 5])
    with pytest.raises(pw.IllegalMove, match="Legal moves: 1 2 3 4 5 6 7"):
        game.after(8)
    assert vars(Subtraction().after(1)) == {"stones": 20, "turn": 1}


@pytest.mark.parametrize(
    ("make", "text", "moves"),
    [
        (lambda: pw.load("connect-four"), "4453", [4, 4, 5, 3]),
        (lambda: pw.load("connect-four"), " 4, 4 ,5;", [4, 4, 5]),
        (lambda: pw.load("connect-four:width=12"), "12 1 2", [12, 1, 2]),
        (lambda: pw.load("reversi"), "F5d6 c3", ["f5", "d6", "c3"]),
        (lambda: sample("isolation"), "(3, 3) 2,2", [(3, 3), (2, 2)]),
    ],
)
def test_typed_lines(make, text, moves):
    assert pw.history(advance_by_text(make(), text)) == moves


@pytest.mark.parametrize("spec", SPECS)
def test_copies_and_saved_games_lose_nothing(spec):
    game = wander(pw.load(spec), 3, 1)
    text = pw.dumps(game)
    twins = [
        copy.deepcopy(game),
        pickle.loads(pickle.dumps(game)),
        pw.loads(text),
        pw.loads(text, pw.load(spec if "words=" in spec else spec.split(":")[0])),
    ]
    for twin in twins:
        assert (vars(twin), pw.history(twin)) == (vars(game), pw.history(game))


@pytest.mark.parametrize(
    "name", ["breakthrough", "nim3p", "pig_to_20", "animal_shogi", "cant_stop"]
)
def test_users_games_are_saved(name):
    game = wander(sample(name), 5, 2)
    assert pw.history(pw.loads(pw.dumps(game), sample(name))) == pw.history(game)


def test_version_1_always_opens():
    text = '{"format": "plywise-game", "version": 1, "game": "connect-four", "options": {}, "fingerprint": "9b621f9e1bdbe56f", "moves": ["4", "4"]}'  # noqa: E501
    assert pw.history(pw.loads(text)) == [4, 4]
    assert pw.history(pw.loads(text.encode("utf-16"))) == [4, 4]


def test_bad_saved_games():
    record = json.loads(pw.dumps(Subtraction().after(1)))
    for text, game, message in [
        ("[1, 2", Subtraction(), "not JSON"),
        (json.dumps(record | {"version": 2}), Subtraction(), "version 2"),
        (json.dumps(record | {"moves": ["7"]}), Subtraction(), "Legal moves: 1 2 3"),
        (json.dumps(record), pw.load("nim"), "does not fit"),
        (json.dumps(record), None, "give its rules"),
    ]:
        with pytest.raises(pw.FormatError, match=message):
            pw.loads(text, game)


def test_moves_played_directly_are_not_silently_lost():
    for game in (Subtraction(), Subtraction().after(1)):
        game.play(2)
        with pytest.raises(pw.RulesError, match="after"):
            pw.dumps(game)


class Blocked(Subtraction):
    def __init__(self, pairs=(), values=None):
        super().__init__()
        self.pairs, self.values = set(pairs), values


def test_options_keep_their_types():
    game = Blocked(((0, 2),), values={1: [2.5]}).after(1)
    assert vars(pw.loads(pw.dumps(game), Blocked)) == vars(game)
