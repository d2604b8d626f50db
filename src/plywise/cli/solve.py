"""`plywise solve`, `book` and `endgames`."""

from __future__ import annotations

import dataclasses
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.text import Text

from plywise.cli.cluster import Scheduler, executor_at
from plywise.cli.common import (
    AsJson,
    FaceUp,
    Force,
    GameSpec,
    LiveLine,
    MemorySize,
    Moves,
    NativeChoice,
    Position,
    Record,
    Threads,
    err,
    open_game,
    out,
    print_json,
    result_fields,
)
from plywise.core.game import Game
from plywise.core.results import SolveResult
from plywise.render import solutions, terminal
from plywise.support.errors import FormatError, LimitExceeded
from plywise.support.text import parse_value

if TYPE_CHECKING:
    from plywise.engines.solve.book_building import BookProgress

_METHODS = "auto, alphabeta, dfpn, retrograde, value-iteration or backward-induction."
Seconds = Annotated[float | None, typer.Option(help="Give up after this long.")]


def solve(
    game: GameSpec,
    moves: Moves = "",
    position: Position = None,
    record: Record = None,
    all_moves: Annotated[bool, typer.Option("--all-moves", help="Solve every move too.")] = False,
    everything: Annotated[
        bool, typer.Option("--all", help="Solve every position, and count them by ply.")
    ] = False,
    save: Annotated[
        str | None,
        typer.Option("--out", metavar="FILE", help="Solve every position, and store the solution."),
    ] = None,
    book: Annotated[
        str | None, typer.Option(metavar="FILE", help="A book or a stored solution to use.")
    ] = None,
    no_book: Annotated[
        bool, typer.Option("--no-book", help="Do without the game's own book.")
    ] = False,
    method: Annotated[str, typer.Option(help=_METHODS)] = "auto",
    shortest: Annotated[
        bool | None,
        typer.Option(help="Whether to prove the number of plies too.", show_default=False),
    ] = None,
    hooks: Annotated[
        bool,
        typer.Option(help="Whether to believe the game's bounds, symmetry and choice of moves."),
    ] = True,
    checkpoint: Annotated[
        str | None,
        typer.Option(
            metavar="FILE",
            help="Where to keep progress. By default, in the cache until the solve ends.",
        ),
    ] = None,
    endgames: Annotated[
        str | None, typer.Option(metavar="FILE", help="An endgame database to probe.")
    ] = None,
    face_up: FaceUp = False,
    seconds: Seconds = None,
    threads: Threads = 1,
    scheduler: Scheduler = None,
    split: Annotated[int, typer.Option(help="With --scheduler: the plies to a task.")] = 1,
    memory: MemorySize = None,
    native: NativeChoice = "yes",
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Prove who wins, and in how many plies. After Ctrl-C, the same command goes on."""
    if book is not None and no_book:
        raise FormatError("Give --book or --no-book, not both.")
    start = open_game(game, moves, position, record)
    common = {"seconds": seconds, "method": method, "memory": memory, "native": parse_value(native)}
    common["face_up"] = face_up
    if everything or save is not None:
        for flag, is_given in {
            "--scheduler": scheduler is not None,
            "--threads": threads != 1,
            "--book": book is not None,
            "--endgames": endgames is not None,
            "--checkpoint": checkpoint is not None,
        }.items():
            if is_given:
                raise FormatError(f"--all and --out fill one table in one go, and take no {flag}.")
        _solve_all(start, save, force, common, as_json)
        return
    own: dict[str, Any] = {
        "threads": threads,
        "all_moves": all_moves,
        "shortest": shortest,
        "hooks": hooks,
    }
    own |= {"book": book or not no_book, "split": split, "endgames": endgames}
    with executor_at(scheduler) as executor:
        result = _solve_one(start, checkpoint, force, common | own | {"executor": executor})
    if as_json:
        print_json(result_fields(result))
    else:
        out.print(terminal.board(start))
        out.print(solutions.result(result))


def _solve_one(
    start: Game, checkpoint: str | None, force: bool, options: dict[str, Any]
) -> SolveResult:
    from pathlib import Path

    from plywise.engines.solve import solving
    from plywise.engines.solve.checkpoints import usual_place

    split = options["split"] if options["executor"] else 0
    path = None if checkpoint is None else Path(checkpoint)
    if checkpoint is None and options["endgames"] is None:
        path = usual_place(start, options["hooks"], split)
    if path is not None and path.expanduser().is_file():
        err.print(f"Resuming from the checkpoint {path}", style="dim")
    try:
        with LiveLine("Solving") as line:
            result = solving.solve(
                start,
                checkpoint=path,
                on_progress=lambda p: line.show(solutions.progress(p)),
                **options,
            )
    except FormatError as error:
        if (
            (checkpoint is not None and not force)
            or path is None
            or str(path) not in str(error)
            or not path.expanduser().exists()
        ):
            raise
        path.expanduser().unlink()  # Nobody is refused over a file that they did not ask for.
        err.print("That checkpoint is of no use. Starting afresh.", style="dim")
        return _solve_one(start, checkpoint, force, options)
    except (KeyboardInterrupt, LimitExceeded):
        if path is not None and path.expanduser().is_file():
            err.print("The same command will resume from a checkpoint.", style="dim")
        raise
    if checkpoint is None and path is not None:
        path.unlink(missing_ok=True)
    return result


def _solve_all(
    start: Game, save: str | None, force: bool, options: dict[str, Any], as_json: bool
) -> None:
    from plywise.core.overwriting import claim_stored
    from plywise.engines.solve import solving
    from plywise.engines.solve.graphs.solution import SOLUTION

    if save is not None:
        claim_stored(save, SOLUTION, start, force)
    with LiveLine("Solving") as line:
        solution = solving.solve_all(
            start, on_progress=lambda p: line.show(solutions.progress(p)), **options
        )
    if save is not None:
        solution.save(save, force=force)
        err.print(f"Saved to {save}", style="dim")
    result, counts = solution.result(), solution.by_ply()
    if as_json:
        by_ply = [dataclasses.asdict(count) for count in counts]
        more = {"positions": len(solution), "by_ply": by_ply, "advantages": solution.advantages}
        print_json(result_fields(result) | more)
    else:
        out.print(terminal.board(start))
        out.print(
            Text("\n\n").join(
                [
                    solutions.result(result),
                    solutions.by_ply(counts),
                    solutions.seats(result.values, solution.advantages),
                ]
            )
        )


def book(
    game: GameSpec,
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="The book to make, or to go on with.")
    ],
    plies: Annotated[int, typer.Option(help="Cover every opening of this length.")] = 2,
    cost: Annotated[
        int, typer.Option(help="Keep the positions that take this many nodes to solve.")
    ] = 1_000_000,
    moves: Moves = "",
    position: Position = None,
    record: Record = None,
    seconds: Seconds = None,
    threads: Threads = 1,
    scheduler: Scheduler = None,
    memory: MemorySize = None,
    force: Force = False,
) -> None:
    """Make an opening book for the perfect player. After Ctrl-C, the same command goes on."""
    from plywise.engines.solve.book_building import build_book

    def words(p: BookProgress) -> str:
        counts = f"{p.solved:,} positions solved, {p.waiting:,} waiting, {p.kept:,} kept"
        return f"{counts}; {p.nodes:,} nodes in {p.seconds:,.0f} s"

    start = open_game(game, moves, position, record)
    with executor_at(scheduler) as executor, LiveLine("Solving") as line:
        done = build_book(
            start,
            file,
            plies=plies,
            cost=cost,
            seconds=seconds,
            threads=threads,
            executor=executor,
            memory=memory,
            force=force,
            on_progress=lambda p: line.show(words(p)),
        )
    out.print(f"{file}: {words(done)}")


def endgames(
    game: GameSpec,
    file: Annotated[str, typer.Argument(metavar="FILE", help="The database to make.")],
    pieces: Annotated[int, typer.Option(help="Cover every position with up to this many.")] = 4,
    threads: Annotated[int | None, typer.Option(help="One a core if not given.")] = None,
    memory: MemorySize = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Solve every position with few pieces. After Ctrl-C, the same command goes on."""
    from plywise.engines.endgames.building import build_endgames

    with LiveLine("Starting") as line:
        counts = build_endgames(
            open_game(game, "", None, None),
            file,
            pieces=pieces,
            threads=threads,
            memory=memory,
            force=force,
            on_progress=line.show,
        )
    if as_json:
        print_json(dataclasses.asdict(counts))
    else:
        out.print(
            f"{counts.positions:,} positions: {counts.won:,} won, {counts.drawn:,} drawn, "
            f"{counts.lost:,} lost, and the rest finished. It took {counts.seconds:.1f} s."
        )
    err.print(f"Saved to {file}. Use it as the player auto:endgames={file}", style="dim")
