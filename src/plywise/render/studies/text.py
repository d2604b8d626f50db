"""A study as terminal text."""

from __future__ import annotations

import textwrap

from rich.text import Text

from plywise.arena.studies.results import Study
from plywise.render import terminal
from plywise.render.studies import words
from plywise.render.svg import printable

_WIDTH, _INDENT = 88, "\n" + " " * 11


def progress(study: Study) -> str:
    parts = study.variants or [study]
    done, planned = sum(each.games for each in parts), sum(each.planned for each in parts)
    rates = ", ".join(f"{seat.win_rate:.0%}" for seat in study.seats)
    return f"{done:,} of {planned:,} games" + f", wins by seat {rates}" * (
        study.has_winners and done > 0
    )


def _table(rows: list[list[str]]) -> Text:
    header, *rest = ([printable(cell) for cell in row] for row in rows)
    return terminal.columns(header, rest, left=[0])


def _wrapped(sentences: list[str]) -> str:
    lines = (line for each in sentences for line in each.split("\n"))
    return _INDENT.join(part for line in lines for part in textwrap.wrap(printable(line), _WIDTH))


def summary(study: Study) -> Text:
    heading = Text.assemble((printable(words.title(study)), "bold"), "\n", words.method(study))
    answers = terminal.labelled({name: _wrapped(own) for name, own in words.answers(study).items()})
    tables = [words.seat_rows(study)] + ([words.variant_rows(study)] if study.variants else [])
    return Text("\n\n").join([heading, answers, *map(_table, tables * bool(study.games))])
