"""A study's answers in plain sentences, for the terminal and for the page."""

from __future__ import annotations

import math
from collections.abc import Sequence

from plywise.arena.matches.results import Interval
from plywise.arena.matches.statistics import wilson
from plywise.arena.studies.results import MoveFigures, Rung, Study

_CLOSE_ENOUGH, _NAMED, _FEWEST_GAMES = 0.05, 5, 30


def ranged(value: float, interval: Interval, form: str = ".1%") -> str:
    if not math.isfinite(interval[0]):
        return f"{value:{form}}"
    return f"{value:{form}} ({interval[0]:{form}} to {interval[1]:{form}})"


def options_text(study: Study) -> str:
    return ", ".join(f"{name}={value!s:.40}" for name, value in study.options.items())


def title(study: Study) -> str:
    return study.game + f" ({options_text(study)})" * bool(study.options)


def method(study: Study) -> str:
    of = f" of {study.planned:,}" * (study.games < study.planned)
    return (
        f"{study.games:,}{of} game{'s' * (study.planned != 1)}, with {study.player} in every seat."
    )


def _some(names: Sequence[str]) -> str:
    more = f"; and {len(names) - _NAMED} more" * (len(names) > _NAMED)
    return "; ".join(names[:_NAMED]) + more


def balance(study: Study) -> str:
    seats = study.seats
    if not study.has_winners:
        return f"The mean payoff is {ranged(seats[0].payoff, seats[0].payoff_interval, '.3g')}."
    even = 1 / len(seats)
    gap = max(abs(end - even) for seat in seats for end in seat.win_rate_interval)
    if uneven := [seat for seat in seats if seat.is_uneven]:
        seat = max(uneven, key=lambda each: each.win_rate)
        side = "is favoured" if seat.win_rate > even else "is at a disadvantage"
        rate = ranged(seat.win_rate, seat.win_rate_interval)
        return f"Player {seat.seat + 1} {side}, and wins {rate}. An even share is {even:.1%}."
    if (
        max(high - low for low, high in (seat.win_rate_interval for seat in seats))
        < 2 * _CLOSE_ENOUGH
    ):
        return (
            f"No seat is clearly favoured. Each is within {100 * gap:.1f} points of an even share."
        )
    return "There were too few games to tell if a seat is favoured. 1,000 tell it to 3 points."


def _draws(study: Study) -> str:
    return f"{ranged(study.draws, study.draws_interval)} of games are drawn."


def length(study: Study) -> str:
    own = study.length
    if own.shortest == own.longest:
        return f"Every game took {own.longest:,} move{'s' * (own.longest != 1)}."
    mean = ranged(own.mean, own.mean_interval, ".1f")
    return (
        f"A game takes {mean} moves on average. Nine in ten take {own.usual[0]} to {own.usual[1]}."
    )


def lead(study: Study) -> str:
    if (own := study.lead) is None or own.games < _FEWEST_GAMES // 2:
        return "There were too few games with a winner to follow the lead."
    decided = ranged(own.decided, own.decided_interval, ".0%")
    return (
        f"The lead changes {ranged(own.changes, own.changes_interval, '.1f')} times a game. The "
        f"winner takes it for good {decided} of the way through."
    )


def fares(study: Study, move: MoveFigures) -> str:
    """The advantage, in points of a win rate or else as a payoff."""
    if move.advantage is None or move.advantage_interval is None:
        return ""
    scale, form = (100, "+.1f") if study.has_winners else (1, "+.3g")
    low, high = move.advantage_interval
    return ranged(scale * move.advantage, (scale * low, scale * high), form)


def moves(study: Study) -> list[str]:
    clear = [move for move in study.moves if move.stands_out]
    strong = [move for move in clear if (move.advantage or 0) > 0]
    weak = sorted(set(clear) - set(strong), key=lambda move: move.advantage_interval[::-1])  # type: ignore[index]
    sentences = []
    for word, (first, *others) in [
        each for each in (("Strongest", strong), ("Weakest", weak)) if each[1]
    ]:
        how = f"gets {fares(study, first)} on the usual payoff"
        if study.has_winners:
            how = f"wins {first.win_rate:.0%}: {fares(study, first)} points on the usual"
        then = f" Next: {_some([move.name for move in others])}." * bool(others)
        sentences.append(f"{word}: {first.name}. Its chooser {how}.{then}")
    if not clear:
        is_early = study.games < 10 * _FEWEST_GAMES
        sentences.append(
            "There were too few games to single out a move." if is_early else "No move stands out."
        )
    for verdict in ("always chosen", "never chosen"):
        if names := [move.name for move in study.moves if move.verdict == verdict]:
            sentences.append(f"{verdict.capitalize()}: {_some(names)}.")
    return sentences


def is_better(study: Study, rung: Rung) -> bool:
    return rung.win_rate_interval[0] > 1 / len(study.seats)


def skill(study: Study) -> str:
    *doublings, last = study.ladder
    beats = "beats" if is_better(study, last) else "was not seen to beat"
    rate = ranged(last.win_rate, last.win_rate_interval, ".0%")
    text = f"The player {last.player} {beats} random play, and wins {rate}."
    if not (games := sum(rung.games for rung in doublings)):
        return text
    mean = sum(rung.win_rate * rung.games for rung in doublings) / games
    (low, high), even = wilson(mean, games), 1 / len(study.seats)
    verdict = (
        "More thinking pays."
        if low > even
        else "There were too few games to tell if more thinking pays."
    )
    verdict = (
        "More thinking gains little." if low <= even and high < even + _CLOSE_ENOUGH else verdict
    )
    rate = ranged(mean, (low, high), ".0%")
    return f"{verdict} Twice as much wins {rate}, where {even:.0%} is even. {text}"


def answers(study: Study) -> dict[str, list[str]]:
    """By the question that they answer."""
    if not study.games:
        return {"Games": ["No game was finished."]}
    found = {"Balance" if study.has_winners else "Payoff": [balance(study)]}
    found |= {"Draws": [_draws(study)]} if study.has_winners else {}
    found["Length"] = [length(study)]
    found |= {"Lead": [lead(study)]} if study.has_winners else {}
    found["Moves"] = moves(study)
    found |= {"Skill": [skill(study)]} if study.ladder else {}
    return found | ({"Notes": study.notes} if study.notes else {})


def seat_rows(study: Study) -> list[list[str]]:
    """With a header, as have the others."""
    rows = [["Seat", "Wins", "Payoff", "Its spread"]] + [
        [
            f"Player {seat.seat + 1}",
            ranged(seat.win_rate, seat.win_rate_interval),
            ranged(seat.payoff, seat.payoff_interval, ".3g"),
            f"{seat.payoff_spread:.3g}",
        ]
        for seat in study.seats
    ]
    return rows if study.has_winners else [[row[0], *row[2:]] for row in rows]


def variant_rows(study: Study) -> list[list[str]]:
    def figures(own: Study) -> dict[str, str]:
        strongest = next(
            (m.name for m in own.moves[:1] if m.stands_out and (m.advantage or 0) > 0), ""
        )
        seats = {
            f"Player {seat.seat + 1}": ranged(seat.win_rate, seat.win_rate_interval, ".0%")
            if own.has_winners
            else ranged(seat.payoff, seat.payoff_interval, ".3g")
            for seat in own.seats
        }
        return seats | {
            "Draws": f"{own.draws:.0%}" * own.has_winners,
            "Length": ranged(own.length.mean, own.length.mean_interval, ".1f"),
            "Lead changes": f"{own.lead.changes:.1f}" if own.lead else "",
            "Strongest": strongest,
        }

    columns = list(map(figures, study.variants))
    names = [name for name in max(columns, key=len) if any(each.get(name) for each in columns)]
    rows = [
        [options_text(own), *(each.get(name, "") for name in names)]
        for own, each in zip(study.variants, columns, strict=True)
    ]
    return [["Variant", *names], *rows]
