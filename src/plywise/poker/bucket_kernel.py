"""What describes a hand on a board, and the nearest bucket. Each board is worked out once."""

from __future__ import annotations

from typing import Any

import numpy as np

from plywise.poker.cards import DECK_SIZE, HAND_COUNT, RANK_COUNT, SUIT_COUNT, hand_number
from plywise.poker.ranking import SUIT, size_of, strength
from plywise.poker.showdowns import HAND_CARDS, HAND_SETS
from plywise.runtime.kernels import inlined, kernel, record_type, record_view, routine, uint8s

NOW, MEAN, CUBE, NINTH, NUTS, AGAINST_HIGH_CARDS, PAIRED, SUITED = range(8)
"""A hand's equity on the board as it is; the means over all runouts of its final equity, of three
powers that pick out ever better hands, and of its equity against high cards; the board's kind."""
FEATURES, MOST_BUCKETS = 8, 256
_NOW_WEIGHT, _BOARD_WEIGHT = 0.7, 0.15
_HAND_BITS, _DIGIT_BITS, _DIGITS = 11, 10, 3
_TEN, _SEVEN = 8, 5
_RANKS = HAND_CARDS % RANK_COUNT
_HIGH_CARDS = np.where(_RANKS[:, 0] == _RANKS[:, 1], _RANKS[:, 0] >= _SEVEN, _RANKS.min(1) >= _TEN)
_WEIGHTS = np.array([np.ones(HAND_COUNT), _HIGH_CARDS], np.float64)
_ANY_HAND, _HIGH_HAND = range(2)

SORTER = record_type(
    *("bucket_count", "rows", "row_count", "slots", "slot_count", "board"),
    ("centres", (np.float32, (3, FEATURES, MOST_BUCKETS))),
    ("features", (np.float32, (HAND_COUNT, FEATURES))),
    ("distances", (np.float32, MOST_BUCKETS)),
    ("ranked", (np.int64, (2, HAND_COUNT))),
    ("digit_counts", (np.int64, 1 << _DIGIT_BITS)),
    ("card_sums", (np.float64, DECK_SIZE)),
    ("equities", (np.float64, (2, HAND_COUNT))),
    ("suit_places", (np.int64, SUIT_COUNT)),
    ("buckets", (np.uint8, HAND_COUNT)),
)
"""`rows` holds each hand's bucket for the boards met, and `slots` is a hash table of them."""
sorter_at = record_view(SORTER)
SLOT = record_type("board", "row")
_slot_at = record_view(SLOT)
DESCRIBE, LOOK_UP = range(2)


@routine
def _rank_hands(sorter: Any, board: int) -> int:
    """A radix sort, weakest first, into `ranked[0]`. It gives the number of possible hands."""
    count, places = 0, sorter.digit_counts
    for hand in range(HAND_COUNT):
        if not HAND_SETS[hand] & board:
            sorter.ranked[_DIGITS % 2, count] = (
                strength(HAND_SETS[hand] | board) << _HAND_BITS | hand
            )
            count += 1
    for digit in range(_DIGITS):
        source, shift = (_DIGITS - digit) % 2, _HAND_BITS + digit * _DIGIT_BITS
        for value in range(len(places)):
            places[value] = 0
        for n in range(count):
            places[sorter.ranked[source, n] >> shift & len(places) - 1] += 1
        before = 0
        for value in range(len(places)):
            places[value], before = before, before + places[value]
        for n in range(count):
            value = sorter.ranked[source, n] >> shift & len(places) - 1
            sorter.ranked[1 - source, places[value]] = sorter.ranked[source, n]
            places[value] += 1
    return count


@inlined
def _hand_at(sorter: Any, place: int) -> Any:
    return sorter.ranked[0, place] & (1 << _HAND_BITS) - 1


@inlined
def _unblocked(sorter: Any, total: float, hand: int) -> Any:
    """Of the weight that is added so far. The hand's own, if added, is taken away twice."""
    return total - sorter.card_sums[HAND_CARDS[hand, 0]] - sorter.card_sums[HAND_CARDS[hand, 1]]


@routine
def _find_equities(sorter: Any, count: int, against: int) -> None:
    equities, weights, total, start = sorter.equities[against], _WEIGHTS[against], 0.0, 0
    for card in range(DECK_SIZE):
        sorter.card_sums[card] = 0
    while start < count:
        end, level = start, sorter.ranked[0, start] >> _HAND_BITS
        while end < count and sorter.ranked[0, end] >> _HAND_BITS == level:
            equities[_hand_at(sorter, end)] = _unblocked(sorter, total, _hand_at(sorter, end))
            end += 1
        for place in range(start, end):
            hand = _hand_at(sorter, place)
            total += weights[hand]
            sorter.card_sums[HAND_CARDS[hand, 0]] += weights[hand]
            sorter.card_sums[HAND_CARDS[hand, 1]] += weights[hand]
        for place in range(start, end):
            hand = _hand_at(sorter, place)
            equities[hand] += _unblocked(sorter, total, hand) + weights[hand]
        start = end
    for place in range(count):
        hand = _hand_at(sorter, place)
        equities[hand] /= 2 * (_unblocked(sorter, total, hand) + weights[hand])


@routine
def _add_runout(sorter: Any, board: int, share: float) -> None:
    count = _rank_hands(sorter, board)
    for against in range(2):
        _find_equities(sorter, count, against)
    for place in range(count):
        hand = _hand_at(sorter, place)
        equity, features = sorter.equities[_ANY_HAND, hand], sorter.features[hand]
        for feature in range(MEAN, NUTS + 1):
            features[feature] += share * equity
            equity *= equity * equity
        features[AGAINST_HIGH_CARDS] += share * sorter.equities[_HIGH_HAND, hand]


@routine
def _describe(sorter: Any, board: int) -> None:
    ranks, most_of_a_suit, to_come = 0, 0, 5 - size_of(board)
    for suit in range(SUIT_COUNT):
        ranks |= board >> suit * RANK_COUNT & SUIT
        most_of_a_suit = max(most_of_a_suit, size_of(board >> suit * RANK_COUNT & SUIT))
    _find_equities(sorter, _rank_hands(sorter, board), _ANY_HAND)
    for hand in range(HAND_COUNT):
        features = sorter.features[hand]
        for feature in range(FEATURES):
            features[feature] = 0
        features[NOW] = _NOW_WEIGHT * sorter.equities[_ANY_HAND, hand]
        features[PAIRED] = _BOARD_WEIGHT * (size_of(board) - size_of(ranks))
        features[SUITED] = _BOARD_WEIGHT * max(most_of_a_suit - 2, 0)
    unseen = DECK_SIZE - size_of(board) - 2
    if to_come == 0:
        _add_runout(sorter, board, 1.0)
    for card in range(DECK_SIZE):
        if to_come == 1 and not board >> card & 1:
            _add_runout(sorter, board | 1 << card, 1 / unseen)
        for other in range(card if to_come == 2 else 0):
            if not board & (1 << card | 1 << other):
                _add_runout(sorter, board | 1 << card | 1 << other, 2 / (unseen * (unseen - 1)))


@routine
def _nearest(sorter: Any, street: int, hand: int) -> int:
    distances, centres, features = sorter.distances, sorter.centres[street], sorter.features[hand]
    for bucket in range(MOST_BUCKETS):
        distance = np.float32(0)
        for feature in range(FEATURES):
            gap = centres[feature, bucket] - features[feature]
            distance += gap * gap
        distances[bucket] = distance
    best, least = 0, distances[0]
    for bucket in range(sorter.bucket_count):
        if distances[bucket] < least:
            best, least = bucket, distances[bucket]
    return best


@routine
def row_for(sorter: Any, board: int) -> int:
    """The address of the buckets for a board with its suits sorted, as `suit_places` then says."""
    key = 0
    for suit in range(SUIT_COUNT):
        own, place = board >> suit * RANK_COUNT & SUIT, 0
        for other in range(SUIT_COUNT):
            place += (board >> other * RANK_COUNT & SUIT, other) > (own, suit)
        sorter.suit_places[suit] = place
        key |= own << place * RANK_COUNT
    index = key % sorter.slot_count
    while _slot_at(sorter.slots, index).board not in (0, key):
        index = (index + 1) % sorter.slot_count
    slot = _slot_at(sorter.slots, index)
    if slot.board == 0:
        slot.board, slot.row = key, sorter.rows + sorter.row_count * HAND_COUNT
        sorter.row_count += 1
        _describe(sorter, key)
        for hand in range(HAND_COUNT):
            if not HAND_SETS[hand] & key:
                uint8s(slot.row)[hand] = _nearest(sorter, size_of(key) - 3, hand)
    return int(slot.row)


@inlined
def bucket_in(sorter: Any, row: int, one: int, other: int) -> Any:
    """`row` is the last that `row_for` gave."""
    one = sorter.suit_places[one // RANK_COUNT] * RANK_COUNT + one % RANK_COUNT
    other = sorter.suit_places[other // RANK_COUNT] * RANK_COUNT + other % RANK_COUNT
    return uint8s(row)[hand_number(one, other)]


@kernel("card abstraction")
def sort_board(address: int, task: int) -> int:
    sorter = sorter_at(address, 0)
    if task == DESCRIBE:
        _describe(sorter, sorter.board)
        return 0
    row = row_for(sorter, sorter.board)
    for hand in range(HAND_COUNT):
        sorter.buckets[hand] = bucket_in(sorter, row, HAND_CARDS[hand, 0], HAND_CARDS[hand, 1])
    return 0
