"""Opponents for hold'em, and a table at which a player's whole range can be seen."""

import copy
import functools
import math
import random

import numpy as np

import plywise as pw
from plywise import poker
from plywise.games.holdem import strategist
from plywise.games.holdem.public import Public, move_for
from plywise.poker import showdowns
from plywise.poker.blueprint import open_blueprint
from plywise.poker.cards import HAND_COUNT, NUMBERS, hand_number
from plywise.poker.cfr.subgame import Subgame
from plywise.poker.cfr.tree import DEAL, SHOWDOWN, Node
from plywise.poker.showdowns import HAND_CARDS, HAND_SETS

_USUAL_POT = 12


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


@functools.cache
def _edges_before_the_flop(boards=4000):
    """For each two hands: the first's chance of winning less that of losing, or 0 if they clash."""
    rng, gaps, counts = np.random.default_rng(0), *np.zeros((2, HAND_COUNT, HAND_COUNT), np.int16)
    for _ in range(boards):
        row = showdowns.strengths_on([rng.choice(52, 5, replace=False).tolist()], HAND_SETS)[0]
        ranks = np.unique(row, return_inverse=True)[1].astype(np.int16)
        both = np.outer(row >= 0, row >= 0)
        gaps += np.sign(ranks[:, None] - ranks) * both
        counts += both
    return gaps / np.maximum(counts, 1) * (HAND_SETS[:, None] & HAND_SETS == 0)


class Showdown:
    """For each hand, sums over the other's range, if nobody bets again on this board."""

    def __init__(self, game):
        self.board = tuple(NUMBERS[card] for card in game.board)
        self.possible = showdowns.possible_hands(self.board)

    @staticmethod
    @functools.lru_cache(maxsize=4)
    def _subgame(board):
        node = Node(SHOWDOWN, 0, (1, 1))
        for _ in range(5 - len(board)):
            node = Node(DEAL, 0, (1, 1), [node])
        return Subgame(node, strategist.hands_on(board))

    def met(self, other):
        other = other * self.possible
        by_card = np.bincount(HAND_CARDS.ravel(), np.repeat(other, 2), 52)
        return (other.sum() - by_card[HAND_CARDS].sum(1) + other) * self.possible

    def edge(self, other):
        if not self.board:
            return _edges_before_the_flop() @ other
        found = np.zeros(HAND_COUNT)
        found[self.possible] = self._subgame(self.board).values(0, other[self.possible])[0]
        return found

    def payoff(self, game, seat, own, other):
        """If nobody has folded, as if the last bet were called and no more were made."""
        if any(game.has_folded):
            return game.utility(seat) * own @ self.met(other)
        return max(map(game.stake, range(2))) * own @ self.edge(other)


class LocalBestResponse:
    """Lisy and Bowling (2017). It knows the other's range, and values a move as if checks followed.

    Before `street` it only checks or calls. Then it folds, calls, or raises the pot or all in.
    It plays all its hands at once against all the victim's, so only the board is left to luck.
    """

    def __init__(self, seat, street, rng, rarest):
        """A line that is rarer than `rarest` is followed at random, and counts for more."""
        self.seat, self.street, self.rng, self.rarest = seat, street, rng, rarest

    def choices(self, game, victim):
        """Each move, with the hands that make it."""
        if game.street < self.street:
            return {always_call(game): 1}
        showdown, weights = Showdown(game), victim.range
        called = max(map(game.stake, range(2)))
        worth = {always_call(game): showdown.edge(weights) * called}
        worth |= {"fold": -game.stake(self.seat) * showdown.met(weights)} if game.to_call() else {}
        for move in sorted({raise_by(game, 1), raise_by(game, math.inf)} - worth.keys()):
            moves, mix, _ = victim.plan(raised := followed(game, move))
            folds = weights * mix[moves == "fold"].sum(0)
            worth[move] = showdown.met(folds) * called
            worth[move] += showdown.edge(weights - folds) * raised.stake(self.seat)
        best = np.argmax(list(worth.values()), axis=0)
        return {move: best == number for number, move in enumerate(worth)}

    def winnings(self, game, deck, victim, own):
        """From here on, with these cards to come."""
        return self._checked_down(game, victim, own) + self._gain(game, deck, victim, own)

    def _checked_down(self, game, victim, own):
        pairs = math.comb(52 - len(game.board), 2) * math.comb(50 - len(game.board), 2)
        return Showdown(game).payoff(game, self.seat, own, victim.range) / pairs

    def _gain(self, game, deck, victim, own):
        """Over checking down. A card changes that by 0 on average, so its luck is left out."""
        if game.is_over() or (game.to_move() == pw.CHANCE and not all(game.behind)):
            return 0
        if game.to_move() == pw.CHANCE:
            return self._gain(followed(game, deck[0]), deck[1:], victim, own)
        showdown = Showdown(game)
        pairs = showdown.possible @ showdown.met(showdown.possible)
        kept, share = 1, own @ showdown.met(victim.range) / pairs
        if game.board and game.turn == self.seat:
            kept = min(share * math.sqrt(game.pot() / _USUAL_POT) / self.rarest, 1)
        if share < 1e-12 or self.rng.random() >= kept:
            return 0
        if game.turn == self.seat:
            lines = [(m, victim, own * hands) for m, hands in self.choices(game, victim).items()]
        else:
            moves = dict.fromkeys(victim.plan(game)[0].tolist())
            lines = [(move, victim.after(game, move), own) for move in moves]
        after = sum(
            self.winnings(followed(game, move), deck, other, hands / kept)
            for move, other, hands in lines
        )
        return after - self._checked_down(game, victim, own / kept)


def played(deal, players, street):
    """The hand as `street` begins, or as it ends before that."""
    game, deck = pw.load("holdem"), random.Random(deal).sample(poker.CARDS, 9)
    while not game.is_over():
        if game.to_move() == pw.CHANCE:
            game.play(deck.pop())
        elif game.street == street:
            break
        else:
            game.play(players[game.to_move()].choose(game))
    return game


def expected_payoff(game, players, river, rng, rarest=0.05):
    """Player 0's, from a turn: over every pair of hands and every line, with this river card.

    A line that, for its pot, is rarer than `rarest` is followed at random, and counts for more.
    """

    def weight(game, players):
        return players[0].range @ Showdown(game).met(players[1].range)

    def total(game, players, scale):
        if game.is_over() or (game.to_move() == pw.CHANCE and not all(game.behind)):
            return scale * Showdown(game).payoff(game, 0, *(each.range for each in players))
        if game.to_move() == pw.CHANCE:
            return total(followed(game, river), players, scale * 48 / 44)
        kept = min(scale * weight(game, players) * game.pot() / pot / rarest, 1)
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
    return total(game, players, 1 / weight(game, players))
