"""`plywise ranges`."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Annotated, Any

import typer

from plywise.cli.common import AsJson, Force, LiveLine, MemorySize, err, out, print_json
from plywise.render import terminal
from plywise.support.errors import FormatError
from plywise.support.text import parse_value

if TYPE_CHECKING:
    from plywise.poker import Decision, Play, RangeSolution

_FIELDS = (
    *("values", "exploitability", "pot", "iterations", "converged", "interrupted"),
    *("nodes", "memory", "seconds"),
)


def _share(text: str) -> float:
    try:
        return float(text.strip().removesuffix("%")) / (100 if "%" in text else 1)
    except ValueError:
        raise FormatError(f"--target is a share of the pot, such as 0.3%, not {text!r}.") from None


def _accuracy(found: RangeSolution) -> str:
    return f"{found.exploitability:.3g}, or {found.exploitability / found.pot:.3%} of the pot"


def _play_fields(play: Play) -> dict[str, Any]:
    unknown = {"value": None, "values": None} if math.isnan(play.value) else {}
    return play._asdict() | unknown


def _fields(found: RangeSolution, decision: Decision) -> dict[str, Any]:
    return {name: getattr(found, name) for name in _FIELDS} | {
        "player": decision.player,
        "board": decision.board,
        "strategy": decision.strategy,
        "classes": {name: _play_fields(play) for name, play in decision.classes.items()},
        "hands": {name: _play_fields(play) for name, play in decision.hands.items()},
    }


def _show(found: RangeSolution, decision: Decision, lists_hands: bool) -> None:
    out.print(decision, end="\n\n")
    if lists_hands:
        rows = [
            (
                name,
                f"{play.weight:.2f}",
                *(f"{each:.0%}" for each in play.strategy.values()),
                f"{play.value:.2f}",
            )
            for name, play in sorted(decision.hands.items(), key=lambda pair: -pair[1].value)
        ]
        out.print(
            terminal.columns(("Hand", "Weight", *decision.strategy, "Value"), rows), end="\n\n"
        )
    summary = {
        "Values": ", ".join(
            f"{round(value / found.pot, 6) * found.pot + 0.0:.5g} for player {n}"
            for n, value in enumerate(found.values, 1)
        ),
        "Exploit": _accuracy(found) + " (short of the target)" * (not found.converged),
        "Work": f"{found.iterations:,} iterations over {found.nodes:,} nodes, in "
        f"{found.seconds:.2f} s and {found.memory / 2**20:,.1f} MB",
    }
    out.print(terminal.labelled(summary))


def ranges(
    board: Annotated[
        str, typer.Argument(metavar="BOARD", help="Three to five cards, such as Qs7h2h.")
    ],
    pot: Annotated[float, typer.Option(help="The pot as the street begins.")],
    stack: Annotated[str, typer.Option(help="What each has left, or both: 80,120.")],
    oop: Annotated[
        str, typer.Option(help="Player 1's range, out of position: QQ+,AKs,A5s:0.5.")
    ] = "any",
    ip: Annotated[str, typer.Option(help="Player 2's range, in position.")] = "any",
    bets: Annotated[str, typer.Option(help="Bet sizes: shares of the pot, or allin.")] = "50%,100%",
    raises: Annotated[
        str, typer.Option(help="Raise sizes, of the pot after a call; or none.")
    ] = "100%",
    turn_bets: Annotated[str | None, typer.Option(help="The turn's bets, if they differ.")] = None,
    river_bets: Annotated[str | None, typer.Option(help="The river's, if they differ.")] = None,
    max_raises: Annotated[int, typer.Option(help="On each street, after the bet.")] = 3,
    target: Annotated[
        str, typer.Option(help="The exploitability to stop at, of the pot.")
    ] = "0.3%",
    seconds: Annotated[float | None, typer.Option(help="Time limit.")] = None,
    iterations: Annotated[int | None, typer.Option(help="Limit on iterations.")] = None,
    moves: Annotated[
        str, typer.Option(help="Show the decision after these: 'check, raise 5'.")
    ] = "",
    lists_hands: Annotated[bool, typer.Option("--hands", help="List each hand too.")] = False,
    draw: Annotated[str | None, typer.Option(metavar="FILE", help="Draw the grid.")] = None,
    memory: MemorySize = None,
    threads: Annotated[int | None, typer.Option(help="By default, one for each core.")] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Solve a hold'em flop, turn or river, range against range. Ctrl-C gives the result so far."""
    from plywise import poker
    from plywise.core import overwriting
    from plywise.support import storage

    if draw is not None:
        overwriting.claim_picture(draw, force)
    spot: dict[str, Any] = {"pot": pot, "stack": parse_value(stack), "bets": bets, "raises": raises}
    spot |= {"turn_bets": turn_bets, "river_bets": river_bets, "max_raises": max_raises}
    spot |= {"memory": memory, "threads": threads}
    with LiveLine("Solving") as line:
        if moves.strip():  # A wrong move should not wait for the solve.
            poker.solve(board, (oop, ip), **spot, seconds=0).at(moves)
        found = poker.solve(
            board,
            (oop, ip),
            **spot,
            target=_share(target),
            seconds=seconds,
            iterations=iterations,
            on_progress=lambda now: line.show(f"Iteration {now.iterations:,}: {_accuracy(now)}"),
        )
    decision = found.at(moves)
    if draw is not None:
        storage.replace(draw, decision.svg().encode())
        err.print(f"Saved to {draw}", style="dim")
    if as_json:
        print_json(_fields(found, decision))
    else:
        _show(found, decision, lists_hands)
