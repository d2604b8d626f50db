"""A match's result as terminal text."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from rich.text import Text

from plywise.render.terminal import columns, labelled

if TYPE_CHECKING:
    from plywise.arena.matches.results import Interval, MatchResult, SequentialTest

_REASONS_SHOWN = 10


def _with_range(value: float, interval: Interval, form: str) -> str:
    return f"{value:{form}} ({interval[0]:{form}} to {interval[1]:{form}})"


def _test(test: SequentialTest) -> str:
    verdicts = {
        "H1": f"the gain is nearer {test.elo1:g} Elo than {test.elo0:g}",
        "H0": f"the gain is nearer {test.elo0:g} Elo than {test.elo1:g}",
    }
    said = f"{test.verdict}: {verdicts[test.verdict]}" if test.verdict else "undecided"
    return f"LLR {test.llr:.2f} of {test.bounds[0]:.2f} to {test.bounds[1]:.2f}, {said}"


def progress(result: MatchResult) -> str:
    text = (
        f"{len(result.games):,} games"
        if result.sprt
        else f"{len(result.games):,} of {result.planned:,} games"
    )
    if len(result.standings) > 2:
        text += f", led by {result.standings[0].name}"
    else:
        text += f", score {_with_range(result.score, result.score_interval, '.1%')}"
    text += f", {len(result.forfeits)} forfeited" * bool(result.forfeits)
    return f"{text}; {_test(result.sprt)}" if result.sprt else text


def _standings(result: MatchResult) -> Text:
    rated = len(result.standings) > 2
    header = ["Player", "Games", "Won", "Drawn", "Lost", "Score", "Payoff", *["Elo"] * rated]
    rows = [
        [
            each.name,
            *(f"{n:,}" for n in (each.games, each.wins, each.draws, each.losses)),
            f"{each.score:.1%}",
            f"{each.payoff:+.4g}",
            *[_with_range(each.elo, each.elo_interval, "+.0f")] * rated,
        ]
        for each in result.standings
    ]
    return columns(header, rows, left=[0])


def _forfeits(result: MatchResult) -> Text:
    counts = Counter((each.player, each.kind) for each in result.forfeits)
    first = {(each.player, each.kind): each for each in reversed(result.forfeits)}
    lines = [
        f"{name} forfeited {count} ({kind}). In game {first[name, kind].game}: "
        f"{first[name, kind].reason.strip()}"
        for (name, kind), count in counts.most_common(_REASONS_SHOWN)
    ]
    return Text("\n".join(lines + ["..."] * (len(counts) > _REASONS_SHOWN)), "yellow")


def summary(result: MatchResult) -> Text:
    rows: dict[str, str | Text] = {}
    if len(result.standings) <= 2:
        rows = {
            "For": Text(result.player, "bold"),
            "Score": _with_range(result.score, result.score_interval, ".1%"),
            "Elo": _with_range(result.elo, result.elo_interval, "+.0f"),
            "Payoff": _with_range(result.payoff, result.payoff_interval, "+.4g"),
        }
    rows["By seat"] = ", ".join(
        f"seat {each.seat + 1} scored {each.score:.1%}" for each in result.by_seat
    )
    if result.sprt:
        rows["SPRT"] = _test(result.sprt)
    return Text("\n\n").join(
        [_standings(result), labelled(rows), *[_forfeits(result)] * bool(result.forfeits)]
    )
