"""The records that the parts of alpha-beta share."""

from __future__ import annotations

import numpy as np

from plywise.engines.run import path as paths
from plywise.engines.search import lines
from plywise.engines.search.settings import GAINS
from plywise.runtime.kernels import record_type, record_view

ALPHABETA = record_type(
    *("pruning", "ordering", "quiescence"),
    *("has_estimate", "has_priority", "has_noise", "has_must_respond", "has_reversible"),
    *("has_history_key", "has_threats"),
    "selective",  # Whether any move may be cut short, so that nothing is proven.
    *GAINS,
    ("margin", np.float64),  # The game's `selective_margin`.
    "extension_limit",  # Every extension must stop at this ply, or its states would overflow.
    "excluded",  # A move that the next position visited must do without.
    "player",  # The root player.
    "level",  # The ordinal of a drawn ending's payoff.
    "horizons",  # Counts the times that an estimate stood in for an ending.
    *("table", "key", "key_salt"),
    "asked_depth",  # The limit of depth, if there is one: that iteration is searched in full.
    "grows_table",  # Only one thread may.
    "newly_filled",  # Entries that this thread has yet to add to the table's count.
    *("claims", "threads", "thread"),  # What each thread is searching at each ply, if they share.
    *("ranks", "killers", "history", "follow_ups", "frames", "reduction_table"),
    "corrections",  # Only if the game has keys for them.
    "estimates",  # A selective search's recent ones, by key.
    "past_filter",  # Which keys may be among the past positions.
    *("endgames", "endgame_hits"),
    *("roots", "root_count", "roots_done", "root_room", "root_lines", "root_lengths"),
    "exact_moves",  # How many of the best root moves get exact values.
    "improved",  # Whether this iteration has found a move to trust.
    *("best_ending", "best_detail", "floor_ending", "floor_detail"),
    *lines.FIELDS,
    base=paths.PATH,
)
SEARCH = record_type("end", base=ALPHABETA)
"""Numba warns where one record is the start of another, so this one ends as no other does."""
ROOT = record_type("index", "ending", "detail", "exact", "nodes")
FRAME = record_type(
    ("estimate", np.float64),  # For the mover at this ply, or NaN.
    "code",  # What the move being searched from this ply is known by, or `NULL_CODE`.
    "place",  # That move's, in the history table.
    *("side", "is_quiet"),
    "tried",  # How many moves came before it.
    "expects_cutoff",
    "cutoffs",  # How many at this ply, below the position that is two plies before.
)
NULL_CODE = -1
search_at, root_at, frame_at = record_view(SEARCH), record_view(ROOT), record_view(FRAME)
