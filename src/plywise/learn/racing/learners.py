"""The network that training with no method learns, from its options."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from plywise.compiler.profile import Profile
from plywise.core.game import Game, defines
from plywise.core.inputs import Inputs
from plywise.engines.networks.encoding.encoding import inputs_of
from plywise.engines.search.methods import obstacle_to_alphabeta
from plywise.learn.racing.convolution_learner import ConvolutionLearner
from plywise.learn.racing.guide_learner import GuideLearner
from plywise.learn.team import varied
from plywise.support import options
from plywise.support.errors import FormatError, LimitExceeded, Unsupported, unknown

Learner = GuideLearner | ConvolutionLearner
_USUAL_WIDTHS, _MOST_WIDTHS = (
    {"dense": 128, "convolutional": 32},
    {"dense": 1 << 14, "convolutional": 256},
)
_USUAL_BLOCKS, _MOST_BLOCKS = 6, 40


def _at_most(name: str, given: Any, most: int) -> int:
    if (number := options.whole_number(name, given, 1)) > most:
        raise LimitExceeded(f"{name} can be at most {most:,}, not {number:,}.")
    return number


@dataclass(frozen=True)
class Design:
    network: str
    width: int
    layers: int | None
    source: str | None
    variants: Sequence[Mapping[str, Any]]

    @classmethod
    def checked(
        cls, game: Game, network: Any, width: Any, layers: Any, source: Any, variants: Any
    ) -> Design:
        has_board = defines(game, "board_inputs") and source in (None, "board")
        network = ("convolutional" if has_board else "dense") if network is None else network
        if network not in _USUAL_WIDTHS:
            raise unknown("network", network, _USUAL_WIDTHS)
        width = _at_most(
            "width", _USUAL_WIDTHS[network] if width is None else width, _MOST_WIDTHS[network]
        )
        if source == "features":
            raise Unsupported(
                "Features are tuned anyway. A network takes own, attributes, structure or board."
            )
        if network == "convolutional":
            layers = _at_most("layers", _USUAL_BLOCKS if layers is None else layers, _MOST_BLOCKS)
            source = "board" if has_board else source
        elif layers is not None or source == "board":
            raise FormatError("layers= and inputs=board are for network=convolutional.")
        if not isinstance(variants, list | tuple) or not all(isinstance(v, dict) for v in variants):
            raise FormatError("variants= takes a list of dicts, such as [{'size': 13}].")
        if variants and source != "board":
            raise Unsupported("variants= needs a convolutional network, and board_inputs().")
        return cls(network, width, layers, source, variants)

    @property
    def is_convolutional(self) -> bool:
        return self.network == "convolutional"

    def inputs(self, game: Game) -> Inputs:
        return inputs_of(
            game, self.source or ("own" if defines(game, "active_inputs") else "structure")
        )

    def learner(self, game: Game, profile: Profile) -> Learner:
        if self.layers is None:
            return GuideLearner(game, self.inputs(game), profile, self.width)
        if (obstacle := obstacle_to_alphabeta(profile)) is not None:
            raise Unsupported(
                f"A convolutional network cannot learn {type(game).__name__}: {obstacle[0]}."
            )
        games = [varied(game, each) for each in ({}, *self.variants)]
        return ConvolutionLearner(games, self.inputs(game), profile, (self.width, self.layers))
