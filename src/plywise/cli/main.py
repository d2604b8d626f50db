"""The entry point, and how errors, warnings and Ctrl-C reach the user."""

from __future__ import annotations

import copy
import functools
import gc
import io
import sys
import warnings
from collections.abc import Callable
from typing import Annotated, Any

import typer

import plywise
from plywise.cli import (
    best,
    equilibrium,
    explain,
    export,
    grade,
    inspection,
    match,
    play,
    protocols,
    prove,
    ranges,
    serve,
    solve,
    study,
    train,
)
from plywise.cli.common import INTERRUPTED, USER_ERROR, err
from plywise.support.errors import (
    InterpretedWarning,
    MatchWarning,
    PlywiseError,
    RecordWarning,
    TrainingWarning,
)
from plywise.support.text import files_read
from plywise.support.tracebacks import user_frames

_OBJECTS_BETWEEN_COLLECTIONS = 200_000

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"max_content_width": 100},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"plywise {plywise.__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    """Search, solve, play and check adversarial games: the built-in ones, or your own rules.py."""


def _verb(function: Callable[..., None]) -> None:
    @functools.wraps(function)
    def guarded(**arguments: Any) -> None:
        files_read.set([])
        try:
            function(**arguments)
        except PlywiseError as error:
            err.print(f"Error: {error}", style="red")
            raise typer.Exit(USER_ERROR) from None
        except KeyboardInterrupt as interrupt:
            frames = [
                each
                for each in user_frames(interrupt)
                if not each.filename.startswith((sys.prefix, sys.base_prefix))
            ]
            err.print(
                "\nInterrupted"
                + (f" in {frames[-1].filename}, line {frames[-1].lineno}." if frames else ".")
            )
            raise typer.Exit(INTERRUPTED) from None
        finally:
            files_read.set(None)

    app.command()(guarded)


for _function in (
    inspection.games,
    best.best,
    play.play,
    solve.solve,
    serve.serve,
    match.match,
    study.study,
    grade.grade,
    explain.explain,
    explain.exercise,
    equilibrium.equilibrium,
    ranges.ranges,
    train.train,
    export.export,
    inspection.check,
    inspection.perft,
    solve.book,
    prove.prove,
    solve.endgames,
    inspection.replay,
    protocols.uci,
    protocols.gtp,
):
    _verb(_function)


def main(arguments: list[str] | None = None) -> None:
    usual = warnings.showwarning

    def show(message: Warning | str, category: type[Warning], *rest: Any, **more: Any) -> None:
        if issubclass(
            category, InterpretedWarning | MatchWarning | RecordWarning | TrainingWarning
        ):
            err.print(f"Warning: {message}", style="yellow")
        else:
            usual(message, category, *rest, **more)

    warnings.showwarning = show
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Not every terminal has card suits.
        if sys.platform == "win32":  # Its console has, but a file or a pipe would get a code page.
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Looking through modules for garbage would take much of a short run.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    gc.freeze()
    verb = (sys.argv[1:] if arguments is None else arguments)[:1]
    wanted = [each for each in app.registered_commands if [each.callback.__name__] == verb]  # type: ignore[union-attr]
    one = copy.copy(app)
    one.registered_commands = wanted or app.registered_commands  # Each takes time to set up.
    try:
        one(arguments, prog_name="plywise")
    finally:
        gc.freeze()  # The same, as Python exits.


def main_as_uci() -> None:
    """For GUIs that start an engine with no arguments."""
    main(["uci", *sys.argv[1:]])
