"""Alpha-beta on the unedited isolation.py, beside easyAI's Negamax on the same rules and
evaluation.
"""

import statistics
from functools import partial

import easyAI
from measuring import first_try, print_header, print_row, side_by_side

import plywise as pw

Isolation = first_try("isolation")
PLACEMENTS = [
    ((3, 3), (2, 2)),
    ((2, 3), (4, 4)),
    ((0, 0), (3, 3)),
    ((1, 2), (5, 3)),
    ((3, 2), (3, 4)),
]
LOSS = -1000


class Copying(easyAI.TwoPlayerGame):
    """The rules as easyAI wants them. It deep-copies the game at every move."""

    is_free, moves_for = Isolation.is_free, Isolation.moves_for

    def __init__(self, game):
        self.width, self.height = game.width, game.height
        self.blocked, self.locations = [row[:] for row in game.blocked], game.locations[:]
        self.current_player = game.current + 1

    def possible_moves(self):
        return self.moves_for(self.current_player - 1)

    def make_move(self, move):
        self.blocked[move[0]][move[1]] = True
        self.locations[self.current_player - 1] = move

    def is_over(self):
        return not self.possible_moves()

    def scoring(self):
        own = len(self.possible_moves())
        return own - len(self.moves_for(2 - self.current_player)) if own else LOSS


class Undoing(Copying):
    def __init__(self, game):
        super().__init__(game)
        self.earlier = []

    def make_move(self, move):
        self.earlier.append(self.locations[self.current_player - 1])
        self.blocked[move[0]][move[1]] = True
        self.locations[self.current_player - 1] = move

    def unmake_move(self, move):
        self.blocked[move[0]][move[1]] = False
        self.locations[self.current_player - 1] = self.earlier.pop()


def negamax_value(game, depth):
    engine = easyAI.Negamax(depth)
    engine(game)
    return round(engine.alpha)


def compare(title, peer, depth, variants):
    print_header(
        title,
        "Knights",
        "Value",
        "easyAI",
        *(column for name in variants for column in (name, "Ratio")),
    )
    ratios = {name: [] for name in variants}
    for placement in PLACEMENTS:
        game = Isolation().after(*placement)
        searches = [
            partial(pw.search, game, depth=depth, **options) for options in variants.values()
        ]
        for options in variants.values():
            pw.prepare(game, **options)
        (value, theirs), *runs = side_by_side(partial(negamax_value, peer(game), depth), *searches)
        cells = []
        for name, (result, ours) in zip(variants, runs, strict=True):
            assert result.value == value, (placement, result.value, value)
            ratios[name].append(theirs / ours)
            cells += [f"{1000 * ours:.1f} ms", f"{theirs / ours:.1f}x"]
        print_row(placement, value, f"{theirs:.2f} s", *cells)
    for name, each in ratios.items():
        print(f"\nGeometric mean, {name}: {statistics.geometric_mean(each):.1f}x")


if __name__ == "__main__":
    plain = {"table": False, "ordering": False, "deepening": False}
    compare(
        "Depth 12, against easyAI with undo",
        Undoing,
        12,
        {"Plywise": {}, "Plain alpha-beta": plain},
    )
    interpreted = {
        "Interpreted": {"native": False},
        "Interpreted and plain": {"native": False, **plain},
    }
    compare("Depth 9, against easyAI without undo", Copying, 9, interpreted)
