"""The three methods that train a network, and what becomes of their files."""

import asyncio
import math
import subprocess
import sys

import httpx
import numpy as np
import pytest

import plywise as pw
from plywise.engines.networks.judging import looked_up
from plywise.learn import runs
from plywise.web.app import Service, application
from support import Gamble, Subtraction, run, sample, wander

METHODS = {
    "td": {"games": 4000},
    "nnue": {"games": 4000, "depth": 2},
    "alphazero": {"games": 1200, "width": 64, "simulations": 12},
}


@pytest.fixture(scope="module", params=METHODS)
def trained(request, tmp_path_factory):
    out = tmp_path_factory.mktemp("trained") / "my weights"
    options = {"method": request.param, "out": out, "threads": 1, **METHODS[request.param]}
    return pw.train(Subtraction(), **options), options


def test_a_game_with_no_features_is_learnt(trained):
    player, options = trained
    limit = {"nodes": 2} if options["method"] == "alphazero" else {"depth": 1}
    for stones in (n for n in range(1, 15) if n % 4):
        game = Subtraction().after(*[1] * (stones % 2 == 0), *[2] * ((21 - stones) // 2))
        assert pw.search(game, weights=options["out"], **limit).move == stones % 4
    assert player.curve[-1].games == options["games"] and player.curve[-1].games_a_second > 0


def test_a_run_goes_on_from_its_checkpoint(trained):
    player, options = trained
    more = pw.train(Subtraction(), **options | {"games": options["games"] + 100})
    assert (
        more.curve[: len(player.curve)] == player.curve
        and more.curve[-1].games == options["games"] + 100
    )
    with pytest.raises(pw.FormatError, match="another width="):
        pw.train(Subtraction(), **options | {"width": 200})


def test_weights_are_refused_for_anything_else(trained):
    out = trained[1]["out"]
    with pytest.raises(
        pw.FormatError, match=r"for Subtraction\(\), not for Subtraction\(stones=9\)"
    ):
        pw.search(Subtraction(9), weights=out)
    with pytest.raises(pw.FormatError, match="not for ConnectFour"):
        pw.search(pw.load("connect-four"), weights=out)


@pytest.mark.filterwarnings("ignore::plywise.TrainingWarning")
def test_td_learns_what_chance_is_worth():
    weights = pw.train(Gamble(), method="td", games=30_000, threads=1).weights
    found = pw.search(Gamble(), weights=weights, depth=1)
    assert (found.move, found.value) == (-1, pytest.approx(6, abs=0.4))


class Dash(pw.Game):
    """Roll one or two, and then go that far or just one step. The first to go five wins."""

    utility_sum, utility_bounds, input_shape = 0, (-1, 1), (18,)

    def __init__(self):
        self.places, self.turn, self.die = [0, 0], 0, 0

    def to_move(self):
        return self.turn if self.die else pw.CHANCE

    def legal_moves(self):
        return [] if max(self.places) >= 5 else list(range(1, (self.die or 2) + 1))

    def play(self, move):
        if not self.die:
            self.die = move
            return
        self.places[self.turn] += move
        self.turn, self.die = 1 - self.turn, 0

    def utility(self, player):
        return 1 if self.places[player] >= 5 else -1

    def active_inputs(self, player):
        return [self.places[player], 8 + self.places[1 - player], 16 + (self.turn == player)]


@pytest.mark.filterwarnings("ignore::plywise.TrainingWarning")
def test_rollouts_take_a_rough_network_to_the_exact_values():
    def error(network):
        games = [Dash().after(*moves) for moves in ([], [2, 2], [1, 1, 2, 2], [2, 2, 2, 2, 1, 1])]
        exact = pw.solve_all(Dash())
        return max(
            abs(network.estimate(game, seat) - exact.result(game).values[seat])
            for game in games
            for seat in range(2)
        )

    rough = pw.train(Dash(), method="td", games=50, width=32, threads=1).weights
    fine = pw.train(Dash(), method="rollouts", weights=rough, games=3000, width=64, threads=1)
    assert error(fine.weights) < 0.03 < 0.1 < error(rough)


class Even(Dash):
    """To land on five is a draw."""

    def utility(self, player):
        return 0 if max(self.places) == 5 else super().utility(player)


@pytest.mark.filterwarnings("ignore::plywise.TrainingWarning")
def test_rollouts_know_a_draw_and_their_own_start(tmp_path):
    rough, other = (pw.train(Even(), method="td", games=n, threads=1).weights for n in (50, 60))
    given = {"method": "rollouts", "games": 3000, "threads": 1, "out": tmp_path / "fine"}
    game, fine = Even().after(2, 2, 1, 1, 1, 1), pw.train(Even(), weights=rough, **given).weights
    assert fine.estimate(game, 0) == pytest.approx(pw.solve(game).values[0], abs=0.05)
    with pytest.raises(pw.FormatError, match="another weights="):
        pw.train(Even(), weights=other, **given)


@pytest.mark.filterwarnings("ignore::plywise.TrainingWarning")
def test_an_nnue_keeps_the_scale_of_its_teacher():
    weights, sizes = None, []
    for _ in range(3):
        weights = pw.train(
            Subtraction(), method="nnue", weights=weights, games=1000, depth=2, threads=1
        ).weights
        sizes.append(weights.estimate(Subtraction().after(*[3] * 5), 1))
    assert sizes[2] > 0.5 * sizes[0] > 0


def test_rollouts_say_what_they_need():
    with pytest.raises(pw.Unsupported, match="that td has made"):
        pw.train(Dash(), method="rollouts")


@pytest.mark.filterwarnings("ignore::plywise.TrainingWarning")
def test_a_wider_nnue_starts_as_its_teacher_is():
    from plywise.learn.nnue import NnueTrainer

    game = pw.load("chess").after("e4", "d5", "exd5")
    teacher = looked_up(game, "nnue")
    pupil = NnueTrainer(pw.load("chess"), 1, weights="nnue", width=512).weights()
    assert pupil.estimate(game, 0) == pytest.approx(teacher.estimate(game, 0), abs=1e-3)
    assert pupil.linear == teacher.linear and len(pupil.arrays["biases"]) == 512
    adding = pw.train(pw.load("chess"), method="nnue", weights="nnue", alone=False, games=16)
    assert pupil.is_alone and not adding.weights.is_alone
    assert len(adding.weights.arrays["biases"]) == len(teacher.arrays["biases"])


@pytest.mark.filterwarnings("ignore::plywise.TrainingWarning")
@pytest.mark.parametrize("alone", [True, False])
def test_a_run_goes_on_only_as_alone_as_it_was(alone, tmp_path):
    given = {"method": "nnue", "threads": 1, "out": tmp_path / "w"}
    pw.train(pw.load("connect-four"), games=20, alone=alone, **given)
    with pytest.raises(pw.FormatError, match="another alone="):
        pw.train(pw.load("connect-four"), games=40, alone=not alone, **given)


def test_a_loss_that_is_no_number_keeps_the_last_good_files(tmp_path):
    from plywise.learn.td import TdTrainer

    class Diverging(TdTrainer):
        def learn(self, seed, budget, progress):
            if progress > 0.4:
                kept.update({path: path.read_bytes() for path in tmp_path.iterdir()})
                self.state()["rows0"][:] = math.nan
            return super().learn(seed, budget, progress)

    kept = {}
    with (
        pytest.MonkeyPatch.context() as patch,
        pytest.raises(pw.RulesError, match="last good weights"),
    ):
        patch.setattr("plywise.learn.td.TdTrainer", Diverging)
        pw.train(Subtraction(), method="td", games=400, out=tmp_path / "w", threads=1)
    assert runs.checkpoint_path(tmp_path / "w") in kept
    assert kept == {path: path.read_bytes() for path in tmp_path.iterdir()}


@pytest.mark.parametrize(("name", "weights"), [("chess", "nnue"), ("backgammon", "td")])
def test_the_kernels_agree_with_numpy(name, weights):
    start = pw.load(name)
    network, games = (
        looked_up(start, weights),
        [wander(start, 5 * seed, seed % 3) for seed in range(16)],
    )
    rules = pw.rules(start, weights=weights)

    def adds(game):
        return network.linear and not network.stands_alone(game)

    expected = [
        [
            network.estimate(game, seat) + (game.evaluate(seat) if adds(game) else 0)
            for seat in (0, 1)
        ]
        for game in games
    ]
    np.testing.assert_allclose(rules.evaluate(rules.encode(games)), expected, atol=1e-4)


@pytest.mark.parametrize(("dice", "move"), [("31", "8/5 6/5"), ("61", "13/7 8/7")])
def test_backgammon_makes_its_points(dice, move):
    assert pw.search(pw.load("backgammon").after(dice), depth=3).line_names[0] == move


def test_shipped_networks_play_without_jax():
    program = """
import sys, plywise as pw
sys.modules["jax"] = None
game = pw.load("connect-four", position="4455")
print(pw.search(game, weights="alphazero", nodes=50).move in (3, 6))
try:
    pw.train(pw.load("nim"), method="alphazero")
except pw.Unsupported as error:
    print(error)
"""
    shown = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    ).stdout
    assert shown.startswith("True") and "plywise[train]" in shown


def test_a_residual_network_is_the_same_in_jax_and_numpy():
    from plywise.engines.networks.policy import forward
    from plywise.learn.alphazero.trainer import AlphaZeroTrainer

    game = sample("tictactoe_xo")
    trainer = AlphaZeroTrainer(game, 1, network="residual", width=4, layers=1)
    arrays, found = trainer.weights().arrays, pw.self_play(game, 2, weights=trainer.weights())
    assert sorted(arrays["move_cells"]) == [-1, *range(9)]
    for own, theirs in zip(
        forward(arrays, found.features[:8], found.players[:8]),
        trainer._learner.logits(found.features[:8], found.players[:8], 8),
        strict=True,
    ):
        np.testing.assert_allclose(own, theirs, atol=1e-5)


def test_the_command_trains_a_player_for_a_match(tmp_path):
    shown = run(
        "train",
        "tic-tac-toe",
        "--method",
        "td",
        "--games",
        20_000,
        "--threads",
        1,
        "--out",
        tmp_path / "w",
    )
    assert "games a second" in shown.stdout
    players = [pw.player(f"auto:weights={tmp_path / 'w'},depth=1"), pw.player("random")]
    assert pw.match(pw.load("tic-tac-toe"), players, games=200).score > 0.8


def test_the_server_plays_by_the_weights_that_it_was_given():
    async def play(weights):
        app = application(Service(["connect-four"], 1 << 28, weights), "127.0.0.1")
        ask = {"game": "connect-four", "moves": [4, 4, 5, 5], "player": "trained", "level": 4}
        async with httpx.AsyncClient(
            transport=httpx.ASGITransport(app), base_url="http://127.0.0.1/api"
        ) as client:
            games, chosen = await client.get("games"), await client.post("choose", json=ask)
        return games.json()[0]["is_trained"], chosen.json().get("move")

    assert asyncio.run(play("alphazero")) in [(True, "3"), (True, "6")]
    assert asyncio.run(play(None)) == (False, None)
    refused = run("serve", "nim", "--weights", looked_up(pw.load("chess"), "nnue").origin)
    assert refused.exit_code == 2 and "not for Nim" in refused.stderr
