"""What the verbs share: the position that the arguments choose, and output."""

from __future__ import annotations

import dataclasses
import os
import time
from fractions import Fraction
from typing import Annotated, Any, Self

import typer
from rich.console import Console
from rich.text import Text

from plywise.core.game import Game
from plywise.core.history import advance_by_text
from plywise.core.notation import as_plain_data
from plywise.core.results import SearchResult, SolveResult
from plywise.formats.loading import load, load_onto
from plywise.support.errors import FormatError
from plywise.support.text import json_text, parse_value

GameSpec = Annotated[
    str,
    typer.Argument(
        metavar="GAME",
        help="A name, name:option=value,..., rules.py, rules.py:Class, or a saved game.",
        show_default=False,
    ),
]
Moves = Annotated[
    str,
    typer.Option(
        "--moves", help="Moves to play first, split by spaces or commas.", show_default=False
    ),
]
Position = Annotated[
    str | None, typer.Option("--position", help="The position, in the game's usual notation.")
]
Record = Annotated[
    str | None, typer.Option("--record", help="A saved game of these rules, to go on from.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Force = Annotated[
    bool, typer.Option("--force", help="Write over a file that is of another kind or game.")
]
Seed = Annotated[int | None, typer.Option("--seed", help="Makes random choices repeat.")]
MemorySize = Annotated[
    str | None, typer.Option("--memory", help="The memory budget, such as 512MB.")
]
Threads = Annotated[int, typer.Option("--threads", help="The most threads to use.")]
SearchMethod = Annotated[
    str,
    typer.Option(
        help="auto, minimax, alphabeta, expectiminimax, maxn, uct, mcts, puct, ismcts, sampling "
        "or specialist."
    ),
]
FaceUp = Annotated[bool, typer.Option("--face-up", help="Let every player see what is hidden.")]
EvaluationFile = Annotated[
    str | None, typer.Option(help="An evaluation: mine.py or mine.py:function.")
]
FeatureWeights = Annotated[
    str | None, typer.Option(help="Feature weights: a JSON file, or name=value,...")
]
NativeChoice = Annotated[
    str, typer.Option("--native", metavar="yes|no|require", help="Whether to compile the rules.")
]

out = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
err = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)

USER_ERROR, INTERRUPTED = 2, 130
_FIRST_LINE_SECONDS, _LINE_SECONDS = 1.0, 10.0


def open_game(spec: str, moves: str, position: str | None, record: str | None) -> Game:
    game = load(spec, **({} if position is None else {"position": position}))
    if record is not None:
        game = load_onto(game, record)
    return advance_by_text(game, moves) if moves.strip() else game


def read_evaluation(spec: str | None) -> Any:
    if spec is None:
        return None
    from plywise.arena.specs import load_evaluation

    return load_evaluation(spec)


def read_weights(text: str | None) -> dict[str, Any] | str | None:
    """`name=value,...` as a dict, or else the path of a file."""
    if not text or "=" not in text or os.path.isfile(text):
        return text
    weights: dict[str, Any] = {}
    rest = text.strip(" ,")
    while rest:  # A feature's name may have spaces and commas in it, which an option's may not.
        name, equals, rest = rest.partition("=")
        value, _, rest = rest.partition(",")
        if not equals or (name := name.strip()) in weights:
            raise FormatError(f"Write each weight once, as name=value, not {name!r}.")
        weights[name] = parse_value(value.strip())
    return weights


def print_json(fields: dict[str, Any]) -> None:
    print(json_text(fields, lambda n: float(n) if isinstance(n, Fraction) else as_plain_data(n)))


def result_fields(result: SearchResult | SolveResult) -> dict[str, Any]:
    fields = {field.name: getattr(result, field.name) for field in dataclasses.fields(result)}
    moves = {
        each.name: {
            "move": as_plain_data(move),
            **dataclasses.asdict(each),
            "line": as_plain_data(each.line),
        }
        for move, each in result.moves.items()
    }
    return (
        fields
        | {name: as_plain_data(fields[name]) for name in ("move", "line") if name in fields}
        | {"moves": moves}
    )


class LiveLine:
    """Progress: one line that is redrawn on a terminal, or in a log, a line now and then."""

    def __init__(self, text: str) -> None:
        self._status = err.status(Text(text))
        self._next_line = time.monotonic() + _FIRST_LINE_SECONDS

    def __enter__(self) -> Self:
        self._status.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._status.stop()

    def show(self, text: str) -> None:
        if err.is_terminal:
            self._status.update(Text(text))
        elif time.monotonic() > self._next_line:
            self._next_line = time.monotonic() + _LINE_SECONDS
            err.print(text)
