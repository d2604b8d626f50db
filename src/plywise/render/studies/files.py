"""Saving a study as a page, as JSON or as CSV."""

from __future__ import annotations

import csv
import dataclasses
import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from plywise.arena.studies.results import Study
from plywise.core import overwriting
from plywise.core.notation import as_plain_data
from plywise.render.studies import page, words
from plywise.support import storage
from plywise.support.errors import FormatError
from plywise.support.text import as_cell, json_text

_COLUMNS = ("variant", "section", "name", "figure", "value", "low", "high")
_MARKS = {".html": page.MARK, ".json": '{"format": "plywise-study"', ".csv": ",".join(_COLUMNS)}
_MARKS[".htm"] = page.MARK


def as_json(study: Study) -> str:
    return json_text(
        {"format": "plywise-study", "version": 1} | dataclasses.asdict(study), as_plain_data
    )


def _figures(fields: dict[str, Any]) -> Iterator[list[Any]]:
    for name, value in fields.items():
        if isinstance(value, int | float) or name == "verdict":
            yield [name, value, *(fields.get(f"{name}_interval") or ("", ""))]


def _rows(study: Study) -> Iterator[list[Any]]:
    parts: list[tuple[str, str, Any]] = [("games", "", study), ("length", "", study.length)]
    parts += [("seat", f"Player {each.seat + 1}", each) for each in study.seats]
    parts += [("lead", "", study.lead)] * (study.lead is not None)
    parts += [("move", each.name, each) for each in study.moves]
    parts += [("ladder", f"{each.player} against {each.opponent}", each) for each in study.ladder]
    for section, name, part in parts:
        for figure in _figures(vars(part)):
            is_void = not study.has_winners and figure[0] in ("win_rate", "draws", "is_uneven")
            if figure[0] != "seat" and figure[1] is not None and not is_void:
                yield [as_cell(words.options_text(study)), section, as_cell(name), *figure]


def as_csv(study: Study) -> str:
    """The mark at its start tells a spreadsheet that it is UTF-8."""
    rows = (row for each in study.variants or [study] for row in _rows(each))
    csv.writer(file := io.StringIO()).writerows([_COLUMNS, *rows])
    return "\ufeff" + file.getvalue()


def claim(path: storage.FilePath, force: bool) -> None:
    if (mark := _MARKS.get(Path(path).suffix.lower())) is None:
        raise FormatError(f"A study is saved as .html, .json or .csv, not as {path}.")

    def objection(target: Path) -> str | None:
        return None if mark.encode() in target.read_bytes()[:200] else "it is no study"

    overwriting.claim(path, objection, force)


def save(study: Study, path: storage.FilePath, force: bool) -> None:
    claim(path, force)
    write = {".json": as_json, ".csv": as_csv}.get(Path(path).suffix.lower(), page.page)
    storage.replace(path, write(study).encode(errors="backslashreplace"))
