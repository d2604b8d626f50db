"""A stable sort, heaps and bisection."""

from __future__ import annotations

import bisect
import heapq
from typing import Any

from plywise.compiler.codegen.classes import outlined, passes_order_on, replaces, sorts
from plywise.compiler.prelude.primitives import (
    comes_sorted,
    empty,
    give_up_over_order,
    grow_to,
    is_scrambled,
    item_at,
    push,
    put_at,
    size,
)

_INSERTION_RUN = 24


def less(first: Any, second: Any) -> Any:
    return first < second


def less_by_rank(first: Any, second: Any) -> Any:
    return first[0] < second[0]


@outlined
@sorts
def merge_sort(items: Any, before: Any) -> None:
    """Insertion sort on short runs, then merges of ever longer ones."""
    length = size(items)
    for end in range(1, length):
        item, position = item_at(items, end), end
        while position % _INSERTION_RUN and before(item, item_at(items, position - 1)):
            put_at(items, position, item_at(items, position - 1))
            position -= 1
        put_at(items, position, item)
    width = _INSERTION_RUN
    while width < length:
        spare = empty(list, width)
        grow_to(spare, width)
        for start in range(0, length - width, 2 * width):
            for position in range(width):
                put_at(spare, position, item_at(items, start + position))
            left, right, end = 0, start + width, min(start + 2 * width, length)
            while left < width:
                target = left + right - width
                if right < end and before(item_at(items, right), item_at(spare, left)):
                    put_at(items, target, item_at(items, right))
                    right += 1
                else:
                    put_at(items, target, item_at(spare, left))
                    left += 1
        width *= 2


def flip(items: Any) -> None:
    last = size(items) - 1
    for position in range(size(items) // 2):
        early, late = item_at(items, position), item_at(items, last - position)
        put_at(items, position, late)
        put_at(items, last - position, early)


def sort(items: Any, key: Any, reverse: Any) -> None:
    ranked = items if key is None else [(key(item), item) for item in items]
    if reverse:  # Reversing before and after keeps equal items in their order.
        flip(ranked)
    before = less if key is None else less_by_rank
    merge_sort(ranked, before)
    if is_scrambled():
        for position in range(1, size(ranked)):
            early, late = item_at(ranked, position - 1), item_at(ranked, position)
            if not before(early, late) and early != late:
                give_up_over_order()
    if reverse:
        flip(ranked)
    if key is not None:
        for position in range(size(items)):
            put_at(items, position, item_at(ranked, position)[1])


@replaces(sorted)
@sorts
def sorted_(items: Any, *, key: Any = None, reverse: Any = False) -> Any:
    result = empty(list, size(items) if comes_sorted(items) else 0)
    for item in items:
        push(result, item)
    if key is not None or not comes_sorted(items):
        sort(result, key, reverse)
    elif reverse:
        flip(result)
    return result


def _rise(heap: Any, position: Any, top: Any) -> None:
    item = heap[position]
    while position > top and item < heap[(position - 1) >> 1]:
        heap[position] = heap[(position - 1) >> 1]
        position = (position - 1) >> 1
    heap[position] = item


def _sink(heap: Any, top: Any) -> None:
    """To the bottom and back up, which leaves the items where `heapq` would."""
    item, position = heap[top], top
    while (child := 2 * position + 1) < len(heap):
        if child + 1 < len(heap) and not heap[child] < heap[child + 1]:
            child += 1
        heap[position], position = heap[child], child
    heap[position] = item
    _rise(heap, position, top)


@replaces(heapq.heappush)
@passes_order_on
def heappush(heap: Any, item: Any) -> None:
    heap.append(item)
    _rise(heap, len(heap) - 1, 0)


@replaces(heapq.heappop)
@passes_order_on
def heappop(heap: Any) -> Any:
    last = heap.pop()
    if not heap:
        return last
    first, heap[0] = heap[0], last
    _sink(heap, 0)
    return first


@replaces(heapq.heapify)
@passes_order_on
def heapify(heap: Any) -> None:
    for position in range(len(heap) // 2 - 1, -1, -1):
        _sink(heap, position)


@replaces(heapq.nsmallest)
def nsmallest(count: Any, items: Any, key: Any = None) -> Any:
    return sorted(items, key=key)[: max(count, 0)]


@replaces(heapq.nlargest)
def nlargest(count: Any, items: Any, key: Any = None) -> Any:
    return sorted(items, key=key, reverse=True)[: max(count, 0)]


def _bisection(items: Any, value: Any, low: Any, high: Any, to_the_right: Any) -> Any:
    if low < 0:
        raise ValueError
    high = len(items) if high is None else high
    while low < high:
        middle = (low + high) // 2
        if not value < items[middle] if to_the_right else items[middle] < value:
            low = middle + 1
        else:
            high = middle
    return low


@replaces(bisect.bisect_left)
def bisect_left(items: Any, value: Any, lo: Any = 0, hi: Any = None) -> Any:
    return _bisection(items, value, lo, hi, False)


@replaces(bisect.bisect_right)
def bisect_right(items: Any, value: Any, lo: Any = 0, hi: Any = None) -> Any:
    return _bisection(items, value, lo, hi, True)


@replaces(bisect.insort_right)
def insort(items: Any, value: Any) -> None:
    items.insert(bisect_right(items, value), value)
