"""Selective search, in small games whose lines are laid out to catch one fault each."""

# ruff: noqa: RUF012
import pytest

import plywise as pw
from plywise.games.connect_four_evaluation import HAND_SET

NO_GAINS = dict.fromkeys(("aspiration", "reductions", "null_move", "futility", "extensions"), False)


class Paths(pw.Game):
    """`ROUTES` has each place's next ones, in the order to try them. Others have none."""

    repetition, selective_margin, utility_sum = "draw", 1, 0
    ROUTES, ESTIMATES = {}, {}

    def __init__(self):
        self.place, self.turn, self.plies, self.waited = "root", 0, 0, 0
        self.came_from = "root"

    def to_move(self):
        return self.turn

    def legal_moves(self):
        return list(self.ROUTES.get(self.place, ("wait",))) if self.plies < 20 else []

    def play(self, move):
        self.turn, self.plies = 1 - self.turn, self.plies + 1
        if move == "wait":
            self.waited += 1
        else:
            self.came_from, self.place = self.place, move

    def utility(self, player):
        return 0

    def repetition_key(self):
        return self.place, self.turn, self.waited

    def evaluate(self, player):
        return self.ESTIMATES.get((self.place, self.turn), 0) * (1 - 2 * player)

    def move_priority(self, move):
        return -self.legal_moves().index(move)


class FutileCapture(Paths):
    """Beside the 5, the capture is skipped. Beside the 2, it is the best that there is."""

    ROUTES = {
        "root": ("fork",),
        "fork": ("rich", "poor"),
        "rich": ("five", "approach"),
        "poor": ("two", "detour"),
        "approach": ("target",),
        "detour": ("target",),
        "target": ("captured",),
    }
    ESTIMATES = {("five", 0): 5, ("two", 0): 2, ("captured", 1): 3}
    ESTIMATES |= dict.fromkeys([("five", 1), ("approach", 1), ("rich", 0)], 5)
    ESTIMATES |= dict.fromkeys([("two", 1), ("detour", 1), ("poor", 0)], 6)

    def noisy_moves(self):
        return ["captured"] if self.place == "target" else []

    def exchange_gain(self, move):
        return 3 if move == "captured" else 0


def test_a_capture_that_was_skipped_is_not_stored_as_winning_nothing():
    assert pw.search(FutileCapture(), depth=4, **NO_GAINS | {"futility": True}).value == 3


class Triangle(Paths):
    """Three moves lead back to the corner with the other to move, where a trap waits."""

    ROUTES = {
        "root": ("corner",),
        "side": ("far",),
        "far": ("safe", "corner"),
        "slope": ("edge",),
        "edge": ("pit",),
    }
    ESTIMATES = {
        **{("safe", turn): -3 for turn in (0, 1)},
        ("corner", 1): -5,
        ("corner", 0): -1,
        ("slope", 1): -1,
        ("edge", 0): -1,
        ("pit", 1): -9,
    }

    def legal_moves(self):
        if self.place == "corner":
            return ["side" if self.turn else "slope"]
        return super().legal_moves()

    def null_move(self):
        self.turn = 1 - self.turn
        return True


def test_a_null_move_repeats_no_position():
    assert pw.search(Triangle(), depth=7, **NO_GAINS | {"null_move": True}).value == -9


class Circle(Paths):
    ROUTES = {"root": ("in",), "in": ("round",), "round": ("in",)}
    ESTIMATES = {("in", 1): 4}


@pytest.mark.parametrize(("plies", "value"), [(2, 0), (1, 4)])
def test_no_repetition_is_looked_for_past_an_irreversible_move(plies, value):
    class Told(Circle):
        def reversible_plies(self):
            return plies

    assert pw.search(Told(), depth=3, **NO_GAINS).value == value


class Tolls(Paths):
    """Both roads meet, but the estimate reads something that repetition ignores."""

    ROUTES = {"root": ("dear", "free"), "dear": ("meeting",), "free": ("meeting",)}

    def evaluate(self, player):
        at_meeting = 1 if self.came_from == "dear" else 6
        return (at_meeting if self.place == "meeting" else 0) * (1 - 2 * player)


def test_estimates_are_not_shared_between_positions_that_only_repeat():
    found = pw.search(Tolls(), depth=2, all_moves=True, **NO_GAINS)
    assert {move: each.value for move, each in found.moves.items()} == {"dear": 1, "free": 6}


@pytest.mark.parametrize("hook", ["correction_key", "history_key"])
def test_a_key_to_learn_by_may_be_an_int_of_any_size(hook):
    class Plain(pw.load("connect-four").__class__):
        selective_margin = 100
        # Whole numbers, since native code adds floats in another order.
        feature_weights = {name: round(1000 * each) for name, each in HAND_SET.items()}

    class Corrected(Plain):
        def correction_key(self, part):
            return -(1 << 70) + part

    class Keyed(Plain):
        def history_key(self, move):
            return -(1 << 70) + (move % 2 << 40)

    game = Corrected() if hook == "correction_key" else Keyed()
    native, plain = (pw.search(game, depth=7, table=False, native=each) for each in (True, False))
    assert native.native and (native.value, native.nodes) == (plain.value, plain.nodes)
    assert pw.search(Plain(), depth=7, table=False).nodes != native.nodes


def test_the_depth_that_was_asked_for_is_searched_though_the_value_rises():
    class Swinging(pw.load("connect-four").__class__):
        selective_margin = 0.1

    # Whoever moves last seems ahead, so an iteration cut by a ply would give the other's lead.
    values = [pw.search(Swinging(), depth=depth).value for depth in (4, 5)]
    assert values[1] > values[0] + 0.03
