"""Ghost, the spelling game. A move is a letter."""

from __future__ import annotations

import bisect
import itertools

from plywise.core.game import Game
from plywise.core.view import Cards, Piece
from plywise.games.setting_up import play_all
from plywise.games.word_lists import Words, read_words
from plywise.support.errors import FormatError
from plywise.support.options import whole_number
from plywise.support.text import split_moves


class Ghost(Game):
    """Add a letter, keeping to the start of some word. Completing a word loses.

    `words` is a file or a list, and words under `min_length` letters do not count. `position` is
    the letters so far.
    """

    utility_bounds = (-1, 1)
    utility_sum = 0

    def __init__(self, words: Words = None, min_length: int = 4, position: str = "") -> None:
        shortest = whole_number("min_length", min_length, 1)
        reachable: list[str] = []
        for word in sorted(word for word in read_words(words) if len(word) >= shortest):
            if not reachable or not word.startswith(reachable[-1]):  # The shorter ends the game.
                reachable.append(word)
        if not reachable:
            raise FormatError(f"The word list has no word of {shortest} letters or more.")
        # Fragments are numbered by length and then alphabet, so the extensions of one are a run.
        starts = {word[:length] for word in reachable for length in range(len(word) + 1)}
        fragments = sorted(sorted(starts), key=len)
        self.alphabet = tuple(sorted({fragment[-1] for fragment in fragments[1:]}))
        numbers = {letter: number for number, letter in enumerate(self.alphabet)}
        counts = dict.fromkeys(fragments, 0)
        for fragment in fragments[1:]:
            counts[fragment[:-1]] += 1
        self.first_extension = tuple(itertools.accumulate(counts.values(), initial=1))
        self.last_letter = (0, *(numbers[fragment[-1]] for fragment in fragments[1:]))
        self.fragment = 0
        self.turn = 0
        play_all(self, split_moves(str(position), r"\w"))

    def to_move(self) -> int:
        return self.turn

    def extensions(self) -> range:
        return range(self.first_extension[self.fragment], self.first_extension[self.fragment + 1])

    def legal_moves(self) -> list[str]:
        return [self.alphabet[self.last_letter[each]] for each in self.extensions()]

    def play(self, move: str) -> None:
        for each in self.extensions():
            if self.alphabet[self.last_letter[each]] == move:
                self.fragment = each
        self.turn = 1 - self.turn

    def utility(self, player: int) -> int:
        return 1 if player == self.turn else -1

    def letters(self) -> str:
        spelt, fragment = "", self.fragment
        while fragment:
            spelt = self.alphabet[self.last_letter[fragment]] + spelt
            fragment = bisect.bisect_right(self.first_extension, fragment) - 1
        return spelt

    def view(self) -> Cards:
        row = [Piece(letter, ply % 2) for ply, letter in enumerate(self.letters())]
        return Cards([row if self.is_over() else [*row, Piece("_")]], clicks=list)
