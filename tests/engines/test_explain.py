"""Recorded searches, and their pictures."""

import json
import math
import random
from xml.etree import ElementTree

import pytest

import plywise as pw
from plywise.engines import textbook
from plywise.engines.explain.positions import GamePosition
from support import Subtraction, run, sample, wander

CLASSIC = [[3, 12, 8], [2, 4, 6], [14, 5, 2]]


@pytest.mark.parametrize("given", [CLASSIC, str(CLASSIC), " [[3 12 8]; [2 4 6]\r\n[14,5,2,]]"])
def test_the_classic_tree(given):
    found = pw.explain(given)
    assert (found.value, found.move, [node.value for node in found.pruned]) == (3, 0, [4, 6])
    assert (found.nodes, found.leaves, pw.explain(given, method="minimax").nodes) == (11, 7, 13)
    assert [(node.alpha, node.value, node.bound) for node in found.root.children] == [
        (-math.inf, 3, "exact"),
        (3, 2, "upper"),
        (3, 2, "exact"),
    ]


def test_the_conventions():
    assert [node.value for node in pw.explain([[3, 5], [3, 9]]).pruned] == [9]
    assert [node.value for node in pw.explain(CLASSIC, fail="hard").root.children] == [3, 3, 3]
    assert pw.explain(CLASSIC, root="min").value == 6
    assert pw.explain(CLASSIC, ordering=True).leaves == 5
    assert pw.explain(
        "[[(1/3, [3, 9]), (2/3, [6, 12])], [(0.5, -1), (.5, 1e1)]]"
    ).value == pytest.approx(5)


def random_tree(rng, depth):
    if depth == 0 or rng.random() < 0.1:
        return rng.randint(-4, 4)
    below = [random_tree(rng, depth - 1) for _ in range(rng.randint(1, 3))]
    return [(1 / len(below), each) for each in below] if rng.random() < 0.15 else below


@pytest.mark.parametrize("fail", ["soft", "hard"])
def test_every_label_is_true(fail):
    for seed in range(300):
        tree = [random_tree(random.Random(seed + n), 4) for n in (0, 999)]
        found, whole = pw.explain(tree, fail=fail), pw.explain(tree, method="minimax")
        assert found.value == whole.value
        for node, true in zip(found.root.walk(), whole.root.walk(), strict=True):
            if not node.pruned:
                holds = {
                    "exact": node.value == true.value,
                    "lower": node.value <= true.value,
                    "upper": node.value >= true.value,
                }
                assert holds[node.bound], (tree, node)


def test_games_agree_with_the_engines():
    assert pw.explain(pw.load("tic-tac-toe").after(4, 0), depth=9).value == 0
    for seed in range(4):
        game = wander(pw.load("reversi"), 20 + 8 * seed, seed)
        for quiescence in (False, True):
            expected = pw.search(game, depth=2, quiescence=quiescence, table=False).value
            for ordering in (False, True):
                assert pw.explain(
                    game, quiescence=quiescence, ordering=ordering
                ).value == pytest.approx(expected)
    pig, nim = wander(sample("pig_to_20"), 6, 1), wander(sample("nim3p"), 3, 0)
    assert pw.explain(pig, depth=4).value == pytest.approx(pw.search(pig, depth=4).value)
    assert list(pw.explain(nim, depth=3).root.values) == textbook.maxn(nim, 3)


@pytest.mark.parametrize("ordering", [False, True])
def test_a_tree_of_max_nodes_is_shown_and_a_larger_is_refused(ordering):
    reversi = wander(pw.load("reversi"), 9, 0)
    for game in (Subtraction(9), reversi, wander(sample("pig_to_20"), 6, 1), sample("nim3p")):
        size = len(list(pw.explain(game, depth=3, ordering=ordering).root.walk()))
        pw.explain(game, depth=3, ordering=ordering, max_nodes=size)
        with pytest.raises(pw.LimitExceeded, match="less depth"):
            pw.explain(game, depth=3, ordering=ordering, max_nodes=size - 1)


def test_a_hopeless_depth_is_refused_before_any_leaf_is_read(monkeypatch):
    monkeypatch.setattr(GamePosition, "read", lambda _: pytest.fail("A leaf was read."))
    with pytest.raises(pw.LimitExceeded, match="500 nodes"):
        pw.explain(pw.load("reversi"), depth=9, max_nodes=500)


def test_an_estimate_by_feature():
    root = pw.explain(pw.load("connect-four").after(4, 1, 4), depth=0, weights={"centre": 1}).root
    assert root.features["centre"] == (-2, 1)
    assert sum(value * weight for value, weight in root.features.values()) == pytest.approx(
        root.value
    )


def test_visits():
    game = pw.load("connect-four").after(4)
    found, result = (
        pw.explain(game, method="uct", nodes=500),
        pw.search(game, method="uct", nodes=500),
    )
    for node in found.root.children:
        assert (node.visits, node.value) == (
            result.moves[node.move].visits,
            pytest.approx(result.moves[node.move].value),
        )
        assert sum(child.visits for child in node.children) == node.visits - 1


def test_steps_and_the_worksheet():
    found = pw.explain(CLASSIC)
    first_cut = [step.event for step in found.steps].index("prune")
    assert [found.text(step=first_cut + n).count("pruned") for n in range(3)] == [0, 1, 2]
    sheet = found.text(worksheet=True)
    assert (sheet.count("MIN ___"), "pruned" in sheet, "best" in sheet, "14" in sheet) == (
        3,
        False,
        False,
        True,
    )


def test_a_games_text_stays_text():
    class Sly(Subtraction):
        def move_name(self, move):
            return f'<script>{move}"\\&\x00'

    found = pw.explain(Sly(4))
    assert '<script>1"\\& ' in [each.text for each in ElementTree.fromstring(found.svg()).iter()]
    assert 'label="<script>1\\"\\\\&amp; "' in found.dot()


@pytest.mark.parametrize(
    "tree",
    [
        "[[1,2]",
        "[1,x]",
        "[]",
        "[1][2]",
        "[(0.5,1),(0.4,2)]",
        "[(3,4),(5,6)]",
        "[1/0]",
        [math.nan],
        "[" * 5000 + "1" + "]" * 5000,
    ],
)
def test_a_bad_tree(tree):
    with pytest.raises(pw.FormatError):
        pw.explain(tree)


def test_the_command(tmp_path):
    text = run("explain", str(CLASSIC)).stdout
    assert all(
        words in text for words in ("4  pruned", "nodes: 11", "nodes: 13", "cuts off on equality")
    )
    assert json.loads(run("explain", str(CLASSIC), "--json").stdout)["pruned"] == [4, 6]
    assert run("explain", "nim", "--out", tmp_path / "tree.svg").exit_code == 0
    ElementTree.parse(tmp_path / "tree.svg")
