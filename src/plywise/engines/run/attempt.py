"""One try at some work on a rules table, which rests on guesses about the rules."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

from plywise.compiler.rules import Rules
from plywise.core.game import Game
from plywise.engines.run.worker import Stopped
from plywise.runtime.abi import Fault
from plywise.runtime.table import RuleFault, Table


@dataclass
class Attempt:
    """A `with` block. Unless it then `is_sound`, open the rules again and repeat the work.

    A fault in the block raises the user's own error, or else widens the guess that failed.
    """

    rules: Rules
    table: Table
    game: Game
    needed: Collection[str]
    is_sound: bool = False
    fault: int | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> bool:
        if error is None:
            self.is_sound = self.rules.kept_its_tables(self.table, self.game)
        if not isinstance(error, RuleFault):
            return False
        if error.code == Fault.STOPPED:
            raise Stopped from None
        self.rules.recover(self.table, error, self.game, self.needed)
        self.fault = error.code
        return True
