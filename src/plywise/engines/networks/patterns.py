"""The memory that one thread weighs a board's patterns in."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.core.inputs import Inputs
from plywise.engines.networks.network import point_at
from plywise.engines.networks.pattern_kernel import PATTERNS, REACH
from plywise.runtime.abi import WORD

_BORDER = 255


def lay_out(inputs: Inputs, arrays: Mapping[str, NDArray[Any]]) -> tuple[Any, object]:
    """The record, and what must be kept. Inputs that are not on the board go to the first byte."""
    grid = arrays["grid"]
    planes, rows, columns = grid.shape
    stride = columns + REACH
    cells = (REACH + 1 + np.arange(rows))[:, None] * stride + np.arange(columns)
    size = ((rows + 2 * REACH + 2) * stride // WORD + 1) * WORD
    own = {name: np.full(size, _BORDER, np.uint8) for name in ("board", "blank")}
    own |= {"places": np.zeros(inputs.count, np.int32), "codes": np.zeros(inputs.count, np.uint8)}
    own |= {"cell_logits": np.zeros(size), "are_known": np.zeros(size, np.uint8)}
    own["blank"][cells], own["places"][grid] = 0, cells
    own["codes"][grid] = ((np.arange(planes) + 1) ** 3 % 251)[:, None, None]
    own["anchors"] = np.append(cells, 0)[arrays["anchors"]].astype(np.int32)
    own["nearness"], steps = np.zeros(2 * size, np.uint8), np.arange(-1, 2)
    own["nearness"][size + (steps[:, None] * stride + steps).ravel()] = np.arange(1, 10)
    record = np.zeros(1, PATTERNS)
    record["size"], record["stride"], record["corner"] = size, stride, cells[0, 0]
    record["rows"], record["columns"] = rows, columns
    record["is_nested"] = arrays["uses"][0]
    own |= {"squares": arrays["squares"]} if "squares" in arrays else {}  # Only in training.
    return record, point_at(record, own | {"weights": arrays["patterns"]})
