"""What the two formats share: quoted text, numbers and braces."""

from __future__ import annotations

import re
from collections.abc import Iterable
from fractions import Fraction

from plywise.engines.equilibria.exact import Number, tidy
from plywise.engines.equilibria.tree import distinct
from plywise.support.errors import FormatError
from plywise.support.limits import MAX_PLAYERS

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"|[{}"]|[^\s,{}"\x00\x1a]+', re.DOTALL)
_NUMBER = re.compile(
    r"[+-]?(?:[0-9]{1,900}/0{0,900}[1-9][0-9]{0,900}|(?:[0-9]{1,900}\.?[0-9]{0,900}|\.[0-9]{1,900})(?:[eE][+-]?0{0,900}[0-9]{1,3})?)"
)
_LARGEST = 10**300


class Tokens:
    def __init__(self, text: str) -> None:
        self._text, self._found = text, _TOKEN.finditer(text)
        self.next, self.place = "", 0
        """The token to read, or nothing at the end, and where it starts."""
        self._numbers: dict[str, Number] = {}
        self.take()

    def take(self) -> str:
        taken, found = self.next, next(self._found, None)
        self.next, self.place = (
            (found[0], found.start()) if found else ("", len(self._text.rstrip()))
        )
        if self.next == '"':
            raise self.error("this quotation mark is never closed.")
        return taken

    def error(self, message: str, place: int | None = None) -> FormatError:
        before = self._text[: self.place if place is None else place]
        line, column = before.count("\n") + 1, len(before) - before.rfind("\n")
        return FormatError(f"At line {line}, column {column}: {message}")

    def expected(self, what: str) -> FormatError:
        found = f"found {self.next[:30]!r}" if self.next else "the file ends"
        return self.error(f"expected {what}, but {found}.")

    def word(self, *choices: str) -> str:
        if self.next.lower() not in [each.lower() for each in choices]:
            raise self.expected(" or ".join(map(repr, choices)))
        return self.take().lower()

    def skip(self, token: str) -> bool:
        return self.next == token and bool(self.take())

    @property
    def at_text(self) -> bool:
        return self.next.startswith('"')

    def text(self, what: str | None = None) -> str:
        """It may be left out unless `what` names it."""
        if what is not None and not self.at_text:
            raise self.expected(f"{what} in quotation marks")
        return re.sub(r'\\(["\\])', r"\1", self.take()[1:-1]) if self.at_text else ""

    def number(self, what: str) -> Number:
        if self.next not in self._numbers:
            if not _NUMBER.fullmatch(self.next) or abs(value := Fraction(self.next)) > _LARGEST:
                raise self.expected(what)
            self._numbers[self.next] = tidy(value)
        return self._numbers[self.take()]

    def count(self, what: str, lowest: int = 0, highest: int = 10**18) -> int:
        if not (
            self.next.isascii()
            and self.next.isdigit()
            and len(self.next) < 19
            and lowest <= int(self.next) <= highest
        ):
            raise self.expected(what)
        return int(self.take())

    def texts(self, what: str) -> list[str]:
        self.word("{")
        found = [self.text(what)]
        while not self.skip("}"):
            found.append(self.text(f"'}}' or {what}"))
        return found

    def payoffs(self, players: int) -> tuple[Number, ...]:
        """Up to the closing brace."""
        payoffs = tuple(
            self.number(f"a payoff for each of {players} players") for _ in range(players)
        )
        if not self.skip("}"):
            raise self.expected(f"'}}' after {players} payoffs")
        return payoffs

    def prologue(self, kind: str, version: str) -> tuple[str, tuple[str, ...]]:
        """The title and the players."""
        for choices in ([kind], [version], ["R", "D"]):
            self.word(*choices)
        title, place, players = self.text("a title"), self.place, self.texts("a player's name")
        if len(players) > MAX_PLAYERS:
            raise self.error(f"a game may have at most {MAX_PLAYERS} players.", place)
        return title, distinct(players, "Player ")


def quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def braced(parts: Iterable[str]) -> str:
    return "{ " + " ".join(parts) + " }"
