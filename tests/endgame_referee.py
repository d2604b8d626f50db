"""Checks a checkers database against its own moves, as CPython plays them."""

import copy

import plywise as pw
from plywise.engines.endgames.database import open_endgames
from plywise.engines.endgames.probing import DRAWN, LOST, WON


def entry(results, index):
    return int(results[index >> 2]) >> 2 * (index & 3) & 3


def implied(results, game):
    """What the entries of a position's successors say that its own should be."""
    theirs = set()
    for move in game.legal_moves():
        child = copy.copy(game)
        child.play(move)
        theirs.add(LOST if child.is_over() else entry(results, child.endgame_index()))
    return WON if LOST in theirs else LOST if theirs == {WON} else DRAWN


def disagreements(path, indices):
    """The numbers among these of positions that are wrong, and how many were positions."""
    game = pw.load("checkers", draws=False)
    results, wrong, count = open_endgames(path, game).results, [], 0
    for index in indices:
        if game.set_endgame(index):
            count += 1
            if entry(results, index) != implied(results, game):
                wrong.append(index)
    return wrong, count


def all_indices(pieces):
    return range(pw.load("checkers").endgame_count(pieces))
