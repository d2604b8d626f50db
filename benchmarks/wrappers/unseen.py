"""Ten games held back. Do not read or compile them while working on the compiler.

They are `random.Random(2027).sample(sorted(names), 10)`, drawn before any game was compiled.
"""

import plywise as pw

from . import sources, wraps
from .interfaces import AlphaZero, Bradberry, EasyAI, OpenSpiel, payoff

if sources.EASYAI.is_open:
    from easyAI import Human_Player
    from easyAI.games.Hexapawn import Hexapawn
if sources.PETTINGZOO.is_open:
    from pettingzoo.classic.tictactoe import board as zoo_board
if sources.OPEN_SPIEL.is_open:
    from open_spiel.python.games import kuhn_poker
if sources.DLGO.is_open:
    from dlgo import goboard_fast, gotypes
if sources.PAIP.is_open:
    from paip import othello
if sources.ALPHA_ZERO.is_open:
    from dotsandboxes.DotsAndBoxesGame import DotsAndBoxesGame
    from gobang.GobangGame import GobangGame
if sources.ADSP.is_open:
    from games.metasquares import game as metasquares
if sources.HANDYRL.is_open:
    from handyrl.envs import geister
if sources.BRADBERRY_ULTIMATE.is_open:
    from t3.board import Board as UltimateBoard


@wraps(sources.EASYAI, "easyai-hexapawn")
class EasyHexapawn(EasyAI):
    def __init__(self):
        self.game = Hexapawn([Human_Player(), Human_Player()])


@wraps(sources.PETTINGZOO, "pettingzoo-tic-tac-toe")
class ZooTicTacToe(pw.Game):
    def __init__(self):
        self.board = zoo_board.Board()
        self.turn = 0

    def to_move(self):
        return self.turn

    def legal_moves(self):
        return self.board.legal_moves()

    def play(self, move):
        self.board.play_turn(self.turn, move)
        self.turn = 1 - self.turn

    def is_over(self):
        return self.board.game_status() != zoo_board.TTT_GAME_NOT_OVER

    def utility(self, player):
        status = self.board.game_status()
        return payoff(None if status == zoo_board.TTT_TIE else status, player)


@wraps(sources.OPEN_SPIEL, "openspiel-kuhn-poker")
class KuhnPoker(OpenSpiel):
    def __init__(self):
        self.state = kuhn_poker.KuhnPokerGame().new_initial_state()


@wraps(sources.DLGO, "dlgo-go-fast")
class DlgoFastGo(pw.Game):
    """The move (0, 0) is a pass. Nobody resigns."""

    def __init__(self):
        self.state = goboard_fast.GameState.new_game(9)

    def to_move(self):
        return self.state.next_player.value - 1

    def legal_moves(self):
        moves = [move for move in self.state.legal_moves() if not move.is_resign]
        return [(0, 0) if move.is_pass else tuple(move.point) for move in moves]

    def play(self, move):
        if move == (0, 0):
            self.state = self.state.apply_move(goboard_fast.Move.pass_turn())
        else:
            self.state = self.state.apply_move(goboard_fast.Move.play(gotypes.Point(*move)))

    def is_over(self):
        return self.state.is_over()

    def utility(self, player):
        return payoff(self.state.winner().value, player + 1)


@wraps(sources.PAIP, "paip-othello")
class PaipOthello(pw.Game):
    def __init__(self):
        self.board = othello.initial_board()
        self.player = othello.BLACK

    def to_move(self):
        return 0 if self.player == othello.BLACK else 1

    def legal_moves(self):
        return othello.legal_moves(self.player, self.board)

    def play(self, move):
        othello.make_move(move, self.player, self.board)
        self.player = othello.next_player(self.board, self.player)

    def is_over(self):
        return self.player is None

    def utility(self, player):
        return othello.score((othello.BLACK, othello.WHITE)[player], self.board)


@wraps(sources.ALPHA_ZERO, "alpha-zero-gobang")
class AlphaZeroGobang(AlphaZero):
    def __init__(self):
        super().__init__(GobangGame(7, 4))


@wraps(sources.ALPHA_ZERO, "alpha-zero-dots-and-boxes")
class AlphaZeroDotsAndBoxes(AlphaZero):
    def __init__(self):
        super().__init__(DotsAndBoxesGame())


@wraps(sources.ADSP, "adsp-metasquares")
class Metasquares(pw.Game):
    def __init__(self):
        self.state = metasquares.Game().gameState

    def to_move(self):
        return 0 if self.state.playerTurn == 1 else 1

    def legal_moves(self):
        return [int(action) for action in self.state.allowedActions]

    def play(self, move):
        self.state, _, _ = self.state.takeAction(move)

    def is_over(self):
        return bool(self.state.isEndGame)

    def utility(self, player):
        return self.state.value[0] if player == self.to_move() else -self.state.value[0]


@wraps(sources.HANDYRL, "handyrl-geister")
class Geister(pw.Game):
    def __init__(self):
        self.env = geister.Environment()

    def to_move(self):
        return self.env.turn()

    def legal_moves(self):
        return [int(action) for action in self.env.legal_actions()]

    def play(self, move):
        self.env.play(move)

    def is_over(self):
        return self.env.terminal()

    def utility(self, player):
        return self.env.outcome()[player]


@wraps(sources.BRADBERRY_ULTIMATE, "bradberry-ultimate")
class UltimateTicTacToe(Bradberry):
    def __init__(self):
        super().__init__(UltimateBoard())
