"""Games from engines, tutorials and hobby projects."""

import plywise as pw

from . import sources, wraps
from .interfaces import Bradberry, payoff

if sources.SUNFISH.is_open:
    import sunfish
if sources.TECH_WITH_TIM.is_open:
    from checkers.board import Board as PygameBoard
    from checkers.constants import RED, WHITE
if sources.BRADBERRY_REVERSI.is_open:
    from reversi.reversi import Board as ReversiBoard
if sources.MANCALA.is_open:
    from mancala.game import Game as MancalaGame
if sources.HEX.is_open:
    from gamestate import GameState as HexState
if sources.YANGSHUN.is_open:
    import logic


@wraps(sources.SUNFISH, "sunfish")
class Sunfish(pw.Game):
    """Its board is always seen from the mover's side. A player with no move has lost."""

    def __init__(self):
        self.position = sunfish.hist[0]
        self.turn = 0

    def to_move(self):
        return self.turn

    def legal_moves(self):
        position = self.position
        return [tuple(m) for m in position.gen_moves() if not position.move(m).king_capture()]

    def play(self, move):
        self.position = self.position.move(sunfish.Move(*move))
        self.turn = 1 - self.turn

    def utility(self, player):
        return -1 if player == self.turn else 1


@wraps(sources.TECH_WITH_TIM, "tech-with-tim-checkers")
class PygameCheckers(pw.Game):
    def __init__(self):
        self.board = PygameBoard()
        self.turn = 0

    def to_move(self):
        return self.turn

    def legal_moves(self):
        pieces = self.board.get_all_pieces((RED, WHITE)[self.turn])
        return [(p.row, p.col, *to) for p in pieces for to in self.board.get_valid_moves(p)]

    def play(self, move):
        piece = self.board.get_piece(move[0], move[1])
        skipped = self.board.get_valid_moves(piece)[move[2], move[3]]
        self.board.move(piece, move[2], move[3])
        self.board.remove(skipped)
        self.turn = 1 - self.turn

    def utility(self, player):
        return -1 if player == self.turn else 1


@wraps(sources.BRADBERRY_REVERSI, "bradberry-reversi")
class BitboardReversi(Bradberry):
    def __init__(self):
        super().__init__(ReversiBoard())


@wraps(sources.MANCALA, "mdavolio-mancala")
class Mancala(pw.Game):
    def __init__(self):
        self.game = MancalaGame()

    def to_move(self):
        return self.game.turn_player() - 1

    def legal_moves(self):
        is_first, pits = self.game.turn_player() == 1, enumerate(self.game.board())
        return [pit for pit, stones in pits if stones and MancalaGame.own_zone(pit, is_first)]

    def play(self, move):
        self.game.move(move)

    def is_over(self):
        return self.game.over()

    def utility(self, player):
        score = self.game.score()
        return score[player] - score[1 - player]


@wraps(sources.HEX, "masouduut-hex")
class Hex(pw.Game):
    def __init__(self):
        self.state = HexState(7)

    def to_move(self):
        return self.state.turn() - 1

    def legal_moves(self):
        return self.state.moves()

    def play(self, move):
        self.state.play(move)

    def is_over(self):
        return self.state.winner != 0

    def utility(self, player):
        return payoff(self.state.winner, player + 1)


@wraps(sources.YANGSHUN, "yangshun-2048")
class TwentyFortyEight(pw.Game):
    """A new tile is a chance turn, in place of the source's `add_two`."""

    players = 1

    def __init__(self):
        self.matrix = [[0] * 4 for _ in range(4)]
        self.tiles_due = 2

    def to_move(self):
        return pw.CHANCE if self.tiles_due else 0

    def slide(self, way):
        return (logic.up, logic.down, logic.left, logic.right)[way](self.matrix)

    def legal_moves(self):
        if self.tiles_due:
            return [cell for cell in range(16) if self.matrix[cell // 4][cell % 4] == 0]
        return [way for way in range(4) if self.slide(way)[1]]

    def play(self, move):
        if self.tiles_due:
            self.matrix[move // 4][move % 4] = 2
            self.tiles_due -= 1
        else:
            self.matrix, self.tiles_due = self.slide(move)[0], 1

    def is_over(self):
        return logic.game_state(self.matrix) != "not over"

    def utility(self, player):
        return max(max(row) for row in self.matrix)
