"""How a search is put together, where its user does not say."""

from __future__ import annotations

from dataclasses import dataclass

RULES, FEATURES, NETWORK = "rules", "features", "network"


@dataclass(frozen=True)
class Recipe:
    """A race finds a game's best. Stored players keep these fields, and `None` means as usual."""

    judge: str = RULES
    """Where estimates come from: the game's own evaluation, tuned features, or a network."""
    by_depth: bool = False
    """Alpha-beta or its kin."""
    selective: bool = False
    """Of alpha-beta. The fields below are for Monte Carlo search."""
    exploration: float | None = None
    rave: bool | None = None
    rivals: int | None = None
    """How many moves a playout draws, to play the one with the best averages."""
    patterns: bool = False
    """Whether a guide's patterns choose among them instead."""
    least_explained: float = 0.02
    """An evaluation that explains more of the playouts' variance replaces most of them."""
    finds_endings: bool = True
    """Whether a node's moves are all played as soon as it has any, to see which end the game."""
    priors: float = 1.0
    """The weight of a network's policy: PUCT's constant."""
    temperature: float = 1.0
    """Above 1, it evens the policy out."""
    value_share: float = 1.0
    """Of a network's value in a leaf's. The rest is a playout's."""

    @property
    def is_guided(self) -> bool:
        return self.judge == NETWORK and not self.by_depth

    def __str__(self) -> str:
        judge = {RULES: "its own evaluation", FEATURES: "tuned features", NETWORK: "a network"}
        if self.by_depth:
            return f"a {'selective ' * self.selective}search by depth, with {judge[self.judge]}"
        if not self.is_guided:
            return "Monte Carlo search" + f", with {judge[FEATURES]}" * (self.judge == FEATURES)
        values = {1.0: "values", 0.0: "playouts"}.get(self.value_share, "values, and playouts")
        values += " by patterns" * (self.patterns and self.value_share < 1)
        joint = ", and" if self.value_share == 0 else " and"
        return f"Monte Carlo search, with a network's priors{joint} {values}"
