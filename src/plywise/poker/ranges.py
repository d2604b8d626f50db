"""Ranges as players write them: `QQ+,AKs,A5s:0.5`."""

from __future__ import annotations

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.poker import cards
from plywise.poker.cards import HAND_COUNT, RANK_COUNT, RANKS, SUITS, hand_number
from plywise.support.errors import FormatError

_EVERY_HAND = ("ANY", "ALL", "RANDOM", "XX", "*", "100%")
_CLASS = rf"([{RANKS}])([{RANKS}])([SO]?)"
_CLASSES = re.compile(rf"{_CLASS}(?:(\+)|-{_CLASS})?")
_TWO_CARDS = re.compile(rf"(?:[{RANKS}][{SUITS.upper()}]){{2}}")
_WEIGHT = re.compile(r"((?:[0-9]{1,20}\.?[0-9]{0,20}|\.[0-9]{1,20})(?:[eE][-+]?[0-9]{1,3})?)(%?)")
_BRACKET = re.compile(r"\[ ?(/?) ?([^\]]{0,40}?) ?%? ?\]")
_ALLOWED = (
    "Write hands such as QQ, AKs, AKo, AK or AsKd; runs such as QQ+, A9s+, 22-66, A2s-A5s or "
    "54s-T9s; or any. Each may end with a weight, as in A5s:0.5."
)


def _combinations(high: int, low: int, suits: str) -> set[int]:
    return {
        hand_number(one * RANK_COUNT + high, other * RANK_COUNT + low)
        for one in range(len(SUITS))
        for other in range(len(SUITS))
        if (one != other and suits != "S") or (one == other and suits != "O" and high != low)
    }


def _ranks(found: re.Match[str]) -> list[tuple[int, int]]:
    """The higher and the lower rank of each class in a run. None if it makes no run."""
    low, high = sorted(map(RANKS.index, found.group(1, 2)))
    if high == low and found[3]:
        return []
    if found[4]:
        return [(high, n) for n in range(low, high)] or [(n, n) for n in range(low, RANK_COUNT)]
    if not found[5]:
        return [(high, low)]
    last_low, last_high = sorted(map(RANKS.index, found.group(5, 6)))
    lows = range(min(low, last_low), max(low, last_low) + 1)
    if found[3] != found[7]:
        return []
    if high - low == last_high - last_low:
        return [(n + high - low, n) for n in lows]
    return [(high, n) for n in lows] if high == last_high > lows[-1] else []


def _hands(written: str) -> list[int]:
    text = written.upper()
    if text in _EVERY_HAND:
        return list(range(HAND_COUNT))
    if _TWO_CARDS.fullmatch(text := cards.in_letters(text).upper()):
        return [hand_number(*cards.read_cards(text))]
    if (found := _CLASSES.fullmatch(text)) and (ranks := _ranks(found)):
        return [hand for pair in ranks for hand in _combinations(*pair, found[3])]
    raise FormatError(f"{written!r:.40} is not part of a range. {_ALLOWED}")


def _weight(text: str, part: str) -> float:
    found = _WEIGHT.fullmatch(text)
    if not found or (weight := float(found[1]) / (100 if found[2] else 1)) > 1:
        raise FormatError(f"The weight in {part!r:.40} must be from 0 to 1, or from 0% to 100%.")
    return weight


def read_range(text: str) -> NDArray[Any]:
    """A weight for each of `HANDS`. A later part replaces an earlier one."""
    if not isinstance(text, str):
        raise FormatError(f"A range is text, such as 'QQ+,AKs,A5s:0.5', not {text!r:.80}.")
    spaced = " ".join(text.replace("\u2013", "-").replace("\ufeff", "").split())
    spaced = _BRACKET.sub(r",[\1\2],", re.sub(r" ?([-:]) ?| (\+)", r"\1\2", spaced))
    weights, opened, is_empty = np.zeros(HAND_COUNT), list[str](), True
    for part in re.findall(r"[^ ,;]+", spaced):
        if not (bracket := _BRACKET.fullmatch(part)):
            hands, colon, weight = part.partition(":")
            weight = weight if colon else f"{opened[-1]}%" if opened else "1"
            weights[_hands(hands)], is_empty = _weight(weight, part), False
        elif not bracket[1]:
            opened.append(bracket[2])
        elif not opened or bracket[2] not in ("", opened.pop()):
            raise FormatError(f"{part!r:.40} closes no weight. Write it as in [50]KK,QQ[/50].")
    if opened:
        raise FormatError(f"The weight [{opened[-1]}] is never closed, as in [50]KK,QQ[/50].")
    if is_empty:
        raise FormatError(f"The range is empty. {_ALLOWED}")
    return weights
