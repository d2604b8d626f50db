"""Whole games in the native loop, against the same games played move by move."""

from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pytest
from scipy import stats

import plywise as pw
from plywise.arena.matches import native
from support import TESTS, sample
from tabletop import Auction, HiddenPile, Market, Pig, Pile


@pytest.fixture
def no_referee(monkeypatch):
    monkeypatch.setattr("plywise.arena.matches.matching.Referee", None)


def lines(result):
    return [(game.players, game.moves, game.payoffs) for game in result.games]


@pytest.mark.parametrize(
    ("game", "depth"), [(sample("connect_four_lists"), 3), (Market(), 2)], ids=["plain", "draws"]
)
def test_searches_by_depth_choose_as_well_as_outside_the_loop(game, depth, no_referee):
    result = pw.match(game, [f"auto:depth={depth}", "random"], games=4, openings=1)
    checked = 0
    for record in result.games:
        position, choices = game, 0
        for move in record.moves:
            mover = position.to_move()
            choices += mover >= 0
            if mover >= 0 and choices > 1 and record.players[mover] != "random":
                found = pw.search(position, depth=depth, all_moves=True)
                values = {position.move_name(m): each.value for m, each in found.moves.items()}
                assert values[str(move)] == pytest.approx(max(values.values()))
                checked += 1
            position = position.after(move)
    assert checked > 1


@pytest.mark.parametrize(
    "game",
    [Pile(), HiddenPile(), Auction(), pw.load(TESTS / "tabletop_games/court_cards.py")],
    ids=lambda game: type(game).__name__,
)
def test_every_game_replays_to_its_payoffs(game, no_referee):
    method = "mcts" if type(game) is type(Pile()) else "ismcts"
    result = pw.match(game, [f"{method}:nodes=20", "random"], games=12)
    for record in result.games:
        assert pw.outcome(game.after(*record.moves)) == record.payoffs


def test_random_games_end_as_often_as_the_rules_make_them(no_referee):
    def odds(game, chance):
        if (payoffs := pw.outcome(game)) is not None:
            return Counter({payoffs[0]: chance})
        legal = game.legal_moves()
        moves = game.chances() if game.to_move() < 0 else [(m, 1 / len(legal)) for m in legal]
        return sum((odds(game.after(move), chance * own) for move, own in moves), Counter())

    expected = odds(game := Pile(plies=2), 4000)
    played = pw.match(game, ["random", "random"], games=8000).games[::2]
    seen = Counter(record.payoffs[0] for record in played)
    assert stats.chisquare([seen[key] for key in expected], list(expected.values())).pvalue > 0.001


def test_the_games_are_the_same_on_threads_and_in_other_processes(no_referee):
    def played(**options):
        return lines(pw.match(Pig(20), ["mcts:nodes=30", "random"], games=30, **options))

    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        assert played() == played(workers=2) == played(executor=pool) != played(seed=1)


def test_a_search_is_as_strong_as_under_a_referee(monkeypatch):
    def interval():
        players = ["mcts:nodes=60", "mcts:nodes=15"]
        return pw.match(sample("connect_four_lists"), players, games=120).score_interval

    low, high = interval()
    monkeypatch.setattr(native.NativeMatch, "of", lambda _: None)
    other_low, other_high = interval()
    assert 0.5 < max(low, other_low) < min(high, other_high)
