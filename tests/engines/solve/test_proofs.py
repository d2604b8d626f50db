"""Nothing is proven on the strength of what random games showed, or of what a parent class said."""

import random

import pytest

import plywise as pw
import rare_games
from support import Subtraction


@pytest.mark.parametrize("half", [0, 1])
def test_proofs_agree_with_brute_force_where_a_rare_line_breaks_the_profile(half, tmp_path):
    seeds = range(half * len(rare_games.TWISTS), (half + 1) * len(rare_games.TWISTS))
    proofs, mattered = zip(*(rare_games.compare(seed, tmp_path) for seed in seeds), strict=True)
    assert min(proofs) >= 3
    assert sum(mattered) > len(seeds) / 2


class Truce(Subtraction):
    """Nine single stones running end the game, with a prize that the source does not spell out."""

    def __init__(self, prize=2, stones=21):
        super().__init__(stones)
        self.prize, self.run = prize, 0

    def is_over(self):
        return self.run == 9 or not self.stones

    def play(self, move):
        super().play(move)
        self.run = self.run + 1 if move == 1 else 0

    def utility(self, player):
        return self.prize if self.run == 9 else super().utility(player)


@pytest.mark.parametrize("native", [True, False])
def test_an_ending_that_pays_both_is_found(native):
    assert pw.solve(Truce(), native=native).values == (2, 2)
    found = pw.search(Truce(), depth=30, native=native)
    assert (found.values, found.proven) == ((2, 2), True)


def test_a_list_that_is_changed_under_another_name_is_no_constant():
    class Banked(Truce):
        def __init__(self):
            super().__init__()
            self.coins = [0, 0]
            self.banks = [self.coins]

        def play(self, move):
            super().play(move)
            if self.run == 9:
                self.banks[0][:] = 5, 5

        def utility(self, player):
            return (-1 if player == self.turn else 1) + self.coins[player]

    assert pw.solve(Banked()).values == (6, 4)


def test_a_game_that_is_won_or_lost_is_still_pruned():
    assert pw.solve(Subtraction(200)).method == "alphabeta"
    assert pw.solve(Truce(prize=0)).method == "alphabeta"


class Scored(Subtraction):
    """The scores do add up to 0, but only `play` shows it."""

    def __init__(self):
        super().__init__(400)
        self.scores = [0, 0]

    def play(self, move):
        self.scores[self.turn] += move
        self.scores[1 - self.turn] -= move
        super().play(move)

    def utility(self, player):
        return self.scores[player]


def test_a_declared_sum_spares_listing_every_position():
    class Declared(Scored):
        utility_sum = 0

    with pytest.raises(pw.LimitExceeded, match="utility_sum = 0"):
        pw.solve(Scored(), memory="4MB")
    assert pw.solve(Declared(), memory="4MB").value == pw.solve(Scored()).value == 2


def test_a_declared_sum_is_checked():
    class Mistaken(Subtraction):
        utility_sum = 1

    with pytest.raises(pw.RulesError, match="not the utility_sum 1"):
        pw.solve(Mistaken())


def test_declarations_are_not_inherited_with_other_rules():
    class Jackpot(type(pw.load("tic-tac-toe"))):
        def utility(self, player):
            return super().utility(player) or 5

    assert pw.solve(Jackpot()).values == (5, 5)


def test_nothing_is_proven_of_rules_that_draw_random_numbers():
    class Slippery(Subtraction):
        def play(self, move):
            super().play(random.choice([1, move]))

    with pytest.raises(pw.Unsupported, match="draw random numbers"):
        pw.solve(Slippery(5), native=False)
    assert not pw.search(Slippery(5), depth=9, native=False).proven


class Keyed(Subtraction):
    def key(self):
        return self.stones, self.turn


class Hoarding(Keyed):
    def __init__(self, stones=12):
        super().__init__(stones)
        self.lead = 0

    def play(self, move):
        self.lead += (move == 2) * (1 - 2 * self.turn)
        super().play(move)

    def utility(self, player):
        return (self.lead + 2 * super().utility(0)) * (1 - 2 * player)


def minimax(game):
    if (payoffs := pw.outcome(game)) is not None:
        return payoffs[0]
    values = [minimax(game.after(move)) for move in pw.legal_moves(game)]
    return min(values) if game.to_move() else max(values)


@pytest.mark.parametrize("native", [True, False])
def test_an_inherited_key_gains_the_state_that_a_subclass_adds(native):
    solution = pw.solve_all(Hoarding(), native=native)
    for moves in ((2, 1), (1, 2), (2, 2, 1, 1), (2, 1, 2, 1), (3, 3)):
        game = Hoarding().after(*moves)
        assert solution.result(game).values[0] == minimax(game)


class Limited(Keyed):
    def __init__(self):
        super().__init__(12)
        self.limit = 3

    def legal_moves(self):
        return range(1, min(self.limit, self.stones) + 1)

    def key(self):
        return self.stones, self.turn


class Doubling(Limited):
    """Only its parent reads what it writes."""

    def play(self, move):
        self.stones, self.turn, self.limit = self.stones - move, 1 - self.turn, 2 * move


class KeyMixin:
    key = Keyed.key


class Mixed(KeyMixin, Subtraction):
    pass


class NoRepeats(Mixed):
    def legal_moves(self):
        return [move for move in super().legal_moves() if move != getattr(self, "last", 0)]

    def play(self, move):
        super().play(move)
        self.last = move


@pytest.mark.parametrize("game", [Doubling(), NoRepeats(12)])
def test_however_the_state_is_added(game):
    solution = pw.solve_all(game)
    for moves in ((), (1, 2), (2, 1), (3,), (1, 2, 3), (3, 2, 1)):
        assert solution.result(game.after(*moves)).values[0] == minimax(game.after(*moves))


@pytest.mark.parametrize("native", [True, False])
def test_so_does_an_inherited_repetition_key(native):
    class Lap(pw.Game):
        players, repetition, repetition_count, place = 1, "draw", 2, 0

        def to_move(self):
            return 0

        def legal_moves(self):
            return ["step"]

        def play(self, move):
            self.place = 1 - self.place

        def utility(self, player):
            return 1

        def repetition_key(self):
            return self.place

    class Race(Lap):
        def __init__(self):
            self.place = self.steps = 0

        def is_over(self):
            return self.steps == 5

        def play(self, move):
            super().play(move)
            self.steps += 1

    assert pw.outcome(Race().after(*["step"] * 5)) == (1,)
    assert pw.search(Race(), depth=9, native=native).value == 1


def test_a_position_that_was_set_up_in_openspiel_is_kept():
    pyspiel = pytest.importorskip("pyspiel")
    state = pyspiel.load_game("chess").new_initial_state("7k/8/6K1/8/8/8/8/1Q6 w - - 0 1")
    assert sorted(pw.legal_moves(pw.from_openspiel(state))) == state.legal_actions()
    state.apply_action(state.string_to_action("Qb8#"))
    assert pw.outcome(pw.from_openspiel(state)) == tuple(state.returns())
