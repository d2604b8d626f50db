"""Every Scrabble play and its score, by trying each word of the list in each place."""

import itertools
import re
from collections import Counter

VALUES = {
    letter: points
    for points, letters in {
        1: "AEIOULNSTR",
        2: "DG",
        3: "BCMP",
        4: "FHVWY",
        5: "K",
        8: "JX",
        10: "QZ",
    }.items()
    for letter in letters
}


def _folded(*cells):
    return {
        place
        for row, column in cells
        for r, c in itertools.product((row, 14 - row), (column, 14 - column))
        for place in ((r, c), (c, r))
    }


WORD_TIMES = dict.fromkeys(_folded((0, 0), (0, 7)), 3)
WORD_TIMES |= dict.fromkeys(_folded((1, 1), (2, 2), (3, 3), (4, 4), (7, 7)), 2)
LETTER_TIMES = dict.fromkeys(_folded((1, 5), (5, 5)), 3)
LETTER_TIMES |= dict.fromkeys(_folded((0, 3), (2, 6), (3, 7), (6, 6)), 2)


def _runs(board, laid):
    whole, runs = board | laid, set()
    for (row, column), (down, across) in itertools.product(laid, ((0, 1), (1, 0))):
        while (row - down, column - across) in whole:
            row, column = row - down, column - across
        cells = ((row + n * down, column + n * across) for n in itertools.count())
        runs.add(tuple(itertools.takewhile(whole.__contains__, cells)))
    return [run for run in runs if len(run) > 1]


def _score(board, laid):
    total = 50 * (len(laid) == 7)
    for run in _runs(board, laid):
        points = sum(
            VALUES.get(laid[cell], 0) * LETTER_TIMES.get(cell, 1)
            if cell in laid
            else VALUES.get(board[cell], 0)
            for cell in run
        )
        for cell in run:
            points *= WORD_TIMES.get(cell, 1) if cell in laid else 1
        total += points
    return total


def _spellings(needed, rack):
    """Each way to supply these letters, with a blank as a small letter."""
    for count in range(rack.count("?") + 1):
        for blanks in itertools.combinations(needed, count):
            if not Counter(needed[cell] for cell in needed if cell not in blanks) - Counter(rack):
                yield {cell: own.lower() if cell in blanks else own for cell, own in needed.items()}


class Referee:
    def __init__(self, words):
        self.words = {word.upper() for word in words if 2 <= len(word) <= 15}
        self._texts = {n: "\n".join(w for w in self.words if len(w) == n) for n in range(2, 16)}

    def _lying_along(self, board, rack):
        letters = "".join(rack) if "?" not in rack else "A-Z"
        for line, first, last, is_down in itertools.product(*[range(15)] * 3, (False, True)):
            cells = [(n, line) if is_down else (line, n) for n in range(first, last + 1)]
            empty = [cell for cell in cells if cell not in board]
            near = (
                (r + dr, c + dc) for r, c in empty for dr, dc in ((0, 1), (1, 0), (0, -1), (-1, 0))
            )
            touches = any(cell in board for cell in near) if board else (7, 7) in empty
            if len(cells) > 1 and 1 <= len(empty) <= len(rack) and touches:
                pattern = "".join(board[c].upper() if c in board else f"[{letters}]" for c in cells)
                for word in re.findall(f"^{pattern}$", self._texts[len(cells)], re.MULTILINE):
                    needed = {c: own for c, own in zip(cells, word, strict=True) if c not in board}
                    if sum(own not in rack for own in needed.values()) <= rack.count("?"):
                        yield needed

    def plays(self, board, rack):
        found = {}
        for needed in self._lying_along(board, rack):
            spellings, whole = list(_spellings(needed, rack)), board | needed
            runs = _runs(board, needed) if spellings else []
            if all("".join(whole[cell] for cell in run).upper() in self.words for run in runs):
                found |= {frozenset(laid.items()): _score(board, laid) for laid in spellings}
        return found

    def disagreements(self, game):
        """With the game's own plays, which it reads from the picture and the moves' names."""
        picture = game.view(game.to_move())
        board = {
            (r, c): piece.glyph
            for r, row in enumerate(picture.views[0].cells)
            for c, piece in enumerate(row)
            if piece and piece.owner is not None
        }
        rack, own = [tile.glyph for tile in picture.views[1].rows[0] if tile.note], []
        for move in game.legal_moves():
            if found := re.fullmatch(r"(\d*)([A-O])(\d*) (\w+)", game.move_name(move)):
                row, column = int(found[1] or found[3]) - 1, ord(found[2]) - ord("A")
                cells = [(row, column + n) if found[1] else (row + n, column) for n in range(15)]
                laid = {
                    c: letter for c, letter in zip(cells, found[4], strict=False) if c not in board
                }
                own.append((frozenset(laid.items()), game.points(move)))
        own, true = Counter(own), Counter(self.plays(board, rack).items())
        return (own - true) + (true - own), true.total()
