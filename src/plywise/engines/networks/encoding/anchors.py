"""Where on the board each move is played, as found by trying it in random games."""

from __future__ import annotations

import random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.core.blame import blaming
from plywise.core.drawing import is_drawing
from plywise.core.game import Game
from plywise.core.identity import usual_start
from plywise.core.values import clone
from plywise.engines.networks.encoding.encoding import Encoding
from plywise.engines.networks.encoding.sampling import random_game

_ENOUGH, _ONE_IN, _MOST_TRIALS, _MOST_PLIES = 6, 8, 6000, 3000


def anchors_of(game: Game, numbers: Encoding, grid: Any, most: int) -> NDArray[np.int32]:
    """For each move's number: so many of the cells that it always changed, and then -1s."""
    found = np.full((len(numbers.moves) + 1, most), -1, np.int32)
    start, rng, plies = usual_start(game), random.Random(0), 0
    enough = min(max(_MOST_TRIALS // len(found), 1), _ENOUGH)
    tried, always = np.zeros(len(found), int), dict[int, Any]()
    while plies < _MOST_PLIES and tried.sum() < 2 * _MOST_TRIALS and (tried[:-1] < enough).any():
        plies += 1
        for own, moves, _ in random_game(start, rng):
            wanted = [move for move in moves if tried[numbers.number(move)] < enough]
            plies, mover = plies + 1, own.to_move()
            if mover < 0 or not wanted:
                continue
            before = numbers.features(own, mover)[grid]
            for move in rng.sample(wanted, len(wanted) // _ONE_IN + 1):
                with blaming(own, [move]):
                    (child := clone(own)).play(move)
                tried[number := numbers.number(move)] += 1
                if not is_drawing(child):
                    after = numbers.features(child, mover)[grid]
                    always[number] = always.get(number, True) & (before != after).any(axis=0)
    for number, changed in always.items():
        cells = np.flatnonzero(changed)[: most * (number < len(numbers.moves))]
        found[number, : len(cells)] = cells
    return found
