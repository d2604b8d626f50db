"""What a release promises: its names stay, and what it stored still opens.

The files in `stored` are never made again. A new version of a format adds a file beside the old.
"""

import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

import plywise as pw
import reference
from gems import Gems
from plywise.support import storage
from support import TESTS

SMALL_FOUR = "connect-four:width=4,height=4"


def test_the_public_names_are_those_of_the_reference():
    """Add to the page with `python tests/reference.py`. What is on it must never leave."""
    assert reference.page() == reference.PAGE.read_text()
    assert {"solve", "search", "Game", "match", "train", "equilibrium"} < set(dir(pw))


@pytest.fixture
def stored(tmp_path):
    """A copy, since runs that resume write their files again."""
    return shutil.copytree(TESTS / "stored", tmp_path / "stored")


def test_a_saved_game_and_a_log(stored):
    assert pw.history(pw.load(stored / "game-1.json")) == ["f5", "d6"]
    players = {"one": "random", "two": lambda _: pytest.fail("The log has every game.")}
    result = pw.match(pw.load("nim"), players, games=2, log=stored / "match-1.jsonl")
    assert (len(result.games), list(result.forfeits)) == (2, [])


def test_a_solution_a_book_and_checkpoints(stored):
    solution = pw.open_solution(stored / "solution-1.plywise", pw.load("nim:heaps=1,2,3"))
    assert (solution.result().value, solution.result().plies) == (-1, 6)
    game = pw.load(SMALL_FOUR)
    plain = pw.solve(game)
    for kind in ("book", "checkpoint"):
        found = pw.solve(game, **{kind: stored / f"{kind}-1.plywise"})
        assert (found.value, found.nodes < plain.nodes / 2) == (0, True)
    with ThreadPoolExecutor(1) as executor:
        found = pw.solve(game, executor=executor, checkpoint=stored / "split-1.plywise")
    assert (found.value, found.nodes) == (0, 0)


def test_endgames(stored):
    game = pw.load("checkers", position="B:WK4:BK31")
    known = pw.search(game, depth=1, endgames=stored / "endgames-1.plywise")
    assert known.plies == pw.search(game, depth=13, selective=False).plies is not None
    later = pw.search(game, depth=1, endgames=stored / "endgames-2.plywise")
    assert later.value == known.value == 1


def test_a_proof(stored):
    game = pw.load("gomoku:width=7,height=7,k=4")
    known = pw.prove(game, stored / "proof-1.plywise", seconds=0)
    assert (known.move, len(known.beaten), known.unproven, known.nodes) == ("d4", 9, [], 0)


def test_strategies(stored):
    game = pw.load("kuhn")
    assert str(pw.open_equilibrium(stored / "exact-1.plywise", game).payoffs[0]) == "-1/18"
    later = pw.equilibrium(game, method="cfr+", iterations=60, checkpoint=stored / "cfr-1.plywise")
    assert later.payoffs == pytest.approx(
        pw.equilibrium(game, method="cfr+", iterations=60).payoffs
    )


@pytest.mark.parametrize(
    ("method", "options", "value"),
    [
        ("tune", {"nodes": 50}, 0.0792),
        ("td", {"width": 32, "inputs": "attributes"}, -0.1401),
        ("nnue", {}, -0.0417),
        ("alphazero", {"width": 8, "layers": 1}, -0.0054),
    ],
)
def test_weights_and_their_training(method, options, value, stored):
    game, path = pw.load(SMALL_FOUR), stored / f"{method}-1.plywise"
    limit = {"nodes": 1} if method == "alphazero" else {"depth": 1}
    assert pw.search(game.after(1), weights=path, **limit).value == pytest.approx(value, abs=1e-3)
    assert pw.train(game, method=method, games=8, out=path, **options).curve[-1].games == 8


def test_a_trained_player_and_its_training(stored):
    game, path = pw.load(SMALL_FOUR), stored / "player-1.plywise"
    assert pw.search(game.after(1), weights=path, depth=1).value == pytest.approx(0.0427, abs=1e-3)
    assert pw.search(game, weights=path, nodes=20).method == "mcts"
    before = storage.header_of(f"{path}.checkpoint")["details"]["curve"]
    limits = {"seconds": 60, "games": before[-1]["games"] + 8}
    trained = pw.train(game, out=path, width=32, inputs="structure", threads=1, **limits)
    assert trained.curve[0].games == before[0]["games"] and len(trained.curve) > len(before)


def test_a_trained_player_with_patterns(stored):
    game = pw.load(TESTS / "first_try" / "hex5.py")
    found = pw.search(game, weights=stored / "patterns-1.plywise", depth=1)
    assert found.value == pytest.approx(-0.0668, abs=1e-3)


def test_a_convolutional_player(stored):
    found = pw.search(Gems(4, 4).after(0), weights=stored / "convolutional-1.plywise", depth=1)
    assert found.value == pytest.approx(0.0018, abs=1e-3)


def test_an_ntuple_network(stored):
    found = pw.search(pw.load("reversi:size=4"), weights=stored / "ntuple-1.plywise", depth=1)
    assert found.value == -6.5


def test_a_blueprint_and_its_training(stored):
    game, path = pw.load("holdem", stack=4), stored / "blueprint-1.plywise"
    found = pw.search(game.after("As", "Kd", "7h", "7c"), weights=path)
    assert found.moves["call"].probability == pytest.approx(1.0)
    assert pw.train(game, games=41, out=path, buckets=1).curve[-1].games == 41


def test_every_kind_of_stored_file_has_a_sample():
    page = (TESTS.parent / "docs" / "files.md").read_text()
    rows = re.findall(r"^\| (`.*?) \| (\d) \|", page, re.MULTILINE)
    newest = {
        kind.strip(" `"): int(version) for kinds, version in rows for kind in kinds.split(",")
    }
    paths = [p for p in (TESTS / "stored").rglob("*.plywise*") if p.is_file()]
    samples = {(each.kind, each.version) for each in (storage.read(p, newest) for p in paths)}
    assert samples == {(kind, n + 1) for kind, last in newest.items() for n in range(last)}
