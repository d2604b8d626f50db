"""What a solve found, as terminal text."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.text import Text

from plywise.core.results import MoveResult, SolveProgress, SolveResult
from plywise.render.terminal import columns, labelled, plies_text

if TYPE_CHECKING:
    from plywise.engines.solve.graphs.solution import PlyCount


def _number(value: float) -> str:
    return f"{value:+.9g}" if value else "0"


def _worth(own: SolveResult | MoveResult, whole: SolveResult) -> str:
    """Only two opposed players without chance can be said to win or lose."""
    assert own.value is not None and own.values is not None
    text, values = _number(own.value), own.values
    if not whole.is_won_or_lost:
        everyone = f" (by seat: {', '.join(map(_number, values))})" * (len(values) > 1)
        return text + everyone + (f" in {plies_text(own.plies)}" if own.plies else "")
    if values[0] == values[1]:
        return f"{text} (a draw)"
    verb = "wins" if own.value == max(values) else "loses"
    length = f" {'in' if whole.shortest else 'within'} {plies_text(own.plies)}" if own.plies else ""
    return f"{text} ({verb}{length})"


def result(solved: SolveResult) -> Text:
    if not solved.moves:
        return Text("The game is over. Payoffs: " + ", ".join(f"{v:g}" for v in solved.values))
    best = solved.moves.get(solved.move)
    how = f"{solved.method}, {'native' if solved.native else 'interpreted'}"
    rows: dict[str, str | Text] = {
        "Best move": Text(best.name, "bold") if best else "none: chance is to move",
        "Value": _worth(solved, solved)
        + (f", to within {solved.error:.1g}" if solved.error else ""),
        "Proof": f"{solved.nodes:,} nodes in {solved.seconds:.2f} s ({how})",
    }
    lines = [labelled(rows)]
    if all(each.values is not None for each in solved.moves.values()):
        width = max(len(each.name) for each in solved.moves.values())
        lines += [
            Text(f"  {each.name:<{width}}  {_worth(each, solved)}")
            for each in solved.moves.values()
        ]
    return Text("\n").join(lines)


def progress(proven: SolveProgress) -> str:
    text = f"{proven.seconds:,.0f} s, {proven.nodes:,} nodes: {proven.stage}"
    if proven.low == proven.high:
        return f"{text}; the value is {_number(proven.low)}"
    if math.isinf(proven.low) and math.isinf(proven.high):
        return text
    return f"{text}; the value is from {_number(proven.low)} to {_number(proven.high)}"


def by_ply(counts: Sequence[PlyCount]) -> Text:
    rows = [(each.positions, each.won, each.drawn, each.lost) for each in counts]
    named = [
        *zip((each.ply for each in counts), rows, strict=True),
        ("All", tuple(map(sum, zip(*rows, strict=True)))),
    ]
    table = columns(
        ("Ply", "Positions", "Won", "Drawn", "Lost"),
        [(str(name), *(f"{n:,}" for n in row)) for name, row in named],
    )
    return Text.assemble(
        "Positions by the ply that first reaches them, as player 1 sees them:\n", table
    )


def seats(values: Sequence[float], advantages: Sequence[float]) -> Text:
    pairs = enumerate(zip(values, advantages, strict=True), 1)
    return columns(
        ("Seat", "Value", "Advantage"), [(str(seat), *map(_number, pair)) for seat, pair in pairs]
    )
