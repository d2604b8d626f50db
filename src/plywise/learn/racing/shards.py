"""Self-play's samples as the replay buffer keeps them, and how a kernel draws one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from plywise.engines.networks.encoding.symmetries import Symmetry
from plywise.engines.playing.samples import Samples, places
from plywise.runtime import random_numbers
from plywise.runtime.abi import WORD
from plywise.runtime.kernels import inlined, input_at, int32s, record_type, record_view
from plywise.runtime.table import address_of

FIELDS = (
    *("random", "shards", "shard_count", "sample_count"),
    *("symmetries", "turned_inputs", "turned_moves"),  # A row for each, with the identity.
    *("input_count", "move_width"),
)
_SHARD = record_type("samples", "count", "entries", "values")
SAMPLE = record_type(
    "first", *((name, np.int32) for name in ("inputs", "moves", "viewer", "after"))
)
"""Its entries are the inputs that are on, and then for each move its number and its share.

`after` is the number of the last move plus 1, or 0. For a convolutional network it is the sample
with which the game ended, as the same player saw that.
"""
SHARE_BITS = 15
WHOLE_SHARE = (1 << SHARE_BITS) - 1
shard_at, sample_at = record_view(_SHARD), record_view(SAMPLE)


def packed(played: Samples, values: Any, after: Any) -> dict[str, Any]:
    """Of rows that are no endings."""
    rows = played.rows
    samples, sizes = np.zeros(len(rows), SAMPLE), rows["inputs"] + rows["moves"]
    samples["first"], samples["after"] = sizes.cumsum() - sizes, after
    for name in ("inputs", "moves", "viewer"):
        samples[name] = rows[name]
    entries, shares = np.zeros(sizes.sum(), np.int32), played.moves["amount"] * WHOLE_SHARE
    is_move = np.zeros(len(entries), bool)
    is_move[places(rows["moves"], samples["first"] + rows["inputs"])] = True
    entries[~is_move] = played.indices
    entries[is_move] = played.moves["index"] << SHARE_BITS | shares.astype(np.int32)
    return {
        "samples": samples.view(np.int64).reshape(-1, samples.itemsize // WORD),
        "values": values.astype(np.float32),
        "entries": entries,
    }


def turnings(inputs: int, moves: int, symmetries: Sequence[Symmetry]) -> dict[str, Any]:
    return {
        "turned_inputs": np.array([range(inputs), *(s.inputs for s in symmetries)], np.int32),
        "turned_moves": np.array([range(moves + 1), *(s.moves for s in symmetries)], np.int32),
    }


def describe(record: Any, shards: Sequence[Any], turned: dict[str, Any]) -> dict[str, Any]:
    """Fill in the record's numbers. Gives the arrays that it is to point at."""
    listed = [
        (address_of(s["samples"]), len(s["samples"]), *map(address_of, (s["entries"], s["values"])))
        for s in shards
    ]
    record["shard_count"], record["sample_count"] = len(shards), sum(each[1] for each in listed)
    record["symmetries"], record["move_width"] = turned["turned_moves"].shape
    record["input_count"] = turned["turned_inputs"].shape[1]
    return {"shards": np.array(listed, _SHARD), **turned}


@inlined
def draw(fit: Any) -> tuple[int, int, int]:
    """A shard's number, a place in it, and a symmetry."""
    place, number = random_numbers.below(fit, fit.sample_count), 0
    while place >= shard_at(fit.shards, number).count:
        place, number = place - shard_at(fit.shards, number).count, number + 1
    return number, place, random_numbers.below(fit, fit.symmetries)


@inlined
def list_inputs(fit: Any, listed: int, entries: int, count: int, symmetry: int) -> None:
    turned = int32s(fit.turned_inputs + 4 * symmetry * fit.input_count)
    for index in range(count):
        each = input_at(listed, index)
        each.index, each.amount = turned[int32s(entries)[index]], 1.0
