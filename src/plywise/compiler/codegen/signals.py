"""How compiling ends early, and why compiled code gives up."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

TIGHT, GENEROUS, NO_INTS = range(3)
"""`Guesses.spread`."""


class Location(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}"


class CannotCompile(Exception):
    """The rules use something that has no native form."""

    def __init__(
        self, what: str, rewrite: str = "Write it more plainly.", location: Location | None = None
    ) -> None:
        super().__init__(what)
        self.what, self.rewrite, self.location = what, rewrite, location
        self.statement: Hashable = None
        """The user's statement that holds it, if it can be left out."""
        self.rule: str | None = None
        """The rule of the table that reaches it, where that is known."""

    def __reduce__(self) -> Any:
        return CannotCompile, (self.what, self.rewrite, self.location), {"rule": self.rule}

    @property
    def cause(self) -> Cause:
        return Cause("unsupported", (self.what, self.rewrite), self.location)

    def __str__(self) -> str:
        place = f"{self.location}: " if self.location else ""
        return f"{place}{self.what}. {self.rewrite}".rstrip()


class Unreachable(Exception):
    """Control cannot get past this point, as far as the types known so far say."""


class OutOfTime(Exception):
    """Compiling has used up its budget."""


class StartAgain(Exception):
    """The guesses changed in a way that voids what has been inferred."""


@dataclass(frozen=True)
class Cause:
    """What a fault code stands for."""

    kind: Literal["raise", "overflow", "too small", "outside", "sharing", "constant", "unsupported"]
    detail: Any = None
    """The exception's class, the overflowing operation, the constant's owners, or the reason."""
    location: Location | None = None


TOO_SMALL = Cause("too small")


@dataclass
class Guesses:
    """What the compiler assumes beyond the profile. A fault widens one and compiles again."""

    int_bits: dict[Hashable, int] = field(default_factory=dict)
    """The magnitude allowed to each operation that has overflowed."""
    all_int_bits: int = 63
    roominess: int = 0
    """How many times capacities and stored integers have been enlarged."""
    spread: int = TIGHT
    """How many times a key has fallen outside the domain that was guessed for it."""
    interns: bool = True
    """Whether the objects that never change are only those of the first position."""
    sharing: bool = False
    """Whether a position may hold one mutable object in two places."""
    written: set[str] = field(default_factory=set)
    """Attributes that the rules can write, though no profiled game changed them."""
    sort_moves: bool = False
    confine_moves: bool = False
    """Whether moves are held to nesting no deeper than those that were profiled."""
    reached: set[Hashable] = field(default_factory=set)
    """The faults of statements that do not compile, and that some game has reached."""

    def expect_other_values(self) -> None:
        """A position did not fit, though its types and sizes had all been seen."""
        self.spread, self.interns = max(self.spread, GENEROUS), False
