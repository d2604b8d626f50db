"""The part of a wrapper that is the same for all the games of one source."""

import plywise as pw


def payoff(winner, player):
    """No winner is a draw."""
    if winner is None:
        return 0
    return 1 if winner == player else -1


class EasyAI(pw.Game):
    def to_move(self):
        return self.game.current_player - 1

    def legal_moves(self):
        return self.game.possible_moves()

    def play(self, move):
        self.game.play_move(move)

    def is_over(self):
        return self.game.is_over()

    def utility(self, player):
        return payoff(self.game.opponent_index - 1 if self.game.lose() else None, player)


class PythonChess(pw.Game):
    def to_move(self):
        return 0 if self.board.turn else 1

    def legal_moves(self):
        return [move.uci() for move in self.board.legal_moves]

    def play(self, move):
        self.board.push_uci(move)

    def is_over(self):
        return self.board.is_game_over()

    def utility(self, player):
        return payoff(self.board.outcome().winner, player == 0)


class OpenSpiel(pw.Game):
    def to_move(self):
        return pw.CHANCE if self.state.is_chance_node() else self.state.current_player()

    def legal_moves(self):
        return self.state.legal_actions()

    def chances(self):
        return self.state.chance_outcomes()

    def play(self, move):
        self.state.apply_action(move)

    def is_over(self):
        return self.state.is_terminal()

    def utility(self, player):
        return self.state.returns()[player]


class Aima(pw.Game):
    def __init__(self, rules):
        self.rules = rules
        self.state = rules.initial

    def to_move(self):
        return "XO".index(self.rules.to_move(self.state))

    def legal_moves(self):
        return self.rules.actions(self.state)

    def play(self, move):
        self.state = self.rules.result(self.state, move)

    def is_over(self):
        return self.rules.terminal_test(self.state)

    def utility(self, player):
        return self.rules.utility(self.state, "XO"[player])


class Classic(pw.Game):
    def __init__(self, board):
        self.board = board
        self.first = board.turn

    def to_move(self):
        return 0 if self.board.turn == self.first else 1

    def legal_moves(self):
        return self.board.legal_moves

    def play(self, move):
        self.board = self.board.move(move)

    def is_over(self):
        return self.board.is_win or self.board.is_draw

    def utility(self, player):
        return payoff(1 - self.to_move() if self.board.is_win else None, player)


class AlphaZero(pw.Game):
    def __init__(self, rules):
        self.rules = rules
        self.board = rules.getInitBoard()
        self.player = 1

    def to_move(self):
        return 0 if self.player == 1 else 1

    def legal_moves(self):
        valid = self.rules.getValidMoves(self.board, self.player)
        return [action for action, is_valid in enumerate(valid) if is_valid]

    def play(self, move):
        self.board, self.player = self.rules.getNextState(self.board, self.player, move)

    def is_over(self):
        return self.rules.getGameEnded(self.board, self.player) != 0

    def utility(self, player):
        result = round(self.rules.getGameEnded(self.board, 1))  # A draw is a small number.
        return result if player == 0 else -result


class MuZero(pw.Game):
    def __init__(self, env):
        self.env = env
        self.reward, self.done = 0, False

    def to_move(self):
        return self.env.to_play()

    def legal_moves(self):
        return self.env.legal_actions()

    def play(self, move):
        _, self.reward, self.done = self.env.step(move)

    def is_over(self):
        return self.done

    def utility(self, player):
        return -self.reward if player == self.env.to_play() else self.reward


class Bradberry(pw.Game):
    def __init__(self, rules):
        self.rules = rules
        self.state = rules.starting_state()

    def to_move(self):
        return self.rules.current_player(self.state) - 1

    def legal_moves(self):
        return self.rules.legal_actions(self.state)

    def play(self, move):
        self.state = self.rules.next_state([self.state], move)

    def is_over(self):
        return self.rules.is_ended(self.state)

    def utility(self, player):
        return self.rules.points_values(self.state)[player + 1]
