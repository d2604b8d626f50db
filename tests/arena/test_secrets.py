"""What a game hides stays hidden: from engines, from match players and from people."""

import json
import random
from functools import partial

import pytest

import plywise as pw
from hidden_games import Hands, odds
from support import run


class Thimbles(pw.Game):
    """The second player has put a pea under one of five thimbles, and the first lifts one."""

    def __init__(self, under):
        self.under, self.lifted = under, None

    def to_move(self):
        return 0

    def legal_moves(self):
        return range(5) if self.lifted is None else []

    def play(self, move):
        self.lifted = move

    def observe(self, player):
        return self.under if player else None, self.lifted

    def utility(self, player):
        return int((self.lifted == self.under) != player)


class Seeded(Thimbles):
    def __init__(self, seed=0):
        super().__init__(random.Random(seed).randrange(5))


class Drawn(Thimbles):
    def __init__(self):
        super().__init__(random.randrange(5))


class Fixed(Thimbles):
    def __init__(self):
        super().__init__(2)

    def observe(self, player):
        return self.lifted


@pytest.mark.parametrize("make", [lambda: Thimbles(3), Seeded, Drawn, Fixed])
def test_a_deal_in_init_is_refused(make):
    for engine in (pw.search, pw.equilibrium, pw.player("auto").choose):
        with pytest.raises(pw.Unsupported, match="deals in __init__"):
            engine(make())
    report = pw.check(make())
    assert not report.ok
    assert not any("seed as an option" in each for each in report.problems)


def test_with_resample_it_is_sampled():
    class Sampled(Thimbles):
        def resample(self, player, rng):
            self.under = self.under if player else rng.randrange(5)
            return self

    assert len({pw.search(Sampled(under), nodes=300, seed=1).move for under in range(5)}) == 1


def test_an_option_that_is_only_a_rule_is_no_deal():
    class Raised(type(pw.load("kuhn"))):
        def __init__(self, chips_per_hand=1):
            super().__init__()
            self.stake = chips_per_hand

        def utility(self, player):
            return self.stake * super().utility(player)

    assert pw.equilibrium(Raised(18)).payoffs[0] == -1


def test_a_match_deals_anew_where_init_does():
    class Redealt(Drawn):
        def resample(self, player, rng):
            self.under = self.under if player else rng.randrange(5)
            return self

    result = pw.match(Redealt(), {"a": lambda game: 0, "b": lambda game: 0}, games=100)
    assert 0.05 < result.by_seat[0].score < 0.4


@pytest.mark.parametrize("by_history", [False, True])
def test_a_match_player_cannot_read_the_others_card(by_history):
    def by_attribute(game):
        own, other = game.cards[game.turn], game.cards[1 - game.turn]
        return pw.legal_moves(game)["JQK".index(own) > "JQK".index(other)]

    def by_the_deal(game):
        own, other = (pw.history(game)[seat] for seat in (game.turn, 1 - game.turn))
        return pw.legal_moves(game)["JQK".index(own) > "JQK".index(other)]

    peeker = by_the_deal if by_history else by_attribute
    result = pw.match(pw.load("kuhn"), [peeker, "equilibrium"], games=300)
    assert result.forfeits == []
    assert result.payoff_interval[0] < 0


def test_a_game_saved_in_the_terminal_has_another_deal(tmp_path):
    typed = "".join(f"save {tmp_path / str(n)}.json\n" for n in range(12)) + "quit\n"
    run("play", "kuhn", "--seed", 1, typed=typed)
    deals = {tuple(json.loads(each.read_text())["moves"]) for each in tmp_path.iterdir()}
    assert (len({own for own, _ in deals}), len(deals)) == (1, 2)


def frequencies(player, game):
    moves = [player.choose(game) for _ in range(200)]
    return {move: moves.count(move) / 200 for move in pw.legal_moves(game)}


@pytest.mark.parametrize("game", [pw.load("kuhn"), Hands()])
def test_auto_mixes_its_moves_as_an_equilibrium_does(game):
    player = pw.player("auto", nodes=20, seed=1)

    assert pw.strategy(game, partial(odds, player)).exploitability < 1e-6
    assert pw.strategy(game, partial(frequencies, player)).exploitability < 0.1
