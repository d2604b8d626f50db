"""Seeded random rule programs, to run natively and in CPython side by side.

Every program has the same attributes, of every kind that the compiler knows, and random rules over
them. Statements that may raise are wrapped, so that the error itself becomes part of the position.
"""

import random

HEADER = """
import collections, copy, dataclasses, enum, functools, itertools, math, typing
import numpy as np
import plywise as pw

MASK = (1 << 64) - 1
TABLE = [3, -1, 4, 1, -5, 9, 2, 6]
NAMES = {"a": 1, "b": -2, "c": 30}
STEPS = ((0, 1), (1, 0), (-1, 2))
BIG = {(n, n % 5): n * n - 40 for n in range(-20, 30)}

class Colour(enum.Enum):
    RED = 1
    BLUE = 2
    GREEN = 4

    @property
    def following(self):
        return Colour.BLUE if self is Colour.RED else Colour.GREEN if self is Colour.BLUE else Colour.RED

class Rank(enum.IntEnum):
    LOW = -1
    HIGH = 3

class Point(typing.NamedTuple):
    x: int
    y: int = 7

    def norm(self):
        return abs(self.x) + abs(self.y)

@dataclasses.dataclass
class Box:
    count: int = 0
    items: list = dataclasses.field(default_factory=list)

    def add(self, n):
        self.count += 1
        self.items = (self.items + [n])[-3:]
        return self

@dataclasses.dataclass(frozen=True, order=True)
class Card:
    rank: int
    suit: str = "a"

@dataclasses.dataclass(frozen=True)
class Tile:
    name: str
    cost: dict

class Guarded:
    def __setattr__(self, name, value):
        super().__setattr__(name, max(value, -3))

Cell = typing.NewType("Cell", int)
TILES = [Tile(f"tile number {n}", {Colour.RED: n, Colour.GREEN: n % 2}) for n in range(4)]
EDGES = {(n, n % 3, n // 2) for n in range(6)}
RIM = frozenset({(0, 0), (0, 2), (2, 1)})

def around(row, column):
    return {(row + down, column + right) for down, right in STEPS}

def fib(n):
    return n if n < 2 else fib(n - 1) + fib(n - 2)

def scaled(x, by=2, *, plus=0):
    return x * by + plus

def evens(items):
    for item in items:
        if item % 2 == 0:
            yield item
    yield from (7, -8)

def splits(n):
    if n <= 0:
        yield ()
    for first in range(1, min(n, 3) + 1):
        for rest in splits(n - first):
            yield (first, *rest)

class Base(pw.Game):
    @staticmethod
    def clamp(n):
        return max(-999, min(999, n))

    def bonus(self, n):
        return n + self.turn

class Program(Base):
    def __init__(self):
        self.turn, self.plies, self.errors = 0, 0, 0
        self.a, self.b, self.bits, self.real, self.flag = 3, -7, 0x8000000000000001, 0.5, False
        self.maybe, self.colour, self.point, self.name = None, Colour.RED, Point(1, -2), "a"
        self.row, self.stack, self.grid = [1, -2, 3, 0, 5], [4], [[0, 1, 2], [3, -4, 5]]
        self.run, self.text = (1, 2), "xo.x"
        self.seen, self.table, self.box = {1, 5}, {2: 3}, Box()
        self.array = np.arange(6, dtype=DTYPE).reshape(2, 3)
        self.cells, self.owner, self.edges = {(0, 1), (2, 2)}, {(1, 1): 0, (0, 2): 5}, set()
        self.colours, self.purse = {Colour.BLUE}, collections.Counter({Colour.RED: 2})
        self.names, self.hand, self.deck = {"a"}, TILES[:1], TILES[1:]

    @property
    def total(self):
        return self.a + self.b

    def bonus(this, n):
        return super().bonus(n) * 2

    def to_move(self):
        return self.turn

    def legal_moves(self):
        return [] if self.plies >= 12 else [-3, 0, 1, 2, 7, 50]

    def utility(self, player):
        return self.a % 5 * (1 - 2 * player)
"""

ERRORS = "(IndexError, KeyError, ValueError, ZeroDivisionError, StopIteration)"

# In a form, {i} is an int, {s} a small one, {f} a float, {b} a bool, {l} a list of ints, {L} a list
# that can be changed, {t} a tuple of ints, {S} a set of ints, {d} a dict, {w} a string, {A} an array,
# {g} any iterable of ints, {v} a local int, {c} a comparison, and {o} an arithmetic operator.
# For tables with few keys, {k} is a cell, {q} anything that may equal one, {K} a set of cells, {D} a
# dict by cell, {e} a colour, {E} a set of them, {C} a Counter of them, {T} a tile, and {n} an int.
LEAVES = {
    "k": "(move % 3, self.plies % 4); (0, 1); (2, 2); (x % 3, 1); (self.turn, y % 2); STEPS[self.turn]",
    "q": "(True, 1); (2.0, 2); Point(0, 1); (move, -y); (np.int8(0), 1); (0, Rank.HIGH); None; (0, 1, 2); 'a'",
    "K": "self.cells; self.cells; RIM; set(self.owner); around(self.turn, 1); set(STEPS)",
    "D": "self.owner",
    "e": "self.colour; Colour.RED; Colour.GREEN; self.colour.following",
    "E": "self.colours; set(Colour); set(self.purse)",
    "C": "self.purse",
    "T": "self.hand[-1]; self.deck[0]; TILES[self.turn]; TILES[move % 4]",
    "n": "len(self.cells); len(self.edges); len(self.names); self.purse.total()",
    "i": "move; self.a; self.b; self.plies; self.total; x; y; 0; 1; -1; 2; 5; -9; 63; self.point.x; self.box.count",
    "s": "move % 4; self.plies % 3; 0; 1; 2; -1; -2; 3; x % 5 - 2",
    "f": "self.real; 0.5; -2.25; 3.0; 1e-3",
    "b": "self.flag; True; False; self.maybe is None; move > 0; self.colour is Colour.RED; self.name == 'b'",
    "l": "self.row; self.stack; self.grid[0]; self.grid[self.turn]; TABLE; xs; self.box.items",
    "L": "self.stack; xs; self.box.items; ys",
    "t": "self.run; (x, y); (move, 1, -2); self.point; STEPS[self.turn]",
    "S": "self.seen; {{x, y, 3}}; set(self.row)",
    "d": "self.table; {{x: y, 1: 2}}",
    "w": "self.text; self.name; 'xo'; 'a'; ''; 'X.o o'",
    "A": "self.array; self.array.T.T; self.array[::-1]",
    "g": "self.row; self.run; range(3); xs",
    "v": "x; y",
    "c": "<; <=; ==; !=; >; >=",
    "o": "+; -; *; //; %; &; |; ^",
}
FORMS = {
    "k": "min({K}, default=(1, 1)); sorted({K})[{s}]; sorted({K}, reverse=True)[0]; list({D})[{s}]; ({s}, {s})",
    "q": "{k}",
    "K": """({K} | {K}); ({K} & {K}); ({K} - {K}); ({K} ^ {K}); {{{k}, {k}}}; frozenset({K}); around(*{k}); copy.deepcopy({K})
        {{(q, p) for p, q in {K}}}; set({D}.keys() - {K}); {K}.union([{k}]); {K}.intersection({D}); {K}.copy()""",
    "D": "{D}.copy(); ({D} | {{{k}: {s}}}); {{k: v for k, v in {D}.items() if v != {s}}}; dict.fromkeys(sorted({K}), 1); copy.deepcopy({D})",
    "E": "({E} - {E}); ({E} | {{{e}}}); {{each.following for each in {E}}}; ({E} ^ {E})",
    "C": "({C} + {C}); ({C} - {C}); collections.Counter([{e}, {e}]); collections.Counter({T}.cost); ({C} & {C}); {C}.copy()",
    "T": "max(self.hand + [{T}], key=lambda tile: tile.name); next(tile for tile in self.deck if tile.name != {T}.name)",
    "n": """len({K}); ({q} in {K}); ({k} in {K}); ({K} {c} {K}); {K}.isdisjoint({K}); sum(p * 3 + q for p, q in {K}); {D}[{k}]; {D}.get({q}, 9)
        ({D} == {D}); len({E}); ({e} in {E}); ({w} in self.names); (None in {E}); {C}[{e}]; {C}.total(); ({C} <= {C}); {T}.cost[{e}]
        ({T} == {T}); self.deck.index({T}); ({T} in self.hand); len({{frozenset({K}), RIM}}); any(p > q for p, q in {K})
        len(EDGES - self.edges); (({s}, {s}, {s}) in self.edges); sum(k * n for k, n in enumerate({D}.values())); ({E} == {K})
        sum(n * each.value for n, (each, _) in enumerate({C}.most_common())); len(sorted(self.names)[{s}])""",
    "i": """({i} {o} {i}); ({i} {o} {i}); ({i} + {b}); (-{i}); (~{i}); abs({i}); ({i} << {s}); ({i} >> {s}); (({i} << 61) // 7 % 1000)
        ({i} * {i} * 2**40 * 3**30 % 1009); (({s}) ** 3); (2 ** abs({s})); (({i} + 1) % 7); (({i} - {i}) % (abs({i}) + 1))
        ((self.bits * 0x9E3779B97F4A7C15 & MASK) >> 57); (self.bits & -self.bits).bit_length(); ({i}).bit_count()
        (self.bits >> abs({i}) % 70 & 15); bin({i}).count('1'); divmod({i}, {i})[{b}]; pow({i}, 3, 11)
        min({i}, {i}); max({i}, {i}, {i}); ({i} if {b} else {i}); ({i} or {i}); ({i} and {i}); int({f}); round({f})
        {l}[{s}]; {t}[{s}]; len({l}); len({S}); len({w}); len({t}); sum({g}); max({g}, default={i}); min({g}, key=abs)
        max({l}, key=lambda n: n % 3 + x); {l}.count({i}); {l}.index({i}); {t}.count({i}); {d}[{s}]; {d}.get({i}, {i})
        sum({d}.values()); NAMES[self.name]; NAMES.get({w}, {i}); BIG[{i}, {s}]; BIG.get(({i}, {s}), 0); {w}.find({w})
        {w}.count('x'); ord({w}[{s}]); int(str({i})); self.colour.value; self.colour.following.value; (Rank.HIGH * {i})
        Colour({s}).value; Point({i}, {i}).norm(); Point(y={i}, x=1)[1]; self.point._replace(y={i}).y; fib({s} + 3)
        scaled({i}, plus={i}); scaled(*{t}[:2] or (1,)); self.clamp({i}); self.bonus({i}); (self.maybe or {i})
        next(iter({g})); next((n for n in {g} if n > {i}), {i}); functools.reduce(lambda p, q: p * 3 - q, {g}, 1) % 999
        math.gcd({i}, {i}); math.floor({f}); math.ceil({f}); math.isqrt(abs({i})); math.comb(6, {s}); (z := {i}) - z // 3
        int({A}.sum()); int({A}[{s}, {s}]); int(({A} > {s}).sum(axis=0)[{s}]); int({A}.max()); int({A}.argmin())
        len(np.argwhere({A} == {s})); int(np.count_nonzero({A}[:, {s}])); int({A}[{A} > {s}].sum()); int({A}.trace())
        sum(len(each) for each in splits({s})); collections.Counter({g})[{s}]; sorted([Card({i}), Card({i}, 'b')])[0].rank
        len({{Card({s}), Card({s})}}); int((complex({s}, 2) * (1 - 1j) + {s}).imag); bytes([abs({s}), 7])[{s}]; Box().add({i}).add({i}).items[{s}]; sum(p * q for p, q in zip({g}, {g}))
        sum(n * k for k, n in enumerate({g}, {s})); sum(p - 2 * q for p, q in itertools.combinations({l}, 2))
        sum(p * q + 1 for p, q in itertools.product({t}, {l})); sum(p - 3 * q for p, q in itertools.permutations({t}, 2))
        {n}; Cell({i}); int({A}[tuple(np.array([{s}, {s}]))]); int(np.array({s}) * 2); {l}.__iter__().__next__()
        sum(len(each) for each in [{{k: n for k in {g} if k != n}} for n in {t}]); len([[{{n, k}} for k in {g}] for n in {t}][{s}])
        max(len(list(same)) for _, same in itertools.groupby([0, *{l}])); sum(column[{s}] for column in zip(*self.grid))""",
    "f": """({f} + {i}); ({f} * {f}); ({i} / {i}); ({f} - {f}); ({f} // {f}); ({f} % {f}); abs({f}); (-{f}); float({i}); max({f}, {f})
        math.sqrt({f}); math.tanh({f}); round({f}, 2); ({f} if {b} else {f}); math.log(abs({f}) + 1); float({A}.mean())""",
    "b": """({i} {c} {i}); ({i} {c} {i} {c} {i}); ({f} {c} {i}); (not {b}); ({b} and {b}); ({b} or {b}); ({b} ^ {b}); ({i} in {l})
        ({i} not in {t}); ({i} in {S}); ({i} in {d}); ({i} in range({s}, {i}, 2)); ({w} in {w}); ({l} {c} {l}); ({t} {c} {t})
        ({S} {c} {S}); ({w} {c} {w}); ({d} == {d}); ({l} == [{i}, {i}]); any(n {c} {i} for n in {g}); all({g}); bool({l})
        (self.maybe == {i}); isinstance(self.maybe, int); {w}.startswith({w}); {w}.isupper(); {S}.isdisjoint({g})
        bool(({A} {c} {s}).any()); bool(np.all({A}[{s}] {c} {s})); (Rank.LOW {c} {i}); (Card({s}) {c} Card({s})); ({L} is {L})""",
    "l": """[{i}, {i}]; [n {o} {i} for n in {g}]; [n for n in {g} if n {c} {i}]; [(n, 1)[{b}] for n in {g} if {b} and n]; list({g})
        {l}[{s}:{s}]; {l}[::{s} or -1]; {l}[{s}::-1]; ({l} + {l}); ({l} * ({s})); sorted({g}); sorted({S}); list({d})
        sorted({g}, key=lambda n: n % 3, reverse={b}); [p + q for p in {t} for q in {l} if p != q]; [*{g}, {i}]; {l}.copy()
        ({l} if {b} else {l}); {A}[{s}].tolist(); copy.deepcopy(self.grid)[{s}]; [k + v for k, v in {d}.items()]
        sorted(range({i} % 70), key=lambda n: n * 37 % 11)[-4:]; [len(part) for part in {w}.split('o')]""",
    "t": """tuple({g}); ({t} + {t}); {t}[{s}:]; ({t}[:{s}] + ({i},)); (*{t}, {i}); divmod({i}, 4); Point({i}); ({t} * 2); max({t}, {t})""",
    "S": """({S} | {S}); ({S} & {S}); ({S} - {S}); ({S} ^ {S}); set({g}); {{n % 4 for n in {g}}}; {S}.union({g}); set({d}.keys() & {S})""",
    "d": """{{n: n * {s} for n in {g}}}; dict(zip({g}, {g})); ({d} | {d}); {d}.copy(); dict(enumerate({g})); dict.fromkeys({g}, {i})""",
    "w": """({w} + {w}); {w}[{s}:{s}]; {w}[::-1]; {w}[{s}]; {w}.upper(); {w}.replace('x', {w}); {w}.strip('x.'); ({w} * ({s})); str({i})
        f"{{move}}:{{self.name}}"; f"{{x:03d}}{{self.name:>3}}{{y:*<4}}"; '-'.join(str(n) for n in {g}); ''.join(sorted({w})); 'abc'[{s}]; self.colour.name; ('%d,%s' % ({i}, {w}))""",
    "A": """({A} + abs({s})); ({A} * {A}); (-{A}); np.where({A} > {s}, {A}, 1); np.flip({A}, 1); {A}.copy(); np.roll({A}, {s}, axis=1)
        np.abs({A}); np.maximum({A}, 2); ({A} - {A}[{s}]); np.rot90({A}, 2); {A}.flatten().reshape(2, 3)""",
    "g": """{l}; {t}; sorted({S}); range({s}, {i} % 9, {s} or 2); reversed({l}); evens({g}); map(abs, {g}); filter(None, {g})
        (n + x for n in {g}); itertools.chain({g}, {t}); itertools.islice({g}, 1, 4); itertools.accumulate({g}); {d}.values()""",
}
STATEMENTS = """{v} = {i}; {v} = {i}; {v} += {i}; x, y = y, {i}; x, *ys = {l}; xs = {l}[:]; xs = {L}; ys = xs; self.a = {i}; self.b = {i}
    self.a += {i}; self.real = {f}; self.flag = {b}; self.maybe = {i} if {b} else None; self.colour = self.colour.following
    self.bits = (self.bits << abs({s}) ^ self.bits >> 3 ^ {i}) & MASK; self.bits ^= 1 << {i} % 64; self.name = 'abc'[{s}]
    self.point = Point({i}, {i}); self.row[{s}] = {i}; self.row[{s}] += {i}; self.row[{s}], self.row[{s}] = {i}, {i}
    self.row[1:3] = [{i}, {i}]; self.row.sort(); self.row.reverse(); self.row = self.row[1:] + self.row[:1]
    self.grid[{s}][{s}] = {i}; self.grid[0], self.grid[1] = self.grid[1], self.grid[0]; self.grid[{s}] = self.grid[{s}]
    self.grid = [list(row) for row in self.grid]; self.stack = {L}; self.stack = {l}[:]; {L}.append({i}); {L}.append({i}); x = {L}.pop()
    y = {L}.pop({s}); {L}.insert({s}, {i}); {L}.remove({s}); {L}.extend({t}); {L} += {l}; del {L}[{s}]; del {L}[{s}:{s}]
    {L}[{s}:{s}] = {t}; {L}[{s}] = {i}; self.run = {t}; self.text = {w}; self.seen.add({i}); self.seen.discard({s}); self.seen.remove({s})
    self.seen = set({S}); self.seen ^= {S}; self.seen -= {S}; self.table[{s}] = {i}; self.table[{s}] += 1; del self.table[{s}]
    x = self.table.pop({s}, {i}); y = self.table.setdefault({s}, {i}); self.table.update({d}); self.table = dict({d}); self.box.add({i})
    self.box = copy.deepcopy(self.box); self.box = Box({i}, xs); self.array[{s}, {s}] = abs({s}); self.array[{s}] = {A}[0]
    self.array[:, {s}] += 1; self.array[{A} > {s}] = 0; self.array = {A}.copy(); assert {b} or {i} == {i} or True"""
TABLE_STATEMENTS = """self.a += {n}; self.a += {n}; self.b = {n} + 2 * {n}; x = {n}; self.cells.add({k}); self.cells.discard({q}); self.cells.remove({k})
    self.cells = set({K}); self.cells |= {K}; self.cells -= {K}; self.cells &= {K}; self.cells ^= {K}; self.cells.clear(); self.cells.update({D})
    self.owner[{k}] = {s}; self.owner[{k}] += 1; del self.owner[{k}]; y = self.owner.pop({q}, 0); self.owner.popitem(); self.owner = dict({D})
    self.owner.setdefault({k}, 4); self.owner.update({D}); self.owner.clear(); self.colours.add({e}); self.colours = set({E}); self.colours ^= {E}
    self.purse[{e}] += {s}; self.purse += {C}; self.purse -= {C}; self.purse.subtract([{e}]); del self.purse[{e}]; self.purse = {C}.copy()
    self.names ^= {{'abc'[{s}]}}; self.edges.add(sorted(EDGES - self.edges)[{s}]); self.edges.add((move % 2, {s}, 0)); self.hand.append(self.deck.pop({s}))
    self.deck.insert(0, self.hand.pop()); self.deck.remove({T}); self.hand[{s}] = {T}; self.hand, self.deck = self.deck, self.hand
    z = Guarded().__setattr__('size', {s})"""
BLOCKS = """if {b}:|else:; if {b}:; if {b}:|elif {b}:; for y in list({g})[:6]:; for x in {t}:|else:; for y in range({s}, 3):
    if move == 50 and self.plies > 9 and self.a % 3 == 0:"""
FOOTER = """
        self.a, self.b = self.clamp(self.a + x), self.b if abs(self.b) < 2**70 else y % 99
        self.real = self.real if abs(self.real) < 1e6 else 1.5
        self.turn, self.plies = 1 - self.turn, self.plies + 1
        del self.stack[9:], self.box.items[9:]
        self.run, self.text = self.run[:7], self.text[:9]
"""


def _options(text):
    return [option.strip() for line in text.splitlines() for option in line.split(";")]


class _Filler(dict):
    """Gives `str.format_map` a new random expression for each field."""

    def __init__(self, rng, depth):
        super().__init__()
        self.rng, self.depth = rng, depth

    def __missing__(self, kind):
        leaf = kind not in FORMS or self.depth <= 0 or self.rng.random() < 0.3
        form = self.rng.choice(_options((LEAVES if leaf else FORMS)[kind]))
        text = form.format_map(_Filler(self.rng, self.depth - 1))
        return (
            f"({text})" if leaf and kind in "isb" and not text.replace(".", "").isalnum() else text
        )


def _statements(rng, kinds, count, indent, in_loop=False):
    lines, pad = [], " " * indent
    for _ in range(count):
        fill = _Filler(rng, rng.choice([1, 2, 2]))
        if indent < 20 and rng.random() < 0.25:
            body = []
            for head in rng.choice(_options(BLOCKS)).split("|"):
                body.append(pad + "    " + head.format_map(fill))
                body += _statements(
                    rng, kinds, rng.randint(1, 2), indent + 8, in_loop or head.startswith("for")
                )
        elif in_loop and rng.random() < 0.2:
            body = [
                f"{pad}    if {fill['b']}:",
                f"{pad}        {rng.choice(['break', 'continue'])}",
            ]
        else:
            body = [pad + "    " + rng.choice(_options(kinds)).format_map(fill)]
        lines += [pad + "try:", *body, f"{pad}except {ERRORS}:", f"{pad}    self.errors += 1"]
    return lines


def source(seed):
    rng = random.Random(seed)
    dtype = rng.choice(["np.int8", "np.int64", "np.uint8", "np.int32"])
    lines = ["    def play(self, move):", "        x, y, xs, ys = move, self.plies, [move, 2], []"]
    is_of_tables = seed % 3 == 2
    kinds, fewest = (TABLE_STATEMENTS, 6) if is_of_tables else (STATEMENTS, 3)
    lines += _statements(rng, kinds, rng.randint(fewest, fewest + 3), 8)
    return HEADER.replace("DTYPE", dtype) + "\n" + "\n".join(lines) + FOOTER
