"""Tuning and ablation, and the selective search on a user's own hooks."""

import json

import pytest

import plywise as pw
from support import Gamble, RarelyBuggy, Subtraction, run


class Featured(Subtraction):
    feature_weights = (0.0, 0.0)

    def features(self, player):
        side = 1 if player == self.turn else -1
        return {"lost": side * (self.stones % 4 == 0), "noise": side * (self.stones * 7 % 5 - 2)}


class Sparse(Subtraction):
    feature_weights = {f"rest.{n}": 1.0 if n else -1.0 for n in range(4)}  # noqa: RUF012

    def sparse_features(self, player):
        yield self.stones % 4, 1 if player == self.turn else -1


@pytest.mark.parametrize("target", ["play", "solved"])
def test_tuning_finds_the_feature_that_matters(target):
    trained = pw.train(Featured(), games=48, depth=2, target=target, threads=1)
    assert trained.weights["lost"] < -3 * abs(trained.weights["noise"])
    assert trained.curve[-1].games == 48 and trained.choose(Featured(18)) == 2


@pytest.mark.filterwarnings("ignore::plywise.TrainingWarning")
def test_tuning_learns_where_every_search_reaches_the_end():
    trained = pw.train(Featured(), games=200, nodes=100_000, threads=1)
    assert trained.weights["lost"] < -3 * abs(trained.weights["noise"])


@pytest.mark.filterwarnings("ignore::plywise.TrainingWarning")
def test_with_chance_the_weights_are_on_the_payoffs_scale():
    assert list(
        pw.train(Gamble(), games=400, depth=2, threads=1).weights.values()
    ) == pytest.approx([1, 2], abs=0.35)


def test_a_run_resumes_and_its_file_is_for_one_game(tmp_path):
    out, options = tmp_path / "my weights", {"games": 32, "depth": 2, "threads": 2}

    def interrupt(progress):
        if progress.games >= 12:
            raise KeyboardInterrupt

    assert pw.train(Featured(), out=out, on_progress=interrupt, **options).interrupted
    resumed = pw.train(Featured(), out=out, **options)
    assert resumed.weights == pw.train(Featured(), **options).weights
    assert (
        pw.search(Featured(), depth=1, weights=out).value
        == pw.search(Featured(), depth=1, weights=resumed.weights).value
    )
    with pytest.raises(pw.FormatError, match="other weights"):
        pw.train(Featured(), out=out, weights=[1, 1], **options)
    assert "<svg" in (tmp_path / "my weights.svg").read_text("utf-8")
    with pytest.raises(pw.FormatError, match=r"for Featured\(\), not for Featured\(stones=9\)"):
        pw.search(Featured(9), weights=out)
    with pytest.raises(pw.FormatError, match="other features: they differ in lost"):
        pw.search(Sparse(), weights=out)


def test_ablation_tells_what_matters():
    worth = pw.train(Featured(), method="ablate", weights={"lost": -1}, games=200, depth=1).worth
    assert worth["lost"].elo_interval[0] > 100 and worth["noise"].score == 0.5


def test_sparse_features_are_ordinary_features():
    assert Sparse(6).features(1) == {"rest.0": 0, "rest.1": 0, "rest.2": -1, "rest.3": 0}
    for native in ("require", False):
        assert pw.search(Sparse(), depth=1, weights={"rest.0": -7}, native=native).value == 7


def test_faults_are_reported():
    class Huge(Featured):
        def features(self, player):
            return [1e38 * self.stones, 0]

    with pytest.raises(pw.Unsupported, match="features"):
        pw.train(Subtraction(), method="tune")
    with pytest.raises(pw.Unsupported, match="Every weight is 0"):
        pw.train(Featured(), method="ablate")
    with pytest.warns(pw.TrainingWarning):
        pw.train(Sparse(), games=16, depth=2)
    with pytest.raises(pw.RulesError, match="no longer a number"):
        pw.train(Huge(), games=8, depth=1)


def test_the_command(tmp_path):
    found = run(
        "train",
        "reversi:size=6",
        "--games",
        16,
        "--depth",
        1,
        "--out",
        tmp_path / "w.json",
        "--json",
    )
    assert json.loads(found.stdout)["weights"] == pytest.approx(
        json.loads((tmp_path / "w.json").read_text()), rel=1e-3
    )
    assert (
        "corners"
        in run("train", "reversi:size=6", "--method", "ablate", "--games", 12, "--depth", 1).stdout
    )


def test_an_error_after_a_null_move_shows_the_users_line():
    class Passing(RarelyBuggy):
        selective_margin = 1

        def evaluate(self, player):
            return 1 // (self.run + 2) * 0

        def null_move(self):
            self.turn, self.run = 1 - self.turn, -3
            return True

    with pytest.raises(pw.RulesError, match=r"(?s)\(null\).*ZeroDivisionError"):
        pw.search(Passing(60), depth=9)
