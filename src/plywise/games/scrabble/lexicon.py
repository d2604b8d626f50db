"""A word list as the smallest automaton that accepts it: words share both starts and ends."""

from __future__ import annotations

import bisect
import functools
import os

from plywise.core.values import Shared
from plywise.games.scrabble.tiles import BLANK, SIDE
from plywise.games.word_lists import Words, read_words
from plywise.support.errors import FormatError

ENDS_A_WORD, ALL_LETTERS = 1 << BLANK, (1 << BLANK) - 1
NOWHERE = 0
"""The node that has no letters and ends no word."""


class Lexicon(Shared):
    """A node is a place in `cells`. There lie its letters as bits, and after that their nodes."""

    def __init__(self, words: list[str]) -> None:
        cells, places = [0], dict[tuple[int, ...], int]()

        def node_of(first: int, end: int, depth: int) -> int:
            """For the sorted words in this range, which start alike."""
            ends = len(words[first]) == depth
            letters, children, first = ENDS_A_WORD * ends, [], first + ends
            while first < end:
                start = words[first][: depth + 1]
                following = bisect.bisect_left(words, start + "~", first, end)
                letters |= 1 << ord(start[-1]) - ord("a")
                children.append(node_of(first, following, depth + 1))
                first = following
            place = places.setdefault((letters, *children), len(cells))
            cells.extend((letters, *children) if place == len(cells) else ())
            return place

        self.root = node_of(0, len(words), 0)
        self.cells = tuple(cells)

    def after(self, node: int, letter: int) -> int:
        letters = self.cells[node]
        if not letters >> letter & 1:
            return NOWHERE
        return self.cells[node + 1 + (letters & (1 << letter) - 1).bit_count()]

    def __contains__(self, word: str) -> bool:
        letters = (ord(letter) - ord("a") for letter in word.lower())
        return bool(self.cells[functools.reduce(self.after, letters, self.root)] & ENDS_A_WORD)


@functools.lru_cache(maxsize=8)
def _built(words: Words, *_: int) -> Lexicon:
    usable = sorted(word for word in read_words(words) if 2 <= len(word) <= SIDE and word.isascii())
    if not usable:
        raise FormatError(f"The word list has no word of 2 to {SIDE} letters from A to Z.")
    return Lexicon(usable)


def lexicon_of(words: Words) -> Lexicon:
    """The same list gives the same object, so that rules are compiled once."""
    if words is None or not isinstance(words, str | os.PathLike):
        return _built(None if words is None else frozenset(read_words(words)))
    try:
        found = os.stat(os.path.expanduser(words))
    except (OSError, ValueError):
        raise FormatError(
            f"There is no word list at {os.fspath(words)!r}. Give a file with a word on each line."
        ) from None
    return _built(os.fspath(words), found.st_ino, found.st_mtime_ns, found.st_size)
