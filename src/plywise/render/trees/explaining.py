"""`explain`."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from plywise.compiler.finding import rules_for
from plywise.core import contract
from plywise.core.game import Game
from plywise.core.weights import Weights
from plywise.engines.explain import typed_trees, uct
from plywise.engines.explain.nodes import CHANCE, LEAF, PLAYER, Node
from plywise.engines.explain.positions import GamePosition, Judge, Position, TypedPosition
from plywise.engines.explain.recording import Conventions, Recorder
from plywise.engines.explain.simulations import simulated
from plywise.engines.networks.judging import Judgement
from plywise.engines.run.root import root_of
from plywise.engines.search.methods import choose_method
from plywise.engines.search.settings import MONTE_CARLO, EvaluationOptions, Settings
from plywise.render.trees.explanation import Explanation
from plywise.runtime.evaluation import Evaluator
from plywise.support import options
from plywise.support.errors import FormatError, unknown

_USUAL_DEPTH, _USUAL_SIMULATIONS, _MOST_STEPPED = 2, 1000, 10_000
_FOR_TYPED_TREES = ("auto", "alphabeta", "minimax", "expectiminimax")


def _in_words(rules: Conventions, root: Node, order: str) -> str:
    kinds = {node.kind for node in root.walk()}
    parts = [f"Moves are searched {order if rules.ordering else 'left to right'}."]
    parts.append(
        "Each player takes the first move that is best for themselves."
        if PLAYER in kinds
        else "Values are from MAX's side."
    )
    if rules.prunes:
        parts.append(
            f"Alpha-beta is fail-{'hard' if rules.fails_hard else 'soft'}, and cuts off on "
            "equality, before it would update \u03b1 or β. They are shown as they last stood."
        )
        parts += ["No window passes a chance node."] * (CHANCE in kinds)
    parts += ["Each depth tries first the moves that were last found best."] * rules.deepening
    parts += [
        "The table answers for a position that has been searched with the same depth left, "
        "however it was reached."
    ] * rules.table
    parts += ["Past the horizon a player may stand pat."] * any(
        node.past_horizon for node in root.walk()
    )
    return " ".join(parts)


def _recorded(
    start: Callable[[], Position],
    depth: float,
    method: str,
    rules: Conventions,
    game: Game | None,
    limit: int,
) -> Explanation:
    def run(conventions: Conventions) -> tuple[Node, Recorder]:
        if game is not None and not conventions.table:
            Recorder(conventions, limit).count_least(start(), depth)
        recorder = Recorder(conventions, limit)
        if conventions.deepening and depth:
            return recorder.deepen(start, int(depth)).node, recorder
        recorder.search(position := start(), depth)
        return position.node, recorder

    def unpruned() -> Node:
        return run(replace(rules, prunes=False, fails_hard=False, table=False))[0]

    root, recorder = run(rules)
    if root.value != root.value:
        raise FormatError("A chance node averages infinity and minus infinity, which has no value.")
    words = _in_words(rules, root, "best first" if game is None else "most promising first")
    sheet = None if rules.deepening else unpruned
    return Explanation(root, method, words, recorder.steps, game, depth, recorder.leaves, sheet)


def _simulated(
    game: Game, settings: Settings, method: str, judge: Judge, depth: int
) -> Explanation:
    """By the textbook, unless only our engine can do what is asked."""
    count = settings.nodes or 0
    if settings.given(EvaluationOptions) or not 0 < count <= _MOST_STEPPED:
        side = "MAX's" if judge.is_opposed else "those of the player who made the move"
        words = f"Moves are in order of their visits. Values are means of playouts, and {side}."
        top = simulated(game, settings, depth, judge.is_opposed)
        return Explanation(top, method, words, [], game, depth)
    search = uct.Uct(
        start := GamePosition(game, [], judge, Node("", LEAF)), judge, settings.seed or 0
    )
    for number in range(1, count + 1):
        search.simulate(number)
    words = (
        "A node has wins/visits for the player who moved there, with a draw as half a win. "
        "UCB is wins/visits + √(2 ln N / visits), where N is the parent's visits. "
        "The move played is the most visited."
    )
    top = uct.finished(start.node, search.steps, depth)
    return Explanation(top, method, words, search.steps, game, depth)


def _choice(name: str, given: object, choices: tuple[str, ...]) -> str:
    if str(given).lower() not in choices:
        raise unknown(name, given, choices)
    return str(given).lower()


def explain(
    game: Game | list[Any] | str,
    *,
    depth: int | None = None,
    method: str = "auto",
    ordering: bool = False,
    quiescence: bool = False,
    deepening: bool = False,
    table: bool = False,
    fail: str = "soft",
    root: str = "max",
    nodes: int | None = None,
    seed: int | None = None,
    evaluate: Evaluator | None = None,
    weights: Weights | None = None,
    max_nodes: int = 50_000,
) -> Explanation:
    """Search a game, or a tree of nested lists, as the textbook would, and keep every step.

    A game is searched to a `depth` of 2 unless told. For `mcts` and `uct`, `nodes` is the
    simulations, and `depth` is how much of their tree to show.
    """
    fails_hard = _choice("fail", fail, ("soft", "hard")) == "hard"
    maximises = _choice("root", root, ("max", "min")) == "max"
    rules = Conventions(
        True,
        fails_hard,
        options.switch("ordering", ordering),
        options.switch("quiescence", quiescence),
        options.switch("deepening", deepening),
        options.switch("table", table),
    )
    max_nodes = options.whole_number("max_nodes", max_nodes, 1)
    if isinstance(game, list | str):
        for_games = {"nodes": nodes, "evaluate": evaluate, "weights": weights}
        for_games |= {"deepening": deepening or None, "table": table or None}
        for name in (name for name, given in for_games.items() if given is not None):
            raise FormatError(f"A typed tree has no use for {name}=.")
        tree = typed_trees.parse(game) if isinstance(game, str) else game
        height = typed_trees.check(tree)
        if depth is not None and options.whole_number("depth", depth, 0) < height:
            raise FormatError(f"A typed tree is searched to its leaves, which is depth {height}.")
        method = _choice("method for a typed tree", method, _FOR_TYPED_TREES).replace(
            "auto", "alphabeta"
        )
        rules = rules if method == "alphabeta" else replace(rules, prunes=False, fails_hard=False)
        return _recorded(
            lambda: TypedPosition(tree, maximises), math.inf, method, rules, None, max_nodes
        )
    if not maximises:
        raise FormatError("root= is for a typed tree. In a game, the side to move is MAX.")
    depth = options.whole_number("depth", _USUAL_DEPTH if depth is None else depth, 0)
    contract.require_game(game)
    simulates = method in MONTE_CARLO
    judgement = Judgement.of(game, evaluate, weights, by_default=not simulates)
    profile = rules_for(game, judgement.evaluation).profile
    limit = (
        {"nodes": _USUAL_SIMULATIONS if nodes is None else nodes} if simulates else {"depth": depth}
    )
    settings = Settings.checked(
        method=method, seed=seed, evaluate=evaluate, weights=weights, **limit
    )
    method, start = choose_method(game, profile, settings), root_of(game, sort_moves=False)
    judge = Judge(
        profile,
        judgement,
        judgement.linear(game, profile),
        start.player if start else 0,
        profile.finite_bound,
    )
    if simulates:
        if deepening or table:
            raise FormatError(f"{method} has no use for {'table' if table else 'deepening'}=.")
        return _simulated(game, settings, method, judge, depth)
    rules = rules if method == "alphabeta" else replace(rules, prunes=False, fails_hard=False)
    return _recorded(
        lambda: GamePosition(game, [], judge, Node("", LEAF)),
        depth,
        method,
        rules,
        game,
        max_nodes,
    )
