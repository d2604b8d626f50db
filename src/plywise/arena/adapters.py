"""easyAI's and OpenSpiel's games as ours, and our players as theirs. Neither is imported first."""

from __future__ import annotations

import contextlib
import copy
import io
from collections.abc import Callable
from typing import Any

from plywise.arena.specs import player as make_player
from plywise.core.game import CHANCE, Game, Interpreted, defines
from plywise.core.values import clone
from plywise.support.errors import FormatError, IllegalMove, Unsupported


def _plain(move: Any) -> Any:
    move = move.tolist() if hasattr(move, "tolist") else move
    return tuple(map(_plain, move)) if isinstance(move, list | tuple) else move


class EasyAIGame(Game):
    utility_sum = 0

    def __init__(self, position: Any, scoring: Callable[[Any], float]) -> None:
        self.position, self.scoring = position, scoring

    def to_move(self) -> int:
        return int(self.position.current_player) - 1

    def is_over(self) -> bool:
        return bool(self.position.is_over())

    def legal_moves(self) -> list[Any]:
        return list(map(_plain, self.position.possible_moves()))

    def own_move(self, move: Any) -> Any:
        if not isinstance(move, tuple):
            return move
        return next(each for each in self.position.possible_moves() if _plain(each) == move)

    def play(self, move: Any) -> None:
        self.position.make_move(self.own_move(move))
        self.position.switch_player()

    def utility(self, player: int) -> float:
        score = self.scoring(self.position)
        return score if player == self.to_move() else -score

    def __str__(self) -> str:
        if not hasattr(self.position, "show"):
            return str(self.position)
        with contextlib.redirect_stdout(io.StringIO()) as shown:
            self.position.show()
        return shown.getvalue().strip("\n")


class ScoredEasyAIGame(EasyAIGame):
    def evaluate(self, player: int) -> float:
        return self.utility(player)


def _lost(position: Any) -> int:
    return -int(position.lose())


def from_easyai(game: Any, scoring: Callable[[Any], float] | None = None) -> EasyAIGame:
    """A copy of an easyAI position. As there, `scoring` is for the side to move."""
    if isinstance(game, type) or not all(
        hasattr(game, each) for each in ("possible_moves", "make_move", "current_player")
    ):
        raise FormatError(
            f"from_easyai() takes a position of an easyAI TwoPlayerGame, not {game!r:.80}."
        )
    if scoring is None and not hasattr(game, "scoring") and not hasattr(game, "lose"):
        raise Unsupported(
            f"{type(game).__name__} has no scoring(). Give scoring=, a function of the game."
        )
    position = copy.copy(game)
    if seats := getattr(game, "players", None):
        # Some games keep scores or places on their players, so only the engines are left behind.
        position.players = list(map(copy.copy, seats))
        for seat in position.players:
            getattr(seat, "__dict__", {}).pop("AI_algo", None)
    scoring = scoring or getattr(type(game), "scoring", None)
    return (
        ScoredEasyAIGame(clone(position), scoring)
        if scoring
        else EasyAIGame(clone(position), _lost)
    )


def as_easyai(
    player: Any = "auto", scoring: Callable[[Any], float] | None = None
) -> Callable[[Any], Any]:
    """For `easyAI.AI_Player`. The player is anything that `plywise.player` takes."""
    own = make_player(player)

    def choose(game: Any) -> Any:
        position = from_easyai(game, scoring)
        return position.own_move(own.choose(position))

    return choose


class OpenSpielGame(Game, Interpreted):
    def __init__(self, start: Any) -> None:
        game = start.get_game()
        self.state, self.players = start.clone(), game.num_players()
        self.utility_sum = game.utility_sum()

    def to_move(self) -> int:
        return CHANCE if self.state.is_chance_node() else max(int(self.state.current_player()), 0)

    def is_over(self) -> bool:
        return bool(self.state.is_terminal())

    def legal_moves(self) -> list[int]:
        return list(self.state.legal_actions())

    def chances(self) -> list[tuple[int, float]]:
        return list(self.state.chance_outcomes())

    def play(self, move: int) -> None:
        self.state.apply_action(move)

    def utility(self, player: int) -> float:
        return float(self.state.returns()[player])

    def key(self) -> tuple[int, ...]:
        """No shorter one is safe: a state's text need not show all of it."""
        return tuple(self.state.history())

    def move_name(self, move: int) -> str:
        return str(self.state.action_to_string(self.state.current_player(), move))

    def __str__(self) -> str:
        return str(self.state)


class ObservedOpenSpielGame(OpenSpielGame):
    def observe(self, player: int) -> str:
        return str(self.state.observation_string(player))


class InformedOpenSpielGame(OpenSpielGame):
    def observe(self, player: int) -> str:
        return str(self.state.information_state_string(player))

    def _information_set(self) -> str:
        """OpenSpiel's own, which may also hide how many moves were made."""
        return self.observe(self.to_move())


def _pyspiel() -> Any:
    try:
        import pyspiel
    except ImportError:
        raise Unsupported("This needs OpenSpiel: pip install open_spiel") from None
    return pyspiel


def from_openspiel(game: Any) -> Game:
    """An OpenSpiel game, its name, or one of its states. Moves are OpenSpiel's actions."""
    pyspiel = _pyspiel()
    if isinstance(game, pyspiel.State):
        return _from_state(game)
    if isinstance(game, str):
        try:
            game = pyspiel.load_game(game)
        except (pyspiel.SpielError, IndexError) as error:
            raise FormatError(
                f"OpenSpiel cannot load {game!r}: {str(error).partition(chr(10))[0]}"
            ) from None
    if not isinstance(game, pyspiel.Game):
        raise FormatError(
            f"from_openspiel() takes an OpenSpiel game, state or name, not {game!r:.80}."
        )
    return _starting_at(game.new_initial_state())


def _from_state(state: Any) -> Game:
    """With its history, unless that does not lead to it: then it was set up, and is a start."""
    with contextlib.suppress(IllegalMove):
        game: Any = from_openspiel(state.get_game()).after(*state.history())
        if _portrait(game.state) == _portrait(state):
            replayed: Game = game
            return replayed
    if defines(set_up := _starting_at(state), "observe"):
        raise Unsupported(
            "This OpenSpiel state was set up with its hidden cards in place, so a search would "
            "see them. Deal them by its chance actions instead."
        )
    return set_up


def _portrait(state: Any) -> tuple[Any, ...]:
    return state.serialize(), str(state), state.current_player(), state.legal_actions()


def _starting_at(start: Any) -> Game:
    kind, kinds = start.get_game().get_type(), _pyspiel().GameType
    if kind.dynamics != kinds.Dynamics.SEQUENTIAL:
        raise Unsupported(
            f"{kind.short_name} is not turn-based. For simultaneous moves, use "
            "pyspiel.convert_to_turn_based()."
        )
    if kind.chance_mode == kinds.ChanceMode.SAMPLED_STOCHASTIC:
        raise Unsupported(
            f"{kind.short_name} draws its own random numbers, so its chances cannot be listed."
        )
    if kind.information == kinds.Information.PERFECT_INFORMATION:
        return OpenSpielGame(start)
    if not (kind.provides_information_state_string or kind.provides_observation_string):
        raise Unsupported(
            f"{kind.short_name} hides information, but has no text for what a player sees."
        )
    return (
        InformedOpenSpielGame if kind.provides_information_state_string else ObservedOpenSpielGame
    )(start)


def as_openspiel(player: Any = "auto") -> Any:
    """A `pyspiel.Bot` for any seat. The player is anything that `plywise.player` takes."""
    own = make_player(player)

    class Bot(_pyspiel().Bot):  # type: ignore[misc]
        def step(self, state: Any) -> int:
            return int(own.choose(from_openspiel(state)))

        def restart(self) -> None:
            own.new_game()

        def restart_at(self, state: Any) -> None:
            own.new_game()

    return Bot()
