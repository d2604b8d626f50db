"""Finding and scoring every play, after Appel and Jacobson: words grow rightwards along the
automaton, and each square knows beforehand which letters its crossing word allows.
"""

from __future__ import annotations

import functools
from collections.abc import Sequence

from plywise.games.scrabble.lexicon import ALL_LETTERS, ENDS_A_WORD, Lexicon
from plywise.games.scrabble.tiles import (
    ACROSS,
    AS_BLANK,
    BINGO,
    BLANK,
    CENTRE,
    DOWN,
    EMPTY,
    FACE_POINTS,
    LETTER_BITS,
    LETTER_FACTORS,
    RACK,
    SQUARE_COUNT,
    SQUARES,
    WORD_FACTORS,
)

Move = tuple[int, int, int]
"""The square where the word starts, the step along it, and the new tiles as `packed` has them."""
_FACE_BITS = 6


def packed(faces: Sequence[int]) -> int:
    """Six bits for each, the first lowest, and a 1 above the last."""
    tiles = 1
    for face in reversed(faces):
        tiles = tiles << _FACE_BITS | face
    return tiles


def unpacked(tiles: int) -> list[int]:
    faces = []
    while tiles > 1:
        faces.append(tiles & (1 << _FACE_BITS) - 1)
        tiles >>= _FACE_BITS
    return faces


def word_start(board: Sequence[int], square: int, step: int) -> int:
    while board[square - step] != EMPTY:
        square -= step
    return square


def _has_neighbour(board: Sequence[int], square: int, step: int) -> bool:
    return board[square - step] != EMPTY or board[square + step] != EMPTY


def _letters_allowed(words: Lexicon, board: Sequence[int], square: int, step: int) -> int:
    """By the word that runs through this empty square."""
    node, allowed = words.root, 0
    for before in range(word_start(board, square, step), square, step):
        node = words.after(node, board[before] & LETTER_BITS)
    for letter in range(BLANK):
        end, later = words.after(node, letter), square + step
        while end and board[later] != EMPTY:
            end, later = words.after(end, board[later] & LETTER_BITS), later + step
        if words.cells[end] & ENDS_A_WORD:
            allowed |= 1 << letter
    return allowed


class _Finder:
    """Of the plays in one direction."""

    def __init__(
        self, words: Lexicon, board: Sequence[int], rack: Sequence[int], step: int
    ) -> None:
        self.board, self.rack, self.step = board, list(rack), step
        self.allowed = [0] * SQUARE_COUNT
        self.crosses = [False] * SQUARE_COUNT
        self.start = self.anchor = 0
        """A word from `start` must reach `anchor`, where it first touches another."""
        self.found: list[Move] = []
        side = ACROSS + DOWN - step
        for square in SQUARES:
            if board[square] == EMPTY:
                crosses = self.crosses[square] = _has_neighbour(board, square, side)
                self.allowed[square] = (
                    _letters_allowed(words, board, square, side) if crosses else ALL_LETTERS
                )

    def grow(
        self, words: Lexicon, node: int, square: int, held: int, tiles: int, count: int
    ) -> None:
        """`held` has a bit for each letter on the rack, and `tiles` are the `count` laid so far."""
        board, rack, step = self.board, self.rack, self.step
        while node and board[square] != EMPTY:
            node, square = words.after(node, board[square] & LETTER_BITS), square + step
        letters, shift = words.cells[node], _FACE_BITS * count
        if letters & ENDS_A_WORD and square > self.anchor and count:
            if count > 1 or step == ACROSS or not self._is_also_across(square):
                self.found.append((self.start, step, tiles | 1 << shift))
        letters &= self.allowed[square] & (ALL_LETTERS if rack[BLANK] else held)
        while letters and count < RACK:
            letter = (letters & -letters).bit_length() - 1
            letters &= letters - 1
            child = words.after(node, letter)
            for tile, face in ((letter, letter), (BLANK, letter + AS_BLANK)):
                if rack[tile]:
                    rack[tile] -= 1
                    left = held if rack[letter] else held & ~(1 << letter)
                    laid = (tiles | face << shift) & (1 << _FACE_BITS * RACK) - 1
                    self.grow(words, child, square + step, left, laid, count + 1)
                    rack[tile] += 1

    def _is_also_across(self, end: int) -> bool:
        return any(self.crosses[square] for square in range(self.start, end, self.step))

    def reaches_from(self, start: int, tiles: int) -> bool:
        self.start = self.anchor = start
        while tiles and self.allowed[self.anchor] and not self.crosses[self.anchor]:
            if self.anchor == CENTRE:
                return True
            self.anchor, tiles = self.anchor + self.step, tiles - 1
            if self.board[self.anchor] != EMPTY:
                return True
        return bool(tiles and (self.allowed[self.anchor] or self.board[start] != EMPTY))


@functools.lru_cache(maxsize=32)
def all_plays(words: Lexicon, board: tuple[int, ...], rack: tuple[int, ...]) -> list[Move]:
    """`rack` counts each tile. Do not change the result."""
    plays: list[Move] = []
    held, count = sum(1 << letter for letter in range(BLANK) if rack[letter]), sum(rack)
    for step in (ACROSS, DOWN):
        finder = _Finder(words, board, rack, step)
        for start in SQUARES:
            if board[start - step] == EMPTY and finder.reaches_from(start, count):
                finder.grow(words, words.root, start, held, 0, 0)
        plays += finder.found
    return plays


def _points_beside(board: Sequence[int], square: int, step: int) -> int:
    points = 0
    for way in (step, -step):
        other = square + way
        while board[other] != EMPTY:
            points, other = points + FACE_POINTS[board[other]], other + way
    return points


def score_of(board: Sequence[int], move: Move) -> int:
    square, step, tiles = move
    faces, side = unpacked(tiles), ACROSS + DOWN - step
    word, factor, crossings = 0, 1, 0
    for face in faces:
        while board[square] != EMPTY:
            word, square = word + FACE_POINTS[board[square]], square + step
        points = FACE_POINTS[face] * LETTER_FACTORS[square]
        word, factor = word + points, factor * WORD_FACTORS[square]
        if _has_neighbour(board, square, side):
            crossings += (points + _points_beside(board, square, side)) * WORD_FACTORS[square]
        square += step
    while board[square] != EMPTY:
        word, square = word + FACE_POINTS[board[square]], square + step
    return word * factor + crossings + BINGO * (len(faces) == RACK)


def laid_out(board: Sequence[int], move: Move) -> list[tuple[int, int]]:
    """Each new tile's square and face."""
    square, step, tiles = move
    laid = []
    for face in unpacked(tiles):
        while board[square] != EMPTY:
            square += step
        laid.append((square, face))
        square += step
    return laid
