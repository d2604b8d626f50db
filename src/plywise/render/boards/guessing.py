"""A board for a game that has no `view`: read from its text, or else from an attribute."""

from __future__ import annotations

import enum
import itertools
import math
import random
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from plywise.core import contract
from plywise.core.drawing import is_drawing, is_setting_up
from plywise.core.game import Game, Simultaneous, defines
from plywise.core.history import bare_copy
from plywise.core.values import attributes, is_array, own_attributes
from plywise.core.view import Grid, Piece

Rows = list[list[str]]
Reader = Callable[[Game], Rows | None]
_EMPTY = {"", ".", "_", "-", "·", "None"}
_RULE = re.compile(r"[\s+|=─┼┬┴├┤┌┐└┘╋━-]*[-=─━]{2}[\s+|=─┼┬┴├┤┌┐└┘╋━-]*|(?:[-─]\+)+[-─]")
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")
_COLOUR_NAMES = {"r": "red", "y": "yellow", "b": "black", "w": "white", "g": "green"}
_USUAL_MARKS = ("XxAa1", "OoBb2", "Cc3", "Dd4")
_ADDED = 100
"""A glyph that is added says much more than one that is moved, which may be anyone's."""
_MOVES_A_CHANGE, _FEWEST_PITS, _OF_A_BOARD = 2, 6, ("board", "grid", "cells", "squares")
_GAMES, _PLIES, _LONGEST_GLYPH, _MOST_CELLS = 6, 60, 3, 2500


def _is_board(rows: Rows) -> bool:
    widths = {len(row) for row in rows}
    is_oblong = len(rows) > 1 and len(widths) == 1 and 1 < min(widths) <= _MOST_CELLS // len(rows)
    return is_oblong and all(
        len(cell) <= _LONGEST_GLYPH or cell == "None" for row in rows for cell in row
    )


def _is_counting(labels: Sequence[str]) -> bool:
    """Such as 1 2 3, or c b a."""
    with suppress(ValueError, TypeError):
        numbers = [int(each) if each.isdecimal() else ord(each) for each in labels]
        return len(numbers) > 2 and {b - a for a, b in itertools.pairwise(numbers)} in (
            {1},
            {-1},
        )
    return False


def _by_bars(line: str) -> list[str]:
    cells = re.split("[|│]", line)
    return [cell.strip() for cell in (cells[1:-1] if not cells[0] and not cells[-1] else cells)]


def _text_lines(game: Game) -> list[str]:
    lines = _COLOUR_CODE.sub("", str(game)).splitlines()
    return [line for line in lines if line.strip() and not _RULE.fullmatch(line)]


def _text_reader(split: Callable[[str], list[str]]) -> Reader:
    def read(game: Game) -> Rows | None:
        """The most lines in a row that are alike, less any labels."""
        runs: list[Rows] = [[]]
        for row in map(split, _text_lines(game)):
            if not _is_counting(row) or not any(
                len(set(each)) < len(each) for each in map(split, _text_lines(game))
            ):
                if runs[-1] and len(row) != len(runs[-1][0]):
                    runs.append([])
                runs[-1].append(row)
        rows = max(runs, key=len)
        for end in (0, -1):
            if rows and all(rows) and _is_counting([row[end].rstrip(":") for row in rows]):
                rows = [row[1:] if end == 0 else row[:-1] for row in rows]
        return rows if _is_board(rows) else None

    return read


def _glyph(value: Any) -> str:
    if isinstance(value, enum.Enum):
        return "" if value.name in ("EMPTY", "NONE") else value.name[0]
    return {True: "1", False: ""}[value] if isinstance(value, bool) else str(value).strip()


def _attribute_reader(name: str) -> Reader:
    def read(game: Game) -> Rows | None:
        value: Any = attributes(game).get(name)
        value = value.tolist() if is_array(value) else value
        if not isinstance(value, list | tuple | str) or len(value) > _MOST_CELLS:
            return None
        if all(isinstance(row, list | tuple) and len(row) < _FEWEST_PITS for row in value):
            if len(value) == contract.player_count(game) and name not in _OF_A_BOARD:
                return None  # A row for each player, such as their hands.
        elif not all(isinstance(row, list | tuple) for row in value):
            widths = [getattr(game, each, None) for each in ("width", "cols", "columns")]
            width = next(
                (each for each in widths if type(each) is int and each > 0),
                max(math.isqrt(len(value)), 1),
            )
            value = [
                value[start : start + width]
                for start in range(0, len(value) * (len(value) >= 9), width)
            ]
        rows = [list(map(_glyph, row)) for row in value]
        return rows if _is_board(rows) else None

    return read


def _placed(game: Game) -> dict[str, dict[tuple[int, int], Any]]:
    """The attributes that are dicts by (row, column)."""
    return {
        name: value
        for name, value in attributes(game).items()
        if isinstance(value, dict)
        and all(isinstance(key, tuple) and list(map(type, key)) == [int, int] for key in value)
    }


def _dict_readers(games: Sequence[Game]) -> list[Reader]:
    """A dict may hold only the occupied cells, so the board is all that any of the games used."""
    used: dict[str, set[tuple[int, int]]] = defaultdict(set)
    for game in games:
        for name, cells in _placed(game).items():
            used[name].update(cells)

    def read(name: str, extent: Sequence[range], game: Game) -> Rows | None:
        cells, (rows, columns) = _placed(game).get(name), extent
        if (
            cells is None
            or len(rows) * len(columns) > _MOST_CELLS
            or not all(r in rows and c in columns for r, c in cells)
        ):
            return None
        board = [[_glyph(cells.get((r, c), "")) for c in columns] for r in rows]
        return board if _is_board(board) else None

    return [
        partial(read, name, [range(min(axis), max(axis) + 1) for axis in zip(*cells, strict=True)])
        for name, cells in used.items()
        if cells
    ]


def _random_games(start: Game) -> list[list[tuple[Game, int]]]:
    """Each position, with the player who moved to it."""
    rng, games = random.Random(0), []
    for _ in range(_GAMES):
        line = [(bare_copy(start), -1)]
        while len(line) < _PLIES and (moves := contract.moves_of(game := bare_copy(line[-1][0]))):
            mover, was_drawing = contract.mover(game, contract.player_count(game)), is_drawing(game)
            game.play(rng.choice(contract.sorted_moves(moves)))
            line.append((game, line[-1][1] if was_drawing else mover))
        games.append([each for each in line if not is_drawing(each[0])] or line[-1:])
    return games


class Guess:
    """A way of reading is kept if it gives a board of one shape all through some random games."""

    def __init__(self, start: Game) -> None:
        self._read: Reader | None = None
        games = _random_games(start)
        splits: list[Callable[[str], list[str]]] = [_by_bars, str.split, list]
        readers = [_text_reader(split) for split in splits if defines(start, "__str__")]
        names = sorted(own_attributes(games[0][0][0]), key=lambda name: name not in _OF_A_BOARD)
        by_dict = _dict_readers([game for line in games for game, _ in line])
        others = [*map(_attribute_reader, names), *by_dict]
        has_dice = any(mover < 0 for line in games for _, mover in line[1:])
        is_in_turns = not has_dice and not isinstance(start, Simultaneous)
        for number, read in enumerate(readers + others):
            boards = [[read(game) or [] for game, _ in line] for line in games]
            shapes = {(len(rows), *map(len, rows[:1])) for line in boards for rows in line}
            glyphs = {cell for line in boards for rows in line for row in rows for cell in row}
            is_drawing = len(glyphs & _EMPTY - {""}) > 1 or "|" in glyphs
            changes = [old != new for line in boards for old, new in itertools.pairwise(line)]
            # A dict that few moves change is a score sheet, such as who has won each box.
            least = len(changes) / _MOVES_A_CHANGE if read in by_dict and is_in_turns else 0
            if len(shapes) == 1 and not is_drawing and sum(changes) > least:
                self._read, self._is_text = read, number < len(readers)
                self._learn(boards, games)
                return

    def _learn(self, boards: list[list[Rows]], games: list[list[tuple[Game, int]]]) -> None:
        """A glyph belongs to a player if it mostly appears on that player's moves."""
        placed: dict[str, Counter[int]] = defaultdict(Counter)
        seen = Counter(cell for line in boards for rows in line for row in rows for cell in row)
        for line, positions in zip(boards, games, strict=True):
            for before, after, (_, mover) in zip(line, line[1:], positions[1:], strict=False):
                for glyph in Counter(itertools.chain(*after)) - Counter(itertools.chain(*before)):
                    placed[glyph][mover] += _ADDED
                for old, new in zip(before, after, strict=True):
                    for glyph in (cell for was, cell in zip(old, new, strict=True) if was != cell):
                        placed[glyph][mover] += 1
        owners = {
            glyph: top[0]
            for glyph, counts in placed.items()
            if (top := counts.most_common(1)[0])[1] > 0.9 * counts.total() and top[0] >= 0
        }
        if isinstance(games[0][0][0], Simultaneous):  # All appear on the last player's move.
            owners = {glyph: seat for seat, own in enumerate(_USUAL_MARKS) for glyph in own}
            owners = {glyph: seat for glyph, seat in owners.items() if glyph in seen}
        self._empty = (
            _EMPTY | ({"0"} if len(seen) <= 4 and not _EMPTY & seen.keys() else set())
        ) - (owners.keys() - _EMPTY)
        is_counts = len(seen) > 5 and all(glyph.lstrip("-").isdecimal() for glyph in seen)
        self._owners = (
            {}
            if is_counts
            else {glyph: owner for glyph, owner in owners.items() if glyph not in self._empty}
        )
        self._are_discs = (
            len(set(self._owners.values())) == len(self._owners)
            and not {"X", "O"} & self._owners.keys()
        )
        lines = _text_lines(games[0][0][0]) if self._is_text else []
        indents = [len(line) - len(line.lstrip()) for line in lines]
        self._is_hex = len(indents) > 2 and indents == list(
            range(indents[0], indents[0] + len(indents))
        )
        named = {owner: _COLOUR_NAMES.get(glyph.lower()) for glyph, owner in self._owners.items()}
        self._colours = (
            [name for _, name in sorted(named.items()) if name] if all(named.values()) else []
        )

    def grid(self, game: Game) -> Grid | None:
        rows = self._read and not is_setting_up(game) and self._read(game)
        if not rows:
            return None
        cells = [
            [
                None if glyph in self._empty else Piece(glyph, self._owners.get(glyph))
                for glyph in row
            ]
            for row in rows
        ]
        return Grid(
            cells,
            style="hexes" if self._is_hex else "squares",
            discs=self._are_discs,
            colours=self._colours,
        )
