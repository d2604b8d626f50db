"""Endgame databases of a user's game that has no slices."""

import pytest

import plywise as pw


class Take(pw.Game):
    """A multiple of four is lost."""

    def __init__(self):
        self.stones, self.turn = 20, 0

    def to_move(self):
        return self.turn

    def legal_moves(self):
        return list(range(1, min(3, self.stones) + 1))

    def play(self, move):
        self.stones, self.turn = self.stones - move, 1 - self.turn

    def utility(self, player):
        return -1 if player == self.turn else 1

    def endgame_index(self):
        return 2 * self.stones + self.turn

    def set_endgame(self, index):
        self.stones, self.turn = divmod(index, 2)
        return True

    def endgame_count(self, pieces):
        return 2 * pieces + 2


def test_a_database_is_extended_but_never_cut_down(tmp_path):
    pw.build_endgames(Take(), path := tmp_path / "endgames", pieces=4)
    counts = pw.build_endgames(Take(), path, pieces=12)
    assert (counts.won, counts.drawn, counts.lost) == (18, 0, 6)
    with pytest.raises(pw.FormatError, match="endgames of 12 pieces"):
        pw.build_endgames(Take(), path, pieces=4)
    assert pw.solve(Take(), endgames=path).value == -1
    assert pw.solve(Take().after(1), endgames=path).move == 3
    (changed := Take()).play(1)
    with pytest.raises(pw.FormatError, match="changed in place"):
        pw.solve(changed, endgames=path)
