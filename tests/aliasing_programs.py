"""Seeded programs that replace containers, and ask pure functions again and again.

Those of `programs.py` share so much that nothing stays in place. These are sparser, so that a
compiler which wrongly refills a container, or wrongly recalls a result, is tempted to.
"""

import random

HEADER = """
import collections, copy
import plywise as pw

def around(n):
    return [k for k in range(n % 7) if k != n // 7]

def digits(n, odd):
    return sum(n >> k & 1 for k in range(odd, 8, 2)), n % 5

class Seat:
    def __init__(self, hand):
        self.hand, self.marks = hand, {0}
        self.first = self.total
        self.hand[0] += 1
        self.second = self.total

    @property
    def total(self):
        return sum(k * n for k, n in enumerate(self.hand, 1))

    def evens(self):
        return [n for n in self.hand if n % 2 == 0]

    def renew(self, n):
        self.hand = [n % 5, *self.hand[:2]]
        return n

class Program(pw.Game):
    def __init__(self):
        self.plies, self.a = 0, 0
        self.row, self.last, self.seen, self.table = [1, 2, 3], [0], {1, 2}, {1: 2}
        self.seats = [Seat([1, 2]), Seat([3])]

    def to_move(self):
        return self.plies % 2

    def weight(self):
        return sum(k * n for k, n in enumerate(self.row, 1)) + sum(self.seen)

    def options(self):
        found = []
        for n in self.row:
            found.append(n % 3)
        return found

    def rotate(self):
        self.row = self.row[1:] + [self.plies % 5]
        return 1

    def rotated(self, row):
        self.rotate()
        return row[0]

    def cells(self):
        for n in self.row:
            yield n

    def guarded(self):
        try:
            return self.row
        finally:
            self.rotate()

    def legal_moves(self):
        return [] if self.plies >= 12 else [-3, 0, 1, 2, 7, 50]

    def utility(self, player):
        return 0

    def play(self, move):
        x, me, you = move % 5, self.seats[self.plies % 2], self.seats[move % 2]
"""
CHANGES = """self.row = [n + x & 7 for n in self.row]
self.rotate()
self.row = self.row[: 1 + x] + [x] * (move == 50)
new = sorted(self.row)[::-1]; self.row = new
new = [x, 1, 2]; self.row = new; new[0] = 4
self.last = self.row; self.row = [x, 0, 1]
self.row, self.last = self.last, self.row
self.row = around(move + 20) + [x]
self.row[0] = x
self.seen = {n + x & 3 for n in self.seen} | {self.plies % 4}
self.table = {k + x & 3: v for k, v in self.table.items()} | {x % 4: 1}
me.hand, you.hand = you.hand, me.hand
me.renew(move)
me.hand = you.hand
me.hand = [x] + you.evens()[:2]
me.marks = me.marks ^ {x}
me.__init__([x, 2])
Seat.__init__(you, [x])
you.hand[0] = x""".splitlines()
READS = """x += self.weight()
x += self.weight() * 3 - self.weight()
x += me.total + 2 * you.total + me.total
x += len(self.options()) + self.options()[0]
some = self.options(); some.pop(); x += len(self.options()) + len(some)
some = me.evens(); some.append(1); x += sum(me.evens())
x += self.options() is self.options()
x += Seat([x, 1]).second - Seat([x]).first
some = around(x + 9); some.append(x); x += sum(around(x + 9)) + len(some)
x += digits(move * 99, x % 2 == 1)[0] + digits(self.plies, False)[0]
x += sum(self.last) + sum(self.table.values()) + len(me.marks)""".splitlines()
# Each holds on to a container while something else happens, at {}.
HOLDS = """old = self.row; {}; x += old[0]
old = [self.row, self.last]; {}; x += old[0][0]
old = me.hand; {}; x += old[0]
old = (self.seen, self.table); {}; x += sum(old[0]) + sum(old[1])
old = (n for n in self.row); {}; x += next(old)
old = copy.copy(me); {}; x += old.hand[0]
old = self.table.keys(); {}; x += sum(old)
for n in self.row: {}; x += n
for n in self.cells(): {}; x += n
for n, k in zip(me.hand, self.row): {}; x += n - k
{}; x += self.rotated(self.row)
{}; x += self.row[self.rotate() - 1]
{}; x += sum(n * self.rotate() for n in self.row)
{}; x += max(self.row, key=lambda n: n * self.rotate())
{}; x += (me.hand + [me.renew(x)])[0]
{}; x += self.guarded()[0]""".splitlines()


def source(seed):
    rng, lines = random.Random(seed), []
    for _ in range(rng.randint(2, 4)):
        change = rng.choice(CHANGES)
        line = rng.choice([change, change, rng.choice(READS), rng.choice(HOLDS).format(change)])
        lines += [f"if move {rng.choice(['>= 0', '!= 1', '== 50', '< 99'])}:", f"    {line}"]
        lines += [rng.choice(READS), "self.a, x = (self.a * 3 + x) % 1000, x % 5"]
    lines += ["self.plies += 1"]
    return HEADER + "".join(f"        {line}\n" for line in lines)
