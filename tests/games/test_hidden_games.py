"""Battleship, Guess Who, bridge and Scrabble, against brute force and the double-dummy library."""

import io
import itertools
import random
from collections import Counter

import numpy as np
import pytest
from endplay.dds import solve_board
from endplay.parsers import pbn

import plywise as pw
from bridge_referee import ending
from plywise.games.battleship import fleet, odds
from plywise.games.bridge import cards, dealing
from plywise.games.guess_who import NAMES
from scrabble_referee import Referee
from support import DATA, wander

_rng = random.Random(0)
WORDS = sorted(
    {
        "".join(_rng.choices("aaeeeiioulnrstdgbqz", k=n))
        for n in (2, 3, 4, 5, 7)
        for _ in range(n**4 + 90)
    }
    | {"quiz", "quizzed", "at", "retains"}
)
EMPTY_BOARD = "/".join(["15"] * 15)


def scrabble(position=""):
    return pw.load("scrabble", words=WORDS, position=position)


GAMES = {
    "battleship": (pw.load("battleship"), 40),
    "guess-who": (pw.load("guess-who"), 2),
    "bridge": (pw.load("bridge", contract="4H"), 75),
    "scrabble": (scrabble(), 30),
}


@pytest.mark.parametrize("name", GAMES)
def test_check_passes(name):
    report = pw.check(GAMES[name][0], games=2)
    assert (report.problems, report.native, report.method) == ([], True, "specialist")


@pytest.mark.parametrize("method", ["auto", "ismcts"])
@pytest.mark.parametrize("name", GAMES)
def test_the_move_does_not_depend_on_what_is_hidden(name, method):
    game = wander(*GAMES[name], 1)
    while game.to_move() == pw.CHANCE:
        game = wander(game, 1, 1)
    twin = game.resample(game.to_move(), random.Random(5))
    assert vars(twin) != vars(game) and twin.view(game.to_move()) == game.view(game.to_move())
    one, other = (pw.search(each, method=method, nodes=6, seed=2) for each in (game, twin))
    assert (one.move, one.moves) == (other.move, other.moves)


def test_guess_who_gives_the_first_player_91_in_144():
    wins = 0
    for secrets in itertools.product(NAMES, repeat=2):
        game = pw.load("guess-who").after(*secrets)
        while not game.is_over():
            game.play(next(game.specialist(None)).move)
        wins += game.utility(0) > 0
    assert wins / 24**2 == 91 / 144
    found = pw.search(pw.load("guess-who"))
    assert found.proven and found.value == pytest.approx(2 * 91 / 144 - 1)


def test_guess_who_gambles_when_behind():
    game = pw.load("guess-who").after("Axle", "Zinc", "Axle", "before Cog")
    assert pw.search(game).move in NAMES


def test_the_odds_of_a_hit_equal_a_count_of_all_fleets():
    spared = {f"{column}{row}" for column in "abcde" for row in (1, 2, 3, 4)} - {
        "c3",
        "b1",
        "a4",
        "b4",
    }
    shots = [square for square in fleet.SQUARES if square not in spared]
    game = pw.load("battleship", players=1).after(
        "a1-e1", "a2-d2", "a3-c3", "c4-e4", "a4-b4", *shots
    )
    assert game.announce("e2", 0) == "e2: miss" and "sunk the destroyer" in str(game)
    hits, misses = {"c3", "b1", "a4", "b4"}, set(shots) - {"c3", "b1", "a4", "b4"}

    def berths(length):
        lines = [fleet.SQUARES[n * 10 : n * 10 + 10] for n in range(10)]
        lines += [fleet.SQUARES[n::10] for n in range(10)]
        runs = (set(line[at : at + length]) for line in lines for at in range(11 - length))
        return [own for own in runs if not own & (misses | {"a4", "b4"})]

    fleets = [
        set().union(*ships, {"a4", "b4"}) for ships in itertools.product(*map(berths, (5, 4, 3, 3)))
    ]
    fleets = [squares for squares in fleets if len(squares) == 17 and hits <= squares]
    evidence = game.evidence(0)
    drawn = odds.draw_fleets(evidence, 200_000, np.random.default_rng(0))
    exact = [sum(square in each for each in fleets) / len(fleets) for square in fleet.SQUARES]
    assert drawn.coverage(evidence) / drawn.weights.sum() == pytest.approx(exact, abs=0.015)
    assert exact[fleet.SQUARES.index(pw.search(game).move)] > 0.9


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_the_general_solver_agrees_with_the_double_dummy_library(seed):
    ours, theirs = ending(seed)
    found = pw.solve(ours, face_up=True, all_moves=True)
    assert {move: each.value for move, each in found.moves.items()} == {
        "SHDC"[card.suit] + card.rank.abbr: tricks for card, tricks in solve_board(theirs)
    }


def test_redealing_is_uniform_over_the_deals_that_remain():
    hands, rng = cards.read_deal("AK... .AK.. Q..A. .Q..A")[:3], random.Random(0)
    ruled_out = [cards.SUIT_CARDS[1], 0, cards.SUIT_CARDS[2]]
    possible = {
        dealt
        for order in itertools.permutations(cards.numbers_in(sum(hands)))
        for dealt in [tuple((1 << order[n]) + (1 << order[n + 1]) for n in (0, 2, 4))]
        if not any(hand & out for hand, out in zip(dealt, ruled_out, strict=True))
    }
    drawn = Counter(
        tuple(dealing.redeal(hands, ruled_out, rng)) for _ in range(200 * len(possible))
    )
    assert drawn.keys() == possible and 150 < min(drawn.values()) < max(drawn.values()) < 250


@pytest.mark.parametrize("plies", [52, 59, 104])
def test_pbn_comes_back_and_opens_in_endplay(plies):
    game = wander(pw.load("bridge", contract="4sx", declarer="West"), plies, 3)
    text = pw.dumps(game, "pbn")
    assert vars(pw.loads(text)) == vars(game)
    (board,) = pbn.load(io.StringIO(text))
    played = ["SHDC"[card.suit] + card.rank.abbr for card in board.play]
    assert played[: (plies - 52) // 4 * 4] == pw.history(game)[52:][: (plies - 52) // 4 * 4]


@pytest.mark.skipif(not DATA.exists(), reason="the shared data folder is absent")
def test_real_pbn_files_replay():
    first, second = pw.read_records(DATA / "bridge/example1.pbn")
    assert (first.error, second.error, len(pw.history(second.game))) == (None, None, 16)
    assert first.game.tricks == [0, 3]
    records = list(pw.read_records(DATA / "bridge/example2.pbn"))
    assert len(records) == 299 and all(
        "no contract" in (each.error or "no contract") for each in records
    )


def test_scrabble_plays_and_scores_equal_brute_force():
    referee, dice, rng, total = Referee(WORDS), pw.player("random", seed=4), random.Random(4), 0
    game = scrabble(f"{EMPTY_BOARD} AEQT?RS/")
    for _ in range(7):
        while game.to_move() == pw.CHANCE:
            game = game.after(dice.choose(game))
        wrong, count = referee.disagreements(game)
        assert not wrong
        game, total = (
            game.after(rng.choice(sorted(game.legal_moves(), key=game.points)[-9:])),
            total + count,
        )
    assert total > 500


def test_scrabble_scores_and_spellings():
    game = scrabble(f"{EMPTY_BOARD} DEIQUZ?/AEINRST")
    assert game.after("8h quiz").scores == [44, 0] == game.after("H8 QUIZ").scores
    assert game.after("8H QUIZzED").scores == [2 * (10 + 1 + 1 + 10 + 0 + 1 + 2) + 50, 0]
    assert pw.history(game.after("8h quizzed")) == pw.history(game.after("8H QUIZzED"))
    swapped = game.after("exchange ZQ")
    assert "Q" not in [swapped.move_name(tile) for tile in pw.legal_moves(swapped)]
    assert swapped.after("A", "A").bag[ord("Q") - ord("A")] == 1
    passed = game.after(*["pass"] * 6)
    assert pw.outcome(passed) == (7 - 25, 25 - 7)


def test_a_whole_game_of_scrabble_ends_with_every_tile_accounted_for():
    game, dice, own = scrabble(), pw.player("random", seed=1), pw.player("auto", nodes=1)
    while pw.outcome(game) is None:
        game = game.after((dice if game.to_move() == pw.CHANCE else own).choose(game))
    on_board = sum(
        bool(p and p.owner is not None) for row in game.view().views[0].cells for p in row
    )
    assert on_board > 50 and on_board + sum(game.bag) + sum(map(sum, game.racks)) == 100


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (
            lambda: pw.load("bridge", position="N:A... A... K... Q..."),
            "SA is repeated: North.*East",
        ),
        (lambda: pw.load("bridge", position="N:AJ... 2... K... Q..."), "North 2, East 1"),
        (lambda: pw.load("bridge", contract="8S"), "like 3NT"),
        (lambda: pw.load("bridge").after("SA", "as"), "SA is repeated"),
        (lambda: pw.load("battleship", position="a1-a5 a5-d5"), "overlaps the carrier at a5"),
        (lambda: pw.load("battleship").after("a1-a3"), "carrier, which is 5"),
        (lambda: pw.load("scrabble", words="absent.txt"), "no word list at 'absent.txt'"),
        (lambda: scrabble(f"{EMPTY_BOARD} QQ/"), "more of Q"),
        (lambda: scrabble(f"{EMPTY_BOARD} DEIQUZA/AEINRST").after("8H QUZI"), "QUZI is not in"),
        (lambda: scrabble(f"{EMPTY_BOARD} DEIQUZA/AEINRST").after("1A QUIZ"), "cover the centre"),
        (lambda: scrabble(f"{EMPTY_BOARD} DEIQUZA/AEINRST").after("8H AT"), "1 of T"),
    ],
)
def test_bad_input_is_named(make, words):
    with pytest.raises((pw.FormatError, pw.IllegalMove), match=words):
        make()
