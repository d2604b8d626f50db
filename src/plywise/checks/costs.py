"""`check(profile=True)`: which rule costs most, and what the state is made of."""

from __future__ import annotations

import random
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from plywise.checks.playouts import Playout
from plywise.compiler.program import NativeTable
from plywise.compiler.rules import Rules
from plywise.core import contract
from plywise.core.drawing import is_drawing
from plywise.core.game import Game
from plywise.core.history import bare_copy
from plywise.core.values import clone, digest
from plywise.engines.access.compiled import CompiledRules

_POSITIONS = 400
_NATIVE_CALLS, _NATIVE_BYTES = 100_000, 16 << 20


def _sample(game: Game, playouts: list[Playout]) -> list[tuple[Game, Any]]:
    """Unfinished positions, each with the move that was played there."""
    pairs: list[tuple[Game, Any]] = []
    for playout in playouts:
        position = bare_copy(game)
        for move in playout.line[: _POSITIONS - len(pairs)]:
            pairs += [] if is_drawing(position) else [(clone(position), move)]
            position.play(move)
    return pairs


def _nanoseconds(job: Callable[[], object], calls: int) -> float:
    times = []
    for _ in range(3):
        began = time.perf_counter()
        job()
        times.append(time.perf_counter() - began)
    return 1e9 * min(times) / calls


def rule_costs(game: Game, playouts: list[Playout], rules: Rules, native: bool) -> dict[str, float]:
    """The mean nanoseconds of a call of each rule, dearest first."""
    pairs = _sample(game, playouts)
    if not pairs:
        return {}
    costs = _native_costs(pairs, rules) if native else _plain_costs(pairs, rules)
    return dict(sorted(costs.items(), key=lambda item: -item[1]))


def _native_costs(pairs: list[tuple[Game, Any]], rules: Rules) -> dict[str, float]:
    assert rules.program is not None
    table = NativeTable(rules.program, [1.0] * len(rules.profile.feature_names))
    compiled = CompiledRules(rules, table)
    pairs = [pair for pair in pairs if rules.program.suits(pair[0])]
    # Shuffled, so that the processor cannot learn the sample's branches by heart.
    count = min(_NATIVE_CALLS, _NATIVE_BYTES // table.state_size)
    order = random.Random(0).choices(range(len(pairs)), k=count)
    states = compiled.encode(position for position, _ in pairs)[order]
    moves = np.array([compiled.encode_move(move) for _, move in pairs])[order]
    costs = {"play": _nanoseconds(lambda: compiled.play(states, moves, check=False), count)}
    for rule in ("legal_moves", "is_over", "key", "evaluate"):
        if table.has(rule):
            costs[rule] = _nanoseconds(lambda rule=rule: getattr(compiled, rule)(states), count)  # type: ignore[misc]
    if "evaluate" in costs:  # A batch asks is_over first, then every player.
        costs["evaluate"] = max(costs["evaluate"] - costs["is_over"], 0) / table.players
    return costs


def _plain_costs(pairs: list[tuple[Game, Any]], rules: Rules) -> dict[str, float]:
    profile, cls = rules.profile, type(pairs[0][0])
    weights = [1.0] * len(profile.feature_names)
    calls: dict[str, Callable[[Game, Any], object]] = {
        "play": lambda game, move: clone(game).play(move),
        "legal_moves": lambda game, _: contract.moves_of(game),
        "is_over": lambda game, _: game.is_over(),
        "key": lambda game, _: digest(cls.key(game)),
    }
    if profile.evaluation.exists:
        calls["evaluate"] = lambda game, _: profile.evaluation.estimate(
            game, 0, profile.feature_names, weights
        )
    return {
        rule: _nanoseconds(lambda call=call: [call(*pair) for pair in pairs], len(pairs))  # type: ignore[misc]
        for rule, call in calls.items()
    }
