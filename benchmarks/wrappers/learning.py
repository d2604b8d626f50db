"""Games from reinforcement learning projects."""

import plywise as pw

from . import sources, wraps
from .interfaces import AlphaZero, MuZero, payoff

if sources.ALPHA_ZERO.is_open:
    from connect4.Connect4Game import Connect4Game
    from othello.OthelloGame import OthelloGame
    from tafl.TaflGame import TaflGame
if sources.MUZERO.is_open:
    from games.connect4 import Connect4
    from games.gomoku import Gomoku
    from games.tictactoe import TicTacToe
if sources.JUNXIAOSONG.is_open:
    from game import Board as GomokuBoard
if sources.GYM_BACKGAMMON.is_open:
    import backgammon


@wraps(sources.ALPHA_ZERO, "alpha-zero-othello")
class AlphaZeroOthello(AlphaZero):
    def __init__(self):
        super().__init__(OthelloGame(8))


@wraps(sources.ALPHA_ZERO, "alpha-zero-connect-four")
class AlphaZeroConnectFour(AlphaZero):
    def __init__(self):
        super().__init__(Connect4Game())


@wraps(sources.ALPHA_ZERO, "alpha-zero-tafl")
class AlphaZeroTafl(AlphaZero):
    def __init__(self):
        super().__init__(TaflGame("Brandubh"))


@wraps(sources.MUZERO, "muzero-connect-four")
class MuZeroConnectFour(MuZero):
    def __init__(self):
        super().__init__(Connect4())


@wraps(sources.MUZERO, "muzero-gomoku")
class MuZeroGomoku(MuZero):
    def __init__(self):
        super().__init__(Gomoku())


@wraps(sources.MUZERO, "muzero-tic-tac-toe")
class MuZeroTicTacToe(MuZero):
    def __init__(self):
        super().__init__(TicTacToe())


@wraps(sources.JUNXIAOSONG, "junxiaosong-gomoku")
class DictGomoku(pw.Game):
    def __init__(self):
        self.board = GomokuBoard()
        self.board.init_board()

    def to_move(self):
        return self.board.get_current_player() - 1

    def legal_moves(self):
        return self.board.availables

    def play(self, move):
        self.board.do_move(move)

    def is_over(self):
        return self.board.game_end()[0]

    def utility(self, player):
        winner = self.board.game_end()[1]
        return payoff(None if winner == -1 else winner, player + 1)


@wraps(sources.GYM_BACKGAMMON, "gym-backgammon")
class Backgammon(pw.Game):
    def __init__(self):
        self.game = backgammon.Backgammon()
        self.player, self.roll = backgammon.WHITE, None

    def to_move(self):
        return pw.CHANCE if self.roll is None else self.player

    def legal_moves(self):
        if self.roll is None:
            return [(a, b) for a in range(1, 7) for b in range(1, 7)]
        return self.game.get_valid_plays(self.player, self.roll) or {()}

    def play(self, move):
        if self.roll is None:
            self.roll = (-move[0], -move[1]) if self.player == backgammon.WHITE else move
        else:
            self.game.execute_play(self.player, move)
            self.player, self.roll = self.game.get_opponent(self.player), None

    def is_over(self):
        return self.game.get_winner() is not None

    def utility(self, player):
        return payoff(self.game.get_winner(), player)
