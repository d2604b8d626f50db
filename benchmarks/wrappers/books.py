"""Games from books and courses."""

import plywise as pw

from . import sources, wraps
from .interfaces import Aima, Classic, payoff

if sources.AIMA.is_open:
    from aima import games as aima_games
if sources.CLASSIC.is_open:
    from connectfour import C4Board
    from tictactoe import TTTBoard
if sources.DLGO.is_open:
    from dlgo import goboard, gotypes, ttt
if sources.CS50.is_open:
    from nim.nim import Nim
    from tictactoe import tictactoe
if sources.UDACITY.is_open:
    from isolation import Isolation
if sources.AIND.is_open:
    from isolation import Board as IsolationBoard
if sources.BERKELEY.is_open:
    import layout
    import pacman


@wraps(sources.AIMA, "aima-connect-four")
class AimaConnectFour(Aima):
    def __init__(self):
        super().__init__(aima_games.ConnectFour())


@wraps(sources.AIMA, "aima-gomoku")
class AimaGomoku(Aima):
    def __init__(self):
        super().__init__(aima_games.Gomoku(9, 9))


@wraps(sources.CLASSIC, "classic-connect-four")
class ClassicConnectFour(Classic):
    def __init__(self):
        super().__init__(C4Board())


@wraps(sources.CLASSIC, "classic-tic-tac-toe")
class ClassicTicTacToe(Classic):
    def __init__(self):
        super().__init__(TTTBoard())


@wraps(sources.DLGO, "dlgo-go")
class DlgoGo(pw.Game):
    """The move (0, 0) is a pass. Nobody resigns."""

    def __init__(self):
        self.state = goboard.GameState.new_game(5)

    def to_move(self):
        return self.state.next_player.value - 1

    def legal_moves(self):
        moves = [move for move in self.state.legal_moves() if not move.is_resign]
        return [(0, 0) if move.is_pass else tuple(move.point) for move in moves]

    def play(self, move):
        if move == (0, 0):
            self.state = self.state.apply_move(goboard.Move.pass_turn())
        else:
            self.state = self.state.apply_move(goboard.Move.play(gotypes.Point(*move)))

    def is_over(self):
        return self.state.is_over()

    def utility(self, player):
        return payoff(self.state.winner().value, player + 1)


@wraps(sources.DLGO, "dlgo-tic-tac-toe")
class DlgoTicTacToe(pw.Game):
    def __init__(self):
        self.state = ttt.GameState.new_game()

    def to_move(self):
        return 0 if self.state.next_player == ttt.Player.x else 1

    def legal_moves(self):
        return [(move.point.row, move.point.col) for move in self.state.legal_moves()]

    def play(self, move):
        self.state = self.state.apply_move(ttt.Move(ttt.Point(*move)))

    def is_over(self):
        return self.state.is_over()

    def utility(self, player):
        return payoff(self.state.winner(), (ttt.Player.x, ttt.Player.o)[player])


@wraps(sources.CS50, "cs50-tic-tac-toe")
class CS50TicTacToe(pw.Game):
    def __init__(self):
        self.board = tictactoe.initial_state()

    def to_move(self):
        return 0 if tictactoe.player(self.board) == tictactoe.X else 1

    def legal_moves(self):
        return tictactoe.actions(self.board)

    def play(self, move):
        self.board = tictactoe.result(self.board, move)

    def is_over(self):
        return tictactoe.terminal(self.board)

    def utility(self, player):
        return tictactoe.utility(self.board) * (1 if player == 0 else -1)


@wraps(sources.CS50, "cs50-nim")
class CS50Nim(pw.Game):
    def __init__(self):
        self.game = Nim()

    def to_move(self):
        return self.game.player

    def legal_moves(self):
        return Nim.available_actions(self.game.piles)

    def play(self, move):
        self.game.move(move)

    def is_over(self):
        return self.game.winner is not None

    def utility(self, player):
        return payoff(self.game.winner, player)


@wraps(sources.UDACITY, "udacity-isolation")
class BitboardIsolation(pw.Game):
    def __init__(self):
        self.state = Isolation()

    def to_move(self):
        return self.state.player()

    def legal_moves(self):
        return self.state.actions()

    def play(self, move):
        self.state = self.state.result(move)

    def is_over(self):
        return self.state.terminal_test()

    def utility(self, player):
        return self.state.utility(player)


@wraps(sources.AIND, "aind-isolation")
class ListIsolation(pw.Game):
    def __init__(self):
        self.board = IsolationBoard(0, 1)

    def to_move(self):
        return self.board.active_player

    def legal_moves(self):
        return sorted(self.board.get_legal_moves())  # They come shuffled.

    def play(self, move):
        self.board.apply_move(move)

    def utility(self, player):
        return self.board.utility(player)


@wraps(sources.BERKELEY, "berkeley-pacman")
class Pacman(pw.Game):
    """The second player moves all the ghosts."""

    def __init__(self):
        self.state = pacman.GameState()
        self.state.initialize(layout.getLayout("minimaxClassic"))
        self.agent = 0

    def to_move(self):
        return min(self.agent, 1)

    def legal_moves(self):
        return self.state.getLegalActions(self.agent)

    def play(self, move):
        self.state = self.state.generateSuccessor(self.agent, move)
        self.agent = (self.agent + 1) % self.state.getNumAgents()

    def is_over(self):
        return self.state.isWin() or self.state.isLose()

    def utility(self, player):
        return self.state.getScore() if player == 0 else -self.state.getScore()
