"""What `equilibrium` returns, and its stored file. docs/files.md gives the format."""

from __future__ import annotations

import functools
import itertools
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np

from plywise.core import services
from plywise.core.game import Game
from plywise.core.identity import described, identity_of, read_options
from plywise.core.overwriting import claim_picture, claim_stored
from plywise.core.services import Displayed
from plywise.core.view import Branches
from plywise.engines.equilibria.cfr import Training
from plywise.engines.equilibria.exact import Number, listed, tidy
from plywise.engines.equilibria.playing import branches_of
from plywise.engines.equilibria.sequences import sequences_of
from plywise.engines.equilibria.strategy import Strategy
from plywise.engines.equilibria.subgames import Threat, threats_in
from plywise.engines.equilibria.tree import NO_SET, Tree
from plywise.support import storage
from plywise.support.errors import FormatError, LimitExceeded
from plywise.support.limits import MAX_NODES_DRAWN
from plywise.support.storage import FilePath

KIND, VERSION = "strategy", 1


@dataclass(frozen=True, repr=False, eq=False)
class Equilibrium(Displayed):
    """What is costly to work out is found when it is first read."""

    strategy: Strategy
    method: str
    seconds: float = 0.0
    """The solver's, without `tree_seconds`."""
    tree_seconds: float = 0.0
    converged: bool = True
    """False if a limit, or Ctrl-C, ended CFR before it reached the exploitability asked for."""
    interrupted: bool = False
    _training: Training | None = field(default=None, kw_only=True)

    @property
    def payoffs(self) -> tuple[Number, ...]:
        """Fractions if `exact`, and else floats."""
        return self.strategy.payoffs

    @property
    def exact(self) -> bool:
        return self.strategy.exact

    @property
    def exploitability(self) -> Number:
        if (
            self.exact
            and self._tree.hides_information
            and sequences_of(self._tree).forgetful_set is not None
        ):
            return Fraction(0)  # It was found in the normal form, by trying every other plan.
        return self.strategy.exploitability

    @property
    def iterations(self) -> int:
        return self._training.iterations if self._training else 0

    @property
    def convergence(self) -> list[tuple[int, float]]:
        """The exploitability after so many iterations."""
        return list(self._training.convergence) if self._training else []

    @property
    def _tree(self) -> Tree:
        return self.strategy._tree

    @property
    def nodes(self) -> int:
        return len(self._tree)

    @property
    def information_sets(self) -> int:
        return len(self._tree.firsts)

    @functools.cached_property
    def _path(self) -> list[tuple[Any, str]]:
        tree, node, path = self._tree, 0, []
        while (turn := tree.turns[node]) is not None:
            odds = (
                turn.odds
                if tree.sets[node] == NO_SET
                else self.strategy._behaviour[tree.sets[node]]
            )
            if 1 not in odds:
                break
            path.append((turn.moves[action := odds.index(1)], turn.actions[action]))
            node = tree.children(node)[action]
        return path

    @property
    def path(self) -> list[Any]:
        """The moves that are played, as far as they are certain."""
        return [move for move, _ in self._path]

    @property
    def path_names(self) -> list[str]:
        return [name for _, name in self._path]

    @functools.cached_property
    def threats(self) -> list[Threat] | None:
        """What keeps it from being subgame perfect. `None` in floats, or with imperfect recall."""
        if self.method == "backward-induction":
            return []
        if not self.exact or sequences_of(self._tree).forgetful_set is not None:
            return None
        return threats_in(self._tree, self.strategy._behaviour)

    @property
    def subgame_perfect(self) -> bool | None:
        return None if self.threats is None else not self.threats

    def view(self) -> Branches:
        """The tree, with the actions that are played marked."""
        if self.nodes > MAX_NODES_DRAWN:
            raise LimitExceeded(
                f"The tree has {self.nodes:,} nodes, and up to {MAX_NODES_DRAWN:,} are drawn."
            )
        branches = branches_of(self._tree, behaviour=self.strategy._behaviour)
        return Branches(list(branches.values()), caption=f"Payoffs: {listed(self.payoffs)}")

    def svg(self) -> str:
        picture: str = services.equilibrium_svg(self.view())
        return picture

    def plot(self, path: FilePath | None = None, *, force: bool = False) -> Any:
        """The convergence of CFR as a Matplotlib figure, which is also saved if a path is given."""
        if not self.convergence:
            raise FormatError(
                f"There is no convergence to plot: {self.method} made no iterations. Ask for a "
                "method such as dcfr."
            )
        if path is not None:
            claim_picture(path, force)
        return services.plot_curve(
            self.convergence,
            "Iterations",
            "Exploitability",
            f"{self._tree.title}: {self.method}",
            path,
            logarithmic=True,
        )

    def save(self, path: FilePath, *, force: bool = False) -> None:
        """For `open_equilibrium`, the `equilibrium` player, or to go on from as a checkpoint."""
        claim_stored(path, KIND, self.strategy._start, force)
        odds, training = [each for own in self.strategy._behaviour for each in own], self._training
        details = {"method": self.method, "tree": self._tree.checksum, "converged": self.converged}
        arrays = {"probabilities": np.array(odds, float)}
        if self.exact:
            arrays["fractions"] = np.frombuffer(" ".join(map(str, odds)).encode(), np.uint8)
        if training is not None:
            details |= {"iterations": training.iterations, "random": training.random}
            arrays |= {
                "regrets": training.regrets,
                "sums": training.sums,
                "convergence": np.array(training.convergence, float).reshape(-1, 2),
            }
        storage.write(
            path,
            storage.Stored(KIND, VERSION, identity_of(self.strategy._start, True), details, arrays),
        )

    def __str__(self) -> str:
        return str(services.equilibrium_text(self).plain)

    def __repr__(self) -> str:
        return f"Equilibrium(payoffs=({listed(self.payoffs)}), method={self.method!r})"


def read_equilibrium(path: FilePath, start: Game, tree: Tree) -> Equilibrium:
    stored = storage.read(path, {KIND: VERSION})
    details, arrays = stored.details, stored.arrays
    if details["tree"] != tree.checksum:
        own = described(stored.game["name"], read_options(stored.game["options"]))
        raise FormatError(
            f"{path} is a strategy for {own}. This game's moves, odds, information or payoffs "
            "differ."
        )
    odds = iter(
        [tidy(Fraction(each)) for each in arrays["fractions"].tobytes().decode().split()]
        if "fractions" in arrays
        else arrays["probabilities"].tolist()
    )
    behaviour = [tuple(itertools.islice(odds, len(turn.actions))) for turn in tree.set_turns]
    training = None
    if "regrets" in arrays:
        convergence = [(int(count), found) for count, found in arrays["convergence"].tolist()]
        training = Training(
            arrays["regrets"].copy(),
            arrays["sums"].copy(),
            details["random"],
            details["iterations"],
            convergence,
        )
    return Equilibrium(
        Strategy(start, tree, behaviour),
        details["method"],
        converged=details["converged"],
        _training=training,
    )
