"""The convolutional guide: its kernels against NumPy and finite differences, and its training."""

import runpy

import numpy as np
import pytest

import plywise as pw
from gems import Gems
from plywise.engines.networks.convolutional.winograd import SPREADING
from plywise.learn.racing import gradient_kernel
from plywise.learn.racing.trainer import RacingTrainer
from plywise.learn.team import Budget
from support import TESTS, Gamble, Subtraction, run, sample, wander, with_recipe

WEIGHTS = ("embedding", "filters", "pooled", "biases", "heads")


def shaken(trainer):
    """Weights with which every part of the network counts."""
    rng, arrays = np.random.default_rng(0), trainer._learner.arrays
    weights = {n: arrays[n] + rng.normal(0, 0.05, arrays[n].shape).astype("f4") for n in WEIGHTS}
    trainer._learner.start_from(weights)
    return weights


@pytest.mark.parametrize("width", [32, 64])
def test_the_kernel_gives_what_plain_convolution_does_on_any_board(width):
    trainer = RacingTrainer(Gems(), 1, width=width, layers=2)
    shaken(trainer)
    weights = trainer.weights()
    for shape in [(3, 4), (1, 7), (8, 5)]:
        game = Gems(*shape).after(0, 2)
        found = pw.search(game, weights=weights, depth=1, all_moves=True).moves
        for move in found:
            plain = weights.guide.estimate(game.after(move), 0)
            assert found[move].value == pytest.approx(plain, abs=1e-5) and abs(plain) > 1e-3


@pytest.mark.parametrize(("game", "width"), [(Gems(4, 5), 64), (sample("hex5"), 32)])
def test_the_gradient_is_that_of_the_loss(game, width):
    trainer = RacingTrainer(game, 1, network="convolutional", width=width, layers=2)
    learner, weights, rng = trainer._learner, shaken(trainer), np.random.default_rng(1)
    played = trainer.team.self_play(trainer._plan(learner, 0), 1, Budget(games=10))
    shard = learner.shard_of(played, 0)

    def loss_and_gradient(own):
        learner.start_from(own)
        record, _kept = learner.record([shard], 0, gradient := learner.new_gradient())
        gradient_kernel.add_gradients.load()(record.ctypes.data, 30)
        (sums,) = record
        loss = sums["policy_loss"] + sums["value_weight"] * sums["value_loss"]
        loss += sums["ending_weight"] * sums["ending_loss"]
        return loss, gradient | {"filters": SPREADING.T @ gradient["filters"]}

    for name, gradient in loss_and_gradient(weights)[1].items():
        gradient = gradient.reshape(weights[name].shape)
        step = gradient * rng.random(gradient.shape, "f4") * (1e-3 / np.linalg.norm(gradient))
        up, down = (
            loss_and_gradient(weights | {name: weights[name] + s})[0] for s in (step, -step)
        )
        assert (up - down) / 2 == pytest.approx((gradient * step).sum(), rel=0.03)


@pytest.fixture(scope="module")
def gems(tmp_path_factory):
    out = tmp_path_factory.mktemp("convolutional") / "gems.weights"
    own = {"layers": 1, "simulations": 16, "variants": [{"rows": 4, "columns": 5}, {"rows": 5}]}
    return pw.train(Gems(), games=3000, out=out, threads=1, **own), out, own


def test_what_is_learnt_on_small_boards_serves_a_large_one(gems):
    guided = with_recipe(gems[0], finds_endings=False, rave=False)
    for moves in [(), (3, 10), (3, 17, 24), (45, 38, 31)]:
        assert pw.search(Gems(7, 7).after(*moves), weights=guided, nodes=1).move % 7 == 3
    values = [guided.guide.estimate(Gems().after(*moves), 0) for moves in [(0, 3, 1), (), (3, 0)]]
    assert values == pytest.approx([-1, 0, 1], abs=0.45)


def test_a_run_resumes_only_with_its_own_variants(gems):
    trained, out, own = gems
    own = own | {"variants": [dict(reversed(each.items())) for each in own["variants"]]}
    more = pw.train(Gems(), games=3010, out=out, threads=2, **own)
    assert more.curve[: len(trained.curve)] == trained.curve and more.curve[-1].games == 3010
    with pytest.raises(pw.FormatError, match="another variants="):
        pw.train(Gems(), games=3020, out=out, layers=1)


def test_training_goes_on_from_given_weights(gems):
    more = pw.train(Gems(5, 5), weights=gems[1], games=8, threads=1)
    assert more.weights.guide.estimate(Gems().after(3, 0), 0) > 0.5


def test_a_trained_player_stands_for_its_weights(gems):
    given = gems[0], gems[0].weights
    one, other = (pw.search(Gems().after(0), weights=each, depth=1).value for each in given)
    assert one == other != 0


class Central(Gems):
    """Its only gem is in the middle, unless the bonus of a corner is asked for."""

    def __init__(self, rows=1, columns=7, bonus=0):
        super().__init__(rows, columns)
        self.bonus = bonus

    def play(self, move):
        self.lead += (move == 0) * self.bonus * (1 - 2 * self.to_move())
        super().play(move)


def test_a_variant_that_breaks_a_symmetry_is_not_mirrored():
    trainer = RacingTrainer(Central(), 1, layers=1, variants=[{"bonus": 2}])
    own, lopsided = (each["turned_moves"].tolist() for each in trainer._learner._boards.turnings)
    assert [6, 5, 4, 3, 2, 1, 0, 7] in own and lopsided == [[*range(8)]]


class Shared(Gems):
    """A point for each cell is split between the two, and the bounds are true but loose."""

    utility_bounds = 0, 1000

    def utility(self, player):
        return len(self.cells) * (2 + super().utility(player)) / 4


def test_values_are_on_the_scale_of_each_game_s_own_payoffs():
    class Lopsided(Shared):
        utility_bounds = 3, 1000

    for cls, shape in [(Shared, (3, 4)), (Shared, (5, 6)), (Lopsided, (3, 4))]:
        trainer = RacingTrainer(cls(), 1, layers=1)
        shaken(trainer)
        game, weights = cls(*shape), trainer.weights()
        values = [weights.guide.estimate(game, player) for player in (0, 1)]
        assert sum(values) == pytest.approx(len(game.cells)) and min(values) > sum(values) / 4
        found = pw.search(game, weights=weights, depth=1)
        assert found.value == pytest.approx(weights.guide.estimate(game.after(found.move), 0))


def test_other_rules_refuse_it(gems):
    class Lost(Gems):
        def utility(self, player):
            return -super().utility(player)

    class Marked(Gems):
        board_input_counts = 3, 2

    for game in (Lost(5, 5), Marked(), sample("hex5")):
        with pytest.raises(pw.FormatError, match="was trained"):
            pw.search(game, weights=gems[1], nodes=10)


def test_a_bot_carries_it(gems, tmp_path):
    guided = with_recipe(gems[0], finds_endings=False, rave=False, priors=1e9)
    pw.export(Gems(6, 6), tmp_path / "bot.py", weights=guided)
    choose = runpy.run_path(str(tmp_path / "bot.py"))["choose"]
    assert choose(Gems(6, 6), 0.02) == pw.search(Gems(6, 6), weights=guided, nodes=1).move


def test_a_game_with_no_hooks_is_learnt_from_its_attributes():
    game = sample("hex5")
    trained = pw.train(game, network="convolutional", layers=1, games=400, threads=1)
    guided = with_recipe(trained, value_share=0.5, rave=False, finds_endings=False)
    players = {"own": pw.player("auto", weights=guided, nodes=30), "plain": "uct:nodes=30"}
    assert pw.match(game, players, games=100, openings=2).score_interval[0] > 0.6
    found = [
        pw.search(wander(game, 4, 0), weights=guided, nodes=30, native=n) for n in (True, False)
    ]
    assert found[0].moves == found[1].moves
    with pytest.raises(pw.FormatError, match="was trained"):
        pw.search(type(game)(6), weights=guided, nodes=10)


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        (Subtraction(), {"network": "convolutional"}, "no board was found"),
        (Gamble(), {"network": "convolutional"}, "it has chance turns"),
        (pw.load("kuhn"), {"network": "convolutional"}, "hides information"),
        (Subtraction(), {"layers": 2}, "for network=convolutional"),
        (sample("hex5"), {"variants": [{"size": 6}]}, "board_inputs"),
        (Gems(), {"variants": {"rows": 6}}, "a list of dicts"),
        (Gems(), {"variants": [{"size": 6}]}, "size"),
        (Gems(), {"variants": [{"rows": 0}]}, r"Gems\(rows=0\)"),
        (Gems(), {"weights": {"a": 1}}, "must hold a convolutional"),
        (Gems(), {"width": 10_000}, "at most 256"),
    ],
)
def test_what_it_cannot_learn_is_refused(game, options, message):
    with pytest.raises(pw.PlywiseError, match=message):
        pw.train(game, games=1, **options)


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"board_input_counts": 2}, "needs board_input_counts"),
        ({"board_moves": lambda _: [[0, 1], [2]]}, "rows of one length"),
        ({"board_moves": lambda _: [[0, 1], [1, 2]]}, "no move twice"),
        ({"board_moves": lambda _: ["abcd", "efgh", "ijkl"]}, "ever legal"),
        ({"board_inputs": lambda *_: [99]}, "gives 99"),
    ],
)
def test_mistakes_in_the_hooks_are_named(members, message):
    with pytest.raises(pw.RulesError, match=message):
        pw.train(type("Wrong", (Gems,), members)(), games=1)


def test_the_command_takes_variants(tmp_path):
    words = "--layers", 1, "--games", 8, "--variant", "rows=2,columns=5", "--out", tmp_path / "w"
    assert run("train", TESTS / "gems.py", *words).exit_code == 0
    assert pw.search(Gems(2, 5), weights=tmp_path / "w", nodes=5).nodes == 5
