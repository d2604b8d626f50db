"""Saving a class's marks in a folder."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from plywise.arena.grading.results import Grade, Grades
from plywise.core import overwriting
from plywise.formats.saving import FORMAT, dumps
from plywise.render.grades import pages, text
from plywise.support import storage
from plywise.support.errors import FormatError, PlywiseError
from plywise.support.text import as_cell, read_text

_COLUMNS = ["name", "score", "problems", "low", "high", "games", "solved", "microseconds", "native"]
_AGAINST, _LONGEST_STEM = "against ", 60


def stems(names: Sequence[str]) -> dict[str, str]:
    """Of each name's files, which differ even where case does not count."""
    found, taken = {}, set[str]()
    for name in sorted(names):
        stem = plain = re.sub(r"[^\w.-]|^[.-]", "_", name)[-_LONGEST_STEM:]
        while stem.casefold() in taken:
            stem = f"{plain}-{len(taken)}" if stem == plain else f"{stem}_"
        found[name] = stem
        taken.add(stem.casefold())
    return found


def _cell(name: str) -> str:
    return as_cell(text.printable(name))


def _row(grade: Grade, opponents: list[str]) -> list[object]:
    def share(value: float | None) -> str:
        return "" if value is None else f"{value:.4f}"

    return [
        _cell(grade.name),
        share(grade.score),
        " | ".join(text.headlines(grade)),
        *map(share, grade.score_interval),
        grade.games,
        share(grade.solved),
        "" if grade.call_seconds is None else f"{1e6 * grade.call_seconds:.1f}",
        "yes" if grade.native else "no",
        *(share(grade.by_opponent.get(name)) for name in opponents),
    ]


def _as_csv(grades: Grades) -> str:
    header = [*_COLUMNS, *(_AGAINST + name for name in grades.opponents)]
    rows = (_row(each, grades.opponents) for each in grades)
    csv.writer(file := io.StringIO()).writerows([header, *rows])
    mark = "" if file.getvalue().isascii() else "\ufeff"  # It tells a spreadsheet of UTF-8.
    return mark + file.getvalue()


def claim(folder: storage.FilePath, names: Sequence[str], force: bool) -> None:
    """Marks are replaced only by new ones of the same people, and if nobody has added to them."""
    root = Path(folder).expanduser()
    try:
        (root / "pages").mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise FormatError(f"Cannot make the folder {folder}: {error.strerror}.") from None

    def to_marks(target: Path) -> str | None:
        header, *rows = [*filter(None, csv.reader(io.StringIO(read_text(target))))] or [[]]
        if [each for each in header if not each.startswith(_AGAINST)] != _COLUMNS:
            return "it has other columns than grade writes"
        others = sorted({row[0] for row in rows} - set(map(_cell, names)))
        return f"it has marks for others, such as {others[0]}" if others else None

    def to_page(target: Path) -> str | None:
        mark = FORMAT if target.suffix == ".json" else pages.MARK
        return None if mark.encode() in target.read_bytes()[:200] else "grade did not write it"

    overwriting.claim(root / "grades.csv", to_marks, force)
    own = (f"pages/{stem}.{kind}" for stem in stems(names).values() for kind in ("html", "json"))
    for path in ("index.html", *own):
        overwriting.claim(root / path, to_page, force)


def save(grades: Grades, folder: storage.FilePath, force: bool) -> None:
    root, named = Path(folder).expanduser(), stems([each.name for each in grades])
    claim(folder, list(named), force)

    def write(path: str, contents: str) -> None:
        storage.replace(root / path, contents.encode(errors="backslashreplace"))

    write("grades.csv", _as_csv(grades))
    write("index.html", pages.of_class(grades, named))
    for each in grades:
        record = Path(root, "pages", f"{named[each.name]}.json")
        record.unlink(missing_ok=True)
        with suppress(PlywiseError):  # A position with no history cannot be saved.
            if each.lost:
                write(f"pages/{record.name}", dumps(grades.game.after(*each.lost.moves)))
        page = pages.of_hand_in(grades, each, record.name if record.exists() else None)
        write(f"pages/{record.stem}.html", page)
