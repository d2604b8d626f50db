"""Reading what users type and save: files, `name:option=value` and sizes."""

from __future__ import annotations

import ast
import json
import os
import re
from collections.abc import Callable
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from plywise.support.errors import FormatError
from plywise.support.quiet import quietly

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_SCRIPTS = ("cp1251", "gb18030", "cp932", "big5hkscs", "cp949")
_OTHER_SCRIPT = re.compile(
    rb"(?!(.)\1)[\xa1-\xff]{3}|[\x81-\x9f][@-\xfc][\x81-\x9f][\x81\x83\x86-\x89\x8d\x8f\x90]|\x82[\x9f-\xf1]"
    rb"|[\x81\x83\x88\x89\x8d\x8f\x90\x98\x9d][@-\xfc][\x81-\x9f]"
)
"""Western text lacks this. Left to choose, chardet misreads a third of short Western records."""
_PLAIN_STRETCH, _SHORTEST_SAMPLE = re.compile(rb"(?<=[\t-~])[\t-~]+(?=[\t-~])"), 10
_WORDS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_NEXT_OPTION = re.compile(r",\s*(?=[A-Za-z_][\w.-]*\s*=)")
_STRING_OR_INFINITY = re.compile(r'"(?:[^"\\]|\\.)*"|Infinity')
_SIZE = re.compile(r"([0-9]{1,20}(?:\.[0-9]+)?)\s*(?:([kmgt])i?)?b?", re.IGNORECASE)


def decode(data: bytes, declared: str | None = None) -> str:
    """Text in Unicode, or else in the `declared` encoding, or else in the likeliest."""
    text = data.decode("utf-8-sig", "replace")
    foreign, broken = len(text) - len(text.encode("ascii", "ignore")), text.count("\ufffd")
    if b"\0" not in data[:4] and 3 * broken <= foreign:  # UTF-8, if with a letter cut short.
        return plain_lines(text)
    import chardet

    usual, sample = declared or "cp1252", data * 2 if len(data) < _SHORTEST_SAMPLE else data
    candidates = [*_UNICODE, usual]
    if not declared and b"\0" not in data and _OTHER_SCRIPT.search(data):
        candidates += _SCRIPTS
        sample = _PLAIN_STRETCH.sub(b" ", data)  # Or the moves would drown the names.
    found = chardet.detect(
        sample, max_bytes=len(sample), include_encodings=candidates, no_match_encoding=usual
    )
    return plain_lines(data.decode(found["encoding"] or usual, "replace"))


def plain_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


files_read = ContextVar[list[Path] | None]("files_read", default=None)
"""Those of the command that is running."""


def read_bytes(path: str | os.PathLike[str]) -> bytes:
    if (read := files_read.get()) is not None:
        read.append(Path(path).expanduser())
    try:
        return Path(path).expanduser().read_bytes()
    except OSError as error:
        raise FormatError(f"Cannot read {path}: {error.strerror}.") from None


def read_text(path: str | os.PathLike[str]) -> str:
    return decode(read_bytes(path))


def parse_options(text: str) -> dict[str, Any]:
    """`depth=6,heaps=3,4,5` as a dict. A comma starts an option only before `name=`."""
    options: dict[str, Any] = {}
    for piece in _NEXT_OPTION.split(text.strip().rstrip(",")) if text.strip() else ():
        name, equals, value = piece.partition("=")
        name = name.strip().replace("-", "_")
        if not equals or not name.replace(".", "_").isidentifier():
            raise FormatError(f"Write options as name=value, not {piece!r}.")
        if name in options:
            raise FormatError(f"The option {name} is given twice.")
        # A position is notation, even where it looks like a number.
        options[name] = value.strip() if name == "position" else parse_value(value.strip())
    return options


def literal(text: str) -> Any:
    with quietly():  # Python warns of some text, such as "2if".
        return ast.literal_eval(text)


def parse_value(text: str) -> Any:
    """A number, a truth value, a tuple or list of such, or else the text itself."""
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    try:
        return literal(text)
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return text


def parse_size(size: object) -> int:
    """Bytes, from a number of them or from text such as `512MB`."""
    found = _SIZE.fullmatch(
        str(int(size) if isinstance(size, float) and 0 <= size < 1e18 else size)
    )
    if not found:
        raise FormatError(f"Give memory in bytes, or as text such as '512MB', not {size!r}.")
    power = " kmgt".index((found[2] or " ").lower())
    return int(float(found[1]) * 1024**power)


def read_lines(path: str | os.PathLike[str]) -> list[tuple[int, str]]:
    """A file's lines that are not blank, stripped, each with its number."""
    lines = (line.strip().strip("\0\ufeff\x1a").strip() for line in read_text(path).split("\n"))
    return [(number, line) for number, line in enumerate(lines, 1) if line]


def split_moves(text: str, pattern: str) -> list[str]:
    """Typed moves in lower case, split by commas, spaces or nothing.

    `pattern` matches one move. What it does not match comes as one character at a time.
    """
    return re.findall(rf"{pattern}|[^\s,;]", text.lstrip("\ufeff").lower())


def json_text(value: Any, default: Callable[[Any], Any] | None = None) -> str:
    """JSON has no infinity, but every parser reads 1e999 as one."""
    text = json.dumps(value, default=default)
    return _STRING_OR_INFINITY.sub(
        lambda found: "1e999" if found[0] == "Infinity" else found[0], text
    )


def as_cell(text: str) -> str:
    """For a spreadsheet, which would run some text as a formula."""
    return (
        f"'{text}"
        if text.lstrip().startswith(("=", "+", "-", "@")) or text[:1] in tuple("\t\r")
        else text
    )
