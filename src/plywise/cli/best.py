"""`plywise best`."""

from __future__ import annotations

from typing import Annotated, Any

import typer
from rich.text import Text

from plywise.cli.common import (
    AsJson,
    EvaluationFile,
    FaceUp,
    FeatureWeights,
    GameSpec,
    MemorySize,
    Moves,
    NativeChoice,
    Position,
    Record,
    SearchMethod,
    Seed,
    Threads,
    err,
    open_game,
    out,
    print_json,
    read_evaluation,
    read_weights,
    result_fields,
)
from plywise.core.blame import line_names
from plywise.core.results import SearchResult, even_share
from plywise.render import terminal
from plywise.support.text import parse_value

_PROGRESS_SECONDS = 0.25
_SIMULATING = ("uct", "mcts", "puct", "ismcts", "sampling", "specialist")


def _switch(name: str, what: str) -> Any:
    return typer.Option(f"--{name}/--no-{name}", help=f"Alpha-beta: {what}", show_default=False)


def best(
    game: GameSpec,
    seconds: Annotated[
        float | None, typer.Option(help="Time limit. With no limit given, 1.")
    ] = None,
    depth: Annotated[int | None, typer.Option(help="Depth limit, in plies.")] = None,
    nodes: Annotated[
        int | None, typer.Option(help="Limit on positions, or on simulations.")
    ] = None,
    method: SearchMethod = "auto",
    moves: Moves = "",
    position: Position = None,
    record: Record = None,
    evaluate: EvaluationFile = None,
    weights: FeatureWeights = None,
    all_moves: Annotated[
        bool, typer.Option("--all-moves", help="Give every move's value.")
    ] = False,
    table: Annotated[bool, _switch("table", "remember positions.")] = True,
    ordering: Annotated[bool, _switch("ordering", "try promising moves first.")] = True,
    quiescence: Annotated[
        bool, _switch("quiescence", "follow noisy moves past the horizon.")
    ] = True,
    deepening: Annotated[bool | None, _switch("deepening", "search each depth in turn.")] = None,
    selective: Annotated[
        bool | None, _switch("selective", "prune and reduce. On if the game has a margin.")
    ] = None,
    lines: Annotated[int, typer.Option(help="Alpha-beta: how many best lines to give.")] = 1,
    endgames: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Alpha-beta: an endgame database."),
    ] = None,
    face_up: FaceUp = False,
    threads: Threads = 1,
    seed: Seed = None,
    memory: MemorySize = None,
    native: NativeChoice = "yes",
    as_json: AsJson = False,
) -> None:
    """Find the best move. Ctrl-C gives the best so far."""
    from plywise.engines.searching import search

    start = open_game(game, moves, position, record)
    result = search(
        start,
        seconds=seconds,
        depth=depth,
        nodes=nodes,
        method=method.lower(),
        threads=threads,
        seed=seed,
        evaluate=read_evaluation(evaluate),
        weights=read_weights(weights),
        memory=memory,
        native=parse_value(native),
        on_progress=_Progress(),
        table=table,
        ordering=ordering,
        quiescence=quiescence,
        deepening=deepening,
        all_moves=all_moves,
        selective=selective,
        lines=lines,
        face_up=face_up,
        endgames=endgames,
    )
    if as_json:
        print_json(result_fields(result))
    else:
        out.print(terminal.board(start))
        _print_result(result, all_moves)
        for each in result.lines:
            worth = (
                f"{'wins' if (each.value or 0) > even_share(result.values) else 'loses'} in "
                f"{each.plies}"
                if each.plies
                else f"{each.value:+.4g}"
            )
            out.print(f"  {worth:<11}{' '.join(line_names(start, each.line[:12]))}")


class _Progress:
    """A line for each depth, but only a few a second once there are many."""

    def __init__(self) -> None:
        self._shown, self._last = 0, 0.0

    def __call__(self, result: SearchResult) -> None:
        early = self._shown < 30 and result.method not in _SIMULATING
        if early or result.seconds - self._last > _PROGRESS_SECONDS:
            self._shown, self._last = self._shown + 1, result.seconds
            err.print(terminal.progress(result))


def _print_result(result: SearchResult, all_moves: bool) -> None:
    if not result.moves:
        out.print(
            "The game is over. Payoffs: " + ", ".join(f"{value:g}" for value in result.values)
        )
        return
    rows: dict[str, str | Text] = {
        "Best move": Text(result.line_names[0], "bold")
        if result.line
        else "none: chance is to move"
    }
    rows["Value"] = terminal.value(result)
    if mix := [each for each in result.moves.values() if (each.probability or 0) >= 0.005]:
        rows["Mix"] = ", ".join(f"{each.name} {each.probability:.0%}" for each in mix)
    if len(result.line) > 1:
        rows["Line"] = terminal.line(result)
    how = (
        f"{result.method}, {'native' if result.native else 'interpreted'}"
        + ", interrupted" * result.interrupted
    )
    counted = "simulations" if result.method in _SIMULATING else "nodes"
    reach = "" if result.method in _SIMULATING else f"depth {result.depth}, "
    rows["Search"] = (
        f"{reach}{result.nodes:,} {counted} in {result.seconds:.2f} "
        f"s, {terminal.speed(result)} ({how})"
    )
    out.print(terminal.labelled(rows))
    if all_moves:
        width = max(len(each.name) for each in result.moves.values())
        for each in sorted(result.moves.values(), key=lambda m: (m.value is None, -(m.value or 0))):
            worth = "not reached" if each.value is None else f"{each.value + 0.0:+.4g}"
            out.print(
                f"  {each.name:<{width}}  {worth}"
                + (f"  {each.visits:,} visits" if each.visits else "")
            )
