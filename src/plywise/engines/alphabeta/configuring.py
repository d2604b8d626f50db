"""Filling in alpha-beta's record from the settings and from what the game offers."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from plywise.compiler.profile import Profile
from plywise.core import contract
from plywise.core.game import Game, defines
from plywise.engines.alphabeta import (
    corrections,
    leaves,
    ordering,
    pruning,
    records,
    transpositions,
)
from plywise.engines.alphabeta.scores import BEYOND, to_ordinal
from plywise.engines.run.workspace import Workspace
from plywise.engines.search.settings import GAINS, Settings
from plywise.support.errors import RulesError

_NEEDS = {"null_move": "null_move", "exchanges": "exchange_gain", "move_counts": "threatens"}
"""The hook without which a gain does nothing."""
LEARNT = ("history", "follow_ups", "corrections", "estimates")
"""The tables, beside the transpositions, that a selective search keeps from move to move."""
_HINTS = ("reversible_plies", "correction_key", "history_key")
_MARGINS_IN_THE_RANGE = 20
_PLAYER_SALT, _SELECTIVE_SALT, _EXHAUSTIVE_SALT = 0x2545F4914F6CDD1D, 0x1B873593CC9E2D51, 0x5BD1E995


def gains_for(game: Game, settings: Settings, method: str) -> set[str]:
    """The gains that are on, and `"selective"` if any of them can change a value."""
    if method != "alphabeta":
        return set()
    by_default = settings.selective
    if by_default is None:
        by_default = game.selective_margin is not None and settings.ordering and settings.quiescence
    asked = {name: getattr(settings, name) for name in GAINS}
    gains = {
        name
        for name, on in asked.items()
        if (by_default if on is None else on) and defines(game, _NEEDS.get(name, "play"))
    }
    return gains | ({"selective"} if by_default or gains - {"aspiration"} else set())


def hooks_needed(game: Game, settings: Settings, method: str) -> set[str]:
    switches = {
        "key": settings.table,
        "move_priority": settings.ordering,
        "noisy_moves": settings.quiescence,
        "must_respond": settings.quiescence,
        **dict.fromkeys(_HINTS, "selective" in gains_for(game, settings, method)),
        "endgame_index": settings.endgames is not None,
    }
    own = {rule for rule, on in switches.items() if on and method == "alphabeta"}
    return own | {_NEEDS[gain] for gain in gains_for(game, settings, method) if gain in _NEEDS}


def _margin(game: Game, profile: Profile) -> float:
    if game.selective_margin is None:
        payoffs = np.nan_to_num([profile.payoffs.low, profile.payoffs.high], posinf=1, neginf=-1)
        low, high = profile.estimates if profile.evaluation.is_in_the_rules else payoffs
        spread = float(high - low) / _MARGINS_IN_THE_RANGE
        return spread if 0 < spread < math.inf else 1.0
    if not 0 < (margin := contract.number(game.selective_margin, "selective_margin")) < math.inf:
        raise RulesError(f"selective_margin must be above 0, not {margin!r}.")
    return margin


def choose_gains(record: Any, gains: set[str]) -> None:
    """Each player, and each kind of search, has entries of its own in the table."""
    for name in (*GAINS, "selective"):
        record[name] = name in gains
    record["key_salt"] = _PLAYER_SALT * int(record["player"]) ^ _SELECTIVE_SALT * int(
        record["selective"]
    )


@contextmanager
def exhaustive(record: Any, floor: tuple[int, int], nodes: int) -> Iterator[None]:
    """For a while, search every move, with no estimates, for a score above the floor."""
    changed = (
        *GAINS,
        "selective",
        "key_salt",
        "quiescence",
        "has_estimate",
        "has_must_respond",
        "floor_ending",
        "floor_detail",
        "node_limit",
    )
    usual = {name: int(record[name]) for name in changed}
    choose_gains(record, set())
    record["key_salt"] ^= _EXHAUSTIVE_SALT
    record["quiescence"] = record["has_estimate"] = record["has_must_respond"] = False
    record["floor_ending"], record["floor_detail"] = floor
    record["node_limit"] = min(usual["node_limit"], int(record["nodes"]) + nodes)
    try:
        yield
    finally:
        for name, value in usual.items():
            record[name] = value


def set_up(space: Workspace, profile: Profile, settings: Settings, method: str) -> None:
    record, game = space.record, space.game
    gains, hooks = gains_for(game, settings, method), hooks_needed(game, settings, method)
    record["pruning"] = method == "alphabeta"
    record["ordering"] = record["pruning"] and settings.ordering
    record["has_estimate"] = profile.evaluation.exists
    for field, hook in (
        ("has_priority", "move_priority"),
        ("has_noise", "noisy_moves"),
        ("has_must_respond", "must_respond"),
        ("has_reversible", "reversible_plies"),
        ("has_history_key", "history_key"),
        ("has_threats", "threatens"),
    ):
        record[field] = hook in hooks and defines(game, hook)
    record["quiescence"] = settings.quiescence and (
        record["has_noise"] or record["has_must_respond"]
    )
    record["level"], record["floor_ending"] = to_ordinal(float(record["total"]) / 2), -BEYOND
    record["best_ending"], record["margin"] = -BEYOND, _margin(game, profile)
    record["asked_depth"] = min(settings.depth or 0, space.max_ply)
    choose_gains(record, gains)
    space.reserve("key", transpositions.SCRATCH_WORDS)
    space.reserve("ranks", space.move_room, ordering.RANK)
    space.reserve("killers", (space.max_ply + 2) * ordering.KILLERS_A_PLY).fill(-1)
    bits = ordering.KEYED_HISTORY_BITS if record["has_history_key"] else ordering.HISTORY_BITS
    space.reserve("history", 1 << bits, np.int32)
    frames = space.reserve("frames", space.max_ply + 3, records.FRAME)
    if "selective" in gains:
        space.reserve("follow_ups", 1 << ordering.FOLLOW_UP_BITS, np.int16)
        space.reserve("reduction_table", (pruning.TABLE_SIDE,) * 2, np.int32)[:] = (
            pruning.reduction_table()
        )
        if defines(game, "correction_key"):
            space.reserve("corrections", corrections.SIZE, np.float32)
        space.reserve("past_filter", leaves.FILTER_SIZE, np.int32)
        if game.repetition == "draw" and settings.table:
            space.reserve("estimates", leaves.ESTIMATES_KEPT, leaves.ESTIMATE)
        space.null_plies = lambda: (frames["code"] == records.NULL_CODE).tolist()
        note_past(space)


def note_past(space: Workspace) -> None:
    """Once the keys up to the root's are written."""
    past_filter = space.reserved("past_filter")
    past_filter[:] = 0
    past_filter[space.keys[: space.record["past"] + 1, 0] & leaves.FILTER_SIZE - 1] = 1


def forget_ordering(space: Workspace) -> None:
    space.reserved("killers").fill(-1)
    for name in LEARNT:
        if space.record[name]:
            space.reserved(name).fill(0)
