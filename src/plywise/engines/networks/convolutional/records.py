"""The memory of a convolutional network, and what a search reads of its outputs.

A plane has `size` bytes of channels for each cell, and a border that stays 0. The outputs are the
value, the others of the whole board, and then a plane of one number for each output of a cell.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from plywise.runtime.kernels import inlined, int32s, record_type, record_view, singles

NETWORK = record_type(
    *("size", "stride", "plane", "layers"),
    *("cells", "cell_count", "tiles", "tile_count", "tile_room"),  # As offsets in a plane.
    *("listed", "count"),
    *("input_rows", "input_cells", "constant_row"),  # An input off the board has the cell -1.
    *("embedding", "filters", "pooled", "biases", "heads"),  # The weights.
    *("units", "means", "hidden"),  # The first two are for each layer.
    *("blank", "sums", "context", "spread", "products", "scratch"),
    *("whole_outputs", "cell_outputs", "found"),
    *("terms", "most_terms"),  # For each move, the outputs that add up to its logit, then -1s.
    *("keys", "kept", "slots"),  # The outputs for recent positions.
    *(("low", np.float64), ("high", np.float64)),
)
network_at = record_view(NETWORK)


@inlined
def term_of(net: Any, number: int, place: int) -> int:
    return int(int32s(net.terms)[number * net.most_terms + place])


@inlined
def move_logit(net: Any, number: int) -> float:
    total = 0.0
    for place in range(net.most_terms):
        term = term_of(net, number, place)
        total += singles(net.found)[term] if term >= 0 else 0.0
    return total
