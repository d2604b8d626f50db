"""Reading a list of words."""

from __future__ import annotations

import os
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from plywise.support.errors import FormatError
from plywise.support.text import read_lines

Words = str | os.PathLike[str] | Iterable[str] | None
_SYSTEM_LISTS = ("/usr/share/dict/words", "/usr/dict/words")


def _words_on(number: int, line: str, path: object) -> list[str]:
    """What follows a tab is a definition, and what follows `#` a comment."""
    words = line.partition("#")[0].partition("\t")[0].replace(",", " ").split()
    is_mixed = any(map(str.isupper, words[:1])) and any(map(str.islower, words[1:]))
    if len(words) > 1 and (is_mixed or any(word[-1] in ".:])" for word in words)):
        raise FormatError(
            f"Line {number} of {path} has more than words: {line[:60]!r}. Put a tab before a "
            "definition, and # before a comment."
        )
    return words


def read_words(words: Words) -> set[str]:
    """From a file, a collection or the system, in lower case. Only words of letters count."""
    if words is None:
        path = next((each for each in _SYSTEM_LISTS if Path(each).is_file()), None)
        if path is None:
            raise FormatError(
                f"This system has no word list at {_SYSTEM_LISTS[0]}. Install one (Debian's is "
                "wamerican), or give a file with a word on each line: words=FILE."
            )
        # There, a capital marks a name or an abbreviation.
        return read_words([line for _, line in read_lines(path) if line.islower()])
    if isinstance(words, str | os.PathLike):
        entries = [word for line in read_lines(words) for word in _words_on(*line, words)]
    elif isinstance(words, Iterable):
        entries = [str(word).strip() for word in words]
    else:
        raise FormatError(f"words takes a file or a list of words, not {words!r}.")
    spelt = (unicodedata.normalize("NFC", entry.lower()) for entry in entries)
    return {word for word in spelt if word.isalpha()}
