"""N-tuple networks: the kernel against a sum in Python, and what training learns."""

import numpy as np
import pytest

import plywise as pw
from plywise.games.reversi import Reversi
from plywise.games.shipped import NETWORKS
from plywise.support import storage
from support import wander


def summed(stored, game, player):
    """As docs/files.md describes it."""
    details, masks = stored.details, list(game.input_masks(player))
    states = [(masks[0] >> cell & 1) + 2 * (masks[1] >> cell & 1) for cell in range(64)]
    stage = np.searchsorted(details["bucket_edges"], np.count_nonzero(states), side="right")
    total = start = 0
    for group in details["tuples"]:
        for cells in {frozenset(each): each for each in group}.values():
            index = sum(states[cell] * 3**place for place, cell in enumerate(cells))
            total += int(stored.arrays["weights"][stage, start + index]) - 128
        start += 3 ** len(group[0])
    return total * details["scale"]


def test_the_estimate_is_the_sum_of_the_tuples_weights():
    stored = storage.read(NETWORKS / "reversi.plywise", {"weights": 1})
    for seed in range(12):
        game = wander(pw.load("reversi"), 4 * seed + 2, seed)
        found = pw.search(game, depth=1, all_moves=True, quiescence=False)
        for move, result in found.moves.items():
            child = game.after(move)
            assert result.value == pytest.approx(-summed(stored, child, child.to_move()), abs=1e-3)


def test_a_short_run_beats_the_hand_set_weights(tmp_path):
    game, path = pw.load("reversi:size=6"), tmp_path / "weights"
    pw.train(game, method="ntuple", games=4000, threads=1, out=path)
    players = {"new": pw.player("alphabeta", depth=2, weights=path), "old": "alphabeta:depth=2"}
    assert pw.match(game, players, games=200, openings=4).score > 0.6


def test_tuples_off_the_board_are_refused(tmp_path):
    class Odd(Reversi):
        input_tuples = (((0, 1, 99),),)

    with pytest.raises(pw.RulesError, match="cells below 16"):
        pw.train(Odd(4), method="ntuple", games=10, out=tmp_path / "weights")
