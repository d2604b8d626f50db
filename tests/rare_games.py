"""Small seeded games in which a line that random play misses breaks what the rest of them shows.

`python tests/rare_games.py FIRST LAST` compares every prover with brute force on those seeds.
"""

import copy
import random
import sys
import tempfile
from pathlib import Path

import pytest

import plywise as pw

RULES = """
import plywise as pw

SIDE = {side}

class Rare(pw.Game):
    players = {players}

    def __init__(self, needed={needed}):
        self.needed, self.stones, self.turn, self.run = needed, {stones}, 0, 0
        self.is_rare, self.stage, self.prize, self.kept = False, "plain", 0, []

    def to_move(self):
        return pw.CHANCE if self.stage == "dice" else self.turn

    def is_over(self):
        return self.stones <= 0 or self.stage == "ended"

    def legal_moves(self):
        if self.stage == "dice":
            return [7, 8]
        if self.stage == "wide":
            return list(range(10, 310))
        return [n for n in {moves} if n <= self.stones]

    def chances(self):
        return [(7, 0.25), (8, 0.75)]

    def play(self, move):
        if self.stage == "dice":
            self.stones, self.stage = self.stones - 3 * (move - 7), "plain"
            return
        if self.stage == "wide":
            self.stones, self.stage = self.stones - 3 * (move == 300), "plain"
        else:
            self.stones -= max(move, 1)
        if {counts}:
            self.run = self.run + 1 if move == 0 and not self.is_rare else 0
        if self.run == self.needed:
            self.is_rare, self.run = True, 0
            {twist}
        self.turn = (self.turn + 1) % self.players

    def utility(self, player):
        {utility}
"""
USUAL = "(-1 if player == self.turn else 1)"
UTILITIES = (
    "return {rare} if self.is_rare else {usual}",
    "if self.is_rare:\n            return {rare}\n        return {usual}",
    "return [{usual}, {rare}][self.is_rare]",
    "return {usual} + self.is_rare * ({rare} - {usual})",
    "return (lambda plain, other: other if self.is_rare else plain)({usual}, {rare})",
)
TWISTS = {
    "sum": ("self.stage = 'ended'", "({a}, {b}, {a})[player]"),
    "bonus": ("self.prize = {a}", USUAL + " + self.prize * (player == {seat})"),
    "bounds": ("self.prize = {a}", USUAL + " + self.prize * SIDE[player]"),
    "chance": ("self.stage = 'dice'", USUAL),
    "extra turn": ("self.turn -= 1", USUAL),
    "moves": ("self.stage, self.turn = 'wide', self.turn - 1", USUAL),
    "number": ("self.prize = 3 << 70", USUAL + " + (self.prize >> 70) * SIDE[player]"),
    "list": ("self.kept += range(40)", USUAL + " + len(self.kept) // 12 * SIDE[player]"),
}
SEARCHES = (
    {"depth": 40},
    {"depth": 40, "all_moves": True},
    {"depth": 9},
    {"depth": 40, "threads": 2},
    {"depth": 40, "method": "alphabeta"},
    {"depth": 40, "method": "expectiminimax"},
    {"depth": 40, "method": "maxn"},
    {"method": "mcts"},
)


def rules_of(seed):
    rng = random.Random(seed)
    twist, rare = list(TWISTS.values())[seed % len(TWISTS)]
    stones = rng.randint(28, 31)
    seat = int(stones % 4 > 0)  # The one who would lose, and so has a use for the rare line.
    numbers = {"a": rng.choice([3, 5]), "b": rng.choice([2, 4, 6, -3]), "seat": seat}
    is_joint = seed % len(TWISTS) == 0 and rng.random() < 0.6
    players = 3 if rng.random() < 0.1 else 2
    return RULES.format(
        players=players,
        needed=9 if is_joint else 6,
        stones=stones,
        side=[1 if player == seat else -1 for player in range(3)],
        moves=rng.sample(range(4), 4),
        counts="True" if is_joint else f"self.turn == {seat}",
        twist=twist.format(**numbers),
        utility=rng.choice(UTILITIES).format(usual=USUAL, rare=f"({rare.format(**numbers)})"),
    )


def brute_force(game, known):
    """Each player takes the first of their best moves."""
    if (key := repr(vars(game))) not in known:
        if game.is_over():
            return tuple(game.utility(player) for player in range(game.players))
        values = []
        for move in game.legal_moves():
            child = copy.copy(game)
            child.kept = list(game.kept)
            child.play(move)
            values.append(brute_force(child, known))
        if game.to_move() == pw.CHANCE:
            known[key] = tuple(
                0.25 * one + 0.75 * other for one, other in zip(*values, strict=True)
            )
        else:
            known[key] = max(values, key=lambda each: each[game.to_move()])
    return known[key]


def compare(seed, folder):
    """Gives how many searches were proven, and whether the rare line changes the value."""
    (path := Path(folder) / f"rare_{seed}.py").write_text(rules_of(seed))
    game, known, proofs = pw.load(path), {}, 0
    truth = pytest.approx(brute_force(game, known))
    provers = [(pw.solve, {}), (pw.solve, {"all_moves": True}), (pw.solve, {"method": "dfpn"})]
    provers += [(pw.search, options | {"nodes": 200_000}) for options in SEARCHES]
    for number, (prover, options) in enumerate(provers):
        # Each has a class of its own, so that none learns of the rare line from another.
        (path := path.with_stem(f"rare_{seed}_{number}")).write_text(rules_of(seed))
        try:
            found = prover(pw.load(path), **options)
        except pw.Unsupported:
            assert "method" in options
            continue
        if prover is pw.solve or found.proven:
            proofs += prover is pw.search
            assert found.values == truth, options
            own = brute_force(game.after(found.move), known)[0]
            assert own == pytest.approx(found.values[0]), options
            for move, each in found.moves.items() if options.get("all_moves") else ():
                assert each.value == pytest.approx(brute_force(game.after(move), known)[0]), options
    assert pw.solve_all(game).result().values == truth
    return proofs, brute_force(type(game)(needed=99), {}) != truth


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for each in range(int(sys.argv[1]), int(sys.argv[2])):
            print(each, *compare(each, scratch), flush=True)
