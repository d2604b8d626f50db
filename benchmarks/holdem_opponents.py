"""Opponents for hold'em, and a table at which a player's whole range can be seen."""

import copy
import math
import random

import numpy as np

import plywise as pw
from plywise import poker
from plywise.games.holdem import strategist
from plywise.games.holdem.public import Public, move_for
from plywise.poker import showdowns
from plywise.poker.blueprint import open_blueprint
from plywise.poker.cards import HAND_COUNT, NUMBERS, TURN, hand_number
from plywise.poker.cfr.subgame import Subgame
from plywise.poker.cfr.tree import DEAL, SHOWDOWN, Node
from plywise.poker.showdowns import HAND_CARDS, HAND_SETS


def always_call(game):
    return "call" if game.to_call() else "check"


def raise_by(game, share):
    if not (amounts := game.raise_amounts()):
        return always_call(game)
    wanted = max(game.bets) + share * (game.pot() + game.to_call())
    return f"raise {round(min(max(wanted, amounts[0]), amounts[-1]))}"


def always_raise_least(game):
    return raise_by(game, 0)


def always_raise_pot(game):
    return raise_by(game, 1)


def always_all_in(game):
    return raise_by(game, math.inf)


def equities(hand, board, samples=200):
    """Of a hand against each other hand, and whether each is possible."""
    cards, rng = [*HAND_CARDS[hand], *board], np.random.default_rng([hand, *board])
    deck = np.setdiff1d(np.arange(52), cards)
    if len(board) >= 4:
        ends = 1 << deck if len(board) == 4 else np.zeros(1, int)
    else:
        ends = (1 << rng.permuted(np.tile(deck, (samples, 1)), axis=1)[:, len(board) - 5 :]).sum(1)
    ends = (ends | sum(1 << card for card in board))[:, None]
    possible = HAND_SETS & (ends | HAND_SETS[hand]) == 0
    gaps = showdowns.strengths(ends | HAND_SETS[hand]) - showdowns.strengths(ends | HAND_SETS)
    wins = ((np.sign(gaps) + 1) / 2 * possible).sum(0)
    return wins / np.maximum(possible.sum(0), 1), possible.any(0)


def own_hand(game):
    return hand_number(*(NUMBERS[card] for card in game.hand_of(game.turn)))


def by_hand_strength(game):
    """By its equity against a random hand: it raises when well ahead, and calls at good odds."""
    chances, possible = equities(own_hand(game), [NUMBERS[card] for card in game.board], 40)
    equity, owed = chances[possible].mean(), game.to_call()
    is_raised = owed and len(game.actions) > 0
    if equity > (0.85 if is_raised else 0.65 if game.board else 0.55):
        return raise_by(game, 0.75)
    is_worth_it = equity > owed / (game.pot() + owed) + 0.2 * bool(is_raised)
    return always_call(game) if not owed or is_worth_it else "fold"


class Open:
    """The `auto` player with `nodes`, whose range is tracked exactly."""

    def __init__(self, nodes, seed):
        self.nodes, self.rng, self.memory = nodes, random.Random(seed), {}
        self.range, self._plans = np.ones(HAND_COUNT), {}
        self.memory["secret"] = self.rng.getrandbits(62)

    def plan(self, game):
        """Asking about a position that then does not arise changes nothing."""
        if (public := Public.of(game)) not in self._plans:
            memory = dict(self.memory)
            effort = pw.Effort(random.Random(), self.nodes, lambda: math.inf, None, memory)
            *_, plan = strategist.plans(
                open_blueprint(strategist.shipped_for(public)), public, effort
            )
            moves = np.array([move_for(game, public, stake) for stake in plan.stakes])
            self._plans[public] = moves, plan.mix, memory
        return self._plans[public]

    def after(self, game, move):
        """Itself, once it has made the move."""
        (moves, mix, memory), later = self.plan(game), copy.copy(self)
        later.range, later.memory, later._plans = self.range * mix[moves == move].sum(0), memory, {}
        return later

    def choose(self, game):
        moves, mix, _ = self.plan(game)
        move = self.rng.choices(moves.tolist(), mix[:, own_hand(game)])[0]
        vars(self).update(vars(self.after(game, move)))
        return move


def followed(game, move):
    (later := copy.deepcopy(game)).play(move)
    return later


class LocalBestResponse:
    """Lisy and Bowling (2017). It knows the other's range, and values a move as if checks followed.

    Before `street` it only checks or calls. Then it folds, calls, or raises the pot or all in.
    """

    def __init__(self, victim, street=TURN):
        self.victim, self.street = victim, street

    def choose(self, game):
        if game.street < self.street:
            return always_call(game)
        chances, possible = equities(own_hand(game), [NUMBERS[card] for card in game.board])
        weights = self.victim.range * possible / (self.victim.range @ possible)
        stake, called = game.stake(game.turn), max(map(game.stake, range(2)))
        worth = {always_call(game): weights @ (2 * chances - 1) * called}
        worth |= {"fold": -stake} if game.to_call() else {}
        for move in sorted({raise_by(game, 1), raise_by(game, math.inf)} - worth.keys()):
            moves, mix, _ = self.victim.plan(raised := followed(game, move))
            folds = mix[moves == "fold"].sum(0)
            worth[move] = weights @ (
                folds * called + (1 - folds) * (2 * chances - 1) * raised.stake(game.turn)
            )
        return max(worth, key=worth.get)


def played(deal, players, street=None):
    """The finished hand, and the board as it was when the betting ended. It stops at `street`."""
    game, deck, board = pw.load("holdem"), random.Random(deal).sample(poker.CARDS, 9), []
    while not game.is_over():
        if game.to_move() == pw.CHANCE:
            game.play(deck.pop())
        elif game.street == street:
            break
        else:
            board = [NUMBERS[card] for card in game.board]
            game.play(players[game.to_move()].choose(game))
    return game, board


def against_range(game, board, seat, weights):
    """The seat's payoff, averaged over the other's range and over any cards after an all-in."""
    if any(game.has_folded):
        return game.utility(seat)
    chances, possible = equities(hand_number(*(NUMBERS[c] for c in game.hand_of(seat))), board, 600)
    return np.average(2 * chances - 1, weights=weights * possible) * game.stake(seat)


def _ending(game, board, ranges):
    """Player 0's payoff, summed over every pair of hands by its weight."""
    hands, possible = strategist.hands_on(board), showdowns.possible_hands(board)
    own, other = (each[possible] for each in ranges)
    if any(game.has_folded):
        return game.utility(0) * own @ hands.unblocked(other)
    showdown = Node(SHOWDOWN, 0, (min(game.stake(0), game.stake(1)),) * 2)
    root = Node(DEAL, 0, showdown.stakes, [showdown]) if len(board) == 4 else showdown
    return own @ Subgame(root, hands).values(0, other)[0]


def expected_payoff(game, players, river, rng, rarest=0.05):
    """Player 0's, from a turn: over every pair of hands and every line, with this river card.

    A line that, for its pot, is rarer than `rarest` is followed at random, and counts for more.
    """

    def weight(board, players):
        own, other = (each.range[showdowns.possible_hands(board)] for each in players)
        return own @ strategist.hands_on(board).unblocked(other)

    def total(game, players, scale):
        board = tuple(NUMBERS[card] for card in game.board)
        if game.is_over() or (game.to_move() == pw.CHANCE and not all(game.behind)):
            return scale * _ending(game, board, [each.range for each in players])
        if game.to_move() == pw.CHANCE:
            return total(followed(game, river), players, scale * 48 / 44)
        kept = min(scale * weight(board, players) * game.pot() / pot / rarest, 1)
        if rng.random() >= kept:
            return 0
        mover = players[game.turn]
        return sum(
            total(
                followed(game, move),
                [mover.after(game, move) if each is mover else each for each in players],
                scale / kept,
            )
            for move in dict.fromkeys(mover.plan(game)[0].tolist())
        )

    pot = game.pot()
    return total(game, players, 1 / weight(tuple(NUMBERS[card] for card in game.board), players))
