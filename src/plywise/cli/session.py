"""Games at the terminal, between a person and the computer."""

from __future__ import annotations

import contextlib
import random
import sys
from typing import Any

from rich.text import Text

from plywise.arena.fairness import Screen, look_alike, with_history
from plywise.arena.players import RandomPlayer
from plywise.arena.specs import player
from plywise.cli.common import err, out
from plywise.core import contract, overwriting
from plywise.core.blame import blaming
from plywise.core.game import CHANCE, Game, defines, hides_state
from plywise.core.history import Walk, bare_copy, legal_moves
from plywise.core.notation import list_moves, name_of, short_list
from plywise.core.payoffs import agreed_outcome
from plywise.core.player import Player
from plywise.engines.searching import search
from plywise.formats.notations import format_of_file
from plywise.formats.saving import dumps
from plywise.render import terminal
from plywise.support import storage
from plywise.support.errors import (
    FormatError,
    IllegalMove,
    LimitExceeded,
    Resigned,
    RulesError,
    Unsupported,
)

DEFAULT_LEVEL = 6
_HINT_SECONDS = 0.5
_HELP = "Type a move, or: moves, hint, undo, level N, save FILE, help, quit."


class _Quit(Exception):
    pass


class Session:
    def __init__(self, game: Game, seat: int, opponent: str, seed: int | None) -> None:
        self.game, self.seat, self.seed = game, seat, seed
        self.players = contract.player_count(game)
        self.rng = random.Random(seed)
        self.opponents = self._seated(opponent)
        self.adviser = self._make(f"auto:seconds={_HINT_SECONDS}")
        self.dice = RandomPlayer(seed)
        self.before: Game | None = None
        self.own_turns: list[Game] = []

    @property
    def viewer(self) -> int | None:
        """The seat from which information is hidden, if any is."""
        return self.seat if self.seat >= 0 and defines(self.game, "observe") else None

    def _make(self, spec: str) -> Player:
        return player(spec, **({} if self.seed is None else {"seed": self.seed}))

    def _seated(self, spec: str) -> list[tuple[Player, Screen]]:
        """In a hidden game each seat has its own, or one player would know all the hands."""
        count = self.players if defines(self.game, "observe") else 1
        made = [self._make(spec) for _ in range(count)]
        for number, each in enumerate(made[1:] if self.seed is not None else (), 1):
            each.reseed(hash((self.seed, number)))
        return [(each, Screen(each)) for each in made]

    def _dismiss(self) -> None:
        for opponent, _ in self.opponents:
            opponent.close()

    def run(self, games: int) -> None:
        """After each game the person moves to the next seat."""
        if sys.stdin.isatty():
            with contextlib.suppress(ImportError):
                import readline  # noqa: F401  It gives input() line editing.
        start, total = self.game, 0.0
        with contextlib.suppress(_Quit), contextlib.ExitStack() as leaving:
            leaving.callback(self._dismiss)
            for number in range(1, games + 1):
                payoffs = self._play(start, _HELP * (number == 1))
                if games > 1 and self.seat >= 0:
                    total += payoffs[self.seat]
                    out.print(f"Your total after game {number} of {games}: {total:+g}\n")
                    self.seat = (self.seat + 1) % self.players

    def _play(self, start: Game, advice: str) -> tuple[float, ...]:
        self.game, self.before, self.own_turns = start, None, []
        for opponent, _ in self.opponents:
            opponent.new_game()
        if self.seat >= 0:
            you = self._name(self.seat, plainly=True)
            out.print(Text.assemble("You are ", you, f". {advice}".rstrip()))
        try:
            while (payoffs := agreed_outcome(self.game)) is None:
                self._turn()
        except Resigned:
            out.print("The computer resigns.", style="bold")
            raise _Quit from None
        self._show_board()
        out.print(self._verdict(payoffs), style="bold")
        return payoffs

    def _name(self, seat: int, plainly: bool = False) -> Text:
        name = f"player {seat + 1}" if plainly else f"Player {seat + 1}"
        return Text(name, terminal.player_style(seat))

    def _show_board(self) -> None:
        out.print()
        out.print(terminal.board(self.game, self.before, self.viewer))

    def _turn(self) -> None:
        with blaming(self.game):
            mover = contract.mover(bare_copy(self.game), self.players)
        if mover == CHANCE:
            self._announce(Text("Chance:"), self.dice.choose(self.game), is_choice=False)
        elif mover == self.seat:
            self._show_board()
            self._ask()
        else:
            if self.seat < 0:
                self._show_board()
            opponent, screen = self.opponents[mover % len(self.opponents)]
            with err.status("Thinking"):
                move = opponent.choose(screen.position(self.game, mover, self.rng))
            self._announce(Text.assemble(self._name(mover), " plays"), move)

    def _announce(self, who: Text, move: Any, is_choice: bool = True) -> None:
        name = name_of(bare_copy(self.game), move)
        if self._make_move(move):
            return
        if self.viewer is not None and self.before is not None:
            told = terminal.announcement(self.before, move, self.viewer)
            if told is None:
                old, new = (
                    terminal.observed(each, self.viewer) for each in (self.before, self.game)
                )
                told = f"(you see: {new})" if new and new != old else "(unseen)" * is_choice
            name = told
        if not name and not is_choice:
            return
        out.print(Text.assemble(who, " ", (name, "bold")))

    def _make_move(self, move: Any) -> bool:
        """True if the game is one of rounds, whose moves are told here when all have chosen."""
        names = None if self.viewer is None else terminal.revealed(self.game, move)
        self.before, self.game = self.game, self.game.after(move)
        for seat, name in (names or {}).items():
            who = ["Chance:"] if seat == CHANCE else [self._name(seat), " plays"]
            if seat != self.seat:
                out.print(Text.assemble(*who, " ", (name, "bold")))
        return names is not None

    def _ask(self) -> None:
        """Returns once the position has changed."""
        game = self.game
        if len(short_list(bare_copy(game), moves := legal_moves(game))) <= 12:
            out.print(f"Moves: {list_moves(bare_copy(game), moves)}", style="dim")
        while self.game is game:
            try:
                typed = input("Your move: ").strip()
            except EOFError:
                out.print()
                raise _Quit from None
            try:
                self._obey(typed)
            except (IllegalMove, FormatError, LimitExceeded, Unsupported) as error:
                out.print(str(error), style="yellow")

    def _obey(self, typed: str) -> None:
        command, _, argument = typed.partition(" ")
        action = getattr(self, f"_do_{command.lower()}", None) if command else self._do_help
        try:  # A game's own move comes first, should it be called "undo" or "quit".
            move = Walk(self.game).find(typed)
        except IllegalMove:
            if action is None:
                raise
            action(argument.strip())
        else:
            self.own_turns.append(self.game)
            self._make_move(move)

    def _do_help(self, _: str) -> None:
        out.print(_HELP)

    def _do_moves(self, _: str) -> None:
        out.print(list_moves(bare_copy(self.game), legal_moves(self.game)))

    def _do_hint(self, _: str) -> None:
        if self.viewer is not None:
            out.print(f"Hint: {name_of(bare_copy(self.game), self.adviser.choose(self.game))}")
            return
        result = search(self.game, seconds=_HINT_SECONDS, seed=self.seed)
        out.print(f"Hint: {result.line_names[0]}, worth {terminal.value(result)}")

    def _do_undo(self, _: str) -> None:
        if not self.own_turns:
            raise FormatError("You have no move to take back.")
        earlier = self.own_turns[-1]
        if self.viewer is not None:
            earlier = look_alike(earlier, self.viewer, self.rng)
        if self.viewer is not None and hides_state(earlier):
            out.print("What you could not see then has been dealt anew.", style="dim")
        self.own_turns.pop()
        self.before, self.game = None, earlier

    def _do_level(self, level: str) -> None:
        opponents = self._seated(f"auto:level={int(level) if level.isdecimal() else 0}")
        self._dismiss()
        self.opponents = opponents
        out.print(f"The computer now plays at level {level}.")

    def _do_save(self, name: str) -> None:
        if not (name := name.strip("\"'")):
            raise FormatError("Say where: save game.json")
        overwriting.claim(name, lambda _: "it exists already", force=None)
        game, note = self.game, ""
        try:
            if self.viewer is not None:
                game = with_history(game, self.viewer, self.rng)
                note = " In the file, what you cannot see has been dealt anew."
            text = dumps(game, format_of_file(name))
        except RulesError:
            raise Unsupported("It cannot be saved: its moves do not say what was dealt.") from None
        storage.replace(name, (text + "\n").encode())
        out.print(f"Saved to {name}.{note}")

    def _do_quit(self, _: str) -> None:
        raise _Quit

    _do_exit = _do_q = _do_quit

    def _verdict(self, payoffs: tuple[float, ...]) -> str:
        scores = ", ".join(f"{payoff:g}" for payoff in payoffs)
        winners = [seat for seat, payoff in enumerate(payoffs) if payoff == max(payoffs)]
        if self.players == 1:
            return f"The game is over. Payoff: {scores}"
        if len(winners) > 1:
            verdict = "A draw" if len(winners) == self.players else "The game is over"
        else:
            verdict = "You win" if winners == [self.seat] else f"Player {winners[0] + 1} wins"
        return f"{verdict}. Payoffs: {scores}"
