"""The rules table: all that an engine knows of a game.

One record for each thread holds the table and the context that every rule receives first.
A rule that fails sets `fault`, and the engine must test that before it keeps what it has found.
"""

from __future__ import annotations

import enum
from typing import NamedTuple

import numpy as np

from plywise.core import hooks


class Signature(NamedTuple):
    """What follows the context. `address` and `int` are both 64 bits."""

    result: str
    arguments: tuple[tuple[str, str], ...]


_PARENT, _STATE, _PLAYER = ("parent", "address"), ("state", "address"), ("player", "int")
_MOVE, _OUT, _ROOM = ("move", "address"), ("out", "address"), ("room", "int")


def _signature_of(hook: hooks.Hook) -> Signature:
    if hook.gives_moves:
        return Signature("int", (_STATE, _OUT, _ROOM))
    taken = {None: (), "move": (_MOVE,)}.get(hook.takes, (("index", "int"),))
    states = (_PARENT, _STATE) if hook.changes_position else (_STATE,)
    return Signature("float" if hook.gives == "number" else "int", (*states, *taken))


SIGNATURES = {
    "to_move": Signature("int", (_STATE,)),
    # Returns how many moves there are, 0 once the game is over, and writes them if they fit `room`.
    "legal_moves": Signature("int", (_STATE, _OUT, _ROOM)),
    # The two states may be one only with `dice`. Otherwise a draw must find the parent unchanged.
    "play": Signature("int", (_PARENT, _STATE, _MOVE)),
    "is_over": Signature("int", (_STATE,)),
    # Whether a move is half played. Such a position has no estimate, and shows nothing.
    "is_drawing": Signature("int", (_STATE,)),
    # Whether some player has chosen in a simultaneous round.
    "is_mid_round": Signature("int", (_STATE,)),
    "utility": Signature("float", (_STATE, _PLAYER)),
    # The moves of a chance turn, with a probability for each in `odds`.
    "chances": Signature("int", (_STATE, _OUT, _ROOM, ("odds", "address"))),
    # Each key is written to `out` as two words.
    "key": Signature("int", (_STATE, _OUT)),
    "repetition_key": Signature("int", (_STATE, _OUT)),
    "observe": Signature("int", (_STATE, _PLAYER, _OUT)),
    "evaluate": Signature("float", (_STATE, _PLAYER)),
    "canonical_key": Signature("int", (_STATE, _OUT)),
    # Returns the mover or `OVER`, and writes four floats: the low payoff, its plies, and the high.
    "value_bounds": Signature("int", (_STATE, _OUT)),
    # Returns 1 and writes a move, or returns 0 once the game is over, or `AT_RANDOM`.
    "playout_move": Signature("int", (_STATE, _OUT, ("random", "int"))),
    # Returns how many of a network's inputs are not 0, and writes an `INPUT` for each.
    "inputs": Signature("int", (_STATE, _PLAYER, _OUT)),
    # The same as a bit each, for a game that has them so.
    "input_masks": Signature("int", (_STATE, _PLAYER, _OUT)),
    **{name: _signature_of(hook) for name, hook in hooks.HOOKS.items()},
}
CALLS = {**SIGNATURES, "linear": SIGNATURES["evaluate"], "count_moves": Signature("int", (_STATE,))}
"""All that a kernel calls through the table."""
MAKE_STATES = ("play", *(name for name, hook in hooks.HOOKS.items() if hook.changes_position))
OPTIONAL = ("playout_move", "canonical_key", "value_bounds", *hooks.HOOKS)
"""The rules that a table has only if the game does."""
EXACT = (
    *("to_move", "legal_moves", "play", "is_over", "utility", "chances", "observe", "is_drawing"),
    *("repetition_key", "value_bounds", "is_mid_round"),
    *(name for name, hook in hooks.HOOKS.items() if hook.is_exact),
)
"""The rules that a proof rests on. The rest only guide a search."""
INPUT = np.dtype([("index", np.int32), ("amount", np.float32)])
AT_RANDOM = -1
FIXED = (
    *("state_size", "state_mask", "move_size", "players", "repetition"),
    *("has_chance", "has_odds", "has_policy", "has_rave", "has_draws", "has_rounds"),
    *("has_averages", "has_guide", "has_batch", "has_patterns", "is_shared", "notes_movers"),
)
"""The fields of an engine's record that no kernel changes. Linking makes constants of them."""
RANDOM_MULTIPLIER, RANDOM_INCREMENT = 6364136223846793005, 1442695040888963407
"""Knuth's linear congruential generator."""
OVER = -2
"""In place of a mover, once the game is over."""

CONTEXT = np.dtype(
    [
        (name, np.int64)
        for name in (
            "fault",
            "stop",  # Set by another thread. Engines and the rules' loops poll it.
            "arena_top",
            "arena_end",
            "arena_base",
            "max_recursion",
            "memo",  # The results of functions under `functools.cache`.
            "weights",  # The address of one float64 for each feature.
            # How `play` gets the outcomes of its draws, after the one that it is given as a move.
            "more",  # So many follow that one in memory.
            "odds",  # If set, each one's probability is written there.
            "dice",  # If set, the address of a generator's word, by which the rest are drawn.
            "log",  # Where the next outcome of the dice is written.
            *("draws", "given", "outcomes", "is_suspended"),  # The rules' own, during a move.
            *("listed", "listed_odds", "listed_count"),
            "state_size",
            "move_words",
            "players",
            *(f"{rule}_at" for rule in SIGNATURES),
            "network",  # The record of a network that stands in for `evaluate`.
            "linear_at",  # Then, the `evaluate` that it stands in for.
        )
    ],
    align=True,
)

WORD = 8
LARGE_CONSTANTS = "large_constants"
"""The symbol of the block that they lie in, which is given an address when the rules are loaded."""
MEMO_ENTRIES, MEMO_ENTRY = 1 << 20, 64
TABLE_BYTES = 8 << 20
"""After the memo lies this much for the table of each pure function."""
SLACK = 64
"""Bytes that must be readable past any state or arena, because vector loads overshoot."""


def offset_of(field: str) -> int:
    assert CONTEXT.fields is not None
    return int(CONTEXT.fields[field][1])


class Fault(enum.IntEnum):
    NONE = 0
    STOPPED = 1
    MOVES_FULL = 2
    """The engine's room for moves ran out."""
    ARENA_FULL = 3
    RAISED = 4
    """An interpreted rule raised, or an answer broke the contract."""
    SURPRISE = 5
    """The game is not of the kind that the engine was told: it has chance, or other payoffs."""
    FIRST_COMPILED = 16
    """From here on, a code indexes the compiled program's own list of causes."""
