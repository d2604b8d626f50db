"""Checks a checkers database against its own moves, as CPython plays them."""

import plywise as pw
from plywise.engines.endgames.files import open_endgames
from plywise.games.checkers.numbering import FIRSTS


def implied(plies, game):
    """What the entries of a position's successors say that its own should be."""
    results = []
    for move in game.legal_moves():
        child = object.__new__(type(game))
        vars(child).update(vars(game))
        child.play(move)
        theirs = None if child.is_over() else int(plies[child.endgame_index()])
        results.append(
            1 if theirs is None else theirs and (-theirs - 1 if theirs > 0 else 1 - theirs)
        )
    wins = [each for each in results if each > 0]
    return min(wins) if wins else 0 if 0 in results else min(results, default=0)


def disagreements(path, indices):
    game = pw.load("checkers", draws=False)
    plies = open_endgames(path, game).plies
    return [
        index
        for index in indices
        if plies[index] != (implied(plies, game) if game.set_endgame(index) else 0)
    ]


def all_indices(pieces):
    return range(FIRSTS[pieces + 1])
