"""`itertools`, `functools` and `operator`."""

from __future__ import annotations

import functools
import itertools
import operator
from typing import Any

from plywise.compiler.codegen import operators
from plywise.compiler.codegen.classes import primitive, replaces
from plywise.compiler.codegen.numbers import OPERATORS
from plywise.compiler.prelude.builtins import Cursor
from plywise.compiler.prelude.early import read_ahead
from plywise.compiler.prelude.primitives import NOTHING, at_compile_time, is_constant, map_items

_MAX_NESTED_LOOPS = 6

for _symbol, _function in OPERATORS.items():
    _emit = operators.compare if _symbol in ("==", "!=", "<", "<=", ">", ">=") else operators.binary
    replaces(_function)(
        primitive(lambda code, a, b, emit=_emit, symbol=_symbol: emit(code, symbol, a, b))
    )
replaces(operator.neg)(lambda value: -value)
replaces(operator.invert)(lambda value: ~value)
replaces(operator.not_)(lambda value: not value)
replaces(operator.getitem)(lambda items, index: items[index])


@replaces(operator.itemgetter)
def itemgetter(*indices: Any) -> Any:
    if len(indices) == 1:
        return lambda items: items[indices[0]]
    return lambda items: map_items(lambda index: items[index], indices)


@replaces(operator.attrgetter)
def attrgetter(*names: Any) -> Any:
    if len(names) == 1:
        return lambda owner: _dotted(owner, names[0])
    return lambda owner: map_items(lambda name: _dotted(owner, name), names)


def _first_name(path: str) -> tuple[str, str]:
    return path.partition(".")[::2]


def _dotted(owner: Any, path: Any) -> Any:
    name, rest = at_compile_time(_first_name, path)
    return _dotted(getattr(owner, name), rest) if rest else getattr(owner, name)


@replaces(functools.partial)
def partial(function: Any, /, *given: Any, **named: Any) -> Any:
    return lambda *arguments: function(*given, *arguments, **named)


@replaces(functools.cache)
def cache(function: Any) -> Any:
    """On an inner function, whose cache lasts no longer than the rule."""
    results: Any = {}

    def cached(*arguments: Any) -> Any:
        if arguments not in results:
            results[arguments] = function(*arguments)
        return results[arguments]

    return cached


@replaces(functools.lru_cache)
def lru_cache(maxsize: Any = None) -> Any:
    return cache(maxsize) if callable(maxsize) else cache


@replaces(functools.reduce)
def reduce(function: Any, items: Any, result: Any = NOTHING) -> Any:
    for item in items:
        result = item if result is NOTHING else function(result, item)
    if result is NOTHING:
        raise TypeError
    return result


@replaces(itertools.count)
def count(start: Any = 0, step: Any = 1) -> Any:
    while True:
        yield start
        start += step


@replaces(itertools.repeat)
def repeat(item: Any, times: Any = None) -> Any:
    for _ in count() if times is None else range(times):
        yield item


@replaces(itertools.chain)
def chain(*parts: Any) -> Any:
    return flattened(parts)


@replaces(itertools.chain, starred=True)
@replaces(itertools.chain.from_iterable)
def flattened(parts: Any) -> Any:
    for part in parts:
        yield from part


@replaces(itertools.islice)
def islice(items: Any, *bounds: Any) -> Any:
    span = slice(*bounds)
    start, step = span.start or 0, span.step or 1
    stop = span.stop
    if start < 0 or step < 0 or (stop is not None and stop < 0):
        raise ValueError
    drawn = None if stop is None else max(start, stop)
    if drawn == 0:
        return
    for position, item in enumerate(items):
        if position >= start and (position - start) % step == 0:
            yield item
        if position + 1 == drawn:
            return


@replaces(itertools.takewhile)
def takewhile(test: Any, items: Any) -> Any:
    for item in items:
        if not test(item):
            return
        yield item


@replaces(itertools.dropwhile)
def dropwhile(test: Any, items: Any) -> Any:
    dropping = True
    for item in items:
        dropping = dropping and bool(test(item))
        if not dropping:
            yield item


@replaces(itertools.filterfalse)
def filterfalse(test: Any, items: Any) -> Any:
    return (item for item in items if not (item if test is None else test(item)))


@replaces(itertools.compress)
def compress(items: Any, selectors: Any) -> Any:
    return (item for item, selected in zip(items, selectors) if selected)  # noqa: B905


@replaces(itertools.starmap)
def starmap(function: Any, rows: Any) -> Any:
    return (function(*row) for row in rows)


@replaces(itertools.accumulate)
def accumulate(items: Any, func: Any = operator.add, *, initial: Any = None) -> Any:
    total = NOTHING if initial is None else initial
    if initial is not None:
        yield initial
    for item in items:
        total = item if total is NOTHING else func(total, item)
        yield total


@replaces(itertools.pairwise)
def pairwise(items: Any) -> Any:
    previous = NOTHING
    for item in items:
        if previous is not NOTHING:
            yield previous, item
        previous = item


@replaces(itertools.groupby)
def groupby(items: Any, key: Any = None) -> Any:
    listed = read_ahead(lambda: list(items))
    ranks = listed if key is None else read_ahead(lambda: [key(item) for item in listed])
    start = 0
    for end in range(1, len(listed) + 1):
        if end == len(listed) or not ranks[start] == ranks[end]:  # noqa: SIM201
            group = Cursor(listed[start:end])
            yield ranks[start], group
            group.position = -1  # CPython empties a group once the next is asked for.
            start = end


def _nested(pools: Any, chosen: Any) -> Any:
    if not pools:
        yield chosen
    else:
        for item in pools[0]:
            yield from _nested(pools[1:], (*chosen, item))


def _pool(items: Any) -> Any:
    """What `itertools` reads before it starts."""
    return items if isinstance(items, (range, tuple, str)) else list(items)


@replaces(itertools.product)
def product(*columns: Any, repeat: Any = 1) -> Any:
    pools = map_items(_pool, columns)
    if is_constant(repeat) and len(pools) * repeat <= _MAX_NESTED_LOOPS:
        return _nested(pools * repeat, ())
    return product_of(pools, repeat)


@replaces(itertools.product, starred=True)
def product_of(columns: Any, repeat: Any = 1) -> Any:
    return _odometer([list(column) for column in columns] * repeat)


def _odometer(pools: Any) -> Any:
    if not all(pools):
        return
    places = [0] * len(pools)
    while True:
        yield tuple([pool[place] for pool, place in zip(pools, places)])  # noqa: B905
        wheel = len(pools) - 1
        while wheel >= 0 and places[wheel] + 1 == len(pools[wheel]):
            places[wheel] = 0
            wheel -= 1
        if wheel < 0:
            return
        places[wheel] += 1


def _picked(pool: Any, places: Any, length: Any) -> Any:
    if is_constant(length) and 0 <= length <= _MAX_NESTED_LOOPS:
        return map_items(lambda turn: pool[places[turn]], (0, 1, 2, 3, 4, 5)[:length])
    return tuple([pool[places[turn]] for turn in range(length)])


def _rising(pool: Any, length: Any, gap: Any) -> Any:
    """Choices of places in the pool, each at least `gap` past the one before."""
    if length < 0:
        raise ValueError
    places = [turn * gap for turn in range(length)]
    if length and places[-1] >= len(pool):
        return
    while True:
        yield _picked(pool, places, length)
        turn = length - 1
        while turn >= 0 and places[turn] + (length - 1 - turn) * gap == len(pool) - 1:
            turn -= 1
        if turn < 0:
            return
        places[turn] += 1
        for later in range(turn + 1, length):
            places[later] = places[later - 1] + gap


@replaces(itertools.combinations)
def combinations(items: Any, r: Any) -> Any:
    return _rising(list(items), r, 1)


@replaces(itertools.combinations_with_replacement)
def combinations_with_replacement(items: Any, r: Any) -> Any:
    return _rising(list(items), r, 0)


@replaces(itertools.permutations)
def permutations(items: Any, r: Any = None) -> Any:
    pool = list(items)
    return _arrangements(pool, len(pool) if r is None else r)


def _arrangements(pool: Any, length: Any) -> Any:
    """The next permutation in order, with the unused tail reversed first so that it is skipped."""
    if length < 0:
        raise ValueError
    if length > len(pool):
        return
    places = list(range(len(pool)))
    while True:
        yield _picked(pool, places, length)
        places[length:] = places[length:][::-1]
        pivot = len(places) - 2
        while pivot >= 0 and places[pivot] > places[pivot + 1]:
            pivot -= 1
        if pivot < 0:
            return
        larger = len(places) - 1
        while places[larger] < places[pivot]:
            larger -= 1
        places[pivot], places[larger] = places[larger], places[pivot]
        places[pivot + 1 :] = places[pivot + 1 :][::-1]
