"""Lines that no profiled game reaches, so that no comparison with CPython has vouched for them."""

import copy
import functools
import itertools
import math
from collections import defaultdict, deque
from collections.abc import Set

import numpy as np
import pytest

import plywise as pw
from sowing import Sowing, expected, sowing

pytestmark = pytest.mark.filterwarnings("ignore::plywise.InterpretedWarning")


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


class Copied:
    """Its property and its items are copies, so `+=` must put them back."""

    def __init__(self, pits):
        self._pits = list(pits)

    @property
    def pits(self):
        return list(self._pits)

    @pits.setter
    def pits(self, pits):
        self._pits = pits

    def __getitem__(self, start):
        return self._pits[start:]

    def __setitem__(self, start, pits):
        self._pits[start:] = pits


class Seeds:
    def __add__(self, other):
        return 1

    def __eq__(self, other):
        return False

    def __ne__(self, other):
        return False


class Stones(Seeds):
    def __radd__(self, other):
        return 2


def digits(*numbers):
    """One number that changes if any of them does."""
    total = 0
    for number in numbers:
        total = (total * 1009 + int(number)) % 1_000_003
    return total


class InPlace(Sowing):
    def sow(self, pits):
        grid, row, copied = np.array([pits[:2], pits[2:]]), list(pits), Copied(pits)
        grid[grid > 7] += 1
        grid[[0, 0], [0, 0]] *= 2
        grid[1] += 1
        np.clip(grid, None, None)[0] = 0
        row[1:3] += [5]
        copied.pits += [1]
        copied[2] += [2, 3]
        rows = [list(pits), [1]]
        rows[0] += (rows.reverse() or 1 for _ in range(1))
        return digits(grid.sum(), len(row), len(copied.pits), len(rows[0]), len(rows[1]))


class Numerical(Sowing):
    def sow(self, pits):
        true = pits[0] > 1
        return digits(
            (np.array(pits) * 2**59).mean() / 2**59,
            float((pits[0] % 8) ** 30) / 1e20,
            np.add(true, true),
            np.square(true) + np.square(true),
            (np.array(bytearray(pits)) * 100).sum(),
            math.hypot(pits[0], pits[1], pits[2]) * 2**48,
        )


class Protocols(Sowing):
    def sow(self, pits):
        table, queue, row = dict(enumerate(pits)), deque(pits), list(pits)
        queue.extend(queue[-1] + 1 for _ in range(3))
        backwards = reversed(row)
        row.append(1)
        last = next(backwards)
        row.sort(key=lambda seeds: seeds * len(row))
        return digits(
            Seeds() + Stones(),
            [Seeds()] == [Seeds()],
            queue[-1],
            last,
            row[0],
            isinstance(table.keys(), Set),
            table.items() == {(place, pits[place]) for place in range(4)},
        )


@sowing
def caught_type_error(self, pits):
    try:
        return len(bytearray(pits) + b"a")
    except TypeError:
        return -1


@sowing
def late_default(self, pits):
    table = defaultdict(lambda: pits[0])
    pits[0] = 1
    return table[3]


@sowing
def shared_array(self, pits):
    grid = np.array(pits)
    one, other = copy.deepcopy([grid, grid])
    one[0] = 0
    return int(other[0])


@sowing
def narrower_cells(self, pits):
    cells = [np.int8(100), pits[0]]
    cells.pop()
    return int((np.array(cells) + np.array(cells)).sum())


@sowing
def bytes_of_two_dtypes(self, pits):
    return int(np.array(pits).tobytes() == np.array(pits, np.int8).tobytes())


@sowing
def view_of_one_cell(self, pits):
    grid = np.array(pits)
    cell = grid[1, ...]
    grid[1] = 0
    return int(cell)


@sowing
def sorted_nan(self, pits):
    return float(np.sort(np.array([pits[0], math.nan, 1.0]))[0])


@sowing
def cell_too_large(self, pits):
    grid = np.array(pits, np.int8)
    grid[:2] = [300, 1]
    return 0


@sowing
def no_such_axis(self, pits):
    return int(np.array(pits).sum(axis=1))


@sowing
def short_mask(self, pits):
    return int(np.array(pits)[[True]].sum())


@sowing
def item_of_a_tuple(self, pits):
    pair = (list(pits), 1)
    pair[0] += [1]
    return 0


@sowing
def negative_size(self, pits):
    return len(bytearray(-pits[0]))


TENTHS = [0.1 * step for step in range(1, 41)]


@functools.cache
def ways(stones):
    return 1 if stones < 2 else (ways(stones - 1) + ways(stones - 2)) % 1000003


@functools.lru_cache(maxsize=None)  # noqa: UP033
def best_split(row, is_mine=True):
    if not row:
        return 0, 0.5
    ends = (row[0], row[1:]), (row[-1], row[:-1])
    return max((end - best_split(rest, is_mine=not is_mine)[0], 0.5) for end, rest in ends)


@functools.cache
def trail(stones):
    return (stones,) if stones < 2 else (*trail(stones - 1)[:3], *trail(stones - 2)[:2])


@sowing
def cached(self, pits):
    @functools.cache
    def paths(right, down):
        return (
            1 if not right or not down else (paths(right - 1, down) + paths(right, down - 1)) % 97
        )

    return ways(sum(pits) * 4) + best_split(tuple(pits * 12))[0] + paths(sum(pits), 40)


@sowing
def cached_tuples(self, pits):
    return sum(trail(sum(pits) * 3))


@sowing
def float_sums(self, pits):
    cells = np.array(TENTHS) * pits[0]
    single = cells.astype(np.float32)
    totals = [cells.sum(), cells[::-3].sum(), cells.reshape(5, 8).mean(), float(single.sum())]
    halves = np.array([pits, pits]) / 2
    totals += [halves.T.sum(), halves.sum(axis=0)[1], halves[0] @ halves[1], (cells + 1).prod()]
    return sum(int(total * 2**50 % 1009) for total in totals)


@sowing
def members_of_intersections(self, pits):
    whole, real = {len(pits), 1}, {float(len(pits))}
    shared = [whole & real, real & whole, whole & {4.0, 1.0}, real.intersection([4, 5])]
    shared += [dict.fromkeys(whole).keys() & {4.0, 1.0}, dict.fromkeys(whole).keys() & real]
    return sum(isinstance(max(each), float) << place for place, each in enumerate(shared))


@sowing
def sum_of_columns(self, pits):
    return (np.array(TENTHS) * pits[0]).reshape(2, 20).T.sum() * 2**53 % 1009


@sowing
def inner_product(self, pits):
    return np.array(TENTHS) @ (np.array(TENTHS) / pits[0]) * 2**53 % 1009


@sowing
def the_same_nan(self, pits):
    blank = math.inf * pits[0] * 0
    return (blank in [1.0, blank]) + ((blank, 1) == (blank, 1)) + len({blank, blank})


@sowing
def ravelled_copy(self, pits):
    turned = np.array([pits, pits]).T + 1
    turned.ravel()[0] = 0
    return int(turned[0, 0])


@sowing
def written_diagonal(self, pits):
    np.array([pits, pits]).diagonal()[0] = 0
    return 0


@sowing
def rotated_in_a_loop(self, pits):
    queue = deque(pits)
    for _ in queue:
        queue.rotate()
    return 0


@sowing
def keys_swapped_in_a_loop(self, pits):
    table = dict(enumerate(pits))
    for place in table:
        table[place + 10] = table.pop(place)
    return sum(table)


@sowing
def stopped_generator(self, pits):
    def pairs(rest):
        while True:
            yield next(rest) + next(rest)

    try:
        return sum(pairs(iter(pits)))
    except StopIteration:
        return 0


@pytest.mark.parametrize(
    "cls", [Lazily, InPlace, Numerical, Protocols, cached, float_sums, members_of_intersections]
)
def test_these_are_native_and_equal_to_cpython(cls):
    if cls is InPlace and np.lib.NumpyVersion(np.__version__) < "2.1.0":
        pytest.skip("Before NumPy 2.1, clip needs a bound.")
    assert pw.search(cls(), depth=20, native="require").value == expected(cls)


@pytest.mark.parametrize(
    "cls",
    [
        caught_type_error,
        late_default,
        shared_array,
        narrower_cells,
        bytes_of_two_dtypes,
        view_of_one_cell,
        sorted_nan,
        cached_tuples,
        sum_of_columns,
        inner_product,
        the_same_nan,
        ravelled_copy,
    ],
)
def test_what_native_code_would_get_wrong_falls_back(cls):
    assert pw.search(cls(), depth=20).value == expected(cls)


@pytest.mark.parametrize(
    "cls",
    [
        cell_too_large,
        no_such_axis,
        short_mask,
        item_of_a_tuple,
        negative_size,
        written_diagonal,
        rotated_in_a_loop,
        keys_swapped_in_a_loop,
        stopped_generator,
    ],
)
def test_an_error_of_cpython_is_not_hidden(cls):
    with pytest.raises(
        pw.RulesError, match=r"OverflowError|AxisError|IndexError|TypeError|ValueError|RuntimeError"
    ):
        pw.search(cls(), depth=20)


@pytest.mark.parametrize("cls", [TwoGenerators, OnALocal, Longest, Grouped, Backwards, Recursive])
def test_nothing_is_read_ahead_of_a_loop_that_changes_it(cls):
    assert pw.search(cls(), depth=20).value == expected(cls)
