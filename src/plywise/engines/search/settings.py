"""The options of a search, checked."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import Any

from plywise.core.results import SearchResult
from plywise.engines.run.worker import Event
from plywise.engines.search.recipe import Recipe
from plywise.runtime.evaluation import Evaluator
from plywise.support import options
from plywise.support.errors import FormatError, unknown
from plywise.support.limits import MAX_THREADS
from plywise.support.storage import FilePath

DEFAULT_SECONDS = 1.0
_LOWEST = {"depth": 0, "nodes": 0, "threads": 1, "seed": 0, "batch": 1, "lines": 1}
GAINS = (
    "aspiration",
    "reductions",
    "null_move",
    "futility",
    "move_counts",
    "extensions",
    "exchanges",
)
"""Alpha-beta's, each of which can be switched by itself."""


@dataclass(frozen=True, init=False, repr=False, eq=False)
class CommonOptions:
    """Every method takes these. One that has no such part as a `table` ignores its switch."""

    method: str = "auto"
    seconds: float | None = None
    aim_seconds: float | None = None
    nodes: int | None = None
    threads: int = 1
    seed: int | None = None
    memory: int | str | None = None
    native: options.Native = True
    stop: Event | None = None
    on_progress: Callable[[SearchResult], object] | None = None
    all_moves: bool = False
    face_up: bool = False
    table: bool = True
    ordering: bool = True
    quiescence: bool = True
    batch: int = 16
    recipe: Recipe | None = None
    """From trained weights, or from a race. It is no option."""


@dataclass(frozen=True, init=False, repr=False, eq=False)
class DepthOptions:
    depth: int | None = None


@dataclass(frozen=True, init=False, repr=False, eq=False)
class EvaluationOptions:
    evaluate: Evaluator | None = None
    weights: Any = None
    """`Weights`, or a network."""


@dataclass(frozen=True, init=False, repr=False, eq=False)
class DeepeningOptions:
    deepening: bool | None = None


@dataclass(frozen=True, init=False, repr=False, eq=False)
class AlphaBetaOptions:
    lines: int = 1
    among: Sequence[Any] | None = None
    endgames: FilePath | None = None
    selective: bool | None = None
    aspiration: bool | None = None
    reductions: bool | None = None
    null_move: bool | None = None
    futility: bool | None = None
    move_counts: bool | None = None
    extensions: bool | None = None
    exchanges: bool | None = None


@dataclass(frozen=True, init=False, repr=False, eq=False)
class UcbOptions:
    exploration: float | None = None


@dataclass(frozen=True, init=False, repr=False, eq=False)
class PlayoutOptions:
    rave: bool | None = None


@dataclass(frozen=True, init=False, repr=False, eq=False)
class NetworkOptions:
    network: Callable[[Any, Any], tuple[Any, Any]] | None = None
    inputs: str | None = None


OPTIONS: dict[str, tuple[type, ...]] = {
    "minimax": (DepthOptions, EvaluationOptions, DeepeningOptions),
    "alphabeta": (DepthOptions, EvaluationOptions, DeepeningOptions, AlphaBetaOptions),
    "expectiminimax": (DepthOptions, EvaluationOptions, DeepeningOptions),
    "maxn": (DepthOptions, EvaluationOptions, DeepeningOptions),
    "uct": (UcbOptions, PlayoutOptions),
    "mcts": (EvaluationOptions, UcbOptions, PlayoutOptions),
    "puct": (UcbOptions, NetworkOptions),
    "ismcts": (EvaluationOptions, UcbOptions, DeepeningOptions),
    "sampling": (DepthOptions, EvaluationOptions, DeepeningOptions, UcbOptions),
    "specialist": (DeepeningOptions,),
}
"""Each method, and its own options."""
METHODS = ("auto", *OPTIONS)
MONTE_CARLO, BY_SAMPLES = ("uct", "mcts", "puct"), ("ismcts", "sampling", "specialist")
WITHOUT_DEPTH = tuple(method for method, own in OPTIONS.items() if DepthOptions not in own)


@dataclass(frozen=True)
class Settings(
    NetworkOptions,
    PlayoutOptions,
    UcbOptions,
    AlphaBetaOptions,
    DeepeningOptions,
    EvaluationOptions,
    DepthOptions,
    CommonOptions,
):
    """All that was asked for, since `auto` picks its method by that. docs/search.md has each."""

    @classmethod
    def checked(cls, **given: Any) -> Settings:
        if isinstance(given.get("seed"), int):
            given["seed"] %= 1 << 64
        options.check_names(given, (field.name for field in fields(cls) if field.name != "recipe"))
        given = {name: value for name, value in given.items() if value is not None}
        for name, lowest in _LOWEST.items():
            if name in given:
                given[name] = options.whole_number(name, given[name], lowest)
        for name in [field.name for field in fields(cls) if str(field.type).startswith("bool")]:
            if name in given:
                given[name] = options.switch(name, given[name])
        for name in ("seconds", "aim_seconds", "exploration"):
            if name in given:
                given[name] = options.duration(name, given[name])
        if given.get("exploration") == math.inf:
            raise FormatError("exploration must be finite.")
        given["threads"] = min(given.get("threads") or 1, MAX_THREADS)
        settings = cls(**given)
        if settings.method not in METHODS:
            raise unknown("method", settings.method, METHODS)
        options.check_watchers(settings.stop, settings.on_progress)
        if settings.network is not None and not callable(settings.network):
            raise FormatError(f"network= takes a function, not {settings.network!r}.")
        if settings.among is not None and (
            not isinstance(settings.among, list | tuple) or not settings.among
        ):
            raise FormatError(f"among= takes a list of one or more moves, not {settings.among!r}.")
        options.check_native(settings.native)
        options.memory_budget(settings.memory)
        return settings

    def given(self, *groups: type, even_if_off: bool = False) -> list[str]:
        """Those that were set, unless only to turn a part of alpha-beta off."""
        return [
            field.name
            for group in groups
            for field in fields(group)
            if (value := getattr(self, field.name)) is not field.default
            and (even_if_off or value is not False or group is not AlphaBetaOptions)
        ]

    def require_use_by(self, method: str) -> None:
        others = {*Settings.__bases__} - {CommonOptions, *OPTIONS[method]}
        if unused := sorted(self.given(*others)):
            raise FormatError(f"{method} has no use for {unused[0]}=.")

    @property
    def has_all_parts(self) -> bool:
        """Whether none is switched off, and only the best move is wanted."""
        return self.table and self.ordering and self.quiescence and not self.all_moves

    @property
    def budget(self) -> int:
        return options.memory_budget(self.memory)

    @property
    def is_timed(self) -> bool:
        return self.seconds is not None or self.aim_seconds is not None

    @property
    def may_be_cut_short(self) -> bool:
        return self.seconds is not None or self.nodes is not None or self.stop is not None

    @property
    def time_limit(self) -> float | None:
        """With no limit, minimax and a search without deepening go to the end of the game."""
        to_the_end = self.deepening is False or self.method == "minimax"
        unlimited = self.depth is None and not self.may_be_cut_short
        return self.usual_seconds if unlimited and not to_the_end else self.seconds

    @property
    def usual_seconds(self) -> float:
        return max(DEFAULT_SECONDS, self.aim_seconds or 0)
