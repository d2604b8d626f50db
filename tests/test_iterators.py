"""Iterators whose source the loop over them changes: native code sees what CPython sees."""

import itertools

import pytest

import plywise as pw

pytestmark = pytest.mark.filterwarnings("ignore::plywise.InterpretedWarning")


class Sowing(pw.Game):
    """`sow` runs only after twenty 2s, which no profiled game has."""

    def __init__(self):
        self.pits, self.twos, self.score, self.is_open = [1, 2, 3, 4], 0, 0, True

    def to_move(self):
        return 0

    players = 1

    def legal_moves(self):
        return [1, 2] if self.is_open else []

    def play(self, move):
        self.twos += 1
        self.pits[self.twos % 4] += 1
        self.is_open = move == 2 and self.twos < 20
        if move == 2 and not self.is_open:
            self.score = self.sow(self.pits)

    def utility(self, player):
        return self.score


class Mirror:
    def __init__(self, pits):
        self.pits = pits

    def __len__(self):
        return len(self.pits)

    def __getitem__(self, place):
        return self.pits[place]

    def __iter__(self):
        yield from reversed(self.pits)


class Lazily(Sowing):
    def sow(self, pits):
        total = 0
        for place, seeds, one in zip(range(3), (each + total for each in pits), [1, 1, 1]):  # noqa: B905
            pits[place + 1] += seeds
            total += seeds + one
        for place, seeds in zip(range(6), itertools.cycle(pits)):
            pits[(place + 1) % 4] += seeds
            total += seeds
        for seeds, place in zip(pits, itertools.count(5)):
            total += seeds * place
        total += sum(place * seeds for place, seeds in zip(range(4), Mirror(pits), strict=True))
        rest = iter(pits)
        total += sum(one * other for one, other in zip([2, 3], rest)) + next(rest)  # noqa: B905
        total += sum(one * other for one, other in zip(pits[:0], rest)) + next(rest)  # noqa: B905
        total += sum(itertools.islice(itertools.cycle(seeds % 5 for seeds in pits), 7))
        return total + sum(map(max, pits, itertools.repeat(9)))


class TwoGenerators(Sowing):
    def sow(self, pits):
        for place, seeds in zip((n for n in range(3)), (each for each in pits)):  # noqa: B905
            pits[place + 1] += seeds
        return pits[3]


class OnALocal(Sowing):
    def sow(self, pits):
        total = 0
        for _, seeds in zip(range(4), (each + total for each in pits), strict=True):
            total += seeds
        return total


class Longest(Sowing):
    def sow(self, pits):
        for place, seeds in itertools.zip_longest(range(3), pits, fillvalue=0):
            pits[place + 1] += seeds
        return pits[3]


class Grouped(Sowing):
    def sow(self, pits):
        total = 0
        for seeds, _ in itertools.groupby(pits):
            pits[3] += 1
            total += seeds
        return total


class Backwards(Sowing):
    def sow(self, pits):
        table, total = dict(enumerate(pits)), 0
        for seeds in reversed(table.values()):
            table[0] += 1
            total += seeds
        return total


class Recursive(Sowing):
    def sow(self, pits):
        total = 0

        def down(place):
            if place:
                yield place + total
                yield from down(place - 1)

        for seeds in down(3):
            total += seeds
        return total


def expected(cls):
    return pw.outcome(cls().after(*[2] * 20))[0]


def test_one_lazy_column_is_zipped_natively():
    assert pw.search(Lazily(), depth=20, native="require").value == expected(Lazily)


@pytest.mark.parametrize("cls", [TwoGenerators, OnALocal, Longest, Grouped, Backwards, Recursive])
def test_nothing_is_read_ahead_of_a_loop_that_changes_it(cls):
    assert pw.search(cls(), depth=20).value == expected(cls)
