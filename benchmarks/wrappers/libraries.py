"""Games from published packages."""

import numpy as np

import plywise as pw

from . import sources, wraps
from .interfaces import (
    EasyAI,
    OpenSpiel,
    PythonChess,
    payoff,
)

if sources.EASYAI.is_open:
    from easyAI import Human_Player
    from easyAI.games.Awele import Awele
    from easyAI.games.Chopsticks import Chopsticks
    from easyAI.games.ConnectFour import ConnectFour
    from easyAI.games.Knights import Knights
    from easyAI.games.Reversi import Reversi
if sources.CHESS.is_open:
    import chess
    from chess.variant import AtomicBoard
if sources.SHOGI.is_open:
    import shogi
if sources.CCHESS.is_open:
    import cchess
if sources.PYDRAUGHTS.is_open:
    import draughts
if sources.IMPARAAI.is_open:
    from checkers.game import Game as CheckersGame
if sources.PETTINGZOO.is_open:
    from pettingzoo.classic.go import coords, go_base
if sources.OPEN_SPIEL.is_open:
    from open_spiel.python.games import block_dominoes
if sources.MCTS.is_open:
    from mcts.example import naughtsandcrosses
if sources.MCTSPY.is_open:
    from mctspy.games.examples.tictactoe import TicTacToeGameState, TicTacToeMove


@wraps(sources.EASYAI, "easyai-awele")
class EasyAwele(EasyAI):
    def __init__(self):
        self.game = Awele([Human_Player(), Human_Player()])

    def utility(self, player):
        return self.game.players[player].score - self.game.players[1 - player].score


@wraps(sources.EASYAI, "easyai-connect-four")
class EasyConnectFour(EasyAI):
    def __init__(self):
        self.game = ConnectFour([Human_Player(), Human_Player()])


@wraps(sources.EASYAI, "easyai-chopsticks")
class EasyChopsticks(EasyAI):
    def __init__(self):
        self.game = Chopsticks([Human_Player(), Human_Player()])


@wraps(sources.EASYAI, "easyai-knights")
class EasyKnights(EasyAI):
    def __init__(self):
        self.game = Knights([Human_Player(), Human_Player()])


@wraps(sources.EASYAI, "easyai-reversi")
class EasyReversi(EasyAI):
    def __init__(self):
        self.game = Reversi([Human_Player(), Human_Player()])

    def utility(self, player):
        score = self.game.scoring()
        return score if player == self.to_move() else -score


@wraps(sources.CHESS, "chess")
class Chess(PythonChess):
    def __init__(self):
        self.board = chess.Board()


@wraps(sources.CHESS, "chess-atomic")
class AtomicChess(PythonChess):
    def __init__(self):
        self.board = AtomicBoard()


@wraps(sources.SHOGI, "shogi")
class Shogi(pw.Game):
    def __init__(self):
        self.board = shogi.Board()

    def to_move(self):
        return self.board.turn

    def legal_moves(self):
        return [move.usi() for move in self.board.legal_moves]

    def play(self, move):
        self.board.push_usi(move)

    def is_over(self):
        return self.board.is_game_over()

    def utility(self, player):
        return payoff(1 - self.board.turn if self.board.is_checkmate() else None, player)


@wraps(sources.CCHESS, "cchess-xiangqi")
class Xiangqi(pw.Game):
    def __init__(self):
        self.board = cchess.ChessBoard(cchess.FULL_INIT_FEN)

    def to_move(self):
        return 0 if self.board.get_move_color() == cchess.RED else 1

    def legal_moves(self):
        board = self.board
        return [
            move
            for move in board.create_moves()
            if board.is_valid_move_t(move) and not board.is_checked_move(*move)
        ]

    def play(self, move):
        self.board.move(*move)
        self.board.next_turn()

    def is_over(self):
        return self.board.no_moves()

    def utility(self, player):
        return -1 if player == self.to_move() else 1


@wraps(sources.PYDRAUGHTS, "pydraughts")
class Draughts(pw.Game):
    def __init__(self):
        self.board = draughts.Board()

    def to_move(self):
        return 0 if self.board.turn == draughts.WHITE else 1

    def legal_moves(self):
        return [tuple(move.steps_move) for move in self.board.legal_moves()]

    def play(self, move):
        self.board.push(draughts.Move(self.board, steps_move=list(move)))

    def is_over(self):
        return self.board.is_over()

    def utility(self, player):
        return payoff(self.board.winner() or None, (draughts.WHITE, draughts.BLACK)[player])


@wraps(sources.IMPARAAI, "imparaai-checkers")
class ImparaaiCheckers(pw.Game):
    def __init__(self):
        self.game = CheckersGame()

    def to_move(self):
        return self.game.whose_turn() - 1

    def legal_moves(self):
        return [tuple(move) for move in self.game.get_possible_moves()]

    def play(self, move):
        self.game.move(list(move))

    def is_over(self):
        return self.game.is_over()

    def utility(self, player):
        return payoff(self.game.get_winner(), player + 1)


@wraps(sources.PETTINGZOO, "pettingzoo-go")
class ZooGo(pw.Game):
    def __init__(self):
        self.position = go_base.Position()

    def to_move(self):
        return 0 if self.position.to_play == go_base.BLACK else 1

    def legal_moves(self):
        return [flat for flat, is_legal in enumerate(self.position.all_legal_moves()) if is_legal]

    def play(self, move):
        self.position = self.position.play_move(coords.from_flat(move))

    def is_over(self):
        return self.position.is_game_over()

    def utility(self, player):
        return self.position.result() if player == 0 else -self.position.result()


@wraps(sources.OPEN_SPIEL, "openspiel-dominoes")
class BlockDominoes(OpenSpiel):
    def __init__(self):
        self.state = block_dominoes.BlockDominoesGame().new_initial_state()


@wraps(sources.MCTS, "mcts-tic-tac-toe")
class NaughtsAndCrosses(pw.Game):
    def __init__(self):
        self.state = naughtsandcrosses.NaughtsAndCrossesState()

    def to_move(self):
        return 0 if self.state.get_current_player() == 1 else 1

    def legal_moves(self):
        return [(action.x, action.y) for action in self.state.get_possible_actions()]

    def play(self, move):
        action = naughtsandcrosses.Action(self.state.get_current_player(), *move)
        self.state = self.state.take_action(action)

    def is_over(self):
        return self.state.is_terminal()

    def utility(self, player):
        return self.state.get_reward() if player == 0 else -self.state.get_reward()


@wraps(sources.MCTSPY, "mctspy-tic-tac-toe")
class MctspyTicTacToe(pw.Game):
    def __init__(self):
        self.state = TicTacToeGameState(np.zeros((3, 3)))

    def to_move(self):
        return 0 if self.state.next_to_move == 1 else 1

    def legal_moves(self):
        return [(int(a.x_coordinate), int(a.y_coordinate)) for a in self.state.get_legal_actions()]

    def play(self, move):
        self.state = self.state.move(TicTacToeMove(*move, self.state.next_to_move))

    def is_over(self):
        return self.state.is_game_over()

    def utility(self, player):
        return self.state.game_result if player == 0 else -self.state.game_result
