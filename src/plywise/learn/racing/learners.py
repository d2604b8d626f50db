"""The network that training with no method learns, from its options."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from plywise.compiler.profile import Profile
from plywise.core import identity
from plywise.core.game import Game, defines
from plywise.core.inputs import Inputs
from plywise.core.payoffs import outcome
from plywise.engines.networks.convolutional.network import ConvolutionalNetwork, profile_for
from plywise.engines.networks.encoding.encoding import inputs_of
from plywise.engines.networks.judging import looked_up
from plywise.engines.search.methods import obstacle_to_alphabeta
from plywise.learn.racing.convolution_learner import ConvolutionLearner
from plywise.learn.racing.guide_learner import GuideLearner
from plywise.learn.team import varied
from plywise.learn.trainer import MOST_UNITS, checked_size
from plywise.support.errors import FormatError, Unsupported, unknown

Learner = GuideLearner | ConvolutionLearner
_USUAL_WIDTHS, _MOST_WIDTHS = (
    {"dense": 128, "convolutional": 32},
    {"dense": MOST_UNITS, "convolutional": 256},
)
_USUAL_BLOCKS, _MOST_BLOCKS = 6, 40


@dataclass(frozen=True)
class Design:
    width: int
    layers: int | None
    """`None` for a dense network."""
    source: str | None
    variants: Sequence[Mapping[str, Any]]
    start: ConvolutionalNetwork | None = None
    """The weights to go on from."""

    @classmethod
    def going_on(cls, game: Game, weights: Any, variants: Any) -> Design:
        start = getattr(looked_up(game, weights), "guide", None)
        if not isinstance(start, ConvolutionalNetwork):
            raise FormatError("To go on from weights=, they must hold a convolutional network.")
        shape = start.arrays["biases"].shape[1], len(start.arrays["filters"]) // 2
        own = cls.checked(game, "convolutional", *shape, start.inputs(game).source, variants)
        return replace(own, start=start)

    @classmethod
    def checked(
        cls, game: Game, network: Any, width: Any, layers: Any, source: Any, variants: Any
    ) -> Design:
        has_board = defines(game, "board_inputs") and source in (None, "board")
        network = ("convolutional" if has_board else "dense") if network is None else network
        if network not in _USUAL_WIDTHS:
            raise unknown("network", network, _USUAL_WIDTHS)
        width = checked_size(
            "width", _USUAL_WIDTHS[network] if width is None else width, _MOST_WIDTHS[network]
        )
        if source == "features":
            raise Unsupported(
                "Features are tuned anyway. A network takes own, attributes, structure or board."
            )
        if network == "convolutional":
            layers = checked_size(
                "layers", _USUAL_BLOCKS if layers is None else layers, _MOST_BLOCKS
            )
            source = "board" if has_board else source
        elif layers is not None or source == "board":
            raise FormatError("layers= and inputs=board are for network=convolutional.")
        if not isinstance(variants, list | tuple) or not all(isinstance(v, dict) for v in variants):
            raise FormatError("variants= takes a list of dicts, such as [{'size': 13}].")
        if variants and source != "board":
            raise Unsupported("variants= needs a convolutional network, and board_inputs().")
        return cls(width, layers, source, [dict(sorted(v.items())) for v in variants])

    @property
    def is_convolutional(self) -> bool:
        return self.layers is not None

    def inputs(self, game: Game) -> Inputs:
        return inputs_of(
            game, self.source or ("own" if defines(game, "active_inputs") else "structure")
        )

    def learner(self, game: Game, profile: Profile) -> Learner:
        if self.layers is None:
            return GuideLearner(game, self.inputs(game), profile, self.width)
        games = [varied(game, each) for each in ({}, *self.variants)]
        for own, variant in zip(games, ({}, *self.variants), strict=True):
            name = identity.described(type(game).__name__, dict(variant)).removesuffix("()")
            if outcome(own) is not None:
                raise Unsupported(f"There is nothing to learn in {name}: the game is over.")
            if obstacle := obstacle_to_alphabeta(profile_for(own, self.inputs(own))):
                raise Unsupported(f"A convolutional network cannot learn {name}: {obstacle[0]}.")
        learner = ConvolutionLearner(games, self.inputs(game), (self.width, self.layers))
        if self.start is not None:
            learner.start_from(self.start.arrays)
        return learner
