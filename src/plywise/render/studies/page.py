"""A study as one page of HTML, which needs no other file and runs no script."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from html import escape

from plywise.arena.studies.results import MoveFigures, Study
from plywise.render.studies import plots, words
from plywise.render.studies.plots import Row

MARK = '<meta name="generator" content="Plywise study">'
_CHARTED, _LISTED = 10, 500
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #24292f; background: #fff; margin: 0 auto;
  max-width: 860px; padding: 16px 20px 60px; overflow-wrap: anywhere }
h1 { margin-bottom: 0 } h2 { margin: 1.8em 0 .3em; border-bottom: 1px solid #dfe3e8 }
svg { max-width: 100%; height: auto } .aside { color: #57606a; font-size: 14px }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 8px 18px; background: #f6f8fa;
  padding: 16px; border-radius: 8px }
dt { font-weight: 600 } dd { margin: 0; white-space: pre-wrap }
.table { overflow-x: auto } summary { cursor: pointer; margin: 10px 0; font-weight: 600 }
table { border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums }
th, td { padding: 4px 9px; text-align: right; white-space: nowrap;
  border-bottom: 1px solid #eaeef2 }
th:first-child, td:first-child { text-align: left; white-space: normal; min-width: 10em }
"""
_PERCENT = "{:.0%}".format


def _tag(name: str, text: str, kind: str = "") -> str:
    return f"<{name}{f' class={kind}' * bool(kind)}>{escape(text)}</{name}>"


def _table(rows: Sequence[Sequence[str]]) -> str:
    cells = ("".join(_tag("td" if n else "th", cell) for cell in row) for n, row in enumerate(rows))
    return f"<div class=table><table>{''.join(f'<tr>{row}</tr>' for row in cells)}</table></div>"


def _folded(title: str, inner: str) -> str:
    return f"<details>{_tag('summary', title)}{inner}</details>"


def _seat_rows(study: Study, prefix: str = "") -> Iterator[Row]:
    for seat in study.seats:
        name = f"{prefix}Player {seat.seat + 1}"
        if study.has_winners:
            yield Row(name, seat.win_rate, seat.win_rate_interval, seat.is_uneven)
        else:
            yield Row(name, seat.payoff, seat.payoff_interval)


def _seat_chart(studies: Sequence[Study], are_named: bool) -> str:
    rows = [
        r for each in studies for r in _seat_rows(each, f"{words.options_text(each)}: " * are_named)
    ]
    if not studies[0].has_winners:
        return plots.intervals(rows, None, "{:g}".format)
    evens = {1 / len(each.seats) for each in studies}
    return plots.intervals(rows, evens.pop() if len(evens) == 1 else None, _PERCENT)


def _move_row(study: Study, move: MoveFigures) -> list[str]:
    rate = words.ranged(move.choice_rate, move.choice_rate_interval, ".0%")
    wins = (
        words.ranged(move.win_rate or 0, move.win_rate_interval, ".0%")
        if move.win_rate_interval
        else ""
    )
    counts = f"{move.offered:,}", f"{move.chosen:,}"
    return [move.name, *counts, rate, *[wins] * study.has_winners, words.fares(study, move)]


def _moves(study: Study) -> Iterator[str]:
    rows = [
        Row(move.name, move.advantage or 0, move.advantage_interval, move.stands_out)
        for move in study.moves
        if move.advantage_interval is not None
    ]
    worst = sorted(rows[_CHARTED:], key=lambda row: row.interval[1])[:_CHARTED]
    what = "win rate, in points," if study.has_winners else "payoff"
    yield _tag("h2", "Moves and cards")
    yield _tag(
        "p",
        f"How the chooser's {what} differs from what their seat usually gets. Orange is beyond "
        "chance. A move may also look strong because those who are already ahead can make it.",
        "aside",
    )
    if rows:
        spell = (lambda value: f"{100 * value:+.0f}") if study.has_winners else "{:+g}".format
        yield plots.intervals(rows[:_CHARTED] + worst[::-1], 0, spell)
    header = [
        "Move",
        "Offered",
        "Chosen",
        "Share",
        *["Chooser wins"] * study.has_winners,
        "Advantage",
    ]
    table = _table([header, *(_move_row(study, move) for move in study.moves[:_LISTED])])
    yield _folded(
        f"All {len(study.moves):,}" if len(study.moves) <= _LISTED else f"The first {_LISTED}",
        table,
    )


def _sections(study: Study) -> Iterator[str]:
    answers = words.answers(study).items()
    yield (
        "<dl>" + "".join(_tag("dt", n) + _tag("dd", "\n".join(own)) for n, own in answers) + "</dl>"
    )
    if not study.games:
        return
    even = 1 / len(study.seats)
    yield _tag("h2", "Seats") + _seat_chart([study], False) + _table(words.seat_rows(study))
    if len(study.length.counts) > 1:
        yield _tag("h2", "Length")
        yield plots.histogram(study.length.counts, "Games, by their number of moves")
    if (lead := study.lead) is not None:
        basis = (
            "the game's own evaluation"
            if lead.judged_by == "evaluate"
            else "random games from there"
        )
        yield _tag("h2", "The lead")
        yield _tag(
            "p",
            f"How often the leader goes on to win, in {lead.games} games, judged by {basis}.",
            "aside",
        )
        yield plots.curve(lead.leader_wins, even, "How much of the game has been played")
    yield from _moves(study) if study.moves else ()
    if study.ladder:
        yield _tag("h2", "Skill")
        yield _tag(
            "p",
            "How often a player wins among weaker ones. The dashed line is an even share.",
            "aside",
        )
        rows = [
            Row(
                f"{r.player} v {r.opponent.split(' at ')[-1]}",
                r.win_rate,
                r.win_rate_interval,
                words.is_better(study, r),
            )
            for r in study.ladder
        ]
        yield plots.intervals(rows, even, _PERCENT)


def body(study: Study) -> str:
    parts = [_tag("h1", words.title(study))]
    parts.append(
        _tag("p", f"{words.method(study)} Ranges and whiskers are 95% intervals.", "aside")
    )
    parts += _sections(study)
    if study.variants and all(each.games for each in study.variants):
        parts += [
            _tag("h2", "Variants"),
            _seat_chart(study.variants, True),
            _table(words.variant_rows(study)),
        ]
        others = (each for each in study.variants if each.options != study.options)
        parts += [_folded(words.title(each), "\n".join(_sections(each))) for each in others]
    return "\n".join(parts)


def page(study: Study) -> str:
    head = f'<meta charset="utf-8">{MARK}<meta name="viewport" content="width=device-width">'
    style = f"<style>{_STYLE}</style>"
    title = _tag("title", f"A study of {words.title(study)}")
    return f'<!doctype html>\n<html lang="en">{head}{title}{style}\n{body(study)}\n</html>\n'
