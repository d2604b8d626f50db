"""The formats of records, and how to tell which one a file is in."""

from __future__ import annotations

import codecs
import importlib
import re
from types import ModuleType
from typing import NamedTuple

from plywise.games.catalogue import built_in_name
from plywise.support.errors import unknown
from plywise.support.text import decode


class _Notation(NamedTuple):
    """Another program's format for records."""

    game: str
    module: str
    """It has `read` and `write`."""
    start: re.Pattern[str]


_REMARKS = r'(?:\s|[%;#][^\n]*+|\{(?!\s*")[^}]*+\})*+'
_NUMBERED_MOVE = "[1-9][0-9]? ?[-x] ?[1-9]"
_NOTATIONS = {
    "efg": _Notation("", "gambit.efg", re.compile(r"\s*EFG\b", re.IGNORECASE)),
    "nfg": _Notation("", "gambit.nfg", re.compile(r"\s*NFG\b", re.IGNORECASE)),
    "phh": _Notation(
        "holdem",
        "phh",
        re.compile(
            r"(?!\s*{).{0,4000}?^[ \t]*(?:variant|starting_stacks)[ \t]*=", re.DOTALL | re.MULTILINE
        ),
    ),
    "phhs": _Notation("holdem", "phh", re.compile(r"(?!)")),
    "mat": _Notation(
        "", "mat", re.compile(r"(?:\s|[;#][^\n]*+)*+[0-9]+[ \t]+point[ \t]+match", re.IGNORECASE)
    ),
    "pbn": _Notation(
        "bridge",
        "pbn",
        re.compile(r'(?=\s*[%[{;]).{0,4000}?\[\s*Deal\s+"', re.DOTALL | re.I),
    ),
    "pdn": _Notation(
        "checkers",
        "pdn",
        re.compile(
            rf"{_REMARKS}(?:{_NUMBERED_MOVE}|/FEN|(?=\[\s*\w+\s|1[.\s]).{{0,2000}}?"
            rf'(?:FEN\s+"[BWR]:|\[\s*GameType|(?<![\w"])1(?:\.+\s*| +){_NUMBERED_MOVE}))',
            re.DOTALL,
        ),
    ),
    "pgn": _Notation("chess", "pgn", re.compile(rf'{_REMARKS}(?:\[\s*\w+\s+"|1\.|1\s+[a-hN])')),
    "fen": _Notation("chess", "fen", re.compile(_REMARKS + "(?:[pnbrqkPNBRQK1-8]+/){7}")),
    "epd": _Notation("chess", "epd", re.compile(r"(?!)")),
    "sgf": _Notation("go", "sgf", re.compile(r"[^{]*?\(\s*(?:;|[A-Z]{1,2}\[)", re.DOTALL)),
}
_CHARSET = re.compile(rb"(?<![A-Z])CA\s*\[\s*([\w-]{3,20})\s*\]")
_ON_WINDOWS = {
    **dict.fromkeys(("gb2312", "gbk"), "gb18030"),
    "shift_jis": "cp932",
    "euc_kr": "cp949",
    "big5": "big5hkscs",
    **dict.fromkeys(("utf-8", "ascii", "iso8859-1", "utf-16")),  # Editors write these of any text.
}


def notation(name: str) -> ModuleType:
    if name.lower() not in _NOTATIONS:
        raise unknown("format", name, ["json", *_NOTATIONS])
    return importlib.import_module(f"{__package__}.{_NOTATIONS[name.lower()].module}")


def record_text(data: bytes) -> str:
    """SGF names its encoding. What was written on Windows may use its larger version of that."""
    found = _CHARSET.search(data)
    try:
        name = codecs.lookup(found[1].decode()).name if found else None
        return decode(data, name and _ON_WINDOWS.get(name, name))
    except (LookupError, ValueError):
        return decode(data)


def format_of_text(text: str) -> str:
    return next((name for name, own in _NOTATIONS.items() if own.start.match(text)), "json")


def usual_format(cls: type) -> str:
    return next(
        (name for name, own in _NOTATIONS.items() if own.game == built_in_name(cls)), "json"
    )


def format_of_file(path: str) -> str:
    suffix = path.rpartition(".")[2].lower()
    return suffix if suffix in _NOTATIONS else "json"
