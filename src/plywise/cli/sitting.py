"""Games at the terminal, between a person and the computer."""

from __future__ import annotations

import contextlib
import sys
from pathlib import Path
from typing import Any

from rich.text import Text

from plywise.arena.players import RandomPlayer
from plywise.arena.specs import player
from plywise.cli.common import err, out
from plywise.core import contract
from plywise.core.blame import blaming
from plywise.core.errors import FormatError, IllegalMove, Resigned, Unsupported
from plywise.core.game import CHANCE, Game, defines
from plywise.core.history import Walk, bare_copy, legal_moves
from plywise.core.notation import list_moves, name_of, short_list
from plywise.core.payoffs import outcome
from plywise.core.player import Player
from plywise.engines.search.searching import search
from plywise.games.catalogue import format_of_file
from plywise.games.saving import dumps
from plywise.render import terminal

DEFAULT_LEVEL = 6
_HINT_SECONDS = 0.5
_HELP = "Type a move, or: moves, hint, undo, level N, save FILE, help, quit."


class _Quit(Exception):
    pass


class Sitting:
    def __init__(self, game: Game, seat: int, opponent: str, seed: int | None) -> None:
        self.game, self.seat, self.seed = game, seat, seed
        self.players = contract.player_count(game)
        self.opponent = self._make(opponent)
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

    def run(self, games: int) -> None:
        """After each game the person moves to the next seat."""
        if sys.stdin.isatty():
            with contextlib.suppress(ImportError):
                import readline  # noqa: F401  It gives input() line editing.
        start, total = self.game, 0.0
        with contextlib.suppress(_Quit), contextlib.ExitStack() as leaving:
            leaving.callback(lambda: self.opponent.close())
            for number in range(1, games + 1):
                payoffs = self._play(start, _HELP * (number == 1))
                if games > 1 and self.seat >= 0:
                    total += payoffs[self.seat]
                    out.print(f"Your total after game {number} of {games}: {total:+g}\n")
                    self.seat = (self.seat + 1) % self.players

    def _play(self, start: Game, advice: str) -> tuple[float, ...]:
        self.game, self.before, self.own_turns = start, None, []
        self.opponent.new_game()
        if self.seat >= 0:
            you = self._name(self.seat, plainly=True)
            out.print(Text.assemble("You are ", you, f". {advice}".rstrip()))
        try:
            while (payoffs := outcome(self.game)) is None:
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
            with err.status("Thinking"):
                move = self.opponent.choose(self.game)
            self._announce(Text.assemble(self._name(mover), " plays"), move)

    def _announce(self, who: Text, move: Any, is_choice: bool = True) -> None:
        name = name_of(bare_copy(self.game), move)
        self.before, self.game = self.game, self.game.after(move)
        if self.viewer is not None:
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
            except (IllegalMove, FormatError, Unsupported) as error:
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
            self.before, self.game = self.game, self.game.after(move)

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
        self.before, self.game = None, self.own_turns.pop()

    def _do_level(self, level: str) -> None:
        opponent = self._make(f"auto:level={int(level) if level.isdecimal() else 0}")
        self.opponent.close()
        self.opponent = opponent
        out.print(f"The computer now plays at level {level}.")

    def _do_save(self, name: str) -> None:
        if not (name := name.strip("\"'")):
            raise FormatError("Say where: save game.json")
        path, text = Path(name).expanduser(), dumps(self.game, format_of_file(name))
        try:
            with path.open("x", encoding="utf-8") as file:
                file.write(text + "\n")
        except OSError as error:
            raise FormatError(f"Cannot write {path}: {error.strerror}.") from None
        out.print(
            f"Saved to {path}." + " It holds the hidden moves too." * (self.viewer is not None)
        )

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
