"""Strings that are built while the rules run. A letter is a symbol, so its methods are tables."""

from __future__ import annotations

from typing import Any

import numpy as np

from plywise.compiler.codegen import formatting
from plywise.compiler.codegen.classes import by_class, models, primitive, replaces
from plywise.compiler.prelude.primitives import (
    as_run,
    at_compile_time,
    cannot_compile,
    concatenate,
    empty,
    give_up,
    is_symbol,
    item_at,
    push,
    size,
    window,
)
from plywise.compiler.prelude.sorting import flip
from plywise.compiler.prelude.tuples import Immutable, clipped

_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"
_ASCII = "".join(map(chr, range(128)))
_as_text = primitive(lambda code, text: code.as_run(text))


def add_text(letters: Any, text: Any) -> None:
    if not isinstance(text, str):
        raise TypeError
    for letter in text:
        push(letters, letter)


def stands_at(text: Any, part: Any, start: Any) -> Any:
    for position in range(size(part)):
        if item_at(text, start + position) != item_at(part, position):
            return False
    return True


def span_of(text: Any, start: Any, stop: Any) -> Any:
    first = 0 if start is None else start if start > size(text) else clipped(start, size(text), 0)
    return first, size(text) if stop is None else clipped(stop, size(text), 0)


def converted(text: Any, method: Any) -> Any:
    letters = empty(list)
    for letter in text:
        if not letter.isascii():
            give_up("the case of text beyond ASCII is changed")
        add_text(letters, at_compile_time(method, letter))
    return as_run(letters, str)


def _digit_value(letter: str) -> int:
    return _DIGITS.index(letter.lower()) if letter.lower() in _DIGITS else len(_DIGITS)


@models(str)
class StrMethods(Immutable):
    format = primitive(formatting.format_method)
    __mod__ = primitive(formatting.percent)

    def __add__(self: Any, other: Any) -> Any:
        return concatenate(self, other) if isinstance(other, str) else NotImplemented

    def __mul__(self: Any, times: Any) -> Any:
        return self._repeat(times)

    __rmul__ = __mul__

    def __contains__(self: Any, part: Any) -> Any:
        return self.find(part) >= 0

    def _places(self: Any, part: Any, start: Any, stop: Any) -> Any:
        if not isinstance(part, str):
            raise TypeError
        first, end = span_of(self, start, stop)
        return _as_text(part), range(first, end - len(part) + 1)

    def find(self: Any, part: Any, start: Any = None, stop: Any = None) -> Any:
        part, places = self._places(part, start, stop)
        for place in places:
            if stands_at(self, part, place):
                return place
        return -1

    def rfind(self: Any, part: Any, start: Any = None, stop: Any = None) -> Any:
        part, places = self._places(part, start, stop)
        for place in reversed(places):
            if stands_at(self, part, place):
                return place
        return -1

    def index(self: Any, value: Any, start: Any = None, stop: Any = None) -> Any:
        if (place := self.find(value, start, stop)) < 0:
            raise ValueError
        return place

    def rindex(self: Any, part: Any, start: Any = None, stop: Any = None) -> Any:
        if (place := self.rfind(part, start, stop)) < 0:
            raise ValueError
        return place

    def count(self: Any, value: Any, start: Any = None, stop: Any = None) -> Any:
        part, places = self._places(value, start, stop)
        total = free = 0
        for place in places:
            if place >= free and stands_at(self, part, place):
                total, free = total + 1, place + size(part)
        return total

    def startswith(self: Any, prefix: Any, start: Any = None) -> Any:
        if isinstance(prefix, tuple):
            return any(self.startswith(each, start) for each in prefix)
        part, places = self._places(prefix, start, None)
        return places.start < places.stop and stands_at(self, part, places.start)

    def endswith(self: Any, suffix: Any) -> Any:
        if isinstance(suffix, tuple):
            return any(self.endswith(each) for each in suffix)
        part, places = self._places(suffix, None, None)
        return places.stop > 0 and stands_at(self, part, places.stop - 1)

    def removeprefix(self: Any, prefix: Any) -> Any:
        return self[len(prefix) :] if self.startswith(prefix) else self

    def removesuffix(self: Any, suffix: Any) -> Any:
        return self[: size(self) - len(suffix)] if self.endswith(suffix) else self

    def join(self: Any, pieces: Any) -> Any:
        letters, first = empty(list), True
        for piece in pieces:
            if not first:
                add_text(letters, self)
            add_text(letters, piece)
            first = False
        return as_run(letters, str)

    def replace(self: Any, old: Any, new: Any, count: Any = -1) -> Any:
        if not old:
            give_up("the empty string is replaced")
        return new.join(self.split(old, count))

    def split(self: Any, sep: Any = None, maxsplit: Any = -1) -> Any:
        pieces: list[Any] = []
        rest = self.lstrip() if sep is None else self
        if sep == "":
            raise ValueError
        while len(pieces) != maxsplit:
            place = rest._first_space() if sep is None else rest.find(sep)
            if place < 0:
                break
            pieces.append(rest[:place])
            rest = rest[place:].lstrip() if sep is None else rest[place + len(sep) :]
        if rest or sep is not None:
            pieces.append(rest)
        return pieces

    def _first_space(self: Any) -> Any:
        for position in range(size(self)):
            if item_at(self, position).isspace():
                return position
        return -1

    def partition(self: Any, sep: Any) -> Any:
        if not sep:
            raise ValueError
        place = self.find(sep)
        return (self, "", "") if place < 0 else (self[:place], sep, self[place + len(sep) :])

    def _strippable(self: Any, position: Any, letters: Any) -> Any:
        letter = item_at(self, position)
        return letter.isspace() if letters is None else letter in letters

    def lstrip(self: Any, letters: Any = None) -> Any:
        start = 0
        while start < size(self) and self._strippable(start, letters):
            start += 1
        return window(self, start, size(self) - start)

    def rstrip(self: Any, letters: Any = None) -> Any:
        end = size(self)
        while end and self._strippable(end - 1, letters):
            end -= 1
        return window(self, 0, end)

    def strip(self: Any, letters: Any = None) -> Any:
        return self.lstrip(letters).rstrip(letters)

    def ljust(self: Any, width: Any, fill: Any = " ") -> Any:
        return self + fill * (width - size(self))

    def rjust(self: Any, width: Any, fill: Any = " ") -> Any:
        return fill * (width - size(self)) + self

    def center(self: Any, width: Any, fill: Any = " ") -> Any:
        spare = width - size(self)
        return (fill * (spare // 2 + (spare & width & 1)) + self).ljust(width, fill)

    def zfill(self: Any, width: Any) -> Any:
        signed = self.startswith(("+", "-"))
        return self[:signed] + self[signed:].rjust(width - signed, "0")

    def lower(self: Any) -> Any:
        return converted(self, str.lower)

    def upper(self: Any) -> Any:
        return converted(self, str.upper)

    def swapcase(self: Any) -> Any:
        return converted(self, str.swapcase)

    def _all(self: Any, test: Any) -> Any:
        return size(self) > 0 and all(at_compile_time(test, letter) for letter in self)

    def isdigit(self: Any) -> Any:
        return self._all(str.isdigit)

    def isalpha(self: Any) -> Any:
        return self._all(str.isalpha)

    def isalnum(self: Any) -> Any:
        return self._all(str.isalnum)

    def isspace(self: Any) -> Any:
        return self._all(str.isspace)

    def isupper(self: Any) -> Any:
        return any(letter.isupper() for letter in self) and not any(
            letter.islower() for letter in self
        )

    def islower(self: Any) -> Any:
        return any(letter.islower() for letter in self) and not any(
            letter.isupper() for letter in self
        )

    def _to_int(self: Any, base: Any) -> Any:
        digits = self.strip()
        negative = digits.startswith("-")
        digits = digits[digits.startswith(("-", "+")) :]
        if not digits:
            raise ValueError
        total = 0
        for letter in digits:
            digit = at_compile_time(_digit_value, letter)
            if digit >= base:
                if base != 10 or letter == "_" or not letter.isascii():
                    give_up("int() is given text with a prefix, an underscore or foreign digits")
                raise ValueError
            total = total * base + digit
        return -total if negative else total


def spelt(number: Any, digits: Any, prefix: Any) -> Any:
    letters, rest = empty(list), abs(number)
    while rest or not letters:
        push(letters, digits[rest % len(digits)])
        rest //= len(digits)
    add_text(letters, prefix[::-1])
    if number < 0:
        push(letters, "-")
    flip(letters)
    return as_run(letters, str)


@replaces(str)
@by_class
def str_(value: Any = "") -> Any:
    if is_symbol(value):
        return at_compile_time(str, value)
    if isinstance(value, str):
        return value
    if isinstance(value, (bool, np.bool_)):
        return "True" if value else "False"
    if isinstance(value, (int, np.integer)):
        return spelt(int(value), "0123456789", "")
    if type(value) is list or type(value) is tuple:
        return repr(value)
    return value.__str__()


@replaces(repr)
@by_class
def repr_(value: Any) -> Any:
    if is_symbol(value):
        return at_compile_time(repr, value)
    if isinstance(value, int):
        return str(value)
    if type(value) is list or type(value) is tuple:
        inside = ", ".join([repr(item) for item in value])
        return (
            f"[{inside}]"
            if type(value) is list
            else f"({inside},)"
            if len(value) == 1
            else f"({inside})"
        )
    return cannot_compile("repr() of this value has no native form")


replaces(format)(primitive(formatting.format_function))


@replaces(bin)
def bin_(number: Any) -> Any:
    return spelt(int(number), "01", "0b")


@replaces(hex)
def hex_(number: Any) -> Any:
    return spelt(int(number), "0123456789abcdef", "0x")


@replaces(ord)
@by_class
def ord_(letter: Any) -> Any:
    if not isinstance(letter, str) or len(letter) != 1:
        raise TypeError
    return at_compile_time(ord, letter[0])


@replaces(chr)
def chr_(number: Any) -> Any:
    if not 0 <= number < len(_ASCII):
        give_up("chr() is given a number beyond ASCII")
    return _ASCII[number]
