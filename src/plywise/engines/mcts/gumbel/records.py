"""The records of games that are played side by side, each in a slot with a tree of its own."""

from __future__ import annotations

import numpy as np

from plywise.engines.run import batch_kernel
from plywise.engines.run import path as paths
from plywise.runtime.kernels import record_type, record_view

PLAY = record_type(
    *("seed", "slots", "slot_count"),
    "slot",  # The one whose rules were last called.
    *("start", "first_past", "next_game", "game_limit", "most_plies", "opening_plies"),
    *("simulations", "has_network", "node_room"),
    *((name, np.float64) for name in ("low", "high")),  # The payoffs that count as 0 and as 1.
    *("notes", "note_count", "note_room", "note_features", "note_policy", "note_values"),
    *batch_kernel.FIELDS,
    base=paths.PATH,
)
SLOT = record_type(
    "game",  # Its number, or `IDLE`.
    *("random", "opening", "plies", "states", "keys", "line"),
    *("nodes", "moves", "node_count"),
    "totals",  # For the root and each of its moves: every player's payoffs, summed.
    *("trail", "depth", "simulations"),
    "item",  # Its place in the batch, or `IDLE`.
)
NODE = record_type(
    *((name, np.int32) for name in ("first", "count", "mover", "visits")),
    *(
        (name, np.float32)
        for name in (
            "total",  # Of the values from 0 to 1, for the player who chose this move.
            "value",  # The first estimate, for the player who moves next.
            *("prior", "logit", "noise"),
            *("score", "share"),  # The improved policy, as a logit and as a probability.
        )
    ),
)
NOTE = record_type("game", "player")
IDLE = NOT_BEGUN = -1
ENDED, CUT_SHORT = -1, -2
"""In place of a player, in a game's last note."""
play_at, slot_at, node_at, note_at = map(record_view, (PLAY, SLOT, NODE, NOTE))
