"""The rules of Go. Moves are points such as `"D4"`, with no column I, and `"pass"`.

Each player's stones are one int, by rows from the bottom, with a margin so that no step wraps:

    . . . . .      size 3: the stride is 4, and each row's left margin is the last row's right
    . 13 14 15
    .  9 10 11
    .  5  6  7
    .  .  .  .
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator

from plywise.core.game import Game
from plywise.core.view import Grid, Piece
from plywise.games.setting_up import play_all
from plywise.support.errors import FormatError, unknown
from plywise.support.options import switch, whole_number
from plywise.support.text import split_moves

PASS = "pass"
LETTERS = "ABCDEFGHJKLMNOPQRST"
COLOURS = ("black", "white")
KO_RULES = ("positional", "situational", "simple")
_MOVE = r"pass|[a-z]\d+"
_CHUNK = 60


def handicap_points(size: int, stones: int) -> list[str]:
    """As the Go Text Protocol places them."""
    most = 0 if size < 7 else 9 if size % 2 and size > 7 else 4
    if stones > most:
        raise FormatError(f"A {size}x{size} board takes a handicap of at most {most}.")
    near = 3 if size >= 13 else 2
    far, middle = size - 1 - near, size // 2
    places = [
        (near, near),
        (far, far),
        (near, far),
        (far, near),
        (near, middle),
        (far, middle),
        (middle, near),
        (middle, far),
    ]
    if stones >= 5 and stones % 2:
        places.insert(stones - 1, (middle, middle))
    return [f"{LETTERS[column]}{row + 1}" for column, row in places[:stones]]


class Rules(Game):
    utility_bounds = (-1, 1)
    utility_sum = 0

    def __init__(
        self,
        size: int = 19,
        komi: float | None = None,
        handicap: int = 0,
        ko: str = "positional",
        black: str | Iterable[str] = "",
        white: str | Iterable[str] = "",
        first: str | None = None,
        position: str = "",
        suicide: bool = False,
    ) -> None:
        self.size, handicap = whole_number("size", size, 2), whole_number("handicap", handicap, 0)
        if self.size > len(LETTERS):
            raise FormatError(f"size must be from 2 to {len(LETTERS)}, not {size}.")
        komi = (0.5 if handicap else 7.5) if komi is None else komi
        if not hasattr(komi, "__float__") or not math.isfinite(komi):
            raise FormatError(f"komi must be a number, not {komi!r}.")
        self.komi: float = float(komi)
        self.ko_rule: str = str(ko).lower()
        if self.ko_rule not in KO_RULES:
            raise unknown("ko rule", ko, KO_RULES)
        self.repetition = "allowed" if self.ko_rule == "simple" else "forbidden"
        self.suicide = switch("suicide", suicide)
        self._lay_out()
        first = COLOURS[handicap > 1] if first is None else str(first).lower()
        first = {colour[0]: colour for colour in COLOURS}.get(first, first)
        if first not in COLOURS:
            raise unknown("colour", first, COLOURS)
        given = handicap_points(self.size, handicap) if handicap > 1 else []
        self._set_up(
            [self._stones(given) | self._stones(black), self._stones(white)], COLOURS.index(first)
        )
        play_all(
            self,
            (name if name == PASS else name.upper() for name in split_moves(str(position), _MOVE)),
        )

    def _lay_out(self) -> None:
        self.stride = stride = self.size + 1
        sides = range(self.size)
        self.points = {
            f"{LETTERS[c]}{r + 1}": (r + 1) * stride + c + 1 for r in sides for c in sides
        }
        by_point = {point: name for name, point in self.points.items()}
        self.names = tuple(by_point.get(point, PASS) for point in range(stride * stride))
        self.board = sum(1 << point for point in by_point)
        self.margin = (1 << (stride + 1) * stride + 1) - 1 ^ self.board
        self.points[PASS] = 0

    def _stones(self, given: str | Iterable[str]) -> int:
        text = " ".join(map(str, given)) if isinstance(given, list | tuple | set) else str(given)
        names = {name.upper() for name in split_moves(text, _MOVE)}
        if strays := sorted(names - self.points.keys()):
            raise FormatError(f"{strays[0]!r} is no point of a {self.size}x{self.size} board.")
        return sum(1 << self.points[name] for name in names)

    def _set_up(self, stones: list[int], turn: int) -> None:
        self.own, self.other = stones[turn], stones[1 - turn]
        """The stones of the side to move, and the opponent's."""
        self.in_atari = 0
        """The stones of every chain with one liberty."""
        self.ko = self.last = self.passes = 0
        """The point that the ko forbids, the last point played, and passes in a row."""
        self.turn = turn
        if both := self.own & self.other:
            raise FormatError(f"{next(self.named(both))} is given to both players.")
        for colour in stones:
            while colour:
                chain = self.chains(colour & -colour, colour)
                liberties = (self.beside(chain) & self.empty()).bit_count()
                if not liberties:
                    raise FormatError(f"The stone on {next(self.named(chain))} has no liberty.")
                self.in_atari |= chain * (liberties == 1)
                colour ^= chain

    @property
    def stones(self) -> tuple[int, int]:
        """Black's and White's."""
        return (self.other, self.own) if self.turn else (self.own, self.other)

    def empty(self) -> int:
        return self.board ^ (self.own | self.other)

    def beside(self, points: int) -> int:
        stride = self.stride
        return (points << 1 | points >> 1 | points << stride | points >> stride) & self.board

    def chains(self, seeds: int, within: int) -> int:
        """The seeds, and all of `within` that is joined to them."""
        before = 0
        while seeds != before:
            before, seeds = seeds, seeds | self.beside(seeds) & within
        return seeds

    def if_short_of_liberties(self, stone: int, colour: int, empty: int) -> int:
        """The stone's chain, or 0 as soon as it is seen to have two liberties."""
        chain, before = stone, 0
        while chain != before:
            around = self.beside(chain)
            liberties = around & empty
            if liberties & liberties - 1:
                return 0
            before, chain = chain, chain | around & colour
        return chain

    def legal_points(self) -> int:
        """A stone needs a liberty: an empty point, a chain with one to spare, or a capture."""
        empty = self.empty()
        breathing = empty | self.own & ~self.in_atari | self.other & self.in_atari
        return empty & self.beside(breathing) & ~(1 << self.ko)

    def named(self, points: int) -> Iterator[str]:
        for start in range(0, len(self.names), _CHUNK):  # A word at a time is much quicker.
            word = points >> start & (1 << _CHUNK) - 1
            while word:
                yield self.names[start + (word & -word).bit_length() - 1]
                word &= word - 1

    def to_move(self) -> int:
        return self.turn

    def is_over(self) -> bool:
        return self.passes == 2

    def legal_moves(self) -> Iterator[str]:
        yield from self.named(
            self.empty() & ~(1 << self.ko) if self.suicide else self.legal_points()
        )
        yield PASS

    def play(self, move: str) -> None:
        self.last, self.ko = self.points[move], 0
        self.passes = 0 if self.last else self.passes + 1
        if self.last:
            self.place(1 << self.last & self.board)
        self.own, self.other, self.turn = self.other, self.own, self.turn ^ 1

    def place(self, stone: int) -> None:
        around, in_atari = self.beside(stone), self.in_atari
        own, other, captured = self.own | stone, self.other, 0
        if around & in_atari:
            captured = self.chains(around & other & in_atari, other & in_atari)
            relieved = self.chains(self.beside(stone | captured) & own & in_atari, own & in_atari)
            other, in_atari = other ^ captured, in_atari & ~(captured | relieved)
        empty, pressed = self.board ^ (own | other), around & other
        while pressed:
            in_atari |= self.if_short_of_liberties(pressed & -pressed, other, empty)
            pressed &= pressed - 1
        short = self.if_short_of_liberties(stone, own, empty)
        if short == stone and captured.bit_count() == 1:
            self.ko = captured.bit_length() - 1
        if self.suicide and short and not self.beside(short) & empty:
            relieved = self.chains(self.beside(short) & other, other)
            own, in_atari, short = own ^ short, in_atari & ~(short | relieved), 0
        self.own, self.other, self.in_atari = own, other, in_atari | short

    def score(self) -> float:
        """Black's area less White's and the komi, with every stone counted as alive."""
        (black, white), empty = self.stones, self.empty()
        return (
            self.chains(black, empty).bit_count()
            - self.chains(white, empty).bit_count()
            - self.komi
        )

    def utility(self, player: int) -> int:
        lead = -self.score() if player else self.score()
        return (lead > 0) - (lead < 0)

    def key(self) -> tuple[int, int, int, int, int]:
        return self.own, self.other, self.ko, self.passes, self.turn

    def repetition_key(self) -> tuple[int, int]:
        """The passes make a position new, so that passing is always allowed."""
        black, white = self.stones
        return black | (self.turn if self.ko_rule == "situational" else 0), white | self.passes

    def view(self) -> Grid:
        def piece(point: int) -> Piece | None:
            owners = [player for player in (0, 1) if self.stones[player] >> point & 1]
            return Piece("XO"[owners[0]], owners[0]) if owners else None

        rows, letters = range(self.size, 0, -1), LETTERS[: self.size]
        return Grid(
            [[piece(self.points[f"{letter}{row}"]) for letter in letters] for row in rows],
            column_labels=letters,
            row_labels=[str(row) for row in rows],
            style="intersections",
            discs=True,
            colours=("black", "white"),
            caption=f"Komi {self.komi:g}",
        )
