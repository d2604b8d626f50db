"""Equilibria, against pygambit and a best-response check that shares no code with the solvers."""

import io
import json
import random
import xml.dom.minidom
from fractions import Fraction

import pygambit
import pytest

import plywise as pw
from plywise.engines.equilibria import textbook
from support import DATA, Ring, Subtraction, data_file, run

FILES = sorted(path.relative_to(DATA) for path in DATA.glob("gambit/[en]fg/*")) or ["gambit"]
TOO_MUCH_FOR_GAMBIT = ("cs", "montyhal", "4cards", "holdout", "large_payoff_game")
"""It is slow on four, and finds no equilibrium of the last."""
THIRD = Fraction(1, 3)


def gains_by_trying_every_plan(game, strategy):
    """Through the game's own moves. A best response is a plan for what a player can tell apart."""
    tree = game.tree

    def value(node, player, plan):
        turn = tree.turns[node]
        if turn is None:
            return tree.payoffs[node][player]
        children = tree.children(node)
        if tree.sets[node] in plan:
            return value(children[plan[tree.sets[node]]], player, plan)
        odds = turn.odds or strategy[turn.player][tree.set_names[tree.sets[node]]].values()
        return sum(
            p * value(child, player, plan) for p, child in zip(odds, children, strict=True) if p
        )

    def plans(player, nodes, plan):
        if not nodes:
            yield plan
            return
        node, *rest = nodes
        turn, children, number = tree.turns[node], tree.children(node), tree.sets[node]
        if turn is None or turn.player != player:
            yield from plans(player, children + rest, plan)
        else:
            for action in [plan[number]] if number in plan else range(len(children)):
                yield from plans(player, [children[action], *rest], plan | {number: action})

    return [
        max(value(0, player, plan) for plan in plans(player, [0], {})) - value(0, player, {})
        for player in range(game.players)
    ]


def in_gambit(text):
    read = pygambit.read_efg if text.lstrip().startswith("EFG") else pygambit.read_nfg
    return read(io.StringIO(text))


def gambit_payoffs(game, solve):
    return sorted(
        tuple(Fraction(each.payoffs[player]) for player in labels(game))
        for each in solve(game).equilibria
    )


def labels(game):
    return [getattr(player, "label", player) for player in game.players]


def agrees_with_gambit(game, text):
    theirs, pure = in_gambit(text), pw.equilibria(game, method="pure")
    assert sorted(each.payoffs for each in pure) == gambit_payoffs(
        theirs, pygambit.nash.enumpure_solve
    )
    found = pure[:5]
    if game.players == 2 and sum(pw.normal_form(game).shape) <= (
        16 if text.startswith("NFG") else 12
    ):
        mixed = pw.equilibria(game, method="mixed")
        assert {each.payoffs for each in mixed} == set(
            gambit_payoffs(theirs, pygambit.nash.enummixed_solve)
        )
        found += mixed[-20:]
    for each in found:
        assert not any(gains_by_trying_every_plan(game, each.strategy))


@pytest.mark.parametrize("name", FILES, ids=str)
def test_gambit_files(name):
    path = data_file(name)
    game = pw.load(path)
    text = pw.dumps(game, path.suffix[1:])
    assert (
        pw.loads(text).tree.checksum
        == pw.loads(pw.dumps(game, "efg")).tree.checksum
        == game.tree.checksum
    )
    assert pw.dumps(pw.loads(text), path.suffix[1:]) == text
    in_gambit(text)
    if path.stem == "wichardt2008":
        with pytest.raises(pw.Unsupported, match="imperfect recall"):
            pw.equilibrium(game)
        assert pw.equilibrium(pw.normal_form(game)).payoffs == (0, 0)
        return
    try:
        found = pw.equilibrium(game)
    except pw.Unsupported:
        assert game.players > 2 and not pw.equilibria(game)
    else:
        assert found.exact and found.exploitability == 0
        assert found.subgame_perfect or game.players > 2
        assert not any(gains_by_trying_every_plan(game, found.strategy))
    if path.stem not in TOO_MUCH_FOR_GAMBIT:
        agrees_with_gambit(game, text)


@pytest.mark.parametrize(
    ("name", "count"), [("6x6_game_with_75_eq", 75), ("8x8", 5), ("coord3", 7), ("zero", 4)]
)
def test_published_counts(name, count):
    assert len(pw.equilibria(pw.load(data_file(f"gambit/nfg/{name}.nfg")))) == count


def random_tree(seed, players=2, zero_sum=False, hides=True):
    """Degenerate, with few different payoffs. A player may miss a move, but never forgets."""
    rng = random.Random(seed)

    def node(depth, known):
        if depth == 4 or (depth > 1 and rng.random() < 0.35):
            return rng.randint(-2, 2) if zero_sum else [rng.randint(0, 3) for _ in range(players)]
        mover, is_seen = rng.randrange(-1, players), not hides or rng.random() < 0.4
        after = {
            move: node(
                depth + 1,
                [
                    (*own, move if is_seen or n == mover else "?", n == mover)
                    for n, own in enumerate(known)
                ],
            )
            for move in "ab"
        }
        if mover < 0:
            return pw.chance({"a": (THIRD, after["a"]), "b": ("2/3", after["b"])})
        return pw.decision(mover, after, info=known[mover] if hides else None)

    return pw.tree(node(0, [()] * players), players)


@pytest.mark.parametrize("players", [2, 3])
def test_random_trees(players):
    for seed in range(40):
        game = random_tree(seed, players)
        agrees_with_gambit(game, pw.dumps(game, "efg"))
        if players == 2:
            found = pw.equilibrium(game)
            assert found.subgame_perfect and not any(
                gains_by_trying_every_plan(game, found.strategy)
            )
        uniform = pw.strategy(game)
        assert list(uniform.gains) == gains_by_trying_every_plan(game, uniform)


def test_backward_induction_finds_exactly_the_nash_equilibria_without_threats():
    def plan(found):
        return str(list(found.strategy))

    for seed in range(40):
        game = random_tree(seed, 2 + seed % 2, hides=False)
        perfect = pw.equilibria(game, method="backward-induction")
        pure = pw.equilibria(game, method="pure", reduced=False)
        assert sorted(map(plan, perfect)) == sorted(plan(each) for each in pure if not each.threats)
        assert pw.equilibrium(game).payoffs == textbook.backward_induction(game)
        reduced = pw.equilibria(game, method="pure")
        assert {each.payoffs for each in reduced if each.subgame_perfect} == {
            each.payoffs for each in perfect
        }


def test_every_zero_sum_method_agrees():
    for seed in range(12):
        game = random_tree(seed, zero_sum=True)
        value = pw.equilibrium(game, method="lp").payoffs[0]
        for method in ("cfr", "cfr+", "dcfr", "mccfr"):
            found = pw.equilibrium(game, method=method, exploitability=0.01, seed=1)
            assert found.converged and abs(found.payoffs[0] - value) <= 0.02
            assert sum(gains_by_trying_every_plan(game, found.strategy)) / 2 == pytest.approx(
                found.exploitability, abs=1e-12
            )
            assert found.exploitability <= 0.01


def test_deterrence():
    game = pw.load("deterrence")
    empty, real = pw.equilibria(game, method="pure")
    assert (real.path, real.payoffs, real.subgame_perfect) == (
        ["respond", "compromise"],
        (2, 1),
        True,
    )
    assert (empty.path, empty.payoffs, empty.subgame_perfect) == (["ignore"], (0, 2), False)
    assert [(t.player, t.action, t.better, t.payoff) for t in empty.threats] == [
        (1, "nuclear war", "compromise", -(10**9))
    ]
    (vow,) = pw.commitments(game)
    assert (vow.player, vow.given_up, vow.before, vow.after, vow.sure) == (
        1,
        (("respond", "compromise"),),
        1,
        2,
        True,
    )
    assert [(each.strategy, each.strict) for each in pw.normal_form(game).dominated(weak=True)] == [
        ("nuclear war", False)
    ]


def test_a_commitment_may_need_two_actions():
    reply = pw.decision(1, {"yield": (2, 1), "bend": (2, 1), "fight": (-1, -1)})
    game = pw.tree(pw.decision(0, {"out": (0, 2), "in": reply}))
    assert pw.commitments(game, at_most=1) == []
    assert [[action for _, action in each.given_up] for each in pw.commitments(game)] == [
        ["yield", "bend"]
    ]


def test_long_chains_do_not_recurse():
    found = pw.equilibrium(pw.load("centipede", length=5000))
    assert (found.path, found.payoffs, found.exploitability) == (["stop"], (2, 0), 0)
    node = (1, 1)
    for depth in range(5000):
        node = pw.decision(depth % 2, {"stop": (0, 0), "go": node})
    game = pw.loads(pw.dumps(pw.tree(node), "efg"))
    (found,) = pw.equilibria(game, method="backward-induction")
    assert len(found.path) == 5000 and len(found.strategy[0]) == 2500


def test_a_game_with_transpositions_unfolds_to_its_whole_tree():
    found = pw.equilibrium(pw.load("tic-tac-toe").after(4, 1))
    assert found.nodes == sum(pw.perft(pw.load("tic-tac-toe").after(4, 1), n) for n in range(8))
    assert found.payoffs == (1, -1)


def test_mixed_and_iterated_dominance():
    game = pw.matrix([[(3, 1), (0, 0)], [(0, 1), (3, 0)], [(1, 0), (1, 5)]], ["TMB", "LR"])
    form = pw.normal_form(game)
    assert form.dominated(mixed=False) == []
    steps = form.dominated(iterated=True)
    assert [(each.strategy, each.round) for each in steps] == [("B", 1), ("R", 2), ("M", 3)]
    assert steps[0].by.keys() == {"T", "M"} and min(steps[0].by.values()) > THIRD
    (weak,) = pw.normal_form(pw.matrix([[2, 0, 1], [0, 2, 1], [1, 1, 0]])).dominated(weak=True)[:1]
    assert (weak.strategy, weak.strict, weak.by) == ("3", False, {"1": 0.5, "2": 0.5})


def test_full_and_reduced_forms():
    game = pw.load("centipede", length=4)
    assert pw.normal_form(game, reduced=False).shape == (4, 4)
    form = pw.normal_form(game)
    assert form.strategies[0] == ("stop, *", "continue, stop", "continue, continue")
    assert list(form.payoffs[1, 2]) == [4, 2]


class RockPaperScissors(pw.Game):
    def __init__(self):
        self.picks = []

    def to_move(self):
        return len(self.picks)

    def legal_moves(self):
        return [] if len(self.picks) == 2 else [0, 1, 2]

    def play(self, move):
        self.picks.append(move)

    def utility(self, player):
        return (self.picks[player] - self.picks[1 - player] + 1) % 3 - 1

    def observe(self, player):
        return len(self.picks)


def test_rock_paper_scissors():
    game = RockPaperScissors()
    found = pw.equilibrium(game)
    assert (
        found.strategy.at(game)
        == found.strategy.at(game.after(2))
        == dict.fromkeys(range(3), THIRD)
    )


def test_histories_that_look_alike_are_not_merged():
    class Twins(RockPaperScissors):
        def utility(self, player):
            return (self.picks[0] == 1) * (1 - 2 * player)

        def key(self):
            return len(self.picks)

    assert pw.strategy(Twins(), lambda game: 0).best_response(0).payoffs == (1, -1)


def test_moves_that_give_away_a_secret_are_reported():
    class Leaky(RockPaperScissors):
        def legal_moves(self):
            return [move for move in super().legal_moves() if move not in self.picks]

    with pytest.raises(pw.RulesError, match="give away"):
        pw.equilibrium(Leaky())


def test_a_large_attribute_that_changes_is_not_shared():
    class Marks(Subtraction):
        def __init__(self):
            super().__init__(6)
            self.marks = [0] * 3000

        def play(self, move):
            super().play(move)
            self.marks[self.stones] += 1

        def utility(self, player):
            return sum(self.marks) * (1 - 2 * player)

    assert pw.equilibrium(Marks()).payoffs == textbook.backward_induction(Marks())


def test_poker_values():
    kuhn, leduc = pw.equilibrium(pw.load("kuhn")), pw.equilibrium(pw.load("leduc"))
    assert (kuhn.payoffs[0], kuhn.information_sets, leduc.information_sets) == (
        Fraction(-1, 18),
        12,
        936,
    )
    assert (
        leduc.payoffs[0] == pytest.approx(-0.085606424078, abs=1e-9) and leduc.exploitability < 1e-9
    )
    assert float(pw.strategy(pw.load("leduc")).exploitability) == pytest.approx(2.373611, abs=1e-6)
    assert pw.strategy(pw.load("kuhn")).exploitability == Fraction(11, 24)
    plain = pw.equilibrium(pw.load("leduc", suits=False))
    assert (plain.information_sets, plain.payoffs[0]) == (288, pytest.approx(leduc.payoffs[0]))


def test_poker_files():
    assert pw.equilibrium(pw.load(data_file("gambit/openspiel/kuhn_poker.efg"))).payoffs[
        0
    ] == Fraction(-1, 18)
    leduc = pw.loads(pw.dumps(pw.load(data_file("gambit/openspiel/leduc_poker.efg")), "efg"))
    assert pw.equilibrium(leduc).payoffs[0] == pytest.approx(-0.085606424078, abs=1e-9)


def test_cfr_and_the_best_response_equal_their_twins():
    game = pw.load("kuhn")
    found = pw.equilibrium(game, method="cfr", iterations=12)
    ours = [p for player in found.strategy for odds in player.values() for p in odds.values()]
    theirs = [p for odds in textbook.cfr(game, 12).values() for p in odds.values()]
    assert sorted(ours) == pytest.approx(sorted(theirs))
    for player in (0, 1):
        assert textbook.best_response(game, found.strategy.at, player) == pytest.approx(
            found.strategy.best_response(player).payoffs[player]
        )


@pytest.mark.parametrize("method", ["dcfr", "mccfr"])
def test_a_resumed_run_equals_an_unbroken_one(method, tmp_path):
    game, path = pw.load("kuhn"), tmp_path / "kuhn.plywise"
    pw.equilibrium(game, method=method, iterations=37, seed=5, checkpoint=path)
    resumed = pw.equilibrium(game, iterations=90, checkpoint=path)
    assert list(resumed.strategy) == list(
        pw.equilibrium(game, method=method, iterations=90, seed=5).strategy
    )
    assert list(pw.open_equilibrium(path, game.after("K")).strategy) == list(resumed.strategy)
    with pytest.raises(pw.FormatError, match="strategy for Kuhn"):
        pw.open_equilibrium(path, RockPaperScissors())
    with pytest.raises(pw.FormatError, match=f"made by {method}"):
        pw.equilibrium(game, method="cfr", checkpoint=path)


def test_ctrl_c_keeps_the_strategy_so_far(tmp_path):
    def interrupt(progress):
        if progress.stage == "iterations":
            raise KeyboardInterrupt

    path = tmp_path / "kuhn.plywise"
    found = pw.equilibrium(
        pw.load("kuhn"), method="mccfr", exploitability=1e-9, on_progress=interrupt, checkpoint=path
    )
    assert found.interrupted and not found.converged
    assert pw.open_equilibrium(path, pw.load("kuhn")).iterations == found.iterations > 0


def test_a_strategy_plays_by_its_odds_and_never_peeks(tmp_path):
    game = pw.load("kuhn")
    (found := pw.equilibrium(game)).save(path := tmp_path / "kuhn.plywise")
    assert pw.open_equilibrium(path, game).payoffs == found.payoffs
    picks = []
    for hidden in "JK":
        player = pw.player(f"equilibrium:file={path},seed=3")
        picks.append([player.choose(game.after(hidden, "Q", "bet")) for _ in range(150)])
    assert picks[0] == picks[1] and 30 < picks[0].count("call") < 70
    assert pw.match(game, [found, "random"], games=400, seed=1).payoff > 0


@pytest.mark.parametrize(
    ("game", "options", "error", "words"),
    [
        (lambda: pw.load("deterrence"), {"method": "cfr"}, pw.Unsupported, "sum to a constant"),
        (lambda: random_tree(1, 3), {"method": "lp"}, pw.Unsupported, "has 3"),
        (lambda: random_tree(1, 3), {"method": "mixed"}, pw.Unsupported, "has 3"),
        (
            RockPaperScissors,
            {"method": "backward-induction"},
            pw.Unsupported,
            "perfect information",
        ),
        (RockPaperScissors, {"method": "pure"}, pw.Unsupported, "no equilibrium in pure"),
        (
            RockPaperScissors,
            {"method": "cfr", "exploitability": 0},
            pw.LimitExceeded,
            "never reach",
        ),
        (
            lambda: pw.load("leduc"),
            {"method": "pure"},
            pw.LimitExceeded,
            r"\de\d+ x .*e\d+ strategies",
        ),
        (lambda: pw.load("connect-four"), {}, pw.LimitExceeded, "roughly 1e"),
        (Ring, {}, pw.Unsupported, "for ever"),
        (
            lambda: pw.tree(
                pw.decision(0, {"a": pw.decision(0, {"a": 1, "b": 4}, "x"), "b": 0}, "x")
            ),
            {"method": "dcfr"},
            pw.Unsupported,
            "imperfect recall",
        ),
        (lambda: pw.tree(pw.decision(2, {"a": (1, 1)})), {}, pw.FormatError, "no player 2"),
        (
            lambda: pw.tree(pw.decision(0, {"a": (1, 1), "b": (1,)})),
            {},
            pw.FormatError,
            "one for each",
        ),
        (lambda: pw.chance({"a": (0.5, 1)}), {}, pw.FormatError, "sum to 1"),
        (lambda: pw.matrix([[1, 2], [3]]), {}, pw.FormatError, "equal length"),
    ],
)
def test_refusals(game, options, error, words):
    with pytest.raises(error, match=words):
        pw.equilibrium(game(), **options)


HEAD = 'EFG 2 R "" { "" "" }\n'


def test_labels_may_be_empty_and_repeats_left_out():
    text = (
        HEAD
        + 'c "" 1 "" { "" 1/3 "" 2/3 } 0 p "" 1 1 "" { "" "" } 0 t "" 1 "" { 1, 0 } t "" 0'
        + '\np "" 1 1 0 t "" 0 t "" 1'
    )
    game = pw.loads(text.encode("utf-16"))
    assert pw.equilibrium(game).payoffs == (Fraction(2, 3), 0)
    assert pw.outcome(game.after("2", "2")) == (1, 0)


@pytest.mark.parametrize(
    ("text", "place"),
    [
        (HEAD + 'p "" 3 1 "" { "a" } 0', "line 2, column 6"),
        (HEAD + 'p "" 1 1 "" { "a" "b" } 0\nt "" 0', "line 3, column 7"),
        (HEAD + 'c "" 1 "" { "a" 1/2 "b" 1/3 } 0', "line 2, column 11"),
        (HEAD + 't "" 1 "" { 1 }', "line 2, column 15"),
        (HEAD + 't "" 1 "" { 1/0 2 }', "line 2, column 13"),
        (HEAD + 't "" 0 t', "line 2, column 8"),
        (HEAD + 't "oops 0', "line 2, column 3"),
        ('NFG 1 R "" { "a" "b" } { 2 1 }\n1 2 x 4', "line 2, column 5"),
        ('NFG 1 R "" { "a" "b" } { 99999 99999 }', "line 1, column 24"),
    ],
)
def test_a_malformed_file_is_reported_with_its_place(text, place):
    with pytest.raises(pw.FormatError, match=place + ":"):
        pw.loads(text)


def test_a_tree_is_a_game_for_any_engine():
    game = random_tree(3, zero_sum=True, hides=False)
    value = pytest.approx(float(pw.equilibrium(game).payoffs[0]))
    assert pw.solve(game).values[0] == value == pw.search(game, depth=4).values[0]
    assert pw.check(game).ok


def test_the_command(tmp_path):
    found = json.loads(run("equilibrium", "kuhn", "--json", "--draw", tmp_path / "a.svg").stdout)
    assert (found["fractions"], found["strategy"][1]["K bet"]) == (
        ["-1/18", "1/18"],
        {"fold": 0, "call": 1},
    )
    assert (
        "'nuclear war' at 'respond' is not credible"
        in run("equilibrium", "deterrence", "--all").output
    )
    assert run("equilibrium", "kuhn", "--plot", tmp_path / "b.svg").exit_code == 0
    run("equilibrium", "kuhn", "--export", tmp_path / "my game.efg")
    assert "-1/18" in run("equilibrium", tmp_path / "my game.efg").output
    hostile = pw.tree(pw.decision(0, {'<b>"\\': 1, "&": 0}), title="<i>")
    assert pw.legal_moves(pw.loads(pw.dumps(hostile, "efg"))) == ['<b>"\\', "&"]
    for picture in (
        (tmp_path / "a.svg").read_text("utf-8"),
        (tmp_path / "b.svg").read_text("utf-8"),
        pw.equilibrium(hostile).svg(),
    ):
        assert not xml.dom.minidom.parseString(picture).getElementsByTagName("b")


def test_the_terminal_shows_nothing_hidden():
    shown = [
        run(
            "play",
            "kuhn",
            "--moves",
            f"Q {card}",
            "--opponent",
            "random",
            "--seed",
            2,
            typed="check\nquit\n",
        ).output
        for card in "JK"
    ]
    assert shown[0] == shown[1] and "1 in: Q\nPlayer 2: 2 in: ??" in shown[0]


def test_a_hidden_move_made_with_play_is_never_peeked_at():
    player, game = pw.player("auto"), RockPaperScissors()
    player.choose(game)
    game.play(1)
    for ask in (pw.equilibrium, player.choose, lambda own: pw.equilibrium(own.after())):
        with pytest.raises(pw.RulesError, match="changed by play"):
            ask(game)


@pytest.mark.parametrize(
    "rows", [[[100002, 99999], [99999, 100001]], [[2, -1], [-1, 1], [-(10**4)] * 2]]
)
def test_the_usual_target_follows_the_stakes(rows):
    found = pw.equilibrium(pw.matrix(rows), method="dcfr")
    assert found.strategy["Player 1"]["choice"]["1"] == pytest.approx(0.4, abs=0.01)


def test_one_huge_payoff_does_not_fool_the_linear_program():
    rng = random.Random(0)
    rows = [[rng.randint(-5, 5) for _ in range(3)] for _ in range(300)]
    assert pw.equilibrium(pw.matrix([[-(10**10)] * 3, *rows])).exploitability < 1e-6


def test_the_absent_minded_driver_is_refused():
    game = pw.tree(
        pw.decision(0, {"exit": 0, "on": pw.decision(0, {"exit": 4, "on": 1}, "x")}, "x"), 1
    )
    with pytest.raises(pw.Unsupported, match="imperfect recall"):
        pw.equilibrium(game)
