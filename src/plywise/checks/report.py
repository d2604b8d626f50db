"""What `check` finds."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self


class Problem(str):
    """What is wrong, in plain words, with the moves that show it."""

    kind: str
    moves: tuple[Any, ...]
    is_error: bool
    """If false, answers are still right: they may only be slow, or weak."""
    line: int | None
    """Of an evaluation's file, where one line is to blame."""

    def __new__(
        cls,
        text: str,
        kind: str = "",
        moves: Sequence[Any] = (),
        is_error: bool = True,
        line: int | None = None,
    ) -> Self:
        problem = super().__new__(cls, text)
        problem.kind, problem.moves, problem.is_error = kind, tuple(moves), is_error
        problem.line = line
        return problem


@dataclass
class Report:
    name: str
    problems: list[Problem] = field(default_factory=list)
    native: bool = False
    players: int = 0
    chance: bool = False
    hidden_information: bool = False
    constant_sum: bool | None = None
    """Whether the payoffs of every ending had one sum. `None` if no game ended."""
    payoff_range: tuple[float, float] | None = None
    """The lowest and the highest seen."""
    branching: float = 0.0
    """The mean number of legal moves."""
    length: float = 0.0
    """The mean plies of the random games that ended."""
    log10_tree_size: float | None = None
    """Knuth's estimate of the positions in the game tree, if every random game ended."""
    games: int = 0
    unfinished: int = 0
    method: str | None = None
    """What `auto` picks."""
    state_bytes: int | None = None
    compile_seconds: float | None = None
    nanoseconds: dict[str, float] = field(default_factory=dict)
    """With `profile`: the mean cost of a call of each rule, dearest first."""
    attribute_bytes: dict[str, int] = field(default_factory=dict)
    """With `profile`: the size of each attribute in the native state, largest first."""

    @property
    def ok(self) -> bool:
        return not any(problem.is_error for problem in self.problems)

    def _facts(self) -> dict[str, str]:
        if not self.games:
            return {}
        kind = [
            f"{self.players} player{'s' * (self.players != 1)}",
            "chance" if self.chance else "no chance",
        ]
        kind.append("hidden information" if self.hidden_information else "perfect information")
        if self.constant_sum is not None and self.players > 1:
            kind.append("zero-sum" if self.constant_sum else "not zero-sum")
        facts = {"Kind": ", ".join(kind)}
        if self.payoff_range:
            facts["Payoffs"] = f"{self.payoff_range[0]:g} to {self.payoff_range[1]:g}"
        facts["Branching"] = f"{self.branching:.1f} moves a position"
        cut_off = f" ({self.unfinished} did not end)" if self.unfinished else ""
        ended = f"{self.length:.1f} plies" if self.games > self.unfinished else "unknown"
        facts["Length"] = (
            f"{ended}, over {self.games} random game{'s' * (self.games != 1)}{cut_off}"
        )
        if self.log10_tree_size is not None:
            small = self.log10_tree_size < 6
            size = (
                f"{float(f'{10**self.log10_tree_size:.2g}'):,.0f}"
                if small
                else f"10^{self.log10_tree_size:.0f}"
            )
            facts["Tree"] = f"about {size} positions"
        if self.method:
            facts["Search"] = self.method
        if self.native:
            facts["Rules"] = (
                f"native, compiled in {self.compile_seconds:.2f} s; a "
                f"position is {self.state_bytes} bytes"
            )
        elif self.compile_seconds is not None:
            facts["Rules"] = "interpreted"
        if self.nanoseconds:
            facts["Costs most"] = f"{next(iter(self.nanoseconds))}()"
            facts["A call"] = ", ".join(
                f"{rule} {cost:,.0f} ns" for rule, cost in self.nanoseconds.items()
            )
        if self.attribute_bytes:
            facts["State"] = ", ".join(
                f"{name} {size:,} B" for name, size in self.attribute_bytes.items()
            )
        return facts

    def __str__(self) -> str:
        lines = [self.name, *(f"  {label:<10} {text}" for label, text in self._facts().items())]
        lines += [
            f"{'Error' if problem.is_error else 'Warning'}: {problem}" for problem in self.problems
        ]
        return "\n".join(lines + ["No problems found."] * (not self.problems))
