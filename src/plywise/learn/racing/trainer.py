"""Each round lets the candidates learn, and then races them."""

from __future__ import annotations

import itertools
import json
import logging
import math
import statistics
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from plywise.arena.duels import Duel, Pairing
from plywise.compiler.finding import rules_for
from plywise.core import identity
from plywise.core.game import Game, defines
from plywise.engines.hidden import ismcts
from plywise.engines.mcts.monte_carlo import suits_rave, usual_exploration
from plywise.engines.networks.judging import Judgement
from plywise.engines.networks.trained import Trained
from plywise.engines.playing.actor import Actor, Plan
from plywise.engines.run.executors import Dispatcher
from plywise.engines.search.methods import obstacle_to_alphabeta
from plywise.engines.search.recipe import FEATURES, NETWORK, Recipe
from plywise.engines.search.settings import Settings
from plywise.learn.racing.learners import Design, Learner
from plywise.learn.racing.race import Race
from plywise.learn.replay import Arrays, Replay
from plywise.learn.strength import move_seconds
from plywise.learn.suitability import require_learnable
from plywise.learn.team import Budget, Team
from plywise.learn.trainer import Lesson, Trainer
from plywise.learn.tuning import Tuner
from plywise.runtime.evaluation import Evaluation
from plywise.support import options
from plywise.support.errors import FormatError, LimitExceeded, Unsupported
from plywise.support.quiet import interpreting_unsaid

_REPLAY_BYTES, _WINDOW = 1 << 30, 0.4
_RACING_SHARE, _LAST_RACING_SHARE, _TUNING_SHARE = 0.1, 0.3, 0.2
_FULLY_RACED_SECONDS = 300
"""A longer run spends no more time on its race than one of this length."""
_WARMING_SHARE, _LAST_ROUND = 0.02, 0.8
_SPELLS_A_ROUND, _SHORTEST_SPELL, _DUELS_A_ROUND, _GAMES_A_RACE = 16, 0.25, 12, 200
_MEMORY = 16 << 20
_GUIDED = Recipe(NETWORK, finds_endings=False, rave=False, rivals=1)


class RacingTrainer(Trainer):
    advice = " Give it longer."

    def __init__(
        self,
        game: Game,
        threads: int,
        network: str | None = None,
        width: int | None = None,
        layers: int | None = None,
        simulations: int | None = None,
        inputs: str | None = None,
        variants: Sequence[Mapping[str, Any]] = (),
        weights: Any = None,
    ) -> None:
        self._game, self._threads, self.team = game, threads, Team(game, threads)
        self._simulations = simulations
        if simulations is not None:
            self._simulations = options.whole_number("simulations", simulations, 2)
        self._identity, is_open = identity.identity_of_rules(game), not defines(game, "observe")
        if weights is None:
            design = Design.checked(game, network, width, layers, inputs, variants)
        elif (width, layers, inputs) != (None,) * 3 or network not in (None, "convolutional"):
            raise FormatError("weights= settles the network, its width, its layers and its inputs.")
        else:
            design = Design.going_on(game, weights, variants)
        self._design = design
        require_learnable(game, may_hide=not design.is_convolutional)
        own = Judgement.of(game, None, None).evaluation
        self._profile = profile = rules_for(game, own).profile
        self.features, self._learner, self._tuner = (), None, None
        self.design = {"width": design.width}
        turns = [turn for each in enumerate(variants, 1) for turn in ((0, {}), each)]
        self._turns = itertools.cycle(turns or [(0, {})])  # Every other spell is the game's own.
        if design.is_convolutional:
            self.design |= {"layers": design.layers, "variants": repr(list(design.variants))}
        if is_open:
            self._learner = self._new_learner()
        if is_open and defines(game, "features"):
            with suppress(LimitExceeded):
                self._tuner = Tuner(game, threads)
                self._tuner.team = self.team
        kinds = self._learner_kinds()
        kinds += [Recipe(FEATURES, by_depth=True)] * bool(self._tuner)
        kinds += [Recipe(), *[Recipe(by_depth=True)] * (is_open and own.exists)]
        if obstacle_to_alphabeta(profile) is None:
            kinds += [replace(each, selective=True) for each in kinds if each.by_depth]
        self._race = Race(
            kinds, usual_exploration(suits_rave(profile)) if is_open else ismcts.EXPLORATION
        )
        for kind in kinds:  # Compiling should not count as time spent learning.
            Pairing(game, self._settings(self.weights(), kind), Settings(), 1)

    def _learner_kinds(self) -> list[Recipe]:
        if self._learner is None:
            return []
        mixed = Recipe(NETWORK, value_share=0.5, finds_endings=False)
        if self._design.is_convolutional:
            usual = replace(_GUIDED, priors=1.5, temperature=1.2, rivals=None)
            return [replace(usual, value_share=0.8), usual, mixed]
        kinds = [_GUIDED, replace(_GUIDED, finds_endings=True), mixed]
        kinds += [Recipe(NETWORK, value_share=0.0), Recipe(NETWORK, by_depth=True)]
        return kinds + [replace(mixed, patterns=True)] * ("patterns" in self._learner.arrays)

    def _settings(self, trained: Trained, recipe: Recipe) -> Settings:
        return Settings(weights=trained.weights_for(self._game, recipe.judge), recipe=recipe)

    def _new_learner(self) -> Learner | None:
        """There is none where the rules or their inputs run interpreted."""
        game, design = self._game, self._design
        try:
            inputs = design.inputs(game)
        except Unsupported:
            if design.source is not None or design.is_convolutional:
                raise
            return None
        rules = rules_for(game, Evaluation(inputs=inputs, by_network=True))
        learner = design.learner(game, rules.profile)
        with interpreting_unsaid():
            is_native = Actor(game, self._plan(learner, 1)).is_native
        if not is_native:
            why = rules.why_not_native({"inputs"})
            logging.getLogger("plywise").warning(
                "No network is trained, as it cannot run natively. %s", why or ""
            )
            return None
        self.features, self.replay = inputs.names, Replay(_REPLAY_BYTES, _WINDOW)
        return learner

    def _plan(self, learner: Learner, progress: float) -> Plan:
        """Until the network knows something, playouts value the leaves."""
        share = float(progress >= _WARMING_SHARE or self._design.start is not None)
        nodes = self._simulations or learner.simulations
        recipe = replace(_GUIDED, value_share=share, temperature=learner.temperature)
        own = Settings(nodes=nodes, memory=_MEMORY, weights=learner.network(), recipe=recipe)
        return learner.plan(own)

    def _teach_guide(self, seed: int, budget: Budget, progress: float, span: float) -> Lesson:
        """`span` is the share of the whole run that the budget is."""
        assert self._learner is not None and self.replay is not None
        began, games, positions, playing, losses = time.monotonic(), 0, 0, 0.0, list[float]()
        length = max(budget.seconds / _SPELLS_A_ROUND, _SHORTEST_SPELL)
        while (done := max((time.monotonic() - began) / budget.seconds, games / budget.games)) < 1:
            now, start = min(progress + done * span, 1), time.monotonic()
            count = min(budget.part(1 / _SPELLS_A_ROUND).games, budget.games - games)
            share, (number, variant) = self._learner.fitting_share, next(self._turns)
            plan, spell = self._plan(self._learner, now), Budget(length * (1 - share), count)
            played = self.team.self_play(plan, (seed + (games << 32)) % (1 << 62), spell, **variant)
            spent, shard = time.monotonic() - start, self._learner.shard_of(played, number)
            games, playing = games + played.games, playing + spent
            if len(shard["samples"]):
                self.replay.add(shard)
                positions, shards = (
                    positions + len(shard["samples"]),
                    list(self.replay.shards.values()),
                )
                fitting = math.inf if math.isinf(length) else spent / (1 / share - 1)
                given = shards, now, seed + games, fitting, self._threads, self.team.waiting
                losses.append(self._learner.fit(*given))
        return Lesson(games, positions, statistics.fmean(losses or [0]), playing)

    def _run_race(self, dispatcher: Dispatcher, seed: int, budget: Budget) -> int:
        """Gives the games played."""
        race, trained, seats = self._race, self.weights(), max(self._profile.players, 2)
        pace = move_seconds(self._profile, budget.seconds * dispatcher.size / _GAMES_A_RACE)
        deadline, playing, games = time.monotonic() + budget.seconds, list[Recipe](), 0
        part = budget.part(1 / _DUELS_A_ROUND).in_rounds(seats)

        race.age()
        for number in itertools.count():
            is_over = time.monotonic() > deadline or games + seats * len(playing) >= budget.games
            if not is_over and dispatcher.pending < dispatcher.size:
                playing.append(challenger := race.challenger(playing))
                sides = self._settings(trained, challenger), self._settings(trained, race.champion)
                dispatcher.send(Duel(*sides, seed + (number << 20), part.seconds, part.games, pace))
            elif dispatcher.pending:
                duel, scores = dispatcher.receive(self.team.waiting)
                playing.remove(duel.own.recipe)
                race.note(duel.own.recipe, duel.other.recipe, scores)
                games += seats * len(scores)
            else:
                break
        return games

    def learn(self, seed: int, budget: Budget, progress: float) -> Lesson:
        began, is_last = time.monotonic(), progress >= _LAST_ROUND
        racing = _LAST_RACING_SHARE if is_last else _RACING_SHARE
        if budget.seconds < math.inf:
            racing *= min(_FULLY_RACED_SECONDS * self.round_share / budget.seconds, 1)
        is_leading = self._race.champion.judge == FEATURES
        tuning = _TUNING_SHARE * (2 * is_leading or progress < 0.2) * bool(self._tuner)
        tuning = 1 - racing if self._tuner and not self._learner else tuning
        lesson = Lesson(0, 0, 0.0)
        if self._tuner and tuning:
            lesson = self._tuner.learn(seed, budget.part(tuning), progress)
        if self._learner is not None:
            own = budget.part(1 - racing - tuning)
            own = replace(own, games=max(budget.games - lesson.games, 1))
            taught = self._teach_guide(seed, own, progress, self.round_share)
            lesson = replace(taught, games=taught.games + lesson.games)
        with self.team.dispatcher() as dispatcher:
            raced = self._run_race(
                dispatcher, seed, budget.part(racing) if lesson.games else budget
            )
        if is_last:
            self._race.finish()
        return lesson if lesson.games else Lesson(raced, 0, 0.0, time.monotonic() - began)

    def state(self) -> Arrays:
        recipe = json.dumps(asdict(self._race.champion)).encode()
        parts = {
            "guide": self._learner and self._learner.arrays,
            "tuned": self._tuner and self._tuner.state(),
        }
        named = {f"{part}.{n}": a for part, own in parts.items() for n, a in (own or {}).items()}
        return named | {"champion": np.frombuffer(recipe, np.uint8)}

    def restore(self, arrays: Arrays) -> None:
        self._race.champion = Recipe(**json.loads(arrays["champion"].tobytes()))
        for part, owner in (("guide.", self._learner), ("tuned.", self._tuner)):
            if owner is not None:
                owner.restore(
                    {n.removeprefix(part): a for n, a in arrays.items() if n.startswith(part)}
                )

    def weights(self) -> Trained:
        return Trained.of(
            self._identity,
            asdict(self._race.champion),
            self._learner.network() if self._learner else None,
            self._tuner.weights() if self._tuner else None,
        )
