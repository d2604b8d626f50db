"""Recorded searches, and their pictures."""

import itertools
import json
import math
import random
from collections import Counter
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


def test_many_simulations_are_the_engines_own():
    game = pw.load("connect-four").after(4)
    found, result = (each(game, method="uct", nodes=20_000) for each in (pw.explain, pw.search))
    for node in found.root.children:
        own = result.moves[node.move]
        assert (node.visits, node.value) == (own.visits, pytest.approx(own.value))
        assert sum(child.visits for child in node.children) == node.visits - 1
    with pytest.raises(pw.Unsupported, match="has steps"):
        found.text(step=3)


@pytest.mark.parametrize("method", ["uct", "mcts"])
def test_each_simulation_can_be_checked_by_hand(method):
    game = pw.load("tic-tac-toe").after(4, 0)
    found, wins, visits, path = pw.explain(game, method=method, nodes=300), Counter(), Counter(), ()

    def ucb(move):
        own = (*path, move)
        return wins[own] / visits[own] + math.sqrt(2 * math.log(visits[path]) / visits[own])

    for number, step in enumerate(found.steps, 1):
        moves = pw.legal_moves(game.after(*path))
        if step.event == "select":
            assert ucb(step.node.move) == pytest.approx(max(map(ucb, moves)))
            assert number > 200 or f"= {ucb(step.node.move):.2f}." in found.narration(number)
        if step.event == "expand":
            assert step.node.move == next(move for move in moves if not visits[(*path, move)])
        if step.event == "playout":
            payoffs = pw.outcome(game.after(*path, *step.simulation.playout()))
            assert step.value == payoffs[0]
        if step.event == "backup":
            for ply in range(len(path) + 1):
                visits[path[:ply]] += 1
                wins[path[:ply]] += (payoffs[(ply + 1) % 2] + 1) / 2
            path = ()
        path += (step.node.move,) * (step.event in ("select", "expand"))
    assert visits[()] == found.root.visits == 300
    for node in found.root.children:
        assert (node.wins, node.visits) == (wins[node.move,], visits[node.move,])
        assert node.value == pytest.approx(2 * node.wins / node.visits - 1)
    assert found.move == max(found.root.children, key=lambda node: node.visits).move


def test_simulations_with_dice_and_three_players():
    for game in (sample("pig_to_20"), sample("nim3p"), pw.load("backgammon")):
        found = pw.explain(game, method="mcts", nodes=40, seed=1)
        assert sum(node.visits for node in found.root.children) == 40
        assert all(found.svg(step=step) for step in range(0, len(found.steps), 7))


@pytest.mark.parametrize("fail", ["soft", "hard"])
def test_deepening_and_the_table_change_no_value(fail):
    for seed in range(12):
        game = wander(sample(("kalah", "tictactoe_xo", "dots_and_boxes")[seed % 3]), 3, seed)
        values = [pw.explain(game, depth=n, method="minimax").value for n in (1, 2, 3, 4)]
        found = pw.explain(game, depth=4, deepening=True, table=True, fail=fail)
        assert [root.value for root in found.iterations] == values
        for before, after in itertools.pairwise(found.iterations):
            assert after.children[0].move == before.best.move


def test_a_table_hit_is_seen():
    game = pw.load("tic-tac-toe").after(4, 0, 8)
    found = pw.explain(game, depth=4, table=True)
    hit = [step.event for step in found.steps].index("hit") + 1
    assert [found.text(step=hit + n).count("  table") for n in (-1, 0)] == [0, 1]
    assert "The table has" in found.narration(hit)
    assert found.leaves < pw.explain(game, depth=4).leaves


@pytest.mark.parametrize("shape", [(3, 3), (2, 2, 2), (3, 2, 2), (2, 2, 2, 2), (4, 3, 2)])
@pytest.mark.parametrize("root", ["max", "min"])
def test_an_exercise_prunes_as_much_as_is_asked(shape, root):
    least_read = math.prod(shape[::2]) + math.prod(shape[1::2]) - 1  # Knuth and Moore's.
    most = math.prod(shape) - least_read
    for pruned in [*range(most + 1), "most"]:
        found = pw.explain(pw.exercise(shape, pruned=pruned, root=root, seed=3), root=root)
        assert len(found.pruned) == (most if pruned == "most" else pruned)
    assert pw.exercise(shape, seed=1) == pw.exercise(shape, seed=1) != pw.exercise(shape, seed=2)
    with pytest.raises(pw.FormatError, match=f"only {most} leaves"):
        pw.exercise(shape, pruned=most + 1)


def test_a_tree_fits_a_slide_and_keeps_its_best_line():
    found = pw.explain(pw.load("connect-four"), depth=3)
    for boards in (False, True):
        assert int(ElementTree.fromstring(found.svg(boards=boards)).get("width")) <= 1280
    assert int(ElementTree.fromstring(found.svg(branches="all")).get("width")) > 1280
    assert found.text(branches=1).count("  best") == 3 <= found.text(branches=1).count("not shown")


def test_a_worksheet_and_its_key_in_each_format(tmp_path):
    starts = {"pdf": b"%PDF", "png": b"\x89PNG", "tex": b"% A search", "svg": b"<svg"}
    for suffix, start in [*starts.items()] * 2:
        assert run("exercise", "2,2", "--out", tmp_path / f"a.{suffix}").exit_code == 0
        sheet, key = ((tmp_path / f"{name}.{suffix}").read_bytes() for name in ("a", "a-key"))
        assert sheet.startswith(start) and key.startswith(start) and sheet != key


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


def test_a_games_text_stays_text(tmp_path):
    class Sly(Subtraction):
        def move_name(self, move):
            return f'<script>{move}"\\&\x00'

    found = pw.explain(Sly(4))
    assert '<script>1"\\& ' in [each.text for each in ElementTree.fromstring(found.svg()).iter()]
    assert 'label="<script>1\\"\\\\&amp; "' in found.dot()
    found.save(tmp_path / "sly.tex")
    assert r'script$>$1\texttt{"}\textbackslash{}\&' in (tmp_path / "sly.tex").read_text()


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
