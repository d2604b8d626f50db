"""A study as one page of HTML, which needs no other file and runs no script."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from plywise.arena.studies.results import MoveFigures, Study
from plywise.render import pages
from plywise.render.pages import folded, table, tag
from plywise.render.studies import plots, words
from plywise.render.studies.plots import Row

MARK = '<meta name="generator" content="Plywise study">'
_CHARTED, _LISTED = 10, 500
_PERCENT = "{:.0%}".format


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
    yield tag("h2", "Moves and cards")
    yield tag(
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
    listed = table([header, *(_move_row(study, move) for move in study.moves[:_LISTED])])
    yield folded(
        f"All {len(study.moves):,}" if len(study.moves) <= _LISTED else f"The first {_LISTED}",
        listed,
    )


def _sections(study: Study) -> Iterator[str]:
    answers = words.answers(study).items()
    yield (
        "<dl>" + "".join(tag("dt", n) + tag("dd", "\n".join(own)) for n, own in answers) + "</dl>"
    )
    if not study.games:
        return
    even = 1 / len(study.seats)
    yield tag("h2", "Seats") + _seat_chart([study], False) + table(words.seat_rows(study))
    if len(study.length.counts) > 1:
        yield tag("h2", "Length")
        yield plots.histogram(study.length.counts, "Games, by their number of moves")
    if (lead := study.lead) is not None:
        basis = (
            "the game's own evaluation"
            if lead.judged_by == "evaluate"
            else "random games from there"
        )
        yield tag("h2", "The lead")
        yield tag(
            "p",
            f"How often the leader goes on to win, in {lead.games} games, judged by {basis}.",
            "aside",
        )
        yield plots.curve(lead.leader_wins, even, "How much of the game has been played")
    yield from _moves(study) if study.moves else ()
    if study.ladder:
        yield tag("h2", "Skill")
        yield tag(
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
    parts: list[str] = [tag("h1", words.title(study))]
    parts.append(tag("p", f"{words.method(study)} Ranges and whiskers are 95% intervals.", "aside"))
    parts += _sections(study)
    if study.variants and all(each.games for each in study.variants):
        parts += [
            tag("h2", "Variants"),
            _seat_chart(study.variants, True),
            table(words.variant_rows(study)),
        ]
        others = (each for each in study.variants if each.options != study.options)
        parts += [folded(words.title(each), "\n".join(_sections(each))) for each in others]
    return "\n".join(parts)


def page(study: Study) -> str:
    return pages.page(MARK, f"A study of {words.title(study)}", body(study))
