"""A set's order is not CPython's natively. Rules that could tell fall back, and the rest do not."""

import heapq
import itertools
from collections import Counter, deque

import pytest

import plywise as pw
from sowing import expected, sowing


def squares(pits):
    """Added in falling order, which is not the order in which CPython gives them back."""
    return {len(pits) + step for step in (3, 1, 0, -2)}


def beside(square):
    return [each for each in (square - 1, square + 1) if 0 <= each < 8]


def first(self, pits):
    return next(iter(squares(pits)))


def first_of_a_list(self, pits):
    return list(squares(pits))[0]  # noqa: RUF015


def unpacked(self, pits):
    one, *_ = squares(pits)
    return one


def popped(self, pits):
    return squares(pits).pop() * 10 + len(pits)


def first_match(self, pits):
    for square in squares(pits):
        if square % 2:
            return square
    return 0


def first_from_a_generator(self, pits):
    return next(square for square in squares(pits) if square % 2)


def broken_off(self, pits):
    found = 0
    for square in squares(pits):
        if square % 2:
            found = square
            break
    return found


def tied_max(self, pits):
    return max(squares(pits), key=lambda square: square % 2)


def tied_sort(self, pits):
    return sorted(squares(pits), key=lambda square: square % 2)[0]


def tied_by_hand(self, pits):
    best, rank = 0, -1
    for square in squares(pits):
        if square % 2 > rank:
            best, rank = square, square % 2
    return best


def rounded_sum(self, pits):
    return sum(10.0 ** (square * 4) * (-1) ** square + 0.1 for square in squares(pits)) % 7


def joined(self, pits):
    return int("".join(str(square) for square in squares(pits)))


def numbered(self, pits):
    return sum(place * square for place, square in enumerate(squares(pits)))


def zipped(self, pits):
    return sum(one * other for one, other in zip(squares(pits), [1, 10, 100, 1000], strict=True))


def last_write(self, pits):
    for square in squares(pits):
        pits[square % 2] = square
    return pits[1]


def last_entry(self, pits):
    return {square % 2: square for square in squares(pits)}[1]


def digits(self, pits):
    total = 0
    for square in squares(pits):
        total = total * 10 + square
    return total


def greedy(self, pits):
    taken = set()
    for square in squares(pits):
        if square - 1 not in taken and square + 1 not in taken:
            taken.add(square)
    return sum(taken)


def until_spent(self, pits):
    purse = 8
    for square in squares(pits):
        if square <= purse:
            purse -= square
    return purse


def through_the_state(self, pits):
    self.pits = [*squares(pits)]
    return self.pits[0]


def most_common(self, pits):
    return Counter(squares(pits)).most_common(1)[0][0]


def sliced(self, pits):
    return sum(itertools.islice(squares(pits), 2))


def as_a_tuple(self, pits):
    return int(tuple(squares(pits)) == (2, 4, 5, 7))


def lists_compared(self, pits):
    return int(list(squares(pits)) == [2, 4, 5, 7])


def filled_by_what_it_lacks(self, pits):
    kept = {0}
    kept.update(square for square in squares(pits) if square - 1 not in kept)
    return sum(kept)


def extended_by_its_length(self, pits):
    weighed = []
    weighed.extend(square * len(weighed) for square in squares(pits))
    return sum(weighed)


def marked_in_a_comprehension(self, pits):
    met = set()
    return sum({each for each in squares(pits) if each - 1 not in met and not met.add(each)})


def flooded_by_stack(self, pits):
    seen = set(squares(pits))
    stack = list(seen)
    while stack:
        square = stack.pop()
        for other in beside(square):
            if other not in seen and other != 1:
                seen.add(other)
                stack.append(other)
    return len(seen)


def flooded_by_set(self, pits):
    seen, frontier = set(), squares(pits)
    while frontier:
        square = frontier.pop()
        seen.add(square)
        for other in beside(square):
            if other not in seen and other != 1:
                frontier.add(other)
    return len(seen)


def flooded_by_unions(self, pits):
    seen, frontier = set(), squares(pits)
    while frontier:
        square = frontier.pop()
        seen.add(square)
        frontier |= {other for other in beside(square) if other not in seen and other != 1}
    return len(seen)


def reached_by_queue(self, pits):
    seen, queue = squares(pits), deque(squares(pits))
    while queue:
        square = queue.popleft()
        if square == 0:
            return 1
        for other in beside(square):
            if other not in seen:
                seen.add(other)
                queue.append(other)
    return 0


def flooded_by_recursion(self, pits):
    seen = set()

    def visit(square):
        if square in seen or square == 1:
            return
        seen.add(square)
        for other in set(beside(square)):
            visit(other)

    visit(len(pits))
    return len(seen)


def captured(self, pits):
    board = [1] * 8
    for square in squares(pits):
        board[square] = 0
        self.twos += 1
    return sum(board) + self.twos


def counted(self, pits):
    odd = largest = mask = 0
    for square in squares(pits):
        odd += square % 2
        largest = max(largest, square)
        mask |= 1 << square
    return odd + largest + mask


def reduced(self, pits):
    held = squares(pits)
    total = sum(each * 0.5 for each in held) + min(held) + max(held, key=lambda each: -each)
    return total + any(each > 6 for each in held) + all(each > 2 for each in held)


def in_order(self, pits):
    listed = [square * 2 for square in squares(pits)]
    listed.sort()
    return sorted(squares(pits))[1] + listed[0] + heapq.nsmallest(1, squares(pits))[0]


def only_match(self, pits):
    for square in squares(pits):
        if square % 3 == 2 and square > 2:
            return square
    return 0


def found(self, pits):
    is_there = False
    for square in squares(pits):
        if square % 2:
            is_there = True
            break
    return int(is_there)


def only_member(self, pits):
    return next(iter(squares(pits) & {5, 6})) + (squares(pits) - {2, 4, 5}).pop()


def tallied(self, pits):
    tally = Counter(square % 2 for square in squares(pits))
    doubles = {square: square * 2 for square in squares(pits)}
    return tally[1] + sum(doubles.values()) + len([each for each in squares(pits) if each > 2])


@pytest.mark.parametrize(
    "sow",
    [
        *(first, first_of_a_list, unpacked, popped, first_match, first_from_a_generator),
        *(broken_off, tied_max, tied_sort, tied_by_hand, rounded_sum, joined, numbered, zipped),
        *(last_write, last_entry, digits, greedy, until_spent, through_the_state, most_common),
        *(sliced, as_a_tuple, lists_compared),
        *(filled_by_what_it_lacks, extended_by_its_length, marked_in_a_comprehension),
    ],
)
def test_rules_that_could_tell_fall_back(sow):
    cls = sowing(sow)
    with pytest.warns(pw.InterpretedWarning, match="order of a set"):
        assert pw.search(cls(), depth=20).value == expected(cls)


@pytest.mark.parametrize(
    "sow",
    [
        *(flooded_by_stack, flooded_by_set, reached_by_queue, flooded_by_recursion, captured),
        *(counted, reduced, in_order, only_match, found, only_member, tallied, flooded_by_unions),
    ],
)
def test_rules_that_cannot_tell_stay_native(sow):
    cls = sowing(sow)
    assert pw.search(cls(), depth=20, native="require").value == expected(cls)
