"""`plywise games`, `perft`, `check` and `replay`."""

from __future__ import annotations

import dataclasses
import inspect
import sys
import time
from contextlib import redirect_stdout
from typing import Annotated, Any

import typer
from rich.text import Text

from plywise.cli.common import (
    AsJson,
    EvaluationFile,
    GameSpec,
    LiveLine,
    MemorySize,
    Moves,
    NativeChoice,
    Position,
    Record,
    err,
    open_game,
    out,
    print_json,
    read_evaluation,
)
from plywise.core.notation import as_plain_data
from plywise.games.catalogue import CLASSES, built_in, summary_of
from plywise.support.errors import FormatError
from plywise.support.text import parse_value

_DEFAULT_DEPTH = 5


def games(as_json: AsJson = False) -> None:
    """List the built-in games and their options."""
    listing = {}
    for name in CLASSES:
        cls = built_in(name)
        parameters = list(inspect.signature(cls.__init__).parameters.values())[1:]
        options = {each.name: each.default for each in parameters if each.name != "position"}
        listing[name] = {"description": summary_of(cls), "options": options}
    if as_json:
        print_json(listing)
        return
    width = max(map(len, listing)) + 2
    for name, entry in listing.items():
        out.print(Text.assemble((name.ljust(width), "bold"), str(entry["description"])))
        given = [f"{option}={value}".replace(" ", "") for option, value in entry["options"].items()]  # type: ignore[attr-defined]
        if given:
            out.print(
                " " * width + f"{name}:{','.join(given)}".replace("(", "").replace(")", ""),
                style="dim",
            )


def perft(
    game: GameSpec,
    plies: Annotated[
        int | None,
        typer.Argument(metavar="[DEPTH]", help="The same as --depth.", show_default=False),
    ] = None,
    depth: Annotated[
        int | None,
        typer.Option(help=f"The length of the sequences: {_DEFAULT_DEPTH} if not given."),
    ] = None,
    moves: Moves = "",
    position: Position = None,
    record: Record = None,
    memory: MemorySize = None,
    native: NativeChoice = "yes",
    as_json: AsJson = False,
) -> None:
    """Count the move sequences of a given length."""
    from plywise.engines.counting import perft as count_sequences

    if None not in (plies, depth) and plies != depth:
        raise FormatError(f"The depth is given twice: {plies} and {depth}.")
    depth = next((each for each in (depth, plies) if each is not None), _DEFAULT_DEPTH)
    start, compiled = open_game(game, moves, position, record), parse_value(native)
    count_sequences(
        start, min(depth, 1), memory=memory, native=compiled
    )  # Compiles, off the clock.
    began = time.perf_counter()
    with err.status("Counting") as status:
        count = count_sequences(
            start,
            depth,
            memory=memory,
            native=compiled,
            on_progress=lambda n: status.update(f"Counted {n:,}"),
        )
    seconds = time.perf_counter() - began
    if as_json:
        print_json({"depth": depth, "count": count, "seconds": seconds})
    else:
        err.print(f"depth {depth}, {seconds:.3f} s", style="dim")
        print(count)


def check(
    game: GameSpec,
    games: Annotated[int, typer.Option(help="How many random games to play.")] = 200,
    seconds: Annotated[float, typer.Option(help="Play no more games after this long.")] = 5.0,
    seed: Annotated[int, typer.Option(help="Which random games.")] = 0,
    profile: Annotated[
        bool, typer.Option("--profile", help="Also say what makes the rules slow.")
    ] = False,
    evaluate: EvaluationFile = None,
    moves: Moves = "",
    position: Position = None,
    record: Record = None,
    as_json: AsJson = False,
) -> None:
    """Test a game's rules on random games, and describe it. Exits with 1 if they have errors."""
    from plywise.checks.checking import check as check_rules

    start = open_game(game, moves, position, record)
    with err.status("Playing random games"), redirect_stdout(sys.stderr):
        function = read_evaluation(evaluate)
        report = check_rules(
            start, games=games, seed=seed, seconds=seconds, profile=profile, evaluate=function
        )
    if as_json:
        fields = {field.name: getattr(report, field.name) for field in dataclasses.fields(report)}
        details = [
            {
                "kind": p.kind,
                "moves": as_plain_data(p.moves),
                "is_error": p.is_error,
                "line": p.line,
            }
            for p in report.problems
        ]
        print_json({"ok": report.ok, **fields, "details": details})
    else:
        text = Text(str(report))
        for pattern, style in (
            (r"\A.*", "bold"),
            ("^Error:", "bold red"),
            ("^Warning:", "bold yellow"),
            ("^No problems.*", "green"),
        ):
            text.highlight_regex(f"(?m){pattern}", style)
        out.print(text)
    if not report.ok:
        raise typer.Exit(1)


def replay(
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="A PGN, PDN, SGF, PBN, PHH, MAT or EPD file.")
    ],
    as_json: AsJson = False,
) -> None:
    """Replay every game of a file, and report faulty ones."""
    from plywise.formats.saving import read_records

    games: list[dict[str, Any]] = []
    with LiveLine("Replaying") as line:
        for each in read_records(file):
            games.append(
                {
                    "number": each.number,
                    "tags": each.tags,
                    "plies": len(each.moves),
                    "result": each.result,
                    "error": each.error,
                    "warnings": each.warnings,
                }
            )
            line.show(f"Game {each.number:,}")
    if not games:
        raise FormatError(f"{file} has no games.")
    doubts = [text for each in games for text in each["warnings"]]
    faults = [str(each["error"]) for each in games if each["error"]]
    if as_json:
        print_json({"games": games})
    else:
        out.print(
            "\n".join(
                [*doubts, *faults, f"{len(games) - len(faults):,} of {len(games):,} games replay."]
            )
        )
    if faults:
        raise typer.Exit(1)
